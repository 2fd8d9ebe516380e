"""The result, handicap and komi of an SGF game, which servers write in ways of their own."""

import re
from collections.abc import Callable, Mapping

from placings.log.handicaps import HANDICAP_KOMI, MOST_KOMI

FULL_BOARD = "19"  # the size that the format defines for Go if a game names none
_GO = "1"  # as the property GM has it
# The games other than Go that are often kept in SGF, by their numbers in the format.
_GAMES = {"2": "othello", "3": "chess", "4": "gomoku", "6": "backgammon", "11": "hex"}
# Fox, and collections of its games, write komi in hundredths: of a point under Japanese rules, as
# in 650, and of a stone under Chinese ones, as in 375. Every such number is a whole quarter.
_QUARTER = 25
_HUNDREDTHS_OF_STONES = range(225, 401)  # 4.5 to 8 points, the komi that have been in use

_BLACK = r"(?:\b(?:b|black)\b|[黑黒흑])"
_WHITE = r"(?:\b(?:w|white)\b|[白백])"
_BY_MARGIN = r" ?(\+.*|by .*|[\d.,]+ ?(points?|[目子집][半반]?)?|中押し?|中盘|불계)?"
_FORFEIT = r"[bw]\+f|.*(forfeit|default|both lost|不[戦战戰]|[弃棄][权権]|부전|기권).*"
_WON_BY_FORFEIT = {"B+": "+/-", "W+": "-/+"}  # Black is the first side
# Each way of writing a result, in lower case, and the word by which a table of games knows it.
_RESULTS = {
    _BLACK + _BY_MARGIN: "B+",
    _WHITE + _BY_MARGIN: "W+",
    r"0|d|draw.*|jigo.*|和.*|持碁": "draw",
    r"|\?|void.*|unknown|no result.*|suspended.*|.*(unfinished|[無无][勝胜][負负]|무승부).*": "*",
}
# A result in words says what became of a colour, which may as well be the loser's.
_VERB = r"(?P<won>\b(wins?|won|beats?)\b|[勝胜승])|\b(los[est]+|resign(s|ed))\b|[負负敗败输패]|投了"
_LONGEST_RESULT = 99  # characters that are looked at. A judgement: the rest can only be a remark

Note = Callable[[str], None]


def result_of(written: str) -> str:
    """Return `B+`, `W+` or another word that a table of games knows, or else what is written."""
    text = written[:_LONGEST_RESULT].lower()
    if "both lost" in text:
        return "-/-"
    if re.fullmatch(_FORFEIT, text):
        signed = text[:2].upper()
        winner = signed if signed in _WON_BY_FORFEIT else _winner_in_words(text)
        return _WON_BY_FORFEIT[winner] if winner else "walkover"
    for pattern, result in _RESULTS.items():
        if re.fullmatch(pattern, text):
            return result
    return _winner_in_words(text) or written


def _winner_in_words(text: str) -> str | None:
    winners = set()
    _, *pieces = re.split(f"({_BLACK}|{_WHITE})", text)
    for colour, said in zip(pieces[::2], pieces[1::2], strict=True):
        verb = re.search(_VERB, said)
        if verb:
            is_black = bool(re.match(_BLACK, colour))
            winners.add("B+" if is_black == bool(verb["won"]) else "W+")
    return winners.pop() if len(winners) == 1 else None


def variant_of(game: Mapping[str, str]) -> str:
    """Return what was played: `go-19`, `go-9` or `backgammon`."""
    number = game.get("GM") or _GO
    if number == _GO:
        return f"go-{game.get('SZ') or FULL_BOARD}"
    return _GAMES.get(number, f"game-{number}")


def terms_of(game: Mapping[str, str], note: Note) -> dict[str, str | None]:
    """Return the cells `handicap` and `komi`. What is not understood stays as it is written."""
    if (game.get("GM") or _GO) != _GO:
        return {"handicap": None, "komi": None}
    handicap = _handicap(game, note)
    komi = _komi(game, handicap, note)
    if handicap == "1":  # which is only the first move, with no komi to make up for it
        handicap = "0"
        if komi is None:
            komi = str(HANDICAP_KOMI)
            note(f"An SGF game with HA[1] and no KM was taken to have komi {komi}.")
    if handicap != "0" and (game.get("SZ") or FULL_BOARD) != FULL_BOARD:
        note(
            "A handicap stone counts as one rank on every board, though it is worth more on a "
            f"small one. To rate full boards only, give --where size={FULL_BOARD}."
        )
    return {"handicap": handicap, "komi": komi}


def _handicap(game: Mapping[str, str], note: Note) -> str:
    written = game.get("HA", "").lstrip("0?") or "0"
    black, white = _stones_in(game.get("AB", "")), _stones_in(game.get("AW", ""))
    if written not in ("0", "1"):
        if black and not white and written != str(black):
            note("Where an SGF game's HA differs from the stones that AB sets up, HA counts.")
        return written
    if black > 1 and not white:
        note("Where an SGF game has no HA, the black stones that AB sets up are its handicap.")
        return str(black)
    if black != white and white:
        note("An SGF game that has no HA and sets up white stones was read as having no handicap.")
    return written


def _stones_in(points: str) -> int:
    """Count points such as `dd pp`, where `aa:bc` stands for a rectangle."""
    stones = 0
    for first, last in re.findall(r"([a-zA-Z]{2})(?::([a-zA-Z]{2}))?", points):
        corners = zip(first, last or first, strict=True)
        width, height = (abs(ord(one) - ord(other)) + 1 for one, other in corners)
        stones += width * height
    return stones


def _komi(game: Mapping[str, str], handicap: str, note: Note) -> str | None:
    written = game.get("KM", "")
    if written in ("", "?"):
        return None
    if not re.fullmatch(r"-?[0-9]{1,4}", written):
        return written
    number = int(written)
    from_fox = "foxwq" in game.get("AP", "").lower()
    if from_fox and number == 0 and handicap == "0":
        note("Fox writes KM[0] in even games that had komi, so their komi was taken as not given.")
        return None
    if number == 0 or number % _QUARTER or not (from_fox or abs(number) > MOST_KOMI):
        return written
    points = number / 100 * (2 if abs(number) in _HUNDREDTHS_OF_STONES else 1)
    note(f"KM[{written}] is in hundredths, as Fox writes it, and was read as komi {points:g}.")
    return f"{points:g}"
