"""Lay out rows that have their final names and types as a log."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from placings.jobs import run_jobs
from placings.kernels import Floats, Ints, kernel, read_only
from placings.log.coded import Coded, Mask
from placings.log.match_log import MatchLog
from placings.log.places import sort_indices

OF_MATCH = ("match", "time", "event", "weight", "round", "match_number")
OF_TEAM = ("team", "rank", "home")
OF_PLAYER = ("player", "name", "country")
_JOB = 1 << 17  # rows that one thread sorts at a time


class Grouped(NamedTuple):
    """Match m has the rows `rows[start[m]:start[m + 1]]`."""

    rows: Ints
    start: Ints


def build_log(rows: pl.DataFrame) -> MatchLog:
    """A log from one row for each player in each match, taken on trust and with no notes.

    Each match has an id of its own. An anonymous player is null, and so is the team of a solo.
    Matches are sorted by time, and otherwise keep the order in which they first appear.
    """
    match = Coded.of(rows["match"]).codes
    by_match = group_rows(match, int(match.max(initial=-1)) + 1)
    matches = rows.select(name for name in OF_MATCH if name in rows)
    matches = matches[by_match.rows[by_match.start[:-1]]]
    if "time" in matches:
        order = np.argsort(matches["time"].to_physical().to_numpy(), kind="stable")
        matches, match = matches[order], np.argsort(order)[match]
    each = np.arange(rows.height, dtype=np.int32)
    columns = {
        column.name: Coded.of(column) if column.name in ("team", "player") else Coded(column, each)
        for column in rows
        if column.name not in OF_MATCH
    }
    return lay_out(matches, match, columns)


def group_rows(match: Ints, matches: int) -> Grouped:
    """The rows of each match, in their order. Rows of match -1 are left out."""
    start, rows = np.zeros(matches + 2, np.int64), np.empty(len(match), np.int32)
    _counting_sort(read_only(match, np.int32), start, rows)
    return Grouped(rows[: start[-1]], start[:-1])


@kernel
def _counting_sort(match: Ints, start: Ints, rows: Ints) -> None:
    for number in match:
        if number >= 0:
            start[number + 2] += 1
    for number in range(2, len(start)):
        start[number] += start[number - 1]
    for row in range(len(match)):
        if match[row] >= 0:
            rows[start[match[row] + 1]] = row
            start[match[row] + 1] += 1


def lay_out(matches: pl.DataFrame, match: Ints, columns: dict[str, Coded]) -> MatchLog:
    """The log of `matches`, which are in order. Empties `columns` as it goes, to save memory.

    `match` gives each row's place in `matches`, or -1 to leave it out. The columns `player` and
    `team` must hold no value twice.
    """
    grouped = group_rows(match, matches.height)
    columns.setdefault("team", Coded.repeat(None, pl.String, len(match)))
    players, player = _number_players(matches, match, grouped.rows, columns)
    opens = _seat(grouped, columns["team"], player)
    rows, player = grouped.rows, player[grouped.rows]
    row_start = np.flatnonzero(opens)
    team_start = np.searchsorted(row_start, grouped.start)
    first = rows[row_start[:-1]]
    names = [name for name in OF_TEAM if name in columns]
    names += [name for name in columns if name not in (*OF_TEAM, *OF_PLAYER)]

    def gather(name: str) -> pl.Series:
        return columns.pop(name)[first if name in OF_TEAM else rows].series()

    gathered = map(gather, names) if len(rows) <= _JOB else run_jobs(gather, names, "Sorting")
    ordered = dict(zip(names, gathered, strict=True))
    teams = {name: ordered.pop(name) for name in OF_TEAM if name in ordered}
    if teams["team"].has_nulls():
        solos = players["player"].gather(player[row_start[:-1]])
        teams["team"] = _name_solos(teams["team"], solos, team_start)
    results = pl.DataFrame(ordered)
    return MatchLog(matches, pl.DataFrame(teams), results, players, team_start, row_start, player)


def _number_players(
    matches: pl.DataFrame, match: Ints, rows: Ints, columns: Mapping[str, Coded]
) -> tuple[pl.DataFrame, Ints]:
    """The table of the players in `rows`, and each row's place in it."""
    ids = columns["player"]
    present = np.zeros(len(ids.values), bool)
    present[ids.codes[match >= 0]] = True
    order = _alphabetical(ids.values)
    order = order[(present & ids.values.is_not_null().to_numpy())[order]]
    number = np.zeros(len(ids.values), np.int32)
    number[order] = np.arange(len(order))
    player = number[ids.codes]
    anonymous = _order_anonymous(matches, match, ids.empty() & (match >= 0), columns)
    player[anonymous] = len(order) + np.arange(len(anonymous))
    players = {"player": ids.values.gather(order).extend_constant(None, len(anonymous))}
    for name in OF_PLAYER[1:]:
        if name in columns:
            known = rows[~columns[name].empty()[rows]]
            latest = np.full(len(order) + len(anonymous), -1)
            latest[player[known]] = columns[name].codes[known]
            players[name] = columns[name].values.gather(pl.Series(latest).replace(-1, None))
    return pl.DataFrame(players).rechunk(), player


