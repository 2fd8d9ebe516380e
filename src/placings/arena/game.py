"""Play one game, tick by tick, or a batch of them."""

import math
from typing import Any

import numpy as np

from placings.arena import crowd, grid, rules
from placings.arena.state import EDGE, SIDE, Game
from placings.kernels import Floats, Ints, Record, inline, kernel
from placings.random_numbers import below, reseed, uniform

STALEMATE = 1000  # ticks without a fight, after which the two nearest agents are made to fight
# With more agents than this, `crowd` finds those within reach in place of `grid`. Both give the
# same games. They take about as long at this number; at 10,000, `grid` takes three times as long.
CROWDED = 1000


@inline
def _enter(game: Game, agent: int, crowded: bool) -> None:
    if crowded:
        crowd.enter(game, agent)
    else:
        grid.toggle(game, agent)


@inline
def _leave(game: Game, agent: int, crowded: bool) -> None:
    if crowded:
        crowd.leave(game, agent)
    else:
        grid.toggle(game, agent)


@inline
def start(game: Game, skills: Floats, key: np.uint64, number: int) -> None:
    """Drop players with these skills on a new field, for game `number` of a seed."""
    reseed(game, key, number)
    game.agents = game.alive = len(skills) // game.squad
    game.tick = game.last_fight = 0
    game.zone_x = np.int64(below(game, SIDE)) - EDGE
    game.zone_y = np.int64(below(game, SIDE)) - EDGE
    game.radius = rules.FIRST_RADIUS if game.shrink else math.inf
    if game.terrain:
        rules.lay_terrain(game)
    crowded = game.agents > CROWDED
    if crowded:
        crowd.clear(game)
    else:
        grid.clear(game)
    for agent in range(game.agents):
        total = 0.0
        for member in range(game.squad):
            total += skills[agent * game.squad + member]
        game.skill[agent] = total / game.squad
        rules.drop(game, agent)
        game.place[agent] = 0
        game.order[agent] = agent
        _enter(game, agent, crowded)


@inline
def shuffle(source: Record, items: Ints, count: int) -> None:
    """Put the first `count` of `items` in random order."""
    for last in range(1, count):
        other = below(source, last + 1)
        items[last], items[other] = items[other], items[last]


@inline
def _settle(game: Game, attacker: int, defender: int, crowded: bool) -> None:
    """The loser of a fight takes the worst free place."""
    winner, loser = rules.fight(game, attacker, defender)
    game.place[loser], game.killer[loser] = game.alive, winner
    game.alive -= 1
    game.last_fight = game.tick
    _leave(game, loser, crowded)


@inline
def _act(game: Game, agent: int, crowded: bool) -> None:
    """Move, then attack one of those within reach."""
    _leave(game, agent, crowded)
    x, y = rules.move(game, agent)
    game.x[agent], game.y[agent] = x, y
    targets = crowd.within_reach(game, x, y) if crowded else grid.within_reach(game, x, y)
    _enter(game, agent, crowded)
    if targets:
        drawn = below(game, targets)
        target = crowd.in_order(game, targets, drawn) if crowded else game.found[drawn]
        _settle(game, agent, target, crowded)


@inline
def _take_turns(game: Game, crowded: bool) -> None:
    for turn in range(game.alive):
        if not game.place[game.order[turn]]:
            _act(game, game.order[turn], crowded)


@inline
def _break_stalemate(game: Game) -> None:
    """The two nearest fight. The order of play is random, so either may be the attacker."""
    nearest, attacker, defender = math.inf, game.order[0], game.order[1]
    for first in range(game.alive):
        for second in range(first + 1, game.alive):
            one, other = game.order[first], game.order[second]
            distance = (game.x[one] - game.x[other]) ** 2 + (game.y[one] - game.y[other]) ** 2
            if distance < nearest:
                nearest, attacker, defender = distance, one, other
    _settle(game, attacker, defender, game.agents > CROWDED)


@inline
def tick(game: Game) -> None:
    """The living act one after another, in random order."""
    acting = game.alive
    if game.shrink:
        rules.shrink_zone(game)
    game.tick += 1
    game.moves += acting
    shuffle(game, game.order, acting)
    # Each kind of game gets a compiled loop of its own. In a shared one, small games lose 3%.
    if game.agents > CROWDED:
        _take_turns(game, True)
    else:
        _take_turns(game, False)
    if game.tick - game.last_fight >= STALEMATE:
        _break_stalemate(game)
    living = np.uint64(0)
    for turn in range(acting):
        game.order[living] = agent = game.order[turn]
        living += np.uint64(not game.place[agent])
    if game.alive == 1:
        game.place[game.order[0]] = 1


@inline
def _credit(game: Game, skills: Floats, squad: int) -> int:
    """One member of a squad, drawn in proportion to skill."""
    first, total = np.int64(squad) * game.squad, 0.0
    if game.squad == 1:
        return int(first)
    for member in range(first, first + game.squad):
        total += skills[member]
    left = uniform(game) * (total if total > 0 else game.squad)
    for member in range(first, first + game.squad - 1):
        left -= skills[member] if total > 0 else 1.0
        if left < 0:
            return member
    return int(first + game.squad - 1)


@inline
def play(
    game: Game, skills: Floats, key: np.uint64, number: int, places: Ints, kills: Ints
) -> None:
    """Play game `number` of a seed, and fill in `places` and `kills`.

    The caller sees to it that `skills` makes two or more whole squads, within MAX_PLAYERS.
    """
    start(game, skills, key, number)
    while game.alive > 1:
        tick(game)
    kills[:] = 0
    for agent in range(game.agents):
        places[agent] = game.place[agent]
        if game.place[agent] > 1:
            for _ in range(game.squad):
                kills[_credit(game, skills, game.killer[agent])] += 1


@kernel(allocates=False)
def _play_each(game: Game, skills: Floats, key: Any, first: int, places: Ints, kills: Ints) -> None:
    for row in range(len(skills)):
        play(game, skills[row], key, first + row, places[row], kills[row])


def play_games(game: Game, skills: Floats, key: np.uint64, first: int = 0) -> tuple[Ints, Ints]:
    """Each squad's places and each player's kills, in a game for each row of `skills`.

    Row i is game number `first` + i. Squad j is the players from j × squad up to (j + 1) × squad.
    """
    games, players = skills.shape
    if players % game.squad or not 2 * game.squad <= players <= len(game.x):
        raise ValueError(f"{players} players do not make a game for squads of {game.squad}")
    places = np.empty((games, players // int(game.squad)), np.int32)
    kills = np.empty((games, players), np.int32)
    _play_each(game, np.require(skills, np.float64, ["C", "W"]), key, first, places, kills)
    return places, kills
