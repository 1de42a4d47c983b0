# Opens Redis to other machines, over TLS only. It needs tls/server.crt and tls/server.key.
# docker compose -f docker-compose.yml -f ops/compose.tls.yml up -d
services:
  redis:
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?}
      - --save
      - ""
      - --appendonly
      - "no"
      - --tls-port
      - "6380"
      - --tls-cert-file
      - /tls/server.crt
      - --tls-key-file
      - /tls/server.key
      - --tls-auth-clients
      - "no"
    ports: ["6380:6380"]
    volumes: ["./tls:/tls:ro"]
