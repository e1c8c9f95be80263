# echo "SLOTSTREAM_API_KEYS=$(openssl rand -hex 24)" > .env && docker compose up --wait
name: slotstream

x-service: &service
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Longer than the server's 20 seconds of draining.
  stop_grace_period: 30s
  environment:
    SLOTSTREAM_API_KEYS: ${SLOTSTREAM_API_KEYS:?put a key in .env, as docs/deploy.md shows}
    SLOTSTREAM_REDIS_URL: redis://redis:6379
    SLOTSTREAM_WORKERS: ${SLOTSTREAM_WORKERS:-1}
  depends_on:
    redis: {condition: service_healthy}
  networks:
    # Prometheus finds every running server under this one name.
    default: {aliases: [tracker]}
    store: {}

services:
  slotstream:
    <<: *service
    image: slotstream:cpu
    build: {context: ., target: cpu}
    pull_policy: build
    ports: ["${PUBLISH_ON:-127.0.0.1}:8000:8000"]

  slotstream-gpu:
    <<: *service
    profiles: [gpu]
    image: slotstream:cuda
    build: {context: ., target: cuda}
    pull_policy: build
    ports: ["${PUBLISH_ON:-127.0.0.1}:8001:8000"]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  redis:
    image: redis:7.4.6-alpine
    restart: unless-stopped
    # When it is full, Redis must refuse a turn and not forget a live session.
    command: >-
      redis-server --appendonly yes --appendfsync ${REDIS_APPENDFSYNC:-everysec}
      --maxmemory ${REDIS_MAXMEMORY:-1gb} --maxmemory-policy noeviction
    volumes: ["sessions:/data"]
    networks: [store]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      retries: 30

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "metrics:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    # Read-only and for this machine alone, with no account whose password could be left at its default.
    environment:
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/slotstream.json
    volumes:
      - ./deploy/grafana/datasource.yml:/etc/grafana/provisioning/datasources/slotstream.yml:ro
      - ./deploy/grafana/provider.yml:/etc/grafana/provisioning/dashboards/slotstream.yml:ro
      - ./deploy/grafana/dashboard.json:/etc/grafana/dashboards/slotstream.json:ro
    depends_on: [prometheus]
    ports: ["127.0.0.1:3000:3000"]

networks:
  store: {internal: true}

volumes:
  sessions:
  metrics:
