"""The live site of a league of 100,000 players: its pages, a new result, and posts beside readers.

One league has 20,000 lobbies of 50 duos, and the other 600,000 games of two. Each has a match a
minute up to now. Clients and `placings service` share the machine, and times are wall time.

Pages are asked for with gzip, as by a browser. Every round follows a new result, and takes other
players and events, so that nothing comes from a cache. For posts, two services with the same league
take turns. Nobody has opened the site of the one, and two readers ask the other without a pause.
"""

import gzip
import json
import random
import re
import secrets
import shutil
import sys
import tempfile
import threading
import time
from collections import defaultdict
from datetime import UTC, datetime
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import polars as pl

import placings
from benchmarks.lobbies import made_up_log, print_table
from benchmarks.service import Server, running
from placings.errors import without_notes
from placings.web.names import slug

PLAYERS, ROUNDS, POSTS, READERS = 100_000, 7, 1_500, 2
LEAGUES = {"Lobbies": (20_000, 50, 2), "Duels": (600_000, 2, 1)}
chance = random.Random(0)


class Reader:
    def __init__(self, server: Server) -> None:
        self._connection = HTTPConnection("127.0.0.1", server.port)

    def ask(self, path: str, body: str | None = None) -> tuple[str, float]:
        """The answer, and the milliseconds until its last byte."""
        headers = {"Accept-Encoding": "gzip", "Content-Type": "application/x-www-form-urlencoded"}
        start = time.perf_counter()
        self._connection.request("POST" if body else "GET", path, body, headers)
        answer = self._connection.getresponse()
        content, seconds = answer.read(), time.perf_counter() - start
        assert answer.status in (200, 201, 303), (path, content)
        is_packed = answer.getheader("Content-Encoding")
        return (gzip.decompress(content) if is_packed else content).decode(), 1e3 * seconds

    def matches(self) -> int:
        """As the list's page counts them."""
        return int(re.search(r"· ([\d,]+) matches", self.ask("/site/")[0])[1].replace(",", ""))

    def until_listed(self, path: str, body: str) -> float:
        """The milliseconds from sending a result until the list has it."""
        before, start = self.matches(), time.perf_counter()
        self.ask(path, body)
        while self.matches() == before:
            time.sleep(0.02)
        return 1e3 * (time.perf_counter() - start)


def somebody() -> str:
    return str(chance.randrange(PLAYERS))


def pages(events: list[str]) -> dict[str, str]:
    present = urlencode([("here", somebody()) for _ in range(10)])
    return {
        "The list": "",
        "A search, without scripts": f"index.html?q={somebody()}",
        "A player": f"players/{slug(somebody())}.html",
        "Their chart's data": f"data/player-{slug(somebody())}.js",
        "An event": f"events/{chance.choice(events)}",
        "The index of events": "events/index.html",
        "Peaks": "peaks.html",
        "History": "history.html",
        "Compare": "compare.html",
        "About": "about.html",
        "The form for a result": "enter",
        "Latest results": "results",
        "One result": f"results/{chance.randrange(1, 20_000)}",
        "Fair teams of ten": f"teams?{present}",
        "The keeper's page": "keeper",
        "The whole list as CSV": "ratings.csv",
        "The whole list for a search with scripts": "data/list-current.js",
    }


def events_of(reader: Reader) -> list[str]:
    index, _ = reader.ask("/site/events/index.html")
    return re.findall(r'href="([\w-]+-\w{12}\.html)"', index)


def time_pages(server: Server) -> dict[str, list[float]]:
    reader, times = Reader(server), defaultdict(list)
    while "How well" not in reader.ask("/site/about.html")[0]:  # the backtest comes last
        time.sleep(1)
    events = events_of(reader)
    for _ in range(ROUNDS):
        form = {"name-0-0": somebody(), "name-1-0": secrets.token_hex(4), "winner": 1}
        times["From the form to the list"].append(
            reader.until_listed("/site/enter", urlencode(form))
        )
        teams = [{"rank": rank, "players": [somebody()]} for rank in (1, 2)]
        posted = json.dumps({"match": secrets.token_hex(8), "teams": teams})
        times["From a JSON post to the list"].append(reader.until_listed("/matches", posted))
        for name, path in pages(events).items():
            times[name].append(reader.ask(f"/site/{path}")[1])
    return times


