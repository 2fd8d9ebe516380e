"""Lay out rows that have their final names and types as a log."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from placings.jobs import run_jobs
from placings.kernels import Ints
from placings.log.encoded import Encoded
from placings.log.match_log import MatchLog
from placings.log.runs import run_starts, take
from placings.log.sorting import Grouped, group_rows

OF_MATCH = ("match", "time", "season", "division", "event", "weight", "round", "match_number")
OF_TEAM = ("team", "rank", "home", "penalty", "handicap", "komi")
OF_PLAYER = ("player", "name", "country")
KEPT = "+"  # begins the name of a further column, which may be called like a role
_MANY_NAMES = 10_000  # A judgement: fewer are sorted in a few milliseconds either way


def build_log(rows: pl.DataFrame, **brought: Any) -> MatchLog:
    """A log from one row for each player in each match, taken on trust and with no notes.

    Each match has an id of its own. An anonymous player is null, and so is the team of a solo.
    Matches are sorted by time, and otherwise keep the order in which they first appear.
    `brought` are further fields of the log, such as its `timezone`.
    """
    match = Encoded.of(rows["match"]).codes
    by_match = group_rows(match, int(match.max(initial=-1)) + 1)
    matches = rows.select(name for name in OF_MATCH if name in rows)
    matches = matches[by_match.rows[by_match.start[:-1]]]
    if "time" in matches:
        order = np.argsort(matches["time"].to_physical().to_numpy(), kind="stable")
        matches, match = matches[order], np.argsort(order)[match]
    each = np.arange(rows.height, dtype=np.int32)
    columns = {
        column.name: Encoded.of(column)
        if column.name in ("team", "player")
        else Encoded(column, each)
        for column in rows
        if column.name not in OF_MATCH
    }
    return lay_out(matches, match, columns, **brought)


def lay_out(
    matches: pl.DataFrame, match: Ints, columns: dict[str, Encoded], **brought: Any
) -> MatchLog:
    """The log of `matches`, which are in order. Empties `columns` as it goes, to save memory.

    `match` gives each row's place in `matches`, or -1 to leave it out. The columns `player` and
    `team` must hold no value twice.
    """
    return MatchLog(matches, *_in_order(matches, match, columns), **brought)


def _in_order(
    matches: pl.DataFrame, match: Ints, columns: dict[str, Encoded]
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame, Ints, Ints, Ints]:
    """A log's fields from `teams` to `player`. What it took to sort them is freed on return."""
    grouped = group_rows(match, matches.height)
    columns.setdefault("team", Encoded.repeat(None, pl.String, len(match)))
    players, player = _number_players(matches, match, grouped.rows, columns)
    del columns["player"]
    team_start, row_start = _seat(grouped, columns["team"], player)
    rows, player = grouped.rows, take(player, grouped.rows)
    teamed = len(row_start) <= len(rows)
    first = take(rows, row_start[:-1]) if teamed else rows  # for each team, its first row
    team = columns.pop("team")
    names = ["team", *(name for name in OF_TEAM if name in columns)]
    names += [name for name in columns if name not in (*OF_TEAM, *OF_PLAYER)]

    def gather(name: str) -> pl.Series:
        if name != "team":
            return columns.pop(name)[first if name in OF_TEAM else rows].series()
        if not team.values.has_nulls():
            return team[first].series()
        leaders = Encoded(players["player"], take(player, row_start[:-1]) if teamed else player)
        return _team_names(team[first] if team.values.count() else team, leaders, team_start)

    ordered = dict(zip(names, run_jobs(gather, names, "Sorting"), strict=True))
    teams = {name: ordered.pop(name) for name in OF_TEAM if name in ordered}
    results = pl.DataFrame({name.removeprefix(KEPT): column for name, column in ordered.items()})
    return pl.DataFrame(teams), results, players, team_start, row_start, player


