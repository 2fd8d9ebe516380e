"""Settle what only a whole record shows: which rows are one match, and who won it."""

import json
import re
from collections import Counter
from typing import Any

from placings.errors import PlacingsError, count, quoted, some
from placings.readers.formats.json.keys import Record, column_of, kind, names_players, nouns
from placings.readers.formats.json.nested import HOLDER, move
from placings.readers.matches.content_ids import text_hash
from placings.readers.schema.headers import key
from placings.readers.sources import Source

Play = list[Record]  # the rows of one match

NUMBER = "\0number"  # the key under which a row has the number of its record
# A match is left out if one of these keys has this value.
_LEFT_OUT = {
    "ignored": (True, "marked as ignored"),
    "cooperative": (True, "of cooperative games"),
    "complete": (False, "marked as not complete"),
    "completed": (False, "marked as not complete"),
}
_LOW_WINS = {"highestwins": False, "lowestwins": True}
GAME_FACTS = ("cooperative", *_LOW_WINS)
_FLAGS = ("winner", "iswinner", "won", "win")
_NONE = (None, "", "0")  # what an app writes for a rank or a team that nobody has entered
_NUMBER = r"[-+]?\d+(?:\.\d+)?"
_ID_DIGITS = 12  # as in the ids that games of two sides get from their content


def is_needed(names: list[str]) -> bool:
    return HOLDER in names or any(kind(name) in _LEFT_OUT for name in names)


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
    ranking = _Ranking(plays, names, source) if are_matches else None
    kept: list[Play] = []
    for play in plays:
        why = _why_left_out(play, names) or (ranking and ranking.settle(play))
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
        holder = (row[NUMBER], row.pop(HOLDER, None), row.get(match), row.get(round_))
        plays.setdefault(holder, []).append(row)
    return list(plays.values())


def _is_opponent(name: str) -> bool:
    """Return whether a key shows that a row is a whole game, and not one player's part in it."""
    return any(word in ("opponent", "loser", "away", "black", "2") for word in nouns(name))


def _why_left_out(play: Play, names: list[str]) -> str | None:
    for name in names:
        value, why = _LEFT_OUT.get(kind(name), (None, None))
        if why and all(row.get(name) is value for row in play):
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
    if named and key(named) not in ("game", "round"):
        return
    if not named and len(plays) == 1 and (source.options.event_per_file or not time):
        return  # one list of players may as well hold many matches
    occasion = [column_of(role, names) for role in ("event", "season", "division")]
    seen = Counter[tuple[Any, ...]]()
    ids = []
    for play in plays:
        first = play[0]
        id_ = first.get(named) if named else first.get("uuid") or first.get("key") or _hashed(play)
        if named and key(named) == "game" and str(id_)[-1:].isdigit():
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
    rows = [{name: cell for name, cell in row.items() if name != NUMBER} for row in play]
    content = "".join(sorted(json.dumps(row, sort_keys=True) for row in rows))
    return "g" + f"{text_hash(content):016x}"[:_ID_DIGITS]


