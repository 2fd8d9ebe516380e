"""A season's table for each division, event by event."""

import math
from dataclasses import replace
from datetime import date
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from placings.errors import count, note
from placings.files import PathLike
from placings.kernels import Ints, Records
from placings.log import MatchLog
from placings.log.match_log import check_log
from placings.log.runs import run_starts
from placings.tournament.format import Format, as_format, stages_of
from placings.tournament.scoreboard import UNIT, Scoreboard, new_scoreboard
from placings.tournament.stage import Stage
from placings.tournament.tables.calendar import calendar
from placings.tournament.tables.from_python import enter
from placings.tournament.tables.games import (
    PlayedGame,
    add_bye,
    add_game,
    byes_as_games,
    note_gaps,
    read_games,
)
from placings.tournament.tables.partners import by_player, is_table_of_players
from placings.tournament.tables.ranking import (
    Figures,
    RunningOrder,
    points_table,
    table_of,
    whole_numbers,
)
from placings.tournament.tables.score_sheets import read_scores
from placings.tournament.tables.season_teams import season_teams
from placings.tournament.tables.walkovers import with_walkovers

# A week's table is whole up to the first number of teams. A longer one has the second number of
# leaders and those who played, or each week would repeat a crowd that came once. Both numbers are
# judgements.
_WHOLE_TABLE, _LEADERS = 100, 20


class Week(NamedTuple):
    """One event of a season, and the table as it stood after it."""

    event: str | None  # None where the matches of a day have no event
    date: date | None  # of its first match, in the log's time zone
    matches: list[int]  # their numbers in the log; none if it had only walkovers
    table: pl.DataFrame  # the season's columns, then `event_points` and `moved`
    teams: int  # how many had played by then; a long table leaves some out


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

    Once more than 100 teams have played, a week's table has the first 20 and all that played in
    that week, so that the tables grow in step with the log. Its `event_points` are null for a
    team that did not play, and `moved`, the ranks gained, is null for a team that is new.

    Args:
        format: A `Format`, a preset's name or the path of a TOML file, whose points are used.
        log: The matches. If it names no seasons, each year is one, unless the format is a
            round robin.
    """
    check_log(log, "season_tables")
    format = as_format(format)
    log = with_walkovers(log, format)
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
            f"A season's table scores every game as the first stage of {format.name} does, with no "
            "match point. For one event under all of its rules, give --event."
        )
    stage = endless(first)
    note_gaps([stage], played)
    events, games = events_in(matches), {game.number: game for game in played}
    longest = events["number"].list.len().to_numpy().max()
    if longest <= (stage.best_games or 0):
        note(
            "best_games drops no game: it applies within each event or day, and none has more than "
            f"{count(longest, 'game')}. To apply it to several days, give them one `event`."
        )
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
    of_players = is_table_of_players(format, list(chain(*played)))
    rated = [[game.rated_before for game in own if not game.is_awarded] for own in played]
    played = [list(chain(*map(byes_as_games, own))) for own in played]
    if of_players:
        played = [[by_player(game) for game in own] for own in played]
        if not format.table:
            note(
                "Partners change from game to game, so this is a table of players. For one of "
                'teams, write table = "teams" at the top of the format.'
            )
    teams = season_teams(played, title)
    board = new_scoreboard([stage], len(teams.names))
    enter(board, 1, np.arange(len(teams.names), dtype="u4"))
    order, turnouts = RunningOrder(stage, board), np.zeros(len(teams.names), int)
    after = [
        _after_event(stage, board, order, turnouts, own, members)
        for own, members in zip(played, teams.members, strict=True)
    ]
    tables = _week_tables(after, teams.names, figures)
    weeks = [
        Week(event, day, numbers, table, rows.teams)
        for (event, day), numbers, table, rows in zip(
            events["event", "date"].rows(), rated, tables, after, strict=True
        )
    ]
    final = order.best_first(len(order))
    table = points_table(board, final, teams.names, figures).with_columns(events=turnouts[final])
    players = dict(zip(teams.names, teams.players, strict=True))
    return SeasonTable(season, division, whole_numbers(table), weeks, players, of_players, format)


class _WeekRows(NamedTuple):
    """What a week's table shows. All but `teams` have an entry for each of its rows."""

    teams: int
    listed: list[int]
    records: Records
    ranks: list[int]
    ranks_before: list[int | None]
    turnouts: Ints
    gained: list[float | None]


def _after_event(
    stage: Stage,
    board: Scoreboard,
    order: RunningOrder,
    turnouts: Ints,
    games: list[PlayedGame],
    members: list[list[int]],
) -> _WeekRows:
    """Add an event to `board`, `order` and `turnouts`, with no pass over those who missed it."""
    records, present = board.teams, sorted(set(chain(*members)))
    # Multipliers and best games start afresh with each event, and no mark is ever reached.
    board.lobbies[0], records["kept"][present] = (0, 0, 0, 0, math.inf), 0
    before = records["points"][present]
    for game, lobby in zip(games, members, strict=True):
        if game.is_bye:
            add_bye(board, stage, game.shares[0], lobby)
        else:
            add_game(board, stage, 0, game, lobby)
    gained = dict(zip(present, (records["points"][present] - before) / UNIT, strict=True))
    turnouts[present] += 1
    order.update(present)
    listed = order.best_first(_WHOLE_TABLE if len(order) <= _WHOLE_TABLE else _LEADERS)
    return _WeekRows(
        teams=len(order),
        listed=listed,
        records=records[listed],
        ranks=[order.rank(team) for team in listed],
        ranks_before=[order.rank_before(team) for team in listed],
        turnouts=turnouts[listed],
        gained=[gained.get(team) for team in listed],
    )


def _week_tables(weeks: list[_WeekRows], names: list[str], figures: Figures) -> list[pl.DataFrame]:
    """Slices of one table, so that all have the same columns and types."""
    records = np.concatenate([week.records for week in weeks])
    ranks = np.array([rank for week in weeks for rank in week.ranks], np.int64)
    named = [names[team] for week in weeks for team in week.listed]
    ranks_before = pl.Series([rank for week in weeks for rank in week.ranks_before], dtype=pl.Int64)
    penalised = bool(records["penalty"].any())
    table = table_of(records, ranks, named, figures, penalised).with_columns(
        events=np.concatenate([week.turnouts for week in weeks]),
        event_points=pl.Series([each for week in weeks for each in week.gained], dtype=pl.Float64),
        moved=ranks_before - pl.col("rank"),
    )
    table = whole_numbers(table)
    starts = run_starts(np.array([len(week.listed) for week in weeks]))
    return [table[start:stop] for start, stop in pairwise(starts)]
