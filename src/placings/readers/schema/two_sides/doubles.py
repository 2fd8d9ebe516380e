"""Find the sides of a game where each has several columns of players.

A header such as `Team 1 Player B Kills` has three parts: the side (`1`), the label of a seat on
that side (`b`), and what the column holds for that seat (`kills`).
"""

from collections.abc import Sequence
from itertools import combinations

from placings.errors import quoted
from placings.log.build import KEPT
from placings.readers.diagnostics import option
from placings.readers.schema.draft import Draft
from placings.readers.schema.headers import AGAIN, NUMERALS, SIDES, beside, key, meaning, says

Label = tuple[str, ...]  # the words that tell a seat from the others of its side; perhaps none
Seat = dict[str, str]  # headers by what they hold, which is "" if the header does not say

_COLOURS = "red blue yellow green orange purple black white silver gold grey gray gelb"
# Numbers under these words are counts of wins and losses, and no players' ids.
_WINS_AND_LOSSES = (("w", "l"), ("win", "lose"), ("win", "loss"), ("won", "lost"))
_PARTNER = ("partner", "mate", "teammate", "2", "b", AGAIN)
_SEAT_WORDS = (
    "a b c d e f o offense offence offensive off attack attacker att striker forward front defense "
    "defence defensive def defender goalie keeper goalkeeper back rear left right captain three "
    "four first second man woman male female partner mate teammate sturm angriff abwehr"
)
# The last word of a header may say what the column holds.
_HOLDS = {role: role for role in ("id", "name", "kills", "damage", "country")}
_HOLDS |= {"dmg": "damage", "ioc": "country", "nation": "country"}
_FEWEST_IN_DOUBLES = 4  # players: two on each side
# Beside a team's name, up to this many players are rated in its place. A judgement: a longer
# line-up is that of a team sport, where the team is what people rate.
_MOST_RATED_MEMBERS = 4


def side_pairs(headers: Sequence[str]) -> list[tuple[str, str]]:
    """Return the pairs of words for sides that occur in `headers`."""
    used = dict.fromkeys(word for header in headers for word in meaning(header))
    colours = combinations([word for word in used if word in _COLOURS.split()], 2)
    pairs = [*SIDES, *_WINS_AND_LOSSES, ("left", "right"), *colours]
    return [(one, two) for one, two in pairs if one in used and two in used]


def find_doubles(draft: Draft) -> bool:
    """Give roles such as `player#2#1` to `team1_player2`, `Winner B` or `red_defence`."""
    own = [{"": header} for header in draft.free_called("player", "partner")]
    if len(own) == 2 and len(opponents := _players_of(draft, "opponent")) > 1:
        return _settle(draft, ("player", "opponent"), [own, opponents])
    # Beside a column of single players, `red_1` is something about them.
    if all(key(header) == "name" for header in draft.candidates("player")):
        # Numerals come last, since in `red_1` they are seats.
        for sides in sorted(side_pairs(draft.free()), key=lambda pair: pair[0] in NUMERALS):
            first, second = (_players_of(draft, side) for side in sides)
            if first and second and (len(first) > 1 or len(second) > 1):
                return _settle(draft, sides, [first, second])
    return _find_halves_of_the_seats(draft)


def _find_halves_of_the_seats(draft: Draft) -> bool:
    """Read `Player 1` to `Player 4` beside only two scores."""
    labels = draft.seats()
    if len(labels) < _FEWEST_IN_DOUBLES or len(labels) % 2 == 1 or draft.of_side("3", "score"):
        return False
    if not any(all(draft.of_side(side, "score") for side in pair) for pair in SIDES):
        return False
    seats = [{"": draft.of_side(label) or ""} for label in labels]
    half = len(seats) // 2
    draft.guess(
        f"the first {half} players of a row were taken as one side. If they are not, give "
        "--column player1=HEADER for each player of the first side, and player2= likewise"
    )
    return _settle(draft, ("1", "2"), [seats[:half], seats[half:]])


def _seats_of(draft: Draft, side: str) -> dict[Label, Seat]:
    """Return all that could be seats of a side, going by the headers alone."""
    holds = _HOLDS | {key(name): KEPT + name for name in draft.options.keep}
    seats: dict[Label, Seat] = {}
    for header in draft.free():
        rest = beside(header, side)
        if rest is None or (rest[-1:] == ["id"] and not draft.sample.filled(header)):
            continue
        held = holds[rest.pop()] if rest and rest[-1] in holds else ""
        if all(word[-1].isdigit() or word in _SEAT_WORDS.split() for word in rest):
            seats.setdefault(tuple(rest), {}).setdefault(held, header)
    return {label: seat for label, seat in seats.items() if _player(seat)}


def _player(seat: Seat) -> str:
    """Return the header of the column that tells who is in a seat, or an empty text."""
    return seat.get("id") or seat.get("") or seat.get("name", "")


def _players_of(draft: Draft, side: str) -> list[Seat]:
    """Return the seats of a side that hold players."""
    seats = _seats_of(draft, side)
    numeric = {label for label, seat in seats.items() if draft.sample.holds_numbers(_player(seat))}
    if numeric and any(side in pair for pair in _WINS_AND_LOSSES):
        return []
    if () in seats:
        plain = seats.pop(())
        alike = {at: seat for at, seat in seats.items() if (at in numeric) == (() in numeric)}
        return _players_beside_a_plain_header(draft, side, plain, alike)
    # Numbers are players' ids if all seats have them. Beside names they are something else.
    if all(label in numeric for label, seat in seats.items() if draft.sample.cells(_player(seat))):
        return list(seats.values())
    return [seat for label, seat in seats.items() if label not in numeric]


def _players_beside_a_plain_header(
    draft: Draft, side: str, plain: Seat, labelled: dict[Label, Seat]
) -> list[Seat]:
    """Return the players of a side that has a header with no label, such as `home`."""
    # In `home` and `home_partner`, the plain column is the first player's.
    has_first = ("1",) in labelled or ("a",) in labelled
    if not has_first and any(label[-1].startswith(_PARTNER) for label in labelled):
        return [plain, *labelled.values()]
    # Otherwise the plain column is a team's. `home_player_1` is then one of its members, while
    # `home_1` is more likely the score of a set.
    members = [seat for seat in labelled.values() if says(_player(seat), "player")]
    if not 2 <= len(members) <= _MOST_RATED_MEMBERS:
        return [plain]
    role = "player2" if any(side == second for _, second in SIDES) else "player1"
    draft.guess(
        f"the players of {quoted(_player(plain))} are rated. To rate the team, give "
        f"{option(role, _player(plain))}, and likewise for the other side"
    )
    return members


def _settle(draft: Draft, sides: tuple[str, str], seats_by_side: list[list[Seat]]) -> bool:
    """Give their roles to the columns of all the seats of two sides."""
    draft.schema.sides = sides
    for side, seats in enumerate(seats_by_side, 1):
        for number, seat in enumerate(seats, 1):
            draft.roles[f"player#{number}#{side}"] = (_player(seat),)
            for held, header in seat.items():
                if held not in ("", "id") and header != _player(seat):
                    draft.roles[f"{held}#{number}#{side}"] = (header,)
    return True
