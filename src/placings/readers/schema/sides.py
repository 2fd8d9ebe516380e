"""Find the two sides of a game, and the columns that say who won."""

import re
from itertools import pairwise

from placings.errors import PlacingsError
from placings.readers.diagnostics import Cure
from placings.readers.schema.doubles import colour_pairs, find_doubles, sides_of
from placings.readers.schema.games import find_games
from placings.readers.schema.headers import OF_A_SIDE, SIDES, about_side, words
from placings.readers.schema.matcher import ANYTHING, NUMBER, Matcher

_OF_A_SIDE = [role for role in OF_A_SIDE if role != "rank"]
_TWO_SCORES = r"\S+ ?[-–:] ?\S.*"  # in one cell, such as `2-1` or `½:½`
_SET_HEADER = r"\b(?:set|game|g|satz) (\d)\b"
_SET_SCORE = r"\d+ ?[-–:] ?\d.*"
_SET_POINTS = r"\d+(\.0)?"


def complete_sides(matcher: Matcher) -> None:
    """Settle the rest of a game whose players the user has named."""
    roles = matcher.roles
    if not (roles.get("player#1") and roles.get("player#2")):
        raise PlacingsError(
            "--column names only one side of a game. "
            "Give both winner= and loser=, or both player1= and player2=."
        )
    one, two = roles["player#1"][0], roles["player#2"][0]
    if len(roles["player#1"]) > 1 or len(roles["player#2"]) > 1:
        for side in (1, 2):
            for seat, header in enumerate(roles.pop(f"player#{side}"), 1):
                roles[f"player#{seat}#{side}"] = (header,)
        matcher.schema.sides = sides_of(one, two)
        _complete_doubles(matcher)
        return
    swapped = [(second, first) for first, second in SIDES]
    for first, second in (*SIDES, *swapped):
        if about_side(one, first) is not None and about_side(two, second) is not None:
            matcher.take_seats((first, second), [*_OF_A_SIDE, *matcher.kept])
            break
    if not _find_outcome(matcher):
        raise _no_outcome(matcher)


def _complete_doubles(matcher: Matcher) -> None:
    if matcher.schema.sides:
        matcher.take_seats(matcher.schema.sides, ["score"])
    for sides in SIDES:
        matcher.take_seats(sides, ["score"])
    if not _find_outcome(matcher):
        raise _no_outcome(matcher)


def find_sides(matcher: Matcher) -> bool:
    """Settle the sides and the outcome by their headers, and return whether a row is one game."""
    if not matcher.ranked() and find_doubles(matcher):
        _complete_doubles(matcher)
        return True
    # Seats beside a rank are those of a team, and three or more are those of a larger match.
    seats = matcher.seats()
    if len(seats) > 2 or (seats and matcher.ranked()):
        return False
    before = dict(matcher.roles)
    had_players = False
    for sides in _possible_sides(matcher):
        if _take_sides(matcher, sides):
            if _find_outcome(matcher):
                return True
            had_players = True
        matcher.roles.clear()
        matcher.roles.update(before)
    # Two sides with no outcome are an error, unless a later layout could read the table.
    if had_players and not find_games(matcher) and not matcher.has_any("rank", "score", "player"):
        raise _no_outcome(matcher)
    return False


def _possible_sides(matcher: Matcher) -> list[tuple[str, str]]:
    if matcher.has_any("player"):
        return list(SIDES)
    of_names = [header for header in matcher.free() if not matcher.mostly(header, NUMBER)]
    return [*SIDES, *colour_pairs(of_names)]


def _take_sides(matcher: Matcher, sides: tuple[str, str]) -> bool:
    """Settle the columns whose headers name these sides, and return whether both have players."""
    roles = matcher.roles
    matcher.take_seats(sides, [*_OF_A_SIDE, *matcher.kept])
    if sides == ("1", "2"):  # the first may have no number, as in `player,opponent`
        opponent = matcher.of_side("2")
        if opponent and matcher.has_any("player"):
            matcher.take("player")
            roles["player#1"] = roles.pop("player")
            roles["player#2"] = (opponent,)
    if "player#1" not in roles:
        return False
    matcher.schema.winner_first = sides[0].startswith("win")
    if matcher.schema.winner_first:
        matcher.take_seats(("w", "l"), matcher.kept)  # as in `w_elo` and `l_elo`
    return True


def _find_outcome(matcher: Matcher) -> bool:
    """Settle the result or the two scores, and return whether the table says who won."""
    roles = matcher.roles
    if bool(roles.get("score#1")) != bool(roles.get("score#2")):
        raise PlacingsError("--column names only one score. Give both score1= and score2=.")
    matcher.take("result")
    if matcher.schema.winner_first:
        return True
    for header in matcher.candidates("score"):
        if "result" not in roles and matcher.mostly(header, _TWO_SCORES):
            roles["result"] = (header,)
    if "result" not in roles and not roles.get("score#1"):
        roles["result"] = _sets(matcher)
    return bool(roles.get("result") or roles.get("score#1"))


def _sets(matcher: Matcher) -> tuple[str, ...]:
    """Return the columns of a game's sets. A set has one with `21-15`, or one for each side."""
    by_number: dict[str, list[str]] = {}
    for header in matcher.free():
        found = re.search(_SET_HEADER, " ".join(words(header)))
        if found:
            by_number.setdefault(found[1], []).append(header)
    sets = list(by_number.values())
    if not sets or any(len(headers) != len(sets[0]) for headers in sets):
        return ()
    if not _is_a_set(matcher, sets[0]):
        return ()
    return tuple(header for headers in sets for header in headers)


def _is_a_set(matcher: Matcher, headers: list[str]) -> bool:
    if len(headers) == 1:
        return matcher.mostly(headers[0], _SET_SCORE)
    if len(headers) != 2 or not all(matcher.mostly(header, _SET_POINTS) for header in headers):
        return False
    # The two headers must differ only in the side that they name, with the first side's first.
    side_by_side = zip(words(headers[0]), words(headers[1]), strict=False)
    differing = [(one, two) for one, two in side_by_side if one != two]
    return len(differing) == 1 and differing[0] in (matcher.schema.sides, *SIDES)


def _no_outcome(matcher: Matcher) -> PlacingsError:
    """Return the error for a game with no outcome, which any column or two of numbers may hold."""
    cures = matcher.cures("result", matcher.could_be(ANYTHING))
    for one, two in pairwise(matcher.could_be(NUMBER)):
        why = f"{matcher.values(one)} against {matcher.values(two)}"
        cures.append(Cure(why, {"score1": (one,), "score2": (two,)}))
    error = matcher.missing("result", cures)
    error.otherwise = "\nAdd one that holds 1-0, 0-1, draw or the winner's name, or two of scores."
    return error
