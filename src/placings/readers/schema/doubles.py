"""Find the sides of a game where each has several columns of players.

A header such as `Team 1 Player B Kills` has three parts: the side (`1`), the label of a seat on
that side (`b`), and what the column holds for that seat (`kills`).
"""

from itertools import combinations

from placings.errors import quoted
from placings.log.build import KEPT
from placings.readers.schema.headers import OF_A_SIDE, SIDES, key, words
from placings.readers.schema.matcher import NUMBER, Matcher, option

Label = tuple[str, ...]  # the words that tell a seat from the others of its side; perhaps none
Seat = dict[str, str]  # headers by what they hold, which is "" if the header does not say

_COLOURS = "red blue yellow green orange purple black white silver gold grey gray rot blau gelb"
# Numbers under these words are counts of wins and losses, and no players' ids.
_WINS_AND_LOSSES = (("w", "l"), ("win", "lose"), ("win", "loss"), ("won", "lost"))
_MORE_SIDES = (*_WINS_AND_LOSSES, ("left", "right"))
_TEAM = ("team", "t", "side", "pair", "mannschaft", "equipe", "equipo", "pareja")
_PERSON = ("player", "p", "member", "spieler", "joueur", "jugador")
_NUMERALS = ("1", "2", "a", "b", "one", "two")
_PARTNER = ("partner", "mate", "teammate", "2", "two", "b")
_SEAT_LETTERS = ("a", "b", "c", "d", "e", "f", "o")  # `o` and `d` are offence and defence
_POSITIONS = (
    "offense offence offensive off attack attacker att striker forward front defense defence "
    "defensive def defender goalie keeper goalkeeper back rear left right captain one two three "
    "four first second man woman male female partner mate teammate sturm angriff abwehr"
)
# The last word of a header may say what the column holds.
_HOLDS = {
    "id": "id",
    "name": "name",
    "kills": "kills",
    "damage": "damage",
    "dmg": "damage",
    "country": "country",
    "ioc": "country",
    "nation": "country",
}
_FEWEST_IN_DOUBLES = 4  # players: two on each side
# Beside a team's name, up to this many players are rated in its place. A judgement: a longer
# line-up is that of a team sport, where the team is what people rate.
_MOST_RATED_MEMBERS = 4


def find_doubles(matcher: Matcher) -> bool:
    """Give roles such as `player#2#1` to `team1_player2`, `Winner B` or `red_defence`."""
    return (
        _find_named_sides(matcher)
        or _find_partner_and_opponents(matcher)
        or _find_halves_of_the_seats(matcher)
    )


def _find_named_sides(matcher: Matcher) -> bool:
    # Beside a column of single players, `red_1` is something about them.
    if any(key(header) != "name" for header in matcher.candidates("player")):
        return False
    for sides in _pairs(matcher.free()):
        first, second = (_players_of(matcher, side) for side in sides)
        if first and second and (len(first) > 1 or len(second) > 1):
            _settle(matcher, sides, [first, second])
            return True
    return False


def _find_partner_and_opponents(matcher: Matcher) -> bool:
    """Read `player,partner,opponent 1,opponent 2`."""
    own = [{"": header} for header in matcher.free_called("player", "partner")]
    if len(own) != 2:
        return False
    opponents = _players_of(matcher, "opponent")
    if len(opponents) < 2:
        return False
    _settle(matcher, ("player", "opponent"), [own, opponents])
    return True


def _find_halves_of_the_seats(matcher: Matcher) -> bool:
    """Read `Player 1` to `Player 4` beside only two scores."""
    labels = matcher.seats()
    if len(labels) < _FEWEST_IN_DOUBLES or len(labels) % 2 == 1:
        return False
    if not matcher.has_two_scores(SIDES) or matcher.of_side("3", "score"):
        return False
    seats = [{"": matcher.of_side(label) or ""} for label in labels]
    half = len(seats) // 2
    _settle(matcher, ("1", "2"), [seats[:half], seats[half:]])
    matcher.guess(
        f"the first {half} players of a row were taken as one side. If they are not, give "
        "--column player1=HEADER for each player of the first side, and player2= likewise"
    )
    return True


def sides_of(first: str, second: str) -> tuple[str, ...]:
    """Return the words for the sides of two headers that the user has named, if they have any."""
    for pair in _pairs([first, second]):
        for one, two in (pair, pair[::-1]):
            if _other_words(first, one) is not None and _other_words(second, two) is not None:
                return one, two
    return ()


def colour_pairs(headers: list[str]) -> list[tuple[str, str]]:
    """Return each pair of the colours that `headers` name, in the order in which they do."""
    used = dict.fromkeys(word for header in headers for word in words(header))
    colours = [word for word in used if word in _COLOURS.split()]
    return list(combinations(colours, 2))


def _pairs(headers: list[str]) -> list[tuple[str, str]]:
    """Return the pairs of words for sides that occur in `headers`."""
    used = {word for header in headers for word in words(header)}
    pairs = [*SIDES, *_MORE_SIDES, *colour_pairs(headers)]
    pairs.sort(key=lambda pair: pair[0] in _NUMERALS)  # last, since in `red_1` they are seats
    return [(one, two) for one, two in pairs if one in used and two in used]


