"""Read CSV with any usual separator, a block at a time so that memory does not follow its size.

The streaming readers of Polars and Arrow refuse ordinary files, with a stray quote or short rows.
"""

import csv
import io
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import polars as pl

from placings.errors import PlacingsError
from placings.readers import limits
from placings.readers.decoding import lines, long_line
from placings.readers.formats.header_row import (
    HEADER_WITHIN,
    SURE_HEADER,
    Likeness,
    find_header,
    start_without_header,
)
from placings.readers.options import Options
from placings.readers.raw_table import (
    ROW,
    SAMPLE,
    RawTable,
    empty,
    numbered,
    unique_names,
)
from placings.readers.sources import BLOCK, Source

ENDINGS = ("csv", "tsv")
_SEPARATORS = ",;\t|"  # the first wins a tie
# With no header to go by, the comma is the last choice, since it also stands in names and numbers.
_SEPARATORS_WITH_NO_HEADER = "\t;|,"
_COUNTED_AT_ONCE = 1 << 18  # bytes. A judgement: they fit in the processor's cache
_ROOM_TO_SPARE = 1.25  # A judgement: later lines may be shorter than the first


def recognises(source: Source) -> bool:
    return True


class _Top(NamedTuple):
    """What the first block shows of a file."""

    separator: str
    header: list[str]
    rows: list[list[str]]  # the first rows of results
    first_row: int  # the number that a spreadsheet gives the first of them
    body: bytes  # the block from that row on


def read(source: Source) -> list[RawTable]:
    blocks = lines(source)
    first = next(blocks)
    if first.startswith(b"```"):  # copied from a chat or a README with its fence
        first = re.sub(rb"(?m)^```\w*$", b"", first)
    if not first or first.isspace():
        raise empty(source.name)
    top = _top_under_header(source, first) if source.options.header else _top_bare(source, first)
    sample = {
        name: [row[index].strip() if index < len(row) else "" for row in top.rows]
        for index, name in enumerate(top.header)
    }
    parser = _Parser(source, top.header, top.separator)

    def parsed(columns: list[str]) -> Iterator[pl.DataFrame]:
        row = top.first_row
        for block in _whole_records(chain([top.body], blocks)):
            batch = parser.parse(block, columns, row)
            yield batch.with_row_index(ROW, row)
            row += batch.height

    def batches(columns: list[str]) -> Iterator[pl.DataFrame]:
        return _one_ahead(parsed(columns))

    rows = _expected_rows(source, top)
    return [RawTable(source.name, sample, batches, separator=top.separator, expected_rows=rows)]


def _expected_rows(source: Source, top: _Top) -> int:
    """Guess from the first block how many rows a long file has."""
    if source.size <= BLOCK or not top.body:
        return 0
    line_length = max(len(top.body) / _count_lines(top.body), len(top.header))
    return int(_ROOM_TO_SPARE * source.size / line_length)


def _top_under_header(source: Source, block: bytes) -> _Top:
    text = _first_lines(source.name, block)
    separator, above = _find_dialect(text[:HEADER_WITHIN], source.options)
    start = start_without_header((_split(line, separator) for line in text), above, source)
    if start is not None:
        top = _top_bare(source, block[len("".join(text[:start]).encode()) :])
        return top._replace(first_row=start + 1)
    rows = csv.reader(text[above:], delimiter=separator, skipinitialspace=True)
    try:
        header = unique_names(source.name, next(rows))
    except csv.Error:
        raise long_line(source.name) from None
    before_body = "".join(text[: above + rows.line_num]).encode()
    if any(line.strip(_SEPARATORS + " \n") for line in text[:above]):
        source.diagnostics.explain(
            f"{source.name}: the header is row {above + 1}; those above are unused."
        )
    return _Top(separator, header, _sample(rows), above + 2, block[len(before_body) :])


def _top_bare(source: Source, block: bytes) -> _Top:
    """Read the top of a file with no header, which has as many columns as its longest row."""
    text = _first_lines(source.name, block)
    separator = max(_SEPARATORS_WITH_NO_HEADER, key=lambda each: sum(each in line for line in text))
    separator = " " if _is_spaced(text) else separator
    quoted_or_plain_cell = rb'"[^"\n]*"|[^\n%b]+' % re.escape(separator.encode())
    only_separators = re.sub(quoted_or_plain_cell, b"", block)
    width = max(map(len, only_separators.split(b"\n"))) + 1
    header = unique_names(source.name, numbered(width))
    rows = csv.reader(text, delimiter=separator, skipinitialspace=True)
    return _Top(separator, header, _sample(rows), 1, block)


def _first_lines(name: str, block: bytes) -> list[str]:
    top = list(islice(io.BytesIO(block), HEADER_WITHIN + SAMPLE))
    if max(map(len, top)) > limits.LINE:
        raise long_line(name)
    return [line.decode() for line in top]


def _sample(rows: Iterator[list[str]]) -> list[list[str]]:
    sample = []
    with suppress(csv.Error):  # `_Parser` meets the same fault later, and says where it is
        for row in islice(rows, SAMPLE):
            sample.append(row)
    return sample


