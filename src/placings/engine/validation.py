"""Put into words what is wrong with a system that a user wrote or set up."""

import re
from dataclasses import Field
from difflib import get_close_matches
from typing import Any

import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from placings.errors import PlacingsError, did_you_mean
from placings.forecast.pairs import Forecast
from placings.kernels import Records
from placings.log.statistics import STATISTICS

KERNEL_ERRORS = (NumbaError, UnsupportedBytecodeError, KeyError, IndexError)
# How like a usual column a name must be to count as a slip, by difflib's ratio: `kill` for `kills`
# has 0.89, while a column of one's own such as `skill` has 0.8.
_MISSPELLED = 0.88
# Judgements, in Elo points. No honest rating period moves a player by the first, and no pool is as
# wide as the second: chess spans under 3,000 from a beginner to the champion.
_WILD_MOVE, _WILD_SPREAD = 1500, 5000
KNOWN_BEFORE = ("weight", "home", "stones", "event")  # what `uses` may name beside results
_USUAL = (*KNOWN_BEFORE, *STATISTICS)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def check_class(kind: Any) -> None:
    """Refuse a system that lacks a part."""
    name = kind.__name__
    if missing := [part for part in ("key", "expect", "update") if not hasattr(kind, part)]:
        raise PlacingsError(
            f"{name} has no `{missing[0]}`. A system's class sets `key` to its name, and "
            "`expect` and `update` to its two functions."
        )
    if any(isinstance(value, Field) for value in vars(kind).values()):
        raise PlacingsError(f"{name} has settings, so it needs @dataclass(frozen=True) above it.")
    for part in ("uses", "player_fields", "team_fields", "seat_fields", "pool_fields"):
        if isinstance(text := getattr(kind, part), str):
            raise PlacingsError(f"{name}.{part} is one text. Give a tuple, such as ({text!r},).")
    for column in kind.uses:
        misspelled = column not in _USUAL and get_close_matches(
            str(column), _USUAL, cutoff=_MISSPELLED
        )
        if misspelled or not str(column).isidentifier():
            raise PlacingsError(
                f"{name} uses {column!r}.{did_you_mean(str(column), _USUAL)} A system can use "
                f"{', '.join(_USUAL)}, and other columns of numbers whose names are identifiers."
            )


def explained(error: Exception, key: str) -> PlacingsError:
    """One of `KERNEL_ERRORS`, with numba's pages about it cut down to the mistake and its line."""
    if isinstance(error, KeyError):  # how numba refuses a field that a record lacks
        return PlacingsError(
            f"{key} uses the field {error}, which its record does not have. Check the spelling, "
            "or declare it: as a `setting`, or in `player_fields`, `team_fields`, `seat_fields` "
            "or `pool_fields`."
        )
    if isinstance(error, IndexError):
        return PlacingsError(
            f"{key} reads past the end of an array in `expect` or `update`. "
            "Indices count from 0, and a team's players are those from `start` to below `stop`."
        )
    text = _COLOUR.sub("", str(error))
    lines = [line.strip() for line in text.splitlines()]
    what = next(line for line in lines if line and not line.startswith("Failed in"))
    what = re.sub(r"(?:Record|Lobby)\(.*", "record", what).rstrip(".:")
    place = re.search(r'File "(.+?)", line (\d+)', text)
    where = f" at {place[1]}, line {place[2]}" if place else ""
    return PlacingsError(
        f"{key} cannot be compiled{where}: {what}. `expect` and `update` can use numbers, arrays, "
        "the system's numeric settings, the fields that it declares, and functions under "
        "@numba.njit."
    )


def check_ratings(system: object, pool: Records) -> None:
    """Refuse ratings that have run away, or that were never given."""
    unrated = len(pool) and np.isnan(pool["rating"]).all()
    if unrated or np.isinf(pool["rating"]).any() or (pool["variance"] < 0).any():
        raise PlacingsError(
            f"{system} gives ratings or deviations that are not finite. Use milder settings and "
            "weights; in a system of your own, give new players a rating in `newcomer`."
        )


def check_forecast(key: str, forecast: Forecast, chances: bool) -> None:
    """Refuse the forecast of a system whose `expect` leaves something unset."""
    if not len(forecast.strength):
        return
    if np.isnan(forecast.strength).all():
        raise PlacingsError(
            f"{key} gives no team a strength. Set `team.strength` in `expect`, and give new "
            "players a rating there or in `newcomer`."
        )
    if chances and np.isnan(forecast.noise).all():
        raise PlacingsError(
            f"{key} has `sharpness`, so it gives chances, but `expect` does not set `team.noise`. "
            "Set it to the variance of a team's luck, such as 0.5, or remove `sharpness`."
        )


def runs_away(pool: Records, opening: str) -> bool:
    """Whether games rated in a batch, from the ratings in the field `opening`, have overshot."""
    played = pool[pool["matches"] > 0]
    rating = played["rating"]
    moved = np.abs(rating - played[opening])
    spread = np.fmax.reduce(rating, initial=-np.inf) - np.fmin.reduce(rating, initial=np.inf)
    return bool((moved > _WILD_MOVE).any() or spread > _WILD_SPREAD)
