"""Rows on their way to a log: encoded columns by role, and where each row came from.

A role says what a column holds, such as `player` or `rank`. Where a row holds several players, each
has a seat, and its roles end in the seat's number: `player#2`, `score#2`. The role of a further
column that is kept for a rating system is its name after `KEPT`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from placings.errors import quoted
from placings.kernels import Ints
from placings.log.build import KEPT, OF_MATCH, OF_PLAYER, OF_TEAM
from placings.log.encoded import Encoded, Mask
from placings.log.statistics import STATISTICS
from placings.readers.diagnostics import Diagnostics
from placings.readers.values.text import as_text

LOG_ROLES = (*OF_MATCH, *OF_TEAM, *OF_PLAYER, *STATISTICS)  # the roles that a finished log has

# These roles carry something from one step of reading to a later one.
ID_TIME = "time#id"  # the time as written, from which a game's id is made in any time zone
LOW_SCORE = "low score"  # a number that gives the order, lowest first
ENDING = "ending"  # how a game ended, which may be by forfeit or not at all
SECOND_RESULT = "second result"  # of a game, which the first is checked against
WON = "won"  # the share of a win that a column of results gives each row's player
WHOLE_GAME = "game"  # is filled where the row of the source held a whole match
MAY_SHARE_CARS = "shared"  # is filled where a driver may be listed twice in a race
# A table of walkovers and byes has these, as `log/awards` describes them.
AWARD, BYE, SIDE, SHARE = "award", "bye", "side", "share"
# Only `origins` asks for these. Headers are trimmed, so no kept column has their names.
ORIGIN = KEPT + " origin"
ORIGIN_COLUMN = KEPT + " column"


def kind_of(role: str) -> str:
    """Return a role without its seat: `score` for `score#2`."""
    return role.partition("#")[0]


@dataclass
class Table:
    """A table is changed in place, a column at a time, so that it is never in memory twice."""

    columns: dict[str, Encoded]
    at: Ints  # for each row, its file and number, as `Diagnostics` counts them
    diagnostics: Diagnostics

    def __len__(self) -> int:
        return len(self.at)

    def __contains__(self, role: str) -> bool:
        return role in self.columns

    def __getitem__(self, role: str) -> Encoded:
        return self.columns[role]

    def __setitem__(self, role: str, column: Encoded) -> None:
        self.columns[role] = column

    def present(self, *roles: str) -> list[str]:
        """Return those of `roles` that the table has."""
        return [role for role in roles if role in self.columns]

    def beginning(self, start: str) -> list[str]:
        """Return the table's roles that begin with `start`."""
        return [role for role in self.columns if role.startswith(start)]

    def drop(self, rows: Mask) -> None:
        """Remove rows without a word."""
        if rows.any():
            self.take(~rows)

    def leave_out(self, rows: Mask, thing: str, why: str = "") -> None:
        """Remove rows, with a note that counts them as `thing`."""
        self.diagnostics.left_out(self.at[rows], thing, why)
        self.drop(rows)

    def reject(self, rows: Mask, role: str, describe: Callable[[str], str]) -> None:
        """Mark rows as bad. `describe` is given the quoted cell of `role`."""
        which = np.flatnonzero(rows)
        self.diagnostics.bad(self.at[which], lambda i: describe(quoted(self[role].at(which[i]))))

    def take(self, rows: Ints | Mask) -> None:
        """Keep only `rows`, in their order."""
        for role, column in self.columns.items():
            self[role] = column[rows]
        self.at = self.at[rows]

    def part(self, rows: Ints | Mask, roles: Sequence[str]) -> "Table":
        """Return a new table of some rows and roles."""
        return Table({role: self[role][rows] for role in roles}, self.at[rows], self.diagnostics)

    def fill(self, role: str, value: object) -> None:
        """Give every row the same value."""
        self[role] = Encoded(pl.Series([value]), np.zeros(len(self), np.int32), unique=True)

    def files(self) -> Ints:
        """Return for each row the number of its file."""
        return np.searchsorted(self.diagnostics.starts, self.at, "right") - 1

    def unfold(self, mark: str = "#") -> int:
        """Give each seat its own row: `player#1` and `player#2` become `player`.

        Returns the number of seats.
        """
        seated = self._pop_seated(mark)
        rows = len(self)
        seats = 1 + max(max(by_seat) for by_seat in seated.values())
        for role, column in self.columns.items():
            self[role] = replace(column, codes=np.repeat(column.codes, seats))
        for role, by_seat in sorted(seated.items()):
            dtype = next(iter(by_seat.values())).values.dtype
            blank = Encoded.repeat(None, dtype, rows)
            parts = [by_seat.get(seat, blank) for seat in range(seats)]
            self[role] = Encoded.interleave(_of_one_type(parts))
        self.at = np.repeat(self.at, seats)
        return seats

    def unfold_awards(self) -> None:
        """Number rows that each hold the two sides of an award, and give each side a row."""
        self[AWARD] = Encoded.of(pl.int_range(len(self), eager=True))
        self.fill(f"{SIDE}#1", 1)
        self.fill(f"{SIDE}#2", 2)
        self.unfold()

    def _pop_seated(self, mark: str) -> dict[str, dict[int, Encoded]]:
        """Take out the columns whose roles end in `mark` and a number, by role and seat from 0."""
        roles = list(self.columns)
        seated: dict[str, dict[int, Encoded]] = defaultdict(dict)
        for role in roles:
            found = re.fullmatch(rf"(.*){mark}(\d+)", role)
            if not found:
                continue
            name, seat = found.groups()
            # A kept column's own name may end in `#2`. It has seats only if it has a first one.
            named_by_user = name.startswith(KEPT) and not name.startswith(ORIGIN_COLUMN)
            if named_by_user and f"{name}{mark}1" not in roles:
                continue
            seated[name][int(seat) - 1] = self.columns.pop(role)
        return seated


def stack(tables: Sequence[Table]) -> Table:
    """Return all the rows, in the order of their files, with null where a table lacks a column.

    The tables are emptied on the way, to save memory.
    """
    if len(tables) == 1:
        return tables[0]
    at = np.concatenate([table.at for table in tables])
    files = np.concatenate([table.files() for table in tables])
    in_order = (files[1:] >= files[:-1]).all()
    order = slice(None) if in_order else np.argsort(files, kind="stable")
    columns = {}
    for role in dict.fromkeys(role for table in tables for role in table.columns):
        dtype = next(table[role].values.dtype for table in tables if role in table)
        parts = []
        for table in tables:
            if role in table:
                parts.append(table.columns.pop(role))
            else:
                parts.append(Encoded.repeat(None, dtype, len(table)))
        columns[role] = Encoded.stack(_of_one_type(parts))[order]
    return Table(columns, at[order], tables[0].diagnostics)


def _of_one_type(parts: list[Encoded]) -> list[Encoded]:
    """Return the parts as they are if their values have one type, and otherwise as text."""
    if len({part.values.dtype for part in parts}) == 1:
        return parts
    return [part.as_values(as_text(part.values)) for part in parts]
