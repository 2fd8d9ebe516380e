"""Simulated queues through `matchmake`: a busy hour, a quiet hour, and three regions.

Tickets arrive at random, and lobbies are asked for every two seconds. In the busy hour `matchmake`
has two rivals: first come first served, and sorting and cutting, which is asked less often, since
that is how it trades waiting for fairness. All keep parties whole. A lobby is scored in the same
way whoever made it. Times are CPU time, the least of three runs.

Ratings are `royale`'s, with a standard deviation of 200. A lobby's spread is the gap between its
best and worst player. That and the favourite's chance are means over lobbies.

Name parts to run only those: busy, quiet, regions, parties, speed.
"""

import logging
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import polars as pl

import placings
from benchmarks.lobbies import cpu_seconds, print_table
from placings.ratings.answers.lineups import Lineups
from placings.ratings.answers.matchmaking import rules
from placings.ratings.answers.matchmaking.teams import favourites
from placings.ratings.ratings import snapshot_of


@dataclass(frozen=True)
class Game:
    teams: int
    squad: int
    rate: float  # tickets a second
    shares: Sequence[float]  # of tickets of 1, 2, … players
    seconds: int = 600  # until which arrivals are counted


GAMES = {
    "20 trios": Game(20, 3, 12, [0.6, 0.25, 0.15]),
    "5 v 5": Game(2, 5, 3, [0.65, 0.2, 0.08, 0.04, 0.03]),
    "100 solos": Game(100, 1, 30, [1.0]),
}
WARM_UP, TICK = 150, 2
COOL_DOWN = 900  # seconds of further arrivals, so that the last who are counted find a lobby
HOUR = WARM_UP + 3600
# The quiet games, each with its `min_teams`.
QUIET = {
    "20 trios": (replace(GAMES["20 trios"], rate=0.25, seconds=HOUR), 10),
    "5 v 5": (replace(GAMES["5 v 5"], rate=0.03, seconds=HOUR), 2),
}
# Made up, in the order of what is usual between continents: each region's share of the tickets, and
# the milliseconds that it adds to reach each region. A player's own line adds about 30.
REGIONS = {"eu": (0.55, [0, 90, 220]), "us": (0.35, [90, 0, 150]), "asia": (0.1, [220, 150, 0])}


class Lobby(NamedTuple):
    teams: list[list[int]]  # of tickets
    region: str | None = None

    @property
    def tickets(self) -> list[int]:
        return list(chain(*self.teams))


Way = Callable[["Crowd", np.ndarray, np.ndarray], list[Lobby]]


class Crowd:
    """Tickets, and ratings that know their players. Friends are alike, and live in one region."""

    def __init__(self, game: Game, tickets: int | None = None) -> None:
        tickets = tickets or round(game.rate * (game.seconds + COOL_DOWN))
        chance = np.random.default_rng(0)
        self.game = game
        self.size = chance.choice(len(game.shares), tickets, p=game.shares) + 1
        ticket = np.repeat(np.arange(tickets), self.size)
        rating = chance.normal(1500, 170, tickets)[ticket] + chance.normal(0, 100, len(ticket))
        self.rating = np.bincount(ticket, rating) / self.size
        self.players = np.split(np.arange(len(ticket)), self.size.cumsum()[:-1])
        self.player_rating = rating

        shares, distances = zip(*REGIONS.values(), strict=True)
        home = chance.choice(len(REGIONS), tickets, p=shares)[ticket]
        ping = np.array(distances)[home] + chance.lognormal(np.log(30), 0.5, (len(ticket), 1))
        self.ping = dict(zip(REGIONS, ping.round().T, strict=True))
        self.rows = pl.DataFrame(
            {
                "ticket": ticket,
                "player": np.arange(len(ticket)).astype(str),
                "region": np.array(list(REGIONS))[home],
                **{f"ping_{region}": ping for region, ping in self.ping.items()},
            }
        )
        initial = self.rows.select("player", rating=rating, deviation=60.0)
        match = pl.DataFrame({"match": 1, "player": ["x", "y"], "rank": [1, 2]})
        self.ratings = placings.Royale().fit(placings.read(match), initial=initial)
        self.live = self.ratings.live()

    def players_of(self, tickets: list[int]) -> np.ndarray:
        return np.concatenate([self.players[ticket] for ticket in tickets])

    def queue(self, tickets: np.ndarray, waited: np.ndarray, *columns: str) -> pl.DataFrame:
        rows = self.rows.select("ticket", "player", *columns)
        return rows.join(pl.DataFrame({"ticket": tickets, "waited": waited}), on="ticket")


