"""Each stage as it stands: its tables or ties, and who is through to it."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from placings.errors import count
from placings.tournament.bracket import entries
from placings.tournament.outlook.certainty import OUT, exits
from placings.tournament.outlook.chances import TITLE, Chances
from placings.tournament.outlook.standing import Standing
from placings.tournament.scoreboard import OVER
from placings.tournament.stage import Stage
from placings.tournament.tables.knockout import Knockout, Tie
from placings.tournament.tables.ranking import event_table
from placings.tournament.tables.scorer import Scorer
from placings.web.fans import words

# A column's short heading and its meaning. Those of `_WIDE_ONLY` give way on a phone.
_HEADINGS = {
    "games": ("P", "Games played"),
    "wins": ("W", "Won"),
    "draws": ("D", "Drawn"),
    "losses": ("L", "Lost"),
    "kills": ("Kills", "Kills"),
    "score_for": ("For", "Scored"),
    "score_against": ("Against", "Conceded"),
    "score_difference": ("+/−", "Score difference"),
    "penalty": ("Fine", "Points taken off"),
    "points": ("Pts", "Points"),
}
ABBREVIATIONS = ("P", "W", "D", "L", "+/−")
_WIDE_ONLY = ("score_for", "score_against")
_RESULTS = {1.0: "W", 0.5: "D", 0.0: "L"}  # by a side's share
DONE, LIVE, AHEAD = "done", "live", "ahead"


class Row(NamedTuple):
    rank: int
    team: int
    figures: list[str]
    on_match_point: bool
    chance: str = ""  # of the table's goal
    line: str = ""  # what the places from here down lead to, if that changes here


class Table(NamedTuple):
    title: str
    columns: list[tuple[str, str, bool]]  # heading, meaning, and whether it is for wide screens
    rows: list[Row]
    goal: str = ""  # what the rows have a `chance` of, if anything


class TieView(NamedTuple):
    teams: list[int]
    scores: list[str]  # beside them
    winner: int | None


class StageView(NamedTuple):
    stage: Stage
    title: str
    state: str  # DONE, LIVE or AHEAD
    status: str  # that in words
    rules: str
    tables: Sequence[Table] = ()
    ties: Sequence[TieView] = ()
    waiting: Sequence[int] = ()  # teams that are sure to play in it, and have not begun
    open_places: int = 0
    byes: Sequence[int] = ()


def plain_table(table: pl.DataFrame, order: Sequence[int], title: str = "") -> Table:
    shown = [name for name in _HEADINGS if name in table and table[name].count()]
    shown = [name for name in shown if name not in ("kills", "penalty") or (table[name] != 0).any()]
    rows = [
        Row(
            row["rank"],
            team,
            [_figure(name, row[name]) for name in shown],
            row.get("match_point", False),
        )
        for team, row in zip(order, table.iter_rows(named=True), strict=True)
    ]
    return Table(title, [(*_HEADINGS[name], name in _WIDE_ONLY) for name in shown], rows)


def _figure(name: str, value: Any) -> str:
    return "+" * (name == "score_difference" and value > 0) + words.number(value)


def stage_views(standing: Standing, chances: Chances | None) -> list[StageView]:
    if isinstance(standing.progress, Knockout):
        return [_round(standing.progress, stage) for stage in standing.progress.stages]
    assert standing.progress is not None
    scorer = standing.progress
    return [_stage(scorer, stage, chances) for stage in scorer.stages]


def _round(cup: Knockout, stage: Stage) -> StageView:
    ties = [tie for tie in cup.ties if tie.round == stage.number]
    decided, waiting = sum(tie.winner is not None for tie in ties), cup.waiting(stage.number)
    state = DONE if decided == stage.groups else LIVE if ties else AHEAD
    status = {DONE: "finished", AHEAD: "to come"}.get(state, f"{decided} of {stage.groups} decided")
    return StageView(
        stage=stage,
        title=words.stage_title(stage, cup.stages),
        state=state,
        status=status,
        rules="",
        ties=[
            TieView(tie.teams, [_scores(tie, team) for team in tie.teams], tie.winner)
            for tie in ties
        ],
        waiting=waiting,
        byes=[team for team, first in enumerate(cup.first_round) if stage.number < first],
        open_places=2 * (stage.groups - len(ties)) - len(waiting),
    )


def _scores(tie: Tie, team: int) -> str:
    """A team's score in each game; or, with no scores, whether it won, drew or lost."""
    cells = []
    for game, teams in tie.games:
        side = teams.index(team)
        result = _RESULTS[game.shares[side]]
        cells.append(result if np.isnan(game.scores).any() else words.number(game.scores[side]))
    return " ".join(cells)


