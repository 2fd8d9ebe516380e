"""The options that say how to read a log, shared by every command that takes one."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from placings.errors import PlacingsError

if TYPE_CHECKING:
    from placings.log import MatchLog

LogArgument = Annotated[
    list[str],
    Argument(metavar="LOG...", help="Files, a folder, a league file, or - for standard input."),
]


def _option(flag: str, text: str, metavar: str | None = None) -> Any:
    return Option(flag, metavar=metavar, help=text, rich_help_panel="Reading the log")


@dataclass(frozen=True)
class Reader:
    """Reads logs with the user's options. Each field but the first is an option."""

    written: tuple[Path, ...] = field(default=(), compare=False)  # the command's output files
    where: Annotated[
        list[str] | None,
        _option("--where", "Keep only these rows. Repeat it for more values.", "COLUMN=VALUE"),
    ] = None
    columns: Annotated[
        list[str] | None,
        _option("--column", "Say what a column holds, as in rank=Finish.", "ROLE=HEADER"),
    ] = None
    dates: Annotated[
        str | None, _option("--dates", "day-first, month-first, unix or excel.", "STYLE")
    ] = None
    decimal: Annotated[str | None, _option("--decimal", "point or comma.", "MARK")] = None
    encoding: Annotated[
        str | None, _option("--encoding", "If not UTF-8, UTF-16 or Windows-1252.", "NAME")
    ] = None
    sheet: Annotated[
        str | None, _option("--sheet", "Read only this sheet of a workbook.", "NAME")
    ] = None
    event_per_file: Annotated[
        bool, _option("--event-per-file", "Each file or sheet is an event with its own match ids.")
    ] = False
    skip_bad: Annotated[
        bool, _option("--skip-bad", "Go on without the matches that have bad rows.")
    ] = False

    def read(
        self, sources: Sequence[str], keep: Sequence[str] = (), explain: bool = False
    ) -> "MatchLog":
        """With `explain`, also note what is usual: which column became what."""
        from placings.readers.findings import Findings
        from placings.readers.options import Options
        from placings.readers.reading import read_with

        for target in filter(Path.is_file, self.written):
            if any(Path(source).is_file() and target.samefile(source) for source in sources):
                raise PlacingsError(
                    f"{target}: is the log itself, which would be lost. Name a new file."
                )
        pairs: dict[str, Any] = {
            "where": _pairs(self.where, "--where", "party_size=2"),
            "columns": _pairs(self.columns, "--column", "rank=Finish"),
        }
        given = {name: getattr(self, name) for name in _OPTIONS}
        options = Options(**given | pairs, keep=tuple(keep))
        return read_with(sources, options, Findings(explain))


_OPTIONS = {k: p for k, p in inspect.signature(Reader).parameters.items() if k != "written"}
_OUTPUTS = ("out", "tidy", "report", "plot", "chart")  # the parameters that name a file to write


def _pairs(given: list[str] | None, flag: str, example: str) -> dict[str, tuple[str, ...]]:
    pairs: dict[str, tuple[str, ...]] = {}
    for pair in given or ():
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not name or not equals:
            raise PlacingsError(f"{flag} cannot be {pair!r}. Write it like {flag} {example}.")
        pairs[name] = (*pairs.get(name, ()), value)
    return pairs


def reads_logs(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options, handed to it as its parameter `reader`."""
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "reader"]

    @wraps(command)
    def with_reader(**given: Any) -> None:
        written = tuple(given[name] for name in _OUTPUTS if given.get(name))
        reader = Reader(written, **{name: given.pop(name) for name in _OPTIONS})
        command(reader=reader, **given)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *_OPTIONS.values())]
    with_reader.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_reader.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_reader
