"""Read FIDE's Tournament Report File, which is a wall chart in fixed columns (C.04, annex 2)."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

import polars as pl

from placings.errors import PlacingsError
from placings.readers.decoding import whole_text
from placings.readers.diagnostics import unsaid
from placings.readers.raw_table import ROW, RawTable, from_frame, unique_names
from placings.readers.sources import Source
from placings.readers.values import dates

ENDINGS = ("trf", "trfx", "trf16")

# The format's specification gives these codes and columns. Each line begins with a code.
_PLAYER = "001"
_TOURNAMENT_NAME = "012"
_FIRST_DAY = "042"
_LAST_DAY = "052"
_ROUND_DAYS = "132"
_SYSTEM = "092"
_NUMBER_OF_ROUNDS = ("142", "XXR")  # the second is that of pairing programs
_CODE = slice(0, 3)
_AFTER_CODE = slice(4, None)
_FIELDS = {
    "number": slice(4, 8),
    "name": slice(14, 47),
    "rating": slice(48, 52),
    "fed": slice(53, 56),
    "id": slice(57, 68),
}
_POINTS = slice(80, 84)
_ROUNDS_START = 89  # which includes the two spaces before the first opponent
_ROUND_WIDTH = 10
_ROUND = re.compile(r"(?i)  ( *\d*) ([wb -]) ([-+10=wdlhfuz ])")  # opponent, colour and result
_SCORED = dict.fromkeys("1+wf", 1.0) | dict.fromkeys("=dh", 0.5)  # by a round's result
_BYE_WORTH = {0.0: "z", 0.5: "h"}  # the results of byes that are worth less than a win
# The format has a round's date in the first of these orders, and programs write the others too.
_DATE_ORDERS = ("%y/%m/%d", "%d/%m/%y", "%m/%d/%y", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y")
# How far rounds may reach past the event's own dates. A judgement: a season is shorter.
_ROUNDS_WITHIN = timedelta(days=365)

_ROLES = {"number": "number", "player": "name", "country": "fed", "event": "event"}


def recognises(source: Source) -> bool:
    """Tell TRF by its name, or by a code on its first line and a player's line after it."""
    if source.name.lower().rpartition(".")[2] in ENDINGS:
        return True
    coded = re.match(r"(###.*\s+)*(0[0-9][12]|1[0-9]2|XX[A-Z])( |[\r\n])", source.start)
    return bool(coded and re.search(r"(^|[\r\n])001 [ \d]{3}\d ", source.start))


def read(source: Source) -> list[RawTable]:
    lines = whole_text(source).split("\n")
    by_code: dict[str, str] = {}  # the first line that has each
    for line in lines:
        by_code.setdefault(line[_CODE], line)
    players = {number: line for number, line in enumerate(lines, 1) if line[_CODE] == _PLAYER}
    results = [_results(line, f"{source.name}, line {number}") for number, line in players.items()]
    rounds = max(map(len, results), default=0)
    if not rounds:
        raise PlacingsError(
            f"{source.name}: is a TRF file with no games. Export it once a round has been played."
        )

    if _is_swiss(by_code, len(players)):
        source.diagnostics.swiss_files.add(source.name)
    columns: dict[str, list[str | None]] = {}
    for name, field in _FIELDS.items():
        columns[name] = [line[field].strip() for line in players.values()]
    written = [by_code.get(code, "")[_AFTER_CODE].strip() for code in (_LAST_DAY, _FIRST_DAY)]
    event_days, doubt = _event_days(written, source.options.dates)
    days = _round_days(by_code.get(_ROUND_DAYS, ""), rounds, event_days, source)
    labels = [f"R{index + 1} {days[index] if days else ''}" for index in range(rounds)]
    for index, label in enumerate(unique_names(source.name, labels)):
        columns[label] = [cells[index] if index < len(cells) else None for cells in results]
    frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String)).with_columns(
        pl.Series(ROW, list(players)), event=pl.lit(by_code.get(_TOURNAMENT_NAME, "")[_AFTER_CODE])
    )
    roles = {role: (name,) for role, name in _ROLES.items()}
    if not days:
        if doubt:
            source.diagnostics.note(f"{source.name}: {doubt}")
        frame = frame.with_columns(date=pl.lit(str(event_days[0]) if event_days else ""))
        roles["time"] = ("date",)
    return [from_frame(source.name, frame, unit="line", roles=roles)]


def _is_swiss(by_code: dict[str, str], players: int) -> bool:
    """Return whether the event is to have too few rounds for all to meet, or is called a Swiss."""
    for code in _NUMBER_OF_ROUNDS:
        rounds = by_code.get(code, "")[_AFTER_CODE].strip()
        if re.fullmatch(r"[1-9][0-9]{0,2}", rounds):
            return int(rounds) < players - 1
    return "swiss" in by_code.get(_SYSTEM, "").lower()


def _results(line: str, place: str) -> list[str | None]:
    """Return each round of a player's line as a wall chart has it: `3w1`."""
    by_bytes = line.encode().decode("latin-1")  # as some programs pad a name
    if line[_FIELDS["number"]].strip().isdecimal():
        for text in (line, by_bytes):
            cells = _cells(text[_ROUNDS_START:].rstrip())
            found = [_ROUND.fullmatch(cell.ljust(_ROUND_WIDTH)) for cell in cells]
            games = [game for game in found if game]
            if len(games) == len(cells):
                rounds = [_as_in_wall_chart(*game.groups()) for game in games]
                return _with_allocated_bye(rounds, text[_POINTS])
    raise PlacingsError(
        f"{place}: is not a player's line of TRF, which has the number in columns 5 to 8 and each "
        "round from column 92 on, like `  12 w 1`. Export the file again."
    )


def _with_allocated_bye(rounds: list[str | None], points: str) -> list[str | None]:
    """Write what a bye `U` is worth. That is a win, unless the player's points show otherwise."""
    results = [cell[-1].lower() if cell else "" for cell in rounds]
    if "u" not in results or not re.fullmatch(r"\d+(\.\d+)?", points.strip()):
        return rounds
    unexplained = float(points) - sum(_SCORED.get(result, 0) for result in results)
    worth = _BYE_WORTH.get(unexplained / results.count("u"), "u")
    return [cell and re.sub("[uU]$", worth, cell) for cell in rounds]


def _cells(rounds: str) -> list[str]:
    return [rounds[start : start + _ROUND_WIDTH] for start in range(0, len(rounds), _ROUND_WIDTH)]


def _as_in_wall_chart(opponent: str, colour: str, result: str) -> str | None:
    """Return a round as `3w1`, or None if it is blank. A blank result is `z`, a zero-point bye."""
    no_opponent = not opponent.strip(" 0")
    if no_opponent and result == " ":
        return None
    return f"{opponent.strip() or 0}{colour.strip() or '-'}{result.strip() or 'z'}"


def _round_days(line: str, rounds: int, event_days: list[date], source: Source) -> list[date]:
    """Return the date of each round, read in the order that keeps them closest to the event's."""
    cells = [re.sub(r"[-.]", "/", cell.strip()) for cell in _cells(line[_ROUNDS_START:])[:rounds]]
    if len(cells) < rounds or not all(cells):
        return []
    readings = []
    for order in _DATE_ORDERS:
        with suppress(ValueError):
            readings.append([datetime.strptime(cell, order).date() for cell in cells])
    in_order = [days for days in readings if days == sorted(days)]
    days = min(in_order, key=lambda days: _length(days + event_days), default=[])
    if days and _length(days + event_days) <= _length(event_days or days) + _ROUNDS_WITHIN:
        return days
    source.diagnostics.note(
        f"{source.name}: the dates of its rounds are out of order or far from the event's, and are "
        "not used. Write them YY/MM/DD."
    )
    return []


def _length(days: list[date]) -> timedelta:
    return max(days) - min(days)


def _event_days(cells: list[str], style: str | None) -> tuple[list[date], str | None]:
    """Return the days that can be read, and any doubt. Programs mostly write them day first."""
    written = pl.Series([cell or None for cell in cells], dtype=pl.String)
    shown, doubtful = dates.order_shown(written)
    days = dates.times(written, style or shown or "day-first", unsaid).utc.drop_nulls()
    doubt = None
    if doubtful and not style:
        doubt = f"{doubtful!r} was read day first. If not, give --dates month-first."
    elif written.count() and days.is_empty():
        doubt = "its dates cannot be read. Write them 2025/01/31."
    return days.dt.date().to_list(), doubt
