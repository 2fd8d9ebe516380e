"""`league tune`: choose the settings now, and rate the whole past by them."""

import polars as pl

from placings.addresses import Address
from placings.engine import model_of
from placings.engine.stored import restore
from placings.errors import PlacingsError, count, note, without_notes
from placings.league.changes.starting import check_scale
from placings.league.changes.tuning import settling
from placings.league.checks import check_fit
from placings.league.database import transaction
from placings.league.editing import editing, left_unchanged
from placings.league.ledger import Ledger, record_changes
from placings.league.movers import FirstRatings, movers
from placings.league.settings import fixed, reopened, system_of
from placings.league.states import final_state
from placings.ratings.system import System
from placings.systems.registry import parse_system

_SHOWN = 10  # players who moved, as many as `league add` prints
_NOTICEABLE = 0.05  # points; a smaller change is printed as 0.0


def tune_anew(path: Address, system: str | System | None, threads: int | None) -> System:
    """`League.tune`."""
    from placings.evaluation.tuning import tune

    with transaction(path) as database:
        ledger = Ledger.read(database)
    if ledger.counted.is_empty():
        raise PlacingsError(f"{path}: this league has no matches. Add some first.")
    asked = reopened(system_of(ledger, path)) if system is None else parse_system(system)
    log, given = ledger.log(), fixed(asked)["given"]
    with left_unchanged(path):
        check_scale(asked, log.initial)
    change = settling("tune", tune(log, asked, threads=threads), given, len(log))
    with editing(path) as database:
        check_fit(asked, Ledger.read(database).log())
        record_changes(database, [change])

    tuned: System = restore(change["system"])
    if ledger.engine and ledger.engine.system.key == tuned.key:  # and so has the same scale
        with without_notes():
            moved = _moved_most(ledger, ledger.after([change]))
        note(moved)
    if ledger.tiers and not model_of(tuned).online:
        note(f"{tuned.key} has no shown ratings, so the league's tiers are not in use.")
    elif ledger.tiers:
        note("Ratings may have shifted. See that the tiers' thresholds still suit them.")
    return tuned


def _moved_most(before: Ledger, after: Ledger) -> str:
    """In words, what rating the past anew has done to the list."""
    moved = movers(final_state(before), final_state(after), FirstRatings(), after.display())
    moved = moved.filter(pl.col("change").abs() >= _NOTICEABLE)
    if moved.is_empty():
        return "The past was rated anew, and nobody has moved."
    rows = moved.select(pl.coalesce("^name$", "player"), "change", "rating")[:_SHOWN].rows()
    listed = ", ".join(f"{name} {change:+.1f} to {rating:.1f}" for name, change, rating in rows)
    return f"The past was rated anew, which moved {count(moved.height, 'player')}. Most: {listed}."
