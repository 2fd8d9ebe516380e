"""Take in the matches that other services have stored, at the cost of those matches alone."""

from operator import itemgetter

from placings.league.database import Database, Stamp
from placings.league.database.tables import parsed_between
from placings.league.decisions import Change
from placings.league.entries import for_rating, match_of
from placings.league.running.memory import Memory
from placings.log.moments import microseconds

# A judgement: more matches than this are rated sooner as one log, from the last saved state.
MOST_FOLLOWED = 2_000


def follow(database: Database, memory: Memory, now: Stamp) -> bool:
    """Bring `memory` up to `now`. False if it is of no more use, and has to be loaded anew."""
    since = memory.stamp
    if now.results - since.results > MOST_FOLLOWED or memory.awaits_first_match:
        return False
    if not since.is_past_of(database):
        return False
    changes = parsed_between(database, "changes", since.changes, now.changes)
    if not all(map(_moves_nobody, changes)):
        return False
    if changes:
        memory.read_changes(database)

    details = parsed_between(database, "players", since.players, now.players)
    memory.display.take_stored(details)
    if memory.rates_past_by(details):
        return False

    matches = []
    for entry in parsed_between(database, "results", since.results, now.results):
        match = match_of(entry, memory.former_names)
        assert match.time  # as only posts come with no change of their own
        position = microseconds(match.time), entry["serial"]
        if position < memory.timeline.start:
            return False
        matches.append((position, for_rating(match, memory.model, memory.display.values)))
    if matches:
        memory.rate(sorted(matches, key=itemgetter(0)))
    memory.stamp = now
    return True


def _moves_nobody(change: Change) -> bool:
    """A post's new columns, a player's name, a new invitation, or a list that is published."""
    if change["action"] == "add":
        return not change["results"] and "advantage" not in change
    return change["action"] in ("invite", "publish")
