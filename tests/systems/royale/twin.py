"""The model of docs/reference/model.md with dense matrices, and derivatives by finite differences.

A match is a list of teams in finishing order, has a mode, and may be a draw if the teams are two.
There are no times, so a player's k-th match is on their day k. There are no great upsets either.
"""

import math
from functools import partial

import numpy as np
from scipy.optimize import brentq

SCALE = 400 / math.log(10)


def log_likelihood(system, strengths):
    """Of teams that finish in this order. The teams are the last axis."""

    def picks(x):
        return (x - np.logaddexp.accumulate(x[..., ::-1], axis=-1)[..., ::-1]).sum(axis=-1)

    x = strengths / SCALE
    return system.places * (system.race * picks(x) + (1 - system.race) * picks(-x[..., ::-1]))


def duel_log_likelihood(system, strengths, drawn, propensity):
    """Davidson's, less ln ν for a draw: that moves no rating, and ν may be 0."""
    first, second = np.moveaxis(np.exp((strengths - strengths.mean()) / SCALE), -1, 0)
    between = np.sqrt(first * second)
    total = first + propensity * between + second
    return system.places * np.log((between if drawn else first) / total)


class Tally:
    """The draws and decisions of the matches so far, which give ν."""

    def __init__(self):
        self.draws = self.decisions = 0.0

    def propensity(self):
        return self.draws / (self.decisions + 1.5)

    def count(self, strength, variance, drawn):
        g = 1 / math.sqrt(1 + 3 * variance.sum() / (math.pi * SCALE) ** 2)
        ahead = 1 / (1 + math.exp(-g * (strength[0] - strength[1]) / SCALE))
        self.draws = 0.999 * self.draws + drawn
        self.decisions = 0.999 * self.decisions + (not drawn) * math.sqrt(ahead * (1 - ahead))


def derivatives(likelihood, strengths):
    """Each team's gradient and curvature."""
    nudges = 0.25 * np.eye(len(strengths))
    up, mid, down = (likelihood(strengths + sign * nudges) for sign in (1, 0, -1))
    return (up - down) / 0.5, (2 * mid - up - down) / 0.0625


def step_together(gradient, curvature, variance):
    """Each team's step and narrowing."""
    curvature = curvature * len(gradient) / (len(gradient) - 1)
    g, h = gradient / (1 + variance * curvature), curvature / (1 + variance * curvature)
    return g - h * g.sum() / h.sum(), h * (1 - h / h.sum())


def team_steps(system, strength, variance, drawn, tally):
    """Each team's step and narrowing. A match of two then goes into the `tally`."""
    if len(strength) > 2:
        return step_together(*derivatives(partial(log_likelihood, system), strength), variance)
    likelihood = partial(duel_log_likelihood, system, drawn=drawn, propensity=tally.propensity())
    tally.count(strength, variance, drawn)

    def at(lead):
        gradient, curvature = derivatives(likelihood, np.array([lead, 0.0]))
        return gradient[0], curvature[0]

    lead, doubt = strength[0] - strength[1], variance.sum()
    likeliest = brentq(lambda x: at(x)[0] - (x - lead) / doubt, -1e4, 1e4, xtol=1e-9)
    narrowing = 1 / (doubt + 1 / at(likeliest)[1])
    return np.array([1, -1]) * (likeliest - lead) / doubt, np.full(2, narrowing)


