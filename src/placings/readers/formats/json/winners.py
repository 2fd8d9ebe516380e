"""Rank the plays that apps for board games record: by their winners, and then by scores.

A table's scores all run one way. Here each game has its own, and only some plays have ranks.
"""

import math
import re
from typing import Any

from placings.readers.formats.json.keys import WINNERS, Record, column_of, kind
from placings.readers.schema.headers import key
from placings.readers.sources import Source
from placings.readers.values.names import LISTED

Play = list[Record]  # the rows of one match

LOW_WINS = {"highestwins": False, "lowestwins": True}  # as a game's own record says so
_NOT_ENTERED = (None, "", "0", "0.0")  # what an app writes for no rank or no team
_NUMBER = r"[-+]?\d+(?:\.\d+)?"
_SUM = rf"{_NUMBER}(?: ?(?=[-+]){_NUMBER})+"  # a score may be entered as `3+20-5`


def lacks_ranks(rows: list[Record], names: list[str]) -> bool:
    """Return whether the rows name winners or a game's rules, or have ranks that are all 0."""
    if any(key(name) in WINNERS or kind(name) in LOW_WINS for name in names):
        return True
    rank = column_of("rank", names)
    return rank is not None and all(row.get(rank) in _NOT_ENTERED for row in rows)


class Ranking:
    """Ranks the plays of one file, whose rows have the keys `names`."""

    def __init__(self, names: list[str], source: Source) -> None:
        self._source = source
        self._player, self._team, self._score, self._rank = (
            column_of(role, names) or role for role in ("player", "team", "score", "rank")
        )
        self._winner = next((name for name in names if key(name) in WINNERS), "")
        self._direction = next((name for name in names if kind(name) in LOW_WINS), "")

    def applies_to(self, plays: list[Play]) -> bool:
        """Return whether every winner is a yes, a no or a name. A table reads other words."""
        if {"rank", "score"} & self._source.options.columns.keys():  # the user has chosen
            return False
        in_words = [play for play in plays if isinstance(play[0].get(self._winner), str)]
        return all(any(map(self._has_won, play)) for play in in_words)

    def settle(self, play: Play) -> bool:
        """Give a play's rows their ranks, and return whether it has a result."""
        if all(row.get(self._team) in _NOT_ENTERED for row in play):
            _remove(play, self._team)
        sides: dict[Any, Play] = {}
        for number, row in enumerate(play):
            row[self._score] = _summed(row.get(self._score))
            sides.setdefault(row.get(self._team) or number, []).append(row)
        won = [any(map(self._has_won, side)) for side in sides.values()]
        scores = [score for side in sides.values() if (score := self._score_of(side)) is not None]
        all_scored = len(scores) == len(sides)
        low_wins = all_scored and self._low_wins(play[0], won, scores)
        if all(row.get(self._rank) in _NOT_ENTERED for row in play):
            if not any(won) and not all_scored:
                return False
            ranks = _ranks(won, scores if all_scored else [0] * len(won), low_wins)
            for side, rank in zip(sides.values(), ranks, strict=True):
                for row in side:
                    row[self._rank] = str(rank)
        _remove(play, self._winner)
        if low_wins or not scores:  # systems take a higher score for better
            _remove(play, self._score)
        return True

    def _has_won(self, row: Record) -> bool:
        cell = row.get(self._winner)
        if not isinstance(cell, str) or cell in ("0", "1", "2"):  # which may count the sides
            return cell is True
        return not {row.get(self._player), row.get(self._team)}.isdisjoint(cell.split(LISTED))

    def _score_of(self, side: Play) -> float | None:
        """Return the score that teammates share, or else the sum of theirs."""
        written = [str(row[self._score]) for row in side]
        scores = [float(score) for score in written if re.fullmatch(_NUMBER, score)]
        if not scores:
            return None
        return scores[0] if len(set(scores)) == 1 else sum(scores)

    def _low_wins(self, row: Record, won: list[bool], scores: list[float]) -> bool:
        """Return whether the lowest score wins, as the game says or else as its winner shows."""
        if self._direction in row:
            low_wins = row[self._direction] is LOW_WINS[kind(self._direction)]
        else:
            low_wins = won == [score == min(scores) for score in scores] and not all(won)
        if low_wins:
            self._source.diagnostics.note(
                f"{self._source.name}: where the lowest score wins, scores give only the order."
            )
        return low_wins or self._source.options.low_wins


def _ranks(won: list[bool], scores: list[float], low_wins: bool) -> list[int]:
    """Put the winners first, and the rest in the order of their scores."""
    behind = [score if low_wins else -score for score in scores]
    standings = [-math.inf if first else by for first, by in zip(won, behind, strict=True)]
    in_order = sorted(standings)
    return [in_order.index(standing) + 1 for standing in standings]


def _remove(play: Play, name: str) -> None:
    for row in play:
        row.pop(name, None)


def _summed(score: Any) -> Any:
    if isinstance(score, str) and re.fullmatch(_SUM, score):
        return f"{sum(map(float, re.findall(_NUMBER, score))):.12g}"
    return score
