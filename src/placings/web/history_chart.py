"""The chart of ratings over time, each inside a band of one deviation."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import polars as pl

from placings.errors import PlacingsError, count, note
from placings.systems.lineups import known_player
from placings.systems.ratings import Ratings
from placings.web.names import labels
from placings.web.pages import COLOURS, Chart

_POINTS = 500  # for one player: about as many as a chart has room for
_DATES: Any = {
    **dict.fromkeys(("quarter", "month"), "%b %Y"),
    **dict.fromkeys(("week", "date"), "%-d %b"),
    **dict.fromkeys(("hours", "minutes", "seconds", "milliseconds"), "%H:%M"),
}


def history_chart(ratings: Ratings, players: Sequence[str] | None = None, top: int = 8) -> Chart:
    """The history of `players`, given by id or name; by default, of the `top` best."""
    table = ratings.table()
    table = table.with_columns(labels(table))
    if players:
        names = [players] if isinstance(players, str) else players
        ids = pl.DataFrame({"player": [known_player(ratings, name) for name in names]})
        chosen = ids.unique(maintain_order=True).join(table, on="player", maintain_order="left")
    elif top < 1:
        raise PlacingsError(f"top is {top}, which leaves nobody to draw. Give 1 or more.")
    else:
        chosen = table.filter(pl.col("matches") > 0).drop_nulls("rating").head(top)
    points = drawn_points(ratings.history().join(chosen, on="player", how="semi"))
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
    banded = points["deviation"].count() > 0
    title = alt.Title(
        f"Rating history ({ratings.system.key})",
        subtitle="Bands reach one deviation either way." if banded else alt.Undefined,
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


def drawn_points(history: pl.DataFrame) -> pl.DataFrame:
    """A history with times as numbers. Long ones are thinned, but keep their ends and top."""
    time, rating = pl.col("time"), pl.col("rating")
    if history.schema["time"] != pl.Int64:
        history = history.with_columns(time.dt.epoch("ms"))
    column = (time - time.min()) * _POINTS // (time.max() - time.min() + 1)
    index = pl.int_range(pl.len())
    keep = (pl.len() <= _POINTS) | (index == 0) | (index == rating.arg_max())
    keep |= column.ne_missing(column.shift(-1))
    return history.drop_nulls("rating").filter(keep.over("player"))


def history_layers(
    data: Any, colour: alt.Color, ratings: Ratings, band_opacity: Any
) -> alt.LayerChart:
    """Bands, lines and a dot at each line's end, from rows of `line time rating deviation`."""
    if ratings._state.timed:
        x = alt.X("time:T", title=None).scale(type="utc")
        x = x.axis(format=_DATES, tickCount={"expr": "max(3, width / 90)"})
    else:
        x = alt.X("time:Q", title="Match").scale(nice=False, zero=False)
        x = x.axis(format="d", tickMinStep=1)
    scale = alt.Scale(zero=False, nice=False)
    y = alt.Y("rating:Q", title="Rating", scale=scale).axis(format="~f", tickCount=6)
    # An online rating stands still between matches; a whole-history one drifts.
    shape: Any = "step-after" if ratings.system._online else "linear"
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
    return alt.LayerChart(data=data, layer=[band, line, end, bar])
