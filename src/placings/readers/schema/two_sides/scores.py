"""Find the columns of numbers that could be the two sides' scores."""

from collections.abc import Sequence
from itertools import combinations

from placings.errors import quoted
from placings.readers.diagnostics import Cure
from placings.readers.schema.draft import Draft
from placings.readers.schema.headers import (
    AGAIN,
    SCORING,
    SIDES,
    beside,
    is_no_result,
    key,
    meaning,
    names_of,
    says,
)
from placings.readers.schema.sample import NEARLY_ALL

_COUNT = r"-?\d{1,7}([.,][05])?"
# What a header may say beside `score`. The s is that of `Opponent's score`.
_WHOSE = {"player", "team", "model", "my", "your", "opponent", "s", "for", "against"}
_BESIDE_A_SCORE = _WHOSE | {"final", "total", "ft", "match", "game"}
_RATINGS = (700, 3500)  # Numbers that all lie between these are taken for ratings. A judgement
_MOST_PAIRS = 3  # that are proposed. A judgement: later ones are seldom right


def pairs_of_scores(draft: Draft) -> list[Cure]:
    """Return the likeliest pairs of numbers that could be the two sides' scores."""
    numbers = [header for header in draft.unexplained() if could_be_scores(draft, header)]
    at = draft.raw.header.index
    first, second = (at(side[-1]) for side in draft.schema.both_sides())
    found = []
    for earlier, later in combinations(numbers, 2):
        one, two = (earlier, later) if first < second else (later, earlier)
        headed_alike = _by_side(draft.schema.sides, one, two)
        one, two = headed_alike or (one, two)
        stand_alike = abs(at(one) - first) == abs(at(two) - second) or abs(at(one) - at(two)) == 1
        if headed_alike or stand_alike:
            sure = bool(headed_alike) and all(is_called_score(draft, each) for each in (one, two))
            why = f"if the higher of {quoted(one)} and {quoted(two)} wins"
            cure = Cure(why, {"score1": (one,), "score2": (two,)}, sure=sure)
            unlike = not draft.sample.overlap(one, [two])  # both sides make the same scores
            found.append(((not sure, not says(one, *SCORING), unlike, not headed_alike), cure))
    return [cure for _, cure in sorted(found, key=lambda each: each[0])[:_MOST_PAIRS]]


def could_be_scores(draft: Draft, header: str) -> bool:
    """Return whether a column holds counts that are no ratings, ids or dates."""
    sample = draft.sample
    if is_no_result(header) or key(header) in names_of("match", "round", "event"):
        return False
    if says(header, *SCORING):
        return sample.holds_numbers(header)
    numbers = [number for number in sample.numbers(header) if number is not None]
    are_ratings = all(_RATINGS[0] < number < _RATINGS[1] for number in numbers)
    return sample.mostly(header, _COUNT, NEARLY_ALL) and sample.is_full(header) and not are_ratings


def _by_side(sides: Sequence[str], one: str, two: str) -> tuple[str, str] | None:
    """Return two headers that say the same of each side, with the first side's first."""
    for ours, theirs in ((one, two), (two, one)):
        for first, second in (sides, *SIDES, [side[0] for side in sides]):
            rest = beside(ours, first)
            if rest is not None and rest == beside(theirs, second):
                return ours, theirs
        if says(theirs, "opponent", "against") and not says(ours, "opponent", "against"):
            differing = set(meaning(ours)) ^ set(meaning(theirs))
            if differing <= _BESIDE_A_SCORE:
                return ours, theirs
    return (one, two) if key(one) == key(two) else None


def is_called_score(draft: Draft, header: str) -> bool:
    """Return whether a header says nothing but that it is a side's score."""
    sides = [
        word for pair in (draft.schema.sides, *SIDES) for side in pair for word in (side, side[0])
    ]
    rest = {word for word in meaning(header) if not word.startswith(AGAIN)}
    rest -= {*sides, *_BESIDE_A_SCORE}
    return bool(rest) and rest <= set(SCORING)
