"""Read Excel and OpenDocument workbooks. Each visible worksheet is a table."""

import io
import re
import zipfile
from datetime import datetime
from typing import IO, Any

import polars as pl

from placings.errors import PlacingsError, count, did_you_mean, some
from placings.readers import limits
from placings.readers.diagnostics import SHOWN_HEADERS
from placings.readers.formats.header_row import HEADER_WITHIN, find_header, start_without_header
from placings.readers.raw_table import (
    ROW,
    RawTable,
    empty,
    from_frame,
    unique_names,
)
from placings.readers.sources import BLOCK, Source

ENDINGS = ("xlsx", "xlsm", "xlsb", "xls", "ods")
_ZIP = b"PK\x03\x04"  # how every kind begins but xls
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # how xls begins
_MEDIA_TYPE_WITHIN = 200  # bytes. OpenDocument puts its media type first in the archive
_LETTERS = 26  # A to Z, by which columns are counted


def recognises(source: Source) -> bool:
    return source.head.startswith((_ZIP, _COMPOUND_FILE))


def read(source: Source) -> list[RawTable]:
    import fastexcel

    data = source.whole()
    try:
        if data.startswith(_ZIP):
            _check_size(source.name, data)
        tables = _worksheets(source, fastexcel.read_excel(data))
    except (PlacingsError, MemoryError):
        raise
    except Exception as error:  # the parser, zipfile and zlib each have errors of their own
        raise PlacingsError(
            f"{source.name}: is not a workbook that can be read; it may be damaged or have a "
            "password. Save it again as xlsx or CSV. If it is a zip archive, unpack it."
        ) from error
    if not tables:
        raise empty(source.name)
    return tables


def _worksheets(source: Source, book: Any) -> list[RawTable]:
    asked = source.options.sheet
    tabs = book.sheet_names
    if asked is not None and asked not in tabs:
        raise PlacingsError(
            f"{source.name}: has no sheet {asked!r}.{did_you_mean(asked, tabs)} "
            f"Its sheets are {some(tabs, SHOWN_HEADERS)}."
        )
    tables = []
    hidden = []
    for tab in tabs if asked is None else [asked]:
        worksheet = book.load_sheet(tab, header_row=None, skip_rows=0, dtypes="string")
        cells = pl.DataFrame(worksheet)
        if cells.is_empty():
            continue
        if worksheet.visible != "visible" and asked is None:
            hidden.append(tab)
            continue
        if b"opendocument" in source.head[:_MEDIA_TYPE_WITHIN]:
            cells = _with_times_of_day(cells, book, tab)
        label = f"{source.name}, sheet {tab!r}" if len(tabs) > 1 else source.name
        rows = _under_header(cells, worksheet, label, source)
        tables.append(from_frame(label, rows, tab=tab if len(tabs) > 1 else None))
    if hidden:
        source.diagnostics.note(
            f"{source.name}: left out {count(len(hidden), 'hidden sheet')}: {some(hidden)}."
        )
    return tables


def _with_times_of_day(cells: pl.DataFrame, book: Any, tab: str) -> pl.DataFrame:
    """Fill in OpenDocument's times of day, which the parser gives only as durations."""
    durations = pl.DataFrame(book.load_sheet(tab, header_row=None, skip_rows=0, dtypes="duration"))
    clocks = durations.select((datetime.min + pl.all()).dt.strftime("%T%.f").name.keep())
    return cells.with_columns(cells[column.name].fill_null(column) for column in clocks)


def _under_header(cells: pl.DataFrame, worksheet: Any, label: str, source: Source) -> pl.DataFrame:
    """Return the rows of results, with the numbers that the sheet gives them."""
    top = cells.head(HEADER_WITHIN).rows()
    header_row, _ = find_header(top, source.options)
    first_row = start_without_header(top, header_row, source) if source.options.header else 0
    if first_row is None:
        header, first_row = list(cells.row(header_row)), header_row + 1
    else:
        header = [str(column.absolute_index + 1) for column in worksheet.selected_columns]
    cells.columns = unique_names(label, header)
    return cells.with_row_index(ROW, 1)[first_row:]


def _check_size(name: str, data: bytes) -> None:
    """Refuse a huge sheet. The parser makes a full grid, so one far cell could fill the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked(name, len(data), size)
        limits.check_document(name, size)
        for member in archive.infolist():
            if "worksheets/" not in member.filename:
                continue
            with archive.open(member) as file:
                rows, columns = _extent(file)
            if rows * columns > limits.CELLS:
                raise PlacingsError(
                    f"{name}: a sheet spans {rows:,} rows and {columns:,} columns, past the limit "
                    f"of {limits.CELLS:,} cells. Delete stray cells far from the table."
                )


def _extent(sheet: IO[bytes]) -> tuple[int, int]:
    """Return the last row and the last filled column that a worksheet's XML names."""
    rows = 0
    columns = _LETTERS  # only cells past Z are looked at, which are few
    while block := sheet.read(BLOCK):
        numbers = re.findall(rb'row r="(\d{1,10})"', block)
        rows = max(rows, max(map(int, numbers), default=0))
        for letters in set(re.findall(rb'c r="([A-Z]{2,7})\d+"[^>/]*>', block)):
            columns = max(columns, _column_number(letters))
    return rows, columns


def _column_number(letters: bytes) -> int:
    """Return 1 for A, and 27 for AA."""
    number = 0
    for letter in letters:
        number = number * _LETTERS + letter - ord("A") + 1
    return number
