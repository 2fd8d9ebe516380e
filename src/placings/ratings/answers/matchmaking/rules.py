"""What a ticket accepts. Each rule is strict at first, and gives way as the ticket waits.

The rules go by a ticket's urgency: the share of `max_wait` that it has waited, from 0 to 1.
"""

from dataclasses import dataclass

import numpy as np

from placings import checks
from placings.errors import PlacingsError
from placings.forecast.pairs import PROBIT, Forecast
from placings.kernels import Floats, Ints
from placings.log.limits import LARGEST
from placings.ratings.answers.predict import MOST_TEAMS

MOST_SQUAD = 100  # far above real use, so that a mistake is refused at once
_LONGEST_WAIT = 1e9  # seconds, which is over thirty years
# These are judgements, whose effect benchmarks/matchmaking.py shows.
_GAP = 0.4  # in log-odds, the gap that a ticket accepts at once: a lead that wins 60% of games
_WIDENING = 3.0  # what it adds to that when it has waited half of `max_wait`
# By how many players teams' largest parties may differ at half of `max_wait`. Of the values that
# the benchmark tries, it is the largest that keeps unlike parties to 1% of lobbies of 5 v 5.
_MISMATCH = 4.0
# The urgency after which a lobby may lose teams. A judgement: half the wait is for a full lobby.
_SHORT_FROM = 0.5


@dataclass(frozen=True)
class Rules:
    """The settings of `Ratings.matchmake`."""

    teams: int
    squad: int
    min_teams: int | None
    gap: float | None
    max_wait: float
    max_ping: float | None

    def urgency(self, waited: Floats) -> Floats:
        if self.max_wait == 0:
            return np.ones(len(waited))
        return np.minimum(waited, self.max_wait) / self.max_wait

    def accepted_gap(self, urgency: Floats, luck: float) -> Floats:
        """The most by which the ratings of the tickets in its lobby may differ."""
        at_once = _GAP * luck if self.gap is None else self.gap
        return _widened(at_once, _WIDENING * luck, urgency)

    def accepted_ping(self, urgency: Floats, nearest: Floats) -> Floats:
        """The highest ping. It starts from `max_ping`, or else from the ticket's lowest."""
        at_once = nearest if self.max_ping is None else self.max_ping
        return _widened(at_once, at_once, urgency)

    def mismatch_urgencies(self) -> Floats:
        """For each difference in size between teams' largest parties, when it is accepted."""
        mismatch = np.arange(self.squad)
        return mismatch / (mismatch + _MISMATCH)  # the inverse of `_widened`

    def accepted_mismatch(self, urgency: Floats) -> Ints:
        return np.searchsorted(self.mismatch_urgencies(), urgency, "right") - 1

    def fewest_teams(self, urgency: Floats) -> Ints:
        """A lobby may lose one team after another, in even steps. The last step is short teams."""
        spare = 0 if self.min_teams is None else self.teams - self.min_teams
        steps = np.floor((spare + 1) * (urgency - _SHORT_FROM) / (1 - _SHORT_FROM))
        return np.asarray(self.teams - np.clip(steps, 0, spare), np.int64)

    def accepts_short_teams(self, urgency: Floats) -> Ints:
        return np.asarray((urgency == 1) & (self.min_teams is not None), np.int64)


def checked_rules(
    teams: int,
    squad: int,
    min_teams: int | None,
    gap: float | None,
    max_wait: float,
    max_ping: float | None,
) -> Rules:
    rules = Rules(
        teams=checks.whole("teams", teams, 2, MOST_TEAMS),
        squad=checks.whole("squad", squad, 1, MOST_SQUAD),
        min_teams=None if min_teams is None else checks.whole("min_teams", min_teams, 2),
        gap=None if gap is None else checks.number("gap", gap, 0, LARGEST),
        max_wait=checks.number("max_wait", max_wait, 0, _LONGEST_WAIT),
        max_ping=None if max_ping is None else checks.number("max_ping", max_ping, 0, LARGEST),
    )
    if rules.min_teams is not None and rules.min_teams > rules.teams:
        raise PlacingsError(
            f"min_teams is {min_teams}, but a full lobby has {teams} teams. "
            "Lower min_teams, or raise teams."
        )
    return rules


def _widened(at_once: Floats | float, by_half_time: Floats | float, urgency: Floats) -> Floats:
    """A limit that has grown by `by_half_time` at half of `max_wait`, and is gone at its end."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(urgency < 1, at_once + by_half_time * urgency / (1 - urgency), np.inf)


def luck_of(alone: Forecast) -> float:
    """The lead in rating that gives odds of e to 1. It is the scale of the rules on ratings."""
    if not len(alone.noise):
        return 1.0
    scatter = np.sqrt(2 * np.median(alone.noise))
    # A setting is above 1 / LARGEST, so this is finite.
    return float(scatter / (PROBIT if alone.model.normal else 1) / alone.model.sharpness)


def party_ratings(rating: Floats, start: Ints, luck: float) -> Floats:
    """The rating at which each party is placed. Its players are those from one `start` to the next.

    A player's odds of winning go with exp(rating / luck), as in Bradley and Terry's model. A party
    gets the rating that has the mean of its players' odds. Friends who are alike stay near their
    mean, and no friend, however weak, takes the best of n down by more than luck × ln(n).
    """
    first, size = start[:-1], np.diff(start)
    best = np.maximum.reduceat(rating, first)
    odds_against_best = np.exp((rating - np.repeat(best, size)) / luck)
    return np.asarray(best + luck * np.log(np.add.reduceat(odds_against_best, first) / size))
