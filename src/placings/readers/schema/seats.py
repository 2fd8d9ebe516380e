"""Find the players of a table with one row a match: in finishing order, or each with a result."""

import re
from collections.abc import Iterator, Sequence

from placings.errors import quoted, some
from placings.log.build import KEPT
from placings.readers import limits
from placings.readers.diagnostics import CurableError, Cure
from placings.readers.schema.direction import are_places, sum_alike, ways_to_win
from placings.readers.schema.draft import Draft
from placings.readers.schema.headers import (
    SIDES,
    USUAL,
    WINNING,
    is_no_result,
    key,
    meaning,
    says,
    words,
)
from placings.readers.schema.sample import CLOCK, DATE, RANK
from placings.readers.schema.two_sides.doubles import side_pairs
from placings.readers.schema.two_sides.sides import labelled_halves, names_a_side, pools_of_players

_WORDS = "first winner|second runnerup|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
_ORDINALS = {
    word: place for place, words in enumerate(_WORDS.split("|"), 1) for word in words.split()
}
_PLACE = "(?:place|position|pos|rank|platz)"
_NUMBERED = rf"(\d+)(?:st|nd|rd|th){_PLACE}?|{_PLACE}(\d+)|(\d+){_PLACE}"
# What a player's column may say beside the name.
_PLACES = ("place", "placement", "position", "pos", "rank", "finish")
_RESULTS = (*_PLACES, "score", "points", "result")
_NAME = r"[^\W\d_]+\d*([-.' ]+[^\W\d_]+){0,2}\.?"
_NAME_AND_NUMBER = r".* \(?-?\d+\)?"  # such as `ana 10`, where the number may be a score
_IN_A_LIST = r"[\s'\"]*[][,;|/&+][\s'\"]*"  # what stands between the names
_NO_PLAYER = ("total", "sum", "average", "players", "count", "column", "unnamed", "pot")


def find_seats(draft: Draft) -> bool:
    """Settle the finishers, or the players of a row and the place or score of each."""
    roles = draft.roles
    if roles.get("finisher"):
        draft.refuse("player", "players", "winner", "player1", "team")
        for role in ("rank", "score"):
            if len(roles.get(role, ())) == len(roles["finisher"]) > 1:
                draft.seat(role, roles.pop(role))
            else:
                draft.refuse(role)
    elif _has_another_layout(draft):
        return False
    elif len(seats := draft.seats()) < 2:
        roles["finisher"] = _finishers(draft)
    else:
        if len(seats) > 2:  # between two players, a rank is more likely that on a ladder
            ranks = [draft.of_side(seat, KEPT + "rank") for seat in seats]
            draft.seat("rank", list(filter(None, ranks)) if all(ranks) else [])
        draft.take_seats(seats, ["player", "rank", "kills", "damage", *draft.kept])
        if len(seats) > 2 or "rank#1" in roles:  # two players with only scores are a game
            draft.take_seats(seats, ["score"])
        _find_winner(draft, len(seats))
        return bool(
            (len(seats) > 2 and roles.get("result")) or "rank#1" in roles or "score#1" in roles
        )
    finishers = roles.pop("finisher", ())
    draft.seat("player", finishers)
    if "score#1" in roles:
        _find_winner(draft, len(finishers))
    return bool(finishers)


def _find_winner(draft: Draft, seats: int) -> None:
    """Take a column of winners. Under another header, a name may be the dealer's or the host's."""
    if seats > 2 and "result" not in draft.roles:
        naming = _winners(draft, draft.schema.players())
        draft.roles["result"] = tuple(each for each in naming if says(each, "winner"))[:1]


def _winners(draft: Draft, players: Sequence[str]) -> tuple[str, ...]:
    """Return the columns that name one of each row's players, and could mean the winner."""
    others = [each for each in draft.unexplained() if each not in players]
    plain = [each for each in others if not is_no_result(each) and not says(each, "loser", "last")]
    naming = [header for header in plain if names_a_side(draft, header, players)]
    return tuple(sorted(naming, key=lambda header: not says(header, "winner")))


def _has_another_layout(draft: Draft) -> bool:
    if draft.has_any("player", "rank", "score") or any("#" in role for role in draft.roles):
        return True
    if len(draft.seats()) > 2:
        return False
    # Beside a result or two scores, `first` and `second` are the order of play, and `position1` is
    # a place in some table.
    results = [*draft.candidates("result"), *(h for h in draft.free() if says(h, "result"))]
    if not draft.seats():  # then `winner` may be the first of the finishers
        results = [header for header in results if key(header) != "winner"]
    pairs = (("first", "second"), *SIDES)
    return bool(results) or any(all(draft.of_side(s, "score") for s in pair) for pair in pairs)


def _finishers(draft: Draft) -> tuple[str, ...]:
    """Return the columns `1st`, `2nd` and so on, if there are several and they hold names."""
    if draft.free_called("loser"):
        return ()
    by_place: dict[int, str] = {}
    for header in draft.free():
        place = _place_in(header)
        if place and not draft.sample.holds_numbers(header):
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


