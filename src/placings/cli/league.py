"""`placings league`: keep results, settings and corrections in one file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from placings.addresses import shown
from placings.cli.help import RARE, group_by_job
from placings.cli.options import (
    SYSTEM_HELP,
    FormatOption,
    OutOption,
    Style,
    ThreadsOption,
    option_groups,
)
from placings.cli.reading import LogArgument, Reader
from placings.errors import PlacingsError, note

if TYPE_CHECKING:
    from placings.league.league import League

_JOBS = {
    "Start a league, and add results": ("init", "add", "set"),
    "Correct it": ("void", "merge", "corrections", "forget"),
    "Lists and seasons": ("publish", "season", "tiers"),
    "Keep it safe": ("backup", "restore", "export"),
    RARE: ("tune", "rebuild"),
}
command = Typer(
    cls=group_by_job(_JOBS),
    no_args_is_help=True,
    help="Keep a league's results and corrections in one place.\n\n"
    "`placings rate FILE` prints its list, and `placings service FILE` serves its site.",
)

_LEAGUE = "The league's file, or its postgresql:// URL."
FileArgument = Annotated[str, Argument(metavar="FILE", help=_LEAGUE)]
UndoOption = Annotated[bool, Option("--undo", help="Take it back.")]
ZoneOption = Annotated[
    str | None, Option(metavar="ZONE", help="Such as America/Chicago. It decides a match's day.")
]
TitleOption = Annotated[str | None, Option(metavar="TEXT", help="The name of the league's site.")]
InitialOption = Annotated[
    Path | None,
    Option(
        metavar="RATINGS",
        help="Starting ratings of those yet to play: player,rating or player,mu,sigma.",
    ),
]
_RULES = "Who is ranked"
MinMatchesOption = Annotated[
    int | None,
    Option(min=0, metavar="N", help="With fewer, a player is provisional.", rich_help_panel=_RULES),
]
MaxDeviationOption = Annotated[
    float | None,
    Option(
        min=0,
        metavar="X",
        help="With a larger one, a player is provisional.",
        rich_help_panel=_RULES,
    ),
]
InactiveOption = Annotated[
    int | None,
    Option(
        min=0, metavar="N", help="After longer away, a player is inactive.", rich_help_panel=_RULES
    ),
]
PointsOption = Annotated[
    str | None, Option(metavar="FORMAT", help="Whose points make the site's season tables.")
]
_SHOWN = 10  # players


@command.command()
def init(
    file: FileArgument,
    system: Annotated[str, Option("--system", metavar="SYSTEM", help=SYSTEM_HELP)] = "royale",
    timezone: ZoneOption = None,
    title: TitleOption = None,
    min_matches: MinMatchesOption = None,
    max_deviation: MaxDeviationOption = None,
    inactive_days: InactiveOption = None,
    points: PointsOption = None,
    initial: InitialOption = None,
) -> None:
    """Start a league in a new file, or in a PostgreSQL database. It never overwrites."""
    from placings.league.league import League

    rules = _rules(min_matches, inactive_days, max_deviation, points)
    League.init(file, system, timezone=timezone, title=title, rules=rules, initial=initial)
    note(
        f"Started {shown(file)}, rated by {system}. Next, add a sheet or serve its site:\n"
        f"  placings league add {shown(file)} SHEET\n"
        f"  placings service {shown(file)}"
    )


@command.command("set")
def choose(
    file: FileArgument,
    timezone: ZoneOption = None,
    title: TitleOption = None,
    min_matches: MinMatchesOption = None,
    max_deviation: MaxDeviationOption = None,
    inactive_days: InactiveOption = None,
    points: PointsOption = None,
    initial: InitialOption = None,
) -> None:
    """Change the league's time zone, title or rules, and print them; or add starting ratings."""
    from placings.league.ledger import read_head

    rules = _rules(min_matches, inactive_days, max_deviation, points)
    _open(file).set(timezone=timezone, title=title, rules=rules, initial=initial)
    for name, value in ({"timezone": "UTC"} | read_head(file).chosen).items():
        print(f"{name}: {value}")


