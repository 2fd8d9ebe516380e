"""What must hold within each match."""

from typing import NamedTuple

import numpy as np

from placings.errors import count
from placings.kernels import Ints, kernel
from placings.log.build import Grouped, group_rows
from placings.readers import limits
from placings.readers.findings import quoted
from placings.readers.matches import Matches
from placings.readers.table import Table

_TWICE, _TWO_RANKS, _TWO_SIDES = 1, 2, 3


class _Codes(NamedTuple):
    """For each row; -1 for no player or no team."""

    player: Ints
    team: Ints
    rank: Ints
    home: Ints


class _Audit(NamedTuple):
    player_seen: Ints  # for each player, one more than the last match that they were in
    team_seen: Ints
    team_row: Ints  # for each team id, its first row in that match
    fault: Ints  # for each row
    teams: Ints  # for each match


@kernel
def _audit(grouped: Grouped, codes: _Codes, audit: _Audit) -> None:
    for match in range(len(audit.teams)):
        for seat in range(grouped.start[match], grouped.start[match + 1]):
            row = grouped.rows[seat]
            player, team = codes.player[row], codes.team[row]
            if team < 0:
                audit.teams[match] += 1
            elif audit.team_seen[team] != match + 1:
                audit.team_seen[team], audit.team_row[team] = match + 1, row
                audit.teams[match] += 1
            elif codes.rank[row] != codes.rank[audit.team_row[team]]:
                audit.fault[row] = _TWO_RANKS
            elif codes.home[row] != codes.home[audit.team_row[team]]:
                audit.fault[row] = _TWO_SIDES
            if player >= 0:
                if audit.player_seen[player] == match + 1:
                    audit.fault[row] = _TWICE
                audit.player_seen[player] = match + 1


def check_matches(table: Table, matches: Matches) -> Ints:
    """Mark the bad rows, and return each match's number of teams."""
    player, rank, findings = table["player"], table["rank"], table.findings
    grouped = group_rows(matches.of_row, len(matches))
    team = table["team"].codes_or(-1) if "team" in table else np.full(len(table), -1, np.int32)
    home = table["home"].codes if "home" in table else rank.codes
    team_ids = int(team.max(initial=0)) + 1
    audit = _Audit(
        *(np.zeros(size, np.int32) for size in (len(player.values), team_ids, team_ids)),
        np.zeros(len(table), np.int8),  # type: ignore[call-arg]
        np.zeros(len(matches), np.int32),
    )
    _audit(grouped, _Codes(player.codes_or(-1), team, rank.codes, home), audit)
    sizes = np.diff(grouped.start)
    if "game" in table:
        _check_game_ids(table, matches, sizes)

    def first_with(codes: Ints, row: int) -> int:
        match = matches.of_row[row]
        rows = grouped.rows[grouped.start[match] : grouped.start[match + 1]]
        return int(rows[codes[rows] == codes[row]][0])

    def describe(row: int) -> str:
        twice = audit.fault[row] == _TWICE
        other = first_with(player.codes if twice else team, row)
        match, there = matches.name(row), findings.place(int(table.at[other])).rpartition(", ")[2]
        if twice:
            return (
                f"{quoted(player.at(row))} is in {match} twice (also in {there}). "
                "Remove one, or give different matches different ids, dates or events."
            )
        name = f"team {quoted(table['team'].at(row))} of {match}"
        if audit.fault[row] == _TWO_SIDES:
            return f"{name} is both home and not (see {there}). Give its players the same value."
        return (
            f"{name} has two ranks, {rank.at(row):g} here and {rank.at(other):g} in {there}. "
            "Give its players one rank, or ignore teams with --column team=."
        )

    faulty = np.flatnonzero(audit.fault)
    if len(faulty) and rank.values.has_nulls():  # an unreadable rank has been reported already
        unsure = np.isin(matches.of_row[faulty], matches.of_row[rank.empty()])
        faulty = faulty[~unsure | (audit.fault[faulty] != _TWO_RANKS)]
    findings.bad(table.at[faulty], lambda i: describe(int(faulty[i])))
    huge = np.flatnonzero((audit.teams > limits.TEAMS) | (sizes > limits.PLAYERS))
    findings.bad(
        matches.facts["at"].to_numpy()[huge],
        lambda i: (
            f"match {quoted(matches.facts['match'][int(huge[i])])} has "
            f"{count(audit.teams[huge[i]], 'team')} and {count(sizes[huge[i]], 'player')}, "
            f"past the limit of {limits.TEAMS:,} teams or {limits.PLAYERS:,} players. "
            "Check that each match has an id of its own."
        ),
    )
    return audit.teams


def _check_game_ids(table: Table, matches: Matches, sizes: Ints) -> None:
    """Two games under one id would pass for a match of four."""
    games = ~table.columns.pop("game").empty()
    first_at = matches.facts["at"].to_numpy()[matches.of_row]
    again = np.flatnonzero(games & (sizes > 2)[matches.of_row] & (table.at != first_at))
    table.findings.bad(
        table.at[again],
        lambda i: (
            f"{matches.name(again[i])} is also at "
            f"{table.findings.place(int(first_at[again[i]]))}. Give each game its own id, "
            "or ignore the ids with --column match=."
        ),
    )
