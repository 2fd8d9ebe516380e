"""Tell a Swiss from a round robin that is under way.

A round robin's pairings are fixed before any result, while a Swiss pairs those with like scores. So
the gaps in score between opponents are set against those of the same rounds paired by lot.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from placings.kernels import Floats
from placings.tournament.tables.games import PlayedGame
from placings.tournament.tables.teams import EventTeams

_DRAWS_OF_LOTS = 2000
# Judgements. A Swiss has gaps that lots give this seldom, so that few leagues ever lose their
# chances by luck; and whose squares add up to under this share of what lots give on average.
_BY_LUCK = 0.005
_LIKE_SCORES = 0.6


def is_swiss(games: Sequence[PlayedGame], teams: EventTeams) -> bool:
    """Whether these games of two sides show it."""
    members = teams.members
    pairs, size = {frozenset(pair) for pair in members}, len(set(chain(*members)))
    have_all_met = len(pairs) == size * (size - 1) // 2
    if have_all_met or len(pairs) < len(members):  # a Swiss has no rematches
        return False
    random = np.random.default_rng(0)
    as_paired, by_lot = 0.0, np.zeros(_DRAWS_OF_LOTS)
    for scores in _scores_before_each_round(games, teams):
        as_paired += float(_squared_gaps(scores))
        by_lot += _squared_gaps(random.permuted(np.tile(scores, (_DRAWS_OF_LOTS, 1)), axis=1))
    is_beyond_luck = np.mean(by_lot <= as_paired) < _BY_LUCK
    return bool(is_beyond_luck and as_paired < _LIKE_SCORES * by_lot.mean())


def _squared_gaps(scores: Floats) -> Floats:
    """Their sum along the last axis, where the first meets the second, the third the fourth."""
    return np.asarray(((scores[..., ::2] - scores[..., 1::2]) ** 2).sum(axis=-1))


def _scores_before_each_round(games: Sequence[PlayedGame], teams: EventTeams) -> Iterator[Floats]:
    """With opponents side by side. A game is in the round after the last that either side had.

    So the games may be listed round by round or as they ended. A win scores 1, and a draw ½.
    """
    score, last_round = defaultdict[int, float](float), defaultdict[int, int](int)
    rounds = defaultdict[int, list[float]](list)
    for game, pair in zip(games, teams.members, strict=True):
        number = max(last_round[team] for team in pair) + 1
        for team, share in zip(pair, game.shares.tolist(), strict=True):
            rounds[number].append(score[team])
            score[team] += share
            last_round[team] = number
        for bye in game.byes:
            score[teams.byes[bye.roster[0]]] += bye.share
    return map(np.array, rounds.values())