PINGS = [f"ping_{region}" for region in REGIONS]


def ours(*columns: str, **settings: Any) -> Way:
    """`matchmake`, which is told these further columns of the queue."""

    def way(crowd: Crowd, tickets: np.ndarray, waited: np.ndarray) -> list[Lobby]:
        queue, game = crowd.queue(tickets, waited, *columns), crowd.game
        table = crowd.live.matchmake(queue, teams=game.teams, squad=game.squad, **settings)
        lobbies: dict[int, Lobby] = {}
        for row in table.drop_nulls("lobby").unique("ticket", maintain_order=True).to_dicts():
            teams = lobbies.setdefault(row["lobby"], Lobby([], row.get("region"))).teams
            if row["team"] > len(teams):
                teams.append([])
            teams[-1].append(int(row["ticket"]))
        return list(lobbies.values())

    return way


def first_come(crowd: Crowd, tickets: np.ndarray, waited: np.ndarray) -> list[Lobby]:
    """Each ticket joins the first team with room, and full teams make lobbies as they fill."""
    teams, squad = crowd.game.teams, crowd.game.squad
    filling: list[list[int]] = []
    full = []
    for ticket in tickets:
        team = next((t for t in filling if crowd.size[[*t, ticket]].sum() <= squad), None)
        if team is None:
            filling.append(team := [])
        team.append(ticket)
        if crowd.size[team].sum() == squad:
            filling.remove(team)
            full.append(team)
    return [Lobby(full[first : first + teams]) for first in range(0, len(full) - teams + 1, teams)]


def sort_and_cut(crowd: Crowd, tickets: np.ndarray, waited: np.ndarray) -> list[Lobby]:
    """The same, in order of rating. The newest, who would not fill a lobby, are left out first."""
    teams, squad = crowd.game.teams, crowd.game.squad
    filled = crowd.size[tickets].cumsum()
    tickets = tickets[filled <= filled[-1] - filled[-1] % (teams * squad) + 2 * (squad - 1)]
    return first_come(crowd, tickets[np.argsort(crowd.rating[tickets])], waited)


class Played:
    """What came of a crowd's arrivals under one way of making lobbies."""

    def __init__(self, crowd: Crowd, way: Way, every: float = TICK) -> None:
        game = crowd.game
        arrived = np.random.default_rng(1).exponential(1 / game.rate, len(crowd.size)).cumsum()
        started = np.full(len(arrived), np.inf)
        counted = (arrived > WARM_UP) & (arrived < game.seconds)
        self.crowd = crowd
        self.lobbies: list[Lobby] = []
        now = 0.0
        while np.isinf(started[counted]).any() and now < arrived[-1]:
            now += every
            if len(tickets := np.flatnonzero((arrived <= now) & np.isinf(started))):
                for lobby in way(crowd, tickets, now - arrived[tickets]):
                    started[lobby.tickets] = now
                    if WARM_UP < now < game.seconds:
                        self.lobbies.append(lobby)
        self.waits = np.repeat((np.minimum(started, now) - arrived)[counted], crowd.size[counted])

    def spread(self) -> float:
        """The mean gap between a lobby's best and worst player."""
        players = (self.crowd.players_of(lobby.tickets) for lobby in self.lobbies)
        return np.mean([np.ptp(self.crowd.player_rating[each]) for each in players])

    def favourite(self) -> float:
        """The mean of the lobbies' highest win probabilities."""
        lobby, team, player = np.array(
            [
                (number, side, player)
                for number, each in enumerate(self.lobbies)
                for side, tickets in enumerate(each.teams)
                for player in self.crowd.players_of(tickets)
            ]
        ).T
        lineups = Lineups(snapshot_of(self.crowd.ratings), player.astype(str).tolist())
        return favourites(lobby, team, np.arange(len(player)), lineups).mean()

    def unlike_parties(self) -> float:
        """The share of lobbies in which two teams' largest parties differ by two or more."""
        leads = ([self.crowd.size[team].max() for team in lobby.teams] for lobby in self.lobbies)
        return np.mean([np.ptp(each) >= 2 for each in leads])

    def seats_filled(self) -> float:
        players = np.mean([self.crowd.size[lobby.tickets].sum() for lobby in self.lobbies])
        return players / (self.crowd.game.teams * self.crowd.game.squad)

    def pings(self) -> np.ndarray:
        """Each player's. A lobby with no region plays where its worst ping is lowest."""
        pings = []
        for lobby in self.lobbies:
            players = self.crowd.players_of(lobby.tickets)
            to = {region: ping[players] for region, ping in self.crowd.ping.items()}
            pings.append(to[lobby.region] if lobby.region else min(to.values(), key=np.max))
        return np.concatenate(pings)


