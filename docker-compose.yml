# Needs three passwords in .env, and job files in jobs/. See docs/production.md.
name: socialgnn

# Prefect's server runs from our image too, so that it always has the runner's version.
x-ours: &ours
  build: .
  init: true
  restart: unless-stopped

services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD in .env}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_memory_heap_max__size: 2g
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7474"]
      interval: 10s
      start_period: 2m

  postgres:
    image: postgres:17.6-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: prefect
      POSTGRES_DB: prefect
      POSTGRES_PASSWORD: &postgres-password ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432"]
      interval: 10s
      start_period: 1m

  prefect:
    <<: *ours
    # On every address of the container. The port is published on loopback only.
    command: [prefect, server, start, --host, 0.0.0.0, --port, "4200"]
    environment:
      PREFECT_SERVER_API_AUTH_STRING: &prefect-login admin:${PREFECT_PASSWORD:?set PREFECT_PASSWORD in .env}
      PREFECT_SERVER_ANALYTICS_ENABLED: "false"
      PREFECT_SERVER_CORS_ALLOWED_ORIGINS: http://127.0.0.1:4200
      PREFECT_SERVER_DATABASE_DRIVER: postgresql+asyncpg
      PREFECT_SERVER_DATABASE_HOST: postgres
      PREFECT_SERVER_DATABASE_PORT: "5432"
      PREFECT_SERVER_DATABASE_NAME: prefect
      PREFECT_SERVER_DATABASE_USER: prefect
      PREFECT_SERVER_DATABASE_PASSWORD: *postgres-password
      PREFECT_SERVER_UI_API_URL: /api
      PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT: "false"
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /home/socialgnn/ui
    ports:
      - 127.0.0.1:4200:4200
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:4200/api/health').raise_for_status()"]
      interval: 10s
      start_period: 2m

  runner:
    <<: *ours
    command: [sh, -c, exec socialgnn serve /jobs/*.toml]
    # Time for a cancelled run to finish its publishing.
    stop_grace_period: 2m
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD in .env}
      PREFECT_API_URL: http://prefect:4200/api
      PREFECT_API_AUTH_STRING: *prefect-login
      PREFECT_UI_URL: http://127.0.0.1:4200
    volumes:
      - ./jobs:/jobs:ro
      - runs:/data
    depends_on:
      neo4j:
        condition: service_healthy
      prefect:
        condition: service_healthy
    healthcheck:
      test: [CMD-SHELL, 'find "$$SOCIALGNN_HOME/last_poll" -mmin -5 | grep -q .']
      interval: 30s
      start_period: 2m

volumes:
  neo4j:
  postgres:
  runs:
