"""Refuse a result that is one side's, where the table does not show whose."""

from placings.errors import quoted
from placings.readers.diagnostics import CurableError, Cure
from placings.readers.schema.draft import Draft
from placings.readers.schema.headers import key, says

_OF_ONE_SIDE = r"(?i)[\d½].*|win|won|l|loss|lost"  # results that name no side


def refuse_if_in_doubt(draft: Draft, result: str) -> None:
    if "player1" not in draft.options.columns and "player#1" in draft.roles:
        _refuse_against_custom(draft, result)
        _refuse_beside_colours(draft, result)
    if not draft.options.results:
        _refuse_numbered_winner(draft, result)


def _refuse_against_custom(draft: Draft, result: str) -> None:
    """Refuse `1-0` where the column of Black, or of the away side, comes first."""
    sides = draft.schema.sides
    one, two = draft.schema.players()
    has_custom = sides in (("white", "black"), ("home", "away"))
    is_reversed = draft.raw.header.index(two) < draft.raw.header.index(one)
    if not (has_custom and is_reversed) or says(result, *sides):
        return
    if draft.sample.mostly(result, _OF_ONE_SIDE):
        raise CurableError(
            f"{draft.raw.name}: a result such as {quoted(draft.sample.cells(result)[0])} could be "
            f"that of {quoted(two)}, which comes first, or of {quoted(one)}, as is the custom.",
            [_of_side(two, one), _of_side(one, two)],
        )


def _refuse_beside_colours(draft: Draft, result: str) -> None:
    """Refuse `1-0` in a player's own list of games, where a column gives the player's colour."""
    player, opponent = draft.schema.players()
    if not (says(opponent, "opponent") and draft.sample.mostly(result, "1-0|0-1")):
        return
    if any(draft.sample.mostly(header, "(?i)white|black") for header in draft.free()):
        raise CurableError(
            f"{draft.raw.name}: '1-0' could be a win for {quoted(player)} or for White. If it is "
            "White's, write the results as W, D and L.",
            [_of_side(player, opponent)],
        )


def _of_side(ours: str, theirs: str) -> Cure:
    return Cure(f"if it is that of {quoted(ours)}", {"player1": (ours,), "player2": (theirs,)})


def _refuse_numbered_winner(draft: Draft, result: str) -> None:
    """Refuse a `winner` of 0 and 1, which may count the sides or say whether the first won."""
    players = draft.schema.players()
    if key(result) != "winner" or draft.sample.values(result) - {"-1"} != {"0", "1"}:
        return
    if not draft.sample.named_by(result, players):
        ways = [{"1": "win", "0": "loss"}, {"0": "win", "1": "loss"}]
        raise CurableError(
            f"{draft.raw.name}: {quoted(result)} could be 1 or 0 where {quoted(players[0])} won.",
            [Cure.of_results(way) for way in (ways[::-1] if "0" in draft.schema.sides else ways)],
        )
