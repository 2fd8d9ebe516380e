"""`placings balance`."""

from typing import Annotated

from typer import Option

from placings.cli.options import FormatOption, OutOption, SeedOption, SystemOption, option_groups
from placings.cli.rating import AsOfOption, ContextOption, InitialOption, log_and_system, names_in
from placings.cli.reading import LogArgument, Reader


@option_groups
def command(
    logs: LogArgument,
    reader: Reader,
    players: Annotated[list[str], Option(metavar="A,B,C", help="The players; repeatable.")],
    teams: Annotated[int, Option(help="How many teams to make.")] = 2,
    party: Annotated[
        list[str] | None, Option(metavar="A,B", help="Players who stay together; repeatable.")
    ] = None,
    system: SystemOption = None,
    as_of: AsOfOption = None,
    initial: InitialOption = None,
    seed: SeedOption = 0,
    context: ContextOption = None,
    style: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Split players into teams that are as even as possible."""
    from placings.cli.output import show

    log, chosen = log_and_system(reader, logs, system)
    ratings = chosen.fit(log, initial=initial, as_of=as_of)
    names = [name for text in players for name in names_in(text, ratings)]
    parties = [names_in(text, ratings) for text in party or ()]
    show(ratings.balance(names, teams, parties=parties, seed=seed, context=context), style, out)
