"""`placings site`: a static rating site."""

from pathlib import Path
from typing import Annotated

from typer import Option

from placings.cli.options import SystemOption
from placings.cli.rating import AsOfOption, InitialOption, log_and_system
from placings.cli.reading import LogArgument, Reader, reads_logs

_RULES = "Who is ranked"


@reads_logs
def command(
    logs: LogArgument,
    reader: Reader,
    out: Annotated[
        Path, Option(metavar="FOLDER", help="A new or empty folder, or the site to replace.")
    ],
    system: SystemOption = None,
    title: Annotated[str, Option(help="The name at the top of every page.")] = "Ratings",
    as_of: AsOfOption = None,
    initial: InitialOption = None,
    min_matches: Annotated[
        int, Option(min=0, help="With fewer, a player is provisional.", rich_help_panel=_RULES)
    ] = 10,
    max_deviation: Annotated[
        float | None,
        Option(min=0, help="With a larger one, a player is provisional.", rich_help_panel=_RULES),
    ] = None,
    inactive_days: Annotated[
        int, Option(min=0, help="After longer away, a player is inactive.", rich_help_panel=_RULES)
    ] = 365,
) -> None:
    """Build a rating site that works from disk and on any static host."""
    from placings.web.site import build_site

    log, chosen = log_and_system(reader, logs, system)
    front = build_site(
        log,
        out,
        system=chosen,
        title=title,
        min_matches=min_matches,
        inactive_days=inactive_days,
        max_deviation=max_deviation,
        initial=initial,
        as_of=as_of,
    )
    print(f"Built the site. Open {front}")
