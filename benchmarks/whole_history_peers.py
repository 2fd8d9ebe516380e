"""kickscore and trueskillthroughtime, each behind the two methods that `whole_history.py` calls.

`learn` takes further matches and solves the past again. `forecast` takes lineups, which hold no
results, and gives a number for each team: its chance to win if there are two sides and they do not
draw, or else its strength. Both packages measure skill in units of a player's luck in one match.
"""

import math
import sys
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import kickscore
import numpy as np
import trueskillthroughtime as ttt
from scipy.special import ndtr

import placings
from benchmarks.lobbies import as_lists

Settings = dict[str, float]
HOME = " home"  # a further member of the home side; names are trimmed, so no player is called this
YEAR = 365.25


class Lineup(NamedTuple):
    """All that may be known of a match before it is played."""

    day: float
    teams: list[list[str]]


def lineups_of(log: placings.MatchLog) -> list[Lineup]:
    lineups = [
        Lineup(day, teams) for day, (teams, _) in zip(log.day.tolist(), as_lists(log), strict=True)
    ]
    if "home" in log.teams:
        teams = [team for lineup in lineups for team in lineup.teams]
        for number in np.flatnonzero(log.teams["home"]):
            teams[number].append(HOME)
    return lineups


def results_of(log: placings.MatchLog) -> list[tuple[Lineup, list[float]]]:
    """Each match with its teams in finishing order, and their places."""
    results = []
    for lineup, places in zip(
        lineups_of(log), np.split(log.place, log.team_start[1:-1]), strict=True
    ):
        order = np.argsort(places)
        results.append(
            (Lineup(lineup.day, [lineup.teams[i] for i in order]), places[order].tolist())
        )
    return results


def has_ties(log: placings.MatchLog) -> bool:
    return any(len(set(places)) < len(places) for _, places in as_lists(log))


def has_short_teams(log: placings.MatchLog) -> bool:
    return any(len({len(team) for team in teams}) > 1 for teams, _ in as_lists(log))


class Kickscore:
    """Skill is a level, plus a random walk, plus form that fades: the parts that our model has."""

    # A solution runs to the package's own tolerance. In tuning, a setting starts from the solution
    # of the best one so far, and gets only a few passes. Both counts are divided by the damping.
    most_passes = 100
    tuning_passes = 5

    def __init__(self, settings: Settings, first_day: float) -> None:
        self.draws = "margin" in settings
        self.model = (
            kickscore.TernaryModel(settings["margin"]) if self.draws else kickscore.BinaryModel()
        )
        kernels = kickscore.kernel
        skill = kernels.Wiener(settings["drift"] ** 2 / YEAR, first_day, settings["level"] ** 2)
        form = kernels.Exponential(settings["form"] ** 2, settings["form_days"])
        self.kernel = _with_cached_matrices(skill + form)
        self.model.add_item(HOME, kernels.Constant(1.0))
        self.damping = 1.0

    @staticmethod
    def first_guess(log: placings.MatchLog) -> Settings:
        """The deviations of the three parts, the drift's over a year; and the draws' margin."""
        scale = 2 / log.largest[1]  # a team is the sum of its members
        settings = {"level": 0.6 * scale, "drift": 0.15 * scale, "form": 0.2 * scale}
        return settings | {"form_days": 100.0} | ({"margin": 0.4} if has_ties(log) else {})

    @classmethod
    def loss_on(cls, log: placings.MatchLog) -> Callable[[Settings], float]:
        """Minus the package's own log marginal likelihood, for each match."""
        results, best, lowest = results_of(log), None, math.inf

        def loss(settings: Settings) -> float:
            nonlocal best, lowest
            peer = cls(settings, log.day[0])
            peer._observe(results)
            if best is None:
                peer._solve(cls.most_passes)
            else:
                peer._start_from(best)
                peer._solve(cls.tuning_passes)
            found = -peer.model.log_likelihood / len(log)
            if found < lowest:
                best, lowest = peer, found
            return found

        return loss

    def learn(self, log: placings.MatchLog) -> None:
        self._observe(results_of(log))
        # New matches are first given the ratings that the earlier ones imply.
        self._update_players()
        if not self._solve(self.most_passes):
            print("kickscore stopped short of its tolerance", file=sys.stderr)

    def forecast(self, lineups: list[Lineup]) -> list[float]:
        chances = []
        for lineup in lineups:
            self._add_players(lineup)
            win, *_, loss = self.model.probabilities(*lineup.teams, t=lineup.day)
            chances += [win / (win + loss), loss / (win + loss)]
        return chances

    def _add_players(self, lineup: Lineup) -> None:
        for team in lineup.teams:
            for name in team:
                if name not in self.model.item:
                    self.model.add_item(name, self.kernel)

    def _observe(self, results: list[tuple[Lineup, list[float]]]) -> None:
        for lineup, places in results:
            self._add_players(lineup)
            tie = {"tie": places[0] == places[1]} if self.draws else {}
            self.model.observe(*lineup.teams, t=lineup.day, **tie)
            # All players of a match move at once, so undamped passes overshoot, and teams diverge.
            self.damping = min(self.damping, 1.8 / sum(map(len, lineup.teams)))

    def _start_from(self, other: "Kickscore") -> None:
        """Take over what each match says of its players, from a solution of the same matches."""
        for name, item in self.model.item.items():
            item.fitter.allocate()
            item.fitter.xs[:] = other.model.item[name].fitter.xs
            item.fitter.ns[:] = other.model.item[name].fitter.ns
        self._update_players()

    def _update_players(self) -> None:
        for item in self.model.item.values():
            item.fitter.allocate()
            item.fitter.fit()

    def _solve(self, passes: int) -> bool:
        return self.model.fit(lr=self.damping, max_iter=round(passes / self.damping))