def _alphabetical(names: pl.Series) -> Ints:
    """Millions of names sort far faster by their first eight bytes, and only ties as text."""
    if len(names) <= _JOB:
        return names.arg_sort().to_numpy()
    start = (names.fill_null("").str.head(8) + "\0" * 8).cast(pl.Binary).bin.head(8)
    keys = start.bin.reinterpret(dtype=pl.UInt64, endianness="big").to_numpy()
    order = np.argsort(keys)
    same = np.diff(keys[order]) == 0
    tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
    order[tied] = order[tied][names.gather(order[tied]).arg_sort().to_numpy()]
    return order


def _order_anonymous(
    matches: pl.DataFrame, match: Ints, anonymous: Mask, columns: Mapping[str, Coded]
) -> Ints:
    """The anonymous rows, in an order that follows neither the file nor the result."""
    rows = np.flatnonzero(anonymous)
    if len(rows) < 2:
        return rows
    salt = matches["match"].gather(match[rows]).hash() % 1009
    scrambled = ((columns["rank"][rows].series() + salt) ** 2 * 0.618034) % 1
    rest = [columns[name][rows].series() for name in sorted(columns, key=lambda n: n != "team")]
    keys = [pl.Series(match[rows]), scrambled, *(key for key in rest if not key.dtype.is_nested())]
    table = pl.DataFrame({str(number): key for number, key in enumerate(keys)})
    order: Ints = table.select(pl.arg_sort_by(table.columns)).to_series().to_numpy()
    return rows[order]


class _Scratch(NamedTuple):
    lowest: Ints  # for each team id, its first player in this match
    keys: Floats
    order: Ints


def _seat(grouped: Grouped, team: Coded, player: Ints) -> Mask:
    """Sort each match's rows in place. Marks the rows that open a team, and the end."""
    largest = int(np.diff(grouped.start).max(initial=0))
    opens, teams = np.ones(len(grouped.rows) + 1, bool), team.codes_or(-1)

    def sort(start: Ints) -> None:
        lowest = np.empty(len(team.values), np.int32)
        scratch = _Scratch(lowest, np.empty(largest), np.empty(largest, np.int32))
        _sort_rows(Grouped(grouped.rows, start), teams, player, scratch, opens)

    matches = len(grouped.start) - 1
    if len(grouped.rows) <= _JOB:
        sort(grouped.start)
    else:
        step = max(1, matches * _JOB // len(grouped.rows))
        run_jobs(
            sort, [grouped.start[m : m + step + 1] for m in range(0, matches, step)], "Sorting"
        )
    return opens


@kernel
def _sort_rows(grouped: Grouped, team: Ints, player: Ints, scratch: _Scratch, opens: Mask) -> None:
    lowest, keys = scratch.lowest, scratch.keys
    for match in range(len(grouped.start) - 1):
        first = grouped.start[match]
        rows = grouped.rows[first : grouped.start[match + 1]]
        order, most = scratch.order[: len(rows)], 0
        for row in rows:
            most = max(most, player[row])
            if team[row] >= 0:
                lowest[team[row]] = player[row]
        for row in rows:
            if team[row] >= 0:
                lowest[team[row]] = min(lowest[team[row]], player[row])
        for seat, row in enumerate(rows):
            leader = lowest[team[row]] if team[row] >= 0 else player[row]
            keys[seat] = leader * (most + 1.0) + player[row]
        sort_indices(order, keys)
        for seat in range(len(rows)):
            order[seat] = rows[order[seat]]
        for seat in range(len(rows)):
            row = rows[seat] = order[seat]
            opens[first + seat] = seat == 0 or team[row] < 0 or team[row] != team[rows[seat - 1]]


def _name_solos(team: pl.Series, player: pl.Series, team_start: Ints) -> pl.Series:
    """Call a team of one after its player, or else after its seat in the match."""
    solo = team.is_null()
    names = team.zip_with(~solo, player)
    unnamed = names.is_null()
    if not solo.all():
        unnamed |= solo & player.is_in(team.drop_nulls().implode())
    which = unnamed.arg_true().to_numpy()
    if not len(which):
        return names
    seat = which - team_start[np.searchsorted(team_start, which, "right") - 1] + 1
    return names.scatter(which, "solo " + pl.Series(seat).cast(pl.String).str.zfill(4))
