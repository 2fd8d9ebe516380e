"""Seeded worlds whose true skills are known, in Elo points. `worlds.py` and the tests rate them."""

import math
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Protocol

import numpy as np
import polars as pl

import placings

SCALE = 400 / math.log(10)  # the points in a logit
START = datetime(2015, 1, 1, tzinfo=UTC)
YEAR = 365.25


class World(NamedTuple):
    rows: pl.DataFrame  # the results, as a user would have them
    truth: dict[str, float]  # each player's skill at their last match

    def log(self) -> placings.MatchLog:
        return placings.read(self.rows)


def _duels(games: list[tuple[float, str, str]], truth: dict[str, float]) -> World:
    """From each game's day, winner and loser."""
    rows = [(START + timedelta(day), winner, loser) for day, winner, loser in games]
    return World(pl.DataFrame(rows, ["time", "winner", "loser"], orient="row"), truth)


def _wins(chance: np.random.Generator, lead: float) -> bool:
    return bool(chance.logistic(lead, SCALE) > 0)


def _played(
    chance: np.random.Generator, truth: dict[str, float], day: float, one: str, other: str
) -> tuple[float, str, str]:
    return (day, one, other) if _wins(chance, truth[one] - truth[other]) else (day, other, one)


def rising_pool(seed: int, players: int = 100, games: int = 12_000, years: float = 7) -> World:
    """Twenty play at a time, and each entrant is 10 points better than the last."""
    chance, active = np.random.default_rng(seed), 20
    truth = {f"p{number:03}": 10.0 * number for number in range(players)}
    names, played = list(truth), []
    for game in range(games):
        oldest = game * (players - active + 1) // games
        one, other = oldest + chance.choice(active, 2, replace=False)
        played.append(_played(chance, truth, game / games * years * YEAR, names[one], names[other]))
    return _duels(played, truth)


def chain(seed: int, versions: int = 21) -> World:
    """Each version of an engine beats the one before 14–6, in one day, and a month goes by."""
    chance = np.random.default_rng(seed)
    truth = {f"v{number:03}": SCALE * math.log(14 / 6) * number for number in range(versions)}
    names, played = list(truth), []
    for number in range(1, versions):
        for game, won in enumerate(chance.permutation(20) < 14):
            newer, older = names[number], names[number - 1]
            day = 30 * number + game / 24
            played.append((day, newer, older) if won else (day, older, newer))
    return _duels(played, truth)


def engines(seed: int, players: int = 21, games: int = 4_200) -> World:
    """Players who never change, paired at random."""
    chance = np.random.default_rng(seed)
    truth = {f"e{number:02}": chance.normal(0, 200) for number in range(players)}
    pairs = [chance.choice(list(truth), 2, replace=False).tolist() for _ in range(games)]
    return _duels([_played(chance, truth, n / 10, *pair) for n, pair in enumerate(pairs)], truth)


def tiny_ladder(seed: int, games: int = 100) -> World:
    """Eight players, singles and doubles to 11, a game a day. Skill decides each rally."""
    chance = np.random.default_rng(seed)
    names = ["Ana", "Bo", "Cy", "Di", "Ed", "Fay", "Gus", "Hal"]
    truth = {name: chance.normal(0, 150) for name in names}
    rows = []
    for game in range(games):
        size = 2 if chance.random() < 0.35 else 1
        sides = chance.choice(names, (2, size), replace=False).tolist()
        one, other = (np.mean([truth[name] for name in side]) for side in sides)
        score = [0, 0]
        while max(score) < 11 or abs(score[0] - score[1]) < 2:
            # A lead counts about a quarter as much in one rally as in a game to 11.
            score[not _wins(chance, (one - other) / 4)] += 1
        rows.append((START + timedelta(game), *(" & ".join(side) for side in sides), *score))
    header = ["date", "team1", "team2", "score1", "score2"]
    return World(pl.DataFrame(rows, header, orient="row"), truth)


