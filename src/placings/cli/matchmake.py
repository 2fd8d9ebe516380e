"""`placings matchmake`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from placings.cli.options import FormatOption, OutOption, SeedOption, SystemOption, option_groups
from placings.cli.rating import AsOfOption, ContextOption, InitialOption, log_and_system
from placings.cli.reading import LogArgument, Reader
from placings.errors import count


@option_groups
def command(
    logs: LogArgument,
    reader: Reader,
    queue: Annotated[
        Path, Option(metavar="FILE", help="A table of ticket,player,waited (in seconds).")
    ],
    teams: Annotated[int, Option(help="Teams in a lobby.")] = 2,
    squad: Annotated[int, Option(help="Players in a team.")] = 1,
    gap: Annotated[
        float | None,
        Option(help="The spread of ratings accepted at once. By default a lead that wins 60%."),
    ] = None,
    max_wait: Annotated[
        float, Option(metavar="SECONDS", help="After this wait a ticket takes any lobby.")
    ] = 120,
    system: SystemOption = None,
    as_of: AsOfOption = None,
    initial: InitialOption = None,
    seed: SeedOption = 0,
    context: ContextOption = None,
    style: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Make full, even lobbies from a queue of solos and parties."""
    from placings.cli.output import show
    from placings.ratings.answers.matchmake import checked_queue, matchmake
    from placings.ratings.ratings import snapshot_of

    rows = checked_queue(queue, teams, squad)
    log, chosen = log_and_system(reader, logs, system)
    snapshot = snapshot_of(chosen.fit(log, initial=initial, as_of=as_of)).within(context)
    table = matchmake(snapshot, rows, teams, squad, gap, max_wait, seed)
    waiting = table["lobby"].null_count()
    words = (
        f"{count((table.height - waiting) // (teams * squad), 'lobby', 'lobbies')}, "
        f"and {count(waiting, 'player')} left waiting."
    )
    if waiting >= teams * squad:
        if rows.filter(rows["waited"] < max_wait).is_empty():
            words += f" Their parties do not fill {teams} teams of {squad}."
        else:
            words += " To fill every lobby that their parties can, give --max-wait 0."
    show(table, style, out, {"spread": 1}, words)
