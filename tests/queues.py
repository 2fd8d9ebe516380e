"""Made-up queues, with ratings that know their players."""

import polars as pl

import placings
from tests.logs import log_of


def rated(values, system=None):
    initial = pl.DataFrame({"player": list(values), "rating": [*map(float, values.values())]})
    return (system or placings.Elo()).fit(log_of({"x": 1, "y": 2}), initial=initial)


def crowd(tickets):
    """Ratings and a queue for tickets given as size, rating and wait."""
    rows = [
        (f"t{number}", f"p{number}.{seat}", float(waited), rating)
        for number, (size, rating, waited) in enumerate(tickets)
        for seat in range(size)
    ]
    queue = pl.DataFrame(rows, ["ticket", "player", "waited", "rating"], orient="row")
    return rated({row[1]: row[3] for row in rows}), queue


def lobbies(table):
    groups = table.drop_nulls("lobby").group_by("lobby", maintain_order=True).agg("ticket")
    return [set(tickets) for tickets in groups["ticket"].to_list()]


def solos(number, waited):
    return crowd([(1, 1500, waited)] * number)


def teams_of(table, lobby=1):
    """The sizes of the parties in each team of a lobby, largest first."""
    parties = table.filter(pl.col("lobby") == lobby).group_by("team", "ticket").len()
    teams = parties.group_by("team").agg(pl.col("len").sort(descending=True))
    return sorted(teams["len"].to_list(), reverse=True)
