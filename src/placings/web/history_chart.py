"""The chart of ratings over time, each inside a band of one deviation."""

from collections.abc import Sequence
from datetime import UTC
from typing import Any
from zoneinfo import ZoneInfo

import altair as alt
import polars as pl

from placings.errors import PlacingsError, count, note
from placings.ratings.names import known_player
from placings.ratings.ratings import Ratings, snapshot_of
from placings.web.names import labels
from placings.web.pages import COLOURS, Chart

_POINTS = 500  # for one player: about as many as a chart has room for
_DAY = 86_400_000  # milliseconds
_CLOCK = ("hours", "minutes", "seconds", "milliseconds")
_DATES: Any = {
    **dict.fromkeys(("quarter", "month"), "%b %Y"),
    **dict.fromkeys(("week", "date"), "%-d %b"),
}


def history_chart(ratings: Ratings, players: Sequence[str] | None = None, top: int = 8) -> Chart:
    """The history of `players`, given by id or name; by default, of the list's `top`."""
    table, history = ratings.table(), ratings.history()
    table = table.with_columns(labels(table))
    if players:
        names = [players] if isinstance(players, str) else players
        ids = pl.DataFrame({"player": [known_player(snapshot_of(ratings), name) for name in names]})
        chosen = ids.unique(maintain_order=True).join(table, on="player", maintain_order="left")
    elif top < 1:
        raise PlacingsError(f"top is {top}, which leaves nobody to draw. Give 1 or more.")
    else:
        played = table.join(history, on="player", how="semi", maintain_order="left")
        chosen = played.drop_nulls("rating").head(top)
    history = history.join(chosen, on="player", how="semi", maintain_order="left")
    points = chart_points(ratings, history)
    if points.is_empty():
        raise PlacingsError(
            f"There is nothing to draw: {ratings.system.key} has rated no match of these players. "
            "Choose other players, or another system."
        )
    for label in chosen.join(points, on="player", how="anti")["label"]:
        note(f"{label} has no rated match yet, and is left out of the chart.")
    chosen = chosen.join(points, on="player", how="semi", maintain_order="left")
    if chosen.height > len(COLOURS):
        note(f"The chart has {count(chosen.height, 'player')}, so some share a colour.")
    # Lines go by number, because Vega trips over values such as "constructor".
    lines = chosen.select("player").with_row_index("line")
    points = points.join(lines, on="player", maintain_order="left").drop("player")
    legend = alt.Legend(
        labelExpr="names[datum.value]",
        columns=4,
        symbolType="stroke",
        symbolStrokeWidth=3,
        symbolOpacity=1,
    )
    said = ["Bands reach one deviation either way."] * (points["deviation"].count() > 0)
    if snapshot_of(ratings).reset_moves.height:
        said.append("Dashed lines are soft resets.")
    title = alt.Title(
        f"Rating history ({ratings.system.key})",
        subtitle=said or alt.Undefined,
        anchor="start",
    )
    return (
        history_layers(
            alt.InlineData(points.to_dicts()),
            alt.Color("line:N", title=None, legend=legend),
            ratings,
            band_opacity=0.25 if chosen.height < 3 else 0.12,
        )
        .add_params(alt.param(name="names", value=chosen["label"].to_list()))
        .properties(width=760, height=400, title=title)
    )


def chart_points(ratings: Ratings, history: pl.DataFrame) -> pl.DataFrame:
    """The rows to draw of a `history`, with `day`: the true day since 1970.

    `time` becomes a place on the axis, in local milliseconds.
    """
    log = ratings.log
    if not log.timed:
        return drawn_points(history.with_columns(day="time"))
    local = pl.col("time").dt.convert_time_zone(log.timezone).dt.replace_time_zone(None)
    history = history.with_columns(time=local.dt.epoch("ms"), day=local.dt.epoch("d"))
    return drawn_points(_spread(history, most_days=max(7, (log.day[-1] - log.day[0]) / 50)))


