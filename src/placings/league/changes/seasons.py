"""The changes that start a season with a soft reset, and that give a league tiers."""

from collections.abc import Mapping
from dataclasses import asdict

from placings import checks
from placings.engine import model_of
from placings.errors import PlacingsError, did_you_mean
from placings.league.checks import latest_time
from placings.league.decisions import Change
from placings.league.ledger import Ledger
from placings.league.settings import plain
from placings.log.league.rules import Tiers
from placings.log.limits import LARGEST
from placings.log.moments import Moment, to_datetime
from placings.ratings.system import System


def starting(ledger: Ledger, name: str, date: Moment | None, pull: float) -> list[Change]:
    """The change that resets the ratings for the season `name`, unless that is done already."""
    if not name:
        raise PlacingsError("The season has no name. Give one, such as 'Spring 2026'.")
    if date is None:
        raise PlacingsError("Give the day on which the season starts, as in --date 2026-03-01.")
    time, pull = to_datetime(date, timezone=ledger.timezone), checks.number("pull", pull, 0, 1)
    if ledger.results["time"].has_nulls():
        raise PlacingsError(
            "The league's matches have no times, so a season cannot start at one. "
            "Export the league, give it a time column, and add that to a new one."
        )
    if time > latest_time():
        raise PlacingsError(
            f"{date} is still to come, and a reset shows in the list at once. Run this on that day."
        )
    for reset in ledger.resets:
        if (reset.name, reset.time, reset.pull) == (name, time, pull):
            return []
        if name == reset.name or time == reset.time:
            when = "" if name == reset.name else " at that time"
            raise PlacingsError(
                f"The season {reset.name!r} has been started already{when}. To change it, first "
                f"take it back: `placings league season FILE {reset.name!r} --undo`."
            )
    return [{"action": "season", "season": name, "start": time.isoformat(), "pull": pull}]


def taking_back(ledger: Ledger, name: str) -> list[Change]:
    """The change that undoes the reset for the season `name`."""
    known = [reset.name for reset in ledger.resets]
    if name not in known:
        raise PlacingsError(
            f"No season {name!r} has been started.{did_you_mean(name, known)} "
            "`placings league corrections` lists them."
        )
    return [{"action": "undo season", "season": name}]


def tiering(
    ledger: Ledger, tiers: Mapping[str, float | None] | None, placement: int
) -> list[Change]:
    """The change that gives the league these tiers, or with None takes them away."""
    if tiers is None:
        return [{"action": "tiers", "tiers": None}] if ledger.tiers else []
    if not isinstance(tiers, Mapping) or next(iter(tiers.values()), None) is not None:
        raise PlacingsError(
            "Give the tiers from the lowest up, and the lowest with no threshold: "
            "Bronze Silver=1400, or in Python {'Bronze': None, 'Silver': 1400}."
        )
    thresholds = tuple(
        checks.number(name, threshold, -LARGEST, LARGEST)
        for name, threshold in tiers.items()
        if threshold is not None
    )
    names = tuple(plain(name) or "" for name in tiers)
    new = Tiers(names, thresholds, checks.whole("placement", placement, 0))
    return [] if new == ledger.tiers else [{"action": "tiers", "tiers": asdict(new)}]


def check_online(system: System, what: str) -> None:
    """Refuse `what` only an online system has."""
    if not model_of(system).online:
        raise PlacingsError(
            f"{system.key} rates the whole history as one, so it has no {what}. "
            "Change to an online system: `placings league tune FILE --system royale`."
        )
