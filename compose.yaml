# Two services that share one league in PostgreSQL. docs/reference/hosting.md has how to start them.
# Other commands run in either service:
#   docker compose exec first placings rate postgresql://placings@database/placings
# `docker compose down` keeps the league, and `down --volumes` deletes it.
name: placings

x-placings: &placings
  build: .
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]

x-password: &password ${POSTGRES_PASSWORD:?Set it in .env to a long random text}
x-league: &league postgresql://placings@database/placings

x-service: &service
  <<: *placings
  command: [service, *league, --host, 0.0.0.0, --port, "8780"]
  environment:
    PGPASSWORD: *password
    PLACINGS_TOKEN: ${PLACINGS_TOKEN:?Set it in .env to a long random text}
  depends_on:
    init: {condition: service_completed_successfully}
  restart: unless-stopped

services:
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: placings
      POSTGRES_PASSWORD: *password
      POSTGRES_DB: placings
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new volume answers on its socket, and then stops.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, placings]
      interval: 2s
      start_period: 2m
    restart: unless-stopped

  # Makes the league, unless one can be read already. If neither works, it gives both reasons.
  # For a time zone or another system, add the options to `league init` before the first start.
  init:
    <<: *placings
    entrypoint: [sh, -c]
    command:
      - |
        if unreadable=$$(placings league corrections "$$LEAGUE" 2>&1); then
          echo "The league is there already."
        elif ! placings league init "$$LEAGUE"; then
          echo "$$unreadable" >&2
          exit 1
        fi
    environment:
      LEAGUE: *league
      PGPASSWORD: *password
    healthcheck: {disable: true}
    depends_on:
      database: {condition: service_healthy}

  first:
    <<: *service
    ports: ["127.0.0.1:8780:8780"]

  second:
    <<: *service
    ports: ["127.0.0.1:8781:8780"]

volumes:
  database:
