"""Read the headers of a table that has one row an entrant, and columns for each game or round."""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field

import polars as pl

from placings.log.build import KEPT
from placings.readers.schema.draft import Draft
from placings.readers.schema.headers import key, words
from placings.readers.schema.sample import NUMBER
from placings.readers.schema.schema import GAME
from placings.readers.table import ID_TIME
from placings.readers.values import dates
from placings.readers.values.zones import from_local

# What a game's column holds, where its header does not tell a rank from a score.
UNSAID = ""  # as in `Race 3`
PLACE_OR_POINTS = "p"  # as in `Race 3 P`

_WORD = (
    "game|match|race|round|heat|week|leg|map|stage|event|session|day|hand|rnd|rd|wk|gm|g|m|r|w|"
    "spiel|runde|lauf|wettfahrt|ronde|ronda|partie|partida|manche|tour"
)
_NUMBERED = re.compile(
    rf"\b(?P<word>{_WORD}) (?P<number>\d{{1,3}})\b"  # Race 3
    rf"|^(?P<number_first>\d{{1,3}}) (?P<word_last>{_WORD})$"  # 3. Lauf
)
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"(?i)\d{4}[-/.]\d\d?[-/.]\d\d?(?: 00:00:00)?"  # 2025-03-16
    r"|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)\b"  # 16/03/2025
    rf"|\d\d?[ -]{_MONTH}[ -](?:\d{{4}}|\d\d)\b"  # 16 March 2025
    rf"|{_MONTH} \d\d?,? \d{{4}}"  # March 16, 2025
)
_DAY_WITH_NO_YEAR = re.compile(
    rf"(?i)\d\d?/\d\d?|\d\d?\.\d\d?\.|\d\d?(?:\w\w)?[ -]{_MONTH}|{_MONTH}[ -]\d\d?"
)
_HOLDS = {
    "rank": "place placement placing pos position rank finish pl platz",
    "score": "score points pts total totalpoints placementpoints placepoints pp punkte",
    "kills": "kills kill k elims eliminations frags",
    "damage": "damage dmg",
    PLACE_OR_POINTS: "p",
    UNSAID: "result",
}
# The role of a game's column, by the key of what its header says beside the game.
_ROLE = {name: role for role, names in _HOLDS.items() for name in names.split()} | {"": UNSAID}

_ENTRANTS = ("helm", "helmname", "skipper", "sailor", "bowler", "golfer", "pair", "entrant")
_FIRST_NAMES = ("firstname", "givenname", "vorname")
_LAST_NAMES = ("lastname", "surname", "nachname", "name")


@dataclass
class Game:
    label: str  # such as `Race 3`; empty for a plain `Place` until the games are numbered
    word: str = ""  # such as `race`
    date: str | None = None
    headers: dict[str, str] = field(default_factory=dict)  # by role


def find_games(draft: Draft) -> list[Game]:
    """Return the games behind headers such as `G1 Kills`, `R2`, `16/03/2025` or `Place` again."""
    if not draft.options.header or draft.has_any("match") or "player#1" in draft.roles:
        return []
    roles = _ROLE | {key(name): KEPT + name for name in draft.options.keep}
    parsed = {}
    for header in draft.free():
        found = _parse(header, roles)
        if found:
            parsed[header] = found
    columns_saying = Counter(said for _, said in parsed.values())
    # A header that comes for the second time belongs to a second game with the same label.
    times_seen = Counter[tuple[str, str]]()
    games: dict[tuple[str, int], Game] = {}
    for header, (game, said) in parsed.items():
        if said in roles:
            role = roles[said]
        elif game.word and columns_saying[said] == 1:
            role = UNSAID  # a word that only one column has is the game's own name: `R1 Monza`
        else:
            continue
        times_seen[game.label, said] += 1
        game = games.setdefault((game.label, times_seen[game.label, said]), game)
        game.headers.setdefault(role, header)
    chosen = _in_order(_without_totals(list(games.values())))
    for number, game in enumerate(chosen, 1):
        shares_its_label = times_seen[game.label, ""] > 1
        if not game.label or game.label == game.date or shares_its_label:
            game.label = str(number)
    return chosen


def _without_totals(games: list[Game]) -> list[Game]:
    """Take plain `Place` and `Kills` for totals, unless they repeat and no game has a label."""
    labelled = [game for game in games if game.label]
    if labelled:
        return labelled
    return games if len(games) > 1 else []


def _in_order(games: list[Game]) -> list[Game]:
    """Sort games by their numbers, if all are called by one word and no number comes twice."""
    if not games or not games[0].word:
        return games
    if any(game.word != games[0].word for game in games):
        return games
    by_number = {re.sub(r"\D", "", game.label): game for game in games}
    if len(by_number) < len(games):
        return games
    return [by_number[number] for number in sorted(by_number, key=int)]


def _parse(header: str, known: Container[str]) -> tuple[Game, str] | None:
    """Return the game that a header names, and the key of what else it says.

    With no date and no word such as `race`, what else it says must be `known`.
    """
    text = re.sub(r" \(\d+\)$", "", header)  # without the number that a repeated header got
    found = _DATE.search(text)
    date = found[0] if found else None
    rest = " ".join(words(text.replace(date, " ") if date else text))

    found = _NUMBERED.search(rest)
    if found:
        word = found["word"] or found["word_last"]
        number = found["number"] or found["number_first"]
        written = re.search(rf"(?i)(?<![a-z]){word}[\W_]*{number}(?!\d)", text)
        label = written[0] if written else f"{word} {number}"
        return Game(label, word, date), key(rest.replace(found[0], ""))
    if date:
        return Game(date, date=date), key(rest)
    if _DAY_WITH_NO_YEAR.fullmatch(text):
        return Game(text), ""

    # What is left is a bare number, `Place 3`, or a plain `Place`.
    label = ""
    found = re.fullmatch(r"(\D*)(\d{1,3})", rest)
    if found:
        rest, label = found.groups()
    said = key(rest)
    if said not in known or said == PLACE_OR_POINTS:  # `P1` is more likely a player
        return None
    return (Game(label), said) if label or said else None


def date_games(draft: Draft, games: list[Game]) -> None:
    """Give each game the date in its header, if all have one."""
    if not all(game.date for game in games) or "time" in draft.roles:
        return
    written = pl.Series([game.date for game in games], dtype=pl.String)
    style = draft.options.dates
    if not style:
        style, doubtful = dates.order_shown(written)
        if doubtful:
            raise dates.in_doubt(draft.raw.name, doubtful, written)
    times = dates.times(written, style, lambda why: draft.guess(why.removesuffix("."))).utc
    if times.has_nulls():
        unread = written.filter(times.is_null())[0]
        draft.guess(f"{unread!r} is no date, so no header's is used")
        return
    draft.leave_unfilled("time")
    local = from_local(times, draft.options.timezone)
    for role, column in {ID_TIME: times, "time": local}.items():
        for number, time in enumerate(column, 1):
            draft.schema.constants[f"{role}{GAME}{number}"] = time


def find_entrant(draft: Draft, games: list[str]) -> str | None:
    """Settle the column of the players or, failing that, of the teams, and return its header.

    `games` are the headers of the games' columns.
    """
    if "player" not in draft.roles:
        _take_entrant(draft, [header for header in draft.free() if header not in games])
    headers = draft.roles.get("player")
    return headers[0] if headers else None


def _take_entrant(draft: Draft, headers: list[str]) -> None:
    first_names = _called(headers, _FIRST_NAMES)
    last_names = _called(headers, _LAST_NAMES)
    if first_names and last_names:
        draft.roles["player"] = (first_names[0], last_names[0])
        return
    players = draft.surest("player")
    if len(players) > 1:
        return
    unique = [header for header in headers if _holds_unique_names(draft, header)]
    candidates = players + _called(headers, _ENTRANTS) + draft.candidates("team") + unique
    if not candidates:
        return
    draft.roles["player"] = (candidates[0],)
    if unique and candidates[0] == unique[0]:
        draft.mention_rivals("player", unique[1:])


def _called(headers: list[str], names: tuple[str, ...]) -> list[str]:
    """Return the headers whose keys are among `names`, in the order of `names`."""
    return [header for name in names for header in headers if key(header) == name]


def _holds_unique_names(draft: Draft, header: str) -> bool:
    if draft.sample.mostly(header, rf"{NUMBER}\w*"):
        return False
    return len(draft.sample.cells(header)) > 1 and not draft.sample.repeats(header)
