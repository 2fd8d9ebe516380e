"""One simulated queue through `matchmake`, first come first served, and sorting and cutting.

Tickets arrive at random, and each way is asked for lobbies every two seconds; sorting and cutting
is asked less often, which is how it trades waiting for fairness. All keep parties whole. A lobby is
scored in the same way whoever made it. Times are CPU time, the least of three runs.
"""

import logging
from collections.abc import Callable
from functools import partial
from itertools import chain

import numpy as np
import polars as pl

import placings
from benchmarks.lobbies import cpu_seconds, print_table
from placings.forecast.wins import win_chances
from placings.ratings.answers.lineups import Lineups
from placings.ratings.ratings import snapshot_of

# teams, squad, tickets a second, the shares of tickets of 1, 2, … players
SHAPES = {
    "20 trios": (20, 3, 12, [0.6, 0.25, 0.15]),
    "5 v 5": (2, 5, 3, [0.65, 0.2, 0.08, 0.04, 0.03]),
    "100 solos": (100, 1, 30, [1.0]),
}
SECONDS, WARM_UP, TICK = 600, 150, 2
Lobby = list[list[int]]  # teams of tickets


class Crowd:
    """Tickets, and ratings that know their players. Friends are alike."""

    def __init__(self, tickets: int, shares: list[float]) -> None:
        chance = np.random.default_rng(0)
        self.size = chance.choice(len(shares), tickets, p=shares) + 1
        ticket = np.repeat(np.arange(tickets), self.size)
        rating = chance.normal(1500, 170, tickets)[ticket] + chance.normal(0, 100, len(ticket))
        self.rating = np.bincount(ticket, rating) / self.size
        self.rows = pl.DataFrame({"ticket": ticket, "player": np.arange(len(ticket)).astype(str)})
        self.players = np.split(self.rows["player"].to_numpy(), self.size.cumsum()[:-1])
        initial = self.rows.select("player", rating=rating, deviation=60.0)
        game = pl.DataFrame({"match": 1, "player": ["x", "y"], "rank": [1, 2]})
        self.ratings = placings.Royale().fit(placings.read(game), initial=initial)
        self.live = self.ratings.live()

    def favourite(self, lobbies: list[Lobby]) -> float:
        """The mean of the lobbies' highest win probabilities."""
        names = [name for lobby in lobbies for t in chain(*lobby) for name in self.players[t]]
        snapshot, teams = snapshot_of(self.ratings), len(lobbies[0])
        seats = np.arange(len(names)).reshape(len(lobbies), -1)
        sizes = np.full((len(lobbies), teams), seats.shape[1] // teams)
        forecast = Lineups(snapshot, names).forecast(seats, sizes)
        wins = win_chances(forecast, np.arange(len(lobbies) + 1) * teams)
        return wins.reshape(-1, teams).max(axis=1).mean()

    def queue(self, tickets: np.ndarray, waited: np.ndarray) -> pl.DataFrame:
        return self.rows.join(pl.DataFrame({"ticket": tickets, "waited": waited}), on="ticket")


def ours(
    crowd: Crowd, teams: int, squad: int, tickets: np.ndarray, waited: np.ndarray, **settings: float
) -> list[Lobby]:
    table = crowd.live.matchmake(crowd.queue(tickets, waited), teams=teams, squad=squad, **settings)
    lobbies: dict[int, dict[int, list[int]]] = {}
    for lobby, team, ticket in table.drop_nulls()[:, :3].unique(maintain_order=True).rows():
        lobbies.setdefault(lobby, {}).setdefault(team, []).append(int(ticket))
    return [list(lobby.values()) for lobby in lobbies.values()]


def first_come(
    crowd: Crowd, teams: int, squad: int, tickets: np.ndarray, waited: np.ndarray
) -> list[Lobby]:
    """Each ticket joins the first team with room, and full teams make lobbies as they fill."""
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
    return [full[first : first + teams] for first in range(0, len(full) - teams + 1, teams)]


def sort_and_cut(
    crowd: Crowd, teams: int, squad: int, tickets: np.ndarray, waited: np.ndarray
) -> list[Lobby]:
    """The same, in order of rating. The newest, who would not fill a lobby, are left out first."""
    filled = crowd.size[tickets].cumsum()
    tickets = tickets[filled <= filled[-1] - filled[-1] % (teams * squad) + 2 * (squad - 1)]
    return first_come(crowd, teams, squad, tickets[np.argsort(crowd.rating[tickets])], waited)


def play(
    crowd: Crowd, rate: float, way: Callable[..., list[Lobby]], every: float = TICK
) -> list[float]:
    """The mean wait, its 99th percentile, and the lobbies' mean spread and favourite's chance."""
    arrived = np.random.default_rng(1).exponential(1 / rate, len(crowd.size)).cumsum()
    started, lobbies = np.full(len(arrived), np.inf), []
    counted = (arrived > WARM_UP) & (arrived < SECONDS)
    now = 0.0
    while np.isinf(started[counted]).any() and now < arrived[-1]:
        now += every
        if len(tickets := np.flatnonzero((arrived <= now) & np.isinf(started))):
            for lobby in way(tickets, now - arrived[tickets]):
                started[np.concatenate(lobby)] = now
                lobbies += [lobby] * bool(WARM_UP < now < SECONDS)
    waits = np.repeat((np.minimum(started, now) - arrived)[counted], crowd.size[counted])
    spreads = [np.ptp(crowd.rating[np.concatenate(lobby)]) for lobby in lobbies]
    return [waits.mean(), np.quantile(waits, 0.99), np.mean(spreads), crowd.favourite(lobbies)]


def fairness() -> None:
    for name, (teams, squad, rate, shares) in SHAPES.items():
        crowd = Crowd(rate * (SECONDS + 400), shares)
        first, cut, our = (
            partial(f, crowd, teams, squad) for f in (first_come, sort_and_cut, ours)
        )
        rows = {"first come, first served": play(crowd, rate, first)}
        for words, settings in (
            ("defaults", {}),
            ("gap=0, max_wait=300", {"gap": 0, "max_wait": 300}),
        ):
            wait = (result := play(crowd, rate, partial(our, **settings)))[0]
            every = 2 * wait
            for _ in range(12):  # find an interval that gives the same mean wait, or just over
                rival = play(crowd, rate, cut, used := every)
                if wait <= rival[0] <= 1.05 * wait:
                    break
                every = max(every + 1.5 * (1.025 * wait - rival[0]), every / 2)
            rows |= {f"matchmake, {words}": result, f"sort and cut every {used:.1f} s": rival}
        print_table(
            [name, "Mean wait, s", "99th percentile", "Spread", "Favourite's chance"],
            [
                [way, f"{wait:.1f}", f"{longest:.0f}", f"{spread:.0f}", f"{favourite:.2%}"]
                for way, (wait, longest, spread, favourite) in rows.items()
            ],
        )


def speed() -> None:
    rows = []
    for name, (teams, squad, _, shares) in SHAPES.items():
        crowd, seconds = Crowd(100_000, shares), []
        for tickets in 1_000, 10_000, 100_000:
            queue = crowd.queue(np.arange(tickets), np.linspace(60, 0, tickets))
            call = partial(crowd.live.matchmake, queue, teams=teams, squad=squad)
            seconds.append(cpu_seconds(call))
        growth = zip(seconds[1:], seconds, strict=False)
        players = crowd.rows["player"][: teams * squad].to_list()
        even = cpu_seconds(partial(crowd.live.balance, players, teams))
        rows.append(
            [
                name,
                f"{seconds[0]:.3f}",
                *(f"{a:.2f} ({a / b:.1f}×)" for a, b in growth),
                f"{even:.2f}",
            ]
        )
    print_table(["Seconds", "1,000 tickets", "10,000", "100,000", "`balance`, one lobby"], rows)


if __name__ == "__main__":
    logging.disable()
    fairness()
    speed()
