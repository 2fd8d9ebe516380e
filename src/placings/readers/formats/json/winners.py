"""Rank the sides of a match as apps for board games record it: by winners, and then by scores."""

import re
from typing import Any

from placings.readers.formats.json.keys import WINNERS, Record, column_of, kind
from placings.readers.schema.headers import key
from placings.readers.sources import Source
from placings.readers.values.names import LISTED

Play = list[Record]  # the rows of one match

_LOW_WINS = {"highestwins": False, "lowestwins": True}
GAME_FACTS = ("cooperative", *_LOW_WINS)
_NONE = (None, "", "0", "0.0")  # what an app writes for a rank or a team that nobody has entered
_NUMBER = r"[-+]?\d+(?:\.\d+)?"


def lacks_ranks(rows: list[Record], names: list[str]) -> bool:
    """Return whether the rows name winners or a game's rules, or have ranks that are all 0."""
    if any(key(name) in WINNERS or kind(name) in _LOW_WINS for name in names):
        return True
    return _has_only_zeros(rows, column_of("rank", names))


def _has_only_zeros(rows: list[Record], rank: str | None) -> bool:
    return rank is not None and all(row.get(rank) in _NONE for row in rows)


class Ranking:
    """Ranks the sides of matches that say who won, or which way scores run, in place of ranks."""

    def __init__(self, plays: list[Play], names: list[str], source: Source) -> None:
        self._source = source
        self._player, self._team, self._score, self._rank = (
            column_of(role, names) or role for role in ("player", "team", "score", "rank")
        )
        self._directions = [name for name in names if kind(name) in _LOW_WINS]
        flags = [name for name in names if key(name) in WINNERS and self._is_flag(name, plays)]
        self._flag = flags[0] if flags else ""
        no_ranks = all(_has_only_zeros(play, column_of("rank", play[0])) for play in plays)
        chosen_by_user = {"rank", "score"} & source.options.columns.keys()
        self._applies = bool(flags or self._directions or no_ranks) and not (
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
        if not isinstance(cell, str) or cell in ("0", "1", "2"):  # which may count the sides
            return False
        return not {row.get(self._player), row.get(self._team)}.isdisjoint(cell.split(LISTED))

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
        ranks = [side[0].get(self._rank) for side in sides.values()]
        if any(rank in _NONE for rank in ranks):
            if not any(has_won) and None in scores and set(ranks) <= set(_NONE):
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
        ranks: list[Any],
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


def _place(rank: Any) -> float:
    return float(rank) if rank not in _NONE and re.fullmatch(_NUMBER, str(rank)) else float("inf")


def _summed(score: Any) -> Any:
    """Return `28` for a score that was entered as `3+20+5`, None for a blank, or else the cell."""
    if isinstance(score, str) and re.fullmatch(rf"{_NUMBER}(?: ?(?=[-+]){_NUMBER})+", score):
        return f"{sum(map(float, re.findall(_NUMBER, score))):.12g}"
    return None if score == "" else score
