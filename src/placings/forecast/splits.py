"""Split parties of players into teams of equal size, or within one, and of equal strength.

A split gives each party's team. `unevenness` scores a batch of splits, one a row, so the search
works for any rating system, however it makes a team of its members.
"""

import math
from collections.abc import Callable

import numpy as np

from placings.errors import PlacingsError
from placings.kernels import Floats, Ints

Unevenness = Callable[[Ints], Floats]

_MOST_SPLITS = 3_000_000  # up to here, every split is tried
_BATCH = 400_000  # players, summed over the splits that are scored at once
_ROUNDS = 80


def fairest(sizes: Ints, teams: int, unevenness: Unevenness, seed: int) -> tuple[Ints, bool]:
    """The most even split found for parties of `sizes`, largest first, and if it is exact."""
    split = _any_split(sizes, teams)
    batch = max(50, _BATCH // int(sizes.sum()))
    every = _all_splits(sizes, teams)
    if every is None:
        return _improved(split, sizes, unevenness, batch, np.random.default_rng(seed)), False
    scores = [unevenness(every[first : first + batch]) for first in range(0, len(every), batch)]
    return every[np.concatenate(scores).argmin()], True


def _fits(loads: Ints, players: int) -> Ints:
    """Whether teams filled this far, one set a row, can still end within one of each other."""
    small, larger = divmod(players, loads.shape[-1])
    return np.asarray((loads.max(-1) <= small + 1) & ((loads > small).sum(-1) <= larger))


def _any_split(sizes: Ints, teams: int) -> Ints:
    """Pack the parties by backtracking, the emptiest team first."""
    players = int(sizes.sum())
    dead_ends: set[bytes] = set()
    paths: list[tuple[Ints, list[int]]] = [(np.zeros(teams, int), [])]
    while paths and len(dead_ends) < 50_000:
        loads, split = paths.pop()
        if len(split) == len(sizes):
            return np.array(split, np.int16)
        if (shape := np.sort(loads).tobytes()) not in dead_ends:
            dead_ends.add(shape)
            for team in np.unique(loads, return_index=True)[1][::-1]:
                fuller = loads + sizes[len(split)] * (np.arange(teams) == team)
                if _fits(fuller, players):
                    paths.append((fuller, [*split, team]))
    low, high = players // teams, math.ceil(players / teams)
    raise PlacingsError(
        f"Parties of {', '.join(str(size) for size in sizes if size > 1)} do not fit into {teams} "
        f"teams of {low if low == high else f'{low} or {high}'}. "
        "Break up a party, or change the number of teams."
    )


def _all_splits(sizes: Ints, teams: int) -> Ints | None:
    """Each split once, whatever its teams are called; None if there are too many."""
    if len(sizes) * math.log(teams) - math.lgamma(teams + 1) > math.log(1e9) or teams > 24:
        return None
    splits, loads = np.zeros((1, 0), np.int8), np.zeros((1, teams), np.int16)
    for size in sizes:
        next_splits, next_loads = [], []
        for team in range(teams):
            fuller = loads.copy()
            fuller[:, team] += size
            kept = _fits(fuller, int(sizes.sum())) & (loads[:, team - 1] > 0 if team else True)
            next_splits.append(np.insert(splits[kept], splits.shape[1], team, axis=1))
            next_loads.append(fuller[kept])
            if sum(map(len, next_loads)) > _MOST_SPLITS:
                return None
        splits, loads = np.concatenate(next_splits), np.concatenate(next_loads)
    return splits


def _neighbours(split: Ints, sizes: Ints, number: int, chance: np.random.Generator) -> Ints:
    """Splits that differ in two teams: two parties swap, or else the two teams are dealt anew."""
    one, other = chance.integers(len(split), size=(2, number))
    apart = split[one] != split[other]
    one, other = one[apart], other[apart]
    a, b, rows = split[one][:, None], split[other][:, None], np.arange(len(one))
    splits = np.tile(split, (len(one), 1))
    splits[rows, one], splits[rows, other] = split[other], split[one]
    deal = (sizes[one] != sizes[other]) | (rows % 4 == 0)
    a, b = a[deal], b[deal]
    involved = (split == a) | (split == b)
    order = np.argsort(chance.random(involved.shape) - involved, axis=1)
    filled = np.take_along_axis(np.cumsum(sizes[order], axis=1), np.argsort(order), axis=1)
    room = np.bincount(split, sizes)[a]
    splits[deal] = np.where(involved, np.where(filled <= room, a, b), split)
    deal[deal] = ~(filled == room).any(axis=1)  # a party would have been cut in two
    return np.asarray(splits[~deal])


def _improved(
    split: Ints, sizes: Ints, unevenness: Unevenness, batch: int, chance: np.random.Generator
) -> Ints:
    """Descend by changes to pairs of teams, and shake the best split when none helps."""
    best, lowest = split, unevenness(split[None])[0]
    score = lowest
    for _ in range(_ROUNDS):
        near = _neighbours(split, sizes, batch, chance)
        if not len(near):
            break
        scores = unevenness(near)
        better = np.argsort(scores)[: min(np.count_nonzero(scores < score), 500)]
        if not len(better):
            shaken = _neighbours(best, sizes, 50, chance)
            split = shaken[0] if len(shaken) else best
            score = unevenness(split[None])[0]
            continue
        # Changes to different teams hardly affect each other, so many are made at once.
        joined, touched = split.copy(), set[int]()
        for candidate in near[better]:
            moved = candidate != split
            if touched.isdisjoint(teams := set(split[moved].tolist())):
                joined[moved], touched = candidate[moved], touched | teams
        split, score = near[better[0]], scores[better[0]]
        if (together := unevenness(joined[None])[0]) < score:
            split, score = joined, together
        if score < lowest:
            best, lowest = split, score
    return best
