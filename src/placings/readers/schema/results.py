"""Find the columns that say who won a game of two sides."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

import polars as pl

from placings.errors import PlacingsError, quoted
from placings.readers.diagnostics import CurableError, Cure
from placings.readers.schema.draft import Draft
from placings.readers.schema.headers import AGAIN, SIDES, beside, key, meaning, names_of, says
from placings.readers.schema.sample import CLOCK, EVERY_CELL, NEARLY_ALL
from placings.readers.schema.sides import names_a_side
from placings.readers.table import ENDING, SECOND_RESULT
from placings.readers.values.outcomes import SCORES_CELL, SHARES, lead, meanings, plain_result

_TWO_SCORES = r"\S+ ?[-–:/] ?\S.*"  # under a header such as `score`
_SET_HEADER = r"\b(?:set|game|g|satz) (\d)\b"
_SET_SCORE = r"\d+ ?[-–:] ?\d.*"
_SET_POINTS = r"\d+(\.0)?"
_COUNT = r"-?\d{1,7}([.,][05])?"
_OF_THE_FIRST_SIDE = r"(?i)[\d½].*|win|won|l|loss|lost"  # results that name no side

WINNING = ("winner", "win", "wins", "won", "victory", "result", "outcome")
_SCORING = (
    *WINNING,
    "score",
    "goals",
    "points",
    "sets",
    "games",
    "frames",
    "legs",
    "racks",
    "runs",
)
_BESIDE_A_SCORE = ("opponent", "for", "against", "final", "total", "ft", "match", "game", "model")
# With one of these words in its header, a column is no result, whatever it holds.
_NO_RESULT = (
    "toss serve server serves first start starts starter started break broke breaker host by "
    "reporter submitter mvp venue country favourite favorite pick predicted prediction expected "
    "challenger colour color ht half halftime set elo rating mmr rank ranking seed odds age "
    "before after change delta year season week round number no time duration length date record"
)
_RATINGS = (700, 3500)  # Numbers that all lie between these are taken for ratings. A judgement
_ENDINGS = ("status", "method", "termination", "comment", "reason", "endreason")  # of a game
_PLAYED = ("played", "isplayed", "completed", "iscompleted", "finished", "isfinished")
_MOST_CODES = 3  # different cells in a column of results: for a win, a loss and a draw
_MOST_PAIRS = 3  # of numbers that are proposed as scores. A judgement: later ones are seldom right


def is_no_result(header: str, *but: str) -> bool:
    """Return whether a header says that its column is something else, by a word not in `but`."""
    is_an_id = says(header, "id") and not says(header, "winner", "loser")
    return is_an_id or says(header, *(word for word in _NO_RESULT.split() if word not in but))


def find_outcome(draft: Draft) -> bool:
    """Settle the result or the two scores, and return whether the table says who won."""
    roles, schema = draft.roles, draft.schema
    if bool(roles.get("score#1")) != bool(roles.get("score#2")):
        raise PlacingsError("--column names only one score. Give both score1= and score2=.")
    schema.other_outcomes = lambda: list(_proposed_outcomes(draft))
    if draft.raw.roles:
        return True
    endings = [
        each for each in draft.free_called(*_PLAYED) if draft.sample.mostly(each, "(?i)true|false")
    ]
    endings += [each for each in draft.free_called(*_ENDINGS) if draft.sample.holds_names(each)]
    if endings:
        roles[ENDING] = (endings[0],)
    if schema.winner_first and not schema.winner_was_chosen:
        draft.take("result")  # which may tell of a draw
        return True
    if "result" not in roles:
        _find_result(draft)
    if "result" not in roles and not roles.get("score#1"):
        roles["result"] = _sets(draft)
    if schema.winner_first:
        _find_witness(draft)
        return True
    if roles.get("result") and not roles.get("score#1"):
        _refuse_if_two_ways(draft, roles["result"][0])
    return bool(roles.get("result") or roles.get("score#1"))


def _find_witness(draft: Draft) -> None:
    """Take all that looks like a result beside the winner that the user chose, to check it."""
    for outcome in _proposed_outcomes(draft):
        results = outcome.columns.get("result") or ()
        if (
            results
            and (outcome.sure or "player1" in outcome.columns)
            and not draft.roles.get("result")
        ):
            draft.roles["result"] = () if draft.options.turns_off("result") else results
        elif outcome.sure and "score1" in outcome.columns and "score#1" not in draft.roles:
            draft.seat(
                "score", [*(outcome.columns["score1"] or ()), *(outcome.columns["score2"] or ())]
            )


def _find_result(draft: Draft) -> None:
    """Take a column that is called like a result, or else one that names the winner.

    A second column that tells who won is taken too, so that the two are checked against each other.
    """
    sample, sides = draft.sample, draft.schema.sides
    called = draft.candidates("result")
    telling = [each for each in called if _names_winner(draft, each) or _tells_result(draft, each)]
    plain = [header for header in draft.unexplained() if not is_no_result(header, *sides)]
    naming = [header for header in plain if _names_winner(draft, header)]
    naming = [header for header in naming if says(header, "winner")] or naming
    scores = [each for each in draft.candidates("score") if sample.mostly(each, _TWO_SCORES)]
    if len(naming) > 1 and not telling:
        # Numbered columns are a match's games, of which none is its result.
        whole = [header for header in naming if not any(map(str.isdigit, header))]
        message = f"{draft.raw.name}: {len(naming)} columns could each name the winner."
        cures = [draft.as_role("result", header) for header in whole]
        raise CurableError(message, cures, " Add a column `winner` for the whole match.")
    found = list(dict.fromkeys([*telling, *naming[:1], *scores]))
    if naming:  # a score that is written with the winner's first says nothing of the sides
        found = [header for header in found if not _has_the_higher_first(draft, header)]
    if found and found[0] in naming and found[0] not in called:
        draft.guess(f"{quoted(found[0])} names one side of each game, and was taken as the result")
    for role, header in zip(("result", SECOND_RESULT), found, strict=False):
        draft.roles[role] = (header,)
    has_other_way = draft.roles.get("score#1") or draft.schema.winner_first
    if not has_other_way or (
        called and says(called[0], "winner") and sample.holds_names(called[0])
    ):
        draft.take("result")  # its cells are then refused, with what they could mean


def _has_the_higher_first(draft: Draft, header: str) -> bool:
    if not draft.sample.mostly(header, SCORES_CELL):
        return False
    leads = lead(pl.Series(draft.sample.cells(header)))
    return int((leads < 0).sum()) <= (1 - NEARLY_ALL) * int((leads > 0).sum())


def _names_winner(draft: Draft, header: str) -> bool:
    """Return whether a column names one of the row's players, or one of the sides' columns."""
    schema, sample = draft.schema, draft.sample
    players = schema.players("name")
    if says(header, "winner") and sample.named_by(header, players):
        return True
    if sample.holds_numbers(header):
        return False
    cells = sample.decisive(header)
    sides = {cell: schema.side_named(cell) for cell in cells}
    named = [sides[cell] for cell in cells if sides[cell]]
    names_columns = len(set(named)) > 1 and len(named) >= NEARLY_ALL * len(cells)
    if sample.mostly(header, "."):  # a bare A or B may as well be a group or a table
        names_columns &= says(header, *WINNING) or any(len(each) == 1 for each in players)
    return names_columns or names_a_side(draft, header, players)


def _tells_result(draft: Draft, header: str) -> bool:
    """Return whether a column's cells are words for results, scores, or signs such as `B+R`."""
    cells = draft.sample.cells(header)
    known = {*SHARES, *draft.options.results, "2", "-1", *(side[0] for side in draft.schema.sides)}
    told = [
        c
        for c in cells
        if {c, plain_result(c).lower()} & known or re.fullmatch(rf"{SCORES_CELL}|\w\+.*", c)
    ]
    return len(told) > len(cells) / 2


def _refuse_if_two_ways(draft: Draft, result: str) -> None:
    """Refuse a result that is one side's, where the table does not show whose."""
    schema, sample, options = draft.schema, draft.sample, draft.options
    one, two = schema.players()[0], schema.players()[-1]
    second_stands_first = draft.raw.header.index(two) < draft.raw.header.index(one)
    if (
        schema.sides in (("white", "black"), ("home", "away"))
        and second_stands_first
        and "player1" not in options.columns
        and "player#1" in draft.roles
        and sample.mostly(result, _OF_THE_FIRST_SIDE)
        and not says(result, *schema.sides)
    ):
        example = quoted(sample.cells(result)[0])
        raise CurableError(
            f"{draft.raw.name}: a result such as {example} could be that of {quoted(two)}, which "
            f"comes first, or of {quoted(one)}, as is the custom.",
            [
                Cure(f"if it is that of {quoted(ours)}", {"player1": (ours,), "player2": (theirs,)})
                for ours, theirs in ((two, one), (one, two))
            ],
        )
    colours = [each for each in draft.free() if sample.mostly(each, "(?i)white|black")]
    if (
        colours
        and "player1" not in options.columns
        and says(two, "opponent")
        and sample.mostly(result, "1-0|0-1")
    ):
        raise CurableError(
            f"{draft.raw.name}: '1-0' could be a win for {quoted(one)} or for White. If it is "
            "White's, write the results as W, D and L.",
            [Cure(f"if it is for {quoted(one)}", {"player1": (one,), "player2": (two,)})],
        )
    numbers_the_winner = key(result) == "winner" and set(sample.cells(result)) == {"0", "1"}
    if numbers_the_winner and not options.results and not _names_winner(draft, result):
        ways = [{"1": "win", "0": "loss"}, {"0": "win", "1": "loss"}]
        raise CurableError(
            f"{draft.raw.name}: {quoted(result)} could be 1 or 0 where {quoted(one)} won.",
            [Cure.of_results(way) for way in (ways[::-1] if "0" in schema.sides else ways)],
        )


def _sets(draft: Draft) -> tuple[str, ...]:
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


def _decides(draft: Draft, header: str, sets: list[str]) -> bool:
    """Return whether a further column has a score just where the sets are level, as a tie-break."""
    if header in sets or not draft.sample.mostly(header, _SET_SCORE):
        return False
    rows = zip(*(draft.sample.columns[each] for each in (header, *sets)), strict=True)
    before = [" ".join(filter(None, scores)) for decider, *scores in rows if decider]
    return bool((lead(pl.Series(before)) == 0).fill_null(False).all())


def _is_a_set(draft: Draft, headers: list[str]) -> bool:
    if len(headers) == 1:
        return draft.sample.mostly(headers[0], _SET_SCORE)
    if len(headers) != 2 or not all(draft.sample.mostly(each, _SET_POINTS) for each in headers):
        return False
    return _differences(*headers) in [[pair] for pair in (draft.schema.sides, *SIDES)]


def _differences(one: str, two: str) -> list[tuple[str, ...]]:
    """Return the words in which two headers differ."""
    return [pair for pair in zip(meaning(one), meaning(two), strict=False) if pair[0] != pair[1]]


def propose_outcomes(draft: Draft) -> Iterator[Cure]:
    """Propose what could say who won. If nothing does, the first side may be the winner."""
    outcomes = list(_proposed_outcomes(draft))
    yield from outcomes
    winners, losers = (tuple(draft.schema.players(side=side)) for side in "12")
    # This is a blind guess. It needs players who stand on both sides, and no trace of a result.
    traces = [
        each for each in draft.free() if says(each, *_SCORING) or could_be_scores(draft, each)
    ]
    traces = [
        each
        for each in traces
        if draft.sample.repeats(each) or not draft.sample.holds_numbers(each)
    ]
    traces += [each for each in draft.free() if draft.sample.mostly(each, r"\d+\W+\d+( .*)?")]
    if outcomes or traces or _columns_of_scores(draft) or says(losers[0], "opponent"):
        return
    if any(draft.sample.overlap(header, losers) for header in winners):
        columns = {"player1": None, "player2": None, "winner": winners, "loser": losers}
        yield Cure("if the first side always won", columns, last_resort=True)


def _proposed_outcomes(draft: Draft) -> Iterator[Cure]:
    pairs = _pairs_of_scores(draft)
    if pairs and pairs[0].sure:
        yield from (pair for pair in pairs if pair.sure)
        return
    scores = _columns_of_scores(draft)
    places = [draft.raw.header.index(header) for header in scores]
    if len(scores) > 1 and places[-1] - places[0] < len(scores):  # they stand side by side
        yield Cure("if these columns are a game's sets", {"result": tuple(scores)})
    for header in scores:
        if not is_no_result(header) and (len(scores) == 1 or says(header, *_SCORING, "ft")):
            yield draft.as_role("result", header, sure=len(scores) == 1)
    flags = []
    for header in draft.unexplained():
        words = set(draft.sample.decisive(header))
        if not words or is_no_result(header, "first", *draft.schema.sides):
            continue
        if is_a_column_of_words(words, says(header, *WINNING) and _is_called_score(draft, header)):
            yield from _as_a_sides_result(draft, header)
        elif 1 < len(words) <= _MOST_CODES and all(map(_could_be_a_code, words)):
            flags.append(draft.as_role("result", header))
    yield from pairs
    yield from flags
    for header in draft.unexplained():  # as in France; elsewhere these are days with no year
        if draft.sample.mostly(header, r"\d\d?/\d\d?( .*)?") and not is_no_result(header):
            yield draft.as_role("result", header)
    signed = [each for each in draft.unexplained() if draft.sample.mostly(each, r"-\d.*", share=0)]
    if len(signed) == 1 and could_be_scores(draft, signed[0]):
        yield Cure(f"if {quoted(signed[0])} is the first side's lead", {"result": (signed[0],)})


def _as_a_sides_result(draft: Draft, header: str) -> Iterator[Cure]:
    """Propose words such as W and L as the first side's, or either's if the sides have no order."""
    sides = draft.schema.sides
    if (
        sides in SIDES[:2]
        or says(header, *WINNING)
        or says(draft.schema.players()[-1], "opponent", "player", "team")
    ):
        yield draft.as_role("result", header, sure=True)
        return
    first, second = (tuple(draft.schema.players(side=side)) for side in "12")
    for ours, theirs in ((first, second), (second, first)):
        columns = {"player1": ours, "player2": theirs, "result": (header,)}
        yield Cure(f"if {quoted(header)} is the result of {quoted(ours[0])}", columns)


def _could_be_a_code(word: str) -> bool:
    """Return whether a cell could be a sheet's own sign for a result."""
    return plain_result(word).lower() in (*SHARES, "2", "-1") or (len(word) == 1 and word.isalpha())


def _columns_of_scores(draft: Draft) -> list[str]:
    """Return the unused columns whose cells are two scores, and not all times of day."""
    sample = draft.sample
    scores = [header for header in draft.unexplained() if sample.mostly(header, SCORES_CELL)]
    return [each for each in scores if not sample.mostly(each, CLOCK, EVERY_CELL)]


def is_a_column_of_words(words: set[str], called_so: bool) -> bool:
    """Return whether cells are surely results. A bare 1 or yes may also mark something else."""
    spelled = {word.lower() for word in words}
    if spelled <= set(SHARES):
        return called_so or not spelled.isdisjoint(("w", "l", "win", "won", "loss", "lost"))
    return len(words) > 1 and bool(meanings(words))


def _pairs_of_scores(draft: Draft) -> list[Cure]:
    """Return the likeliest pairs of numbers that could be the two sides' scores."""
    numbers = [header for header in draft.unexplained() if could_be_scores(draft, header)]
    at = draft.raw.header.index
    first, second = (at(draft.schema.players(side=side)[-1]) for side in "12")
    found = []
    for earlier, later in combinations(numbers, 2):
        one, two = (earlier, later) if first < second else (later, earlier)
        headed_alike = _by_side(draft.schema.sides, one, two)
        one, two = headed_alike or (one, two)
        stand_alike = abs(at(one) - first) == abs(at(two) - second) or abs(at(one) - at(two)) == 1
        if headed_alike or stand_alike:
            sure = bool(headed_alike) and all(_is_called_score(draft, each) for each in (one, two))
            why = f"if the higher of {quoted(one)} and {quoted(two)} wins"
            cure = Cure(why, {"score1": (one,), "score2": (two,)}, sure=sure)
            unlike = not draft.sample.overlap(one, [two])  # both sides make the same scores
            found.append(((not sure, not says(one, *_SCORING), unlike, not headed_alike), cure))
    return [cure for _, cure in sorted(found, key=lambda each: each[0])[:_MOST_PAIRS]]


def could_be_scores(draft: Draft, header: str) -> bool:
    """Return whether a column holds counts that are no ratings, ids or dates."""
    sample = draft.sample
    if is_no_result(header) or key(header) in names_of("match", "round", "event"):
        return False
    if says(header, *_SCORING):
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
            subjects = ({*meaning(each)} - {*_BESIDE_A_SCORE, "team"} for each in (ours, theirs))
            if next(subjects) == next(subjects):
                return ours, theirs
    return (one, two) if key(one) == key(two) else None


def _is_called_score(draft: Draft, header: str) -> bool:
    """Return whether a header says nothing but that it is a side's score."""
    sides = [
        word for pair in (draft.schema.sides, *SIDES) for side in pair for word in (side, side[0])
    ]
    rest = {word for word in meaning(header) if not word.startswith(AGAIN)}
    rest -= {*sides, *_BESIDE_A_SCORE, "player", "team"}
    return bool(rest) and rest <= set(_SCORING)
