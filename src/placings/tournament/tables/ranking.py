"""A scoreboard as a table."""

from bisect import bisect_left, insort
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from placings.kernels import Floats, Ints, Records
from placings.tournament.bracket import is_bracket
from placings.tournament.keys import MAX_TEAMS
from placings.tournament.scoreboard import OVER, SEATED, UNIT, WAITING, Scoreboard, copied
from placings.tournament.scoring import shared_ranks, sort_keys
from placings.tournament.stage import Stage
from placings.tournament.tables.from_python import rank_stage, seat, sort
from placings.tournament.tables.games import PlayedGame
from placings.tournament.tables.scorer import Scorer


class Figures(NamedTuple):
    """What some games give a table to show."""

    draws: bool  # every game has two sides, and so is won, drawn or lost
    scores: bool  # and some have a score
    wins: bool  # False if it is not known who won

    @classmethod
    def of(cls, stage: Stage, games: Sequence[PlayedGame]) -> "Figures":
        two_sided = all(game.two_sided for game in games) if games else stage.lobby == 2
        scores = two_sided and any(not np.isnan(game.scores).any() for game in games)
        return cls(two_sided, scores, not stage.kill_points or all(g.has_places for g in games))

    @classmethod
    def shown_in(cls, table: pl.DataFrame) -> "Figures":
        return cls("draws" in table, "score_for" in table, not table["wins"].has_nulls())


class RunningOrder:
    """The order of a table in which few of the teams play at a time, so that only they are sorted.

    It holds the teams that have played. Those that nothing separates stand by their numbers.
    """

    def __init__(self, stage: Stage, board: Scoreboard) -> None:
        self._rules, self._records = board.stages[stage.number], board.teams
        self._width = len(stage.tie_breaks) + 1
        # An entry is a team's sort keys and then its number. The best team has the least entry.
        self._entry_of: dict[int, tuple[bytes, int]] = {}
        self._entries: list[tuple[bytes, int]] = []
        # The entries that the last `update` replaced, by team; and in order, those and the new.
        self._replaced: dict[int, tuple[bytes, int] | None] = {}
        self._removed: list[tuple[bytes, int]] = []
        self._added: list[tuple[bytes, int]] = []

    def __len__(self) -> int:
        return len(self._entries)

    def update(self, teams: list[int]) -> None:
        """Put in their places the teams whose records have changed."""
        keys = np.empty((self._width, len(teams)))
        sort_keys(self._rules, self._records[teams], keys)
        self._replaced = {team: self._entry_of.get(team) for team in teams}
        self._removed = sorted(filter(None, self._replaced.values()))
        self._added = sorted(zip(_as_bytes(keys[::-1].T), teams, strict=True))
        for entry in self._removed:
            del self._entries[bisect_left(self._entries, entry)]
        for entry in self._added:
            insort(self._entries, entry)
            self._entry_of[entry[-1]] = entry

    def best_first(self, leaders: int) -> list[int]:
        """The first so many teams, and all those of the last `update`."""
        return [entry[-1] for entry in sorted({*self._entries[:leaders], *self._added})]

    def rank(self, team: int) -> int:
        """As 1 2 2 4: keys with no number after them come before all entries that have them."""
        return bisect_left(self._entries, self._entry_of[team][:-1]) + 1

    def rank_before(self, team: int) -> int | None:
        """Before the last `update`. None for a team that it brought in."""
        entry = self._replaced.get(team, self._entry_of[team])
        if entry is None:
            return None
        keys = entry[:-1]
        ahead = bisect_left(self._entries, keys) - bisect_left(self._added, keys)
        return ahead + bisect_left(self._removed, keys) + 1


def _as_bytes(rows: Floats) -> list[bytes]:
    """Bytes that sort as the rows do. As tuples, long runs of ties made searches a tenth of a
    season's time.
    """
    bits = np.ascontiguousarray(rows + 0.0).view(np.int64)  # adding 0 turns −0 into 0
    # A float's bits sort as it does once its sign is flipped, and all of them if it is negative.
    rising = bits ^ (bits >> 63 | np.iinfo(np.int64).min)
    return [row.tobytes() for row in rising.astype(">i8")]


def points_table(
    board: Scoreboard, order: Sequence[int], names: Sequence[str], figures: Figures
) -> pl.DataFrame:
    """`rank team points games wins kills`. With `penalty` once there has been one."""
    ranks = np.zeros(len(order), np.int64)
    shared_ranks(board, np.array(order, np.uint32), ranks)
    named, penalised = [names[team] for team in order], bool(board.teams["penalty"].any())
    return table_of(board.teams[order], ranks, named, figures, penalised)


def table_of(
    teams: Records, ranks: Ints, names: Sequence[str], figures: Figures, penalised: bool
) -> pl.DataFrame:
    """The columns of `points_table`, with a row for each of these records of a scoreboard."""
    columns: dict[str, Any] = {
        "rank": ranks,
        "team": pl.Series(names, dtype=pl.String),
        "points": teams["points"] / UNIT,
        "games": teams["games"],
        "wins": teams["wins"] if figures.wins else pl.Series([None] * len(teams), dtype=pl.Int32),
        "kills": teams["kills"],
    }
    if figures.draws:
        columns["draws"] = teams["draws"]
        columns["losses"] = teams["games"] - teams["wins"] - teams["draws"]
    if figures.scores:
        columns |= {name: teams[name] / UNIT for name in ("score_for", "score_against")}
        columns["score_difference"] = (teams["score_for"] - teams["score_against"]) / UNIT
    if penalised:
        columns["penalty"] = teams["penalty"] / UNIT
    return pl.DataFrame(columns)


