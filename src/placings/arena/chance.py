"""The arena's random numbers: SplitMix64 (Steele, Lea and Flood, 2014).

Starting a stream costs a few multiplications, so every game has its own. No result then depends
on how games are shared out among threads or machines.
"""

from enum import IntEnum

import numpy as np

from placings.arena import checks
from placings.arena.state import Game
from placings.kernels import inline

_GAMMA = np.uint64(0x9E3779B97F4A7C15)


class Stream(IntEnum):
    """Uses of one seed that must not share random numbers."""

    SKILLS = 0
    GAMES = 1
    SEASON = 2


def stream_key(seed: int, stream: Stream = Stream.GAMES) -> np.uint64:
    """The key that kernels take in place of a user's seed, which may be of any size."""
    sequence = np.random.SeedSequence([stream, checks.seed(seed)])
    return np.uint64(sequence.generate_state(1, np.uint64)[0])


@inline
def _mix(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def reseed(game: Game, key: np.uint64, number: int) -> None:
    """Start the stream of game `number`."""
    game.chance = _mix(np.uint64(key) + np.uint64(number) * _GAMMA)


@inline
def _bits(game: Game) -> np.uint64:
    game.chance += _GAMMA
    return _mix(game.chance)


@inline
def uniform(game: Game) -> float:
    """A number from 0 up to, but never, 1."""
    return float(np.int64(_bits(game) >> np.uint64(11))) * 2.0**-53


@inline
def below(game: Game, limit: int) -> np.uint64:
    """A whole number from 0 to `limit` − 1. Unsigned, so that it indexes with no check of sign."""
    return ((_bits(game) >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)
