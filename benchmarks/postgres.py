"""The service on PostgreSQL beside the service on SQLite, with a league of 5 million rows.

The database, the services and the clients share this machine, and every commit is flushed. The
cases take turns, and a figure is the median of the rounds. Times are wall time.

PostgreSQL has its default settings, and matches are of 50 duos among 10,000 players. A commit takes
eight to twelve trips to the server, so one that is further away would cost more.
"""

import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import httpx
import numpy as np

import placings
from benchmarks.lobbies import made_up_log, print_table
from benchmarks.service import PLAYERS, running
from placings.errors import without_notes
from tests import postgres

MATCHES, CLIENTS, POSTS, ROUNDS = 50_000, (1, 8, 32), 600, 7
SERVICE = ("placings", "service", "--port", 0)


def posting(on_file, first, second) -> None:
    cases = {}
    for clients in CLIENTS:
        posts = POSTS if clients > 1 else POSTS // 3
        cases[clients, "SQLite"] = partial(on_file.load, posts, clients)
        cases[clients, "PostgreSQL"] = partial(first.load, posts, clients)
        cases[clients, "two services by turns"] = partial(first.load, posts, clients, beside=second)
    rounds = []
    for _ in range(ROUNDS + 1):
        rounds.append([])
        for case in cases.values():
            first.load(2, 1, beside=second)  # so that neither has another case's posts to follow
            rounds[-1].append(case())
    figures = dict(zip(cases, np.median(rounds[1:], axis=0), strict=True))
    table = [
        [
            name,
            clients,
            f"{speed:,.0f}",
            f"{speed / figures[clients, 'SQLite'][0]:.2f}",
            f"{median:.1f}",
            f"{median / figures[clients, 'PostgreSQL'][1]:.2f}",
            f"{slow:.0f}",
        ]
        for (clients, name), (speed, median, slow) in figures.items()
    ]
    columns = ["Matches a second", "Of SQLite", "Median, ms", "Of one service", "99th percentile"]
    print_table(["", "Clients", *columns], table)


def asking(server) -> dict[str, float]:
    """Milliseconds, each the median over some players or matches unless it happens once."""
    with httpx.Client(
        base_url=f"http://127.0.0.1:{server.port}", timeout=600, trust_env=False
    ) as http:

        def timed(method: str, routes: list[str], **body) -> float:
            answers = [http.request(method, route, **body).raise_for_status() for route in routes]
            return 1e3 * float(np.median([answer.elapsed.total_seconds() for answer in answers]))

        players = [row["player"] for row in http.get("/leaderboard").json()]
        history = [f"/history?player={player}" for player in players[:20]]
        figures = {"The first history, which makes the table": timed("GET", history[:1])}
        oldest = http.get(f"{history[0]}&top=1000").json()[-20:]
        return figures | {
            "A page of 20 matches": timed("GET", history),
            "The same, 400 matches back": timed("GET", [f"{each}&offset=400" for each in history]),
            "An old match": timed("GET", [f"/matches/{row['match']}" for row in oldest]),
            "Ratings of 60 players": timed(
                "POST", ["/ratings"] * 20, json={"players": players[:60]}
            ),
            "To void the last match": timed("DELETE", [f"/matches/m{server.posted}"]),
            "To forget a player": timed("DELETE", [f"/players/{players[0]}"]),
        }


def main(file: Path, url: str) -> None:
    with without_notes():
        placings.League.init(file, "royale").add(made_up_log(MATCHES, 50, 2, PLAYERS))
        start = time.perf_counter()
        placings.League.restore(file, url)
    print(f"The league is carried into PostgreSQL in {time.perf_counter() - start:.0f} s.")
    with ExitStack() as stack:
        servers = [stack.enter_context(running(*SERVICE, place)) for place in (file, url, url)]
        posting(*servers)
        for server in servers:
            server.process.kill()
    figures = []
    for place, before in zip((file, url), servers, strict=False):
        with running(*SERVICE, place) as server:
            server.posted = before.posted
            starts = {"Ready at first": before, "Ready after kill -9": server}
            figures.append({name: 1e3 * each.start_seconds for name, each in starts.items()})
            figures[-1] |= asking(server)
    table = [[name, *(f"{each[name]:,.0f}" for each in figures)] for name in figures[0]]
    print_table(["Milliseconds", "SQLite", "PostgreSQL"], table)


if __name__ == "__main__":
    with postgres.Server(durable=True) as database, tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch, "game.league"), database.url())
