# A team's stack on one host. docs/reference/team-store.md says how to run it, and how other machines join.
name: afterword

x-afterword: &afterword
  build:
    context: .
    dockerfile: ops/Dockerfile
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: &environment
    AFTERWORD_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env, for example to the output of openssl rand -hex 24}@redis:6379
  depends_on:
    redis:
      condition: service_healthy
  healthcheck:
    test: [CMD, afterword, status, --here]
    interval: 30s
    timeout: 45s
    start_period: 60s

services:
  redis:
    image: redis:8
    restart: unless-stopped
    # It is only transport: a relay keeps each event until the store has it, so nothing is saved here.
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?}", --save, "", --appendonly, "no"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      timeout: 3s

  store:
    <<: *afterword
    command: [afterword, up, --only, store, --foreground]
    stop_grace_period: 30s
    volumes: ["data:/data", "models:/models"]

  # These two scale: docker compose up -d --scale embed=3
  scrub:
    <<: *afterword
    command: [rq, worker, scrub, --config, afterword.workers.rq_settings, --worker-class, afterword.workers.scrub.ScrubWorker]

  embed:
    <<: *afterword
    command: [rq, worker, embed, --config, afterword.workers.rq_settings, --worker-class, afterword.workers.embed.EmbedWorker]
    volumes: ["models:/models"]

  ui:
    <<: *afterword
    command: [afterword, ui, --foreground, --host, 0.0.0.0]
    environment:
      <<: *environment
      AFTERWORD_UI_TOKEN: ${UI_TOKEN:?set it in .env, for example to the output of openssl rand -hex 24}
      AFTERWORD_AUTHOR: ${UI_AUTHOR:-web}
    ports: ["127.0.0.1:7424:7424"]
    healthcheck:
      test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1', 7424); c.request('GET', '/'); assert c.getresponse().status == 401"]
      interval: 30s
      timeout: 10s
      start_period: 30s

volumes:
  data:
  models:
