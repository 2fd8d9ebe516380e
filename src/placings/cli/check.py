"""placings check: say how a log was understood."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from placings.cli.options import FormatOption, OutOption, option_groups
from placings.cli.reading import LogArgument, Reader
from placings.errors import note


@option_groups
def command(
    sources: LogArgument,
    reader: Reader,
    tidy: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the clean log as .csv, .csv.gz, .parquet or .json."),
    ] = None,
    style: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Check a log: what each column became, the counts, and all that was left out or guessed."""
    import polars as pl

    from placings.cli.output import show, write_tidy
    from placings.readers.advice.settings import useful_columns
    from placings.readers.advice.summary import first_match, handicap_games
    from placings.readers.sources import rewindable
    from placings.reading import read_league

    with ExitStack() as stack:  # a pipe is read twice
        inputs: list[Any] = [
            rewindable(each, stack) if each == "-" or Path(each).is_fifo() else each
            for each in sources
        ]
        log = reader.read(inputs, explain=True, keep_numbers=bool(tidy))
        if len(log):  # a league may have only its starting ratings so far
            note(first_match(log))
        if handicaps := handicap_games(log):
            note(handicaps)
        if advice := useful_columns(inputs, reader.options(), read_league):
            note(advice)
    if tidy:
        write_tidy(log.table(), tidy)
    times = log.matches["time"] if log.timed else pl.Series(dtype=pl.Datetime("us", "UTC"))
    times = times.dt.convert_time_zone(log.timezone)
    counts = pl.select(
        matches=len(log),
        teams=log.teams.height,
        rows=len(log.player),
        players=log.players["player"].count(),
        first=pl.lit(times).min(),
        last=pl.lit(times).max(),
        anonymous=log.players["player"].null_count(),
    )
    show(counts, style, out)
