"""Read a tournament table of the European Go Federation, which is a wall chart in plain text.

A player's line has the place, name, grade, country and club, any number of scores, and then an
entry such as `3+/b2` for each round. What follows a `;` is a remark or a fact such as `KM[6.5]`.
"""

import re
from typing import NamedTuple

import polars as pl

from placings.errors import PlacingsError
from placings.readers.decoding import whole_text
from placings.readers.raw_table import ROW, RawTable, from_frame
from placings.readers.sources import Source

# The digit, here and in `HA[h1]`, is by how much a handicap is less than the difference in grades.
ENDINGS = (r"h\d",)
_EVEN = 9  # the reduction that stands for a tournament with no handicaps
_MOST_STONES = 9
# The federation's ratings put 1 dan professional at 7 dan, and about three such grades to a stone.
_FIRST_PROFESSIONAL = 7
_PROFESSIONAL_GRADES_A_STONE = 3

_FACT = r";\s*([A-Z]{2})\[(.*?)\]"
_PLAYER = re.compile(
    r"(?i)\s*+(?:\(?(?P<place>\d{1,6})[.)]*\s++)?"
    r"(?P<name>\S++(?:\s++\S++(?: \S++)*?)??)"
    r"(?:\s\s++\S++)??"  # the club, which MacMahon's wall list has before the grade
    r"\s++(?P<grade>\d\d?) ?(?P<unit>[kdp])(?:yu|an)?"
    r"\s++(?:(?P<country>[a-z]{2})\s)?(?P<rest>.*)"
)
_ENTRY = re.compile(r"(?i)(\d{1,6})([-+=?])!?(?:/?([wb])(\d)?)?!?")
_ROLES = {
    "number": "number",
    "player": "name",
    "country": "country",
    "event": "event",
    "time": "date",
    "komi": "komi",
}


class _Player(NamedTuple):
    line: int
    place: str | None
    name: str
    strength: int  # in stones: 0 is 1 kyu, and 1 is 1 dan
    country: str | None
    pin: str  # the player's number in the European Go Database
    cells: list[str]  # the club, the scores and the rounds


def recognises(source: Source) -> bool:
    """Tell a table by its name, by its facts, or by a player where a sheet has its header."""
    if re.search(r"(?i)\.h\d$", source.name) or re.match(r";\s*(TC|CL|EV|PC|DT)\[", source.start):
        return True
    first_line = re.sub(r";.*", "", source.start.replace("\r", "\n")).strip().partition("\n")[0]
    found = _PLAYER.match(first_line)
    return bool(found and found["place"] and any(map(_ENTRY.fullmatch, found["rest"].split())))


def read(source: Source) -> list[RawTable]:
    text = whole_text(source)
    facts = dict(re.findall(_FACT, text))
    players = _players(text, source.name)
    numbers = _numbers(players)
    rounds = _rounds(players)
    _fill_in_handicaps(rounds, dict(zip(numbers, players, strict=True)), facts, source)
    columns = {
        "number": list(map(str, numbers)),
        "name": _names(players),
        "country": [player.country for player in players],
        "id": [player.pin for player in players],
        **{f"R{number}": entries for number, entries in enumerate(rounds, 1)},
    }
    frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String)).with_columns(
        pl.Series(ROW, [player.line for player in players]),
        event=pl.lit(facts.get("EV", "")),
        date=pl.lit(facts.get("DT", "").strip(", ").rpartition(",")[2]),  # the last day
        komi=pl.lit(facts.get("KM", "")),
    )
    roles = {role: (name,) for role, name in _ROLES.items()}
    return [from_frame(source.name, frame, unit="line", roles=roles)]


def _players(text: str, name: str) -> list[_Player]:
    """Return a player for each line that has a round."""
    players = []
    for number, line in enumerate(text.split("\n"), 1):
        written, _, pin = line.partition(";")[0].partition("|")
        if not any(map(_ENTRY.fullmatch, written.split())):
            continue
        found = _PLAYER.match(written)
        if not found:
            raise PlacingsError(
                f"{name}, line {number}: is not a player's line of a Go tournament table. "
                "Write it like `1 Alder Ana 2d XX Club 3+/w0 2-/b0`, or put a ; before it."
            )
        person = " ".join(found["name"].replace("_", " ").split())
        strength = _strength(int(found["grade"]), found["unit"].lower())
        cells = found["rest"].split()
        players.append(
            _Player(number, found["place"], person, strength, found["country"], pin.strip(), cells)
        )
    if not players:
        raise PlacingsError(
            f"{name}: is a Go tournament table with no games. "
            "Export it once a round has been played."
        )
    return players


def _strength(grade: int, unit: str) -> int:
    if unit == "p":
        return _FIRST_PROFESSIONAL + (grade - 1) // _PROFESSIONAL_GRADES_A_STONE
    return grade if unit == "d" else 1 - grade


def _numbers(players: list[_Player]) -> list[int]:
    """Return what opponents call each player: the place, or the row if places are shared."""
    places = [int(player.place) for player in players if player.place]
    return places if len(set(places)) == len(players) else list(range(1, len(players) + 1))


def _names(players: list[_Player]) -> list[str]:
    """Return the names, with the PIN or else the club after one that two people have."""
    marks = [player.pin or player.cells[0] for player in players]
    people = pl.DataFrame({"name": [player.name for player in players], "mark": marks})
    is_shared = pl.col("mark").n_unique().over("name") > 1
    told_apart = pl.when(is_shared).then(pl.format("{} ({})", "name", "mark")).otherwise("name")
    return people.select(told_apart).to_series().to_list()


def _rounds(players: list[_Player]) -> list[list[str]]:
    """Return the columns that hold entries. They line up from the right, as a club may be blank."""
    width = max(len(player.cells) for player in players)
    rows = [[""] * (width - len(player.cells)) + player.cells for player in players]
    rounds = []
    for column in zip(*rows, strict=True):
        entries = [cell for cell in column if _ENTRY.fullmatch(cell)]
        # Some programs write the score 12½ as `12=`, which is also a jigo against number 12.
        holds_scores = any(map(str.isdigit, column)) and all(cell[-1] == "=" for cell in entries)
        if entries and not holds_scores:
            rounds.append(list(column))
    return rounds


def _fill_in_handicaps(
    rounds: list[list[str]], players: dict[int, _Player], facts: dict[str, str], source: Source
) -> None:
    """Write into the entries the handicaps that follow from the grades, where they give none."""
    declared = re.search(r"(?i)h(\d)$", facts.get("HA", "").strip() or source.name)
    reduction = int(declared[1]) if declared else _EVEN
    if reduction == _EVEN:
        return
    # A table that writes handicaps may leave out a 0, as in `3+/w`.
    writes_stones = any(re.search(r"(?i)[wb]\d", cell) for cells in rounds for cell in cells)
    for cells in rounds:
        for row, player in enumerate(players.values()):
            found = _ENTRY.fullmatch(cells[row])
            if not found or "!" in cells[row] or int(found[1]) not in players:
                continue
            opponent, result, written_colour, _ = found.groups()
            lead = player.strength - players[int(opponent)].strength
            stones = min(abs(lead) - reduction, _MOST_STONES)
            colour = "w" if lead > 0 else "b"
            is_settled = written_colour and (writes_stones or written_colour.lower() != colour)
            if stones > 0 and not is_settled:
                cells[row] = f"{opponent}{result}/{colour}{stones}"
                source.diagnostics.note(
                    f"{source.name}: where a game's handicap is not written, it was taken as the "
                    f"difference in grades less {reduction}, as h{reduction} says. "
                    "If all games were even, end the file with the line `; HA[h9]`."
                )
