# Choose a password first: echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env
x-firth: &firth
  build:
    context: .
    args:
      TORCH: ${FIRTH_TORCH:-cpu}
      FIRTH_TORCH_INDEX: ${FIRTH_TORCH_INDEX:-}
  user: firth
  init: true
  restart: unless-stopped
  stop_grace_period: 15s
  environment: &environment
    DATABASE_URL: postgres://firth:${POSTGRES_PASSWORD:?set it in .env}@postgres/firth
    REDIS_URL: redis://redis/0
    HF_HOME: /data/models
    # Only the service gpu-worker has a GPU, so no other serves that lane.
    FIRTH_GPU_WORKERS: 0
    FIRTH_GPU_QUEUE: ${FIRTH_GPU_QUEUE:-${FIRTH_GPU_WORKERS:-off}}
  env_file:
    - { path: .env, required: false }
  volumes:
    - data:/data

services:
  web:
    <<: *firth
    command: firth serve --host 0.0.0.0 --published-on "${FIRTH_BIND:-127.0.0.1}:${FIRTH_PORT:-8000}" --no-worker
    ports:
      - "${FIRTH_BIND:-127.0.0.1}:${FIRTH_PORT:-8000}:8000"
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test:
        - CMD
        - python
        - -c
        # urllib would ask the proxy in http_proxy, which Docker can pass on to every container.
        - |
          from http.client import HTTPConnection
          portal = HTTPConnection("127.0.0.1", 8000)
          portal.request("GET", "/healthz?only=database,broker,storage")
          raise SystemExit(portal.getresponse().status != 200)
      interval: 10s
      start_period: 60s

  worker: &worker
    <<: *firth
    command: firth worker
    depends_on:
      # The web service runs the migrations.
      web: { condition: service_healthy }
    healthcheck:
      test: [CMD, firth, health]
      interval: 30s
      timeout: 20s
      start_period: 60s

  gpu-worker:
    <<: *worker
    environment:
      <<: *environment
      FIRTH_GPU_WORKERS: 1
      FIRTH_LONG_WORKERS: 0
      FIRTH_SHORT_WORKERS: 0
    deploy:
      replicas: ${FIRTH_GPU_WORKERS:-0}
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: all, capabilities: [gpu] }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: firth
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, firth]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    # Jobs live in the database, so Redis has nothing worth saving.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  postgres:
