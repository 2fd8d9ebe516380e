"""Run the steps of the Dockerfile and of compose.yaml without a container, and use the result.

Run it from the project's folder with PYTHONPATH=., for tests/postgres.py.
"""

import os
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from container.compose import container_of, read_services, start_database
from container.context import Context
from container.image import Image
from container.process import Container, account

from tests import postgres

PROJECT = Path(__file__).resolve().parents[1]
TOKEN = secrets.token_hex(16)
PRIVATE = (
    *(".venv/bin/python", ".git/config", ".env", "club.league", "secrets/token.txt"),
    *("src/placings/.env", "src/placings/club.league-wal", "src/placings/web/tls.key"),
    "src/placings/kernels/__pycache__/stale.kernel",
)
TEAMS = [["ana", "bo"], ["cy", "di"]]
QUEUE = [{"ticket": player, "player": player, "waited": 60} for player in ("ana", "bo")]
QUESTIONS = {
    "/predict": {"teams": TEAMS},
    "/balance": {"players": ["ana", "bo", "cy", "di"], "teams": 2},
    "/matchmake": {"teams": 2, "squad": 1, "queue": QUEUE},
}
PAGES = ("/leaderboard", "/site/", "/site/compare.html", "/site/assets/vega.js")


def require(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(otherwise)


@contextmanager
def client_of(container: Container) -> Iterator[httpx.Client]:
    options = {"headers": {"Authorization": f"Bearer {TOKEN}"}, "timeout": 120, "trust_env": False}
    with container.serving() as address, httpx.Client(base_url=address, **options) as client:
        yield client


def post_match(client: httpx.Client, name: str) -> None:
    teams = [{"rank": rank, "players": players} for rank, players in enumerate(TEAMS, 1)]
    client.post("/matches", json={"match": name, "teams": teams}).raise_for_status()


def require_matches(client: httpx.Client, expected: int) -> None:
    found = client.get("/players/ana").raise_for_status().json()["matches"]
    require(found == expected, f"{client.base_url} has {found} matches, and not {expected}.")


def ask_everything(client: httpx.Client) -> None:
    for route, question in QUESTIONS.items():
        client.post(route, json=question).raise_for_status()
    same_site = {"Origin": str(client.base_url).rstrip("/")}
    client.post("/site/sign-in", data={"token": TOKEN}, headers=same_site)
    for page in PAGES:
        client.get(page).raise_for_status()


def check_context(context: Context) -> None:
    admitted = [name for name in PRIVATE if context.admits(name)]
    require(not admitted, f".dockerignore lets {admitted} into the image.")


def check_league_file(image: Image) -> None:
    """The commands of docs/reference/hosting.md for one container."""
    Container(image, [*image.entrypoint, "league", "init", "/data/game.league"], {}).run()
    service = Container(image, [*image.entrypoint, *image.command], {"PLACINGS_TOKEN": TOKEN})
    with client_of(service) as client:
        post_match(client, "one")
        require_matches(client, 1)
        ask_everything(client)


def check_compose(image: Image) -> None:
    def services_with(password: str) -> dict:
        variables = {"POSTGRES_PASSWORD": password, "PLACINGS_TOKEN": TOKEN}
        return read_services(PROJECT / "compose.yaml", variables)

    services = services_with("right-" + secrets.token_hex(16))
    require("ports" not in services["database"], "compose.yaml publishes the database.")
    with start_database(services["database"]) as database:
        init, first, second = (
            container_of(services[name], image, database) for name in ("init", "first", "second")
        )
        init.run()
        with client_of(first) as one, client_of(second) as other:
            post_match(one, "one")
            require_matches(other, 1)
            post_match(other, "two")
            require_matches(one, 2)
            ask_everything(other)

        init.run()  # as on a second `up`
        with client_of(first) as one:
            require_matches(one, 2)

        said = container_of(services_with("wrong")["init"], image, database).run(succeeds=False)
        require("password" in said, f"With a wrong password, `init` does not say so:\n{said}")


def main() -> None:
    context = Context(PROJECT)
    check_context(context)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        image = Image(context, Path(folder))
        require(image.user.partition(":")[0] not in ("0", "root"), "The image runs as root.")
        require(not image.unreadable(), f"Its user cannot read {image.unreadable()[:3]}.")
        user = image.user if account(image) else f"{os.getuid()}, as {image.user} is not possible"
        print(f"The Dockerfile's steps run. Its commands are run as user {user}.", flush=True)
        with image.read_only():
            check_league_file(image)
            print("The image serves a league file, and compiles nothing.", flush=True)
            if postgres.available() or os.environ.get("PLACINGS_NEED_POSTGRES"):
                check_compose(image)
                print("The services of compose.yaml share a league, and compile nothing.")
            else:
                print("PostgreSQL is not installed, so compose.yaml was not checked.")


if __name__ == "__main__":
    main()
