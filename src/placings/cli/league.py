"""`placings league`: keep results, settings and corrections in one file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from placings.cli.options import FormatOption, OutOption, Style, ThreadsOption
from placings.cli.reading import LogArgument, Reader, reads_logs
from placings.errors import PlacingsError, note

if TYPE_CHECKING:
    from placings.league import League

command = Typer(no_args_is_help=True, help="Keep a league's results and corrections in one file.")

FileArgument = Annotated[Path, Argument(metavar="FILE", help="The league file.")]
UndoOption = Annotated[bool, Option("--undo", help="Take it back.")]
_SYSTEM = "name or name:key=value,key=value; see `placings systems`."
_SHOWN = 10  # players


@command.command()
def init(
    file: FileArgument,
    system: Annotated[str, Option("--system", metavar="SYSTEM", help=_SYSTEM)] = "royale",
) -> None:
    """Start a league in a new file. It never overwrites."""
    from placings.league import League

    League.init(file, system)
    note(f"Started {file}, rated by {system}. Next: placings league add {file} LOG")


@command.command()
@reads_logs
def add(
    reader: Reader,
    file: FileArgument,
    log: LogArgument,
    replace: Annotated[
        bool, Option("--replace", help="Correct matches that the league has with other content.")
    ] = False,
    date: Annotated[
        str | None, Option("--date", metavar="DATE", help="The date, if the sheet has none.")
    ] = None,
    event: Annotated[
        str | None, Option("--event", metavar="NAME", help="The event, if the sheet has none.")
    ] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Store this further column too.")
    ] = None,
    top: Annotated[
        int | None, Option(min=0, help=f"Players to list: {_SHOWN} in a table, otherwise all.")
    ] = None,
    style: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Add results, all or none, and print who moved most. Known matches change nothing."""
    from placings.cli.output import show, style_of

    league = _open(file, out)
    sheet = reader.read(log, keep=[*league.system._extra_columns(), *(keep or ())])
    try:
        moved = league.add(sheet, replace=replace, date=date, event=event)
    except PlacingsError as error:
        raise PlacingsError(f"{', '.join(log)}: {error}") from None
    as_text = style_of(style, out) is Style.table
    if moved.height or out or not as_text:
        shown = moved[: _SHOWN if top is None and as_text else top]
        show(shown, style, out, dict.fromkeys(("before", "rating", "change", "deviation"), 1))


@command.command()
def void(
    file: FileArgument,
    match: Annotated[
        list[str],
        Argument(metavar="MATCH...", help="Its id; where that repeats, EVENT/ID or DAY/ID."),
    ],
    reason: Annotated[str | None, Option(metavar="TEXT", help="For the record.")] = None,
    undo: UndoOption = False,
) -> None:
    """Stop counting a match. It stays in the file."""
    _open(file).void(*match, reason=reason, undo=undo)


@command.command()
def merge(
    file: FileArgument,
    old: Annotated[str, Argument(metavar="OLD", help="The name to drop.")],
    new: Annotated[str, Argument(metavar="NEW", help="The name to keep, or a new one.")],
    undo: UndoOption = False,
) -> None:
    """Make two names one player, or rename one, in past and future results."""
    _open(file).merge(old, new, undo=undo)


@command.command()
def tune(
    file: FileArgument,
    system: Annotated[
        str | None, Option("--system", metavar="SYSTEM", help=f"Change to this system: {_SYSTEM}")
    ] = None,
    threads: ThreadsOption = None,
) -> None:
    """Choose the settings that were not given, on all matches so far, and store them."""
    print(_open(file).tune(system, threads=threads))


@command.command()
def export(
    file: FileArgument,
    style: Annotated[
        Style | None, Option("--format", help="By default CSV, or what the ending of --out says.")
    ] = None,
    out: OutOption = None,
) -> None:
    """Write the matches that count as a tidy log, in CSV, JSON or Parquet."""
    from placings.cli.output import show
    from placings.cli.tidy import whole_numbers, write_tidy

    table = _open(file, out).export()
    if out and not style:
        write_tidy(table, out)
    else:
        show(whole_numbers(table), style or Style.csv, out)


@command.command()
def corrections(file: FileArgument, style: FormatOption = None, out: OutOption = None) -> None:
    """List every replacement, void, merge and tuning, oldest first."""
    from placings.cli.output import show

    show(_open(file, out).corrections(), style, out)


def _open(file: Path, out: Path | None = None) -> "League":
    from placings.cli.output import check_writable
    from placings.league import League

    league = League(file)
    check_writable(out)
    return league
