"""How season tables and year-end lists grow with ten times the log.

Season tables: one season of weekly events, whose line-ups are drawn anew for every game from a pool
that grows with the season. The time covers the tables and all their pages, and the bytes are those
pages'. Year-end lists: 10 and 100 years of 200 games between 100 players, of whom a tenth are
replaced each year. The time covers the lists, and not the `fit` before them.
Times are CPU times, the best of three rounds, with kernels warm, and with garbage collected as
seldom as in a command.

Each year-end list solves all the years before it, so that it is the list that `rate --as-of` gives.
Revising only the last few would grow in step with the log, but one match between two pools can
revise decades of both.
"""

import gc
import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

import placings
from benchmarks.lobbies import print_table
from placings.tournament.format import as_format
from placings.web.site.files import encoded
from placings.web.site.making import site_of
from placings.web.site.pages.seasons import season_files
from placings.web.site.tables.lists import past_lists

ROUNDS = 3
FIRST_DAY = datetime(1920, 1, 1)
PLAYERS, GAMES_A_YEAR = 100, 200


class Season(NamedTuple):
    """The smaller of two."""

    weeks: int
    games: int  # a week
    teams: int  # in a game
    size: int  # of a team
    pool: int
    table: str


# The pools are large beside a week's seats, so that a week has as many teams in either season.
SEASONS = {
    "20 trios a game, by team": Season(20, 6, 20, 3, 5000, "teams"),
    "20 trios a game, by player": Season(20, 6, 20, 3, 5000, "players"),
    "4 duos a game, by team": Season(20, 2, 4, 2, 600, "teams"),
}


def season_log(season: Season) -> placings.MatchLog:
    random, matches = np.random.default_rng(0), season.weeks * season.games
    seats = season.teams * season.size
    players = [random.choice(season.pool, seats, replace=False) for _ in range(matches)]
    rows = pl.DataFrame(
        {
            "match": np.arange(matches).repeat(seats),
            "team": np.tile(np.arange(season.teams).repeat(season.size), matches) + 1,
            "player": np.concatenate(players),
            "kills": random.poisson(1, matches * seats),
        }
    )
    week, game = pl.col("match") // season.games, pl.col("match") % season.games
    when = FIRST_DAY + pl.duration(weeks=week, minutes=game)
    event = pl.format("Week {}", week)
    return placings.read(rows.with_columns(rank="team", time=when, event=event, season=1))


def season_pages(season: Season) -> tuple[float, int]:
    """The seconds and the bytes."""
    system, points = placings.Elo(), replace(as_format("algs"), table=season.table)
    site = site_of(system.fit(season_log(season)), system, "Ratings", points)
    started = time.process_time()
    pages = [encoded(site, file.path, file.make()) for file in season_files(site, None)]
    return time.process_time() - started, sum(map(len, pages))


def years_log(years: int) -> placings.MatchLog:
    random, games = np.random.default_rng(0), years * GAMES_A_YEAR
    elapsed = np.arange(games) / GAMES_A_YEAR
    oldest = (elapsed * PLAYERS / 10).astype(int)
    skill = random.normal(size=oldest[-1] + PLAYERS)
    seat = random.integers(PLAYERS, size=games)
    one, other = oldest + seat, oldest + (seat + random.integers(1, PLAYERS, games)) % PLAYERS
    won = skill[one] - skill[other] > random.logistic(size=games)
    rows = pl.DataFrame({"winner": np.where(won, one, other), "loser": np.where(won, other, one)})
    days = pl.Series((elapsed * 365.25).astype(int))
    return placings.read(rows.with_columns(time=FIRST_DAY + pl.duration(days=days)))


def year_end_lists(ratings: placings.Ratings) -> tuple[float]:
    started = time.process_time()
    past_lists(ratings)
    return (time.process_time() - started,)


def least(*cases: Callable[[], tuple[float, ...]]) -> np.ndarray:
    """Each round takes the cases in turn, so that a busy spell hits them alike."""
    return np.min([[case() for case in cases] for _ in range(ROUNDS)], axis=0)


def row(name: str, small: float, large: float) -> list[str]:
    return [name, f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}", "at most 12"]


def season_rows() -> Iterator[list[str]]:
    for name, season in SEASONS.items():
        longer = season._replace(weeks=10 * season.weeks, pool=10 * season.pool)
        small, large = least(partial(season_pages, season), partial(season_pages, longer))
        yield row(f"Season tables, {name}, s", small[0], large[0])
        yield row(f"Season tables, {name}, MB", small[1] / 1e6, large[1] / 1e6)


def year_end_rows() -> Iterator[list[str]]:
    for system in placings.Hindsight(), placings.WHR():
        settled = system.fit(years_log(10)).system
        fits = [settled.fit(years_log(years)) for years in (10, 100)]
        (small,), (large,) = least(*(partial(year_end_lists, ratings) for ratings in fits))
        yield row(f"Year-end lists, {system.key}, s", small, large)


def main() -> None:
    logging.disable()
    gc.set_threshold(100_000)
    header = ["Measure", "Small", "Ten times the log", "Ratio", "Target"]
    print_table(header, [*season_rows(), *year_end_rows()])


if __name__ == "__main__":
    main()
