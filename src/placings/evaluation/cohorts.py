"""The three set-ups of Dehpanah et al. (2021): all matches, the best players, the frequent."""

from dataclasses import dataclass, fields

import numpy as np

from placings.kernels import Floats, Ints
from placings.log import MatchLog
from placings.systems.settings import check_whole

COHORTS = ("all", "best", "frequent")


@dataclass(frozen=True)
class Cohorts:
    """Who belongs to a cohort. Its score covers as many first matches as its threshold."""

    best_players: int = 1000  # `best` is this many by final rating,
    best_matches: int = 10  # among those with more matches than this
    frequent_matches: int = 100  # `frequent` is those with more than this

    def __post_init__(self) -> None:
        for field in fields(self):
            check_whole(field.name, getattr(self, field.name), 1)

    def _threshold(self, cohort: str) -> int:
        return self.best_matches if cohort == "best" else self.frequent_matches

    def _members(self, cohort: str, log: MatchLog, final: Floats | None) -> Ints:
        """The players of `best`, by their `final` ratings, or those of `frequent`."""
        played = np.bincount(log.player, minlength=log.players.height)
        players = np.flatnonzero(played > self._threshold(cohort))
        if final is None or len(players) <= self.best_players:
            return players
        # Players level with the last one are all in, so that names decide nothing.
        ratings = np.nan_to_num(final[players], nan=-np.inf)
        return np.asarray(players[ratings >= np.sort(ratings)[-self.best_players]])


def earlier_matches(log: MatchLog) -> Ints:
    """For each row, how many matches its player had played before."""
    order = np.argsort(log.player, kind="stable")
    played = np.bincount(log.player)
    earlier = np.empty(len(order), np.int32)
    earlier[order] = np.arange(len(order)) - np.repeat(np.cumsum(played) - played, played)
    return earlier