def _find_dialect(top: list[str], options: Options) -> tuple[str, int]:
    """Return the separator, and the number of lines above the header.

    It goes by the header, since csv.Sniffer fails under a title and CleverCSV on `Lee, Bo`.
    """
    if _is_spaced(top):
        return " ", 0
    separator, above, likeness = _best_header(top[:1], options)
    if likeness.known_names < SURE_HEADER:
        separator, above, likeness = _best_header(top, options)
    return separator, above


def _is_spaced(top: list[str]) -> bool:
    """Return whether lines have no usual separator, and all the same number of words."""
    if any(separator in line for line in top for separator in _SEPARATORS):
        return False
    words = {len(line.split()) for line in top} - {0}
    return len(words) == 1 and words != {1}


def _best_header(top: list[str], options: Options) -> tuple[str, int, Likeness]:
    """Return the separator and the line that look most like a header, and how much they do."""
    found = {}
    for separator in _SEPARATORS:
        if separator == "," or any(separator in line for line in top):
            found[separator] = find_header([_split(line, separator) for line in top], options)
    best = max(found, key=lambda separator: found[separator][1])
    line, likeness = found[best]
    return best, line, likeness


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _whole_records(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Move the cuts between blocks out of quoted cells that hold line breaks."""
    block = next(blocks)
    for following in blocks:
        cut = _start_of_open_record(block)
        if cut is not None:
            following = block[cut:] + following
            block = block[:cut]
        yield block
        block = following
    yield block


def _start_of_open_record(block: bytes) -> int | None:
    """Return where the line begins that opens a quote which the block does not close.

    The result is None if there is none near the end. An odd quote further back is a stray one.
    """
    if b'"' not in block or _count(block, '"') % 2 == 0:
        return None
    earliest = max(0, len(block) - limits.LINE)
    end = len(block)
    while end > earliest:
        start = block.rfind(b"\n", 0, end - 1) + 1
        if block.count(b'"', start, end) % 2 == 1:
            return start
        end = start
    return None


def _one_ahead(batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Parse the next block on another thread while this one is being encoded."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch


def _count(block: bytes, character: str) -> int:
    """Count a character with NumPy, which is several times faster than `bytes.count`."""
    data = np.frombuffer(block, np.uint8)
    total = 0
    for start in range(0, len(data), _COUNTED_AT_ONCE):
        total += int(np.count_nonzero(data[start : start + _COUNTED_AT_ONCE] == ord(character)))
    return total


@dataclass(frozen=True)
class _Parser:
    source: Source
    header: list[str]
    separator: str

    def parse(self, block: bytes, columns: list[str], first_row: int) -> pl.DataFrame:
        """Return one row for each record, blank or not."""
        with suppress(pl.exceptions.PolarsError):
            batch = self._regular(block, columns)
            if batch is not None:
                return batch
        return self._irregular(block, columns, first_row)

    def _regular(self, block: bytes, columns: list[str]) -> pl.DataFrame | None:
        """Parse with Polars, or return None for lines that it might misread."""
        has_quotes = b'"' in block
        if has_quotes:
            space_before_quote = f'{self.separator} "'.encode() in block
            if space_before_quote or block.count(b'"') % 2 == 1:
                return None
        schema = dict.fromkeys(self.header, pl.String)
        table = pl.scan_csv(block, has_header=False, separator=self.separator, schema=schema)
        if not has_quotes:
            # When it reads only some columns, Polars does not notice cells that are too many.
            batch = table.select(columns).collect()
            if _count(block, self.separator) == batch.height * (len(self.header) - 1):
                return batch
        batch = table.collect()
        if has_quotes and batch.height != _count_lines(block):
            return None  # two stray quotes may have swallowed the rows between them
        return batch.select(columns)

    def _irregular(self, block: bytes, columns: list[str], first_row: int) -> pl.DataFrame:
        """Parse with Python, which forgives stray quotes and tells which row is at fault."""
        wanted = [self.header.index(name) for name in columns]
        width = len(self.header)
        rows: list[list[str]] = []
        too_long = []
        try:
            for cells in self._records(block):
                if len(cells) > width and "".join(cells[width:]).strip():
                    too_long.append(first_row + len(rows))
                cells += [""] * (width - len(cells))
                rows.append([cells[index] for index in wanted])
        except csv.Error:
            raise PlacingsError(
                f"{self.source.name}, row {first_row + len(rows)}: a quote is opened and not "
                f"closed, or a cell is far longer than {limits.FIELD:,} characters. Correct it."
            ) from None
        diagnostics = self.source.diagnostics
        diagnostics.bad(
            diagnostics.locate(np.array(too_long, int)),
            lambda _: (
                f"has more cells than the {width} of the header. "
                f"Put quotes around any cell that holds {self.separator!r}."
            ),
        )
        return pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row")

    def _records(self, block: bytes) -> Iterator[list[str]]:
        """Yield the cells of each record. One that spans lines must have its quotes in order."""
        text = list(io.StringIO(block.decode(), newline="\n"))
        reader = csv.reader(text, delimiter=self.separator, skipinitialspace=True)
        lines_done = 0
        for cells in reader:
            if reader.line_num > lines_done + 1:
                spanned = text[lines_done : reader.line_num]
                next(csv.reader(spanned, reader.dialect, strict=True))  # raises csv.Error if not
            lines_done = reader.line_num
            yield cells


def _count_lines(block: bytes) -> int:
    line_ends = _count(block, "\n")
    return line_ends if block.endswith(b"\n") else line_ends + 1
