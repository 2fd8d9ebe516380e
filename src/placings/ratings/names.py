"""Find players by the names that a user types."""

import re
from difflib import get_close_matches
from unicodedata import normalize

import polars as pl

from placings.errors import PlacingsError, count, did_you_mean, note, some
from placings.log.match import Teams
from placings.log.names import player_id
from placings.ratings.rosters import checked_rosters
from placings.ratings.snapshot import Snapshot

_DIGITS = re.compile(r"\d+")
# difflib compares some hundred thousand pairs of names a second, so these keep a note quick.
_SUGGESTIONS = 10  # unknown names that get a search for near matches
_MOST_NAMES, _MOST_PAIRS = 20_000, 250_000
_ENDS = 3  # among more names than that, a near one must share so many first or last letters
_TYPING_SLIP = 0.85  # difflib's ratio for one wrong letter in seven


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
    if len(known) > _MOST_NAMES:
        lower, wanted = known.str.to_lowercase(), name.lower()
        alike = lower.str.starts_with(wanted[:_ENDS]) | lower.str.ends_with(wanted[-_ENDS:])
        known = known.filter(alike)[:_MOST_NAMES]
    return did_you_mean(name, known)


def named_rosters(snapshot: Snapshot, teams: Teams) -> list[list[str]]:
    """`teams` as checked lists of ids, with a note on those that have no rating."""
    rosters = checked_rosters(teams)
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
    return checked_rosters(rosters)  # again, as one player may be there by id and by name


def note_near_misses(given: pl.Series, playing: pl.Series) -> None:
    """Point to starting ratings that match nobody, though a player without one has a like name."""
    unused = given.filter(~given.is_in(playing.implode()))
    unrated = playing.drop_nulls().filter(~playing.drop_nulls().is_in(given.implode()))
    if unused.is_empty() or unrated.is_empty():
        return
    by_plain_name = {_plain(name): name for name in unrated}
    pairs = [(n, by_plain_name[_plain(n)]) for n in unused if _plain(n) in by_plain_name]
    if len(unused) * len(unrated) < _MOST_PAIRS:
        for name in unused:
            if _plain(name) in by_plain_name:
                continue
            for near in get_close_matches(_plain(name), by_plain_name, 1, _TYPING_SLIP):
                if _DIGITS.findall(near) == _DIGITS.findall(name):  # player12 is not player13
                    pairs.append((name, by_plain_name[near]))
    if pairs:
        shown = some([f"{name!r} (the log has {near!r})" for name, near in pairs], 5)
        note(f"Starting ratings match nobody in the log for {shown}. Spell them as the log does.")


def _plain(name: str) -> str:
    """Only the letters and digits, with no case or accents."""
    return "".join(filter(str.isalnum, normalize("NFKD", name.casefold())))
