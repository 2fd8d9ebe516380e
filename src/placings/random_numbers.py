"""Seeded random numbers for kernels: SplitMix64 (Steele, Lea and Flood, 2014).

Starting a stream costs a few multiplications, so every game has its own. No result then depends
on how games are shared out among threads or machines. A `source` is any record with the unsigned
64-bit field `random_state`.
"""

from enum import IntEnum

import numpy as np

from placings import checks
from placings.kernels import Record, inline, record

GENERATOR = record([("random_state", "u8")])  # a source that is nothing else
GAMMA = np.uint64(0x9E3779B97F4A7C15)


class Stream(IntEnum):
    """Uses of one seed that must not share random numbers."""

    SKILLS = 0
    GAMES = 1
    SEASON = 2
    TOURNAMENT_GAMES = 3
    TOURNAMENT_TEAMS = 4  # who enters a run, and their true strengths
    TOURNAMENT_LOTS = 5  # for groups, seeds and ties


def stream_key(seed: int, stream: Stream = Stream.GAMES) -> np.uint64:
    """The key that kernels take in place of a user's seed, which may be of any size."""
    sequence = np.random.SeedSequence([stream, checks.seed(seed)])
    return np.uint64(sequence.generate_state(1, np.uint64)[0])


@inline
def scramble(bits: np.uint64) -> np.uint64:
    """SplitMix64's output for a state, short of a last shift, which spares the top 31 bits."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    return (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)


@inline
def _mix(state: np.uint64) -> np.uint64:
    bits = scramble(state)
    return bits ^ (bits >> np.uint64(31))


@inline
def reseed(source: Record, key: np.uint64, number: int) -> None:
    """Start the stream of game `number`."""
    source.random_state = _mix(np.uint64(key) + np.uint64(number) * GAMMA)


@inline
def _bits(source: Record) -> np.uint64:
    source.random_state += GAMMA
    return _mix(source.random_state)


@inline
def uniform(source: Record) -> float:
    """A number from 0 up to, but never, 1."""
    return float(np.int64(_bits(source) >> np.uint64(11))) * 2.0**-53


@inline
def below(source: Record, limit: int) -> np.uint64:
    """A whole number from 0 to `limit` − 1. Unsigned, so that it indexes with no check of sign."""
    return ((_bits(source) >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)