def _stage(scorer: Scorer, stage: Stage, chances: Chances | None) -> StageView:
    played = int(scorer.lobbies(stage)["played"].sum())
    title = words.stage_title(stage, scorer.stages)
    view = StageView(stage, title, AHEAD, "to come", _rules(scorer, stage))
    if not played and len(scorer.stages) > 1:
        sure = np.flatnonzero(chances.certain[stage.number - 1]).tolist() if chances else []
        teams = list(dict.fromkeys([*scorer.line_up(stage), *sure]))
        return view._replace(waiting=teams, open_places=max(_size(scorer, stage) - len(teams), 0))
    tables, waiting = _tables(scorer, stage)
    tables = [_with_outlook(table, scorer, stage, chances) for table in tables]
    view = view._replace(tables=tables, waiting=waiting)
    if scorer.state(stage) == OVER:
        return view._replace(state=DONE, status="finished")
    games = count(played, "game")
    if stage.fixed:
        games = f"{played:,} of {count(stage.lobbies * (stage.games or 0), 'game')}"
    return view._replace(state=LIVE, status=f"{games} played")


def _size(scorer: Scorer, stage: Stage) -> int:
    return len(entries(scorer.stages, len(scorer.teams.names))[stage.number - 1])


def _tables(scorer: Scorer, stage: Stage) -> tuple[list[Table], list[int]]:
    """Also the teams of groups that have not played, since it is not known who meets whom."""
    table, order = event_table(scorer, stage)
    if stage.tables == 1:
        return [plain_table(table, order)], []
    schedule, tables = scorer.schedules[stage], []
    for number, group in enumerate(schedule.groups(scorer.entered[stage]), 1):
        rows = [
            row for row, team in enumerate(order) if team in group and team in schedule.lobbies_of
        ]
        if rows:
            own = table[rows].with_columns(pl.col("rank").rank("min"))
            title = f"Tie {number}" if len(rows) == 2 else f"Group {number}"
            tables.append(plain_table(own, [order[row] for row in rows], title))
    return tables, [team for team in order if team not in schedule.lobbies_of]


def _leads_to(scorer: Scorer, stage: Stage, teams: int) -> list[int]:
    """For each place of one of its tables, the number of the stage that it leads to.

    Where groups' teams in one place go different ways, it is the way of the worst.
    """
    by_place = exits(scorer.board, stage.number)
    last_of_each = np.arange(1, teams + 1) * stage.tables - 1
    return [int(by_place[place]) if place < len(by_place) else OUT for place in last_of_each]


def _with_outlook(table: Table, scorer: Scorer, stage: Stage, chances: Chances | None) -> Table:
    """With lines between the places that go different ways, and with chances while it lasts."""
    stages, is_over = scorer.stages, scorer.state(stage) == OVER
    rows = table.rows
    if stage is not stages[-1]:
        ways = _leads_to(scorer, stage, len(rows))
        if is_over:  # the log has the last word on who went where
            later = stages[stage.number :][::-1]
            went = {team: each.number for each in later for team in scorer.line_up(each)}
            ways = [went.get(row.team, OUT) for row in rows]
        rows = [
            row._replace(line=_way_in_words(stages, way, is_over)) if way != above else row
            for row, way, above in zip(rows, ways, [None, *ways], strict=False)
        ]
    if is_over or chances is None:
        return table._replace(rows=rows)
    best = int(exits(scorer.board, stage.number)[0])
    goal = TITLE if best in (OUT, len(stages) + 1) else best - 1
    heading = "Title" if goal == TITLE else words.stage_title(stages[goal], stages)
    rows = [row._replace(chance=words.chance(chances, goal, row.team)) for row in rows]
    return table._replace(rows=rows, goal=words.abbreviated(heading))


def _way_in_words(stages: Sequence[Stage], way: int, is_over: bool) -> str:
    if way == OUT:
        return "Out" if is_over else "As it stands: out"
    onward = words.stage_in_a_sentence(stages[way - 1], stages)
    return f"On to {onward}" if is_over else f"As it stands: on to {onward}"


def _rules(scorer: Scorer, stage: Stage) -> str:
    """Who goes on from a stage, or how it is won."""
    stages = scorer.stages
    sentences = [] if stage.fixed else [words.ending(stage, is_last=stage is stages[-1])]
    if stage is stages[-1]:
        return " ".join(sentences)
    first = 1
    for way, run in groupby(exits(scorer.board, stage.number)[: _size(scorer, stage)].tolist()):
        places = len(list(run))
        if way != OUT:
            onward = words.stage_in_a_sentence(stages[way - 1], stages)
            sentences.append(f"{_who_goes(first, places, stage.tables)} to {onward}.")
        first += places
    return " ".join(sentences)


def _who_goes(first: int, places: int, groups: int) -> str:
    if first > 1 or places % groups:
        return f"Places {first} to {first + places - 1} go" if places > 1 else f"Place {first} goes"
    of_each = " of each group" if groups > 1 else ""
    return (
        f"The top {places // groups}{of_each} go"
        if places > groups
        else f"The winner{of_each} goes"
    )
