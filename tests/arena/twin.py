"""The arena in plain Python, to be read beside the paper.

`random` is any function that gives a number from 0 up to 1. With `SplitMix(...).random` the twin
takes the kernel's draws in the kernel's order, so the two must agree on every place and kill.
"""

import math
from dataclasses import dataclass

CELLS = range(-16, 17)
WALL = 16.5


class SplitMix:
    GAMMA = 0x9E3779B97F4A7C15

    def __init__(self, key, number):
        self.state = self.mix((int(key) + number * self.GAMMA) % 2**64)

    @staticmethod
    def mix(bits):
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        return bits ^ bits >> 31

    def random(self):
        self.state = (self.state + self.GAMMA) % 2**64
        return (self.mix(self.state) >> 11) / 2**53


@dataclass(eq=False)
class Agent:
    number: int
    skill: float
    x: float
    y: float
    place: int = 0
    killer: "Agent | None" = None


def cell_under(agent):
    return min(math.floor(agent.x + 0.5), 16), min(math.floor(agent.y + 0.5), 16)


def cells_within_one(agent):
    x, y = cell_under(agent)
    around = [(i, j) for j in (y - 1, y, y + 1) for i in (x - 1, x, x + 1)]
    return [
        (i, j)
        for i, j in around
        if i in CELLS and j in CELLS and (i - agent.x) ** 2 + (j - agent.y) ** 2 <= 1
    ]


def gap(one, other):
    return math.hypot(one.x - other.x, one.y - other.y)


def walk(agent, across, down):
    share = 1
    for position, change in ((agent.x, across), (agent.y, down)):
        if abs(position + change) > WALL:
            share = min(share, (math.copysign(WALL, change) - position) / change)
    agent.x = min(max(agent.x + share * across, -WALL), WALL)
    agent.y = min(max(agent.y + share * down, -WALL), WALL)


class Game:
    def __init__(self, arena, skills, random):
        self.arena, self.random = arena, random
        self.zone = (self.pick(CELLS), self.pick(CELLS))
        self.radius = 20
        self.ground = {(x, y): random() for y in CELLS for x in CELLS} if arena.terrain else {}
        self.squads = [skills[i : i + arena.squad] for i in range(0, len(skills), arena.squad)]
        self.agents = [
            Agent(number, sum(squad) / len(squad), random() * 33 - WALL, random() * 33 - WALL)
            for number, squad in enumerate(self.squads)
        ]
        self.living = list(self.agents)
        self.tick = self.last_fight = 0

    def pick(self, options):
        return options[int(self.random() * len(options))]

    def outside(self, cell):
        return math.dist(cell, self.zone) > self.radius

    def move(self, agent):
        if self.arena.shrink and any(self.outside(cell) for cell in cells_within_one(agent)):
            across, down = self.zone[0] - agent.x, self.zone[1] - agent.y
            if distance := math.sqrt(across * across + down * down):
                walk(agent, across * (1.5 / distance), down * (1.5 / distance))
            if self.outside(cell_under(agent)):
                return
        if self.arena.skilful_movement and self.random() < agent.skill:
            worth = self.ground.get if self.arena.terrain else lambda cell: self.random()
            agent.x, agent.y = max(cells_within_one(agent), key=worth)
        else:
            angle = 2 * math.pi * (self.pick(range(1024)) + 0.5) / 1024
            walk(agent, 1.5 * math.cos(angle), 1.5 * math.sin(angle))

    def score(self, agent):
        ground = self.ground.get(cell_under(agent), 1)
        if self.arena.skilful_terrain:
            ground *= agent.skill
        return self.arena.skill_weight * agent.skill + (1 - self.arena.skill_weight) * ground

    def fight(self, attacker, defender):
        p, s = self.arena.penalty, min(attacker.skill, 1)
        above, under = {
            "flat": (1 - p, 1 - p),
            "published": (1 - p * s, 1 - p),
            "skilful": (1 - p * (1 - s), 1 - p * (1 - s)),
        }[self.arena.penalty_rule]
        total = under * self.score(attacker) + self.score(defender)
        chance = above * self.score(attacker) / total if total else 0.5
        winner, loser = (attacker, defender) if self.random() < chance else (defender, attacker)
        if self.arena.loot != "off":
            s = min(winner.skill, 1)
            if self.random() < (s if self.arena.loot == "skilful" else 0.5):
                winner.skill += self.random() * (1 - s)
            else:
                winner.skill -= self.random() * s
        loser.place, loser.killer = len(self.living), winner
        self.living.remove(loser)
        self.last_fight = self.tick

    def play(self):
        """Each squad's place and each player's kills."""
        order = list(self.agents)
        while len(self.living) > 1:
            if self.arena.shrink and self.tick % 2:
                self.radius = max(0, 20 - self.arena.shrink_rate * self.tick)
            self.tick += 1
            for last in range(1, len(order)):
                other = self.pick(range(last + 1))
                order[last], order[other] = order[other], order[last]
            for agent in order:
                if not agent.place:
                    self.move(agent)
                    near = [
                        other
                        for other in self.living
                        if other is not agent
                        and (other.x - agent.x) ** 2 + (other.y - agent.y) ** 2 <= 1.5**2
                    ]
                    if near:
                        self.fight(agent, self.pick(near))
            if self.tick - self.last_fight >= 1000:
                pairs = [(one, other) for i, one in enumerate(order) for other in order[i + 1 :]]
                self.fight(*min(pairs, key=lambda pair: gap(*pair)))
            order = [agent for agent in order if not agent.place]
        self.living[0].place = 1
        return [agent.place for agent in self.agents], self.kills()

    def kills(self):
        size = self.arena.squad
        kills = [0] * size * len(self.squads)
        for killer in [agent.killer for agent in self.agents if agent.killer]:
            squad = self.squads[killer.number]
            weights = squad if sum(squad) else [1] * size
            for _ in range(size):
                drawn = self.random() * sum(weights) if size > 1 else 0
                member = sum(sum(weights[: i + 1]) <= drawn for i in range(size - 1))
                kills[killer.number * size + member] += 1
        return kills