def _other_words(header: str, side: str) -> list[str] | None:
    """Return a header's words without `side`, or None if the header is not about that side."""
    found = words(header)
    if side in _NUMERALS:
        # Of two numerals, the side is the one after a word such as `team`, or else the first.
        numerals = [at for at, word in enumerate(found) if word.isdigit() or word in _NUMERALS]
        after_team = [at for at in numerals if at > 0 and found[at - 1] in _TEAM]
        places = after_team or numerals
    else:
        places = [at for at, word in enumerate(found) if word == side]
    if not places or found[places[0]] != side:
        return None
    del found[places[0]]
    return found


def _seats_of(matcher: Matcher, side: str) -> dict[Label, Seat]:
    """Return all that could be seats of a side, going by the headers alone."""
    holds = _HOLDS | {key(name): KEPT + name for name in matcher.options.keep}
    seats: dict[Label, Seat] = {}
    for header in matcher.free():
        rest = _other_words(header, side)
        if rest is None:
            continue
        held = ""
        if rest and rest[-1] in holds:
            held = holds[rest.pop()]
        label = tuple(word for word in rest if word not in _TEAM + _PERSON)
        if all(map(_labels_a_seat, label)):
            seats.setdefault(label, {}).setdefault(held, header)
    return {label: seat for label, seat in seats.items() if _player(seat)}


def _labels_a_seat(word: str) -> bool:
    return word.isdigit() or word in _SEAT_LETTERS or word in _POSITIONS.split()


def _player(seat: Seat) -> str:
    """Return the header of the column that tells who is in a seat, or an empty text."""
    return seat.get("id") or seat.get("") or seat.get("name", "")


def _players_of(matcher: Matcher, side: str) -> list[Seat]:
    """Return the seats of a side that hold players."""
    seats = _seats_of(matcher, side)
    numeric = {label for label, seat in seats.items() if matcher.mostly(_player(seat), NUMBER)}
    if numeric and any(side in pair for pair in _WINS_AND_LOSSES):
        return []
    if () in seats:
        return _players_beside_a_plain_header(matcher, side, seats, numeric)
    # Numbers are players' ids if all seats have them. Beside names they are something else.
    filled = {label for label, seat in seats.items() if matcher.cells(_player(seat))}
    if filled <= numeric:
        return list(seats.values())
    return [seat for label, seat in seats.items() if label not in numeric]


def _players_beside_a_plain_header(
    matcher: Matcher, side: str, seats: dict[Label, Seat], numeric: set[Label]
) -> list[Seat]:
    """Return the players of a side that has a header with no label, such as `home`."""
    plain = seats[()]
    labelled = {label: seat for label, seat in seats.items() if label}

    # In `home` and `home_partner`, the plain column is the first player's. A header that is
    # simply written twice has got a number in brackets.
    plain_is_numeric = () in numeric
    alike = {
        label: seat for label, seat in labelled.items() if (label in numeric) == plain_is_numeric
    }
    has_first = ("1",) in labelled or ("a",) in labelled
    has_partner = any(
        label[-1] in _PARTNER or "(" in _player(seat) for label, seat in alike.items()
    )
    if has_partner and not has_first:
        return [plain, *alike.values()]

    # Otherwise the plain column is a team's. `home_player_1` is then one of its members, while
    # `home_1` is more likely the score of a set.
    members = [
        seat for seat in labelled.values() if any(word in _PERSON for word in words(_player(seat)))
    ]
    if not 2 <= len(members) <= _MOST_RATED_MEMBERS:
        return [plain]
    team = _player(plain)
    role = "player2" if any(side == second for _, second in SIDES) else "player1"
    matcher.guess(
        f"the players of {quoted(team)} are rated. To rate the team, give "
        f"{option(role, team)}, and likewise for the other side"
    )
    return members


def _score_of(matcher: Matcher, side: str) -> str | None:
    """Return the free column with a whole side's score."""
    surest_names = OF_A_SIDE["score"][0]
    for header in matcher.free():
        rest = _other_words(header, side) or []
        if "".join(word for word in rest if word not in _TEAM) in surest_names:
            return header
    return None


def _settle(matcher: Matcher, sides: tuple[str, str], seats_by_side: list[list[Seat]]) -> None:
    """Give their roles to the scores of the two sides, and to the columns of all their seats."""
    matcher.schema.sides = sides
    matcher.schema.winner_first = sides[0] == "w" or sides[0].startswith(("win", "won"))
    first_score, second_score = (_score_of(matcher, side) for side in sides)
    if first_score and second_score and "score#1" not in matcher.roles:
        matcher.seat("score", [first_score, second_score])
    for side, seats in enumerate(seats_by_side, 1):
        for number, seat in enumerate(seats, 1):
            player = _player(seat)
            matcher.roles[f"player#{number}#{side}"] = (player,)
            for held, header in seat.items():
                if held not in ("", "id") and header != player:
                    matcher.roles[f"{held}#{number}#{side}"] = (header,)
