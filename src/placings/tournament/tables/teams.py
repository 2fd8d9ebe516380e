"""Follow teams from game to game."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from types import MappingProxyType
from typing import NamedTuple

from placings.errors import note
from placings.ratings.rosters import as_row
from placings.tournament.fields.fitted import Roster
from placings.tournament.tables.games import PlayedGame


class EventTeams(NamedTuple):
    """Teams are numbered in the order in which they first play."""

    names: list[str]
    members: list[list[int]]  # the teams of each game
    seeds: list[int]  # the teams that the user listed, in that order
    labelled: bool  # whether they are known by `team`, and not by their players
    byes: Mapping[str, int] = MappingProxyType({})  # the team that had each, by its first player


def event_teams(
    games: Sequence[PlayedGame], listed: Mapping[str, Roster], named: bool = False
) -> EventTeams:
    """`named` says that `team` holds names, which need no evidence."""
    labels, rosters = [game.labels for game in games], [game.rosters for game in games]
    if labelled := named or labels_last(labels, rosters):
        index: dict[str, int] = {}
        members = [[index.setdefault(label, len(index)) for label in game] for game in labels]
        names = list(index)
    else:
        note("`team` changes from game to game here, so teams are known by their players.")
        names, members = _by_players(rosters)
    return with_listed(with_byes(EventTeams(names, members, [], labelled), games), games, listed)


def with_byes(teams: EventTeams, games: Sequence[PlayedGame]) -> EventTeams:
    """A bye is of the team that its players were in, or else of one that has had no game yet."""
    byes = [bye for game in games for bye in game.byes]
    if not byes:
        return teams
    names, team_of = list(teams.names), _team_of_players(teams, games)
    for bye in byes:
        if bye.roster[0] not in team_of:
            name = bye.label or as_row(bye.roster)
            if name not in names:
                names.append(name)
            team_of[bye.roster[0]] = names.index(name)
    return teams._replace(names=names, byes={bye.roster[0]: team_of[bye.roster[0]] for bye in byes})


def _team_of_players(teams: EventTeams, games: Sequence[PlayedGame]) -> dict[str, int]:
    seen = zip(chain(*teams.members), chain(*(game.rosters for game in games)), strict=True)
    return {player: team for team, roster in seen for player in roster if player}


def with_listed(
    teams: EventTeams, games: Sequence[PlayedGame], listed: Mapping[str, Roster]
) -> EventTeams:
    """A listed team is the one of its name, or else the one that most of its players were in."""
    if not listed:
        return teams
    names = list(teams.names)
    known = {name.casefold(): team for team, name in enumerate(names)}
    found = {name: known.pop(name.casefold()) for name in listed if name.casefold() in known}
    team_of = {**teams.byes, **_team_of_players(teams, games)}
    for name, roster in listed.items():
        shared = Counter(team_of[player] for player in roster if player in team_of)
        for team, players in shared.most_common(1):
            if name not in found and 2 * players >= len(roster) and team not in found.values():
                found[name], names[team] = team, name
        if name not in found:
            found[name] = len(names)
            names.append(name)
    return teams._replace(names=names, seeds=[found[name] for name in listed])


def labels_last(labels: Sequence[list[str]], rosters: Sequence[Sequence[Roster]]) -> bool:
    """Whether `team` names the same players from game to game, which a log does not promise."""
    label_of: dict[frozenset[str], str] = {}
    players_of: dict[str, frozenset[str]] = {}
    same_label, same_players = [], []
    for label, roster in zip(chain(*labels), chain(*rosters), strict=True):
        if not (players := frozenset(filter(None, roster))):
            continue
        if players in label_of:
            same_label.append(label_of[players] == label)
        if label in players_of:
            same_players.append(not players.isdisjoint(players_of[label]))
        label_of[players], players_of[label] = label, players
    return sum(same_label) >= 0.75 * len(same_label) and sum(same_players) >= len(same_players) / 2


def _by_players(rosters: Sequence[Sequence[Roster]]) -> tuple[list[str], list[list[int]]]:
    """A line-up is the earlier team that most of its players were in, unless that is taken."""
    names: list[str] = []
    team_of: dict[str, int] = {}
    members = []
    for lineup in rosters:
        shared = Counter(
            (seat, team_of[name])
            for seat, roster in enumerate(lineup)
            for name in roster
            if name in team_of
        )
        teams: dict[int, int] = {}
        for (seat, team), _ in shared.most_common():
            if seat not in teams and team not in teams.values():
                teams[seat] = team
        for seat, roster in enumerate(lineup):
            if seat not in teams:
                teams[seat] = len(names)
                names.append(as_row(roster))
            team_of |= dict.fromkeys(filter(None, roster), teams[seat])
        members.append([teams[seat] for seat in range(len(lineup))])
    return names, members