FIGURES: dict[str, Callable[[Played], str]] = {
    "Mean wait, s": lambda played: f"{played.waits.mean():.1f}",
    "99th percentile, s": lambda played: f"{np.quantile(played.waits, 0.99):.0f}",
    "Longest, s": lambda played: f"{played.waits.max():.0f}",
    "Spread": lambda played: f"{played.spread():.0f}",
    "Favourite's chance": lambda played: f"{played.favourite():.1%}",
    "Unlike parties": lambda played: f"{played.unlike_parties():.0%}",
    "Seats filled": lambda played: f"{played.seats_filled():.0%}",
    "Mean ping, ms": lambda played: f"{played.pings().mean():.0f}",
    "Over 100 ms": lambda played: f"{(played.pings() > 100).mean():.1%}",
}
USUAL = ["Mean wait, s", "99th percentile, s", "Longest, s", "Spread", "Favourite's chance"]


def report(title: str, rows: dict[str, Played], *further: str) -> None:
    figures = [*USUAL, *further]
    print_table(
        [title, *figures],
        [[way, *(FIGURES[name](played) for name in figures)] for way, played in rows.items()],
    )


def busy() -> None:
    for name, game in GAMES.items():
        crowd = Crowd(game)
        rows = {"first come, first served": Played(crowd, first_come)}
        for words, way in ("defaults", ours()), ("gap=0, max_wait=300", ours(gap=0, max_wait=300)):
            rows[f"matchmake, {words}"] = played = Played(crowd, way)
            wait = played.waits.mean()
            every = 2 * wait
            for _ in range(12):  # find an interval that gives the same mean wait, or just over
                rival = Played(crowd, sort_and_cut, used := every)
                if wait <= rival.waits.mean() <= 1.05 * wait:
                    break
                every = max(every + 1.5 * (1.025 * wait - rival.waits.mean()), every / 2)
            rows[f"sort and cut every {used:.1f} s"] = rival
        report(name, rows, "Unlike parties")


def quiet() -> None:
    for name, (game, fewest) in QUIET.items():
        crowd = Crowd(game)
        ways = {"full lobbies": ours(), f"min_teams={fewest}": ours(min_teams=fewest)}
        rows = {words: Played(crowd, way) for words, way in ways.items()}
        report(f"{name}, a quiet hour", rows, "Seats filled")


def regions() -> None:
    ways = {
        "neither": ours(),
        "region": ours("region"),
        "pings": ours(*PINGS),
        "pings, max_ping=80": ours(*PINGS, max_ping=80),
    }
    for rate, seconds in (3, 1200), (0.3, HOUR):
        crowd = Crowd(replace(GAMES["5 v 5"], rate=rate, seconds=seconds))
        rows = {words: Played(crowd, way) for words, way in ways.items()}
        report(f"5 v 5, {rate} tickets a second", rows, "Mean ping, ms", "Over 100 ms")


def parties() -> None:
    """How fast the rule on like parties gives way. The last value as good as switches it off."""
    for name in "20 trios", "5 v 5":
        crowd, rows = Crowd(GAMES[name]), {}
        for value in 2, 4, 8, 16, 1e6:
            with patch.object(rules, "_MISMATCH", value):
                rows[f"{value:g} × w"] = Played(crowd, ours())
        report(name, rows, "Unlike parties")


def speed() -> None:
    rows = []
    for name, game in GAMES.items():
        crowd = Crowd(game, 100_000)
        players = crowd.rows["player"][: game.teams * game.squad].to_list()
        even = cpu_seconds(partial(crowd.live.balance, players, game.teams))
        for words, columns in (name, []), (f"{name}, with pings", PINGS):
            seconds = []
            for tickets in 1_000, 10_000, 100_000:
                queue = crowd.queue(np.arange(tickets), np.linspace(60, 0, tickets), *columns)
                call = partial(crowd.live.matchmake, queue, teams=game.teams, squad=game.squad)
                seconds.append(cpu_seconds(call))
            rows.append([words, *(f"{each:.3f}" for each in (*seconds, even))])
    print_table(["Seconds", "1,000 tickets", "10,000", "100,000", "`balance`, one lobby"], rows)


if __name__ == "__main__":
    logging.disable()
    parts = {part.__name__: part for part in (busy, quiet, regions, parties, speed)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
