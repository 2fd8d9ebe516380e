"""Refuse an event in which one team goes by two names, and so would count as two."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations
from statistics import median

from placings.errors import count, some
from placings.tournament.tables.games import LIST_THE_TEAMS, Misfit, PlayedGame
from placings.tournament.tables.teams import EventTeams

# By difflib's ratio. The lower is that of one slip in four letters, for names of one length.
_ALIKE, _ALIKE_IN_LENGTH = 0.8, 0.75
_FAR_FEWER = 5  # a judgement: in a league that is played at leisure, some are half as far
_SAME_LOBBY = 0.75  # the share of its other teams that a game has in common with one before
_TAG = re.compile(r"\d+|\b[^\W\d]{1,2}\b")  # as in Team 3 and Owls B
Pair = tuple[int, int]


class Names:
    """The teams of some games, and which of them may be one."""

    def __init__(self, games: Sequence[PlayedGame], teams: EventTeams) -> None:
        self._games, self._teams = games, teams
        self._members = teams.members[: len(games)]
        self._played: dict[int, list[int]] = defaultdict(list)  # for each team, its games
        for game, members in enumerate(self._members):
            for team in members:
                self._played[team].append(game)

    def check_lobbies(self) -> None:
        """For larger lobbies: one name takes the place of another that is much like it."""
        self._refuse_near(self._swaps())

    def check_round_robin(self) -> None:
        """A team has far fewer games than most, and a name much like another's; or the same."""
        teams = range(len(self._teams.names))
        self._refuse_near(pair for pair in combinations(teams, 2) if self._likeness(pair) == 1)
        rare = self._with_fewer_games(by_a_factor=2)
        self._refuse_near((team, other) for team in rare for other in teams if other != team)

    def latecomers(self) -> list[str]:
        """Teams of a round robin that are not listed, and have hardly played while most have."""
        rare = self._with_fewer_games(by_a_factor=_FAR_FEWER)
        return [self._teams.names[team] for team in rare if team not in self._teams.seeds]

    def check_knockout(self) -> None:
        """A team comes in late, with a name much like that of one which does not play on."""
        first = {team: games[0] for team, games in self._played.items()}
        self._refuse_near(
            (team, other)
            for team, game in first.items()
            if any(first[rival] < game for rival in self._members[game])
            for other, games in self._played.items()
            if games[-1] < game
        )

    def check_listed(self) -> None:
        """A team is not on the list, and one much like it has not played."""
        listed = set(self._teams.seeds)
        absent, unlisted = listed.difference(self._played), set(self._played) - listed
        self._refuse_near((team, other) for team in sorted(unlisted) for other in sorted(absent))

    def check_number(self, room: int, where: str) -> None:
        """More teams have played than there is room for."""
        if len(self._played) <= room:
            return
        names, message = self._teams.names, f"{where} {count(room, 'team')}"
        message = f"{message}, but the log has {len(self._played):,}."
        apart = [pair for pair in combinations(self._played, 2) if not self._have_met(*pair)]
        apart = [pair for pair in apart if not set(self._teams.seeds).issuperset(pair)]
        pairs = [pair for pair in apart if self._are_alike(*pair)] or list(self._swaps())
        if pairs:
            raise Misfit(
                f"{message} {self._in_words(max(pairs, key=self._likeness))} Give a team one name "
                "in every game, and a replacement the name of the team that it replaces."
            )
        # Teams of one group play the same games, so a name that came or went has few like it.
        alike = Counter(map(tuple, self._played.values()))
        odd = [t for t, games in self._played.items() if alike[tuple(games)] == min(alike.values())]
        raise Misfit(
            f"{message} Look first at {some([repr(names[team]) for team in odd])}. Give a team one "
            "name in every game, or give a format for so many teams."
        )

    def _with_fewer_games(self, by_a_factor: int) -> list[int]:
        """Than the median team."""
        usual = median(map(len, self._played.values())) if self._played else 0
        return [team for team, games in self._played.items() if by_a_factor * len(games) <= usual]

    def _swaps(self) -> Iterator[Pair]:
        """A team that is new to a lobby, and one that is missing from it."""
        latest: dict[int, int] = {}
        for game, members in enumerate(self._members):
            earlier = Counter(latest[team] for team in members if team in latest)
            for before, shared in earlier.most_common(1):
                if shared >= max(2, _SAME_LOBBY * (len(members) - 1)):
                    now, then = set(members), set(self._members[before])
                    swaps = ((new, old) for new in sorted(now - then) for old in sorted(then - now))
                    yield from (pair for pair in swaps if not self._have_met(*pair))
            latest |= dict.fromkeys(members, game)

    def _refuse_near(self, pairs: Iterator[Pair]) -> None:
        listed = set(self._teams.seeds)
        for pair in pairs:
            if not listed.issuperset(pair) and self._are_alike(*pair) and not self._have_met(*pair):
                raise Misfit(
                    f"{self._in_words(pair)} If they are one team, spell it one way. If they are "
                    f"two, {LIST_THE_TEAMS}."
                )

    def _have_met(self, one: int, other: int) -> bool:
        return not set(self._played.get(one, ())).isdisjoint(self._played.get(other, ()))

    def _likeness(self, pair: Pair) -> float:
        one, other = (_letters(self._teams.names[team]) for team in pair)
        return SequenceMatcher(None, one, other).ratio()

    def _are_alike(self, one: int, other: int) -> bool:
        names = [self._teams.names[team].casefold() for team in (one, other)]
        tags = [_TAG.findall(name) for name in names]
        if all(tags) and tags[0] != tags[1]:  # a number or a letter is there to tell them apart
            return False
        shorter, longer = sorted((set(name.split()) for name in names), key=len)
        least = _ALIKE_IN_LENGTH if len(names[0]) == len(names[1]) else _ALIKE
        is_alike = shorter < longer or self._likeness((one, other)) >= least  # Owls, and Team Owls
        return self._teams.labelled and is_alike

    def _in_words(self, pair: Pair) -> str:
        """The name with fewer games first, as that is more likely the slip."""
        played = {team: self._played.get(team, []) for team in pair}
        rare, usual = sorted(pair, key=lambda team: len(played[team]) or len(self._games) + 1)
        matches = [repr(self._games[game].match) for game in played[rare]]
        names = self._teams.names
        return (
            f"{names[rare]!r} plays only in match{'es' * (len(matches) > 1)} {some(matches)}, and "
            f"never with {names[usual]!r}. Did you mean {names[usual]!r}?"
        )


def _letters(name: str) -> str:
    """Without capitals, accents, spaces and stops. A name of symbols alone stays as it is."""
    return re.sub(r"\W", "", unicodedata.normalize("NFKD", name).casefold()) or name
