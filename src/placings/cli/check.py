"""placings check: say how a log was understood."""

from pathlib import Path
from typing import Annotated

from typer import Option

from placings.cli.options import FormatOption, OutOption
from placings.cli.reading import LogArgument, Reader, reads_logs


@reads_logs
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

    from placings.cli.output import show
    from placings.cli.tidy import write_tidy

    log = reader.read(sources, explain=True)
    if tidy:
        write_tidy(log.table(), tidy)
    times = log.matches["time"] if log.timed else pl.Series(dtype=pl.Datetime("us", "UTC"))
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
