"""`placings standings`."""

from pathlib import Path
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
    option_groups,
)
from placings.cli.rating import log_and_system
from placings.cli.reading import LogArgument, Reader
from placings.cli.tournament_options import GamesOption, RunsOption, read_teams
from placings.errors import PlacingsError, some


@option_groups
def command(
    rules: Annotated[str, Argument(metavar="FORMAT", help="A preset's name or a TOML file.")],
    logs: LogArgument,
    reader: Reader,
    event: Annotated[
        str | None, Option(metavar="NAME", help="An event, or else a day; by default the last.")
    ] = None,
    season: Annotated[
        str | None, Option(metavar="NAME", help="A season's table; or a year's, if none are named.")
    ] = None,
    division: Annotated[str | None, Option(metavar="NAME", help="Only this division.")] = None,
    after: Annotated[
        int | None, Option(metavar="N", help="As things stood after N matches; 0 is before any.")
    ] = None,
    stage: Annotated[
        str | None, Option(metavar="NAME", help="Only this stage's table, by name or number.")
    ] = None,
    teams: Annotated[
        Path | None, Option(metavar="FILE", help="A CSV file of team,player, in order of seeds.")
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Write an offline page for the fans.")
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
    """The table of a played event or season and, part way through, the chances."""
    from placings.cli.output import show, style_of
    from placings.event_standings import listed_teams, outlooks_of, stacked
    from placings.tournament import Format
    from placings.tournament.outlook.reading_out import champions_in_words, text_table, with_chances
    from placings.tournament.outlook.standing import Question
    from placings.tournament.tables.games import Misfit

    format, listed = Format.load(rules), read_teams(teams) if teams else None
    log, chosen = log_and_system(reader, logs, system)
    asked = Question(event, season, division, after, games, stage, listed_teams(listed))
    try:
        outlooks = outlooks_of(format, log, asked, chosen, runs, seed, threads, cluster, report)
    except Misfit as misfit:
        raise PlacingsError(f"{some(logs)}: {misfit}") from None
    table_of = text_table if style_of(style, out) == Style.table else with_chances
    words = "\n".join(filter(None, (champions_in_words(each.standing) for each in outlooks)))
    show(stacked(outlooks, table_of, division), style, out, words=words)
