"""Lay out rows that have their final names and types as a log."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from placings.jobs import run_jobs
from placings.kernels import Ints
from placings.log.encoded import Encoded, Mask
from placings.log.match_log import MatchLog
from placings.log.sorting import Grouped, group_rows

OF_MATCH = ("match", "time", "season", "division", "event", "weight", "round", "match_number")
OF_TEAM = ("team", "rank", "home", "penalty", "handicap", "komi")
OF_PLAYER = ("player", "name", "country")
KEPT = "+"  # begins the name of a further column, which may be called like a role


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
    grouped = group_rows(match, matches.height)
    columns.setdefault("team", Encoded.repeat(None, pl.String, len(match)))
    players, player = _number_players(matches, match, grouped.rows, columns)
    opens = _seat(grouped, columns["team"], player)
    rows, player = grouped.rows, player[grouped.rows]
    row_start, team_start, first = np.flatnonzero(opens), grouped.start, rows
    if teamed := len(row_start) <= len(rows):
        team_start, first = np.searchsorted(row_start, grouped.start), rows[row_start[:-1]]
    team = columns.pop("team")
    team = team[first] if team.values.count() else team
    names = [name for name in OF_TEAM if name in columns]
    names += [name for name in columns if name not in (*OF_TEAM, *OF_PLAYER)]

    def gather(name: str) -> pl.Series:
        return columns.pop(name)[first if name in OF_TEAM else rows].series()

    ordered = dict(zip(names, run_jobs(gather, names, "Sorting"), strict=True))
    leaders = Encoded(players["player"], player[row_start[:-1]] if teamed else player)
    teams = {"team": _team_names(team, leaders, team_start)}
    teams |= {name: ordered.pop(name) for name in OF_TEAM if name in ordered}
    results = pl.DataFrame({name.removeprefix(KEPT): column for name, column in ordered.items()})
    return MatchLog(
        matches, pl.DataFrame(teams), results, players, team_start, row_start, player, **brought
    )


def _number_players(
    matches: pl.DataFrame, match: Ints, rows: Ints, columns: Mapping[str, Encoded]
) -> tuple[pl.DataFrame, Ints]:
    """The table of the players in `rows`, and each row's place in it."""
    ids = columns["player"]
    present, kept = np.zeros(len(ids.values), bool), match >= 0
    present[ids.codes if len(rows) == len(match) else ids.codes[kept]] = True
    order = ids.values.arg_sort().to_numpy()
    order = order[(present & ids.values.is_not_null().to_numpy())[order]]
    number = np.zeros(len(ids.values), np.int32)
    number[order] = np.arange(len(order))
    player = number[ids.codes]
    anonymous = _order_anonymous(matches, match, ids.empty() & kept, columns)
    player[anonymous] = len(order) + np.arange(len(anonymous))
    players = {"player": ids.values.gather(order).extend_constant(None, len(anonymous))}
    for name in OF_PLAYER[1:]:
        if name in columns:
            known = rows[~columns[name].empty()[rows]]
            latest = np.full(len(order) + len(anonymous), -1)
            latest[player[known]] = columns[name].codes[known]
            players[name] = columns[name].values.gather(pl.Series(latest).replace(-1, None))
    return pl.DataFrame(players).rechunk(), player


def _order_anonymous(
    matches: pl.DataFrame, match: Ints, anonymous: Mask, columns: Mapping[str, Encoded]
) -> Ints:
    """The anonymous rows, in an order that follows neither the file nor the result."""
    rows = np.flatnonzero(anonymous)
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


def _seat(grouped: Grouped, team: Encoded, player: Ints) -> Mask:
    """Sort each match's rows in place. Marks the rows that open a team, and the end."""
    opens = np.ones(len(grouped.rows) + 1, bool)
    grouped.sort(player)
    if team.values.count():
        leader = grouped.first_alike(team)
        grouped.sort(player[leader])
        opens[:-1] = leader[grouped.rows] == grouped.rows
    return opens


def _team_names(teams: Encoded, leaders: Encoded, team_start: Ints) -> pl.Series:
    """A team with no name is called after its player, or else after its seat in the match."""
    if not teams.values.has_nulls():
        return teams.series()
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
