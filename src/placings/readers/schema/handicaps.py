"""Find the columns of Go's handicap and komi.

Golf, sailing, bowling and betting have a `handicap` too, which is no number of stones. So that
header alone gives no role: the table must have `komi`, or sides that are called Black and White.
"""

import re

from placings.errors import quoted
from placings.log.handicaps import TERMS
from placings.readers.diagnostics import option
from placings.readers.schema.draft import Draft
from placings.readers.schema.sample import EVERY_CELL
from placings.readers.values.handicaps import NO_HANDICAP, STONES

_OF_GO = ("game", "player", "team")  # the layouts in which a row belongs to one game
_LIKE_STONES = f"(?i){STONES}|{'|'.join(NO_HANDICAP)}"
_GO_RESULT = r"(?i)[bw]\+.*"
COLOUR_HEADERS = ("colour", "color", "black", "isblack")
_COLOUR = r"(?i)b|w|black|white|[01](\.0)?|true|false|yes|no"


def find_terms(draft: Draft) -> None:
    """Settle `handicap` and `komi`."""
    sides = draft.schema.sides
    if draft.schema.shape not in _OF_GO:
        draft.refuse(*TERMS)
        return
    if "player#1" in draft.raw.roles:  # a format that knows its columns
        return
    if "black" in sides and _has_go_results(draft):  # whichever column comes first
        draft.schema.black_moves_first = True
    asked_for = draft.schema.is_go
    if not (asked_for or draft.has_any("komi") or _has_stones_alone(draft, sides)):
        return
    if "black" not in sides:
        _find_colour(draft)
    if not asked_for and _sides_have_no_order(draft, sides):
        draft.guess(
            "handicap and komi are not used, since nothing tells who had Black. Add a column "
            "`colour`, with B or W for the first side"
        )
        return
    draft.take(*TERMS)


def _has_stones_alone(draft: Draft, sides: tuple[str, ...]) -> bool:
    """Return whether a table with no komi has a handicap that is Go's, and say so if in doubt."""
    headers = draft.surest("handicap") if "handicap" not in draft.roles else []
    if not headers:
        return False
    header = headers[0]
    if not draft.sample.filled(header):  # as in a week of even games
        return "black" in sides and _is_surely_go(draft)
    all_stones = draft.sample.mostly(header, _LIKE_STONES, EVERY_CELL)
    if "black" in sides:
        # A few other cells are slips in a sheet of Go, but show that one of chess has other odds.
        if all_stones or (_is_surely_go(draft) and draft.sample.mostly(header, r".*\d.*")):
            draft.guess(
                f"{quoted(header)} was read as Black's stones in Go. "
                f"If it is something else, give {option('handicap', '')}"
            )
            return True
    elif not (all_stones and _has_two_sides(draft)):
        return False
    draft.guess(
        f"{quoted(header)} is not used as a handicap. If it is Black's stones in Go, add a column "
        f"`komi`, or give {option('handicap', header)}"
    )
    return False


def _is_surely_go(draft: Draft) -> bool:
    """Return whether Black comes first, as it does not in chess, or results are such as `B+R`."""
    return _has_go_results(draft) or _black_comes_first(draft)


def _has_go_results(draft: Draft) -> bool:
    return any(draft.sample.mostly(header, _GO_RESULT) for header in draft.roles.get("result", ()))


def _black_comes_first(draft: Draft) -> bool:
    colours = re.findall("black|white", " ".join(draft.raw.header).lower())
    return colours[:1] == ["black"]


def _has_two_sides(draft: Draft) -> bool:
    """Return whether a row is a game, or else the sample's matches have two players at most."""
    roles = draft.roles
    if draft.schema.shape == "game":
        return True
    if not (roles.get("match") and roles.get("player")):
        return False
    return draft.sample.values_per_group(*roles["match"], roles["player"][0]) <= 2


def _find_colour(draft: Draft) -> None:
    """Take a column of colours as `home`, which in Go is Black."""
    for header in draft.free_called(*COLOUR_HEADERS):
        if draft.sample.mostly(header, _COLOUR) and "home" not in draft.options.columns:
            draft.roles["home"] = (header,)
            return


def _sides_have_no_order(draft: Draft, sides: tuple[str, ...]) -> bool:
    """Return whether a game's first side is just its winner, or the one whose list this is."""
    schema = draft.schema
    if schema.shape != "game" or "black" in sides or draft.roles.get("home"):
        return False
    return schema.winner_first or "opponent" in sides
