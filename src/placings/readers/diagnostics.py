"""Tell the user what reading found: notes at once, and all bad rows together at the end."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from placings.errors import PlacingsError, count, note
from placings.kernels import Ints
from placings.log.encoded import Mask

# How much a message shows. Each is a judgement of what fits on a screen.
SHOWN_HEADERS = 20  # columns or sheets from which the user is to choose one
MENTIONED_HEADERS = 12  # columns that are only mentioned
_SHOWN_BAD_ROWS = 20


def listing(title: str, lines: Sequence[str], total: int) -> str:
    """Return `lines` indented under `title`, and say how many of `total` they leave out."""
    if total > len(lines):
        lines = [*lines, f"and {total - len(lines):,} more."]
    return "\n  ".join([title, *lines])


def unsaid(message: str) -> None:
    """Stand in for `note` where a parser's guesses are of no interest to the user."""


@dataclass(frozen=True)
class Cure:
    """Options that may mend an error. They are tried before the user hears of them."""

    why: str
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)


class CurableError(PlacingsError):
    """An error that one of its `cures` may mend.

    `otherwise` is what to add to the message if none does. An `early` error comes before any row
    is read, so its cures can be tried on the start of the input.
    """

    def __init__(
        self, message: str, cures: Sequence[Cure] = (), otherwise: str = "", early: bool = False
    ) -> None:
        super().__init__(message)
        self.cures = cures
        self.otherwise = otherwise
        self.early = early


class Diagnostics:
    """The notes and the bad rows of one reading.

    A row is known by its `at`, which is its number in its file plus the file's entry in `starts`.
    So one integer tells both the file and the row.
    """

    def __init__(self, explain: bool = False, quiet: bool = False) -> None:
        self.advantages: set[str] = set()  # what the sources call the side that has an advantage
        self.offline_only = False  # whether a source forbids publishing it on the web
        self.alone = 0.0  # the share of matches that had only one team
        self.notes: list[str] = []
        self.unused: list[str] = []  # headers of the columns that no part of the log came from
        self.files: list[str] = []
        self.starts: list[int] = []  # for each file, the `at` of its row 0
        self._units: list[str] = []  # for each file, what its rows are called
        self._next_start = 0
        self._explain = explain
        self._quiet = quiet
        self._cures: list[Cure] = []
        self._bad: list[Ints] = []
        self._complaints: dict[int, str] = {}  # by `at`, for the bad rows that may be shown

    def note(self, message: str) -> None:
        """Say what was left out or guessed, unless it has been said already."""
        if message not in self.notes:
            self.notes.append(message)
            if not self._quiet:
                note(message)

    def explain(self, message: str) -> None:
        """Say something that only `check` says."""
        if self._explain:
            note(message)

    def open(self, name: str, unit: str) -> None:
        """Begin the next file, whose rows messages call by the word `unit`."""
        self.files.append(name)
        self.starts.append(self._next_start)
        self._units.append(unit)
        self._next_start += 1

    def locate(self, rows: Ints) -> Ints:
        """Return the `at` of rows of the file that was opened last."""
        at = rows.astype(np.int32)
        at += self.starts[-1]
        self._next_start = max(self._next_start, int(at.max(initial=0)) + 1)
        return at

    def place(self, at: int) -> str:
        """Return where a row is, as in `results.csv, row 7`."""
        file = bisect_right(self.starts, at) - 1
        return f"{self.files[file]}, {self._units[file]} {at - self.starts[file]}"

    def first(self, at: Ints) -> str:
        """Return where the first of some rows is, in brackets."""
        place = self.place(int(at.min()))
        return f"(first: {place})" if len(at) > 1 else f"({place})"

    def left_out(self, at: Ints, thing: str, why: str, plural: str | None = None) -> None:
        """Note that some rows were left out, if there are any."""
        if len(at):
            reason = f" {why}" if why else ""
            self.note(f"Left out {count(len(at), thing, plural)}{reason} {self.first(at)}.")

    def bad(self, at: Ints, describe: Callable[[int], str]) -> None:
        """Mark rows that cannot be used. `describe(i)` gives the fault and the cure for `at[i]`."""
        # Only a row's first fault is told, since it often causes the rest.
        fresh = np.flatnonzero(~self.is_bad(at))
        if not len(fresh):
            return
        self._bad.append(at[fresh])
        in_file_order = fresh[np.argsort(at[fresh], kind="stable")]
        for index in in_file_order[:_SHOWN_BAD_ROWS]:
            self._complaints.setdefault(int(at[index]), describe(int(index)))

    def is_bad(self, at: Ints) -> Mask:
        if not self._bad:
            return np.zeros(len(at), bool)
        return np.isin(at, np.concatenate(self._bad))

    def bad_rows(self) -> str:
        """Return the bad rows, one a line, or an empty text if there are none."""
        if not self._bad:
            return ""
        total = len(np.unique(np.concatenate(self._bad)))
        shown = sorted(self._complaints)[:_SHOWN_BAD_ROWS]
        lines = [f"{self.place(at)}: {self._complaints[at]}" for at in shown]
        if total == 1:
            return lines[0]
        return listing(f"{count(total, 'bad row')}:", lines, total)

    def offer(self, cure: Cure) -> None:
        """Keep a way to get past the bad rows, in case there are any."""
        if cure not in self._cures:
            self._cures.append(cure)

    def refuse_bad_rows(self) -> None:
        if self._bad:
            raise CurableError(self.bad_rows(), self._cures)
