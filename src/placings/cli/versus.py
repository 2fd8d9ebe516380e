"""`placings versus`."""

from typing import Annotated

from typer import Argument

from placings.cli.options import FormatOption, OutOption, SystemOption, option_groups
from placings.cli.rating import AsOfOption, ContextOption, InitialOption, log_and_system
from placings.cli.reading import LogArgument, Reader


@option_groups
def command(
    logs: LogArgument,
    a: Annotated[str, Argument(metavar="A", help="A player.")],
    b: Annotated[str, Argument(metavar="B", help="Another.")],
    reader: Reader,
    system: SystemOption = None,
    as_of: AsOfOption = None,
    initial: InitialOption = None,
    context: ContextOption = None,
    style: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Head to head: two players' record against and with each other, and today's chance."""
    from placings.cli.output import show
    from placings.errors import count

    log, chosen = log_and_system(reader, logs, system)
    table = chosen.fit(log, initial=initial, as_of=as_of).versus(a, b, context=context)
    row = table.row(0, named=True)
    words = [
        f"{a} has finished ahead of {b} in {row['ahead']:,} of {count(row['against'], 'match')}."
    ]
    if row["together"]:
        words.append(f"As teammates they won {row['won_together']:,} of {row['together']:,}.")
    if "draw" in row:
        loss = max(1 - row["win"] - row["draw"], 0.0)
        words.append(
            f"Today {a} would win with a chance of {row['win']:.0%}, draw with {row['draw']:.0%} "
            f"and lose with {loss:.0%}."
        )
    elif row["win"] is not None:
        words.append(f"Today {a} would finish ahead with a chance of {row['win']:.0%}.")
    show(table, style, out, words=" ".join(words))
