"""`placings site`: a static rating site."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from placings.cli.help import RARE
from placings.cli.options import SystemOption, option_groups
from placings.cli.rating import AsOfOption, InitialOption, log_and_system
from placings.cli.reading import LogArgument, Reader
from placings.errors import PlacingsError, note

_RULES = "Who is ranked"


@option_groups
def command(
    logs: LogArgument,
    reader: Reader,
    out: Annotated[
        Path, Option(metavar="FOLDER", help="A new or empty folder, or the site to replace.")
    ],
    system: SystemOption = None,
    title: Annotated[
        str | None, Option(help="The name at the top of every page. A rebuild keeps it.")
    ] = None,
    points: Annotated[
        str | None,
        Option(metavar="FORMAT", help="Add tables and title chances, by a preset or TOML file."),
    ] = None,
    url: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help="Where the site will stand, for a sitemap.",
            rich_help_panel=RARE,
        ),
    ] = None,
    as_of: AsOfOption = None,
    initial: InitialOption = None,
    min_matches: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help="With fewer (10, or less in a young league), a player is provisional.",
            rich_help_panel=_RULES,
        ),
    ] = None,
    max_deviation: Annotated[
        float | None,
        Option(
            min=0,
            metavar="X",
            help="With a larger one, a player is provisional.",
            rich_help_panel=_RULES,
        ),
    ] = None,
    inactive_days: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help="After longer away (365), a player is inactive.",
            rich_help_panel=_RULES,
        ),
    ] = None,
) -> None:
    """Build a rating site that works from disk and on any static host."""
    from placings.web.site import build_site

    log, chosen = log_and_system(reader, logs, system)
    rules: dict[str, Any] = {
        "min_matches": min_matches,
        "inactive_days": inactive_days,
        "max_deviation": max_deviation,
        "points": str(Path(points).resolve()) if points and Path(points).is_file() else points,
    }
    front = build_site(
        log, out, system=chosen, title=title, initial=initial, as_of=as_of, url=url, **rules
    )
    # A site of a part of a league, or under another system, is a trial and changes nothing.
    if log.about and len(logs) == 1 and not (reader.where or system or as_of):
        _remember(logs[0], log.about, title, rules)
    print(f"Built the site. Open {front}")


def _remember(path: str, about: Any, title: str | None, rules: dict[str, Any]) -> None:
    from placings.league.league import League

    rules = {k: v for k, v in rules.items() if v is not None and v != about["rules"].get(k)}
    title = title if title and title != about["title"] else None
    if flags := [f"--{name.replace('_', '-')}" for name in ["title"] * bool(title) + [*rules]]:
        try:
            League(path).set(title=title, rules=rules)
        except PlacingsError as error:
            note(f"The league could not store {', '.join(flags)}, so give them next time. {error}")
        else:
            note(f"The league remembers {', '.join(flags)} for its next site.")
