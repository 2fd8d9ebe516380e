"""Find a table's header among its first rows, or tell that it has none."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from placings.readers import limits
from placings.readers.options import Options
from placings.readers.raw_table import LONGEST_HEADER, Cells, numbered
from placings.readers.schema.headers import is_usual, key
from placings.readers.sources import Source

# The rows among which a header is looked for. A judgement: no title and remarks take more.
HEADER_WITHIN = 100
# A row with this many known names is the header, as `match,player,rank` is.
SURE_HEADER = 3


class Likeness(NamedTuple):
    """How much a row looks like a header. Known names count before width."""

    known_names: int
    width: int


def find_header(rows: Sequence[Cells], options: Options) -> tuple[int, Likeness]:
    """Return the first of the rows that look most like a header, and how much it does."""
    best = 0
    best_likeness = Likeness(0, 0)
    for number, row in enumerate(rows):
        likeness = _likeness(row, options)
        # A last cell more, such as a total with no header, does not make a row the header.
        margin = int(best_likeness.width > SURE_HEADER)
        if likeness > (best_likeness.known_names, best_likeness.width + margin):
            best, best_likeness = number, likeness
        if likeness.known_names >= SURE_HEADER:
            break
    return best, best_likeness


def _likeness(row: Cells, options: Options) -> Likeness:
    trimmed = [cell.strip() for cell in row[: limits.COLUMNS] if cell]
    filled = [cell[:LONGEST_HEADER] for cell in trimmed if cell]
    known = sum(map(options.knows, set(filled)))
    if known > 1:  # a title or a row of results may hold one known name by chance
        return Likeness(known, 0)
    width = len(set(filled))
    if filled and not row[0]:  # a cross table's header is blank above the column of names
        width += 1
    return Likeness(0, width)


def start_without_header(rows: Iterable[Cells], header_row: int, source: Source) -> int | None:
    """Return the row where results begin, if the likeliest header is just like the rows below."""
    cleaned = (
        [(cell or "").strip()[:LONGEST_HEADER] for cell in row[: limits.SEATS]] for row in rows
    )
    top = list(islice(cleaned, header_row + 1))
    if sum(map(is_usual, top[-1])) >= SURE_HEADER:
        return None
    top += cleaned
    for start in range(header_row + 1):
        columns = zip_longest(*top[start:])
        pairs = [
            (cell, set(filter(None, below))) for cell, *below in columns if cell and any(below)
        ]
        if len(pairs) > 1 and _are_like_those_below(pairs, source.options):
            unused = (
                f" The rows above row {start + 1} are not used."
                if any(map(any, top[:start]))
                else ""
            )
            source.diagnostics.note(
                f"{source.name}: has no header, so its columns are 1, 2 and so on.{unused}"
            )
            source.diagnostics.inferred = True
            return start
    return None


def _are_like_those_below(pairs: list[tuple[str, set[str]]], options: Options) -> bool:
    """Return whether each first cell is of its column's kind, and some are no headers."""
    given = {
        key(name) for names in options.columns.values() for name in names if not name.isdigit()
    }
    for cell, below in pairs:
        is_a_header = (is_usual(cell) or key(cell) in given) and cell not in below
        if is_a_header or _kind(cell) not in map(_kind, below):
            return False
    figures = [cell for cell, _ in pairs if _kind(cell) != "text"]
    if figures:  # unless they count a row of games
        return len(figures) < 2 or figures != numbered(len(figures))
    # A name comes again further down, in its own column or in one that has the same names.
    return any(cell in other and below & other for cell, below in pairs for _, other in pairs)


def _kind(cell: str) -> str:
    if re.match(r"\d+\W\w+\W\d", cell):
        return "date"
    return "number" if re.fullmatch(r"[-+]?\d[\d\W]*", cell) else "text"
