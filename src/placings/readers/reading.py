"""Read any source, or several, into a checked log."""

import io
import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from placings.addresses import DatabaseUrl, address_of, is_database_url, shown
from placings.errors import PlacingsError, count, some
from placings.files import SQLITE
from placings.log import MatchLog
from placings.log.match_log import brought_by
from placings.log.names import natural_order
from placings.readers.advice.cures import tried
from placings.readers.advice.refusal import Refusal
from placings.readers.advice.summary import opening
from placings.readers.diagnostics import CurableError, Diagnostics
from placings.readers.formats import ENDING
from placings.readers.formats.frame import is_frame
from placings.readers.loading import LeagueReader, Loader
from placings.readers.matches.assembly import assemble
from placings.readers.options import Options
from placings.readers.sources import Pipe, rewindable

# How the names of hidden files, of Excel's lock files and of macOS's metadata begin.
_HIDDEN = (".", "~$", "__MACOSX")


def read_with(
    source: Any, options: Options, diagnostics: Diagnostics, read_league: LeagueReader
) -> MatchLog:
    return read_into(Loader(options, diagnostics), source, read_league)


def read_into(loader: Loader, source: Any, read_league: LeagueReader) -> MatchLog:
    """Read with a given loader. An error names the options with which the input would read."""
    with ExitStack() as stack:
        found = _sources(source, loader.diagnostics)
        sources = [rewindable(each, stack) if isinstance(each, str) else each for each in found]

        def read_again(options: Options, diagnostics: Diagnostics) -> MatchLog:
            return _read(Loader(options, diagnostics), sources, read_league)

        diagnostics = loader.diagnostics
        try:
            with diagnostics.held_back() as messages:
                log = _read(loader, sources, read_league)
                if len(log) and (diagnostics.explains or diagnostics.inferred):
                    messages.insert(0, opening(log, diagnostics))
                return log
        except CurableError as error:
            # The traceback is dropped, since it holds all the rows that were read.
            fault = error.with_traceback(None)
        offers = tried(fault.cures, loader.options, read_again)
    if not offers:
        raise PlacingsError(f"{fault}{fault.otherwise}")
    named = [source] if isinstance(source, str | os.PathLike) else found
    named = [
        shown(each) if isinstance(each, str | os.PathLike | DatabaseUrl) else each for each in named
    ]
    raise Refusal(str(fault), offers, named, loader.options)


def _read(loader: Loader, sources: list[Any], read_league: LeagueReader) -> MatchLog:
    options = loader.options
    # Where logs are read beside files, --column is about the files.
    apply_columns = bool(options.columns) and all(map(_is_log, sources))
    logs = []
    for number, item in enumerate(sources, 1):
        kind = "log" if isinstance(item, MatchLog) else "frame"
        name = f"{kind} {number}" if len(sources) > 1 else f"the {kind}"
        log = loader.add(item, name, read_league)
        if log is None:
            continue
        if len(sources) == 1 and loader.hands_back_logs and not _would_change(log, options):
            return log
        loader.add_log(
            log, str(item) if isinstance(item, str | DatabaseUrl) else name, apply_columns
        )
        logs.append(log)
    return _finish(loader, logs)


def _would_change(log: MatchLog, options: Options) -> bool:
    other_zone = options.timezone not in (None, log.timezone)
    return bool(options.where or options.columns or other_zone)


def _finish(loader: Loader, logs: list[MatchLog]) -> MatchLog:
    """Assemble all that `loader` has taken. `logs` are the sources that were logs already."""
    options, diagnostics = loader.options, loader.diagnostics
    about = brought_by(logs)
    about["timezone"] = options.timezone or about["timezone"]
    if options.where and about["about"]:  # a part of a league has no official lists
        about["about"] = {**about["about"], "published": {}}
    options = replace(options, timezone=about["timezone"])
    if logs:  # their dates and scores have been accepted before
        allow, keep = (*options.allow, "far-dates"), (*options.keep, "score")
        options = replace(options, allow=allow, keep=keep)
    log = assemble(loader.table(), options, loader.events)
    named = diagnostics.advantages
    about["advantage"] = named.pop() if len(named) == 1 else "home"
    about["ranked_by_score"] |= diagnostics.ranked_by_score
    about["unordered"] = diagnostics.is_one_cross_table
    about["swiss"] = diagnostics.swiss_files.issuperset(diagnostics.files)
    # The new log is changed in place, since dataclasses.replace would work out all places again.
    vars(log).update(about, notes=tuple(diagnostics.notes), offline_only=diagnostics.offline_only)
    return log


def _is_log(source: Any) -> bool:
    """Return whether a source is a log or a league file."""
    if not isinstance(source, str):
        return isinstance(source, MatchLog | DatabaseUrl)
    with suppress(OSError), Path(source).open("rb") as file:
        return file.read(len(SQLITE)) == SQLITE
    return False


def _sources(source: Any, diagnostics: Diagnostics) -> list[Any]:
    """Return a flat list of files' paths, pipes, frames, logs and leagues' URLs."""
    if is_database_url(source):
        return [address_of(source)]
    if isinstance(source, str | os.PathLike):
        return files_of(os.fsdecode(source), diagnostics)
    if isinstance(source, MatchLog | Pipe) or is_frame(source):
        return [source]
    if not isinstance(source, Iterable) or isinstance(source, bytes | Mapping | io.IOBase):
        raise PlacingsError(
            f"Cannot read a value of type {type(source).__name__}. "
            "Give a path, a list of paths, or a Polars or pandas frame."
        )
    found = [each for item in source for each in _sources(item, diagnostics)]
    if not found:
        raise PlacingsError("There is nothing to read: the list of files is empty.")
    return found


def files_of(source: str, diagnostics: Diagnostics) -> list[str]:
    """Return a file as it is, and for a folder its result files at any depth."""
    if source == "-":
        return [source]
    source = os.path.expanduser(source)  # noqa: PTH111
    if not os.path.isdir(source):  # noqa: PTH112
        return [source]
    files = [path for path in Path(source).rglob("*") if path.is_file()]
    visible = [path for path in files if not _is_hidden(path.relative_to(source))]
    names = sorted(map(str, visible), key=natural_order)
    known = [name for name in names if ENDING.search(name)]
    if not known:
        raise PlacingsError(
            f"{source}: the folder holds no CSV, Excel, Parquet, JSON, PGN, SGF, TRF or XML file. "
            "Name the files themselves if their endings are others."
        )
    others = sorted(set(names) - set(known))
    if others:
        diagnostics.note(f"Left out {count(len(others), 'file')} of other kinds: {some(others)}.")
    return known


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(_HIDDEN) for part in path.parts)
