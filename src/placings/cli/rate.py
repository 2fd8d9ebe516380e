"""`placings rate`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from placings.cli.options import FormatOption, OutOption, Style, SystemOption
from placings.cli.rating import (
    AsOfOption,
    ContextOption,
    InitialOption,
    columns_for,
    log_and_system,
    rating_decimals,
)
from placings.cli.reading import LogArgument, Reader, reads_logs
from placings.errors import PlacingsError, note

if TYPE_CHECKING:
    import polars as pl

    from placings.ratings.snapshot import Snapshot

_SCREENFUL = 50
_ACTIVE_DAYS = 365
_ANNOTATED = {"rating_before": 1, "deviation_before": 1, "rating_after": 1}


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
    peaks: Annotated[bool, Option("--peaks", help="Each player's all-time best rating.")] = False,
    groups: Annotated[bool, Option("--groups", help="The groups' own ratings.")] = False,
    annotate: Annotated[
        bool, Option("--annotate", help="Your own rows, with the ratings before and after.")
    ] = False,
    active_days: Annotated[
        int | None, Option(min=0, metavar="N", help="Only players with a match in the last N days.")
    ] = None,
    context: ContextOption = None,
    style: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Rate every player."""
    import polars as pl

    from placings.cli.output import show, style_of
    from placings.ratings.answers.leaderboard import leaderboard
    from placings.ratings.answers.peaks import PROVISIONAL
    from placings.ratings.names import known_player
    from placings.ratings.ratings import snapshot_of
    from placings.systems.registry import DEFAULT, ONLINE_DEFAULT

    views = {"--history": history, "--before-each-match": before_each_match, "--peaks": peaks}
    views |= {"--explain": explain is not None, "--groups": groups, "--annotate": annotate}
    view = _one_view([flag for flag, asked in views.items() if asked], context)
    narrowed = bool(top or min_matches or player or active_days is not None)
    if annotate:
        _refuse(view, {"--as-of": as_of, "--plot": plot, "a choice of players": narrowed})
        show(_annotated(reader, logs, system, initial), style, out, _ANNOTATED)
        return
    if groups:
        _refuse(view, {"a choice of players": min_matches or player or active_days is not None})
    if plot:
        from placings.web.history_chart import history_chart
        from placings.web.pages import check_chart_path, save_chart

        check_chart_path(plot)
    log, chosen = log_and_system(
        reader, logs, system, ONLINE_DEFAULT if before_each_match else DEFAULT
    )
    if not before_each_match or narrowed or plot:
        ratings = chosen.fit(log, initial=initial, as_of=as_of)
        snapshot = snapshot_of(ratings).within(context)
        listed = leaderboard(snapshot, None, min_matches, active_days, snapshot.model.listed)
        if player:
            ids = [known_player(snapshot, name) for name in player]
            listed = listed.filter(pl.col("player").is_in(ids))
        if peaks:
            best = ratings.peaks(min_matches=min_matches or PROVISIONAL)
            listed = best.join(listed, on="player", how="semi", maintain_order="left")
        table = listed = listed[:top]
    if before_each_match:
        cut = log if as_of is None else log.until(as_of)
        table = chosen.before_each_match(cut, initial=initial)
    elif history:
        table = ratings.history()
    elif groups:
        table = ratings.groups()[:top]
    elif explain is not None:
        table = ratings.explain(explain)
    if narrowed and (history or before_each_match):
        table = table.join(listed, on="player", how="semi", maintain_order="left")
    if plot:
        drawn = listed["player"].to_list() if top or player else listed["player"][:8].to_list()
        save_chart(history_chart(ratings, drawn), plot, "Rating history")
    if style_of(style, out) == Style.table and view in (None, "--peaks", "--groups"):
        if not (top or out) and table.height > _SCREENFUL:
            note(f"The best {_SCREENFUL} of {table.height:,}. For more, use --top or --format csv.")
            table = table[:_SCREENFUL]
        table = table if view else _with_status(table, snapshot)
    show(table, style, out, rating_decimals(table))


def _one_view(asked: list[str], context: str | None) -> str | None:
    if len(asked) > 1:
        raise PlacingsError(f"Give only one of {' and '.join(asked)}.")
    if asked:
        _refuse(asked[0], {"--context": context})
    return asked[0] if asked else None


def _refuse(view: str | None, others: dict[str, object]) -> None:
    for name in filter(others.get, others):
        raise PlacingsError(f"{view} does not go with {name}. Leave one of them out.")


def _annotated(
    reader: Reader, logs: list[str], system: str | None, initial: Path | None
) -> "pl.DataFrame":
    from placings.engine import model_of
    from placings.ratings.answers.annotate import added_columns
    from placings.ratings.system import trace_ahead
    from placings.readers.diagnostics import Diagnostics
    from placings.readers.origins import read_origins
    from placings.reading import read_league
    from placings.systems.registry import ONLINE_DEFAULT, system_for

    options = reader.options(columns_for([system] if system else []))
    origins = read_origins(logs, options, Diagnostics(), read_league)
    chosen = system_for(origins.log, system, ONLINE_DEFAULT)
    tracer = partial(trace_ahead, chosen, initial)
    return origins.table.hstack(added_columns(model_of(chosen), origins, tracer))


def _with_status(table: "pl.DataFrame", snapshot: "Snapshot") -> "pl.DataFrame":
    """Mark those who have stopped playing, and those with few matches among regulars."""
    import polars as pl

    from placings.ratings.answers.leaderboard import idle_for
    from placings.ratings.answers.peaks import PROVISIONAL

    state, few = snapshot.state, pl.col("matches") < PROVISIONAL
    ids = state.players["player"]
    idle = ids.filter(idle_for(snapshot, _ACTIVE_DAYS)) if state.timed else ids.clear()
    status = (
        pl.when(pl.col("player").is_in(idle.implode()))
        .then(pl.lit("inactive"))
        .when(few & bool((state.pool["matches"] >= PROVISIONAL).any()))
        .then(pl.lit("provisional"))
    )
    marked = table.with_columns(status=status)
    if "inactive" in marked["status"]:
        note(f"Inactive: no match in {_ACTIVE_DAYS} days. --active-days {_ACTIVE_DAYS} hides them.")
    return marked if marked["status"].count() else table
