"""How near the ratings come to the truth in simulated worlds, with default settings.

Each figure is a mean over seeds. The peer is openskill's Plackett-Luce model, untuned like ours.
`fit` still calibrates ours, and only the matchmade games are rated live. A chain needs that: live
ratings put it in order, but span half of it. `simulated.py` describes each world.

The ladders' figure is the worst of all seeds, with a new `fit` after each game. Over fifty years,
the level's range is that of the mean error over each five years.
"""

import logging
import sys
from collections.abc import Callable
from datetime import datetime
from itertools import pairwise

import numpy as np
import polars as pl
from openskill.models import PlackettLuce
from scipy import stats

import placings
from benchmarks import simulated
from benchmarks.lobbies import as_lists, print_table
from benchmarks.simulated import Game, Ladder, Lobbies, Matchmaker, World

OURS = {"`royale`": placings.Royale, "`hindsight`": placings.Hindsight}
DAYS = (5, 15, 40)
Ratings = dict[str, float]


class LiveLadder:
    """royale as a game server has it on launch day."""

    def __init__(self) -> None:
        self.live = placings.Royale().live()
        self._rows: list[tuple] = []

    def rating(self, player: str) -> float:
        return self.live.rating(player)[0] if player in self.live else 1500.0

    def add(self, teams: list[list[str]], ranks: list[int], time: datetime) -> None:
        self.live.add(teams, ranks, time=time)
        match = len(self._rows)
        for team, rank in zip(teams, ranks, strict=True):
            self._rows += [(match, time, rank, player, rank) for player in team]

    def log(self) -> placings.MatchLog:
        header = ["match", "time", "team", "player", "rank"]
        return placings.read(pl.DataFrame(self._rows, header, orient="row"))


class PeerLadder:
    """openskill, with its means on Elo's scale: a lead of β√2 is a logit between sure ratings."""

    def __init__(self) -> None:
        self._model, self._known = PlackettLuce(), {}

    def rating(self, player: str) -> float:
        mean = self._known[player].mu if player in self._known else self._model.mu
        return 1500 + (mean - self._model.mu) * simulated.SCALE / (self._model.beta * 2**0.5)

    def add(self, teams: list[list[str]], ranks: list[float], time: datetime | None = None) -> None:
        before = [[self._known.get(name) or self._model.rating() for name in t] for t in teams]
        for team, after in zip(teams, self._model.rate(before, ranks=ranks), strict=True):
            self._known.update(zip(team, after, strict=True))


def listed(ratings: placings.Ratings | placings.Live) -> Ratings:
    return dict(ratings.table()["player", "rating"].rows())


def peer_list(log: placings.MatchLog) -> Ratings:
    ladder = PeerLadder()
    for teams, ranks in as_lists(log):
        ladder.add(teams, ranks)
    return {name: ladder.rating(name) for name in log.players["player"]}


RATERS: dict[str, Callable[[placings.MatchLog], Ratings]] = {
    "`royale`": lambda log: listed(placings.Royale().fit(log)),
    "`hindsight`": lambda log: listed(placings.Hindsight().fit(log)),
    "openskill": peer_list,
}


def span_and_order(found: Ratings, truth: Ratings) -> tuple[float, float]:
    """The list's span as a share of the true one, and its rank correlation with the truth."""
    ratings, skills = [found[name] for name in truth], list(truth.values())
    return float(np.ptp(ratings) / np.ptp(skills)), float(stats.spearmanr(ratings, skills)[0])


def own_matchmaker(queue: list[str], ladder: Ladder, game: Game, _: object) -> Lobbies:
    """The lobbies of `matchmake`, for players who have waited long enough to take any."""
    assert isinstance(ladder, LiveLadder)
    parties = [(name, name, 1e3) for name in queue]
    made = ladder.live.ratings().matchmake(parties, teams=game.teams, squad=game.size)
    teams = made.drop_nulls("lobby").group_by("lobby", "team", maintain_order=True).agg("player")
    return [lobby["player"].to_list() for lobby in teams.partition_by("lobby")]


def found_by_day(
    seed: int,
    game: Game,
    ladder: Ladder,
    weaker: float = 0.0,
    days: tuple[int, ...] = DAYS,
    matchmaker: Matchmaker = simulated.by_rating,
) -> list[float]:
    """The correlation of ratings with true skill, after each of `days`."""
    world = simulated.matchmade(seed, game, ladder, max(days), weaker, matchmaker)
    return [
        float(np.corrcoef([ladder.rating(name) for name in truth], list(truth.values()))[0, 1])
        for day, truth in enumerate(world, 1)
        if day in days
    ]


def found_afterwards(seed: int, game: Game, weaker: float, days: int) -> list[float]:
    """The same for the live ratings, and for each of `OURS` fitted to the log that they left."""
    ladder = LiveLadder()
    *_, truth = simulated.matchmade(seed, game, ladder, days, weaker)
    lists = [listed(ladder.live), *(listed(kind().fit(ladder.log())) for kind in OURS.values())]
    return [np.corrcoef([each[name] for name in truth], [*truth.values()])[0, 1] for each in lists]