def handicap_go(seed: int, games: int = 1_500) -> World:
    """Thirty players over 1,400 points. The weaker has Black, and a stone for each rank."""
    chance = np.random.default_rng(seed)
    truth = {f"g{number:02}": skill for number, skill in enumerate(np.linspace(0, 1400, 30))}
    rows = []
    while len(rows) < games:
        black, white = sorted(chance.choice(list(truth), 2, replace=False).tolist())
        stones = round((truth[white] - truth[black]) / 100)
        if stones <= 9:
            head_start = 100 * (stones - 0.5) if stones else 0
            won = _wins(chance, truth[black] + head_start - truth[white])
            day, komi = START + timedelta(len(rows) / 4), 0.5 if stones else 6.5
            rows.append((day, black, white, "B+R" if won else "W+R", stones, komi))
    header = ["date", "black", "white", "result", "handicap", "komi"]
    return World(pl.DataFrame(rows, header, orient="row"), truth)


def turnover(
    teams: int,
    size: int,
    matches: int,
    years: float,
    players: int = 200,
    career: float = 5,
    spread: float = 200,
    seed: int = 0,
) -> pl.DataFrame:
    """Newcomers are as good as ever, and the column `truth` has each row's skill.

    Skills wander by 30 points a year, and a career lasts `career` years on average.
    """
    chance, step = np.random.default_rng(seed), years / matches
    skill, ids, rows = chance.normal(0, spread, players), np.arange(players), []
    end = datetime(2025, 1, 1, tzinfo=UTC)
    for match in range(matches):
        skill += chance.normal(0, 30 * step**0.5, players)
        for seat in np.flatnonzero(chance.random(players) < step / career):
            skill[seat], ids[seat] = chance.normal(0, spread), ids.max() + 1
        seated = chance.choice(players, (teams, size), replace=False)
        performance = skill[seated].mean(axis=1) + SCALE * chance.gumbel(size=teams)
        time = end + timedelta(days=YEAR * (match * step - years))
        for team, rank in enumerate((-performance).argsort().argsort()):
            rows += [(match, time, team, f"p{ids[s]}", rank + 1, skill[s]) for s in seated[team]]
    return pl.DataFrame(rows, ["match", "time", "team", "player", "rank", "truth"], orient="row")


class Ladder(Protocol):
    """The ratings under test in a matchmade game."""

    def rating(self, player: str) -> float: ...
    def add(self, teams: list[list[str]], ranks: list[int], time: datetime) -> None: ...


class Game(NamedTuple):
    teams: int
    size: int
    logits: float  # for a lead, in a team's mean skill, of one standard deviation of the players


FIVE_A_SIDE, BATTLE_ROYALE = Game(2, 5, 1.7), Game(20, 3, 1.15)
Lobbies = list[list[list[str]]]
Matchmaker = Callable[[list[str], Ladder, Game, np.random.Generator], Lobbies]


def by_rating(queue: list[str], ladder: Ladder, game: Game, chance: np.random.Generator) -> Lobbies:
    """Cut the sorted queue into lobbies, and deal each into teams at random."""
    seats = game.teams * game.size
    ordered = np.array(sorted(queue[: len(queue) // seats * seats], key=ladder.rating))
    lobbies = chance.permuted(ordered.reshape(-1, seats), axis=1)
    return chance.permutation(lobbies).reshape(-1, game.teams, game.size).tolist()


def matchmade(
    seed: int,
    game: Game,
    ladder: Ladder,
    days: int,
    weaker: float = 0.0,
    matchmaker: Matchmaker = by_rating,
) -> Iterator[dict[str, float]]:
    """Play a game from its launch, and give the skills of those who have played after each day.

    Of 600 players, half queue, four times a day. Each day 2% are replaced, by players who are
    `weaker` by so many standard deviations.
    """
    # The players have a stream of their own, so that every ladder is tried on the same ones.
    people, chance = np.random.default_rng(seed).spawn(2)
    players, spread = 600, game.logits * SCALE
    truth = {f"p{number}": people.normal(0, spread) for number in range(players)}
    arrivals, seen = players, set()
    for day in range(days):
        for turn in range(4):
            queue = people.choice(list(truth), players // 2, replace=False).tolist()
            for teams in matchmaker(queue, ladder, game, chance):
                strength = np.array([[truth[name] for name in team] for team in teams]).mean(1)
                ranks = (-chance.gumbel(strength, SCALE)).argsort().argsort() + 1
                ladder.add(teams, ranks.tolist(), START + timedelta(day + turn / 4))
                seen.update(name for team in teams for name in team)
        yield {name: skill for name, skill in truth.items() if name in seen}
        for name in people.choice(list(truth), players // 50, replace=False).tolist():
            del truth[name]
            truth[f"p{arrivals}"] = people.normal(-weaker * spread, spread)
            arrivals += 1
