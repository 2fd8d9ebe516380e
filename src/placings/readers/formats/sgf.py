"""Read Go games in the Smart Game Format, one or a collection. Black has the side advantage."""

import re
from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from placings.errors import PlacingsError
from placings.readers.decoding import declared_encoding, whole_text
from placings.readers.formats.sgf_terms import FULL_BOARD, terms_of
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
    "variant": "size",
    "result": "result",
    "event": "event",
    "round": "round",
    "moves": "moves",
    "handicap": "handicap",
    "komi": "komi",
}
_SET_UP = ("AB", "AW")  # black and white stones that are put on the board
# Each way of writing a result, in lower case, and the word by which a table of games knows it.
_RESULTS = {
    r"[bw]\+f(orfeit)?|.*(forfeit|default|both lost).*": "walkover",
    r"(b|black)\b.*|[黑黒흑].*": "B+",
    r"(w|white)\b.*|[白백].*": "W+",
    r"0|d|draw.*|jigo.*|和.*|持碁": "draw",
    r"|\?|void.*|unknown|no result.*|.*unfinished.*|suspended.*": "*",
}
_LONGEST_RESULT = 99  # characters that are looked at. A judgement: the rest can only be a remark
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
    text = whole_text(source, declared_encoding(source, r"(?<![A-Z])CA\s*\[([\w-]+)\]"))
    rows = [_row(game, source) for game in _games(text, source.name)]
    if not rows:
        raise PlacingsError(
            f"{source.name}: holds no game. An SGF game begins with (; and has PB[]."
        )
    frame = pl.DataFrame(rows, dict.fromkeys(rows[0], pl.String))
    roles = {role: (name,) for role, name in _ROLES.items()}
    return [from_frame(source.name, frame, unit="game", roles=roles, undated_left_out=True)]


def _games(text: str, name: str) -> Iterator[dict[str, str]]:
    position = 0
    number = 1
    while start := _START.search(text, position):
        game, position = _game(text, start.start(), f"{name}, game {number}")
        yield game
        number += 1


def _game(text: str, start: int, place: str) -> tuple[dict[str, str], int]:
    """Return the game that begins at `start`, and where it ends.

    The game has the first value of each property on its main line, and its opening as `moves`.
    It has all the stones that are set up before the first move, and all the programs in AP.
    """
    properties: dict[str, str] = {}
    moves: list[str] = []
    listed: dict[str, list[str]] = defaultdict(list)
    name = ""  # of the property whose values are being read
    depth = 0
    on_main_line = True  # which takes the first branch of each fork, so ends at the first `)`
    for token in _TOKEN.finditer(text, start):
        bracket, run, identifier, value = token.groups()
        if bracket == "(":
            depth += 1
        elif bracket == ")":
            depth -= 1
            on_main_line = False
            if depth == 0:
                game = {name: _text(value) for name, value in properties.items()}
                game |= {name: " ".join(listed[name]) for name in ("AP", *_SET_UP)}
                return game | {"moves": "".join(moves[:_OPENING])}, token.end()
        elif not on_main_line:
            continue
        elif run or identifier in ("B", "W"):
            if len(moves) < _OPENING:
                moves += re.findall(r"\[([a-z]*)", run) if run else [value]
        elif value is not None:
            if identifier:  # only its capitals count, since old files spell PB as PlayerBlack
                name = re.sub("[a-z]", "", identifier)
                properties.setdefault(name, value)
            if name == "AP" or (name in _SET_UP and not moves):
                listed[name].append(value)
    raise PlacingsError(
        f"{place}: is cut short, or a ] in its text lacks its \\. Save the game again."
    )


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
        "result": _result(game.get("RE", "")),
        "size": game.get("SZ") or FULL_BOARD,
        **terms_of(game, source.diagnostics.note),
        "moves": game["moves"],
    }


def _result(written: str) -> str:
    for pattern, result in _RESULTS.items():
        if re.fullmatch(pattern, written[:_LONGEST_RESULT].lower()):
            return result
    return written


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
