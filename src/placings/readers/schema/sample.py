"""Tell from a table's first cells what its columns hold, whatever they are called."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, cached_property

import numpy as np
import polars as pl

from placings.errors import quoted
from placings.kernels import Floats
from placings.readers.diagnostics import unsaid
from placings.readers.values import dates
from placings.readers.values.outcomes import DRAW, SHARES, UNPLAYED, is_result_word, plain_result
from placings.readers.values.text import MISSING

# These patterns say roughly what a cell looks like. The parsers in `values` are stricter.
RANK = r"(?i)\W?[tp]?-?\d.*|d[ns][fsq]"
NUMBER = r"[-+−]?[\d.,]*\d(e[-+]?\d+)?"
# A spreadsheet puts its day 0 before a time of day.
CLOCK = r"(1899-12-3[01] )?([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.0+)?)?( ?[AaPp][Mm])?( ?(Z|UTC))?"
DURATION = r"\d{1,3}(:[0-5]\d){1,2}([.,:]\d{1,3})?"
DATE = (
    r"(\w+,? )?\w+[-/. 年]+\w+[-/. ,月]+\d{4}.*|\d{4}[-/. 年]+\w+[-/. 月]+\d.*"  # a full year
    r"|\d\d?/\d\d?/\d\d\b.*|\d\d[-.]\d\d[-.]\d\d( .*)?|\d\d?[- ][^\W\d]{3}[- ]\d\d"  # a short one
    r"|\w{3} \w{3} \d\d .*\d{4}|(19|20)\d\d[01]\d[0-3]\d(T.*)?"  # Unix's `date`, and 20250131
    r"|1\d{9}(\d{3})?(\.\d+)?"  # seconds or milliseconds since 1970, from 2001 to 2033
)
_NAME = r".*[^\W\d_].*"
_CODE = r"(?i)d[ns][a-z]|true|false|yes|no|\d+(st|nd|rd|th)"  # which hold letters, but no name

# How much is looked at. Each is a judgement of what is enough to tell, and keeps a wide table or
# a long cell from taking long.
_TESTED_CELLS = 50
_TESTED_CHARACTERS = 200
_MOST_NAME_COLUMNS = 40
_SHOWN_CELLS = 3
_SHOWN_CHARACTERS = 20

# The share of cells that must bear a rule out. A judgement: it allows for slips and for games that
# were not played.
NEARLY_ALL = 0.8
EVERY_CELL = 0.99  # a share that only all of the tested cells exceed
# Two columns draw on the same names if the one with fewer has this share of them in the other. A
# judgement: in a short sheet, many players have stood on only one side.
_SHARED_NAMES = 0.25
_WITH_LETTERS = 0.4  # the least share of names. A judgement: some players go by a number


class Sample:
    """The same questions are asked for every layout and proposal, so answers are kept."""

    def __init__(self, columns: Mapping[str, list[str]]) -> None:
        self.columns = columns
        self.cells = cache(self._cells)
        self.decisive = cache(self._decisive)
        self.mostly = cache(self._mostly)
        self.holds_names = cache(self._holds_names)
        self.holds_dates = cache(self._holds_dates)
        self.numbers = cache(self._numbers)
        self.values = cache(lambda header: set(self.cells(header)))
        self._rows_naming = cache(self._find_rows_naming)
        self._names = cache(self._find_names)
        self._pools = cache(self._find_pools)

    def _cells(self, header: str) -> list[str]:
        """Return a column's cells without blanks and words such as `n/a`."""
        return [cell for cell in self.columns[header] if cell.lower() not in MISSING]

    def _decisive(self, header: str) -> list[str]:
        """Return a column's cells without those that tell of a draw or of no game."""
        played = [plain_result(cell) for cell in self.cells(header) if cell.lower() not in UNPLAYED]
        # D is also a defeat in French, and the initial of a name.
        return [c for c in played if c.lower() == "d" or SHARES.get(c.lower()) != DRAW]

    def filled(self, header: str) -> bool:
        return any(self.columns[header])

    def is_full(self, header: str) -> bool:
        """Return whether a column has nearly as many cells as the fullest."""
        return len(self.cells(header)) >= NEARLY_ALL * self._most_cells > 0

    @cached_property
    def _most_cells(self) -> int:
        return max(len(self.cells(header)) for header in self.columns)

    def kinds(self, header: str) -> int:
        """Return the number of different values in a column."""
        return len(self.values(header))

    def repeats(self, header: str) -> bool:
        return self.kinds(header) < len(self.cells(header))

    def rows(self, *headers: str) -> list[tuple[str, ...]]:
        """Return these columns' cells in the rows where all of them are filled."""
        columns = (self.columns[header] for header in headers)
        return [row for row in zip(*columns, strict=True) if all(row)]

    def values_per_group(self, *headers: str) -> float:
        """Return how many values the last column has, on average, where the other columns agree."""
        rows = set(self.rows(*headers))
        return len(rows) / len({row[:-1] for row in rows}) if rows else 0.0

    def _numbers(self, header: str) -> list[float | None]:
        """Return each row's number, with a comma taken for a decimal mark."""
        cells = (
            re.sub("(st|nd|rd|th)$", "", cell).replace(",", ".") for cell in self.columns[header]
        )
        return [float(cell) if re.fullmatch(r"[-+]?\d+(\.\d+)?", cell) else None for cell in cells]

    def by_match(self, headers: Sequence[str], match: Sequence[str] = ()) -> list[Floats]:
        """Return each match's numbers: those of one row, or of the rows that agree in `match`."""
        grid = np.array([self.numbers(header) for header in headers], float).T
        ids = np.array(self.columns[match[0]]) if match else np.arange(len(grid))
        matches = (grid[ids == each].ravel() for each in dict.fromkeys(ids))
        return [numbers[~np.isnan(numbers)] for numbers in matches]

    def shown(self, header: str) -> str:
        """Return a few of a column's values, by which the user can know it."""
        cells = self.cells(header)[:_SHOWN_CELLS]
        return ", ".join(quoted(cell[:_SHOWN_CHARACTERS]) for cell in cells) or "empty"

    # What one column holds.

    def _mostly(self, header: str, pattern: str, share: float = 0.5) -> bool:
        """Return whether more than `share` of a column's first cells fit `pattern`."""
        cells = self.cells(header)[:_TESTED_CELLS]
        fits = re.compile(pattern).fullmatch
        return sum(1 for cell in cells if fits(cell[:_TESTED_CHARACTERS])) > share * len(cells)

    def holds_numbers(self, header: str) -> bool:
        return self.mostly(header, NUMBER)

    def _holds_dates(self, header: str) -> bool:
        if not self.mostly(header, DATE, NEARLY_ALL) or self.mostly(header, CLOCK):
            return False
        cells = pl.Series(self.cells(header)[:_TESTED_CELLS])
        style, _ = dates.order_shown(cells)
        return dates.times(cells, style, unsaid).utc.count() > NEARLY_ALL * len(cells)

    def _holds_names(self, header: str) -> bool:
        if not self.mostly(header, _NAME, _WITH_LETTERS) or self.mostly(
            header, f"{_CODE}|{DATE}|{CLOCK}"
        ):
            return False
        return not all(map(is_result_word, self.cells(header)))

    # How columns bear on each other.

    def is_sum(self, header: str, numbers: Sequence[str]) -> bool:
        """Return whether a column is the sum of all the other `numbers`, of which are several."""
        parts = [self.numbers(other) for other in numbers if other != header]
        rows = list(zip(self.numbers(header), *parts, strict=True))
        adding_up = [row for row in rows if row[0] == sum(filter(None, row[1:]))]
        return len(parts) > 1 and len(adding_up) >= NEARLY_ALL * len(rows)

    def pools(self, headers: Sequence[str]) -> list[list[str]]:
        """Return the groups of columns that draw on the same names, as the sides of games do."""
        return self._pools(tuple(filter(self.holds_names, headers))[:_MOST_NAME_COLUMNS])

    def _find_pools(self, headers: tuple[str, ...]) -> list[list[str]]:
        pools: list[list[str]] = []
        for header in headers:
            joined = [pool for pool in pools if self.draws_on(header, pool)]
            pools = [pool for pool in pools if pool not in joined]
            pools.append([*(member for pool in joined for member in pool), header])
        in_order = [sorted(pool, key=headers.index) for pool in pools if len(pool) > 1]
        return sorted(in_order, key=lambda pool: headers.index(pool[0]))

    def overlap(self, header: str, others: Sequence[str]) -> bool:
        """Return whether a column and some `others` have many of their values in common."""
        ours = self.values(header)
        theirs = set[str]().union(*map(self.values, others))
        return len(ours & theirs) >= max(1, _SHARED_NAMES * min(len(ours), len(theirs)))

    def draws_on(self, header: str, pool: Sequence[str]) -> bool:
        """Return whether a column has names of the `pool`, but seldom one of the same row."""
        most_alike = (1 - NEARLY_ALL) * len(self.cells(header))
        return self.overlap(header, pool) and len(self.named_by(header, pool)) <= most_alike

    def stand_for_each_other(self, one: str, two: str) -> bool:
        """Return whether two columns go together value by value, as ids and names do."""
        return self.repeats(one) and len(set(self.rows(one, two))) == self.kinds(one) == self.kinds(
            two
        )

    def named_by(self, header: str, columns: Sequence[str]) -> list[str]:
        """Return for each row whose cell repeats that of one of `columns`, which column it is."""
        named = {row: each for each in reversed(columns) for row in self._rows_naming(header, each)}
        return list(named.values())

    def _find_rows_naming(self, header: str, other: str) -> list[int]:
        """Return the rows where a cell is that of the `other` column, or a list that it opens."""
        rows = zip(self._names(header), self._names(other), strict=True)
        return [row for row, (ours, theirs) in enumerate(rows) if ours[0] and theirs[0] in ours]

    def _find_names(self, header: str) -> list[tuple[str, str]]:
        """Return each cell in lower case, with its first name if it is a list."""
        cells = [cell[:_TESTED_CHARACTERS].casefold() for cell in self.columns[header]]
        return [(cell, re.split(r" ?[/&+,] ?| and ", cell, maxsplit=1)[0]) for cell in cells]
