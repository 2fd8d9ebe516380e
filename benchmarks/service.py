"""`placings service` beside a bare FastAPI route, on loopback, with 50 duos a match.

The bare route parses the same body and commits it as one SQLite row, as durably. Both run in the
same uvicorn. Each client posts its next match as soon as the last is answered. The
servers take turns, and a figure is the median of the rounds. Times are wall time.

The league is `royale`'s, with 2 million rows and 10,000 players, and it doubles once in the run.
Matches are dated 83 a second, which is ten million people in lobbies of 100 that last 20 minutes.
Players' ids have at most four characters, and there are no statistics.

More clients share a commit, and the replay that a late result needs. The service is bound by the
processor and the bare route more by the disk, so the service's share falls on a quicker disk.
"""

import asyncio
import json
import re
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np

PLAYERS, CLIENTS, POSTS, ROUNDS = 10_000, (8, 32), 1_000, 5
HEAD = "POST /matches HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
chance = np.random.default_rng(0)


def bare(path: str) -> None:
    import uvicorn
    from fastapi import FastAPI, Request

    app, database = FastAPI(), sqlite3.connect(path)
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
        "CREATE TABLE matches (id TEXT PRIMARY KEY, body BLOB)"
    )

    @app.post("/matches", status_code=201)
    async def post(request: Request) -> dict[str, str]:
        name = (await request.json())["match"]
        with database:
            database.execute("INSERT INTO matches VALUES (?, ?)", (name, await request.body()))
        return {"match": name}

    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False)).run([listener])


class Server:
    """A process, and the clock of its matches."""

    def __init__(self, *arguments: object) -> None:
        start, self.posted = time.perf_counter(), 0
        self.process = subprocess.Popen(
            [sys.executable, "-m", *map(str, arguments)], stdout=subprocess.PIPE, text=True
        )
        self.port = int(re.search(r"http://127.0.0.1:(\d+)", self.process.stdout.readline())[1])
        self.start_seconds = time.perf_counter() - start

    def load(
        self,
        posts: int,
        clients: int,
        late: float = 0,
        real_clock: bool = False,
        players: int = PLAYERS,
        beside: "Server | None" = None,
    ) -> list[float]:
        """Matches a second, and the median and 99th percentile of latency in milliseconds.

        Matches end 83 a second, as with ten million people playing; or as they are posted.
        Each client's posts go by turns to this server and to the one `beside` it, if any.
        """
        lobbies = [
            json.dumps([{"rank": r, "players": duo} for r, duo in enumerate(seated.tolist(), 1)])
            for seated in (
                chance.choice(players, (50, 2), replace=False).astype(str) for _ in range(posts)
            )
        ]
        delays, latencies = chance.uniform(2, 5, posts) * (chance.random(posts) < late), []

        async def client() -> None:
            ports = [server.port for server in (self, beside) if server]
            lines = [await asyncio.open_connection("127.0.0.1", port) for port in ports]
            turns = cycle(lines)
            while lobbies:
                reader, writer = next(turns)
                self.posted += 1
                steady = datetime(2025, 6, 1, tzinfo=UTC) + timedelta(seconds=self.posted / 83)
                ended = datetime.now(UTC) if real_clock else steady
                ended -= timedelta(seconds=delays[len(lobbies) - 1])
                body = f'{{"match": "m{self.posted}", "time": "{ended.isoformat()}", '
                body += f'"teams": {lobbies.pop()}}}'
                sent = time.perf_counter()
                writer.write(f"{HEAD}Content-Length: {len(body)}\r\n\r\n{body}".encode())
                head = await reader.readuntil(b"\r\n\r\n")
                answer = await reader.readexactly(int(re.search(rb"length: (\d+)", head)[1]))
                assert head.startswith(b"HTTP/1.1 201"), answer
                latencies.append(time.perf_counter() - sent)
            for _, writer in lines:
                writer.close()

        async def together() -> None:
            await asyncio.gather(*(client() for _ in range(clients)))

        start = time.perf_counter()
        asyncio.run(together())
        return [posts / (time.perf_counter() - start), *np.quantile(latencies, [0.5, 0.99]) * 1e3]


@contextmanager
def running(*arguments: object) -> Iterator[Server]:
    server = Server(*arguments)
    with server.process:
        try:
            yield server
        finally:
            server.process.terminate()


def main(folder: Path) -> None:
    import placings
    from benchmarks.lobbies import made_up_log, print_table
    from placings.errors import without_notes

    small, large = folder / "small.league", folder / "large.league"
    with without_notes():
        for path, matches in (small, 200), (large, 20_000):
            placings.League.init(path, "royale").add(made_up_log(matches, 50, 2, PLAYERS))
    size, service = large.stat().st_size, ("placings", "service", "--port", 0)
    with ExitStack() as stack:
        plain = stack.enter_context(running("benchmarks.service", folder / "bare.sqlite"))
        short, long = (stack.enter_context(running(*service, path)) for path in (small, large))
        alone = np.median([[s.load(10, 1)[1] for s in (short, long)] for _ in range(15)], axis=0)
        for server in plain, long:
            server.load(500, 8)
        cases = {}
        for clients in CLIENTS:
            cases[clients, "a bare FastAPI route"] = partial(plain.load, POSTS, clients)
            cases[clients, "the service"] = partial(long.load, POSTS, clients)
            cases[clients, "one in ten 2 to 5 s late"] = partial(long.load, POSTS, clients, 0.1)
        rounds = [[case() for case in cases.values()] for _ in range(ROUNDS)]
        figures = dict(zip(cases, np.median(rounds, axis=0), strict=True))
        for clients in CLIENTS:  # the first two fill the last five seconds
            runs = [long.load(POSTS, clients, 0.1, real_clock=True) for _ in range(5)]
            figures[clients, "as late, by the wall clock"] = np.median(runs[2:], axis=0)
        long.process.kill()
    table = []
    for (clients, name), (speed, *latency) in sorted(figures.items(), key=lambda row: row[0][0]):
        share = speed / figures[clients, "a bare FastAPI route"][0]
        table.append([name, clients, f"{speed:,.0f}", f"{share:.2f}", *map(round, latency)])
    print_table(
        ["", "Clients", "Matches a second", "Of the bare route", "Median, ms", "99th percentile"],
        table,
    )
    print(
        f"One client's post takes {alone[0]:.1f} ms with 20,000 rows, and {alone[1]:.1f} ms with "
        f"2,000,000 ({alone[1] / alone[0]:.2f}×)."
    )
    with running(*service, large) as again:
        rows = 2_000_000 + 100 * long.posted
        print(f"Ready again after kill -9, with {rows:,} rows: {again.start_seconds:.1f} s")
    print(f"The file grows by {(large.stat().st_size - size) / long.posted:,.0f} bytes a match.")


if __name__ == "__main__":
    if sys.argv[1:]:
        bare(sys.argv[1])
    else:
        # Not the temporary folder, which may be in memory, where a commit costs nothing.
        with tempfile.TemporaryDirectory(dir=".") as scratch:
            main(Path(scratch))
