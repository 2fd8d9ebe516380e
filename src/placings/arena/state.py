"""All that one game needs, as a single record.

Kernels pass a record as one pointer, where a tuple of arrays would be counted and copied at each
call. Its arrays have room for the largest game; only the part in use is ever touched.
"""

from typing import Any, TypeAlias

import numpy as np

MAX_PLAYERS = 10_000
EDGE = 16  # cell centres run from −16 to 16
SIDE = 2 * EDGE + 1
WALL = EDGE + 0.5
STEP = 1.5
REACH = 1.5
STRIPS = int(SIDE / REACH) + 3  # one spare at each end, and one for a player on the far wall

LOOT = ("off", "random", "skilful")
PENALTY_RULES = ("flat", "published", "skilful")

# The settings of `Arena` that kernels read. A choice is its position in the tuple above.
RULES: list[tuple[str, type]] = [
    ("shrink", np.bool_),
    ("shrink_rate", np.float64),
    ("terrain", np.bool_),
    ("skill_weight", np.float64),
    ("skilful_movement", np.bool_),
    ("skilful_terrain", np.bool_),
    ("loot", np.int64),
    ("penalty", np.float64),
    ("penalty_rule", np.int64),
    ("squad", np.int64),
]
CHOICES = {"loot": LOOT, "penalty_rule": PENALTY_RULES}

_WORDS = -(-MAX_PLAYERS // 64)
# An agent is a solo player or a whole squad.
_STATE: list[Any] = [
    ("chance", np.uint64),  # the state of the random generator
    ("agents", np.int64),
    ("alive", np.int64),
    ("tick", np.int64),
    ("last_fight", np.int64),
    ("moves", np.int64),
    ("zone_x", np.float64),
    ("zone_y", np.float64),
    ("radius", np.float64),
    ("ground", np.float64, SIDE * SIDE),
    ("x", np.float64, MAX_PLAYERS),
    ("y", np.float64, MAX_PLAYERS),
    ("skill", np.float64, MAX_PLAYERS),  # as loot has left it
    ("place", np.int32, MAX_PLAYERS),  # 0 while alive
    ("killer", np.uint32, MAX_PLAYERS),
    ("order", np.uint32, MAX_PLAYERS),  # the living, in the order in which they act
    ("found", np.uint32, MAX_PLAYERS + 9),  # the answer to the latest search
    ("columns", np.uint64, (_WORDS, STRIPS)),
    ("rows", np.uint64, (_WORDS, STRIPS)),
]
_GAME = np.dtype((np.record, np.dtype(RULES + _STATE, align=True)))

Game: TypeAlias = Any


def new_game(settings: object) -> Game:
    """A record with the rules of an `Arena`. It serves any number of games, on one thread."""
    game = np.zeros(1, _GAME)[0]
    for name, _ in RULES:
        value = getattr(settings, name)
        game[name] = CHOICES[name].index(value) if name in CHOICES else value
    return game
