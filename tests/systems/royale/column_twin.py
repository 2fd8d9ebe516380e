"""royale with all its column settings, with derivatives by finite differences.

For matches with no times and no ties, with form, drift, practice and placing switched off.
"""

from collections import Counter
from functools import partial

import numpy as np

from tests.systems.royale.twin import SCALE, derivatives, log_likelihood, step_together

BOTS_SPREAD = 150.0  # narrow, as the twin does not weigh a great upset again
PLAIN = dict.fromkeys(("form", "drift", "churn", "intake"), 0) | {"deviation": 100}


def rate(system, rows):
    """The mean and variance of every player and offset."""
    beliefs, spreads = {}, []
    likelihood = partial(log_likelihood, system)
    for match in rows.partition_by("match", maintain_order=True):
        teams = [team.to_dicts() for team in match.sort("rank").partition_by("team")]
        seats = [seat for team in teams for seat in team]
        longest = max(seat["minutes"] for seat in seats)
        for seat in seats:
            bot = bool(system.bots and seat["level"])
            seat["parts"] = [("bots", seat["level"]) if bot else seat["player"]]
            beliefs.setdefault(
                seat["parts"][0], [1500, (BOTS_SPREAD if bot else system.deviation) ** 2]
            )
            for kind, key in (
                ("context", (seat["player"], seat["mode"])),
                ("group", (seat["club"],)),
            ):
                if getattr(system, kind) and not (bot and kind == "context"):
                    seat["parts"].append(key)
                    beliefs.setdefault(key, [0, getattr(system, f"{kind}_spread")[0] ** 2])
            seat["bot"], seat["quit"] = bot, bool(system.quit and seat["left"])
            counts = system.played and not seat["quit"]
            seat["part"] = (seat["minutes"] / longest) ** system.played_power[0] if counts else 1
        strength, variance, costs = np.zeros((3, len(teams)))
        for at, team in enumerate(teams):
            holders = Counter(part for seat in team for part in seat["parts"])
            for seat in team:
                seat["holders"], seat["share"] = (
                    holders,
                    seat["part"] / sum(s["part"] for s in team),
                )
                seat["mean"] = sum(beliefs[part][0] for part in seat["parts"])
                seat["variance"] = sum(beliefs[part][1] * holders[part] for part in seat["parts"])
                strength[at] += seat["share"] * seat["mean"]
                variance[at] += seat["share"] ** 2 * seat["variance"]
                costs[at] += seat["quit"] and system.quit_cost[0] / len(team)
        strength -= costs
        weight = system.stats_weights[0] if system.stats else 0
        deaths = np.array([seat["deaths"] for seat in seats])
        spreads.append(deaths.var())
        for seat in seats:
            seat["z"] = (seat["deaths"] - deaths.mean()) / np.mean(spreads) ** 0.5
        lost = 0
        means = [
            [sum(seat["share"] * seat[name] for seat in team) for name in ("z", "mean")]
            for team in teams
        ]
        gradient, curvature = derivatives(likelihood, strength)
        lead = (strength - strength.mean()) / SCALE
        gradient += system.totals * weight * (np.array(means)[:, 0] - weight * lead) / SCALE
        curvature += system.totals * weight**2 * (1 - 1 / len(teams)) / SCALE**2
        gradient, curvature = step_together(gradient, curvature, variance)
        for at, team in enumerate(teams):
            z, mean = means[at]
            last = np.append(np.delete(strength, at), strength[at] + costs[at])
            worst, bend = (each[-1] for each in derivatives(likelihood, last))
            worst /= len(team) * (1 + variance[at] * bend)
            humans = np.mean([not seat["bot"] for seat in seats if seat not in team])
            for seat in team:
                step = np.array([seat["share"] * gradient[at], seat["share"] ** 2 * curvature[at]])
                if weight:
                    left, presence = 1 - seat["variance"] * step[1], seat["share"] * len(team)
                    own = presence * weight**2 * (1 - seat["share"]) / SCALE**2
                    surprise = seat["z"] - z - weight * (seat["mean"] - mean) / SCALE
                    second = np.array([presence * weight * surprise / SCALE, left * own])
                    step += left * second / (1 + left * seat["variance"] * own)
                step *= max(seat["part"] for seat in team)
                if system.bots and not seat["bot"]:
                    step *= humans + system.bots_weight[0] * (1 - humans)
                if seat["quit"] and worst < step[0]:
                    lost, step[0] = lost + step[0] - worst, worst
                seat["step"] = step
        sites = {}
        for seat in seats:
            gradient, curvature = seat["step"]
            gradient += 0 if seat["quit"] else lost / sum(not other["quit"] for other in seats)
            for part in seat["parts"]:
                holders = seat["holders"][part]
                sharing = sum(any(part in other["parts"] for other in team) for team in teams)
                share = (len(teams) - sharing) / (len(teams) - 1)
                share /= 1 - beliefs[part][1] * curvature * holders**2
                sites[part] = sites.get(part, 0) + share * np.array([gradient, curvature * holders])
        for part, (gradient, precision) in sites.items():
            variance = 1 / (1 / beliefs[part][1] + precision)
            beliefs[part] = [beliefs[part][0] + variance * gradient, variance]
    return beliefs
