"""Draw a field of players."""

import math
from typing import TYPE_CHECKING

import numpy as np

from placings.arena.chance import Stream, reseed, stream_key, uniform
from placings.arena.state import Game, new_game
from placings.kernels import Floats, inline, kernel

if TYPE_CHECKING:
    from placings.arena.settings import Arena

DISTRIBUTIONS = ("uniform", "normal", "exponential")
_NORMAL, _EXPONENTIAL = DISTRIBUTIONS.index("normal"), DISTRIBUTIONS.index("exponential")


@inline
def _skill(game: Game, distribution: int) -> float:
    if distribution == _NORMAL:  # by Box and Muller's transform
        length = math.sqrt(-2 * math.log(1 - uniform(game)))
        return 0.5 + 0.2 * length * math.cos(2 * math.pi * uniform(game))
    if distribution == _EXPONENTIAL:
        return -0.1 * math.log(1 - uniform(game))
    return uniform(game)


@kernel
def _draw(game: Game, distribution: int, key: np.uint64, first: int, skills: Floats) -> None:
    fields, players = skills.shape
    for field in range(fields):
        reseed(game, key, first + field)
        least, most = math.inf, -math.inf
        for player in range(players):
            skills[field, player] = skill = _skill(game, distribution)
            least, most = min(least, skill), max(most, skill)
        # In a tiny field every normal skill can be negative, and the order must survive that.
        for player in range(players):
            skills[field, player] = (skills[field, player] - least) / abs(most)


def draw_skills(arena: "Arena", fields: int, seed: int, first: int = 0) -> Floats:
    """Starting skills, a row for each of the fields from number `first` on, in no order.

    Drawn skills are rescaled as (s − min) / max. A user's own are the same in every row.
    """
    if not isinstance(arena.skills, str):
        return np.tile(arena.skills, (fields, 1))
    return _drawn(arena, (fields, arena.players), seed, first)


def draw_pool(arena: "Arena", players: int, seed: int) -> Floats:
    """The skills of a whole population, rescaled together. A user's own are dealt out in turn."""
    if not isinstance(arena.skills, str):
        return np.resize(arena.skills, players)
    return _drawn(arena, (1, players), seed, 0).ravel()


def _drawn(arena: "Arena", shape: tuple[int, int], seed: int, first: int) -> Floats:
    skills, key = np.empty(shape), stream_key(seed, Stream.SKILLS)
    _draw(new_game(arena), DISTRIBUTIONS.index(str(arena.skills)), key, first, skills)
    return skills
