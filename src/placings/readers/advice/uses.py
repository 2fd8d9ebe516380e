"""Guess from a column's name and values which setting of `royale` could use it.

The guess is only advice, which `compare` then tests. Every limit here is a judgement unless it says
otherwise.
"""

import numpy as np
import polars as pl

from placings.log import MatchLog
from placings.readers.schema.headers import key, words

# A word of a header hints at a setting, at a fact that is known `before` a match, or at no use.
_HINTS = {
    "bots": "bot bots isbot ai cpu npc",
    "quit": "quit quitter left leaver abandon abandoned disconnected disconnect dc afk",
    "played": "played minutes mins min playtime toi participation",
    "context": "mode map surface playlist queue track circuit variant format speed size ruleset",
    "group": "car constructor club character hero champion civ faction deck region class school",
    "before": "elo mmr rating rank seed grid odds age ht height born birth handicap py level tier",
    "none": "id uuid no number num nr url unnamed column index name date time year",
}
_SWITCH = r"^([01](\.0)?|true|false|yes|no|y|n|x)$"
_SWITCHED_ON = "(?i)^[1tyx]"

# Steadiness is the share of rows that repeat the value before them, in their match or for their
# player.
_OF_THE_MATCH = 0.98  # in a match; above this the value is the match's own, but for slips
_OF_THE_PLAYER = 0.9  # for a player; above this the value is the player's own
_MOST_FOR_A_RESULT = 0.8  # for a player, whose results change from match to match
_LEAST_FOR_A_GROUP = 0.6  # for a player, who may change club or character now and then
# Where nobody plays twice, a value is taken for the player's own but not for a certain one.
_STEADINESS_IF_UNKNOWN = 0.95

_MOST_KINDS_OF_BOT = 30  # levels of difficulty
# Each context needs matches to learn from. A name such as `map` makes more of them believable.
_MOST_CONTEXTS = 12
_MOST_NAMED_CONTEXTS = 40
_LEAST_MATCHES_OF_A_CONTEXT = 3
_LEAST_PLAYERS_OF_A_GROUP = 2

# Quitters are rare, and finish well behind the middle, which is 0.5 of the way down a match.
_FEWEST_QUITS = 20  # the mean place of fewer is chance
_MOST_QUITS = 0.15  # as a share of rows
_BEHIND = 0.62

# By chance, a correlation of n pairs has a standard error of about 1/√n. Two are the usual test.
_STANDARD_ERRORS = 2
_THE_PLACE_AGAIN = 0.99  # a higher correlation is that of points which are given for the place


def setting_for(log: MatchLog, column: pl.Series) -> str | None:
    """Return the setting that could use a column of `log.rows`, if there is one."""
    survey = _Survey(log, column)
    if survey.marks_bots():
        return "bots"
    if survey.is_switch and survey.steady_in_match < 1:
        return "quit" if survey.marks_quitters() else None
    if survey.steady_in_match > _OF_THE_MATCH:
        return "context" if survey.is_context() else None
    if column.dtype.is_numeric() and not survey.hints & {"group", "none"}:
        if "played" in survey.hints:
            return "played" if (column >= 0).all() and survey.kinds > 1 else None
        return "stats" if survey.is_result() else None
    return "group" if survey.is_group() else None


class _Survey:
    """What a column's name and values show."""

    def __init__(self, log: MatchLog, column: pl.Series) -> None:
        self.log = log
        self.column = column
        said = {*words(column.name), key(column.name)}
        self.hints = {hint for hint, names in _HINTS.items() if said & set(names.split())}
        self.rows = pl.DataFrame(
            {"value": column, "match": log.match_of_row(), "player": log.player}
        )
        self.kinds = column.drop_nulls().n_unique()
        self.steady_in_match = self._steadiness("match")
        self.steady_for_player = self._steadiness("player")
        self.text = column.cast(pl.String)
        self.is_switch = self.text.str.to_lowercase().drop_nulls().str.contains(_SWITCH).all()
        self.is_label = not column.dtype.is_numeric() and "none" not in self.hints

    def _steadiness(self, within: str) -> float:
        repeats = pl.col("value").eq_missing(pl.col("value").shift())
        follows = pl.col(within) == pl.col(within).shift()
        ordered = self.rows.sort(within, maintain_order=True)
        share = ordered.select(repeats.filter(follows).mean()).item()
        return _STEADINESS_IF_UNKNOWN if share is None else float(share)

    def marks_bots(self) -> bool:
        few = self.kinds <= _MOST_KINDS_OF_BOT
        return "bots" in self.hints and few and self.steady_for_player > _OF_THE_PLAYER

    def marks_quitters(self) -> bool:
        if self.steady_for_player == 1:
            return False
        if "quit" in self.hints:
            return True
        marked = self.text.str.contains(_SWITCHED_ON).fill_null(False).to_numpy()
        if not _FEWEST_QUITS < marked.sum() < _MOST_QUITS * len(marked):
            return False
        log = self.log
        way_down = log.place / (np.diff(log.team_start) + 1)[log.match_of_team()]
        return bool(way_down[log.team_of_row()][marked].mean() > _BEHIND)

    def is_context(self) -> bool:
        """Return whether a value that is the match's own could be its mode, map or surface."""
        named = "context" in self.hints
        most = _MOST_NAMED_CONTEXTS if named else _MOST_CONTEXTS
        if not 1 < self.kinds <= min(most, len(self.log) / _LEAST_MATCHES_OF_A_CONTEXT):
            return False
        players_move = self.steady_for_player < _OF_THE_PLAYER
        return named or (self.is_label and not self.is_switch and players_move)

    def is_result(self) -> bool:
        """Return whether a number goes with or against the place, and is not the place again."""
        if "before" in self.hints or self.steady_for_player >= _MOST_FOR_A_RESULT:
            return False
        rows = self.rows.with_columns(place=self.log.place[self.log.team_of_row()]).drop_nulls()
        # This is Spearman's correlation, with the ranks taken within each match.
        middle = (pl.len() + 1) / 2
        centred = rows.select((pl.col("value", "place").rank() - middle).over("match"))
        correlation = abs(centred.select(pl.corr("value", "place")).item() or 0)
        by_chance = _STANDARD_ERRORS / np.sqrt(centred.height)
        return bool(by_chance < correlation < _THE_PLACE_AGAIN)

    def is_group(self) -> bool:
        """Return whether players share each value, and mostly keep theirs between matches."""
        memberships = self.rows.drop_nulls().n_unique(["value", "player"])
        if self.kinds < 2 or memberships < _LEAST_PLAYERS_OF_A_GROUP * self.kinds:
            return False
        stays = self.is_label and self.steady_for_player > _LEAST_FOR_A_GROUP
        return "group" in self.hints or stays
