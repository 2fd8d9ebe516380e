"""The styles and scripts that all pages share."""

import re
from functools import cache, partial
from typing import Any

import altair as alt

from placings.web.history_chart import history_layers
from placings.web.pages import COLOURS, chart_spec, render
from placings.web.site.context import SiteContext, once_for_each_site
from placings.web.site.files import Data, File, Files
from placings.web.site.tables.search import PLAIN
from placings.web.vega import vega_script

ASSETS = ("site.css", "pages.css", "fans.css", "site.js", "list.js", "chart.js", "compare.js")
_PADDING = re.compile(r"^ *//.*\n|^\s+", re.MULTILINE)  # lines of comment, and indents


def asset_files(site: SiteContext, wanted: str | None) -> Files:
    yield File("assets/version.txt", lambda: site.version)
    yield File("assets/vega.js", vega_script)
    for name in ASSETS:
        yield File(f"assets/{name}", partial(asset, f"site/assets/{name}"))
    yield File("data/chart.js", lambda: Data.of(chart_of(site.studied)))


@cache
def asset(template: str) -> str:
    return _PADDING.sub("", render(template, plain_letters=PLAIN))


@once_for_each_site
def chart_of(site: SiteContext) -> dict[str, Any]:
    """The history chart without its data. chart.js sets `names`, and `focus` to pick out a line."""
    colour = alt.Color("line:N", legend=None).scale(domain=list(range(len(COLOURS))))
    band = "datum.line == focus ? 0.25 : focus < 0 && length(names) < 5 ? 0.14 : 0"
    chart = history_layers(alt.NamedData("points"), colour, site.ratings, {"expr": band})
    for layer in chart.layer[1:4]:
        layer.mark.opacity = {"expr": "focus < 0 || datum.line == focus ? 1 : 0.15"}
    near = alt.selection_point(
        "near", nearest=True, on="pointerover, click", clear="mouseout", empty=False
    )
    digits = f"'.{site.numbers.decimals}f'"
    doubt = f"(isValid(datum.deviation) ? ' ± ' + format(datum.deviation, {digits}) : '')"
    when = "utcFormat(datum.day * 864e5, '%Y-%m-%d')" if site.timed else "'match ' + datum.time"
    rating = f"format(datum.rating, {digits}) + {doubt}"
    tip = f"title: names[datum.line], When: {when}, Rating: {rating}"
    if not site.online:
        # A revised rating is so smooth that no single match shows in it.
        tip += f", Running: format(datum.running, {digits})"
        chart += (
            alt.Chart()
            .transform_filter("length(names) == 1")
            .mark_line(interpolate="step-after", color="#888", strokeWidth=1, aria=False)
            .encode(chart.layer[1].encoding.x, alt.Y("running:Q", title="Rating"))
        )
    pointer = (
        alt.Chart(name="pointer")
        .transform_calculate(tip=f"{{{tip}}}")
        .mark_circle(size=70, aria=False)
        .encode(
            chart.layer[1].encoding.x,
            chart.layer[1].encoding.y,
            colour,
            opacity=alt.when(near).then(alt.value(1)).otherwise(alt.value(0)),
            # Vega-Lite's own tooltips miss the row that the nearest point wraps.
            tooltip=alt.value({"expr": "(datum.datum || datum).tip"}),
        )
        .add_params(near)
    )
    spec = chart_spec(
        (chart + pointer)
        .add_params(alt.param(name="names", value=[]), alt.param(name="focus", value=-1))
        .properties(width="container", height="container", background="transparent", padding=4)
    )
    # The page's own colour of text, so that the chart follows it into the dark.
    ink = dict.fromkeys(("labelColor", "titleColor"), "currentColor")
    spec["config"]["axis"] |= {
        **ink,
        "domain": False,
        "ticks": False,
        "labelPadding": 6,
        "labelFontSize": 12,
    }
    spec["autosize"] = {"type": "fit", "contains": "padding"}
    return spec
