"""Settle what only a whole record shows: which rows are one match, and whether it counts."""

import json
from collections import Counter
from typing import Any

from placings.errors import PlacingsError, count, quoted, some
from placings.readers.formats.json.keys import (
    ROWS,
    Record,
    column_of,
    kind,
    names_players,
    nouns,
)
from placings.readers.formats.json.nested import HOLDER, move
from placings.readers.formats.json.winners import Play, Ranking, lacks_ranks
from placings.readers.matches.content_ids import text_hash
from placings.readers.schema.headers import key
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
    if any(kind(name) in _LEFT_OUT for name in names):
        return True
    has_ids = key(column_of("match", names) or "") not in ("", *_TITLES)
    return HOLDER in names and (not has_ids or "game.name" in names or lacks_ranks(rows, names))


def settled(rows: list[Record], names: list[str], source: Source, unit: str) -> list[Record]:
    """Return the rows of the matches that count, with ids and ranks where they had none."""
    player = column_of("player", names)
    if "playDate" in names and not column_of("time", names):  # beside when it was entered
        names = move(rows, names, "playDate", "date")
    if player and HOLDER not in names:  # each record is a player's row, whose flags are her own
        return rows
    plays = _plays(rows, names)
    left_out: dict[str, list[Play]] = {}
    opponents = [name for name in names if names_players(name) and _is_opponent(name)]
    are_matches = player and not opponents
    ranking = Ranking(plays, names, source) if are_matches and lacks_ranks(rows, names) else None
    marks = [name for name in names if kind(name) in _LEFT_OUT]
    kept: list[Play] = []
    for play in plays:
        why = _why_left_out(play, marks) or (ranking and ranking.settle(play))
        (left_out.setdefault(why, []) if why else kept).append(play)
    for why, unused in left_out.items():
        where = f"{source.name}, {unit} {unused[0][0][NUMBER]}"
        source.diagnostics.note(f"Left out {count(len(unused), 'match')} {why} (first: {where}).")
    if not kept:
        raise PlacingsError(
            f"{source.name}: has only matches {' or '.join(left_out)}. Export others."
        )
    if are_matches:
        _give_ids(kept, names, source)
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
    return any(word in ("opponent", "loser", "away", "black", "2") for word in nouns(name))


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


def _give_ids(plays: list[Play], names: list[str], source: Source) -> None:
    """Give each match an id, unless it has one. A game's title or a round may stand for several."""
    named = column_of("match", names) or column_of("round", names)
    time = column_of("time", names)
    if named and key(named) not in (*_TITLES, "round"):
        return
    if not named and len(plays) == 1:
        listed, _ = plays[0][0].get(HOLDER, ("", None))
        if source.options.event_per_file or (listed in ROWS and not time):
            return  # a file's one list of rows may as well hold many matches, or a season's table
    occasion = [column_of(role, names) for role in ("event", "season", "division")]
    seen = Counter[tuple[Any, ...]]()
    ids = []
    for play in plays:
        first = play[0]
        id_ = first.get(named) if named else first.get("uuid") or first.get("key") or _hashed(play)
        if named and key(named) in _TITLES and str(id_)[-1:].isdigit():
            return  # the games are numbered
        day = str(first.get(time or ""))[: len("2025-01-31")]
        seen[same := (id_, day, *(first.get(name or "") for name in occasion))] += 1
        ids.append(id_ if seen[same] == 1 else f"{id_}-{seen[same]}")
    if not named or seen.total() > len(seen):
        for play, id_ in zip(plays, ids, strict=True):
            for row in play:
                row["match"] = id_


def _hashed(play: Play) -> str:
    """Return an id that depends on nothing but the match, so that it lasts as the file grows."""
    rows = [{name: cell for name, cell in row.items() if name not in HIDDEN} for row in play]
    content = "".join(sorted(json.dumps(row, sort_keys=True) for row in rows))
    return "g" + f"{text_hash(content):016x}"[:_ID_DIGITS]
