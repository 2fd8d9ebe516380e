"""Find pools of players whose ratings cannot be compared, or only roughly.

SciPy is imported inside the functions, so that a command that checks no pools does not load it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from placings.errors import count, note
from placings.kernels import Floats, Ints, inline, kernel, read_only
from placings.log import MatchLog
from placings.log.runs import run_starts

Seats = Any  # a sparse matrix of matches by players, with a 1 where a player took part

# All of these are judgements. They decide only whether a note is given, and never a rating.
_RECENT_DAYS = 1100  # three years, since older links say little about today's list
_RECENT_ROWS = 100_000  # enough to show pools, and few enough to keep the check quick
_FEWEST_MATCHES = 50  # with fewer matches, or fewer players, some cut is weak by chance
_FEWEST_PLAYERS = 10
_REGULAR_MATCHES = 3  # players seen once or twice link nothing, and any cut among them looks weak
_REGULARS_SHARE = 0.5  # where the regulars have less of the rows, they do not speak for the log
_SELDOM = 0.125  # a pool gets a note if under one in eight of its opponents is from outside
_SMALLEST_POOL = 3  # two players who keep to each other are a rivalry, and not a pool
# A few players apart from the rest are an island, which spoils no list and gets no note. That is a
# pool of under `_FEWEST_PLAYERS` with under this share of the size of the one beside it.
_ISLAND_SHARE = 0.5
_SHARE_APART = 0.05  # nor do pools get one if together they have less of the players
_SMALLEST_SHARE = 0.03  # of the rows, on either side of a cut
_CUTS = 48  # so that one cut is tried at every 2% of the rows
# Each player counts as having this share of the mean player's matches on top of their own, which
# keeps a few players who hang by one match from passing for a pool.
_EXTRA_MATCHES = 0.05
# The eigenvector only puts players in order, and one that stands out is found in a few rounds.
_EIGEN_TOLERANCE = 1e-3
_EIGEN_ROUNDS = 15


class _Cut(NamedTuple):
    """A split of the players in two."""

    inside: NDArray[np.bool_]  # for each player, whether they are on the smaller side
    outside_share: float  # the share of that side's opponents who are on the other


def note_pools(log: MatchLog) -> None:
    """Say so if no chain of matches links a good part of the players to the others."""
    names = log.players["player"].drop_nulls()
    pool_of_player = _pools(log)[: len(names)]
    sizes = np.bincount(pool_of_player, minlength=1)
    largest = np.argmax(sizes)
    if not _are_worth_a_note(np.delete(sizes, largest), beside=sizes[largest]):
        return
    second = np.argsort(-sizes, kind="stable")[1]
    one, other = (names[int(np.argmax(pool_of_player == pool))] for pool in (largest, second))
    note(
        f"The players form {np.count_nonzero(sizes):,} pools that never meet. The largest has "
        f"{count(sizes[largest], 'player')}, such as {one!r}; the next has {sizes[second]:,}, such "
        f"as {other!r}. Compare ratings only within a pool, or add matches between the pools."
    )


def _are_worth_a_note(sizes: Ints, beside: int) -> bool:
    """Whether pools of these sizes matter to a list that has another of the size `beside`."""
    is_island = (sizes < _FEWEST_PLAYERS) & (sizes < _ISLAND_SHARE * beside)
    return bool(sizes[~is_island].sum() > _SHARE_APART * (sizes.sum() + beside))


def note_weak_links(log: MatchLog) -> None:
    """Say so if in the last years some players have seldom met the rest."""
    log = _recent(log)
    if len(log) < _FEWEST_MATCHES:
        return
    seats = _seats(log)
    regulars = np.flatnonzero(seats.sum(axis=0) >= _REGULAR_MATCHES)
    seats = seats[:, regulars]
    if seats.nnz < _REGULARS_SHARE * len(log.player):
        return

    # Pools that never meet have a note of their own, so only the busiest of them is cut.
    pool_of_player = linked(seats.indptr, seats.indices, seats.shape[1])
    played = seats.sum(axis=0)
    busiest_pool = np.argmax(np.bincount(pool_of_player, played))
    pool = np.flatnonzero(pool_of_player == busiest_pool)
    if len(pool) < _FEWEST_PLAYERS:
        return
    cut = _weakest_cut(seats[:, pool], played[pool])
    if cut is None or cut.outside_share >= _SELDOM:
        return
    members = pool[cut.inside]
    size = len(members)
    if size >= _SMALLEST_POOL and _are_worth_a_note(np.array([size]), beside=len(pool) - size):
        busiest_first = regulars[members][np.argsort(-played[members])]
        _note_weak_pool(log, busiest_first, cut.outside_share)


def _note_weak_pool(log: MatchLog, members: Ints, outside_share: float) -> None:
    """Give the note, with the first two of `members` as examples."""
    ids = log.players["player"]
    names = log.players.get_column("name", default=ids).fill_null(ids)
    examples = " and ".join(map(repr, names[members].drop_nulls()[:2]))
    note(
        f"Some pools seldom meet. Lately a pool of {count(len(members), 'player')}, "
        f"such as {examples}, has had {outside_share:.0%} of its opponents from outside. "
        "The whole pool may be rated too high or too low, by more than its deviations show. Rely "
        "on the order within it, or add more of its matches against the rest."
    )


def _recent(log: MatchLog) -> MatchLog:
    """The last matches, as far back as both `_RECENT_ROWS` and `_RECENT_DAYS` reach."""
    first_rows = log.row_start[log.team_start]
    first = int(np.searchsorted(first_rows, first_rows[-1] - _RECENT_ROWS))
    if log.timed:
        first = max(first, int(np.searchsorted(log.day, log.day[-1] - _RECENT_DAYS)))
    return log.between(first, len(log))


def _seats(log: MatchLog) -> Seats:
    """Who played in which match. A match of no weight links nobody."""
    from scipy.sparse import csr_array

    first_rows = log.row_start[log.team_start]
    counted = np.ones(len(log))
    if "weight" in log.matches:
        counted[log.matches["weight"].to_numpy() <= 0] = 0.0
    entries = np.repeat(counted, np.diff(first_rows))
    seats = csr_array(
        (entries, log.player.copy(), first_rows.astype(np.int32)),
        shape=(len(log), log.players.height),
    )
    seats.eliminate_zeros()
    return seats


def _pools(log: MatchLog) -> Ints:
    """As `linked`, for a log. A match of no weight links nobody."""
    first_rows, player = log.row_start[log.team_start], log.player
    if "weight" in log.matches:
        counts, sizes = log.matches["weight"].to_numpy() > 0, np.diff(first_rows)
        first_rows, player = run_starts(sizes[counts]), player[np.repeat(counts, sizes)]
    return linked(first_rows, player, log.players.height)


def linked(first_rows: Ints, player: Ints, players: int) -> Ints:
    """For each player, the first of all those to whom a chain of matches links them."""
    leader = np.arange(players, dtype=np.int32)
    _unite(read_only(first_rows, np.int64), read_only(player, np.int32), leader)
    return leader


@kernel(allocates=False)
def _unite(first_rows: Ints, player: Ints, leader: Ints) -> None:
    """Union and find. On 14 million rows, SciPy's `connected_components` takes 7 times as long."""
    for match in range(len(first_rows) - 1):
        for row in range(first_rows[match] + 1, first_rows[match + 1]):
            one, other = _root(leader, player[row - 1]), _root(leader, player[row])
            leader[max(one, other)] = min(one, other)
    for number in range(len(leader)):
        leader[number] = leader[leader[number]]  # who comes earlier, and so is done


