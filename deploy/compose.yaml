# Each process in a container of its own. docs/operating.md says what goes in .env and wallet.env.
name: dutchbook

x-desk: &desk
  image: dutchbook
  pull_policy: never
  init: true
  restart: unless-stopped
  stop_grace_period: 45s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["home:/var/lib/dutchbook"]
  env_file: [.env]
  environment:
    DUTCHBOOK_PRODUCTION: "true"
    DUTCHBOOK_URL: ${DUTCHBOOK_URL:?set it to the https address of your proxy}
    DATABASE_URL: postgres://dutchbook:${POSTGRES_PASSWORD:?set it to random letters and digits}@postgres/dutchbook
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it to random letters and digits}@redis/0
  depends_on:
    upgrade: {condition: service_completed_successfully}
    redis: {condition: service_started}

services:
  upgrade:
    <<: *desk
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        EXTRAS: ${EXTRAS:-postgres}  # postgres,models for a language model or embeddings
    pull_policy: build
    command: upgrade
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
  web:
    <<: *desk
    command: serve web --host 0.0.0.0
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 1m
  orders:
    <<: *desk
    command: serve orders
    env_file: [.env, {path: wallet.env, required: false}]
  cycles: {<<: *desk, command: serve cycles}
  slow: {<<: *desk, command: serve slow}
  models: {<<: *desk, command: serve models}
  beat: {<<: *desk, command: serve beat}
  watcher: {<<: *desk, command: watch}
  # With DUTCHBOOK_TELEGRAM_TOKEN, also put COMPOSE_PROFILES=chat in .env.
  chat: {<<: *desk, command: serve chat, profiles: [chat]}

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment: {POSTGRES_USER: dutchbook, POSTGRES_PASSWORD: "${POSTGRES_PASSWORD}"}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=dutchbook]
      interval: 3s
      retries: 20
  redis:
    image: redis:7
    restart: unless-stopped
    environment: {REDIS_PASSWORD: "${REDIS_PASSWORD}"}
    user: redis
    # The password goes by standard input, as anyone on the host can read a command line.
    command: [sh, -c, 'echo "requirepass $$REDIS_PASSWORD" | redis-server - --save ""']
    init: true

volumes:
  home:
  postgres:
