"""Propose what could say who won a game, where the headers do not."""

import re
from collections.abc import Iterator

import polars as pl

from placings.errors import quoted
from placings.readers.diagnostics import Cure
from placings.readers.schema.draft import Draft
from placings.readers.schema.headers import (
    SCORING,
    WINNING,
    is_no_result,
    says,
)
from placings.readers.schema.sample import CLOCK, EVERY_CELL, NEARLY_ALL
from placings.readers.schema.two_sides.scores import (
    could_be_scores,
    is_called_score,
    pairs_of_scores,
)
from placings.readers.values.outcomes import (
    SCORES_CELL,
    SHARES,
    are_results,
    lead,
)

_WITH_A_SLASH = r"\d\d?/\d\d?( .*)?"  # a score in France, and elsewhere a day with no year
_TWO_NUMBERS = r"\d+\W+\d+( .*)?"
_MOST_CODES = 3  # different cells in a column of results: for a win, a loss and a draw
_FEWEST_DAYS = 6  # rows. A judgement: fewer scores may well stand in rising order by chance


def propose_outcomes(draft: Draft) -> Iterator[Cure]:
    outcomes = possible_outcomes(draft)
    yield from outcomes
    winners, losers = draft.schema.both_sides()
    if outcomes or says(losers[0], "opponent") or any(_may_tell(draft, h) for h in draft.free()):
        return
    # Nothing says who won but the order, and that only if players stand on both sides.
    if any(draft.sample.overlap(header, losers) for header in winners):
        columns = {"player1": None, "player2": None, "winner": winners, "loser": losers}
        yield Cure("if the first side always won", columns, last_resort=True)


def _may_tell(draft: Draft, header: str) -> bool:
    """Return whether a column could tell who won, in a way that is not understood."""
    sample = draft.sample
    if sample.mostly(header, f"{SCORES_CELL}|{_TWO_NUMBERS}"):
        return not sample.mostly(header, CLOCK, EVERY_CELL)
    if sample.holds_names(header) and sample.overlap(header, draft.schema.players()):
        return True
    counts_rows = sample.holds_numbers(header) and not sample.repeats(header)
    return not counts_rows and (says(header, *SCORING) or could_be_scores(draft, header))


def possible_outcomes(draft: Draft) -> list[Cure]:
    """Return the ways in which the unused columns could say who won, the likeliest first."""
    pairs = pairs_of_scores(draft)
    if pairs and pairs[0].sure:
        return [pair for pair in pairs if pair.sure]
    words, codes = _columns_of_words(draft)
    scores = list(_scores_in_one_cell(draft, has_rivals=bool(words or codes)))
    return [*scores, *words, *pairs, *codes, *_other_numbers(draft)]


def _scores_in_one_cell(draft: Draft, has_rivals: bool) -> Iterator[Cure]:
    """Propose a column of cells such as `3-1`, or several side by side as a game's sets."""
    columns = [header for header in draft.unexplained() if _holds_scores(draft, header)]
    places = [draft.raw.header.index(header) for header in columns]
    if len(columns) > 1 and places[-1] - places[0] < len(columns):
        yield Cure("if these columns are a game's sets", {"result": tuple(columns)})
    for header in columns:
        if is_no_result(header) or (has_rivals and has_the_higher_first(draft, header)):
            continue
        if len(columns) == 1 or says(header, *SCORING, "ft"):
            yield draft.as_role("result", header, sure=len(columns) == 1)


def _holds_scores(draft: Draft, header: str) -> bool:
    """Return whether cells are two scores, and neither times of day nor days such as `10-31`."""
    sample = draft.sample
    if not sample.mostly(header, SCORES_CELL) or sample.mostly(header, CLOCK, EVERY_CELL):
        return False
    parts = [[int(part) for part in re.findall(r"\d{1,3}", cell)] for cell in sample.cells(header)]
    days = (parts, [each[::-1] for each in parts])  # with the month first, or the day
    could_be_days = len(parts) >= _FEWEST_DAYS and all(
        len(each) == 2 and all(each) for each in parts
    )
    return not (could_be_days and any(each == sorted(each) for each in days))


def has_the_higher_first(draft: Draft, header: str) -> bool:
    """Return whether scores are written with the winner's first, and so say nothing of sides."""
    if not draft.sample.mostly(header, SCORES_CELL):
        return False
    leads = lead(pl.Series(draft.sample.cells(header)))
    return int((leads < 0).sum()) <= (1 - NEARLY_ALL) * int((leads > 0).sum())


def _columns_of_words(draft: Draft) -> tuple[list[Cure], list[Cure]]:
    """Propose the columns of words for results, and those of two or three other short signs."""
    of_words: list[Cure] = []
    of_codes = []
    for header in draft.unexplained():
        words = set(draft.sample.decisive(header))
        if not words or is_no_result(header, "first", *draft.schema.sides):
            continue
        if are_results(words, called_so=says(header, *WINNING) and is_called_score(draft, header)):
            of_words += _as_a_sides_result(draft, header)
        elif 1 < len(words) <= _MOST_CODES and all(map(_could_be_a_code, words)):
            of_codes.append(draft.as_role("result", header))
    return of_words, of_codes


def _as_a_sides_result(draft: Draft, header: str) -> list[Cure]:
    """Propose words such as W and L as the first side's, or either's if the sides have no order."""
    first, second = draft.schema.both_sides()
    if says(header, *WINNING) or says(second[0], "away", "black", "opponent", "player", "team"):
        return [draft.as_role("result", header, sure=True)]
    return [
        Cure(
            f"if {quoted(header)} is the result of {quoted(ours[0])}",
            {"player1": ours, "player2": theirs, "result": (header,)},
        )
        for ours, theirs in ((first, second), (second, first))
    ]


def _could_be_a_code(word: str) -> bool:
    return word.lower() in (*SHARES, "2", "-1") or (len(word) == 1 and word.isalpha())


def _other_numbers(draft: Draft) -> Iterator[Cure]:
    """Propose scores such as `3/1`, and the one column that has negative numbers as a lead."""
    sample = draft.sample
    for header in draft.unexplained():
        if sample.mostly(header, _WITH_A_SLASH) and not is_no_result(header):
            yield draft.as_role("result", header)
    signed = [header for header in draft.unexplained() if sample.mostly(header, r"-\d.*", share=0)]
    if len(signed) == 1 and could_be_scores(draft, signed[0]):
        yield Cure(f"if {quoted(signed[0])} is the first side's lead", {"result": (signed[0],)})
