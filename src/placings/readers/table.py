"""Rows on their way to a log: coded columns by role, and where each row came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from placings.kernels import Ints
from placings.log.coded import Coded, Mask
from placings.readers.cells import as_text
from placings.readers.findings import Findings, quoted


@dataclass
class Table:
    """Changed in place, a column at a time, so that a long log is never in memory twice."""

    columns: dict[str, Coded]
    at: Ints
    findings: Findings

    def __len__(self) -> int:
        return len(self.at)

    def __contains__(self, role: str) -> bool:
        return role in self.columns

    def __getitem__(self, role: str) -> Coded:
        return self.columns[role]

    def __setitem__(self, role: str, column: Coded) -> None:
        self.columns[role] = column

    def drop(self, rows: Mask) -> None:
        if rows.any():
            kept = ~rows
            self.at = self.at[kept]
            for role, column in self.columns.items():
                self.columns[role] = column[kept]

    def leave_out(self, rows: Mask, thing: str, why: str = "") -> None:
        self.findings.left_out(self.at[rows], thing, why)
        self.drop(rows)

    def reject(self, rows: Mask, role: str, describe: Callable[[str], str]) -> None:
        """Mark rows as bad. `describe` is given the quoted cell of `role`."""
        which = np.flatnonzero(rows)
        self.findings.bad(self.at[which], lambda i: describe(quoted(self[role].at(which[i]))))

    def unfold(self, seats: int) -> None:
        """Give each seat its own row: `player#1` and `player#2` become `player`."""
        by_seat = {role[:-2] for role in self.columns if role.endswith("#1")}
        columns = {
            role: _stack([self.columns.pop(f"{role}#{seat + 1}") for seat in range(seats)])
            for role in sorted(by_seat)
        }
        shared = {role: Coded.stack([column] * seats) for role, column in self.columns.items()}
        rows = np.arange(seats * len(self)).reshape(seats, -1).T.ravel()
        self.columns = {role: column[rows] for role, column in (shared | columns).items()}
        self.at = np.repeat(self.at, seats)


def stack(tables: Sequence[Table]) -> Table:
    """All the rows, in the order of `at`; null where a table lacks a column."""
    if len(tables) == 1:
        return tables[0]
    at = np.concatenate([table.at for table in tables])
    order = slice(None) if (at[1:] >= at[:-1]).all() else np.argsort(at, kind="stable")
    columns = {}
    for role in dict.fromkeys(role for table in tables for role in table.columns):
        dtype = next(table[role].values.dtype for table in tables if role in table)
        parts = [
            t.columns.pop(role) if role in t else Coded.repeat(None, dtype, len(t)) for t in tables
        ]
        columns[role] = _stack(parts)[order]
    return Table(columns, at[order], tables[0].findings)


def _stack(parts: list[Coded]) -> Coded:
    if len({part.values.dtype for part in parts}) > 1:
        parts = [part.as_values(as_text(part.values)) for part in parts]
    return Coded.stack(parts)


def joined(parts: Sequence[pl.Series], separator: str) -> pl.Series:
    """The cells of each row as one text, without the blank ones."""
    frame = pl.DataFrame({str(number): part for number, part in enumerate(parts)})
    text = pl.concat_str(pl.all(), separator=separator, ignore_nulls=True)
    return frame.select(text.replace("", None)).to_series()
