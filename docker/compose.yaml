# The chat at https://DOMAIN and the ticket site at https://DOMAIN:8443. See docs/operations.md.
name: usher

x-redis-url: &redis-url redis://:${REDIS_PASSWORD:?}@redis:6379/0
x-database-url: &database-url postgresql+psycopg://usher:${POSTGRES_PASSWORD:?}@postgres:5432/usher

x-checks: &checks
  interval: 5s
  timeout: 5s
  retries: 6
  start_period: 120s

x-usher: &usher
  build:
    context: ..
    dockerfile: docker/Dockerfile
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *usher
  command: [usher, run, service]
  env_file: .env
  environment:
    USHER_PORT: "8000"
    USHER_DATABASE_URL: *database-url
    USHER_REDIS_URL: *redis-url
    USHER_SITE_URL: http://site:8001
    USHER_PUBLIC_URL: https://${DOMAIN:?}
    USHER_SITE_PUBLIC_URL: https://${DOMAIN:?}:8443
    USHER_TRUSTED_PROXIES: "1"
    USHER_WATCH_ORDERS: "1"
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }
  healthcheck:
    <<: *checks
    test: [CMD, curl, -fsS, "http://127.0.0.1:8000/readyz"]

services:
  proxy:
    image: nginxinc/nginx-unprivileged:1.28-alpine
    restart: unless-stopped
    ports: ["80:8080", "443:8442", "8443:8443"]
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ./tls:/etc/nginx/tls:ro
    # nginx looks its upstreams up once, so it restarts when one is replaced.
    depends_on:
      service-1: { condition: service_healthy, restart: true }
      service-2: { condition: service_healthy, restart: true }
      site: { condition: service_healthy, restart: true }
    healthcheck:
      <<: *checks
      test: [CMD, curl, -fsS, "http://127.0.0.1:8080/healthz"]

  service-1: *service
  service-2: *service

  worker:
    <<: *usher
    command: [usher, run, worker]
    environment:
      USHER_REDIS_URL: *redis-url
      USHER_SITE_URL: http://site:8001
      USHER_HEARTBEAT_FILE: /data/heartbeat
    deploy: { replicas: 2 }
    depends_on:
      redis: { condition: service_healthy }
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, "find /data/heartbeat -newermt '20 seconds ago' | grep -q ."]

  site:
    <<: *usher
    command: [usher, run, site]
    environment:
      USHER_SITE_PORT: "8001"
      USHER_SITE_DATABASE_URL: *database-url
      USHER_STAFF_PASSWORD: ${USHER_STAFF_PASSWORD:?}
      USHER_TIMEZONE: ${USHER_TIMEZONE:?}
      USHER_SITE_PUBLIC_URL: https://${DOMAIN:?}:8443
      USHER_SMTP_URL: # these two come from .env, if it has them
      USHER_MAIL_FROM:
      FORWARDED_ALLOW_IPS: "*" # only the proxy and the workers reach it
    depends_on:
      migrate: { condition: service_completed_successfully }
    healthcheck:
      <<: *checks
      test: [CMD, curl, -fsS, "http://127.0.0.1:8001/healthz"]

  migrate:
    <<: *usher
    restart: "no"
    command: [usher, migrate]
    environment:
      USHER_DATABASE_URL: *database-url
      USHER_SITE_DATABASE_URL: *database-url
      USHER_PUBLIC_URL: https://${DOMAIN:?}
      USHER_TIMEZONE: ${USHER_TIMEZONE:?}
    depends_on:
      postgres: { condition: service_healthy }

  redis:
    image: redis:7.2-alpine
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]

  postgres:
    image: postgres:15-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: usher
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      <<: *checks
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, usher]

volumes:
  database:
