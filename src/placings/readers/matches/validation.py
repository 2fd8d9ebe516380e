"""Check what must hold within each match."""

from collections.abc import Callable

import numpy as np
import polars as pl

from placings.errors import count, quoted
from placings.kernels import Ints
from placings.log.encoded import Encoded
from placings.log.sorting import Grouped, group_rows
from placings.readers import limits
from placings.readers.diagnostics import Cure
from placings.readers.matches.grouping import Matches
from placings.readers.matches.runs import BY_ORDER
from placings.readers.table import MAY_SHARE_CARS, WHOLE_GAME, Table

# The most of a race's places that second cars may hold. Two races under one id would give a half,
# if everybody drove in both. A judgement: a little less allows for some who drove in only one.
_MOST_SECOND_CARS = 0.45


def drop_second_cars(table: Table, matches: Matches) -> None:
    """Keep only the best place of a driver who shared cars, and so is listed once for each."""
    allowed = ~table.columns.pop(MAY_SHARE_CARS).empty()
    first = group_rows(matches.of_row, len(matches)).alike(table["player"]).first
    again = first != np.arange(len(table))
    other_place = again & (table["rank"].codes != table["rank"].codes[first])
    second_places = np.bincount(matches.of_row, weights=other_place)
    places = np.bincount(matches.of_row, weights=~again | other_place)
    is_one_race = second_places < _MOST_SECOND_CARS * places
    second_cars = again & allowed & is_one_race[matches.of_row]
    if not second_cars.any():
        return
    # All the rows of those drivers are put together, with each driver's best place first.
    rows = np.flatnonzero(np.isin(first, first[second_cars]))
    rows = rows[np.lexsort((table["rank"][rows].series().to_numpy(), first[rows]))]
    same_driver_as_before = np.diff(first[rows]) == 0
    worse = np.zeros(len(table), bool)
    worse[rows[1:][same_driver_as_before]] = True
    table.leave_out(worse, "row", "of a driver who is in the race already, placed no worse")
    matches.of_row = matches.of_row[~worse]


def check_matches(table: Table, matches: Matches) -> Ints:
    """Mark the bad rows, and return each match's number of teams."""
    grouped = group_rows(matches.of_row, len(matches))
    sizes = np.diff(grouped.start)
    has_whole_games = WHOLE_GAME in table
    if has_whole_games:
        _check_game_ids(table, matches, sizes)
    twice = _check_players(table, matches, grouped)
    if not has_whole_games and len(np.unique(matches.of_row[twice])) > len(matches) / 2:
        table.diagnostics.offer(BY_ORDER)
    teams = sizes
    if "team" in table:
        first, teams = grouped.alike(table["team"])  # `first` is the first row of each row's team
        _check_ranks(table, matches, first)
        if "home" in table:
            _check_home(table, matches, first)
        if "penalty" in table:
            _spread_penalties(table, first)
    _check_sizes(table, matches, teams, sizes)
    return teams


def _reject(table: Table, rows: Ints, first: Ints, describe: Callable[[int, str], str]) -> None:
    """Mark `rows`, each of which clashes with its `first`.

    `describe` is given the row, and where the other is, such as `row 2`.
    """

    def with_other(index: int) -> str:
        row = int(rows[index])
        place = table.diagnostics.place(int(table.at[first[row]]))
        return describe(row, place.rpartition(", ")[2])  # without the file, which is the same

    table.diagnostics.bad(table.at[rows], with_other)


def _check_players(table: Table, matches: Matches, grouped: Grouped) -> Ints:
    """Mark as bad, and return, the rows of players who are in their match already."""

    def describe(row: int, there: str) -> str:
        return (
            f"{quoted(table['player'].at(row))} is in {matches.name(row)} twice (also in {there}). "
            "Remove one, or give different matches different ids, dates or events."
        )

    first, players = grouped.alike(table["player"])
    if players.sum() == len(table):
        return np.empty(0, np.int64)
    rows = np.flatnonzero(first != np.arange(len(table), dtype=np.int32))
    _reject(table, rows, first, describe)
    return rows


def _check_ranks(table: Table, matches: Matches, first: Ints) -> None:
    rank = table["rank"]

    def describe(row: int, there: str) -> str:
        return (
            f"{_team_name(table, matches, row)} has two ranks, {rank.at(row):g} here and "
            f"{rank.at(first[row]):g} in {there}. Give its players one rank."
        )

    rows = np.flatnonzero(rank.codes != rank[first].codes)
    if rank.values.has_nulls():  # a match with a rank that cannot be read has been reported
        rows = rows[~np.isin(matches.of_row[rows], matches.of_row[rank.empty()])]
    if len(rows):
        table.diagnostics.offer(Cure("if each player has a place of their own", {"team": ()}))
    _reject(table, rows, first, describe)


def _check_home(table: Table, matches: Matches, first: Ints) -> None:
    def describe(row: int, there: str) -> str:
        return (
            f"{_team_name(table, matches, row)} is both home and not (see {there}). "
            "Give its players the same value."
        )

    home = table["home"].codes
    _reject(table, np.flatnonzero(home != home[first]), first, describe)


def _team_name(table: Table, matches: Matches, row: int) -> str:
    return f"team {quoted(table['team'].at(row))} of {matches.name(row)}"


def _spread_penalties(table: Table, first: Ints) -> None:
    """Give all of a team's rows its largest penalty, which a sheet may have on only one."""
    points = table["penalty"].series().to_numpy()
    largest = np.zeros(len(table))
    np.maximum.at(largest, first, np.abs(points))
    total = np.bincount(first, weights=points, minlength=len(table))
    table["penalty"] = Encoded.of(pl.Series(np.copysign(largest, total)[first]))


def _check_sizes(table: Table, matches: Matches, teams: Ints, players: Ints) -> None:
    huge = np.flatnonzero((teams > limits.TEAMS) | (players > limits.PLAYERS))

    def describe(index: int) -> str:
        match = int(huge[index])
        return (
            f"match {quoted(matches.facts['match'][match])} has "
            f"{count(teams[match], 'team')} and {count(players[match], 'player')}, "
            f"past the limit of {limits.TEAMS:,} teams or {limits.PLAYERS:,} players. "
            "Check that each match has an id of its own."
        )

    table.diagnostics.bad(matches.facts["at"].to_numpy()[huge], describe)


def _check_game_ids(table: Table, matches: Matches, sizes: Ints) -> None:
    """Refuse two games with one id, which would pass for a match of four."""
    whole_games = ~table.columns.pop(WHOLE_GAME).empty()
    first_at = matches.facts["at"].to_numpy()[matches.of_row]
    again = np.flatnonzero(whole_games & (sizes > 2)[matches.of_row] & (table.at != first_at))

    def describe(index: int) -> str:
        row = again[index]
        there = table.diagnostics.place(int(first_at[row]))
        return f"{matches.name(row)} is also at {there}. Give each game its own id."

    table.diagnostics.bad(table.at[again], describe)
    if len(again):
        table.diagnostics.offer(Cure("to ignore the ids", {"match": ()}))
