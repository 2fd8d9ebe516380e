"""placings check: say how a log was understood."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from placings.cli.options import FormatOption, OutOption
from placings.cli.reading import LogArgument, Reader, reads_logs

if TYPE_CHECKING:
    from placings.log import MatchLog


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
    from placings.errors import PlacingsError

    for target in filter(None, (tidy, out)):
        if target.is_file() and any(Path(s).is_file() and target.samefile(s) for s in sources):
            raise PlacingsError(
                f"{target}: is the log itself, which would be lost. Name a new file."
            )
    log = reader.read(sources, explain=True)
    if tidy:
        _write_tidy(log, tidy)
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


def _write_tidy(log: "MatchLog", path: Path) -> None:
    import gzip

    import polars as pl

    from placings.files import replacing
    from placings.spreadsheet import iso_times, write_csv

    table = log.table()
    whole = [
        column.name
        for column in table.select(pl.col(pl.Float64))
        if ((column % 1 == 0) & (column.abs() < 2**53)).all()
    ]
    table = table.cast(dict.fromkeys(whole, pl.Int64))
    with replacing(path) as file:
        match path.suffix.lower():
            case ".parquet" | ".pq":
                table.write_parquet(file)
            case ".json":
                file.write(iso_times(table).write_json().encode())
            case ".jsonl" | ".ndjson":
                iso_times(table).write_ndjson(file)
            case ".gz":
                with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                    write_csv(table, packed)  # type: ignore[arg-type]
            case _:
                write_csv(table, file)