class Rows:
    """Every seat of every match, and what the prior says of them."""

    def __init__(self, system, matches):
        self.system = system
        self.drawn = [drawn for *_, drawn in matches]
        seats = [
            (number, place, player, mode)
            for number, (teams, mode, _) in enumerate(matches)
            for place, team in enumerate(teams)
            for player in team
        ]
        self.match, self.team, self.player, mode = map(np.array, zip(*seats, strict=True))
        self.same = self.player[:, None] == self.player
        played = np.tril(self.same, -1).sum(axis=1)
        self.new, self.first = played == 0, self.same.argmax(axis=1)
        self.practice = system.growth * played / (played + system.growth_matches)

        apart, both = np.abs(played[:, None] - played), np.minimum(played[:, None], played)
        skill = system.deviation**2 + both * (system.churn**2 + system.drift**2 / 365.25)
        self.own = self.same * (skill + system.form**2 * np.exp(-apart / system.form_days))
        self.offsets = np.zeros_like(self.own)
        if system.context:
            fading = system.context_spread[0] ** 2 * np.exp(
                -self._apart_in(mode) / system.context_days[0]
            )
            self.offsets = (self.same & (mode[:, None] == mode)) * fading
        self.turnover = self._turnover()[self.match[self.first]]

    def _apart_in(self, mode):
        uses = np.tril(self.same & (mode[:, None] == mode), -1).sum(axis=1)
        return np.abs(uses[:, None] - uses)

    def of_match(self):
        return [np.flatnonzero(self.match == number) for number in range(self.match[-1] + 1)]

    def _turnover(self):
        """How often the pool has been replaced by each match."""
        arrival, seniorities, steps = {}, [], []
        for rows in self.of_match():
            known = [arrival[name] for name in self.player[rows] if name in arrival]
            if known:
                seniorities.append(len(arrival) - np.mean(known))
            new = self.player[rows][self.new[rows]]
            steps.append(len(new) / (2 * np.mean(seniorities) + 1) if known else 0)
            arrival |= dict.fromkeys(new, len(arrival) + (len(new) - 1) / 2)
        return np.cumsum(steps)

    def expected(self, rating):
        """Each row's prior mean less the newcomers' mean, given the ratings that lobbies find."""
        system, levels, company = self.system, [], np.zeros(len(rating))
        for rows in self.of_match():
            known = rows[~self.new[rows]]
            if len(known):
                levels.append(rating[known].mean())
                company[rows] = system.lobby * (levels[-1] - np.mean(levels))
                for row in rows:
                    if len(mates := known[self.team[known] == self.team[row]]):
                        company[row] += system.mates * (rating[mates].mean() - levels[-1])
        return system.start + system.progress * self.turnover + company[self.first] + self.practice

    def steps(self, rows, mean, variance, tally):
        """The step and the narrowing of each seat of one match."""
        team, size = self.team[rows], np.bincount(self.team[rows])
        strength = np.bincount(team, mean) / size - self.system.short * np.log2(size.max() / size)
        doubt, drawn = np.bincount(team, variance) / size**2, self.drawn[self.match[rows[0]]]
        step, narrowing = team_steps(self.system, strength, doubt, drawn, tally)
        return (step / size)[team], (narrowing / size**2)[team]


def _posterior(mean, covariance, precision, weighted):
    gain = np.linalg.inv(np.eye(len(mean)) + covariance * precision)
    return gain @ (mean + covariance @ weighted), (gain @ covariance).diagonal()


def _site(mean, variance, step, narrowing):
    precision = narrowing / (1 - variance * narrowing)
    return precision, step / (1 - variance * narrowing) + precision * mean


def smooth(system, matches, rounds=150):
    """The rows' players, ratings and variances, by expectation propagation on the whole prior."""
    rows = Rows(system, matches)
    shared = system.intake**2 * np.minimum(rows.turnover[:, None], rows.turnover)
    sites, offset_sites = np.zeros((2, 2, len(rows.player)))
    found = np.full(len(rows.player), system.start)

    def cavity(mean, covariance, sites):
        mean, variance = _posterior(mean, covariance, *sites)
        left = 1 - variance * sites[0]
        return (mean - variance * sites[1]) / left, variance / left

    for _ in range(rounds):
        found, variance = cavity(rows.expected(found), rows.own + shared, sites)
        offset, spread = cavity(0 * found, rows.offsets, offset_sites)
        tally = Tally()
        for seats in rows.of_match():
            steps = rows.steps(seats, (found + offset)[seats], (variance + spread)[seats], tally)
            sites[:, seats] = _site(found[seats], variance[seats], *steps)
            offset_sites[:, seats] = _site(offset[seats], spread[seats], *steps)
    return rows.player, *_posterior(rows.expected(found), rows.own + shared, *sites)


def filter_(system, matches):
    """The same from each row's own match and the earlier ones, with no offsets."""
    rows = Rows(system, matches)
    sites = np.zeros((2, len(rows.player)))
    found, entry, doubt, rating, variance = np.zeros((5, len(rows.player)))
    untested = dict.fromkeys(rows.player, 1.0)
    m = m_variance = turnover = 0.0
    tally = Tally()
    for seats in rows.of_match():

        def beliefs():
            covariance = rows.own + rows.same * doubt[rows.first]
            return _posterior(rows.expected(found) + entry[rows.first], covariance, *sites)

        if len(new := seats[rows.new[seats]]):
            m_variance += system.intake**2 * (rows.turnover[new[0]] - turnover)
            turnover, entry[new], doubt[new] = rows.turnover[new[0]], m, m_variance
        found[seats] = beliefs()[0][seats]  # the known players, by whom the new are then placed
        mean, before = (each[seats] for each in beliefs())
        step, narrowing = rows.steps(seats, mean, before, tally)
        sites[:, seats] = _site(mean, before, step, narrowing)
        rating[seats], variance[seats] = (each[seats] for each in beliefs())

        u = np.array([untested[name] for name in rows.player[seats]])
        m_variance /= 1 + m_variance * (u**2 @ narrowing)
        m += m_variance * (u @ step + u**2 @ (narrowing * (entry[rows.first[seats]] - m)))
        untested.update(zip(rows.player[seats], u * (1 - before * narrowing), strict=True))
    return rows.player, rating, variance
