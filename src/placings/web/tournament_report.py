"""Charts and an offline page for a comparison of tournament formats."""

from typing import Any

import altair as alt
import polars as pl

from placings.errors import count
from placings.files import PathLike
from placings.tournament import summary
from placings.tournament.comparison import FormatComparison
from placings.tournament.format import Format
from placings.tournament.stage import Stage
from placings.web.arena_charts import band
from placings.web.names import printable
from placings.web.pages import Chart, write_page

_MEASURES = {"best_wins": ("The best team wins", "%"), "spearman": ("Spearman", "~f")}
_QUALIFYING = ("top", "top_qualify", "all_qualify")
_LEGEND = alt.Legend(columns=3, title=None, symbolOpacity=1)


def _banded(table: pl.DataFrame, name: str, **columns: pl.Expr) -> pl.DataFrame:
    """`name` as `value`, with two standard errors on either side."""
    chosen = table.select(**columns, value=name, **band(name))
    return chosen.with_columns(printable(pl.col("format")))


def _curves(data: pl.DataFrame, x: alt.X, title: str, style: str, points: bool) -> Any:
    title = f"{title}, ± 2 standard errors"
    base = alt.Chart(data, width=400, height=290).encode(
        x, alt.Color("format:N", sort=None, legend=_LEGEND)
    )
    tooltip = ["format:N", "x:Q", alt.Tooltip("value:Q", format=".3f")]
    height = alt.Y("value:Q", title=title).axis(format=style).scale(zero=False)
    return alt.layer(
        base.mark_area(opacity=0.2).encode(alt.Y("low:Q", title=title), y2="high:Q"),
        base.mark_line(point=points).encode(height, tooltip=tooltip),
    )


def main_chart(result: FormatComparison) -> Chart:
    """How often the best team wins, and Spearman: by format, or along the rule that is swept."""
    return alt.hconcat(*_panels(result))


def _panels(result: FormatComparison) -> list[Any]:
    table, panels = result.table(), []
    for name, (title, style) in _MEASURES.items():
        if result._swept:
            data = _banded(table, name, format=pl.col("format"), x=pl.col(result._swept))
            whole = (data["x"] % 1 == 0).all()
            x = alt.X("x:Q", title=result._swept).scale(zero=False).axis(tickMinStep=int(whole))
            panels.append(_curves(data, x, title, style, points=True))
            continue
        title = f"{title}, ± 2 standard errors"
        names = alt.Axis(title=None, ticks=False, labelLimit=220, labelPadding=6)
        base = alt.Chart(_banded(table, name, format=pl.col("format")), width=300).encode(
            alt.Y("format:N", sort=None, axis=names),
            tooltip=["format:N", alt.Tooltip("value:Q", format=".3f")],
        )
        bars = base.mark_bar().encode(alt.X("value:Q", title=title).axis(format=style))
        panels.append(bars + base.mark_rule(color="#222").encode(x="low:Q", x2="high:Q"))
    return panels


def _leads_chart(result: FormatComparison) -> Chart:
    data = _banded(result.leads(), "best_leads", format=summary.label(result), x=pl.col("games"))
    x = alt.X("x:Q", title="Games").scale(type="log", nice=False)
    goal = alt.Chart(pl.DataFrame({"value": [result.certainty]})).mark_rule(strokeDash=[4, 4])
    curves = _curves(data, x, "The best team leads", "%", points=False)
    return alt.layer(curves, goal.encode(y="value:Q"))


def _lengths_chart(result: FormatComparison) -> Chart | None:
    lengths = result.lengths().select("length", "share", format=printable(summary.label(result)))
    varying = lengths.filter(pl.len().over("format") > 1)
    if varying.is_empty():
        return None
    bars = alt.Chart(varying, width=260, height=130).mark_bar()
    chart: Chart = bars.encode(
        alt.X("length:O", title="Games").axis(labelAngle=0, labelOverlap=True, labelSeparation=4),
        alt.Y("share:Q", title="Share of runs").axis(format="%"),
        alt.Facet("format:N", title=None, sort=None, columns=3),
        tooltip=["length:O", alt.Tooltip("share:Q", format=".1%")],
    )
    return chart


def _in_words(stage: Stage) -> str:
    parts = [f"{stage.groups} groups"] * (stage.groups > 1)
    parts += [f"{stage.carry:.0%} of points carried in"] * bool(stage.carry)
    parts.append(f"points by place {' '.join(f'{each:g}' for each in stage.points) or 'none'}")
    cap = "" if stage.kill_cap is None else f", up to {stage.kill_cap:g} a game"
    parts.append(f"{stage.kill_points:g} a kill{cap}")
    if stage.match_point is not None:
        parts.append(f"match point at {stage.match_point:g}")
    if stage.match_point_after:
        lead, after = stage.match_point_lead, stage.match_point_after
        parts.append(f"match point at the leader's points + {lead:g} after game {after}")
    parts += ["at most " * (not stage.fixed) + count(stage.games or 0, "game")] * bool(stage.games)
    parts += [f"the first {stage.advance} of a lobby go on"] * bool(stage.advance)
    return "; ".join([*parts, f"ties by {', '.join([*stage.tie_breaks, 'lot'])}"])


def _rules(result: FormatComparison) -> list[tuple[Format, list[str]]]:
    """Each format once; with a sweep, at its first value."""
    formats = {trial.format.name: trial.format for trial in reversed(result._trials)}
    return [(each, list(map(_in_words, each._stages()))) for each in reversed(formats.values())]


def write_report(result: FormatComparison, path: PathLike) -> None:
    """Write one page that needs no network."""
    overview = summary.overview(result)
    write_page(
        path,
        "tournament.html",
        title="Tournament formats",
        result=result,
        verdict=summary.verdict(result),
        overview=overview.drop(_QUALIFYING),
        qualifying=overview.select("format", *filter(None, [result._swept]), *_QUALIFYING),
        titles=summary.titles_side_by_side(result),
        panels=_panels(result),
        lengths_chart=_lengths_chart(result),
        leads_chart=_leads_chart(result) if result.certainty else None,
        rules=_rules(result),
    )
