"""`placings tournament`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from placings.cli.arena_options import panel, parse_sweeps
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
from placings.cli.rating import log_and_system, names_in
from placings.cli.reading import Reader
from placings.cli.tournament_options import GamesOption, RunsOption, parse_arena, read_teams
from placings.errors import PlacingsError, note

if TYPE_CHECKING:
    import polars as pl

    from placings.tournament.comparison import FormatComparison

_who, _more = panel("The field"), panel("Other questions")


@option_groups
def command(
    reader: Reader,
    formats: Annotated[
        list[str] | None,
        Argument(metavar="FORMAT", help="Presets or TOML files. With none, list the presets."),
    ] = None,
    toml: Annotated[bool, Option("--toml", help="Print a preset, to copy and edit.")] = False,
    field: Annotated[
        list[str] | None, _who("Fit it to this log, not the arena.", metavar="LOG")
    ] = None,
    team: Annotated[
        list[str] | None, _who("A team's players; once for each team.", metavar="A,B")
    ] = None,
    teams: Annotated[Path | None, _who("Or a CSV file of team,player.", metavar="FILE")] = None,
    arena: Annotated[
        list[str] | None,
        _who("The arena's rules, like extended,skills=normal.", metavar="RULE=VALUE"),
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
    from placings.cli.output import show, show_text, style_of
    from placings.tournament import Field, compare_formats, summary
    from placings.tournament.comparison import trials_of, variants
    from placings.tournament.format import preset_text

    if toml:
        if not formats or len(formats) > 1:
            raise PlacingsError("--toml prints one preset. Name it, as in: tournament algs --toml")
        return show_text(preset_text(formats[0]), out)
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
    named: Any = read_teams(teams) if teams else None
    source: Any = parse_arena(arena or [])
    if field:
        log, chosen = log_and_system(reader, field, system)
        source = chosen.fit(log)
        named = [names_in(text, source) for text in team] if team else named
    result = compare_formats(
        formats,
        Field(source, named),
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
    table = _table(result, titles, lengths, style_of(style, out) == Style.table)
    show(table, style, out, words=summary.verdict(result) if len(trials_of(result)) > 1 else "")
    if chart:
        pages.save_chart(tournament_report.main_chart(result), chart, "Tournament formats")
    if report:
        tournament_report.write_report(result, report)
    return None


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

    presets = pl.DataFrame(
        [vars(Format.preset(name)) for name in Format.presets()],
        ["name", "lobby", "squad", "dated", "about"],
    )
    return presets.rename({"name": "format"})
