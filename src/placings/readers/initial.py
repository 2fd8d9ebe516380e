"""Starting ratings, from a table as people save it or as `rate` writes it."""

import os
from collections.abc import Callable
from typing import Any

import polars as pl

from placings.errors import PlacingsError
from placings.readers import cells
from placings.readers.findings import Findings, quoted, some
from placings.readers.formats import sheets_of
from placings.readers.frames import is_frame, read_frame
from placings.readers.headers import NAMES, key
from placings.readers.options import Options
from placings.readers.sheet import ROW, Sheet, empty
from placings.readers.sources import opened

_NAMES = {
    "player": [name for step in NAMES["player"] for name in step],
    "rating": ["rating", "elo", "mu", "mmr", "skill"],
    "deviation": ["deviation", "rd", "sigma", "sd", "uncertainty"],
}


def read_initial(source: Any) -> pl.DataFrame:
    """`player`, `rating` and `deviation` (null where not given), from a path or a frame."""
    findings = Findings()
    if is_frame(source):
        return _ratings(read_frame(source, "the starting ratings"), findings)
    options = Options(columns={"score": (*_NAMES["rating"], *_NAMES["deviation"])})
    with opened(os.fspath(source)) as stream:
        return _ratings(sheets_of(stream, options, findings)[0], findings)


def _ratings(sheet: Sheet, findings: Findings) -> pl.DataFrame:
    headers = {}
    for role, names in _NAMES.items():
        if found := [header for name in names for header in sheet.header if key(header) == name]:
            headers[role] = found[0]
        elif role != "deviation":
            raise PlacingsError(
                f"{sheet.name}: has no {role} column; its columns are {some(sheet.header, 12)}. "
                "Starting ratings need the header player,rating or player,rating,deviation."
            )
    findings.open(sheet.name, sheet.unit)
    batches = list(sheet.batches(list(headers.values())))
    if not sum(batch.height for batch in batches):
        raise PlacingsError(f"{sheet.name}: holds no ratings. Add a row for each player.")
    raw = pl.concat(batches)
    at = findings.locate(raw[ROW].to_numpy())
    player = cells.text(raw[headers["player"]], escaped=sheet.separator is not None)

    def reject(rows: pl.Series, column: pl.Series, describe: Callable[[str], str]) -> None:
        which = rows.arg_true().to_numpy()
        findings.bad(at[which], lambda i: describe(quoted(column[int(which[i])])))

    def number(role: str) -> pl.Series:
        if role not in headers:
            return pl.repeat(None, raw.height, dtype=pl.Float64, eager=True)
        column = raw[headers[role]]
        # No rating has a thousands point, so only a comma can be in doubt.
        commas = cells.as_text(column).str.contains(",").any()
        decimal = "point" if not commas else "comma" if sheet.separator == ";" else None
        try:
            values = cells.numbers(column, decimal, sheet.separator, findings.note)
        except PlacingsError:
            raise PlacingsError(
                f"{sheet.name}: the commas in {role} may mark decimals or thousands. "
                "Write the numbers like 1234.5."
            ) from None
        wrong = values.is_null() & ~cells.missing(column)
        reject(wrong, column, lambda cell: f"the {role} {cell} is not a number. Correct it.")
        return values

    rating, deviation = number("rating"), number("deviation")
    rated = rating.is_not_null()
    reject(rated & player.is_null(), rating, lambda cell: f"{cell} has no player. Add the name.")
    again = player.is_not_null() & ~player.is_first_distinct()
    reject(again, player, lambda cell: f"{cell} is listed twice. Keep one row for each player.")
    reject(
        deviation <= 0,
        deviation,
        lambda cell: f"the deviation {cell} is not above 0. Correct it, or leave it empty.",
    )
    findings.refuse_bad_rows()
    findings.left_out(at[(~rated & player.is_not_null()).to_numpy()], "player", "with no rating")
    if not player.count():
        raise empty(sheet.name)
    return pl.DataFrame({"player": player, "rating": rating, "deviation": deviation}).filter(rated)
