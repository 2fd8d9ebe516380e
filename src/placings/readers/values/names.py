"""Tell whether cells hold several names, and what stands between them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from placings.log.encoded import Encoded

LISTED = "\x1f"  # ASCII's unit separator, put between the items of a frame's or a JSON file's list
_BETWEEN = (LISTED, "\n", ";", "|", ">", " & ", " + ", " / ", ",", "&", "+", "/", " and ")
# Every name of a column may hold one of these, as `Lee, Bo` and `clan | ana` do.
_ALSO_WITHIN_NAMES = (",", "|", ";", ">")
_SELDOM_WITHIN_NAMES = (" & ", " + ", " / ")  # unlike in `Bodø/Glimt` or `Trinidad and Tobago`

# Doubles have the sign on both sides of a game. Of the games that have it at all, at least this
# share must. A judgement: it allows for some games of two against one.
_ON_BOTH_SIDES = 0.8
# The least share of names that stand both first and second in cells, if they are partners. A
# judgement: far fewer words are both a surname and a given name.
_IN_BOTH_POSITIONS = 0.25
_SAMPLE = 5000  # cells that hold the sign. A judgement: a club has fewer pairs


def between_names(sides: Sequence[Encoded], listed: bool) -> str | None:
    """Return what stands between the names in these cells, or None if each holds one name.

    Unless the header says that they are `listed`, the cells must show it, since one name may be
    `Lee, Bo` or `Trinidad and Tobago`.
    """
    if not any(side.values.str.contains_any(list(_BETWEEN)).any() for side in sides):
        return None
    cells = pl.concat([side.values for side in sides])
    for between in _BETWEEN:
        holding = cells.filter(cells.str.contains(between, literal=True))
        if holding.is_empty():
            continue
        if listed or between == LISTED:
            return between
        teams = {tuple(map(str.strip, cell.split(between))) for cell in holding[:_SAMPLE]}
        if between in _ALSO_WITHIN_NAMES:
            if _swap_positions(teams):
                return between
        elif _are_partners(teams, between, sides, cells):
            return between
    return None


def _are_partners(
    teams: set[tuple[str, ...]], between: str, sides: Sequence[Encoded], cells: pl.Series
) -> bool:
    """Return whether `teams`, which are some of the `cells` in pieces, hold players."""
    holding = np.array(
        [side.where(side.values.str.contains(between, literal=True)) for side in sides]
    )
    if holding.sum() > sum((~side.empty()).sum() for side in sides) / 2:
        return True
    # A partner also plays alone or with others. So did Serbia, but no second such country.
    in_teams = Counter(name for team in set(map(frozenset, teams)) for name in team)
    alone = set(cells.filter(cells.is_in(list(in_teams))))
    elsewhere = sum(name in alone or seen > 1 for name, seen in in_teams.items()) / len(in_teams)
    if elsewhere > 1 / 2 and (len(teams) > 1 or between != " and "):
        return True
    # Partners are written alike, unlike the halves of `Brighton & Hove Albion` or `Texas A&M`.
    alike = sum(len({len(name.split()) for name in team}) == 1 for team in teams)
    if alike <= len(teams) / 2 or between == " and ":
        return False
    on_both, on_either = holding.all(axis=0).sum(), holding.any(axis=0).sum()
    if len(sides) == 2 and on_both >= _ON_BOTH_SIDES * on_either:
        return True
    # In a sheet as short as one game, no crowd of ordinary names speaks against the sign.
    return between in _SELDOM_WITHIN_NAMES and cells.drop_nulls().n_unique() - len(
        alone
    ) <= 2 * len(teams)


def _swap_positions(teams: set[tuple[str, ...]]) -> bool:
    """Return whether many names stand both first and second, as surnames and clan tags do not."""
    first, second = {team[0] for team in teams}, {team[1] for team in teams}
    return len(first & second) >= _IN_BOTH_POSITIONS * len(first | second)