def largest_idle_move(system: placings.System, log: placings.MatchLog) -> float:
    """How far one more match, and a new `fit`, ever moves somebody who did not play in it."""
    lists = [listed(system.fit(log.between(0, stop))) for stop in range(1, len(log) + 1)]
    moves = [0.0]
    for number, (before, after) in enumerate(pairwise(lists), 1):
        idle = before.keys() - set(log.between(number, number + 1).players["player"])
        moves += [abs(after[name] - before[name]) for name in idle]
    return max(moves)


def level_and_cover(system: placings.System, rows: pl.DataFrame) -> tuple[float, float]:
    """How far the level strays between tenths of the log, and the share within one deviation."""
    history = system.fit(placings.read(rows.drop("truth"))).history()
    both = rows.join(history, on=[pl.col("player"), pl.col("time").dt.round("1s")])
    assert both.height > 0.99 * rows.height
    both = both.sort("time").with_columns(error=pl.col("rating") - pl.col("truth"))
    last = both.unique("player", keep="last")
    within = (last["error"] - both["error"].mean()).abs() < last["deviation"]
    levels = both.group_by(pl.int_range(pl.len()) * 10 // pl.len()).agg(pl.col("error").mean())
    return float(np.ptp(levels["error"].to_numpy())), float(np.mean(within.to_numpy()))


def matchmaking(seeds: int = 40) -> None:
    def row(game: Game, ladder: Callable[[], Ladder], seeds: int = seeds, **more: object) -> str:
        found = [found_by_day(seed, game, ladder(), **more) for seed in range(seeds)]
        return " ".join(f"{value:.3f}" for value in np.mean(found, axis=0))

    rows = [
        [
            name + (", later arrivals 0.7 SD weaker" if weaker else ""),
            row(game, LiveLadder, weaker=weaker),
            row(game, PeerLadder, weaker=weaker),
        ]
        for name, game in (("5 v 5", simulated.FIVE_A_SIDE), ("20 trios", simulated.BATTLE_ROYALE))
        for weaker in (0.0, 0.7)
    ]
    own = row(simulated.FIVE_A_SIDE, LiveLadder, seeds // 5, matchmaker=own_matchmaker)
    rows.append(["5 v 5, lobbies by `matchmake`", own, ""])
    print_table(["Correlation on days 5, 15 and 40", "`royale`, live", "openskill"], rows)


def refits(seeds: int = 8) -> None:
    rows = []
    for weaker in 0.0, 0.7:
        found = [found_afterwards(s, simulated.FIVE_A_SIDE, weaker, 30) for s in range(seeds)]
        rows.append([f"{weaker:g} SD weaker", *(f"{value:.3f}" for value in np.mean(found, 0))])
    print_table(["5 v 5 on day 30, later arrivals", "live", *OURS], rows)


def spans(seeds: int = 8) -> None:
    worlds: dict[str, Callable[[int], World]] = {
        "a rising pool": simulated.rising_pool,
        "a chain of 21": simulated.chain,
        "a chain of 200": lambda seed: simulated.chain(seed, 200),
        "handicap Go": simulated.handicap_go,
    }
    rows = []
    for name, make in worlds.items():
        made = [(world.log(), world.truth) for world in map(make, range(seeds))]
        found = [
            np.mean([span_and_order(rate(log), truth) for log, truth in made], axis=0)
            for rate in RATERS.values()
        ]
        rows.append([name, *(f"{span:.0%}, {order:.3f}" for span, order in found)])
    print_table(["Share of the true span, and rank correlation", *RATERS], rows)


def reordering(seeds: int = 8) -> None:
    """4,200 games among players who never change, in two orders."""

    def moved(rate: Callable[[placings.MatchLog], Ratings], seed: int) -> float:
        rows = simulated.engines(seed).rows
        shuffled = rows.sample(fraction=1, shuffle=True, seed=seed).with_columns(rows["time"])
        one, other = rate(placings.read(rows)), rate(placings.read(shuffled))
        return max(abs(one[name] - other[name]) for name in one)

    steady = {"`hindsight:steady=1`": lambda log: listed(placings.Hindsight(steady=1).fit(log))}
    raters = steady | RATERS
    row = [f"{np.mean([moved(rate, s) for s in range(seeds)]):.2f}" for rate in raters.values()]
    print_table(["Largest move when games are reordered", *raters], [["21 engines", *row]])


def ladders(seeds: int = 8) -> None:
    logs = [simulated.tiny_ladder(seed).log() for seed in range(seeds)]
    moves = [max(largest_idle_move(kind(), log) for log in logs) for kind in OURS.values()]
    row = [f"{seeds} ladders, rated anew after each of 100 games", *(f"{m:.0f}" for m in moves)]
    print_table(["Largest move of an idle player", *OURS], [row])


def decades(seeds: int = 8) -> None:
    rows = []
    for name, shape in ("duels", (2, 1, 30_000)), ("8 trios", (8, 3, 4_000)):
        logs = [simulated.turnover(*shape, years=50, seed=seed) for seed in range(seeds)]
        found = [
            np.mean([level_and_cover(kind(), log) for log in logs], axis=0)
            for kind in OURS.values()
        ]
        rows.append([name, *(f"{level:.0f}, {cover:.0%}" for level, cover in found)])
    print_table(["Fifty years: the level's range, and truth within a deviation", *OURS], rows)


if __name__ == "__main__":
    logging.getLogger("placings").setLevel(logging.ERROR)
    parts = {
        part.__name__: part for part in (matchmaking, refits, spans, reordering, ladders, decades)
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
