"""`placings predict`."""

from typing import Annotated

from typer import Option

from placings.cli.help import RARE
from placings.cli.options import FormatOption, OutOption, Style, SystemOption, option_groups
from placings.cli.rating import AsOfOption, ContextOption, InitialOption, log_and_system, names_in
from placings.cli.reading import LogArgument, Reader


@option_groups
def command(
    logs: LogArgument,
    reader: Reader,
    team: Annotated[list[str], Option(metavar="A,B", help="A team's players; once for each team.")],
    home: Annotated[
        int | None, Option(help="The number, from 1, of the team with the side advantage.")
    ] = None,
    handicap: Annotated[
        int | None,
        Option(
            metavar="N",
            help="In Go, Black's stones. Black is first, or --home.",
            rich_help_panel=RARE,
        ),
    ] = None,
    komi: Annotated[
        float | None,
        Option(
            metavar="K",
            help="In Go, White's points: 6.5, or 0.5 with stones.",
            rich_help_panel=RARE,
        ),
    ] = None,
    top: Annotated[
        int,
        Option(
            min=1,
            metavar="N",
            help="Also give the chance of one of the first N places.",
            rich_help_panel=RARE,
        ),
    ] = 3,
    system: SystemOption = None,
    as_of: AsOfOption = None,
    initial: InitialOption = None,
    context: ContextOption = None,
    style: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Each team's chance to win or draw, and the place to expect."""
    from placings.cli.output import show, style_of

    log, chosen = log_and_system(reader, logs, system)
    ratings = chosen.fit(log, initial=initial, as_of=as_of)
    teams = [names_in(text, ratings) for text in team]
    table = ratings.predict(
        teams, home=home, handicap=handicap, komi=komi, top=top, context=context
    )
    if table.height == 2 and style_of(style, out) == Style.table:
        table = table.drop(f"top_{top}")  # it tells a reader nothing, but programs may expect it
    show(table, style, out, {"expected_rank": 2})
