"""`placings standings`."""

from typing import Annotated

from typer import Argument, Option

from placings.cli.options import (
    ClusterOption,
    FormatOption,
    OutOption,
    SeedOption,
    Style,
    SystemOption,
    ThreadsOption,
)
from placings.cli.rating import log_and_system
from placings.cli.reading import LogArgument, Reader, reads_logs
from placings.cli.tournament_options import GamesOption, RunsOption


@reads_logs
def command(
    rules: Annotated[str, Argument(metavar="FORMAT", help="A preset's name or a TOML file.")],
    logs: LogArgument,
    reader: Reader,
    event: Annotated[
        str | None, Option(metavar="NAME", help="An event, or else a day; by default the last.")
    ] = None,
    after: Annotated[
        int | None, Option(metavar="N", help="As things stood after the event's first N matches.")
    ] = None,
    games: GamesOption = None,
    system: SystemOption = None,
    runs: RunsOption = 10_000,
    seed: SeedOption = 0,
    threads: ThreadsOption = None,
    cluster: ClusterOption = None,
    style: FormatOption = None,
    out: OutOption = None,
) -> None:
    """The table of a played event and, part way through, each team's chance of the title."""
    from placings.cli.output import show, style_of
    from placings.tournament import Format, standings
    from placings.tournament.summary import with_errors

    format = Format.load(rules)
    log, chosen = log_and_system(reader, logs, system)
    table = standings(
        format,
        log,
        event=event,
        after=after,
        games=games,
        system=chosen,
        runs=runs,
        seed=seed,
        threads=threads,
        cluster=cluster,
    )
    show(with_errors(table) if style_of(style, out) == Style.table else table, style, out)
