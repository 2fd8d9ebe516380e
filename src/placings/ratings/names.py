"""Find players by the names that a user types."""

import re
from difflib import get_close_matches
from unicodedata import normalize

import polars as pl

from placings.errors import PlacingsError, count, did_you_mean, note
from placings.log.names import player_id
from placings.ratings.rosters import Teams, check_rosters, rosters_of
from placings.ratings.snapshot import Snapshot
from placings.readers.diagnostics import some

_DIGITS = re.compile(r"\d+")
_SUGGESTIONS = 10  # how many unknown names get a search for near matches


def find_player(snapshot: Snapshot, name: str) -> int | None:
    """A player's index in the pool: by id, or else by a display name that only they have."""
    players = snapshot.state.players
    for column in ("player", "name"):
        if column in players and len(found := (players[column] == name).arg_true()) == 1:
            return int(found[0])
    return None


def known_player(snapshot: Snapshot, name: str) -> str:
    """The id of the player who goes by `name`, who must have a rating."""
    if (found := find_player(snapshot, player_id(name))) is None:
        raise PlacingsError(
            f"{name!r} is not in the log.{near_names(snapshot, name)} Give an id as it is written."
        )
    return str(snapshot.state.players["player"][found])


def near_names(snapshot: Snapshot, name: str) -> str:
    """A sentence that offers known names like `name`, if there are any."""
    players = snapshot.state.players
    known = pl.concat([players[key] for key in ("player", "name") if key in players]).drop_nulls()
    if len(known) > 20_000:  # too many to compare one by one
        lower, wanted = known.str.to_lowercase(), name.lower()
        alike = lower.str.starts_with(wanted[:3]) | lower.str.ends_with(wanted[-3:])
        known = known.filter(alike)[:20_000]
    return did_you_mean(name, known)


def named_rosters(snapshot: Snapshot, teams: Teams) -> list[list[str]]:
    """`teams` as checked lists of ids, with a note on those that have no rating."""
    rosters = check_rosters(rosters_of(teams)[0])
    ids, unknown = snapshot.state.players["player"], []
    names = [name for roster in rosters for name in roster if name]
    known = set(ids.filter(ids.is_in(names)))
    for roster in rosters:
        for seat, name in enumerate(roster):
            if name and name not in known:
                if (found := find_player(snapshot, name)) is None:
                    unknown.append(name)
                else:
                    roster[seat] = ids[found]
    for name in unknown[:_SUGGESTIONS]:
        note(f"{name!r} has no rating, and counts as a newcomer.{near_names(snapshot, name)}")
    if more := unknown[_SUGGESTIONS:]:
        note(f"So do {count(len(more), 'more player')}: {', '.join(more)}.")
    return check_rosters(rosters)


def note_near_misses(given: pl.Series, playing: pl.Series) -> None:
    """Point to starting ratings that match nobody, though a player without one has a like name."""
    unused = given.filter(~given.is_in(playing.implode()))
    unrated = playing.drop_nulls().filter(~playing.drop_nulls().is_in(given.implode()))
    if unused.is_empty() or unrated.is_empty():
        return
    plain = dict(zip(map(_plain, unrated), unrated, strict=True))
    pairs = [(name, plain[_plain(name)]) for name in unused if _plain(name) in plain]
    if len(unused) * len(unrated) < 250_000:  # few enough to look for typing slips too
        for name in (name for name in unused if _plain(name) not in plain):
            near = get_close_matches(_plain(name), plain, 1, 0.85)
            pairs += [
                (name, plain[key]) for key in near if _DIGITS.findall(key) == _DIGITS.findall(name)
            ]
    if pairs:
        shown = some([f"{name!r} (the log has {near!r})" for name, near in pairs], 5)
        note(f"Starting ratings match nobody in the log for {shown}. Spell them as the log does.")


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKD", name.casefold())))
