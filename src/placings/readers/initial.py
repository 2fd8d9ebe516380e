"""Read starting ratings, from a table as people save it or as `rate` writes it."""

import os
from typing import Any

import numpy as np
import polars as pl

from placings.errors import PlacingsError, note
from placings.log.encoded import Mask
from placings.log.limits import LARGEST
from placings.readers.columns import load, schema_by_names
from placings.readers.diagnostics import Diagnostics
from placings.readers.formats import tables_of
from placings.readers.formats.frame import is_frame, read_frame
from placings.readers.junk_rows import TOTAL
from placings.readers.options import Options
from placings.readers.raw_table import RawTable, empty
from placings.readers.schema.headers import key, names_of
from placings.readers.sources import opened
from placings.readers.table import Table
from placings.readers.values.dates import times
from placings.readers.values.numbers import numbers
from placings.readers.values.text import as_text, missing, trimmed

_NAMES = {
    "player": names_of("player"),
    "rating": ["rating", "elo", "mu", "mmr", "skill"],
    "deviation": ["deviation", "rd", "sigma", "sd", "uncertainty"],
    "volatility": ["volatility", "vol"],
    "matches": ["matches", "games", "played", "gamesplayed", "matchesplayed"],
    "last_played": ["lastplayed"],
}
_OPTIONAL = ("volatility", "matches", "last_played")
_NUMBERS = ("rating", "deviation", "volatility", "matches")
_NOON = 0.5  # of a day in UTC, when it is that same day nearly everywhere
# How far a total may be from the sum, as a share of it. A judgement: it allows for rounding.
_TOTAL_TOLERANCE = 1e-3


def read_initial(source: Any) -> pl.DataFrame:
    """Return `player`, `rating` and `deviation`, which is null where it is not given.

    Under the header `mu`, those two stay `mu` and `sigma`. Where the table has them, `volatility`,
    `matches` and `last_played` follow, the last in days since 1970.
    """
    diagnostics = Diagnostics()
    if is_frame(source):
        return _ratings(read_frame(source, "the starting ratings"), diagnostics)
    # The names are given under any role, only so that the header is known by them.
    options = Options(columns={"score": (*_NAMES["rating"], *_NAMES["deviation"])})
    with opened(os.fspath(source), options, diagnostics) as stream:
        return _ratings(tables_of(stream)[0], diagnostics)


def _ratings(raw: RawTable, diagnostics: Diagnostics) -> pl.DataFrame:
    cure = "Starting ratings need the header player,rating or player,mu,sigma."
    schema = schema_by_names(raw, _NAMES, ("player", "rating"), cure)
    if key(schema.header("deviation")) == "sigma":  # which belongs with mu, if there is one
        names = _NAMES | {"rating": ["mu", *_NAMES["rating"]]}
        schema = schema_by_names(raw, names, ("player", "rating"), cure)
    table = load(raw, schema, Options(), diagnostics)
    if table is None:
        raise PlacingsError(f"{raw.name}: holds no ratings. Add a row for each player.")
    player = trimmed(table["player"].series(), escaped=raw.separator is not None)
    given = {role: _numbers(table, role, raw) for role in _NUMBERS}
    ratings = pl.DataFrame({"player": player, **given, "last_played": _last_days(table, raw)})
    rated = ratings["rating"].is_not_null().to_numpy()
    named = player.is_not_null().to_numpy()

    table.reject(rated & ~named, "rating", lambda cell: f"{cell} has no player. Add the name.")
    again = named & ~player.is_first_distinct().to_numpy()
    table.reject(again, "player", lambda cell: f"{cell} is listed twice. Keep one row for each.")
    table.reject(
        (ratings["deviation"] < 0).fill_null(False).to_numpy(),
        "deviation",
        lambda cell: f"the deviation {cell} is below 0. Correct it, or leave it empty.",
    )
    table.reject(
        (ratings["volatility"] <= 0).fill_null(False).to_numpy(),
        "volatility",
        lambda cell: f"the volatility {cell} is not above 0. Correct it, or leave it empty.",
    )
    is_count = ratings["matches"].is_between(0, LARGEST) & (ratings["matches"] % 1 == 0)
    table.reject(
        (~is_count).fill_null(False).to_numpy(),
        "matches",
        lambda cell: f"{cell} is no number of matches. Give a whole number, or leave it empty.",
    )
    diagnostics.refuse_bad_rows()

    diagnostics.left_out(table.at[named & ~rated], "player", "with no rating")
    if not named.any():
        raise empty(raw.name)
    totals = _rows_of_totals(player, ratings["rating"])
    diagnostics.left_out(table.at[totals], "row", "of totals")
    ratings = ratings.filter(rated & ~totals).cast({"matches": pl.Int64})
    if key(schema.header("rating")) == "mu":
        ratings = ratings.rename({"rating": "mu", "deviation": "sigma"})
    return ratings.drop(role for role in _OPTIONAL if role not in table)


def _last_days(table: Table, raw: RawTable) -> pl.Series:
    """Return the days since 1970 in `last_played`. Nothing else depends on it, so it may fail."""
    nothing = pl.repeat(None, len(table), dtype=pl.Float64, eager=True)
    if "last_played" not in table:
        return nothing
    column = table["last_played"].series()
    guesses: list[str] = []
    try:
        days = times(column, None, guesses.append).utc.dt.epoch("d") + _NOON
    except PlacingsError:
        days = nothing
    if (days.is_null() & ~missing(column)).any():
        note(
            f"{raw.name}: some of last_played are no dates, or could be read in two ways. Those "
            "players count as idle from the first match. Write the dates like 2025-01-31."
        )
    elif guesses:
        how = guesses[0].partition(". ")[0]  # without its cure, which is an option for results
        note(f"{raw.name}: in last_played, {how}. If that is wrong, write them like 2025-01-31.")
    return days


def _rows_of_totals(player: pl.Series, rating: pl.Series) -> Mask:
    """Return which rows hold a total or an average.

    A player may be called Sum, so such a row must also be at the end or hold the others' sum.
    """
    rated = rating.is_not_null().to_numpy()
    called_total = player.str.contains(TOTAL).fill_null(False).to_numpy()
    no_player = called_total | ~rated
    at_end = np.logical_and.accumulate(no_player[::-1])[::-1]
    others = float(rating.filter(~called_total).sum())
    adds_up = np.isclose(rating.to_numpy(), others, rtol=_TOTAL_TOLERANCE)
    return np.asarray(called_total & rated & (at_end | adds_up))


def _numbers(table: Table, role: str, raw: RawTable) -> pl.Series:
    if role not in table:
        return pl.repeat(None, len(table), dtype=pl.Float64, eager=True)
    column = table[role].series()
    # No rating has a thousands point, so only a comma can be in doubt.
    decimal = None
    if not as_text(column).str.contains(",").any():
        decimal = "point"
    elif raw.separator == ";":
        decimal = "comma"
    try:
        values = numbers(column, decimal, raw.separator, table.diagnostics.note)
    except PlacingsError:
        raise PlacingsError(
            f"{raw.name}: the commas in {role} may mark decimals or thousands. "
            "Write the numbers like 1234.5."
        ) from None
    wrong = (values.is_null() & ~missing(column)).to_numpy()
    table.reject(wrong, role, lambda cell: f"the {role} {cell} is not a number. Correct it.")
    return values