def _spread(history: pl.DataFrame, most_days: float) -> pl.DataFrame:
    """Lay a day's matches side by side, up to the next day played, so that each can be seen."""
    time, day = pl.col("time"), ("player", "day")
    days = history.group_by(day, maintain_order=True).agg(start=time.first())
    gap = pl.col("start").diff().shift(-1)
    room = pl.min_horizontal(gap, gap.median().fill_null(_DAY), most_days * _DAY).over("player")
    share = pl.int_range(pl.len()) / pl.len()
    spread = (pl.col("start") + pl.col("room") * share.over(day)).cast(pl.Int64)
    # Within a single day, a clock keeps matches apart by itself.
    clocked = ((pl.col("day").n_unique() == 1) & (time.n_unique() == pl.len())).over("player")
    return (
        history.join(days.with_columns(room=room), on=day, maintain_order="left")
        .with_columns(time=pl.when(clocked).then(time).otherwise(spread))
        .drop("start", "room")
    )


def drawn_points(history: pl.DataFrame) -> pl.DataFrame:
    """A long history is thinned, but keeps its ends and its top."""
    time, rating = pl.col("time"), pl.col("rating")
    column = (time - time.min()) * _POINTS // (time.max() - time.min() + 1)
    index = pl.int_range(pl.len())
    keep = (pl.len() <= _POINTS) | (index == 0) | (index == rating.arg_max())
    keep |= column.ne_missing(column.shift(-1))
    return history.drop_nulls("rating").filter(keep.over("player"))


def history_layers(
    data: Any, colour: alt.Color, ratings: Ratings, band_opacity: Any
) -> alt.LayerChart:
    """Bands, lines and a dot at each line's end, from rows of `line time rating deviation`."""
    if ratings.log.timed:
        x = alt.X("time:T", title=None).scale(type="utc")
        local = ratings.log.matches["time"].dt.convert_time_zone(ratings.log.timezone)
        hours = dict.fromkeys(_CLOCK, "%H:%M" if local.dt.time().n_unique() > 1 else " ")
        x = x.axis(format=_DATES | hours, tickCount={"expr": "max(3, width / 90)"})
    else:
        x = alt.X("time:Q", title="Match").scale(nice=False, zero=False)
        x = x.axis(format="d", tickMinStep=1)
    scale = alt.Scale(zero=False, nice=False)
    y = alt.Y("rating:Q", title="Rating", scale=scale).axis(format="~f", tickCount=6)
    # An online rating stands still between matches; a whole-history one drifts.
    shape: Any = "step-after" if snapshot_of(ratings).model.online else "linear"
    base = alt.Chart().encode(x, colour)
    # A newcomer's band is so wide that it would flatten every line, so the frame cuts it off.
    reach = (
        base.transform_filter("isValid(datum.deviation)")
        .transform_joinaggregate(least="min(rating)", most="max(rating)", usual="median(deviation)")
        .transform_calculate(
            low="max(datum.rating - datum.deviation, datum.least - 1.5 * datum.usual)",
            high="min(datum.rating + datum.deviation, datum.most + 1.5 * datum.usual)",
        )
        .encode(alt.Y("low:Q", title="Rating", scale=scale), alt.Y2("high:Q"))
    )
    band = reach.mark_area(interpolate=shape, opacity=band_opacity, aria=False)
    # The band of a player with one moment of play has no width, so a bar stands in for it.
    bar = (
        reach.transform_joinaggregate(moments="distinct(time)", groupby=["line"])
        .transform_filter("datum.moments == 1")
        .mark_rule(strokeWidth=8, strokeOpacity=0.2, aria=False)
    )
    line = base.mark_line(interpolate=shape, strokeWidth=1.6, strokeJoin="round").encode(y)
    end = (
        base.transform_window(following="lead(time)", groupby=["line"])
        .transform_filter("!isValid(datum.following)")
        .mark_circle(size=36, opacity=1)
        .encode(y)
    )
    return alt.LayerChart(data=data, layer=[band, line, end, bar, *_resets(ratings, x)])


def _resets(ratings: Ratings, x: alt.X) -> list[alt.Chart]:
    """A dashed line at each soft reset."""
    zone = ZoneInfo(ratings.log.timezone)
    starts = [
        {"time": reset.time.astimezone(zone).replace(tzinfo=UTC).timestamp() * 1000}
        for reset in (ratings.log.resets if snapshot_of(ratings).model.online else ())
    ]
    rule = alt.Chart(alt.InlineData(starts)).mark_rule(color="#888", strokeDash=[3, 3], aria=False)
    return [rule.encode(x)] if starts else []
