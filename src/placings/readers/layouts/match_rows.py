"""Tables with one row a match: names in finishing order, or each beside a score or a place."""

import re

import numpy as np
import polars as pl

from placings.kernels import Ints
from placings.log.encoded import Encoded
from placings.readers.layouts.team_rows import split_names, split_teams
from placings.readers.matches.content_ids import content_ids
from placings.readers.schema.headers import SIDES, key
from placings.readers.schema.matcher import NUMBER, Matcher
from placings.readers.schema.roles import find_match_details
from placings.readers.schema.schema import Schema
from placings.readers.table import WHOLE_GAME, Table
from placings.readers.values.names import LISTED, between_names

_WORDS = "first winner|second runnerup|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
_ORDINALS = {
    word: place for place, words in enumerate(_WORDS.split("|"), 1) for word in words.split()
}
_PLACE = "(?:place|position|pos|rank|platz)"
_NUMBERED = rf"(\d+)(?:st|nd|rd|th){_PLACE}?|{_PLACE}(\d+)|(\d+){_PLACE}"
_EMPTY_SEAT = ["-", "–", "—", "N/A", "n/a"]


def recognise(matcher: Matcher) -> bool:
    roles = matcher.roles
    if roles.get("finisher"):
        matcher.refuse("player", "players", "winner", "player1", "rank", "score", "team")
    elif _has_another_layout(matcher):
        return False
    else:
        _find_players(matcher)
    finishers = roles.pop("finisher", ())
    matcher.seat("player", finishers)
    if not (finishers or "rank#1" in roles or "score#1" in roles):
        return False
    find_match_details(matcher)
    return True


def _has_another_layout(matcher: Matcher) -> bool:
    if matcher.has_any("player", "rank", "score"):
        return True
    if matcher.raw.roles or any("#" in role for role in matcher.roles):
        return True  # the format or the user has named the sides
    return len(matcher.seats()) <= 2 and _has_outcome(matcher)


def _has_outcome(matcher: Matcher) -> bool:
    """Return whether a result or two scores say who won.

    If so, `first` and `second` are the order of play, and `position1` is a place in some table.
    """
    results = matcher.candidates("result")
    if not matcher.seats():  # then `winner` may be the first of the finishers
        results = [header for header in results if key(header) != "winner"]
    return bool(results) or matcher.has_two_scores((("first", "second"), *SIDES))


def _find_players(matcher: Matcher) -> None:
    seats = matcher.seats()
    if len(seats) < 2:
        matcher.roles["finisher"] = _finishers(matcher)
        return
    matcher.take_seats(seats, ["player", "rank", "kills", "damage", *matcher.kept])
    if len(seats) > 2 or "rank#1" in matcher.roles:  # two players with only scores are a game
        matcher.take_seats(seats, ["score"])


def _finishers(matcher: Matcher) -> tuple[str, ...]:
    """Return the columns `1st`, `2nd` and so on, if there are several and they hold names."""
    if matcher.free_called("loser"):
        return ()
    by_place: dict[int, str] = {}
    for header in matcher.free():
        place = _place_in(header)
        if place and not matcher.mostly(header, NUMBER):
            by_place.setdefault(place, header)
    finishers: list[str] = []
    while len(finishers) + 1 in by_place:
        finishers.append(by_place[len(finishers) + 1])
    return tuple(finishers) if len(finishers) > 1 else ()


def _place_in(header: str) -> int | None:
    """Return 2 for `2nd`, `Place 2` or `Runner-up`."""
    found = re.fullmatch(_NUMBERED, key(header))
    if found:
        return int(found[1] or found[2] or found[3])
    return _ORDINALS.get(key(header).removesuffix("place"))


def expand(table: Table, schema: Schema) -> None:
    seats = len(table.beginning("player#"))
    for number in range(1, seats + 1):
        column = table[f"player#{number}"]
        table[f"player#{number}"] = column.as_values(column.values.replace(_EMPTY_SEAT, None))
    if "match" not in table:
        table["match"] = content_ids(table, seats)
    table.fill(WHOLE_GAME, 1)
    seat = table.unfold()
    between = between_names([table["player"]], listed=seats == 1)
    if seats == 1:  # the one cell lists all the finishers
        seat = split_names(table, "player", between or LISTED, schema)
    _rank_seats(table, seat)
    if seats > 1 and between and "players" not in schema.unfilled:  # each cell is a team
        table["players"] = table.columns.pop("player")
        split_teams(table, schema, between)


def _rank_seats(table: Table, seat: Ints) -> None:
    """Remove the empty seats. With no rank and no score, the seats are the finishing order."""
    if "rank" in table:
        table.drop(table["player"].empty() & table["rank"].empty())
    elif "score" in table:
        table.drop(table["player"].empty() & table["score"].empty())
        table.reject(table["score"].empty(), "player", lambda name: f"{name} has no score. Add it.")
    else:
        places = np.arange(seat.max(initial=0) + 1) + 1.0
        table["rank"] = Encoded(pl.Series(places), seat)
        table.drop(table["player"].empty())
