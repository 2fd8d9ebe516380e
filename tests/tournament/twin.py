"""A one-stage tournament on a fitted field, in plain Python and with no look-up tables."""

import math
from dataclasses import dataclass, field


@dataclass
class Record:
    points: float = 0
    place_points: float = 0
    kills: float = 0
    champion: bool = False
    places: list = field(default_factory=list)
    earned: list = field(default_factory=list)


TIE_BREAKS = {
    "wins": lambda team: team.places.count(1),
    "kills": lambda team: team.kills,
    "mean_kills": lambda team: team.kills / len(team.places),
    "place_points": lambda team: team.place_points,
    "best_game": lambda team: max(team.earned),
    "best_place": lambda team: -min(team.places),
    "mean_place": lambda team: -sum(team.places) / len(team.places),
    "last_place": lambda team: -team.places[-1],
}


def standing(format, team):
    """Higher is better."""
    return team.champion, team.points, *(TIE_BREAKS[name](team) for name in format.tie_breaks)


def score(format, teams, games):
    """Each team's record once the format has ended. A game is a (place, kills) for each team."""
    records = [Record() for _ in range(teams)]
    mark = math.inf if format.match_point is None else format.match_point
    cap = math.inf if format.kill_cap is None else format.kill_cap
    for played, game in enumerate(games, 1):
        over = played == format.games
        for team, (place, kills) in zip(records, game, strict=True):
            if place == 1 and team.points >= mark:
                team.champion = over = True
            for_place = format.points[place - 1] if place <= len(format.points) else 0
            earned = for_place + min(kills * format.kill_points, cap)
            team.points += earned
            team.place_points += for_place
            team.kills += kills
            team.places.append(place)
            team.earned.append(earned)
        if over:
            break
        if played == format.match_point_after:
            mark = max(team.points for team in records) + format.match_point_lead
    return records


def negative_binomial(mean, clumping, chance):
    size, odds = mean / clumping, clumping / (1 + clumping)
    kills, mass = 0, (1 - odds) ** size
    left = chance.random() - mass
    while left > 0 and mass > 1e-300:
        mass *= (size + kills) / (kills + 1) * odds
        kills += 1
        left -= mass
    return kills


class Field:
    """Takes what was fitted, as plain lists, and does all the drawing and playing itself."""

    def __init__(self, field, format):
        fitted, _ = field._kind.entrants(format.lobby, None, 1)
        self.teams, self.model, self.kills = fitted.teams, fitted.model, fitted.kills
        pool = fitted.pool.tolist()
        self.lobbies = [
            ([pool[team] for team in row[:own]], [pool[team] for team in row[own:]])
            for row, own in zip(fitted.lobbies.teams, fitted.lobbies.own, strict=True)
        ]
        self.usual = {}
        for place in range(1, self.teams + 1):
            exposure = sum(1 / left for left in range(place, self.teams))
            usual = self.kills.floor + self.kills.scale * exposure**self.kills.power
            self.usual[place] = fitted.squad * usual * (self.kills.winner if place == 1 else 1)

    def draw(self, chance):
        """The true strengths and kill rates of one run."""
        own, others = chance.choice(self.lobbies)
        strengths, rates = [], []
        lineup = chance.sample(own, len(own)) + others
        for strength, strength_spread, rate, rate_spread in lineup[: self.teams]:
            error = chance.gauss(0, strength_spread)
            strengths.append(strength + error)
            rates.append(math.exp(rate + self.kills.slope * error + chance.gauss(0, rate_spread)))
        return strengths, rates

    def game(self, strengths, rates, chance):
        pick = chance.random()
        if self.model.normal:
            shown = [chance.gauss(each, 1 / math.sqrt(2)) for each in strengths]
        elif pick < self.model.race:
            shown = [each - math.log(chance.expovariate(1)) for each in strengths]
        elif pick < self.model.race + self.model.elimination:
            shown = [each + math.log(chance.expovariate(1)) for each in strengths]
        else:
            shown = [chance.gauss(each, 1.702 / math.sqrt(2)) for each in strengths]
        places = ranks(shown)
        shares = [self.usual[place] * rate for place, rate in zip(places, rates, strict=True)]
        scale, kills = sum(self.usual.values()) / sum(shares), self.kills
        return [
            (
                place,
                negative_binomial(share * scale, kills.clumping, chance)
                + kills.sure * (place == 1),
            )
            for place, share in zip(places, shares, strict=True)
        ]

    def tournament(self, format, chance):
        """Whether the best team won, Spearman, and the number of games."""
        strengths, rates = self.draw(chance)
        games = iter(lambda: self.game(strengths, rates, chance), None)
        records = score(format, self.teams, games)
        final, true = ranks([standing(format, team) for team in records]), ranks(strengths)
        gaps = sum((one - other) ** 2 for one, other in zip(final, true, strict=True))
        spearman = 1 - 6 * gaps / (self.teams**3 - self.teams)
        return final.index(1) == true.index(1), spearman, len(records[0].places)


def ranks(values):
    """1 for the highest."""
    ranked = [0] * len(values)
    for rank, index in enumerate(
        sorted(range(len(values)), key=values.__getitem__, reverse=True), 1
    ):
        ranked[index] = rank
    return ranked
