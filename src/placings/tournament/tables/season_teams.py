"""Follow teams from one event of a season to the next."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, permutations
from typing import NamedTuple

from placings.errors import note, without_notes
from placings.ratings.rosters import as_row
from placings.tournament.tables.games import PlayedGame
from placings.tournament.tables.teams import event_teams, labels_last

_SLOT = re.compile(r"(\d|\b\w|^|^(red|blue|home|away|white|black))$", re.IGNORECASE)
_RENAMES = 5  # that get a note


class SeasonTeams(NamedTuple):
    names: list[str]
    players: list[list[str]]  # all who have played for each, those with the most games first
    members: list[list[list[int]]]  # for each game of each event, its teams


class _Side:
    """A team in one event, or over a season."""

    def __init__(self, label: str = "") -> None:
        self.label, self.size = label, 0
        self.games: Counter[str] = Counter()  # for each player
        self.regulars: list[str] = []  # as `choose_regulars` last found them

    def choose_regulars(self) -> None:
        self.regulars = [player for player, _ in self.games.most_common(self.size)]


def season_teams(events: Sequence[Sequence[PlayedGame]], title: str) -> SeasonTeams:
    """A team is known by its name. If sheets give only slots, it is known by its players."""
    labels = {label for games in events for game in games for label in game.labels}
    named = 2 * sum(bool(_SLOT.search(label)) for label in labels) <= len(labels)
    with without_notes():
        within = [event_teams(games, {}, named) for games in events]
    sides = [[_Side(name) for name in teams.names] for teams in within]
    for games, teams, own in zip(events, within, sides, strict=True):
        for game, members in zip(games, teams.members, strict=True):
            for team, roster in zip(members, game.rosters, strict=True):
                own[team].games.update(filter(None, roster))
                own[team].size = max(own[team].size, len(roster))
        for side in own:
            side.choose_regulars()
    by_name = named or (all(teams.labelled for teams in within) and _slots_last(sides))
    if not by_name:
        note(
            f"{title}: `team` does not name the same teams from one event to the next, so they are "
            "known by their players. To be exact, give each team one name in every sheet."
        )
    season: list[_Side] = []
    numbers = _follow(sides, season, by_name, title)
    lobbies = [
        [[own[team] for team in game] for game in teams.members]
        for own, teams in zip(numbers, within, strict=True)
    ]
    names, seen = [], Counter[str]()
    for side in season:
        seen[name := side.label if by_name else as_row(sorted(side.regulars))] += 1
        names.append(name + f" ({seen[name]})" * (seen[name] > 1))
    players = [[player for player, _ in side.games.most_common()] for side in season]
    return SeasonTeams(names, players, lobbies)


def _key(label: str) -> str:
    return " ".join(label.casefold().split())


def _slots_last(events: list[list[_Side]]) -> bool:
    """Whether labels such as `Team 3` come back in later events, with the same players."""
    labels = [[_key(side.label) for side in sides] for sides in events]
    recur = len(events) == 1 or len(set(chain(*labels))) < sum(map(len, labels))
    return recur and labels_last(labels, [[side.regulars for side in sides] for sides in events])


def _follow(
    events: list[list[_Side]], season: list[_Side], by_name: bool, title: str
) -> list[list[int]]:
    """Fill `season`, and give the number in it of each side of each event."""
    named: dict[str, int] = {}
    played_for: dict[str, set[int]] = defaultdict(set)
    regular_in: dict[str, set[int]] = defaultdict(set)
    numbers, renames = [], 0
    for sides in events:
        found = by_players = _by_players(sides, season, played_for, regular_in)
        keys = _keys(sides)
        if by_name:
            found = {at: named[key] for at, key in enumerate(keys) if key in named}
        for at, side in enumerate(sides):
            if at not in found:
                old = by_players.get(at)
                if by_name and old is not None and old not in found.values() and renames < _RENAMES:
                    renames += 1
                    note(
                        f"{title}: {side.label!r} has the players of {season[old].label!r}, but is "
                        "counted apart. If it is the same team, give it one name in every sheet."
                    )
                found[at] = len(season)
                named[keys[at]] = len(season)
                season.append(_Side(side.label))
            team = season[found[at]]
            team.games.update(side.games)
            team.size = max(team.size, side.size)
            for player in side.games:
                played_for[player].add(found[at])
            for player in team.regulars:
                regular_in[player].remove(found[at])
            team.choose_regulars()
            for player in team.regulars:
                regular_in[player].add(found[at])
        numbers.append([found[at] for at in range(len(sides))])
    return numbers


def _keys(sides: list[_Side]) -> list[str]:
    """Capitals and spaces do not tell teams apart, unless both play. A player's id is exact."""
    loose = Counter(_key(side.label) for side in sides)
    return [
        side.label if side.label in side.games or loose[_key(side.label)] > 1 else _key(side.label)
        for side in sides
    ]


def _by_players(
    sides: list[_Side],
    season: list[_Side],
    played_for: dict[str, set[int]],
    regular_in: dict[str, set[int]],
) -> dict[int, int]:
    """A side is the team that half of it or more has played for, one of its regulars among them."""
    claims = []
    for at, side in enumerate(sides):
        line_up = side.regulars
        if len(line_up) <= 2:
            likely = [regular_in[player] for player in line_up]
        else:
            # Half is two or more. Where line-ups keep changing, each player has had hundreds of
            # teams, and few of those have had a second of these players.
            likely = [
                regular_in[one] & played_for[other] for one, other in permutations(line_up, 2)
            ]
        for team in set[int]().union(*likely):
            games = [season[team].games[player] for player in line_up]
            shared = len(games) - games.count(0)
            if 2 * shared >= len(line_up):
                regulars = len({*line_up} & {*season[team].regulars})
                claims.append((-regulars, -shared, -sum(games), at, team))
    found: dict[int, int] = {}
    taken = set()
    for *_, at, team in sorted(claims):
        if at not in found and team not in taken:
            found[at] = team
            taken.add(team)
    return found
