"""Tell the user what reading found: notes at once, and all bad rows together at the end."""

import shlex
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from placings.errors import PlacingsError, count, in_words, note, quoted, some
from placings.kernels import Ints
from placings.log.encoded import Mask
from placings.readers.options import Options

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
    """Options with which a file may read. They are tried before the user hears of them.

    A role whose headers are None is no longer given. A cure is `sure` if the file's contents bear
    it out, so that it may be taken unasked. `why` says when any other is right.
    """

    why: str
    columns: Mapping[str, tuple[str, ...] | None] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    sure: bool = False
    last_resort: bool = False  # whether it is offered only if no other cure works

    @staticmethod
    def of_results(meanings: Mapping[str, str]) -> "Cure":
        told = [f"{quoted(word)} is a {outcome}" for word, outcome in meanings.items()]
        return Cure(f"if {in_words(told)}", options={"results": meanings})

    def __add__(self, other: "Cure") -> "Cure":
        doubtful = [each.why for each in (self, other) if not each.sure]
        why = ", and ".join(filter(None, doubtful or (self.why, other.why)))
        columns, options = {**self.columns, **other.columns}, {**self.options, **other.options}
        if "allow" in self.options and "allow" in other.options:
            options["allow"] = (*self.options["allow"], *other.options["allow"])
        return Cure(
            why, columns, options, self.sure and other.sure, self.last_resort or other.last_resort
        )

    def for_columns(self, role: str, headers: Sequence[str]) -> "Cure":
        why = f"{self.why} in {some([quoted(header) for header in headers])}"
        return replace(self, why=why, columns={role: tuple(headers)})

    def flags(self) -> str:
        return " ".join(
            option(role, h) for role, given in self.columns.items() for h in given or ()
        )

    def applied_to(self, options: Options) -> Options:
        columns = {**options.columns, **self.columns}
        given = {role: headers for role, headers in columns.items() if headers is not None}
        allow = (*options.allow, *self.options.get("allow", ()))
        return replace(options, **{**self.options, "columns": given, "allow": allow})


def option(role: str, header: str) -> str:
    """Return a `--column` that can be pasted into a shell."""
    return f"--column {role}={header and shlex.quote(header)}"


class CurableError(PlacingsError):
    """An error that one of its `cures` may mend. `otherwise` is added to it if none does."""

    def __init__(self, message: str, cures: Sequence[Cure] = (), otherwise: str = "") -> None:
        super().__init__(message)
        self.cures = cures
        self.otherwise = otherwise


class Diagnostics:
    """The notes and the bad rows of one reading.

    A row is known by its `at`, which is its number in its file plus the file's entry in `starts`.
    So one integer tells both the file and the row.
    """

    def __init__(self, explain: bool = False, quiet: bool = False) -> None:
        self.advantages: set[str] = set()  # what the sources call the side that has an advantage
        self.offline_only = False  # whether a source forbids publishing it on the web
        self.ranked_by_score = False  # whether scores stood in for the places of some match
        self.cross_tables = 0  # how many were read; the order of their games is made up
        self.swiss_files: set[str] = (
            set()
        )  # which say that they have too few rounds for all to meet
        self.alone = 0.0  # the share of matches that had only one team
        self.spoilt = 0.0  # and of those that had a bad row
        self.misread = False  # whether bad rows show the reading to be wrong, and are no slips
        self.inferred = False  # whether more than the headers went into some table's reading
        self.written_scores: dict[str, list[str]] = {}  # by the id of a game that may be the first
        self.awards: list[pl.DataFrame] = []  # walkovers and byes: see `matches/awards.py`
        self.notes: list[str] = []
        self.unused: list[str] = []  # headers of the columns that no part of the log came from
        self.files: list[str] = []
        self.starts: list[int] = []  # for each file, the `at` of its row 0
        self._units: list[str] = []  # for each file, what its rows are called
        self._next_start = 0
        self.explains = explain
        self._tell: Callable[[str], None] = unsaid if quiet else note
        self._cures: list[Cure] = []
        self._bad: list[Ints] = []
        self._complaints: dict[int, str] = {}  # by `at`, for the bad rows that may be shown

    @property
    def is_one_cross_table(self) -> bool:
        return self.cross_tables == len(self.files) == 1

    def note(self, message: str) -> None:
        """Say what was left out or guessed, unless it has been said already."""
        if message not in self.notes:
            self.notes.append(message)
            self._tell(message)

    def explain(self, message: str) -> None:
        """Say something that only `check` says."""
        if self.explains:
            self._tell(message)

    @contextmanager
    def held_back(self) -> Iterator[list[str]]:
        """Say nothing until the end, so that a message can still be put before the others."""
        held: list[str] = []
        tell, self._tell = self._tell, held.append
        try:
            yield held
        finally:
            self._tell = tell
            for message in held:
                tell(message)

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

    def offer(self, *cures: Cure, first: bool = False) -> None:
        """Keep ways to get past the bad rows, in case there are any."""
        fresh = [cure for cure in cures if cure not in self._cures]
        self._cures = fresh + self._cures if first else self._cures + fresh

    def refuse_bad_rows(self) -> None:
        if self._bad:
            raise CurableError(self.bad_rows(), self._cures)
