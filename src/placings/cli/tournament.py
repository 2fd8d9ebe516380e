"""`placings tournament`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from placings.cli.arena_options import parse_sweeps
from placings.cli.options import (
    ClusterOption,
    FormatOption,
    OutOption,
    SeedOption,
    Style,
    SystemOption,
    ThreadsOption,
)
from placings.cli.rating import log_and_system, names_in
from placings.cli.reading import Reader, reads_logs
from placings.cli.tournament_options import GamesOption, RunsOption, parse_arena, read_teams
from placings.errors import PlacingsError, note

if TYPE_CHECKING:
    import polars as pl

    from placings.tournament import Field
    from placings.tournament.comparison import FormatComparison


def _who(text: str, metavar: str) -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel="The field")


def _more(text: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=text, metavar=metavar, rich_help_panel="Other questions")


@reads_logs
def command(
    reader: Reader,
    formats: Annotated[
        list[str] | None,
        Argument(metavar="FORMAT", help="Presets or TOML files. With none, list the presets."),
    ] = None,
    toml: Annotated[bool, Option("--toml", help="Print a preset, to copy and edit.")] = False,
    field: Annotated[list[str] | None, _who("Fit it to this log, not the arena.", "LOG")] = None,
    team: Annotated[list[str] | None, _who("A team's players; once for each team.", "A,B")] = None,
    teams: Annotated[Path | None, _who("Or a CSV file of team,player.", "FILE")] = None,
    arena: Annotated[
        list[str] | None, _who("The arena's rules, like extended,skills=normal.", "RULE=VALUE")
    ] = None,
    games: GamesOption = None,
    runs: RunsOption = 10_000,
    top: Annotated[
        int | None, Option(metavar="K", help="How many should qualify; a final's size, or 3.")
    ] = None,
    titles: Annotated[bool, _more("Each team's chance of the title.", "--titles")] = False,
    lengths: Annotated[bool, _more("How often it takes how many games.", "--lengths")] = False,
    certainty: Annotated[
        float | None, _more("Find the games needed for the best to lead this often.", metavar="P")
    ] = None,
    sweep: Annotated[
        list[str] | None, _more("Try these values, like kill_points=0,1,2.", metavar="RULE=A,B")
    ] = None,
    chart: Annotated[Path | None, _more("Draw it as .svg, .png or .html.", metavar="FILE")] = None,
    report: Annotated[Path | None, _more("Write an offline page.", metavar="FILE")] = None,
    system: SystemOption = None,
    seed: SeedOption = 0,
    threads: ThreadsOption = None,
    cluster: ClusterOption = None,
    style: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Compare tournament formats: how often does the best team win?"""
    from placings.cli.output import show, style_of
    from placings.tournament import Field, compare_formats
    from placings.tournament.comparison import variants

    if toml:
        return _print_preset(formats or [], out)
    if not formats:
        note("No FORMAT was given. These are the presets; --toml prints one to copy and edit.")
        return show(_presets(), style, out)
    for clash, message in [
        (titles and lengths, "--titles and --lengths are two tables. Ask for one, or a --report."),
        (team and teams, "--team and --teams do not go together. Give one of them."),
        (field and arena, "--field and --arena are two fields. Give one of them."),
        (not field and (team or teams), "Named teams need --field, a log that rates them."),
        (
            not field and (system or reader != Reader()),
            "Only a log is read or rated. Give --field.",
        ),
    ]:
        if clash:
            raise PlacingsError(message)
    swept: Any = parse_sweeps(sweep) if sweep else None
    # A mistake in the rules or a chart's name should not wait for a field to be fitted.
    variants(formats, games, swept)
    if chart or report:
        from placings.web import pages, tournament_report

        if chart:
            pages.check_chart_path(chart)
    result = compare_formats(
        formats,
        _fitted(reader, field, system, team, teams) if field else Field(parse_arena(arena or [])),
        runs=runs,
        seed=seed,
        games=games,
        top=top,
        certainty=certainty,
        sweep=swept,
        threads=threads,
        cluster=cluster,
    )
    note(f"The field is {result.field}.")
    show(_table(result, titles, lengths, style_of(style, out) == Style.table), style, out)
    if chart:
        pages.save_chart(tournament_report.main_chart(result), chart, "Tournament formats")
    if report:
        tournament_report.write_report(result, report)
    return None


def _fitted(
    reader: Reader, logs: list[str], system: str | None, team: list[str] | None, file: Path | None
) -> "Field":
    from placings.tournament import Field

    listed = read_teams(file) if file else None
    log, chosen = log_and_system(reader, logs, system)
    ratings = chosen.fit(log)
    return Field(ratings, [names_in(text, ratings) for text in team] if team else listed)


def _table(result: "FormatComparison", titles: bool, lengths: bool, text: bool) -> "pl.DataFrame":
    from placings.tournament import summary

    if titles:
        return summary.titles_side_by_side(result) if text else result.titles()
    if lengths:
        return summary.with_errors(result.lengths()) if text else result.lengths()
    return summary.overview(result) if text else result.table()


def _presets() -> "pl.DataFrame":
    import polars as pl

    from placings.tournament import Format

    keys = {
        "format": "name",
        "lobby": "lobby",
        "squad": "squad",
        "dated": "dated",
        "about": "about",
    }
    presets = [Format.preset(name) for name in Format.presets()]
    return pl.DataFrame(
        {name: [getattr(each, key) for each in presets] for name, key in keys.items()}
    )


def _print_preset(names: list[str], out: Path | None) -> None:
    from placings.files import replacing
    from placings.tournament.format import preset_text

    if len(names) != 1:
        raise PlacingsError("--toml prints one preset. Name it, as in: tournament algs --toml")
    text = preset_text(names[0])
    if out is None:
        print(text, end="")
        return
    with replacing(out) as file:
        file.write(text.encode())