def posts_beside_readers(server: Server) -> tuple[float, list[float]]:
    """Matches a second, and the milliseconds of each page that was read meanwhile."""
    done, times, last = threading.Event(), [], Reader(server)
    events, before = events_of(last), last.matches()

    def read() -> None:
        reader = Reader(server)
        while not done.is_set():
            paths = [path for name, path in pages(events).items() if "whole list" not in name]
            times.append(reader.ask(f"/site/{chance.choice(paths)}")[1])

    threads = [threading.Thread(target=read) for _ in range(READERS)]
    for thread in threads:
        thread.start()
    speed = server.load(POSTS, 8, real_clock=True, players=PLAYERS)[0]
    done.set()
    for thread in threads:
        thread.join()
    while last.matches() < before + POSTS:  # so that the other service has the machine to itself
        time.sleep(0.2)
    time.sleep(3)
    return speed, times


def megabytes_of_site(server: Server) -> str:
    """The peak memory of the site's process, which Linux tells."""
    if sys.platform != "linux":
        return "unknown"
    (child,) = (
        Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split()
    )
    kilobytes = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child}/status").read_text())[1]
    return f"{int(kilobytes) / 1e3:,.0f}"


def make_league(path: Path, shape: tuple[int, int, int]) -> None:
    rows = made_up_log(*shape, PLAYERS).table()
    rows = rows.with_columns(pl.col("time") + (datetime.now(UTC) - rows["time"].max()))
    with without_notes():
        placings.League.init(path).add(placings.read(rows))


def main(folder: Path) -> None:
    service, columns = ("placings", "service", "--port", 0), []
    for name, shape in LEAGUES.items():
        make_league(path := folder / f"{name}.league", shape)
        shutil.copy(path, folder / f"{name}-unread.league")
        with running(*service, path) as server:
            first = Reader(server).ask("/site/")[1] / 1e3 + server.start_seconds
            columns.append(time_pages(server))
            memory = megabytes_of_site(server)
        print(f"{name}: first page {first:.0f} s after the start; {memory} MB at most.", flush=True)
    cells = [
        [f"{np.median(of[row]):.0f} ({max(of[row]):.0f})" for of in columns] for row in columns[0]
    ]
    rows = [[row, *each] for row, each in zip(columns[0], cells, strict=True)]
    print_table(["Median (slowest), ms", *LEAGUES], rows)

    with (
        running(*service, folder / "Lobbies-unread.league") as unread,
        running(*service, folder / "Lobbies.league") as read,
    ):
        time_pages(read)  # by the end of which both have loaded
        alone, beside, times = [], [], []
        for _ in range(2 * ROUNDS):  # since the disk's speed varies
            alone.append(unread.load(POSTS, 8, real_clock=True, players=PLAYERS)[0])
            speed, more = posts_beside_readers(read)
            beside.append(speed)
            times += more
    shares = np.divide(beside, alone)
    print(
        f"Posts a second: {np.median(alone):.0f} alone, {np.median(beside):.0f} beside readers. "
        f"That is {np.median(shares):.2f} of the rate ({min(shares):.2f} to {max(shares):.2f}). "
        f"Of {len(times)} pages meanwhile, the median took {np.median(times):.0f} ms, and the 95th "
        f"percentile {np.quantile(times, 0.95):.0f} ms."
    )


if __name__ == "__main__":
    # Not the temporary folder, which may be in memory, where a commit costs nothing.
    with tempfile.TemporaryDirectory(dir=".") as scratch:
        main(Path(scratch))
