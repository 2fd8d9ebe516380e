"""Tell whether cells hold several names, and what stands between them."""

from collections.abc import Sequence

import numpy as np

from placings.log.encoded import Encoded

LISTED = "\x1f"  # ASCII's unit separator, put between the items of a frame's or a JSON file's list
_BETWEEN = (LISTED, "\n", ";", "|", ">", " & ", " + ", " / ", ",", "&", "+", "/", " and ")
# Every name of a column may hold one of these, as `Lee, Bo` and `clan | ana` do.
_ALSO_WITHIN_NAMES = (",", "|", ";", ">")

# Doubles have the sign on both sides of a game. Of the games that have it at all, at least this
# share must. A judgement: it allows for some games of two against one.
_ON_BOTH_SIDES = 0.8
# The least share of names that stand both first and second in cells, if they are partners. A
# judgement: far fewer words are both a surname and a given name.
_IN_BOTH_POSITIONS = 0.25
_SAMPLE = 5000  # distinct cells of each side. A judgement: a club has fewer pairs


def between_names(sides: Sequence[Encoded], listed: bool) -> str | None:
    """Return what stands between the names in these cells, or None if each holds one name.

    Unless the header says that they are `listed`, the cells must show it, since one name may be
    `Lee, Bo` or `Trinidad and Tobago`.
    """
    if not any(side.values.str.contains_any(list(_BETWEEN)).any() for side in sides):
        return None
    for between in _BETWEEN:
        if not any(side.values.str.contains(between, literal=True).any() for side in sides):
            continue
        if listed or between == LISTED:
            return between
        if between in _ALSO_WITHIN_NAMES:
            if _partners_swap_positions(sides, between):
                return between
        elif _is_usual_in_cells(sides, between):
            return between
    return None


def _is_usual_in_cells(sides: Sequence[Encoded], between: str) -> bool:
    """Return whether most cells hold the sign, or both sides of a game mostly do if one does."""
    holding = np.array(
        [side.where(side.values.str.contains(between, literal=True)) for side in sides]
    )
    filled = sum((~side.empty()).sum() for side in sides)
    if holding.sum() > filled / 2:
        return True
    on_both = holding.all(axis=0).sum()
    on_either = holding.any(axis=0).sum()
    return len(sides) == 2 and bool(on_both >= _ON_BOTH_SIDES * on_either)


def _partners_swap_positions(sides: Sequence[Encoded], between: str) -> bool:
    """Return whether many names stand both first and second, as surnames and clan tags do not."""
    first, second = set(), set()
    for side in sides:
        for cell in side.values.drop_nulls()[:_SAMPLE]:
            names = cell.split(between)
            if len(names) > 1:
                first.add(names[0].strip())
                second.add(names[1].strip())
    return len(first & second) >= _IN_BOTH_POSITIONS * len(first | second)