def _number_players(
    matches: pl.DataFrame, match: Ints, rows: Ints, columns: Mapping[str, Encoded]
) -> tuple[pl.DataFrame, Ints]:
    """The table of the players in `rows`, and each row's place in it."""
    ids, all_kept = columns["player"], len(rows) == len(match)
    listed = ids.values.is_not_null().to_numpy()
    if not (all_kept and ids.all_used):
        present = np.zeros(len(ids.values), bool)
        present[ids.codes if all_kept else ids.codes[match >= 0]] = True
        listed = listed & present
    order = _sorted_order(ids.values)
    order = order[listed[order]]
    number = np.zeros(len(ids.values), np.int32)
    number[order] = np.arange(len(order))
    player = take(number, ids.codes)
    anonymous = np.flatnonzero(ids.empty())
    anonymous = _order_anonymous(matches, match, anonymous[match[anonymous] >= 0], columns)
    player[anonymous] = len(order) + np.arange(len(anonymous))
    players = {"player": ids.values.gather(order).extend_constant(None, len(anonymous))}
    for name in OF_PLAYER[1:]:
        if name in columns:
            known = rows[~columns[name].empty()[rows]]
            latest = np.full(len(order) + len(anonymous), -1)
            latest[player[known]] = columns[name].codes[known]
            players[name] = columns[name].values.gather(pl.Series(latest).replace(-1, None))
    return pl.DataFrame(players).rechunk(), player


def _sorted_order(names: pl.Series) -> Ints:
    """The order that sorts `names`.

    Many are compared first by a number, made of the eight bytes after the start that all share.
    For two million names, that takes a fifth of the time.
    """
    if names.dtype != pl.String or names.count() < _MANY_NAMES:
        return names.arg_sort().to_numpy()
    lowest, highest = str(names.min()).encode(), str(names.max()).encode()
    shared = next((at for at, byte in enumerate(lowest) if byte != highest[at]), len(lowest))
    name = pl.col("name")
    start = (name + "\0" * 8).cast(pl.Binary).bin.slice(shared, 8)
    number = start.bin.reinterpret(dtype=pl.UInt64, endianness="big")
    return names.to_frame("name").select(pl.arg_sort_by(number, name)).to_series().to_numpy()


def _order_anonymous(
    matches: pl.DataFrame, match: Ints, rows: Ints, columns: Mapping[str, Encoded]
) -> Ints:
    """The anonymous rows, in an order that follows neither the file nor the result."""
    if len(rows) < 2:
        return rows
    salt = matches["match"].gather(match[rows]).hash() % 1009
    scrambled = ((columns["rank"][rows].series() + salt) ** 2 * 0.618034) % 1
    rest = [
        columns[name][rows].series()
        for name in sorted(columns, key=lambda n: (n != "team", n.removeprefix(KEPT)))
    ]
    keys = [pl.Series(match[rows]), scrambled, *(key for key in rest if not key.dtype.is_nested())]
    table = pl.DataFrame({str(number): key for number, key in enumerate(keys)})
    order: Ints = table.select(pl.arg_sort_by(table.columns)).to_series().to_numpy()
    return rows[order]


def _seat(grouped: Grouped, team: Encoded, player: Ints) -> tuple[Ints, Ints]:
    """Sort each match's rows in place, and return a log's `team_start` and `row_start`."""
    grouped.sort(player)
    if not team.values.count():
        return grouped.start, np.arange(len(grouped.rows) + 1)
    leader, teams = grouped.alike(team)
    grouped.sort(take(player, leader))
    opens_team = np.append(take(leader, grouped.rows) == grouped.rows, True)
    return run_starts(teams), np.flatnonzero(opens_team)


def _team_names(teams: Encoded, leaders: Encoded, team_start: Ints) -> pl.Series:
    """A team with no name is called after its player, or else after its seat in the match."""
    names = player = leaders.series()
    unnamed = names.is_null()
    if teams.values.count():
        team = teams.series()
        names, taken = team.fill_null(player), player.is_in(team.drop_nulls().implode())
        unnamed = names.is_null() | (team.is_null() & taken)
    which = unnamed.arg_true().to_numpy()
    if not len(which):
        return names
    seat = which - team_start[np.searchsorted(team_start, which, "right") - 1] + 1
    return names.scatter(which, "solo " + pl.Series(seat).cast(pl.String).str.zfill(4))