def whole_numbers(table: pl.DataFrame) -> pl.DataFrame:
    """Whole points and kills as integers, so that a table shows 12 and not 12.000."""
    columns = table.select("^(points|kills|penalty|event_points|score_.*)$")
    return table.with_columns(each.cast(pl.Int64) for each in columns if (each % 1 == 0).all())


def best_first(board: Scoreboard, teams: Sequence[int]) -> list[int]:
    sort(board, order := np.array(teams, "u4"))
    return list(order.tolist())


def event_table(scorer: Scorer, only: Stage | None) -> tuple[pl.DataFrame, list[int]]:
    """The table of the whole event, or of one stage, and the team in each of its rows."""
    stages, board, bracket = scorer.stages, copied(scorer.board), is_bracket(scorer.stages)
    waiting = [stage for stage in stages if scorer.state(stage) == WAITING]
    bound_for = {team: stage for stage in waiting for team in scorer.line_up(stage)}
    for stage in waiting:
        if stage is only or not scorer.sources(stage)["source"].any():
            seat(board, stage.number)
    on_match_point = _on_match_point(scorer, board)
    for stage in stages:
        if scorer.state(stage) == SEATED and scorer.lobbies(stage)["played"].any():
            rank_stage(board, stage.number)
            idle = set(scorer.entered[stage]).difference(scorer.schedules[stage].lobbies_of)
            board.teams["position"][sorted(idle)] = MAX_TEAMS
    if only in scorer.at_end:
        board.teams[:] = scorer.at_end[only]
    reached = board.teams["stage"]
    bound_for = {team: stage for team, stage in bound_for.items() if reached[team] != stage.number}
    order = [
        team
        for stage in ([only] if only else stages[::-1])
        for team in _in_order(scorer, board, stage)
        if reached[team] == stage.number
    ]
    if bracket and not only:
        order = _still_in_first(scorer, order, reached, bound_for)
    figures = Figures.of(stages[0], scorer.counted)
    table = points_table(board, order, scorer.teams.names, figures)
    if len(stages) > 1 and not only:
        names = pl.Series([None, *(stage.name for stage in stages)])
        named = any(stage.named for stage in stages)
        table = table.with_columns(stage=(names if named else names.cast(pl.Int32))[reached[order]])
    if bracket and stages[1:] and (bound_for or only in scorer.at_end) and only is not stages[-1]:
        later = (
            [stage for stage in stages[only.number :] if stage in scorer.entered] if only else []
        )
        going = bound_for | {team: stage for stage in later[::-1] for team in scorer.entered[stage]}
        following = [going[team].name if team in going else None for team in order]
        table = table.with_columns(next=pl.Series(following, dtype=pl.String))
    if on_match_point is not None and only not in scorer.at_end:
        table = table.with_columns(match_point=on_match_point[order])
    return whole_numbers(table), order


def _in_order(scorer: Scorer, board: Scoreboard, stage: Stage) -> list[int]:
    """A finished stage keeps the order in which its teams went on."""
    seated = board.order[stage.number, : board.progress["teams"][stage.number]].tolist()
    absent = [team for team in scorer.entered.get(stage, ()) if team not in seated]
    over = scorer.state(stage) == OVER
    return [*seated, *best_first(board, absent)] if over else best_first(board, seated + absent)


def _still_in_first(
    scorer: Scorer, order: list[int], reached: Ints, bound_for: dict[int, Stage]
) -> list[int]:
    """Teams that are still in stand by how few stages lie between them and the last."""
    steps = {scorer.stages[-1].number: 0}
    for stage in scorer.stages[::-1]:
        for source in set(scorer.sources(stage)["source"].tolist()):
            steps[source] = min(steps.get(source, len(scorer.stages)), steps[stage.number] + 1)
    playing = {team: int(reached[team]) for team in order if team not in bound_for}
    still_in = {team: stage.number for team, stage in bound_for.items()}
    over = scorer.board.progress["state"] == OVER
    still_in |= {team: stage for team, stage in playing.items() if not over[stage]}
    leading = sorted(still_in, key=lambda team: (steps[still_in[team]], still_in[team]))
    return leading + [team for team in order if team not in still_in]


def _on_match_point(scorer: Scorer, board: Scoreboard) -> Any:
    """For each team, whether a win would end its lobby's games. None if no mark is set."""
    marks: Floats = np.full(len(board.teams), np.inf)
    for stage in scorer.stages:
        if scorer.state(stage) == SEATED and not stage.fixed:
            groups = pairwise(board.bounds[stage.number])
            for lobby, (start, stop) in zip(scorer.lobbies(stage), groups, strict=False):
                if not lobby["over"]:
                    marks[board.order[stage.number, start:stop]] = lobby["mark"]
    return board.teams["points"] >= marks if np.isfinite(marks).any() else None
