"""Work out a real stage's groups from who has shared a lobby."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from placings.tournament.stage import Stage


class Schedule:
    """The lobbies of one stage that have met so far. A group is known by the lobbies it was in."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._meeting = list(combinations(range(stage.groups), stage.groups_per_lobby))
        self.first_teams: dict[int, list[int]] = {}  # for each lobby, those of its first game
        self.lobbies_of: dict[int, frozenset[int]] = defaultdict(frozenset)  # for each team
        self.largest = 0  # the most teams in one game

    def add(self, teams: Sequence[int]) -> int | None:
        """The number of the lobby that a game of `teams` belongs to. None if it fits none."""
        lobby = self._lobby_of(teams)
        if lobby is not None:
            self.first_teams.setdefault(lobby, list(teams))
            self.largest = max(self.largest, len(teams))
            for team in sorted(teams):
                self.lobbies_of[team] |= {lobby}
        return lobby

    @property
    def full(self) -> bool:
        return len(self.first_teams) == len(self._meeting)

    @property
    def groups_seen(self) -> int:
        """How many of the groups have played."""
        return len({group for lobby in self.first_teams for group in self._meeting[lobby]})

    def _lobby_of(self, teams: Sequence[int]) -> int | None:
        if len(self._meeting) == 1:
            return 0
        shared = Counter(lobby for team in teams for lobby in self.lobbies_of.get(team, ()))
        together = self._stage.groups_per_lobby
        if together == 1 and shared:
            return next(iter(shared)) if len(shared) == 1 else None
        # Two different lobbies differ by a whole group, so less than half of one is stand-ins.
        for lobby, same in shared.most_common(1):
            if len(teams) - same < len(teams) / together / 2:
                return lobby
        if self.full:
            return None
        pasts, size = self._pasts(), len(teams) / together
        present = Counter(self.lobbies_of.get(team, frozenset()) for team in teams)

        def misfit(lobby: int) -> float:
            expected = Counter(pasts[group] for group in self._meeting[lobby])
            return sum(abs(present[past] - size * expected[past]) for past in present | expected)

        best = min((n for n in range(len(self._meeting)) if n not in self.first_teams), key=misfit)
        return best if misfit(best) <= size else None

    def _pasts(self) -> list[frozenset[int]]:
        return [
            frozenset(lobby for lobby in self.first_teams if group in self._meeting[lobby])
            for group in range(self._stage.groups)
        ]

    def groups(self, entered: Sequence[int]) -> list[list[int]]:
        """Each group's teams. Those of `entered` that have not played fill groups that have not.

        Groups that have only ever met together cannot be told apart yet, and are split evenly.
        """
        pasts = self._pasts()
        groups: list[list[int]] = [[] for _ in pasts]
        for team in [*self.lobbies_of, *(team for team in entered if team not in self.lobbies_of)]:
            own = self.lobbies_of.get(team, frozenset())
            fits = [(len(own ^ past), len(groups[n]), n) for n, past in enumerate(pasts)]
            distance, _, nearest = min(fits)
            if team in entered and (own or not distance):
                groups[nearest].append(team)
        return groups


class PairSchedule(Schedule):
    """For a round robin of two-sided games, where each team is a group and needs no finding."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._lobbies = {pair: lobby for lobby, pair in enumerate(self._meeting)}
        self.lobbies_of |= dict.fromkeys(range(stage.groups), frozenset())

    def _lobby_of(self, teams: Sequence[int]) -> int | None:
        return self._lobbies.get(tuple(sorted(teams)))

    def groups(self, entered: Sequence[int]) -> list[list[int]]:
        return [[team] for team in range(self._stage.groups)]
