release: usher migrate
redis: usher run redis
site: usher run site
worker: usher run worker
web: usher run service --port ${PORT:-8000}
