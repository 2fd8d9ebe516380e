"""The log posterior of Whole-History Rating in plain Python, in Elo points."""

import math
from itertools import groupby, pairwise

import numpy as np
import polars as pl

Q = math.log(10) / 400
ADVANTAGE = "advantage"


class Twin:
    """`nodes` are the side advantage, then each (player, date), in the order of `history()`."""

    def __init__(self, rows, w2=19.3, virtual_games=2, initial=()):
        self.w2, self.virtual_games, self.initial = w2, virtual_games, dict(initial)
        defaults = {name: value for name, value in (("home", 0), ("weight", 1)) if name not in rows}
        rows = rows.with_columns(pl.col("time").dt.date(), **defaults)
        self.nodes = [ADVANTAGE, *sorted(set(rows.select("player", "time").iter_rows()))]
        teams = rows.group_by("match", "team", "time", "rank", "home", "weight").agg("player")
        self.matches = [match.sort("rank").to_dicts() for match in teams.partition_by("match")]

    def log_posterior(self, values):
        rating = dict(zip(self.nodes, values, strict=True))
        likelihood = sum(match[0]["weight"] * self.result(match, rating) for match in self.matches)
        return self.prior(rating) + likelihood

    def prior(self, rating):
        total = -((rating[ADVANTAGE] / 200) ** 2) / 2
        for player, days in groupby(self.nodes[1:], key=lambda node: node[0]):
            days = list(days)
            if player in self.initial:
                mean, deviation = self.initial[player]
                total -= ((rating[days[0]] - mean) / deviation) ** 2 / 2
            else:
                win = 1 / (1 + 10 ** (-rating[days[0]] / 400))
                total += self.virtual_games * math.log(math.sqrt(win * (1 - win)))
            for a, b in pairwise(days):
                total -= (rating[b] - rating[a]) ** 2 / (2 * self.w2 * (b[1] - a[1]).days)
        return total

    def result(self, match, rating):
        def strength(team):
            members = [rating[player, team["time"]] for player in team["player"]]
            return Q * (sum(members) / len(members) + team["home"] * rating[ADVANTAGE])

        picks = []
        for rank, tied in groupby(match, key=lambda team: team["rank"]):
            tied = [strength(team) for team in tied]
            behind = [strength(team) for team in match if team["rank"] > rank]
            for pick in range(len(tied)):
                still_in = [each + math.log(1 - pick / len(tied)) for each in tied] + behind
                picks.append(sum(tied) / len(tied) - np.logaddexp.reduce(still_in))
        return sum(picks[:-1])

    def gradient(self, values, h=0.01):
        f = self.log_posterior
        return np.array(
            [(f(values + d) - f(values - d)) / (2 * h) for d in h * np.eye(len(values))]
        )

    def curvature(self, values, direction, h=0.5):
        """The negative Hessian times `direction`, by finite differences."""
        below, above = (self.gradient(values + side * h * direction) for side in (-1, 1))
        return (below - above) / (2 * h)
