"""`placings matchmake`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from placings.cli.options import (
    FormatOption,
    OutOption,
    SeedOption,
    Style,
    SystemOption,
    option_groups,
)
from placings.cli.rating import AsOfOption, ContextOption, InitialOption, log_and_system
from placings.cli.reading import LogArgument, Reader
from placings.errors import count

if TYPE_CHECKING:
    import polars as pl


@option_groups
def command(
    logs: LogArgument,
    reader: Reader,
    queue: Annotated[
        Path,
        Option(
            metavar="FILE",
            help="A table of ticket,player,waited (in seconds). It may have a region, or pings in "
            "ping_eu, ping_us and so on.",
        ),
    ],
    teams: Annotated[int, Option(help="Teams in a lobby.")] = 2,
    squad: Annotated[int, Option(help="Players in a team.")] = 1,
    min_teams: Annotated[
        int | None,
        Option(
            metavar="N",
            help="As the wait nears --max-wait, start with as few teams as this, and at the last "
            "with short teams.",
        ),
    ] = None,
    gap: Annotated[
        float | None,
        Option(help="The gap in rating accepted at once. By default a lead that wins 60%."),
    ] = None,
    max_wait: Annotated[
        float, Option(metavar="SECONDS", help="After this wait a ticket takes any lobby.")
    ] = 120,
    max_ping: Annotated[
        float | None,
        Option(metavar="MS", help="The ping accepted at once. By default each ticket's lowest."),
    ] = None,
    system: SystemOption = None,
    as_of: AsOfOption = None,
    initial: InitialOption = None,
    seed: SeedOption = 0,
    context: ContextOption = None,
    style: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Make even lobbies from a queue of solos and parties."""
    from placings.cli.output import show, style_of
    from placings.ratings.answers.matchmaking.matchmake import checked_queue, lobbies
    from placings.ratings.answers.matchmaking.rules import checked_rules
    from placings.ratings.ratings import snapshot_of

    rules = checked_rules(teams, squad, min_teams, gap, max_wait, max_ping)
    queued = checked_queue(queue, rules)
    log, chosen = log_and_system(reader, logs, system)
    snapshot = snapshot_of(chosen.fit(log, initial=initial, as_of=as_of)).within(context)
    table = lobbies(snapshot, queued, rules, seed)
    words = _summary(table, teams * squad)
    if style_of(style, out) == Style.table:  # which has the reasons below it
        table = table.drop("reason")
    show(table, style, out, {"spread": 1}, words)


def _summary(table: "pl.DataFrame", seats: int) -> str:
    """How many lobbies there are, and a line for each reason why players wait."""
    players = table["lobby"].drop_nulls().unique_counts()
    made = count(len(players), "lobby", "lobbies")
    if short := int((players < seats).sum()):
        made += f" ({short:,} short)"
    reasons = table.filter(table["lobby"].is_null())["reason"]
    lines = [f"{made}, and {count(len(reasons), 'player')} left waiting."]
    for reason, waiting in zip(
        reasons.unique(maintain_order=True), reasons.unique_counts(), strict=True
    ):
        with_flags = re.sub(r"\b(min|max)_(teams|wait|ping)\b", r"--\1-\2", reason)
        lines.append(f"  {count(waiting, 'player')}: {with_flags}")
    return "\n".join(lines)