def propose_seats(draft: Draft) -> Iterator[Cure]:
    """Propose three or more columns of the same names as the players of one match."""
    for header in draft.unexplained():
        if draft.sample.mostly(header, r"[^>]+(>[^>]+)+"):
            yield draft.as_role("finisher", header, sure=True)
        for winner in draft.candidates("result"):
            rows = draft.sample.rows(header, winner)
            if rows and all(
                won != cell and won in re.split(_IN_A_LIST, cell[: limits.FIELD])
                for cell, won in rows
            ):
                yield Cure("", {"finisher": (header,), "result": (winner,)}, sure=True)
    if _columns_headed_by_names(draft):  # the pool is then of their factions or cars
        return
    for pool in pools_of_players(draft):
        if len(pool) < 3 or labelled_halves(pool):
            continue
        seats = Cure("if a row is one match", {"finisher": tuple(pool)}, sure=True)
        winners, numbers = _winners(draft, pool), _numbers_of_seats(draft, pool)
        is_called_so = bool(winners) and says(winners[0], "winner")
        if is_called_so or (winners and not numbers):
            yield seats + draft.as_role("result", winners[0], sure=is_called_so)
        elif numbers:
            if are_places(draft.sample.by_match(numbers)):
                yield seats + Cure("if the places are").for_columns("rank", numbers)
            for way in ways_to_win(draft, numbers):
                yield seats + way.for_columns("score", numbers)
        elif not (draft.has_any("result") or draft.sample.mostly(pool[-1], _NAME_AND_NUMBER)):
            yield seats + Cure("if each row has its players in finishing order", last_resort=True)


def _numbers_of_seats(draft: Draft, pool: list[str]) -> list[str]:
    """Return the likeliest columns of results, which stand equally far from each player's."""
    headers, sample = draft.raw.header, draft.sample
    numeric = {each for each in draft.unexplained() if sample.mostly(each, RANK)}
    numeric = {
        each for each in numeric if not is_no_result(each, "rank") and sample.kinds(each) > 1
    }
    places = [headers.index(player) for player in pool]
    steps = [*range(1, len(headers) - places[-1]), *range(-1, -places[0] - 1, -1)]
    found = [[headers[at + step] for at in places] for step in steps]

    def doubt(columns: list[str]) -> tuple[bool, ...]:
        matches = sample.by_match(columns)
        return not says(columns[0], *_RESULTS), not sum_alike(matches), sample.kinds(columns[0]) < 3

    return min((columns for columns in found if numeric.issuperset(columns)), key=doubt, default=[])


def find_entrants(draft: Draft) -> bool:
    """Settle the columns that the user has named, each of which is headed by a player."""
    headers = draft.roles.pop("entrant", ())
    if not headers:
        return False
    are_places = all(says(header, *_PLACES) for header in headers)
    draft.seat("rank" if are_places else "score", headers)
    for seat, name in enumerate(_names_in(headers), 1):
        draft.schema.constants[f"player#{seat}"] = name
    left = [each for each in _could_be_entrants(draft) if _is_like(each, headers)]
    if left and "unused" not in draft.options.allow:
        raise CurableError(
            f"{draft.raw.name}: {some(list(map(quoted, left)))} could be players too.",
            [
                Cure("if they are", {"entrant": (*headers, *left)}),
                Cure("if they are not", options={"allow": ("unused",)}),
            ],
        )
    return True


def _is_like(header: str, others: Sequence[str]) -> bool:
    """Return whether a header says what all `others` do beside their names, such as `Place`."""
    return set.intersection(*(set(meaning(each)) for each in others)) <= set(meaning(header))


def _names_in(headers: Sequence[str]) -> list[str]:
    """Return `ana` and `bo` for `ana Place` and `bo Place`."""
    shared = [word for word in words(headers[0]) if all(word in words(h) for h in headers)]
    names = list(headers)
    for word in (word for word in shared if says(word, *_RESULTS)):
        names = [re.sub(rf"(?i)(['’]s)?[\W_]*{word}\W*$|^{word}[\W_]*", "", name) for name in names]
    return names


def _could_be_entrants(draft: Draft) -> list[str]:
    return [
        header
        for header in draft.unexplained()
        if draft.sample.mostly(header, RANK) and not draft.sample.mostly(header, f"{DATE}|{CLOCK}")
        if key(header) not in USUAL
        and not (is_no_result(header, "rank") or says(header, *_NO_PLAYER))
    ]


def _columns_headed_by_names(draft: Draft) -> list[str]:
    """Return columns such as `ana Place` and `BoScore`, whose labels are not those of seats."""
    headers = _could_be_entrants(draft)
    sides = {side for pair in side_pairs(headers) for side in pair}
    fewest = 3 if pools_of_players(draft) else 2  # two such columns may be those of sides
    for word in _RESULTS:
        family = [each for each in headers if says(each, word) and not says(each, *sides)]
        if len(family) >= fewest and all(len(n) > 1 and is_a_name(n) for n in _names_in(family)):
            return family
    return []


def is_a_name(header: str) -> bool:
    """Return whether a header could name a player or a venue, unlike `nodes_p1` or `gameWins`."""
    return bool(re.fullmatch(_NAME, header)) and {*WINNING, "losses", *_NO_PLAYER}.isdisjoint(
        words(header)
    )


def propose_entrants(draft: Draft) -> Iterator[Cure]:
    """Propose columns of numbers as players, where no column holds players' names."""
    if draft.has_any("player", "players", "team"):
        return
    headers = _columns_headed_by_names(draft)
    if not headers and not pools_of_players(draft):
        numbers = _could_be_entrants(draft)
        headers = numbers if 2 * sum(map(is_a_name, numbers)) > len(draft.unexplained()) else []
    if len(headers) < 2:
        return
    entrants = Cure("if each of these columns is a player's", {"entrant": tuple(headers)})
    if all(says(header, *_PLACES) for header in headers):
        yield entrants
    else:
        yield from (entrants + way for way in ways_to_win(draft, headers))
