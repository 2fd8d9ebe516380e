"""`placings rate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from placings.cli.options import FormatOption, OutOption, Style, SystemOption
from placings.cli.rating import AsOfOption, InitialOption, log_and_system, rating_decimals
from placings.cli.reading import LogArgument, Reader, reads_logs
from placings.errors import PlacingsError, note

_SCREENFUL = 50


@reads_logs
def command(
    logs: LogArgument,
    reader: Reader,
    system: SystemOption = None,
    as_of: AsOfOption = None,
    initial: InitialOption = None,
    min_matches: Annotated[int, Option(min=0, help="Only players with this many matches.")] = 0,
    top: Annotated[int | None, Option(min=1, help="Only this many of the best players.")] = None,
    history: Annotated[bool, Option("--history", help="Ratings after each match.")] = False,
    before_each_match: Annotated[
        bool, Option("--before-each-match", help="Ratings going into each match, with no leak.")
    ] = False,
    explain: Annotated[
        str | None, Option(metavar="PLAYER", help="One player's rating, match by match.")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the history as .svg, .png or .html.")
    ] = None,
    player: Annotated[
        list[str] | None,
        Option(metavar="PLAYER", help="Only this player, in the table and the plot; repeatable."),
    ] = None,
    style: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Rate every player."""
    import polars as pl

    from placings.cli.output import check_writable, show, style_of
    from placings.systems.lineups import known_player

    if history + before_each_match + (explain is not None) > 1:
        raise PlacingsError("Give only one of --history, --before-each-match and --explain.")
    if plot:
        from placings.web.history_chart import history_chart
        from placings.web.pages import check_chart_path, save_chart

        check_chart_path(plot)
    check_writable(out, plot)
    log, chosen = log_and_system(reader, logs, system)
    narrowed = bool(top or min_matches or player)
    if not before_each_match or narrowed or plot:
        ratings = chosen.fit(log, initial=initial, as_of=as_of)
        listed = ratings.table(min_matches=min_matches)
        if player:
            ids = [known_player(ratings, name) for name in player]
            listed = listed.filter(pl.col("player").is_in(ids))
        table = listed = listed[:top]
    if before_each_match:
        table = chosen.before_each_match(
            log if as_of is None else log.until(as_of), initial=initial
        )
    elif history:
        table = ratings.history()
    if explain is not None:
        table = ratings.explain(explain)
    elif narrowed and (history or before_each_match):
        table = table.join(listed, on="player", how="semi", maintain_order="left")
    if plot:
        drawn = listed["player"].to_list() if top or player else listed["player"][:8].to_list()
        save_chart(history_chart(ratings, drawn), plot, "Rating history")
    whole_list = not (top or history or before_each_match or explain or out)
    if whole_list and style_of(style, out) == Style.table and table.height > _SCREENFUL:
        note(f"The best {_SCREENFUL} of {table.height:,}. For more, use --top or --format csv.")
        table = table[:_SCREENFUL]
    show(table, style, out, rating_decimals(table))