def _with_cached_matrices(kernel: kickscore.kernel.Kernel) -> kickscore.kernel.Kernel:
    """The package builds these anew for each player of each match, which would slow tuning."""
    transition, noise = kernel.transition, kernel.noise_cov
    transition_over = cache(lambda days: transition(0, days))
    noise_over = cache(lambda days: noise(0, days))
    kernel.transition = lambda earlier, later: transition_over(later - earlier)
    kernel.noise_cov = lambda earlier, later: noise_over(later - earlier)
    kernel.state_mean, kernel.state_cov = cache(kernel.state_mean), cache(kernel.state_cov)
    return kernel


_truncate = ttt.trunc


def _truncate_in_the_exact_tail(
    lead: float, spread: float, margin: float, tie: bool
) -> tuple[float, float]:
    """The package fails on f1, where a tie of far unequal drivers subtracts two chances near 1.

    A tie is symmetric, so its mirror image gives the same answer from two chances near 0.
    """
    if tie and lead < 0:
        mean, deviation = _truncate(-lead, spread, margin, tie)
        return -mean, deviation
    return _truncate(lead, spread, margin, tie)


ttt.trunc = _truncate_in_the_exact_tail


class ThroughTime:
    """TrueSkill Through Time, with days for its clock."""

    # Passes over the past, each backwards and forwards: at first, and after a further block.
    # On football, 15 and 4 passes gain 0.0003 in `log_loss`, and nothing in `pairwise`.
    first_passes = 5
    later_passes = 2

    def __init__(self, settings: Settings) -> None:
        prior = ttt.Gaussian(settings.get("mu", 0.0), settings["sigma"])
        self.player = ttt.Player(prior, gamma=settings["gamma"])
        self.home = ttt.Player(ttt.Gaussian(0.0, 1.0), beta=0.0, gamma=0.0)
        draw_odds = settings.get("draw_odds", 0.0)
        self.history = ttt.History([], p_draw=draw_odds / (1 + draw_odds))
        self.history.time = True
        self.latest: dict[str, tuple[float, ttt.Gaussian]] = {}  # a player's last day, and skill

    @staticmethod
    def first_guess(log: placings.MatchLog) -> Settings:
        """A team is the sum of its members, so `mu` is what a missing one costs."""
        settings = {"sigma": 0.7, "gamma": 0.015}
        if has_ties(log):
            settings["draw_odds"] = 0.4 if log.largest[0] == 2 else 0.02
        if has_short_teams(log):
            settings["mu"] = 0.5
        return settings

    @classmethod
    def log_evidence(cls, settings: Settings, log: placings.MatchLog) -> float:
        """The package's own measure of fit, after its first, forward pass."""
        peer = cls(settings)
        peer._append(log)
        return peer.history.log_evidence()

    @classmethod
    def forward_forecasts(cls, settings: Settings, log: placings.MatchLog) -> list[float]:
        """Each match as the package's first, forward pass expects it, from earlier times only."""
        peer = cls(settings)
        peer._append(log)
        skills = {batch.time: batch.skills for batch in peer.history.batches}
        forecasts = []
        for day, teams in lineups_of(log):
            forecasts += peer._expect(
                teams, {name: skills[day][name].forward for team in teams for name in team}
            )
        return forecasts

    def learn(self, log: placings.MatchLog) -> None:
        passes = self.later_passes if self.latest else self.first_passes
        self._append(log)
        self.history.convergence(iterations=passes, verbose=False)
        self.latest = {name: curve[-1] for name, curve in self.history.learning_curves().items()}

    def forecast(self, lineups: list[Lineup]) -> list[float]:
        forecasts = []
        for day, teams in lineups:
            forecasts += self._expect(
                teams, {name: self._skill(name, day) for team in teams for name in team}
            )
        return forecasts

    def _prior_of(self, name: str) -> ttt.Player:
        return self.home if name == HOME else self.player

    def _skill(self, name: str, day: float) -> ttt.Gaussian:
        player = self._prior_of(name)
        if name not in self.latest:
            return player.prior
        last_day, skill = self.latest[name]
        return skill.forget(player.gamma, day - last_day)

    def _expect(self, teams: list[list[str]], skills: dict[str, ttt.Gaussian]) -> list[float]:
        strengths = [sum(skills[name].mu for name in team) for team in teams]
        if len(teams) > 2:
            return strengths
        luck = sum(self._prior_of(name).beta ** 2 for name in skills)
        spread = math.sqrt(luck + sum(skill.sigma**2 for skill in skills.values()))
        margin = ttt.compute_margin(self.history.p_draw, math.sqrt(luck))
        lead = strengths[0] - strengths[1]
        win, loss = ndtr((lead - margin) / spread), ndtr((-lead - margin) / spread)
        return [win / (win + loss), loss / (win + loss)]

    def _append(self, log: placings.MatchLog) -> None:
        """Go on with the forward pass. The package has no call for that, and would start anew."""
        history, results = self.history, results_of(log)
        for name in [HOME, *log.players["player"]]:
            if name not in history.agents:
                history.agents[name] = ttt.Agent(self._prior_of(name), ttt.Ninf, -math.inf)
        for name, (_, skill) in self.latest.items():
            history.agents[name].message = skill
        history.size = len(results)
        # Teams must stand in finishing order: in any other, version 1.1.0 can hand the result of
        # one team of a lobby to another.
        teams = [lineup.teams for lineup, _ in results]
        scores = [[-place for place in places] for _, places in results]
        history.trueskill(teams, scores, log.day.tolist(), [])
