"""A table under a header, as every format gives it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from placings.errors import PlacingsError
from placings.readers import limits
from placings.readers.values.text import as_text

ROW = " row"  # the column of row numbers; headers are trimmed, so none has this name
# The rows that are looked at to understand a table. A judgement: they hold two full lobbies.
SAMPLE = 200
LONGEST_HEADER = 100  # characters that are compared with the known names, which are far shorter
_BATCH = 1 << 18  # rows of a frame. A judgement: a copy of this many takes little memory
IS_EMPTY = "is empty. It needs a header such as match,player,rank and rows of results."
Cells = Sequence[str | None]


@dataclass(frozen=True)
class RawTable:
    name: str  # for messages
    sample: Mapping[str, list[str]]  # for each header, the first cells as trimmed text
    batches: Callable[[list[str]], Iterator[pl.DataFrame]]  # these columns and ROW; called once
    unit: str = "row"  # what the rows are called
    separator: str | None = None  # of a CSV file
    tab: str | None = None  # the name of a worksheet, if its file has several
    settled: tuple[str, ...] = ()  # filters of --where that the format has applied itself
    undated_left_out: bool = False  # whether a game with no date is usual, and no fault
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # that the format knows
    expected_rows: int = 0  # a guess, better high than low, for which room is made at once

    @property
    def header(self) -> list[str]:
        return list(self.sample)


def from_frame(name: str, frame: pl.DataFrame, first_row: int = 1, **details: object) -> RawTable:
    """Make a table of a frame, which may bring its own column of row numbers."""
    if ROW not in frame:
        frame = frame.with_row_index(ROW, first_row)

    def batches(columns: list[str]) -> Iterator[pl.DataFrame]:
        return pl.DataFrame([frame[column] for column in (ROW, *columns)]).iter_slices(_BATCH)

    details["expected_rows"] = frame.height
    return RawTable(name, sample_of(frame), batches, **details)  # type: ignore[arg-type]


def sample_of(frame: pl.DataFrame) -> dict[str, list[str]]:
    """Return the first cells of each column as trimmed text."""

    def text(column: pl.Series) -> list[str]:
        cells = column.to_list() if column.dtype.is_numeric() else as_text(column).to_list()
        return ["" if cell is None else str(cell).strip() for cell in cells]

    return {column.name: text(column) for column in frame.head(SAMPLE) if column.name != ROW}


def numbered(columns: int) -> list[str]:
    """Return the names of the columns of a table with no header."""
    return [str(number + 1) for number in range(columns)]


def unique_names(name: str, header: Cells) -> list[str]:
    """Return trimmed headers, with a name for each blank one and a number for each repeat."""
    if len(header) > limits.COLUMNS:
        raise PlacingsError(
            f"{name}: has {len(header):,} columns, past the limit of {limits.COLUMNS:,}. "
            "Put each player or game on a row of its own."
        )
    names: dict[str, None] = {}  # an ordered set
    for number, cell in enumerate(header, 1):
        text = " ".join((cell or "").replace("\ufeff", "").split()) or f"column {number}"
        if text.startswith("'") and text.lstrip("'").startswith(("=", "+", "-", "@")):
            text = text[1:]  # the apostrophe only kept a spreadsheet from running the cell
        if text == "*" or (text.startswith("^") and text.endswith("$")):
            text = f"({text})"  # Polars would take the name for a pattern
        while text in names:
            text += f" ({number})"
        names[text] = None
    return list(names)


def empty(name: str) -> PlacingsError:
    return PlacingsError(f"{name}: {IS_EMPTY}")
