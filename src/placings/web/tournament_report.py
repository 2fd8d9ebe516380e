"""Charts and an offline page for a comparison of tournament formats."""

from typing import Any

import altair as alt
import polars as pl

from placings.files import PathLike
from placings.tournament import summary
from placings.tournament.comparison import FormatComparison, swept_rule, trials_of
from placings.tournament.fields.field import is_fitted
from placings.tournament.format import Format, stages_of
from placings.web.arena_charts import band, curves
from placings.web.format_diagram import Diagram, diagram, in_words
from placings.web.names import printable
from placings.web.pages import Chart, write_page

_MEASURES = {"best_wins": ("The best team wins", "%"), "spearman": ("Spearman", "~f")}
_QUALIFYING = ("spearman", "top", "top_qualify", "all_qualify")
_HEADINGS = {
    "best_wins": "Best team wins",
    "games_p10–p90": "Usual range",
    "games_set": "Games set",
    "spearman": "Order, as Spearman",
    "top": "Top",
    "top_qualify": "Share who make it",
    "all_qualify": "All make it",
}


def _banded(table: pl.DataFrame, name: str, **columns: pl.Expr) -> pl.DataFrame:
    """`name` as `value`, with two standard errors on either side."""
    chosen = table.select(**columns, value=name, **band(name))
    return chosen.with_columns(printable(pl.col("format")))


def _curves(data: pl.DataFrame, x: alt.X, title: str, style: str, points: bool) -> Any:
    y = alt.Y("value:Q", title=f"{title}, ± 2 standard errors").axis(format=style).scale(zero=False)
    colour = alt.Color("line:N", sort=None).legend(columns=2, title=None, symbolOpacity=1)
    return curves(data.rename({"format": "line"}), x, y, colour, points).properties(
        width=320, height=250
    )


def main_chart(result: FormatComparison) -> Chart:
    """How often the best team wins, and Spearman: by format, or along the rule that is swept."""
    return alt.hconcat(*_panels(result))


def _panels(result: FormatComparison) -> list[Any]:
    table, panels = result.table(), []
    for name, (title, style) in _MEASURES.items():
        if swept := swept_rule(result):
            data = _banded(table, name, format=pl.col("format"), x=pl.col(swept))
            whole = (data["x"] % 1 == 0).all()
            x = (
                alt.X("x:Q", title=summary.rule_of(swept))
                .scale(zero=False)
                .axis(tickMinStep=int(whole))
            )
            panels.append(_curves(data, x, title, style, points=True))
            continue
        title = f"{title}, ± 2 standard errors"
        names = alt.Axis(title=None, ticks=False, labelLimit=150, labelPadding=6)
        base = alt.Chart(_banded(table, name, format=pl.col("format")), width=230).encode(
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
    return alt.layer(_curves(data, x, "The best team leads", "%", False), goal.encode(y="value:Q"))


def _lengths_charts(result: FormatComparison) -> list[Any]:
    lengths = result.lengths().select("length", "share", format=printable(summary.label(result)))
    x = alt.X("length:O", title="Games").axis(labelAngle=0, labelOverlap=True, labelSeparation=4)
    y = alt.Y("share:Q", title="Share of runs").axis(format="%")
    return [
        alt.Chart(table, title=table["format"][0], width=280, height=130)
        .mark_bar()
        .encode(x, y, tooltip=["length:O", alt.Tooltip("share:Q", format=".1%")])
        for table in lengths.partition_by("format")
        if len(table) > 1
    ]


def _rules(result: FormatComparison) -> list[tuple[Format, Any, Diagram]]:
    """Each format once, in words and drawn; with a sweep, at its first value."""
    trials = {trial.format.name: trial for trial in reversed(trials_of(result))}
    rules = []
    for trial in reversed(trials.values()):
        stages = stages_of(trial.format)
        words = zip(stages, in_words(stages, trial.teams), strict=True)
        rules.append((trial.format, list(words), diagram(stages, trial.teams)))
    return rules


def _headed(table: pl.DataFrame) -> pl.DataFrame:
    return table.rename(lambda name: _HEADINGS.get(name, name.replace("_", " ").capitalize()))


def _periods(result: FormatComparison) -> pl.DataFrame | None:
    if not trials_of(result)[0].periods:
        return None
    periods = summary.with_errors(result.periods()).with_columns(
        format=summary.heading(result, "period")
    )
    return periods.pivot("format", index="period", values="best_wins")


def write_report(result: FormatComparison, path: PathLike) -> None:
    """Write one page that needs no network."""
    overview, swept = summary.overview(result), swept_rule(result)
    keys = ["format", swept] if swept else ["format"]
    first = [*keys, *(name for name in ("best_wins", "gain", "gain_by_period") if name in overview)]
    titles, latest = summary.titles_side_by_side(result), summary.latest_titles(result)
    write_page(
        path,
        "tournament.html",
        title="Tournament formats",
        result=result,
        swept=swept,
        verdict=summary.verdict(result),
        overview=_headed(overview.select(first)),
        lengths=_headed(overview.select(*keys, pl.exclude(*first, *_QUALIFYING))),
        qualifying=_headed(overview.select(*keys, *_QUALIFYING)),
        periods=_periods(result),
        from_log=is_fitted(result.field),
        titles=titles,
        latest=latest if latest is None else summary.titles_side_by_side(result, latest),
        panels=_panels(result),
        lengths_charts=_lengths_charts(result),
        leads_chart=_leads_chart(result) if result.certainty else None,
        rules=_rules(result),
    )