class _Ranking:
    """Ranks the sides of matches that say who won, or which way scores run, in place of ranks."""

    def __init__(self, plays: list[Play], names: list[str], source: Source) -> None:
        self._source = source
        self._player, self._team, self._score, self._rank = (
            column_of(role, names) or role for role in ("player", "team", "score", "rank")
        )
        self._directions = [name for name in names if kind(name) in _LOW_WINS]
        flags = [name for name in names if key(name) in _FLAGS and self._is_flag(name, plays)]
        self._flag = flags[0] if flags else ""
        ranks = {str(row.get(self._rank)) for play in plays for row in play}
        chosen_by_user = {"rank", "score"} & source.options.columns.keys()
        self._applies = bool(flags or self._directions or ranks == {"0"}) and not (
            chosen_by_user or any(map(self._has_a_player_twice, plays))
        )

    def _has_a_player_twice(self, play: Play) -> bool:
        players = [row[self._player] for row in play if row.get(self._player)]
        return len(set(players)) < len(players)

    def _is_flag(self, name: str, plays: list[Play]) -> bool:
        """Return whether a key always says yes or no, or else names one of those who played."""
        return all(
            not isinstance(play[0].get(name), str) or any(self._is_named(row, name) for row in play)
            for play in plays
        )

    def _is_named(self, row: Record, name: str) -> bool:
        cell = row.get(name)
        return isinstance(cell, str) and cell in (row.get(self._player), row.get(self._team))

    def settle(self, play: Play) -> str | None:
        """Give a match's rows their ranks, or return why it is to be left out."""
        if not self._applies:
            return None
        no_teams = all(row.get(self._team) in _NONE for row in play)
        sides: dict[Any, Play] = {}
        for number, row in enumerate(play):
            if no_teams:
                row.pop(self._team, None)
            row[self._score] = _summed(row.get(self._score))
            sides.setdefault(row.get(self._team) or number, []).append(row)
        has_won = [any(self._has_won(row) for row in side) for side in sides.values()]
        scores = [self._score_of(side) for side in sides.values()]
        low_wins = self._low_wins(play[0], has_won, scores)
        ranks = [str(side[0].get(self._rank) or "0") for side in sides.values()]
        if any(rank == "0" for rank in ranks):
            if not any(has_won) and None in scores and set(ranks) == {"0"}:
                return "with no winner, and without everybody's score or rank"
            self._rank_sides(list(sides.values()), has_won, ranks, scores, low_wins)
        for row in play:
            row.pop(self._flag, None)
            if low_wins or row[self._score] is None:  # systems take a higher score for better
                del row[self._score]
        return None

    def _has_won(self, row: Record) -> bool:
        return row.get(self._flag) is True or self._is_named(row, self._flag)

    def _score_of(self, side: Play) -> float | None:
        """Return the score that teammates share, or else the sum of theirs."""
        written = [str(row[self._score]) for row in side]
        scores = [float(score) for score in written if re.fullmatch(_NUMBER, score)]
        if not scores:
            return None
        return scores[0] if len(set(scores)) == 1 else sum(scores)

    def _low_wins(self, row: Record, has_won: list[bool], scores: list[float | None]) -> bool:
        """Return whether the lowest score wins, as the game says or else as its winner shows."""
        said = [row[name] is _LOW_WINS[kind(name)] for name in self._directions if name in row]
        known = [score for score in scores if score is not None]
        lowest = [score == min(known, default=0) for score in scores]
        low_wins = any(said) if said else has_won == lowest and not all(lowest)
        if low_wins:
            self._source.diagnostics.note(
                f"{self._source.name}: where the lowest score wins, scores give only the order."
            )
        return low_wins or self._source.options.low_wins

    def _rank_sides(
        self,
        sides: list[Play],
        has_won: list[bool],
        ranks: list[str],
        scores: list[float | None],
        low_wins: bool,
    ) -> None:
        """Put the winners first, and the rest by any ranks and then by scores, if all have one."""
        direction = 0 if None in scores else 1 if low_wins else -1
        order = [
            (0, 0.0, 0.0) if won else (1, _place(rank), direction * (score or 0))
            for won, rank, score in zip(has_won, ranks, scores, strict=True)
        ]
        in_order = sorted(order)
        for side, standing in zip(sides, order, strict=True):
            for row in side:
                row[self._rank] = str(in_order.index(standing) + 1)


def _place(rank: str) -> float:
    return float(rank) if rank.isdecimal() and rank != "0" else float("inf")


def _summed(score: Any) -> Any:
    """Return `28` for a score that was entered as `3+20+5`, None for a blank, or else the cell."""
    if isinstance(score, str) and re.fullmatch(rf"{_NUMBER}(?: ?(?=[-+]){_NUMBER})+", score):
        return f"{sum(map(float, re.findall(_NUMBER, score))):.12g}"
    return None if score == "" else score
