"""Find the rank, the score or the result, in a table where each row has a place in some match."""

from collections.abc import Iterator, Sequence

import numpy as np

from placings.errors import quoted
from placings.readers.diagnostics import Cure
from placings.readers.schema.direction import are_places, sum_alike, ways_to_win
from placings.readers.schema.draft import Draft
from placings.readers.schema.headers import WINNING, is_no_result, key, meaning, names_of, says
from placings.readers.schema.sample import DURATION, NEARLY_ALL, RANK
from placings.readers.values.outcomes import SHARES, are_results, meanings

_PLACE_IN_WORDS = r"(?i)\d+(st|nd|rd|th)|win|won|loss|lost|draw|d[ns][fsq]"
_FIGURE = rf"{_PLACE_IN_WORDS}|[-+]?[\d.,]{{1,12}}|{DURATION}"  # a longer number is an id
_BESIDE_A_RESULT = ("is", "did", "game", "match", "team", "player", "name", "id")
_CALLED_A_RESULT = ("score", "points", "total", "net", "gross", "profit", "time", "final")
_MOST_PROPOSED = 2  # columns. A judgement: later ones are seldom right
_FEW_ROWS = 8  # A judgement: in so few, a player may well have one place in every match


def find_place(draft: Draft) -> bool:
    """Settle the rank, the score and the result, of which a table needs at least one."""
    roles = draft.roles
    draft.take("score")
    if "rank" not in roles:
        _take_rank(draft)
    results = draft.candidates("result")
    if "rank" not in roles and results and draft.sample.mostly(results[0], _PLACE_IN_WORDS):
        roles["rank"] = roles.pop("result", (results[0],))
    if "result" not in roles and not draft.raw.roles:
        roles["result"] = _results(draft)[:1]
    if roles.get("rank") or roles.get("result"):
        return True
    if not roles.get("score") or "score" in draft.options.columns or draft.options.low_wins:
        return bool(roles.get("score"))
    if ways_to_win(draft, roles["score"])[0].options.get("low_wins"):  # as in golf
        del roles["score"]
    return "score" in roles


def _take_rank(draft: Draft) -> None:
    sample = draft.sample
    headers = draft.candidates("rank")
    players = draft.roles.get("player")
    if players and sum(sample.mostly(header, RANK) for header in headers) > 1:
        varying = [each for each in headers if sample.values_per_group(players[0], each) > 1]
        if len(varying) == 1:
            draft.roles["rank"] = (varying[0],)
            draft.guess(
                f"{quoted(varying[0])} was taken as the rank, since the other such columns never "
                "change for a player"
            )
    # A place may be a venue, and a position that of a goalkeeper.
    only_words = all(key(h) in ("place", "position") and sample.mostly(h, r"\D*") for h in headers)
    if not (only_words and (draft.roles.get("score") or _results(draft))):
        draft.take("rank")


def _results(draft: Draft) -> tuple[str, ...]:
    """Return the columns that say whether a row's player won, or who did."""
    sample = draft.sample
    entrants = [*draft.schema.players(), *draft.candidates("team"), *draft.candidates("name")]
    names = {cell for header in entrants for cell in sample.cells(header)}
    found = []
    for header in draft.unexplained():
        rest = set(meaning(header)) - set(_BESIDE_A_RESULT)
        if (rest and rest <= set(WINNING) - {"wins"}) or key(header) in names_of("result"):
            words = set(sample.decisive(header))
            known = {word.lower() for word in words} <= {*SHARES, "-1"} or meanings(words)
            if words and (known or words & (names | set(draft.options.results))):
                found.append(header)
    return tuple(found)


def propose_places(draft: Draft) -> Iterator[Cure]:
    """Propose a column of wins and losses, or else the numbers that most look like results."""
    sample = draft.sample
    match = draft.roles.get("match") or draft.roles.get("time") or ()
    varying = [header for header in draft.unexplained() if _varies(draft, header, match)]
    for header in varying:
        if are_results(set(sample.decisive(header)), called_so=False):
            yield draft.as_role("result", header, sure=True)
            return
    figures = [header for header in varying if sample.mostly(header, _FIGURE)]
    numbers = [
        each
        for each in figures
        if not is_no_result(each, "rank", "ranking", "time") and not says(each, "end")
    ]
    places = [header for header in numbers if match and _are_ranks(draft, header, match)]
    if places:
        yield from (draft.as_role("rank", header) for header in places[:_MOST_PROPOSED])
        return
    totals = [header for header in numbers if sample.is_sum(header, figures)]
    for header in _likeliest_scores(draft, numbers, totals, match)[:_MOST_PROPOSED]:
        yield from (
            way.for_columns("score", [header]) for way in ways_to_win(draft, [header], match)
        )


def _varies(draft: Draft, header: str, match: Sequence[str]) -> bool:
    """Return whether a column is filled, and is neither the match's own nor the player's."""
    sample = draft.sample
    if not sample.is_full(header) or sample.kinds(header) < 2 or sample.holds_dates(header):
        return False
    if match and sample.values_per_group(*match, header) == 1:
        return False
    player = draft.schema.players()[0]
    is_known = sample.repeats(player) and len(sample.cells(header)) > _FEW_ROWS
    return not (is_known and sample.values_per_group(player, header) == 1)


def _are_ranks(draft: Draft, header: str, match: Sequence[str]) -> bool:
    """Return whether numbers count up from 1, with no more ties than teams would give."""
    matches = draft.sample.by_match([header], match)
    kinds = sum(len(set(numbers)) for numbers in matches)
    few_ties = draft.has_any("team") or kinds >= NEARLY_ALL * sum(map(len, matches))
    return few_ties and are_places(matches)


def _likeliest_scores(
    draft: Draft, numbers: list[str], totals: list[str], match: Sequence[str]
) -> list[str]:
    """Return the columns that bear a mark of a result. Without one, only a lone column will do."""
    sample = draft.sample
    by_match = {
        header: sample.by_match([header], match or draft.schema.players()[:1]) for header in numbers
    }

    def are_winnings(header: str) -> bool:
        figures = np.concatenate(by_match[header])
        return len(figures) > 0 and abs(figures.sum()) < (1 - NEARLY_ALL) * np.abs(figures).sum()

    marks = (
        lambda header: says(header, "total", "score"),
        are_winnings,
        lambda header: header in totals,
        lambda header: bool(match) and sum_alike(by_match[header]),  # as chips do
        lambda header: says(header, *_CALLED_A_RESULT) or sample.mostly(header, DURATION),
        lambda header: len(numbers) == 1,
    )
    return next(filter(None, (list(filter(mark, numbers)) for mark in marks)), [])
