"""A season's table for each division, event by event."""

import math
from dataclasses import replace
from datetime import date
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from placings.errors import count, note
from placings.files import PathLike
from placings.kernels import Ints
from placings.log import MatchLog
from placings.log.match_log import check_log
from placings.tournament.format import Format, as_format, stages_of
from placings.tournament.scoreboard import UNIT, Scoreboard, new_scoreboard
from placings.tournament.scoring import sort_keys
from placings.tournament.stage import Stage
from placings.tournament.tables.calendar import calendar
from placings.tournament.tables.from_python import enter
from placings.tournament.tables.games import PlayedGame, add_game, note_gaps, read_games
from placings.tournament.tables.partners import by_player, is_table_of_players
from placings.tournament.tables.ranking import Figures, points_table, whole_numbers
from placings.tournament.tables.score_sheets import read_scores
from placings.tournament.tables.season_teams import season_teams

_LEADERS = 100  # who are in a week's table even if they did not play in it


class Week(NamedTuple):
    """One event of a season, and the table as it stood after it."""

    event: str | None  # None where the matches of a day have no event
    date: date | None  # of its first match, in the log's time zone
    matches: list[int]  # their numbers in the log
    table: pl.DataFrame  # the season's columns, then `event_points` and `moved`


class SeasonTable(NamedTuple):
    season: str | None
    division: str | None
    table: pl.DataFrame  # as `points_table` makes it, and `events`
    weeks: list[Week]
    players: dict[str, list[str]]  # the ids of each team's players, those with most games first
    of_players: bool  # whether partners change, so that each `team` is one player
    format: Format  # as it was applied


def season_tables(format: Format | PathLike, log: MatchLog) -> list[SeasonTable]:
    """A table for each season and division of `log`, in the order in which they began.

    A week's table has the first 100 teams and all that played in that week, so that the tables
    grow in step with the log. Its `event_points` are null for a team that did not play, and
    `moved`, the ranks gained, is null for a team that is new.

    Args:
        format: A `Format`, a preset's name or the path of a TOML file, whose points are used.
        log: The matches. If it names no seasons, each year is one, unless the format is a
            round robin.
    """
    check_log(log, "season_tables")
    format = as_format(format)
    return tables_for(format, log, calendar(log, format))


def tables_for(format: Format, log: MatchLog, matches: pl.DataFrame) -> list[SeasonTable]:
    """The tables of the matches in a `calendar`."""
    format, played, caveats = read_scores(
        format, read_games(log, matches["number"].to_numpy()), log
    )
    for caveat in caveats:
        caveat.say()
    first, *later = stages_of(format)
    if later or not first.fixed:
        note(
            f"A season's games all score as in the first stage of {format.name}, and none ends it."
        )
    stage = endless(first)
    note_gaps([stage], played)
    events, games = events_in(matches), {game.number: game for game in played}
    longest = events["number"].list.len().to_numpy().max()
    if longest <= (stage.best_games or 0):
        note(f"best_games is for each event, and none has more than {count(longest, 'game')}.")
    return [_table(format, section, games) for section in events.partition_by("season", "division")]


def endless(stage: Stage) -> Stage:
    """The points of `stage`, for one table of any teams and games."""
    stage = replace(stage, groups=1, groups_per_lobby=1, sources=None, head_start=())
    return replace(stage, match_point=None, match_point_after=None)


def events_in(matches: pl.DataFrame) -> pl.DataFrame:
    """A row for each event of a `calendar`, or else each day, with a list of each `number`."""
    day = pl.when(pl.col("event").is_null()).then("date").alias("day")
    return matches.group_by("season", "division", "event", day, maintain_order=True).agg(
        pl.first("date"), "number"
    )


def season_title(season: str | None, division: str | None) -> str:
    return ", ".join([f"Season {season or ''}".strip(), *[f"division {division}"] * bool(division)])


def _table(format: Format, events: pl.DataFrame, games: dict[int, PlayedGame]) -> SeasonTable:
    season, division = events["season"][0], events["division"][0]
    stage, title = endless(stages_of(format)[0]), season_title(season, division)
    played = [[games[number] for number in numbers] for numbers in events["number"].to_list()]
    figures = Figures.of(stage, list(chain(*played)))
    if of_players := is_table_of_players(format, list(chain(*played))):
        played = [[by_player(game) for game in own] for own in played]
        if not format.table:
            note(
                "Partners change from game to game, so this is a table of players. For one of "
                'teams, write table = "teams" at the top of the format.'
            )
    teams = season_teams(played, title)
    board = new_scoreboard([stage], len(teams.names))
    enter(board, 1, np.arange(len(teams.names), dtype="u4"))
    records, weeks = board.teams, []
    turnouts, ranks = np.zeros(len(records), int), np.full(len(records), math.nan)
    for (event, day), own, members in zip(
        events["event", "date"].rows(), played, teams.members, strict=True
    ):
        # Multipliers and best games start afresh with each event, and no mark is ever reached.
        board.lobbies[0], records["kept"] = (0, 0, 0, 0, math.inf), 0
        before = records["points"].copy()
        for game, lobby in zip(own, members, strict=True):
            add_game(board, stage, 0, game, lobby)
        present = np.isin(np.arange(len(records)), list(chain(*members)))
        turnouts += present
        order = _best_first(stage, board, int(np.count_nonzero(turnouts)))
        table = points_table(board, order.tolist(), teams.names, figures).with_columns(
            events=turnouts[order]
        )
        gained = np.where(present, (records["points"] - before) / UNIT, math.nan)[order]
        week = table.with_columns(
            event_points=pl.Series(gained, nan_to_null=True),
            moved=pl.Series(ranks[order], nan_to_null=True).cast(pl.Int64) - pl.col("rank"),
        ).filter(present[order] | (np.arange(len(order)) < _LEADERS))
        weeks.append(Week(event, day, [game.number for game in own], whole_numbers(week)))
        ranks[order] = table["rank"]
    players = dict(zip(teams.names, teams.players, strict=True))
    return SeasonTable(season, division, whole_numbers(table), weeks, players, of_players, format)


def _best_first(stage: Stage, board: Scoreboard, teams: int) -> Ints:
    """The first so many teams, which are those that have played: they are numbered as they come."""
    keys = np.empty((len(stage.tie_breaks) + 1, teams))
    sort_keys(board.stages[1], board.teams[:teams], keys)
    return np.lexsort(keys)
