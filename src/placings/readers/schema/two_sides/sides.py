"""Find the two sides of a game: by their headers, or as columns that draw on the same names."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from placings.errors import PlacingsError, in_words, quoted
from placings.readers.diagnostics import Cure
from placings.readers.schema.draft import Draft
from placings.readers.schema.headers import (
    OF_A_SIDE,
    SIDES,
    beside,
    differences,
    key,
    meaning,
    names_of,
    says,
)
from placings.readers.schema.sample import NEARLY_ALL
from placings.readers.schema.two_sides.doubles import find_doubles, side_pairs

_OF_A_SIDE = [role for role in OF_A_SIDE if role != "rank"]
_MOST_COMPARED = 10  # columns of names, three at a time. A judgement: sides stand near the front
_WINNING = ("winner", "w", "win", "won")
_NOT_OPPONENTS = (
    "partner",
    "mate",
    "teammate",
    "referee",
    "umpire",
    "judge",
    "by",
    "killer",
    "rank",
    "seed",
    "country",
)


def find_sides(draft: Draft) -> bool:
    """Settle the sides as the format or the user names them, or else as the headers do."""
    roles, schema = draft.roles, draft.schema
    if "player#1" in roles or "player#2" in roles:
        _complete_named_sides(draft)
        schema.winner_first = "winner" in draft.options.columns
    elif roles.get("players") or roles.get("player") or draft.one_player_a_row():
        return False
    elif (not draft.ranked() and find_doubles(draft)) or _find_singles(draft):
        schema.winner_first = schema.sides[0] in _WINNING
        if schema.sides == ("white", "black"):
            white, black = (draft.raw.header.index(schema.players(side=s)[0]) for s in "12")
            schema.black_moves_first = black < white
        if _leaves_players_out(draft):
            return False
    else:
        return False
    if "player#1" not in roles:
        for sides in (schema.sides, *SIDES):
            draft.take_seats(sides, ["score"])
    elif draft.raw.roles:
        draft.take_seats(schema.sides, draft.kept)
    else:
        draft.take_seats(schema.sides, [*_OF_A_SIDE, *draft.kept])
    if schema.winner_first:
        draft.take_seats(("w", "l"), ["score"] if "winner" in draft.options.columns else [])
        draft.take_seats(("w", "l"), draft.kept)  # as in `w_elo` and `l_elo`
    return True


def _complete_named_sides(draft: Draft) -> None:
    roles = draft.roles
    if draft.raw.roles:
        draft.refuse("winner", "loser")
    if not (roles.get("player#1") and roles.get("player#2")):
        raise PlacingsError(
            "--column names only one side of a game. "
            "Give both winner= and loser=, or both player1= and player2=."
        )
    draft.schema.sides = _words_for_sides(roles["player#1"][0], roles["player#2"][0])
    if len(roles["player#1"]) > 1 or len(roles["player#2"]) > 1:
        for side in (1, 2):
            for seat, header in enumerate(roles.pop(f"player#{side}"), 1):
                roles[f"player#{seat}#{side}"] = (header,)


def _words_for_sides(first: str, second: str) -> tuple[str, str]:
    """Return the words by which two headers tell their sides apart, such as `home` and `away`."""
    for pair in side_pairs([first, second]):
        for one, two in (pair, pair[::-1]):
            if beside(first, one) is not None and beside(second, two) is not None:
                return one, two
    return next(iter(differences(first, second)), (key(first) or "1", key(second) or "2"))


def _find_singles(draft: Draft) -> bool:
    # Seats beside a rank are those of a team, and three or more are those of a larger match.
    seats = draft.seats()
    if len(seats) > 2 or (seats and draft.ranked()):
        return False
    found = {}
    for sides in side_pairs(draft.free()):
        one, two = (draft.of_side(side) for side in sides)
        if not (one and two and _could_be_a_side(draft, one)):
            continue
        # Under other words, such as `red` and `yellow`, there may be counts or players' figures.
        if sides in SIDES or (_holds_players(draft, one) and not draft.has_any("player")):
            found[sides] = [one, two]
    second = draft.of_side("2") or draft.of_side("opponent")
    if not found and second and draft.has_any("player"):  # as in `player,opponent`
        found["player", "opponent"] = [draft.surest("player")[0], second]
    if not found:
        return False
    sides = next(iter(found))
    # A winner and a loser who are none of the other sides played one frame of the teams' fixture.
    winner, _ = found.get(("winner", "loser"), (None, None))
    if winner and not draft.sample.named_by(winner, found[sides]):
        sides = ("winner", "loser")
    draft.schema.sides = sides
    draft.seat("player", found[sides])
    return True


def _holds_players(draft: Draft, header: str) -> bool:
    return draft.sample.holds_names(header) or says(header, "id")


def _could_be_a_side(draft: Draft, header: str) -> bool:
    """Return whether a column that is headed like a side could hold players."""
    if key(header) == "a" and draft.free_called("c"):  # the columns of a spreadsheet
        return False
    sample = draft.sample
    return not (sample.holds_dates(header) and not sample.holds_numbers(header))


def _leaves_players_out(draft: Draft) -> bool:
    """Return whether unused columns hold further players of each game, such as partners."""
    players = draft.schema.players()
    others = [header for header in _could_be_sides(draft) if draft.sample.draws_on(header, players)]
    if len(others) < 2 or not all(map(draft.sample.holds_names, others)):
        return False
    for role in [role for role in draft.roles if "#" in role]:
        del draft.roles[role]
    return True


def _could_be_sides(draft: Draft) -> list[str]:
    headers = [header for header in draft.unexplained() if not says(header, *_NOT_OPPONENTS)]
    if any(says(header, "loser") for header in headers):
        return headers
    return [header for header in headers if key(header) not in names_of("result")] or headers


def pools_of_players(draft: Draft) -> list[list[str]]:
    """Return the groups of columns that draw on the same names, the likeliest players first."""
    sample = draft.sample
    pools: list[list[str]] = []
    found = sample.pools(_could_be_sides(draft))
    for pool in sorted(found, key=lambda pool: not says(pool[0], "player", "name")):
        # A second pool that follows from the first holds the same players' codes, clubs or flags.
        if not any(_follows_from(draft, pool, earlier) for earlier in pools):
            pools.append(pool)
    return pools


def _follows_from(draft: Draft, pool: list[str], players: list[str]) -> bool:
    pairs = {row for both in zip(players, pool, strict=False) for row in draft.sample.rows(*both)}
    return len(pool) == len(players) and len(pairs) == len({player for player, _ in pairs})


def propose_sides(draft: Draft) -> Iterator[Cure]:
    if any(draft.options.names(role) for role in ("player", "players", "rank")):
        return
    pools = pools_of_players(draft)
    for pool in pools:
        if len(pool) == 2:
            yield _as_sides(pool[:1], pool[1:], sure=True)
        elif len(pool) % 2 == 0 and (halves := labelled_halves(pool)):
            yield _as_sides(*halves, sure=True)
        elif len(pool) % 2 == 0 and _could_be_doubles(draft, pool):
            yield _as_sides(pool[: len(pool) // 2], pool[len(pool) // 2 :], sure=False)
    if not pools:
        yield from _propose_sides_that_never_swap(draft)


def labelled_halves(pool: Sequence[str]) -> tuple[list[str], list[str]] | None:
    """Return the two sides, if the first word or letter that differs among headers shows them."""
    for spelled in (meaning, key):
        for labels in zip(*map(spelled, pool), strict=False):
            if len(set(labels)) == 1:
                continue
            first = [each for each, label in zip(pool, labels, strict=True) if label == labels[0]]
            if len(set(labels)) == 2 and 2 * len(first) == len(pool):
                return first, [header for header in pool if header not in first]
            break
    return None


def _could_be_doubles(draft: Draft, pool: list[str]) -> bool:
    """Return whether each half has a first player in all rows, and the halves are as full."""
    filled = [len(draft.sample.cells(header)) for header in pool]
    return filled[: len(pool) // 2] == filled[len(pool) // 2 :]


def _propose_sides_that_never_swap(draft: Draft) -> Iterator[Cure]:
    """Propose two columns of names that a third names in turn, or that are headed alike."""
    sample = draft.sample
    names = [each for each in _could_be_sides(draft) if sample.holds_names(each)]
    names = names[:_MOST_COMPARED]
    for one, two in combinations(names, 2):
        same_name = len(sample.named_by(one, [two])) > len(sample.cells(one)) / 2
        thirds = [header for header in names if header not in (one, two)]
        sides = _words_for_sides(one, two)
        headed_alike = sides in side_pairs([one, two]) or all(len(side) == 1 for side in sides)
        headed_alike &= beside(one, sides[0]) == beside(two, sides[1]) is not None
        share_names = not sample.values(one).isdisjoint(sample.values(two))
        headers = {key(one), key(two)}
        is_named = [
            names_a_side(draft, third, (one, two))
            or set(map(key, sample.decisive(third))) == headers
            for third in thirds
        ]
        if not same_name and any(is_named):
            yield _as_sides([one], [two], sure=True)
        elif not same_name and (headed_alike or share_names or _each_has_a_number(draft, one, two)):
            yield _as_sides([one], [two], sure=headed_alike and share_names)


def _each_has_a_number(draft: Draft, one: str, two: str) -> bool:
    """Return whether two columns stand as in `ana,3,bo,1`."""
    headers = draft.raw.header
    if draft.has_any("match", "player"):
        return False
    _, *rest = headers[headers.index(one) :][:4]
    return len(rest) == 3 and rest[1] == two and all(map(draft.sample.holds_numbers, rest[::2]))


def names_a_side(draft: Draft, header: str, players: Sequence[str]) -> bool:
    """Return whether a column names one of each row's `players`, and is no copy of one column."""
    named = draft.sample.named_by(header, players)
    decisive = draft.sample.decisive(header)
    is_no_copy = len(set(named)) > 1 or says(header, "winner")
    return is_no_copy and len(named) >= NEARLY_ALL * len(decisive) > 0


def _as_sides(first: Sequence[str], second: Sequence[str], sure: bool) -> Cure:
    if says(first[0], "opponent") or (
        says(first[0], "loser", "away", "2") and says(second[0], "winner", "home", "1")
    ):
        first, second = second, first
    columns = {"player1": tuple(first), "player2": tuple(second)}
    if says(first[0], "winner", "won") and not says(second[0], "winner", "won"):
        columns = {"winner": tuple(first), "loser": tuple(second)}
    one, two = (in_words([quoted(header) for header in side]) for side in (first, second))
    return Cure(f"if {one} played against {two}", columns, sure=sure)
