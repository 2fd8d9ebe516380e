"""Excel and OpenDocument workbooks: each worksheet of results is a table."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

import fastexcel
import polars as pl

from placings.errors import PlacingsError, count, did_you_mean
from placings.readers import limits
from placings.readers.findings import Findings, some
from placings.readers.options import Options
from placings.readers.sheet import ROW, Sheet, empty, find_header, from_frame, unique_names
from placings.readers.sources import BLOCK, Stream


def read_workbook(stream: Stream, options: Options, findings: Findings) -> list[Sheet]:
    data = stream.whole()
    try:
        if data.startswith(b"PK"):
            _check_size(stream.name, data)
        book = fastexcel.read_excel(data)
        sheets = list(_worksheets(stream.name, book, options, findings))
    except PlacingsError:
        raise
    except (
        fastexcel.FastExcelError,
        zipfile.BadZipFile,
        zlib.error,
        *(EOFError, OSError, RuntimeError, ValueError),
    ) as error:
        raise PlacingsError(
            f"{stream.name}: is not a workbook that can be read; it may be damaged or have a "
            "password. Save it again as xlsx or CSV. If it is a zip archive, unpack it."
        ) from error
    if not sheets:
        raise empty(stream.name)
    return sheets


def _worksheets(
    name: str, book: fastexcel.ExcelReader, options: Options, findings: Findings
) -> Iterator[Sheet]:
    tabs, hidden = book.sheet_names, []
    if options.sheet is not None and options.sheet not in tabs:
        raise PlacingsError(
            f"{name}: has no sheet {options.sheet!r}.{did_you_mean(options.sheet, tabs)} "
            f"Its sheets are {some(tabs, 20)}."
        )
    for tab in tabs if options.sheet is None else [options.sheet]:
        worksheet = book.load_sheet(tab, header_row=None, skip_rows=0, dtypes="string")
        cells = pl.DataFrame(worksheet)
        if cells.is_empty():
            continue
        if worksheet.visible != "visible" and options.sheet is None:
            hidden.append(tab)
            continue
        label = f"{name}, sheet {tab!r}" if len(tabs) > 1 else name
        above, _ = find_header(cells.head(100).rows(), options)
        cells.columns = unique_names(label, cells.row(above))
        rows = cells.with_row_index(ROW, 1)[above + 1 :]
        yield from_frame(label, rows, tab=tab if len(tabs) > 1 else None)
    if hidden:
        findings.note(f"{name}: left out {count(len(hidden), 'hidden sheet')}: {some(hidden)}.")


def _check_size(name: str, data: bytes) -> None:
    """The parser unpacks each sheet into a full grid, so one far cell could fill the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked(name, len(data), size)
        limits.check_document(name, size)
        for member in archive.infolist():
            if "worksheets/" not in member.filename:
                continue
            rows, columns = 0, 26
            with archive.open(member) as file:
                while block := file.read(BLOCK):
                    rows = max([rows, *map(int, re.findall(rb'row r="(\d{1,10})"', block))])
                    for letters in set(re.findall(rb'c r="([A-Z]{2,7})\d+"[^>/]*>', block)):
                        places = enumerate(reversed(letters))
                        columns = max(columns, sum((c - 64) * 26**at for at, c in places))
            if rows * columns > limits.CELLS:
                raise PlacingsError(
                    f"{name}: a sheet spans {rows:,} rows and {columns:,} columns, past the limit "
                    f"of {limits.CELLS:,} cells. Delete stray cells far from the table."
                )
