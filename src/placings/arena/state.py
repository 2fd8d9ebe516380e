"""All that one game needs, as a single record.

Kernels pass a record as one pointer, where a tuple of arrays would be counted and copied at each
call. Its arrays have room for the largest game; only the part in use is ever touched.
"""

from dataclasses import fields
from typing import Any, TypeAlias

import numpy as np

from placings.arena.settings import CHOICES, MAX_PLAYERS, ArenaSettings
from placings.kernels import record

EDGE = 16  # cell centres run from −16 to 16
SIDE = 2 * EDGE + 1
WALL = EDGE + 0.5
STEP = 1.5
REACH = 1.5
STRIPS = int(SIDE / REACH) + 3  # one spare at each end, and one for a player on the far wall

# The squares of `crowd` are a hair over half of REACH wide, so that despite rounding all who are
# within reach are within AROUND squares. The largest game starts with five agents in each.
AROUND = 2
SQUARE = 1.0001 * REACH / AROUND
SQUARES = int(SIDE / SQUARE) + 1 + 2 * AROUND  # along a side, with spare ones beyond the walls
SLOTS = 16  # in a square: 32 bytes, which the processor copies at once
OVERFLOW = SQUARES * SQUARES  # the number of one more square, with slots for everyone
RUN = 256  # agents' numbers that are tallied together; a run has about one of those within reach

# The settings that kernels read. A choice is kept as its position among the `CHOICES`.
_SETTINGS = {
    setting.name: int if setting.name in CHOICES else setting.type
    for setting in fields(ArenaSettings)
    if setting.name != "skills"
}
_WORDS = -(-MAX_PLAYERS // 64)
# An agent is a solo player or a whole squad.
_STATE: list[Any] = [
    ("random_state", np.uint64),  # the state of the random generator
    *((name, np.int64) for name in ("agents", "alive", "tick", "last_fight", "moves")),
    ("ground", np.float64, SIDE * SIDE),
    ("x", np.float64, MAX_PLAYERS),
    ("y", np.float64, MAX_PLAYERS),
    ("skill", np.float64, MAX_PLAYERS),  # as loot has left it
    ("place", np.int32, MAX_PLAYERS),  # 0 while alive
    ("killer", np.uint32, MAX_PLAYERS),
    ("order", np.uint32, MAX_PLAYERS),  # the living, in the order in which they act
    ("found", np.uint32, MAX_PLAYERS + 9),  # the answer to the latest search
    # These are for `grid`.
    ("columns", np.uint64, (_WORDS, STRIPS)),
    ("rows", np.uint64, (_WORDS, STRIPS)),
    # These are for `crowd`.
    ("slots", np.uint16, OVERFLOW * SLOTS + MAX_PLAYERS),
    ("filled", np.uint16, OVERFLOW + 1),  # how many of each square's slots
    ("slot_of", np.uint32, MAX_PLAYERS),
    ("near", np.uint16, MAX_PLAYERS + SLOTS),
    ("gaps", np.float64, MAX_PLAYERS),  # beside `near`: the squares of their distances
    ("tally", np.uint16, -(-MAX_PLAYERS // RUN)),
]
_GAME = record([*_SETTINGS.items(), *_STATE], ["zone_x", "zone_y", "radius"])

Game: TypeAlias = Any


def new_game(settings: ArenaSettings) -> Game:
    """A record with the rules of an `Arena`. It serves any number of games, on one thread."""
    game = np.zeros(1, _GAME)[0]
    for name in _SETTINGS:
        value = getattr(settings, name)
        game[name] = CHOICES[name].index(value) if name in CHOICES else value
    return game
