"""`placings tune`."""

from typing import Annotated

from typer import Option

from placings.cli.options import (
    SYSTEM_HELP,
    ClusterOption,
    FormatOption,
    OutOption,
    Style,
    ThreadsOption,
    option_groups,
)
from placings.cli.rating import AsOfOption, read_for
from placings.cli.reading import LogArgument, Reader


@option_groups
def command(
    logs: LogArgument,
    reader: Reader,
    system: Annotated[
        str | None,
        Option(
            "--system",
            metavar="SYSTEM",
            help=f"{SYSTEM_HELP} By default royale, or a league's own.",
        ),
    ] = None,
    as_of: AsOfOption = None,
    threads: ThreadsOption = None,
    cluster: ClusterOption = None,
    style: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Find the settings that predict best, and print them as a SYSTEM to paste."""
    import polars as pl

    from placings.cli.output import show, show_text, style_of
    from placings.engine.settings import values_of
    from placings.evaluation.tuning import tune

    log = read_for(reader, logs, [] if system is None else [system])
    tuned = tune(
        log if as_of is None else log.until(as_of), system, threads=threads, cluster=cluster
    )
    if style_of(style, out) == Style.table:
        show_text(f"{tuned}\n", out)
    else:
        show(pl.DataFrame([{"system": str(tuned), **values_of(tuned)}]), style, out)
