"""Find the columns of a game's sets."""

import re

import polars as pl

from placings.readers.schema.draft import Draft
from placings.readers.schema.headers import (
    SIDES,
    differences,
    meaning,
)
from placings.readers.values.outcomes import (
    lead,
)

_SET_HEADER = r"\b(?:set|game|g|satz) (\d)\b"
_SET_SCORE = r"\d+ ?[-–:] ?\d.*"
_SET_POINTS = r"\d+(\.0)?"


def find_sets(draft: Draft) -> tuple[str, ...]:
    """Return the columns of a game's sets. A set has one with `21-15`, or one for each side."""
    by_number: dict[str, list[str]] = {}
    for header in draft.free():
        if found := re.search(_SET_HEADER, " ".join(meaning(header))):
            by_number.setdefault(found[1], []).append(header)
    sets = list(by_number.values())
    if not sets or any(len(headers) != len(sets[0]) for headers in sets):
        return ()
    columns = [header for headers in sets for header in headers]
    if not _is_a_set(draft, sets[0]):
        return ()
    return (*columns, *(each for each in draft.unexplained() if _decides(draft, each, columns)))


def _is_a_set(draft: Draft, headers: list[str]) -> bool:
    if len(headers) == 1:
        return draft.sample.mostly(headers[0], _SET_SCORE)
    if len(headers) != 2 or not all(draft.sample.mostly(each, _SET_POINTS) for each in headers):
        return False
    return differences(*headers) in [[pair] for pair in (draft.schema.sides, *SIDES)]


def _decides(draft: Draft, header: str, sets: list[str]) -> bool:
    """Return whether a further column has a score just where the sets are level, as a tie-break."""
    if header in sets or not draft.sample.mostly(header, _SET_SCORE):
        return False
    rows = zip(*(draft.sample.columns[each] for each in (header, *sets)), strict=True)
    before = [" ".join(filter(None, scores)) for decider, *scores in rows if decider]
    return bool((lead(pl.Series(before)) == 0).fill_null(False).all())
