"""Settle what only a whole record shows: which rows are one match, and whether it counts."""

import json
from collections import Counter
from typing import Any

from placings.errors import PlacingsError, count, quoted, some
from placings.readers.formats.json.keys import ROWS, Record, column_of, kind, names_players
from placings.readers.formats.json.nested import HOLDER, move
from placings.readers.formats.json.winners import Play, Ranking, lacks_ranks
from placings.readers.matches.content_ids import text_hash
from placings.readers.schema.headers import key, says
from placings.readers.sources import Source

NUMBER = "\0number"  # the key under which a row has the number of its record
HIDDEN = (NUMBER, HOLDER)  # the keys that are no columns
# A match is left out if one of these keys has this value.
_LEFT_OUT = {
    "ignored": (True, "marked as ignored"),
    "cooperative": (True, "of cooperative games"),
    "complete": (False, "marked as not complete"),
    "completed": (False, "marked as not complete"),
}
_TITLES = ("game", "matchname")  # keys that may say what was played, rather than in which match
_ID_DIGITS = 12  # as in the ids that games of two sides get from their content


def is_needed(rows: list[Record], names: list[str]) -> bool:
    """Return whether `settled` could change anything. Most large files have ids and ranks."""
    has_marks = any(kind(name) in _LEFT_OUT for name in names)
    if HOLDER not in names:  # a record with one player is her row, and its marks are her own
        return has_marks and not column_of("player", names)
    has_ids = key(column_of("match", names) or "") not in ("", *_TITLES)
    has_titles = "game.name" in names or _has_two_ids(names)
    return has_marks or has_titles or not has_ids or lacks_ranks(rows, names)


def settled(rows: list[Record], names: list[str], source: Source, unit: str) -> list[Record]:
    """Return the rows of the matches that count, with ids and ranks where they had none."""
    if "playDate" in names and not column_of("time", names):  # beside when it was entered
        names = move(rows, names, "playDate", "date")
    rows_are_players = column_of("player", names) and not any(map(_is_opponent, names))
    plays = _plays(rows, names)
    ranking = Ranking(names, source)
    needs_ranks = rows_are_players and lacks_ranks(rows, names) and ranking.applies_to(plays)
    marks = [name for name in names if kind(name) in _LEFT_OUT]
    kept: list[Play] = []
    left_out: dict[str, list[Play]] = {}
    for play in plays:
        why = _why_left_out(play, marks)
        if not why and needs_ranks and not ranking.settle(play):
            why = "with no winner, and without everybody's score or rank"
        (left_out.setdefault(why, []) if why else kept).append(play)
    for why, unused in left_out.items():
        where = f"{source.name}, {unit} {unused[0][0][NUMBER]}"
        source.diagnostics.note(f"Left out {count(len(unused), 'match')} {why} (first: {where}).")
    if not kept:
        raise PlacingsError(
            f"{source.name}: has only matches {' or '.join(left_out)}. Export others."
        )
    if rows_are_players and (ids := _new_ids(kept, names, source)):
        for play, id_ in zip(kept, ids, strict=True):
            for row in play:
                row["match"] = id_
    _note_games(kept, source)
    return [row for play in kept for row in play]


def _plays(rows: list[Record], names: list[str]) -> list[Play]:
    """Group the rows by the record that held them, and within it by any match or round."""
    match, round_ = (column_of(role, names) or "" for role in ("match", "round"))
    plays: dict[tuple[Any, ...], Play] = {}
    for row in rows:
        holder = (row[NUMBER], row.get(HOLDER), row.get(match), row.get(round_))
        plays.setdefault(holder, []).append(row)
    return list(plays.values())


def _is_opponent(name: str) -> bool:
    """Return whether a key shows that a row is a whole game, and not one player's part in it."""
    return names_players(name) and says(name, "opponent", "loser", "away", "black", "2")


def _why_left_out(play: Play, marks: list[str]) -> str | None:
    for name in marks:
        value, why = _LEFT_OUT[kind(name)]
        if all(row.get(name) is value for row in play):
            return why
    return None


def _note_games(plays: list[Play], source: Source) -> None:
    games = sorted({str(play[0]["game.name"]) for play in plays if "game.name" in play[0]})
    if len(games) > 1 and not source.options.where:
        source.diagnostics.note(
            f"{source.name}: different games are rated as one: {some([*map(quoted, games)])}. "
            "To choose, give --where game.name=NAME."
        )


def _has_two_ids(names: list[str]) -> bool:
    """Return whether records have their own id and a `game_id`, which may be that of a title."""
    return key(column_of("match", names) or "") == "matchid" and "gameid" in map(key, names)


def _new_ids(plays: list[Play], names: list[str], source: Source) -> list[str]:
    """Return an id for each match, or an empty list if the table is to go by the file's keys."""
    named = column_of("match", names) or column_of("round", names)
    if not named:
        listed, _ = plays[0][0].get(HOLDER, ("", None))
        # A file's one undated list of rows may as well hold many matches, or a season's table.
        may_be_a_table = listed in ROWS and not column_of("time", names)
        if len(plays) == 1 and (may_be_a_table or source.options.event_per_file):
            return []
        own = [play[0].get("uuid") or play[0].get("key") or _hashed(play) for play in plays]
        return _told_apart(own, plays, names)
    written: list[Any] = [play[0].get(named) for play in plays]
    if _has_two_ids(names):
        return written if len(set(written)) == len(plays) else []
    are_titles = key(named) in _TITLES and not any(str(id_)[-1:].isdigit() for id_ in written)
    if are_titles or key(named) == "round":  # either may stand for several matches
        ids = _told_apart(written, plays, names)
        return ids if ids != written else []
    return []


def _told_apart(ids: list[Any], plays: list[Play], names: list[str]) -> list[str]:
    """Put `-2` after an id that comes again on the same day and in the same event."""
    time, *occasion = (column_of(role, names) for role in ("time", "event", "season", "division"))
    seen = Counter[tuple[Any, ...]]()
    told_apart = []
    for id_, (first, *_) in zip(ids, plays, strict=True):
        day = str(first.get(time or ""))[: len("2025-01-31")]
        same = (id_, day, *(first.get(name or "") for name in occasion))
        seen[same] += 1
        told_apart.append(id_ if seen[same] == 1 else f"{id_}-{seen[same]}")
    return told_apart


def _hashed(play: Play) -> str:
    """Return an id that depends on nothing but the match, so that it lasts as the file grows."""
    rows = [{name: cell for name, cell in row.items() if name not in HIDDEN} for row in play]
    content = "".join(sorted(json.dumps(row, sort_keys=True) for row in rows))
    return "g" + f"{text_hash(content):016x}"[:_ID_DIGITS]
