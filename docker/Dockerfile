# One image for every role. Build from the repository's root: docker build -f docker/Dockerfile .
FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/usher
ENV PATH=/opt/usher/bin:$PATH PIP_NO_CACHE_DIR=1
RUN pip install --no-deps --index-url https://download.pytorch.org/whl/cpu torch==2.13.0
COPY . /source
RUN pip install -c /source/requirements.lock /source

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium-headless-shell curl fonts-liberation redis-server tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 usher \
    && install -d -o usher -g usher /data
COPY --from=build /opt/usher /opt/usher
ENV PATH=/opt/usher/bin:$PATH USHER_DATA_DIR=/data USHER_HOST=0.0.0.0 HF_HOME=/data/hub
USER 10001
WORKDIR /data
# With the tagger's encoder in the image, a container starts without the hub.
RUN python -c "from policy.language.encoder import Encoder; Encoder.load()" \
    || echo "No encoder: the service will try again when it starts."
EXPOSE 8000 8001
# tini reaps the processes that Chromium leaves.
ENTRYPOINT ["tini", "--"]
CMD ["usher", "up", "--site-port", "8001"]
