"""Text for people to read as it is: a table and a paragraph that fit the width of a page."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

WIDTH = 100  # of a table at most, which a terminal and a chat's block of code both show whole
_PROSE = 80  # the width of a paragraph
_GAP = "  "
_NARROWEST = 12  # of a column that is wrapped, so that most words stay whole
# A judgement: a wrapped column is first given the width of nine in ten of its cells, so that one
# long name does not push another column off the page.
_USUAL_CELL = 0.9
_FIGURES = 3  # the last columns, which a row with a title still has


class Need(Enum):
    """What becomes of a column if the page is too narrow for all of them."""

    ALWAYS = auto()
    WRAPPED = auto()  # its long cells take several lines
    OR_BELOW = auto()  # it goes on a line below its row
    IF_ROOM = auto()  # it is left out


class Column(NamedTuple):
    heading: str
    cells: list[str]
    need: Need
    right: bool = False  # whether it is aligned as numbers are


def paragraph(text: str) -> str:
    return "".join(f"{line}\n" for line in _wrapped(text, _PROSE))


def fitted_table(
    columns: Sequence[Column], titles: Sequence[str | None], remarks: Sequence[str | None]
) -> str:
    """A row's title takes the room from its first cell to its figures. Its remark goes below it."""
    widths = _widths(columns)
    shown = [columns[index] for index in widths]
    below = [c for i, c in enumerate(columns) if i not in widths and c.need == Need.OR_BELOW]
    layout = [(width, columns[index].right) for index, width in widths.items()]
    middle = _total([width for width, _ in layout[1:-_FIGURES]])
    titled = [layout[0], (middle, False), *layout[-_FIGURES:]]
    indent = " " * layout[0][0] + _GAP

    lines = [*_lines([column.heading for column in shown], layout)]
    lines.append(_GAP.join("-" * width for width in widths.values()))
    for row, (title, remark) in enumerate(zip(titles, remarks, strict=True)):
        cells = [column.cells[row] for column in shown]
        if title:
            lines += _lines([cells[0], title, *cells[-_FIGURES:]], titled)
        else:
            lines += _lines(cells, layout)
        extras = "; ".join(f"{c.heading} {c.cells[row]}" for c in below if c.cells[row])
        for text in filter(None, (extras, remark)):
            lines += [indent + line for line in _wrapped(text, WIDTH - len(indent))]
    return "".join(f"{line}\n" for line in lines)


def _widths(columns: Sequence[Column]) -> dict[int, int]:
    """By their index, the widths of the columns that stand in the table."""
    lengths = [sorted(map(cell_len, column.cells)) for column in columns]
    headings = [cell_len(column.heading) for column in columns]
    full = [max(heading, cells[-1]) for heading, cells in zip(headings, lengths, strict=True)]
    usual = [
        min(whole, max(heading, _NARROWEST, cells[int(_USUAL_CELL * len(cells))]))
        for whole, heading, cells in zip(full, headings, lengths, strict=True)
    ]

    def those(need: Need) -> list[int]:
        return [index for index, column in enumerate(columns) if column.need == need]

    def room() -> int:
        return WIDTH - _total(list(widths.values()))

    widths = {index: full[index] for index in those(Need.ALWAYS)}
    widths |= {index: usual[index] for index in those(Need.WRAPPED)}
    while room() < 0 and those(Need.WRAPPED):
        widest = max(those(Need.WRAPPED), key=widths.__getitem__)
        if widths[widest] <= _NARROWEST:
            break
        widths[widest] -= 1
    for index in those(Need.OR_BELOW):
        if full[index] + len(_GAP) <= room():
            widths[index] = full[index]
    for index in those(Need.WRAPPED):
        widths[index] = min(full[index], widths[index] + max(room(), 0))
    for index in those(Need.IF_ROOM):
        if usual[index] + len(_GAP) <= room():
            widths[index] = min(full[index], room() - len(_GAP))
    return dict(sorted(widths.items()))


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def _lines(cells: Sequence[str], layout: Sequence[tuple[int, bool]]) -> Iterator[str]:
    """One row, whose cells each have a width and may be aligned to the right."""
    parts = [_wrapped(cell, width) for cell, (width, _) in zip(cells, layout, strict=True)]
    for line in zip_longest(*parts, fillvalue=""):
        padded = []
        for part, (width, right) in zip(line, layout, strict=True):
            padding = " " * (width - cell_len(part))
            padded.append(padding + part if right else part + padding)
        yield _GAP.join(padded).rstrip()


def _wrapped(text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    return [line.plain.rstrip() for line in Text(text).wrap(Console(), width, overflow="fold")]
