"""Find the columns of Go's handicap and komi.

Golf, sailing, bowling and betting have a `handicap` too, which is no number of stones. So that
header alone gives no role: the table must have `komi`, or sides that are called Black and White.
"""

import re

from placings.errors import quoted
from placings.log.handicaps import TERMS
from placings.readers.schema.matcher import Matcher, option
from placings.readers.values.handicaps import NO_HANDICAP, STONES

_OF_GO = ("game", "player", "team")  # the layouts in which a row belongs to one game
_LIKE_STONES = f"(?i){STONES}|{'|'.join(NO_HANDICAP)}"
_GO_RESULT = r"(?i)[bw]\+.*"
_ONE_SIDES = r"(?i)[\d½].*|win|won|l|loss|lost"  # results that do not name a colour
COLOUR_HEADERS = ("colour", "color", "black", "isblack")
_COLOUR = r"(?i)b|w|black|white|[01](\.0)?|true|false|yes|no"
# A share of cells that only all of them exceed, since fewer than a hundred are looked at.
_ALL = 0.99


def find_terms(matcher: Matcher, sides: list[str]) -> None:
    """Settle `handicap` and `komi`. `sides` are the words for those of a game, if a row is one."""
    if matcher.schema.shape not in _OF_GO:
        matcher.refuse(*TERMS)
        return
    if "player#1" in matcher.raw.roles:  # a format that knows its columns
        return
    asked_for = matcher.schema.is_go
    if not (asked_for or matcher.has_any("komi") or _has_stones_alone(matcher, sides)):
        return
    if "black" not in sides:
        _find_colour(matcher)
    if not asked_for and _sides_have_no_order(matcher, sides):
        matcher.guess(
            "handicap and komi are not used, since nothing tells who had Black. Add a column "
            "`colour`, with B or W for the first side"
        )
        return
    if sides == ["white", "black"] and matcher.roles.get("player#1"):
        _mention_whose_results(matcher)
    matcher.take(*TERMS)


def _has_stones_alone(matcher: Matcher, sides: list[str]) -> bool:
    """Return whether a table with no komi has a handicap that is Go's, and say so if in doubt."""
    headers = matcher.surest("handicap") if "handicap" not in matcher.roles else []
    if not headers:
        return False
    header = headers[0]
    if not matcher.filled(header):  # as in a week of even games
        return "black" in sides and _is_surely_go(matcher)
    all_stones = matcher.mostly(header, _LIKE_STONES, _ALL)
    if "black" in sides:
        # A few other cells are slips in a sheet of Go, but show that one of chess has other odds.
        if all_stones or (_is_surely_go(matcher) and matcher.mostly(header, r".*\d.*")):
            matcher.guess(
                f"{quoted(header)} was read as Black's stones in Go. "
                f"If it is something else, give {option('handicap', '')}"
            )
            return True
    elif not (all_stones and _has_two_sides(matcher)):
        return False
    matcher.guess(
        f"{quoted(header)} is not used as a handicap. If it is Black's stones in Go, add a column "
        f"`komi`, or give {option('handicap', header)}"
    )
    return False


def _is_surely_go(matcher: Matcher) -> bool:
    """Return whether Black comes first, as it does not in chess, or results are such as `B+R`."""
    results = matcher.roles.get("result", ())
    has_go_results = any(matcher.mostly(header, _GO_RESULT) for header in results)
    return has_go_results or _black_comes_first(matcher)


def _black_comes_first(matcher: Matcher) -> bool:
    colours = re.findall("black|white", " ".join(matcher.raw.header).lower())
    return colours[:1] == ["black"]


def _mention_whose_results(matcher: Matcher) -> None:
    """Say that `1-0` is White's as in chess, which the keeper of a sheet of Go may not expect."""
    results = matcher.roles.get("result", ())
    if _black_comes_first(matcher) and any(matcher.mostly(each, _ONE_SIDES) for each in results):
        white, black = (matcher.schema.header(f"player#{side}") for side in (1, 2))
        matcher.guess(
            "a result such as 1-0 or `win` was read as White's. If it is Black's, give "
            f"{option('player1', black)} {option('player2', white)}"
        )


def _has_two_sides(matcher: Matcher) -> bool:
    """Return whether a row is a game, or else the sample's matches have two players at most."""
    roles = matcher.roles
    if matcher.schema.shape == "game":
        return True
    if not (roles.get("match") and roles.get("player")):
        return False
    rows = matcher.distinct_rows(*roles["match"], roles["player"][0])
    return len(rows) <= 2 * len({row[:-1] for row in rows})


def _find_colour(matcher: Matcher) -> None:
    """Take a column of colours as `home`, which in Go is Black."""
    for header in matcher.free_called(*COLOUR_HEADERS):
        if matcher.mostly(header, _COLOUR) and "home" not in matcher.options.columns:
            matcher.roles["home"] = (header,)
            return


def _sides_have_no_order(matcher: Matcher, sides: list[str]) -> bool:
    """Return whether a game's first side is just its winner, or the one whose list this is."""
    schema = matcher.schema
    if schema.shape != "game" or "black" in sides or matcher.roles.get("home"):
        return False
    return schema.winner_first or schema.header("player#2").lower().startswith("opp")