@inline
def _root(leader: Ints, player: int) -> int:
    """The end of a player's chain of leaders, which is halved on the way."""
    while leader[player] != player:
        leader[player] = leader[leader[player]]
        player = leader[player]
    return player


class _Meetings:
    """How often each two players have met, as a matrix that is multiplied by but never formed.

    A match is one meeting for each of its players, which is spread evenly over the others.
    """

    def __init__(self, seats: Seats) -> None:
        self._by_match = seats
        self._by_player = seats.T.tocsr()
        self._per_opponent = 1 / np.maximum(seats.sum(axis=1) - 1, 1)
        self._with_self = self._by_player @ self._per_opponent

    def times(self, vector: Floats) -> Floats:
        """For each player, the sum of `vector` over those whom they have met."""
        of_match = self._per_opponent * (self._by_match @ vector)
        return np.asarray(self._by_player @ of_match - self._with_self * vector)


def _weakest_cut(seats: Seats, played: Floats) -> _Cut | None:
    """Of some cuts along the spectral order, the one that the smallest share of meetings cross."""
    meetings = _Meetings(seats)
    order = _spectral_order(meetings, played)
    if order is None:
        return None
    share_so_far = np.cumsum(played[order]) / played.sum()
    cuts = []
    for share in np.linspace(_SMALLEST_SHARE, 1 - _SMALLEST_SHARE, _CUTS):
        smaller_side = share_so_far <= share if share < 0.5 else share_so_far > share
        inside = np.zeros(len(played), bool)
        inside[order[smaller_side]] = True
        if inside.any():
            met_outside = meetings.times(np.where(inside, 0.0, 1.0))[inside].sum()
            cuts.append(_Cut(inside, float(met_outside / played[inside].sum())))
    return min(cuts, key=lambda cut: cut.outside_share, default=None)


def _spectral_order(meetings: _Meetings, played: Floats) -> Ints | None:
    """The players in an order that keeps pools together, or None if no such order stands out.

    It is that of the second eigenvector of a random walk from each player to an opponent.
    """
    from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

    players = len(played)
    scale = 1 / np.sqrt(played + _EXTRA_MATCHES * played.mean())  # which makes the walk symmetric
    walk = LinearOperator(
        (players, players), lambda vector: scale * meetings.times(scale * vector), dtype=float
    )
    start = np.random.default_rng(0).random(players)
    try:
        _, vectors = eigsh(
            walk, k=2, which="LA", v0=start, tol=_EIGEN_TOLERANCE, maxiter=_EIGEN_ROUNDS
        )
    except ArpackNoConvergence:
        return None
    second_largest = vectors[:, 0]  # SciPy gives them in rising order
    return np.argsort(second_largest * scale)
