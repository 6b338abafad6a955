# Docket with its log in KurrentDB (EventStoreDB) and its read models in PostgreSQL, for one machine.
# KurrentDB has no TLS and no users here, so every port is published on loopback only.
name: docket

services:
  docket:
    build: .
    environment:
      DOCKET_LOG: kurrentdb://eventstoredb:2113?tls=false
      DOCKET_DB: postgres://docket:${POSTGRES_PASSWORD:-docket}@postgres:5432/docket?sslmode=disable
    ports: ["127.0.0.1:8470:8470"]
    volumes: ["docket:/data"]
    depends_on:
      eventstoredb: {condition: service_healthy}
      postgres: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8470/readyz"]
      interval: 5s
      timeout: 6s
      retries: 24
    # Longer than the 20 seconds that Docket gives requests to finish.
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: docket
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-docket}
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the server that runs during first set-up listens only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, docket]
      interval: 5s
      retries: 24
    restart: unless-stopped

  eventstoredb:
    # A long-term support release, of January 2026. Each is supported for at least two years.
    image: kurrentplatform/kurrentdb:26.0.3
    platform: linux/amd64
    environment:
      KURRENTDB_INSECURE: "true"
      KURRENTDB_RUN_PROJECTIONS: None
    ports: ["127.0.0.1:2113:2113"]
    volumes: ["eventstoredb:/var/lib/kurrentdb"]
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:2113/health/live"]
      interval: 5s
      retries: 24
    restart: unless-stopped

volumes:
  docket:
  postgres:
  eventstoredb:
