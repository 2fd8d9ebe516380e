"""Find the columns that say who won a game of two sides."""

from functools import partial

from placings.errors import PlacingsError, quoted
from placings.readers.diagnostics import CurableError
from placings.readers.schema.draft import Draft
from placings.readers.schema.headers import WINNING, is_no_result, meaning, says
from placings.readers.schema.sample import NEARLY_ALL
from placings.readers.schema.two_sides.doubts import refuse_if_in_doubt
from placings.readers.schema.two_sides.guesses import has_the_higher_first, possible_outcomes
from placings.readers.schema.two_sides.sets import find_sets
from placings.readers.schema.two_sides.sides import names_a_side
from placings.readers.table import ENDING, SECOND_RESULT
from placings.readers.values.outcomes import SCORES_CELL, SHARES, plain_result

_TWO_SCORES = r"\S+ ?[-–:/] ?\S.*"  # under a header such as `score`
_PLAYED = ("played", "isplayed", "completed", "iscompleted", "finished", "isfinished")
_ENDINGS = ("status", "method", "termination", "comment", "reason", "endreason")


def find_outcome(draft: Draft) -> bool:
    """Settle the result or the two scores, and return whether the table says who won."""
    roles, schema = draft.roles, draft.schema
    if bool(roles.get("score#1")) != bool(roles.get("score#2")):
        raise PlacingsError("--column names only one score. Give both score1= and score2=.")
    if draft.free():
        schema.other_outcomes = partial(possible_outcomes, draft)
    if draft.raw.roles:
        return True
    _find_ending(draft)
    if schema.winner_first and not schema.winner_was_chosen:
        draft.take("result")  # which may tell of a draw
        return True
    if "result" not in roles:
        _find_result(draft)
    if "result" not in roles and not roles.get("score#1"):
        roles["result"] = find_sets(draft)
    if schema.winner_first:
        _take_what_could_contradict(draft)
    elif roles.get("result") and not roles.get("score#1"):
        refuse_if_in_doubt(draft, roles["result"][0])
    return bool(schema.winner_first or roles.get("result") or roles.get("score#1"))


def _find_ending(draft: Draft) -> None:
    """Take a column that may mark a game as forfeited, or as yet to be played."""
    sample = draft.sample
    flags = [each for each in draft.free_called(*_PLAYED) if sample.mostly(each, "(?i)true|false")]
    words = [each for each in draft.free_called(*_ENDINGS) if sample.holds_names(each)]
    draft.roles[ENDING] = (*flags, *words)[:1]


def _take_what_could_contradict(draft: Draft) -> None:
    """Take what surely is a result beside the winner that the user chose, to check it."""
    for outcome in possible_outcomes(draft):
        given = {role: headers for role, headers in outcome.columns.items() if headers}
        if not outcome.sure and "player1" not in given:  # which asks only whose result it is
            continue
        if "result" in given and not (
            draft.roles.get("result") or draft.options.turns_off("result")
        ):
            draft.roles["result"] = given["result"]
        if "score1" in given and "score#1" not in draft.roles:
            draft.seat("score", [*given["score1"], *given["score2"]])


def _find_result(draft: Draft) -> None:
    """Take a column that is called like a result, or else one that names the winner.

    A second column that tells who won is taken too, so that the two are checked against each other.
    """
    sample, sides = draft.sample, draft.schema.sides
    called = draft.candidates("result")
    called += [each for each in draft.free() if meaning(each) == ("winner",) and each not in called]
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
        found = [header for header in found if not has_the_higher_first(draft, header)]
    if found and found[0] in naming and found[0] not in called:
        draft.guess(f"{quoted(found[0])} names one side of each game, and was taken as the result")
    for role, header in zip(("result", SECOND_RESULT), found, strict=False):
        draft.roles[role] = (header,)
    has_other_way = draft.roles.get("score#1") or draft.schema.winner_first
    has_unknown_winners = any(says(each, "winner") and sample.holds_names(each) for each in called)
    if has_unknown_winners or not has_other_way:
        draft.take("result")  # its cells are then refused, with what they could mean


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
    words = [cell for cell in cells if cell in known or plain_result(cell).lower() in known]
    return len(words) > len(cells) / 2 or draft.sample.mostly(header, rf"{SCORES_CELL}|\w\+.*")