@command.command()
@option_groups
def add(
    reader: Reader,
    file: FileArgument,
    log: LogArgument,
    replace: Annotated[
        bool, Option("--replace", help="Correct matches that the league has with other content.")
    ] = False,
    date: Annotated[
        str | None, Option("--date", metavar="DATE", help="The date, if the sheet has none.")
    ] = None,
    event: Annotated[
        str | None, Option("--event", metavar="NAME", help="The event, if the sheet has none.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Store this further column too.", rich_help_panel=RARE),
    ] = None,
    top: Annotated[
        int | None,
        Option(min=0, metavar="N", help=f"Players to list: {_SHOWN} in a table, otherwise all."),
    ] = None,
    style: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Add results, all or none, and print who moved most. Known matches change nothing."""
    from placings.cli.output import show, style_of
    from placings.league.sheets.adding import add_source
    from placings.league.sheets.wishes import Wishes

    options = reader.options(keep or (), keep_numbers=True)
    wishes = Wishes(**vars(options), replace=replace, date=date, event=event)
    moved = add_source(_open(file).path, log, wishes)
    as_text = style_of(style, out) is Style.table
    if moved.height or out or not as_text:
        listed = moved[: _SHOWN if top is None and as_text else top]
        show(listed, style, out, dict.fromkeys(("before", "rating", "change", "deviation"), 1))


@command.command()
def void(
    file: FileArgument,
    match: Annotated[
        list[str],
        Argument(metavar="MATCH...", help="Its id; where that repeats, EVENT/ID or DAY/ID."),
    ],
    reason: Annotated[str | None, Option(metavar="TEXT", help="For the record.")] = None,
    undo: UndoOption = False,
) -> None:
    """Stop counting a match. It stays in the league."""
    _open(file).void(*match, reason=reason, undo=undo)


@command.command()
def merge(
    file: FileArgument,
    old: Annotated[str, Argument(metavar="OLD", help="The name to drop.")],
    new: Annotated[str, Argument(metavar="NEW", help="The name to keep, or a new one.")],
    undo: UndoOption = False,
) -> None:
    """Make two names one player, or rename one, in past and future results."""
    _open(file).merge(old, new, undo=undo)


@command.command()
def forget(
    file: FileArgument,
    player: Annotated[str, Argument(metavar="PLAYER", help="An id, a former one, or a name.")],
) -> None:
    """Erase a person for good. Their matches stay under a pseudonym, so no other rating moves."""
    _open(file).forget(player)


@command.command()
def publish(
    file: FileArgument,
    date: Annotated[
        str | None, Option("--date", metavar="DATE", help="The list's date. By default today.")
    ] = None,
) -> None:
    """Store the list as it stands, for good. `rate --published` and the site show it."""
    _open(file).publish(date=date)


@command.command()
def season(
    file: FileArgument,
    name: Annotated[str, Argument(metavar="NAME", help="The season that starts.")],
    date: Annotated[
        str | None, Option("--date", metavar="DATE", help="Its first day, or a time.")
    ] = None,
    pull: Annotated[
        float,
        Option(
            min=0, max=1, metavar="SHARE", help="The share of the way to the mean that ratings go."
        ),
    ] = 0.3,
    undo: UndoOption = False,
) -> None:
    """Start a season with a soft reset. Every match, history and count stays."""
    _open(file).season(name, date=date, pull=pull, undo=undo)


@command.command()
def tiers(
    file: FileArgument,
    tiers: Annotated[
        list[str] | None,
        Argument(metavar="TIER...", help="From the lowest up: Bronze Silver=1400 Gold=1600."),
    ] = None,
    placement: Annotated[
        int, Option(min=0, metavar="N", help="Matches before a player has a tier.")
    ] = 5,
    undo: Annotated[bool, Option("--undo", help="Take the tiers away.")] = False,
) -> None:
    """Give players a shown rating and a tier, in the list, on the site and in the service."""
    pairs = [tier.partition("=") for tier in tiers or ()]
    try:
        given = {name: float(threshold) if equals else None for name, equals, threshold in pairs}
    except ValueError:
        given = {}
    if len(given) < len(pairs) or undo == bool(pairs):
        raise PlacingsError(
            "Give either --undo, or each tier once from the lowest up, with the rating at which "
            "it begins: Bronze Silver=1400 Gold=1600."
        )
    _open(file).tiers(None if undo else given, placement=placement)
    note(
        "The league has no tiers now."
        if undo
        else f"`placings rate {shown(file)}` shows the tiers."
    )


@command.command()
def backup(
    file: Annotated[str, Argument(metavar="LEAGUE", help=_LEAGUE)],
    copy: Annotated[str, Argument(metavar="COPY", help="The file to write, or another database.")],
) -> None:
    """Write a checked copy of the league. That is safe at any moment, also while it is served."""
    _open(file).backup(copy)


@command.command()
def restore(
    copy: Annotated[str, Argument(metavar="COPY", help="What `league backup` wrote.")],
    file: Annotated[str, Argument(metavar="LEAGUE", help="The league, even if damaged or gone.")],
) -> None:
    """Put a backup in the place of a league that is not in use."""
    from placings.league.league import League

    League.restore(copy, file)


@command.command()
def rebuild(file: FileArgument) -> None:
    """Check the whole league, and make its index and saved states anew from the results."""
    _open(file).rebuild()
    note(f"{shown(file)} is sound, and its index and saved states are new.")


@command.command()
def tune(
    file: FileArgument,
    system: Annotated[
        str | None,
        Option("--system", metavar="SYSTEM", help=f"Change to this system. {SYSTEM_HELP}"),
    ] = None,
    threads: ThreadsOption = None,
) -> None:
    """Choose the settings anew and rate the whole past by them, which moves everybody."""
    print(_open(file).tune(system, threads=threads))


@command.command()
def export(
    file: FileArgument,
    style: Annotated[
        Style | None, Option("--format", help="By default CSV, or what the ending of --out says.")
    ] = None,
    out: OutOption = None,
) -> None:
    """Write the matches that count as a tidy log, in CSV, JSON or Parquet."""
    from placings.cli.output import show, whole_numbers, write_tidy

    table = _open(file).export()
    if out and not style:
        write_tidy(table, out)
    else:
        show(whole_numbers(table), style or Style.csv, out)


@command.command()
def corrections(file: FileArgument, style: FormatOption = None, out: OutOption = None) -> None:
    """List every replacement, void, merge, season and change of settings, oldest first."""
    from placings.cli.output import show

    show(_open(file).corrections(), style, out)


def _rules(*values: Any) -> dict[str, Any]:
    from placings.league.decisions import RULES

    return {name: value for name, value in zip(RULES, values, strict=True) if value is not None}


def _open(file: str) -> "League":
    from placings.league.league import League

    return League(file)
