"""`read`: any source in, a checked log out."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from placings.errors import PlacingsError
from placings.log import MatchLog
from placings.readers.assembly import assemble
from placings.readers.findings import Findings
from placings.readers.frames import is_frame
from placings.readers.gathering import Gathering
from placings.readers.options import Options, by_name, several
from placings.readers.sources import files_of


def read(
    source: Any,
    *,
    where: Mapping[str, object] | None = None,
    columns: Mapping[str, str | Sequence[str] | None] | None = None,
    keep: Sequence[str] = (),
    dates: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    event_per_file: bool = False,
    skip_bad: bool = False,
) -> MatchLog:
    """Read match results. What was left out or guessed is logged, and is in `log.notes`.

    Args:
        source: A file, a folder, `"-"` for standard input, a Polars or pandas frame, a log,
            or a list of these.
        where: Keep only rows with these values: `{"party_size": 2, "mode": ["duo", "trio"]}`.
        columns: Headers by role, where the usual names do not do: `{"rank": "Finish"}`.
            None leaves a role unfilled.
        keep: Further columns to keep. Numeric ones of frames and small files are kept anyway.
        dates: `"day-first"`, `"month-first"`, `"unix"` or `"excel"`, if the file does not show it.
        decimal: `"point"` or `"comma"`, likewise.
        encoding: For text that is not UTF-8, UTF-16 or Windows-1252.
        sheet: Read only this sheet of a workbook.
        event_per_file: Make each file or sheet an event, so that their match ids may repeat.
        skip_bad: Leave out matches with bad rows, instead of raising.

    Raises:
        PlacingsError: With the file, the row and the cure.
    """
    options = Options(
        by_name(where, "where"),
        by_name(columns, "columns"),
        several(keep),
        dates,
        decimal,
        encoding,
        sheet,
        event_per_file,
        skip_bad,
    )
    return read_with(source, options, Findings())


def read_with(source: Any, options: Options, findings: Findings) -> MatchLog:
    sources = _sources(source, findings)
    gathering, systems = Gathering(options, findings), []
    for number, item in enumerate(sources, 1):
        kind = "log" if isinstance(item, MatchLog) else "frame"
        name = f"{kind} {number}" if len(sources) > 1 else f"the {kind}"
        if is_frame(item):
            gathering.add_frame(item, name)
            continue
        name, log = (item, gathering.add_file(item)) if isinstance(item, str) else (name, item)
        if isinstance(log, MatchLog):
            if len(sources) == 1 and not options.where:
                return log
            gathering.add_log(log, name)
            systems += [log.system] if log.system else []
    log = assemble(gathering.table(), options, gathering.events)
    # Not dataclasses.replace, which would work out all places again.
    object.__setattr__(log, "notes", tuple(findings.notes))
    object.__setattr__(log, "system", next(iter(systems), None))
    return log


def _sources(source: Any, findings: Findings) -> list[Any]:
    """Paths of files as text, frames and logs."""
    if isinstance(source, str | os.PathLike):
        return files_of(os.fsdecode(source), findings)
    if isinstance(source, MatchLog) or is_frame(source):
        return [source]
    if isinstance(source, Iterable) and not isinstance(source, bytes | Mapping | io.IOBase):
        if found := [each for item in source for each in _sources(item, findings)]:
            return found
        raise PlacingsError("There is nothing to read: the list of files is empty.")
    raise PlacingsError(
        f"Cannot read a value of type {type(source).__name__}. "
        "Give a path, a list of paths, or a Polars or pandas frame."
    )
