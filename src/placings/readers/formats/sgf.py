"""Read Go games in the Smart Game Format, one or a collection. Black has the side advantage."""

import re
from collections.abc import Iterator

import polars as pl

from placings.errors import PlacingsError
from placings.readers.decoding import whole_text
from placings.readers.formats.sgf_terms import FULL_BOARD, result_of, terms_of, variant_of
from placings.readers.raw_table import RawTable, from_frame
from placings.readers.sources import Source

ENDINGS = ("sgf", "sgfs")
_START = re.compile(r"\(\s*;")
# No branch can fail after it has taken much, so the time stays linear in the length of the text.
_TOKEN = re.compile(
    r"(?s)([()])"  # a bracket
    r"|((?:;[BW]\[[a-z]{0,2}\]\s*+)++)"  # a run of plain moves
    r"|([A-Za-z]*+)\s*+\[((?:[^\\\]]++|\\.)*+)\]?"  # a value, with its property if it is the first
    r"|[A-Za-z]++\s*+|\s++"  # stray letters and spaces, which are passed over
)
_ENCODING = re.compile(rb"CA(?<![A-Z]CA)\s*\[([\w-]+)\]")
_COLUMNS = {
    "PB": "Black",
    "PW": "White",
    "EV": "event",
    "RO": "round",
    "PC": "place",
    "BR": "BlackRank",
    "WR": "WhiteRank",
    "RU": "rules",
    "TM": "time limit",
}
_ROLES = {
    "player#1": "Black",
    "player#2": "White",
    "time": "date",
    "variant": "variant",
    "result": "result",
    "event": "event",
    "round": "round",
    "moves": "moves",
    "handicap": "handicap",
    "komi": "komi",
}
_MOVES = ";"  # stands in the place of a property's name for a run of plain moves
_SET_UP = ("AB", "AW")  # black and white stones that are put on the board
_DATE = (
    r"\b(?P<year>[12]\d{3})"
    r"(?:[-/.年] ?(?P<month>\d\d?)(?:[-/.月] ?(?P<day>\d\d?))?"  # 1996-05-06 or 1996-05
    r"|(?P<packed_month>\d\d)(?P<packed_day>\d\d))?(?!\d)"  # 19960506
)
# These first moves are part of a game's id, so the number must not change. A judgement: a copy
# shares them, and a rematch does not.
_OPENING = 30


def recognises(source: Source) -> bool:
    named = re.search(r"(?i)\.sgfs?(\.\w+)?$", source.name)
    return bool(named or re.match(r"\(\s*;\s*[A-Za-z]+\s*\[", source.start))


def read(source: Source) -> list[RawTable]:
    parts = _by_encoding(source.whole())
    text = "".join(whole_text(source, declared, part) for declared, part in parts)
    rows = [_row(game, source) for game in _games(text, source.name)]
    if not rows:
        raise PlacingsError(
            f"{source.name}: holds no game. An SGF game begins with (; and has PB[]."
        )
    frame = pl.DataFrame(rows, dict.fromkeys(rows[0], pl.String))
    roles = {role: (name,) for role, name in _ROLES.items()}
    return [from_frame(source.name, frame, unit="game", roles=roles, undated_left_out=True)]


def _by_encoding(data: bytes) -> Iterator[tuple[str | None, bytes]]:
    """Cut a collection before each game that declares another encoding than the one before it."""
    encoding = None
    start = 0
    for found in _ENCODING.finditer(data):
        declared = found[1].decode()
        if encoding and declared != encoding:
            cut = max(start, data.rfind(b"(", start, data.rfind(b";", start, found.start())))
            yield encoding, data[start:cut]
            start = cut
        encoding = declared
    yield encoding, data[start:]


def _games(text: str, name: str) -> Iterator[dict[str, str]]:
    position = 0
    number = 1
    while start := _START.search(text, position):
        games, position = _tree(text, start.start(), f"{name}, game {number}")
        yield from games
        number += len(games)


def _tree(text: str, start: int, place: str) -> tuple[list[dict[str, str]], int]:
    """Return the games of the tree that begins at `start`, and where it ends.

    They are its main line, and each branch that names a player where its trunk does not. Such
    branches are games that were merged, as in a collection of openings.
    """
    games = []
    line: list[tuple[str, str]] = []  # the properties and their values from the root to here
    forks: list[int] = []  # for each open bracket, the length that `line` had at it
    named: dict[str, int] = {}  # where PB and PW stand in `line`
    name = ""  # of the property whose values are being read
    is_new_game = True  # which takes the first branch of each fork, so ends at the next `)`
    for token in _TOKEN.finditer(text, start):
        bracket, run, identifier, value = token.groups()
        if bracket == "(":
            forks.append(len(line))
        elif bracket == ")":
            if is_new_game:
                games.append(_game(line))
            is_new_game = False
            del line[forks.pop() :]
            named = {player: index for player, index in named.items() if index < len(line)}
            if not forks:
                return games, token.end()
        elif run:
            line.append((_MOVES, run))
        elif value is not None:
            if identifier:  # only its capitals count, since old files spell PB as PlayerBlack
                name = identifier if identifier.isupper() else re.sub("[a-z]", "", identifier)
            if name in ("PB", "PW") and name not in named:
                named[name] = len(line)
                is_new_game = True
            line.append((name, value))
    raise PlacingsError(
        f"{place}: is cut short, or a ] in its text lacks its \\. Save the game again."
    )


def _game(line: list[tuple[str, str]]) -> dict[str, str]:
    """Return the first value of each property on a line of play, and its opening as `moves`.

    The game has all the stones that are set up before the first move, and all the programs in AP.
    """
    properties: dict[str, str] = {}
    moves: list[str] = []
    listed: dict[str, list[str]] = {name: [] for name in ("AP", *_SET_UP)}
    for name, value in line:
        if name in (_MOVES, "B", "W"):
            if len(moves) < _OPENING:
                moves += re.findall(r"\[([a-z]*)", value) if name == _MOVES else [value]
        elif name == "AP" or (name in _SET_UP and not moves):
            listed[name].append(value)
        else:
            properties.setdefault(name, value)
    game = {name: _text(value) for name, value in properties.items()}
    game |= {name: " ".join(values) for name, values in listed.items()}
    return game | {"moves": "".join(moves[:_OPENING])}


def _text(value: str) -> str:
    """Return a value on one line, and without its escapes."""
    return " ".join(re.sub(r"(?s)\\\n|\\(.)", r"\1", value).split())


def _row(game: dict[str, str], source: Source) -> dict[str, str | None]:
    row: dict[str, str | None] = {}
    for identifier, column in _COLUMNS.items():
        value = game.get(identifier)
        row[column] = None if value == "?" else value
    return row | {
        "date": _date(game.get("DT", ""), source),
        "result": result_of(game.get("RE", "")),
        "size": game.get("SZ") or FULL_BOARD,
        "variant": variant_of(game),
        **terms_of(game, source.diagnostics.note),
        "moves": game["moves"],
    }


def _date(written: str, source: Source) -> str | None:
    """Return the first day of a date such as `1996-05-06,07`."""
    found = re.search(_DATE, written)
    if not found or re.search(r"\d", written[: found.start()]):
        # A date that does not begin with its year is left to the parser of all other dates.
        return written if re.search(r"\d{4}", written) else None
    month = int(found["month"] or found["packed_month"] or 0)
    day = int(found["day"] or found["packed_day"] or 0)
    if not day:
        source.diagnostics.note(
            "An SGF game whose date is partly unknown takes the first day of its month or year."
        )
    return f"{found['year']}-{month or 1:02}-{day or 1:02}"
