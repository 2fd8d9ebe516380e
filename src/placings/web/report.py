"""A comparison of rating systems as one offline page, and its charts."""

from pathlib import Path
from typing import Any

import altair as alt
import polars as pl

from placings.errors import PlacingsError
from placings.evaluation.cohorts import COHORTS, threshold
from placings.evaluation.comparison import CHANCE, Comparison, setup_of, short_labels
from placings.evaluation.metrics import LOWER_IS_BETTER
from placings.files import PathLike
from placings.web.names import printable
from placings.web.pages import COLOURS, Chart, save_chart, write_page
from placings.web.vega import check_can_draw

# The six of Dehpanah et al. (2021), in the order of their figure.
_FIGURE = {
    "accuracy": "Accuracy",
    "mae": "MAE",
    "tau": "Kendall’s τ",
    "mrr": "MRR",
    "ap": "AP",
    "ndcg": "NDCG",
}
_METRICS = {"pairwise": "Pairwise", "log_loss": "Log loss"} | _FIGURE
_SHARES = ("pairwise", "accuracy", "new_players")
_GREY = "#777"
_FEW_PAIRS = 30
_NARROW = 420  # pixels
_POINTS = 20  # in one curve; with more, noise hides the differences between systems


def write_report(comparison: Comparison, path: PathLike, source: str = "") -> None:
    """Write the verdict, the table and the charts as one page that works offline.

    Args:
        comparison: From `placings.compare`.
        path: The HTML file to write.
        source: What the page calls the log, such as the name of its file.
    """
    curves, table = _curves(comparison), comparison.table()
    systems = table.filter(pl.col("system") != CHANCE)
    write_page(
        path,
        "report.html",
        title=f"Which rating system predicts {source} best?".replace("  ", " "),
        source=source,
        comparison=comparison,
        setup=setup_of(comparison),
        threshold=threshold,
        rows=table.to_dicts(),
        names=_short_names(comparison),
        verdict=comparison.verdict(),
        metrics=_METRICS,
        shares=_SHARES,
        best={
            name: systems[name].min() if name in LOWER_IS_BETTER else systems[name].max()
            for name in _METRICS
        },
        cohorts=set(curves["cohort"]),
        charts=_charts(comparison, curves),
        few_pairs=_FEW_PAIRS,
    )


def report_charts(comparison: Comparison) -> dict[str, Chart]:
    """`pairwise`; `metrics`, the paper's figure; and `calibration`, if any system gives chances."""
    return _charts(comparison, _curves(comparison))


def save_charts(comparison: Comparison, folder: PathLike) -> None:
    """Write each of the report's charts into `folder`, as SVG and as PNG."""
    make_folder(folder)
    for name, chart in report_charts(comparison).items():
        for kind in ("svg", "png"):
            save_chart(chart, Path(folder) / f"{name}.{kind}")


def make_folder(folder: PathLike) -> None:
    """Make the folder for `save_charts`. Call it before long work, to fail early."""
    check_can_draw()
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PlacingsError(
            f"{folder}: cannot be made ({error.strerror}). Name a folder that can be written to."
        ) from error


def _curves(comparison: Comparison) -> pl.DataFrame:
    """The comparison's curves, with a long cohort's steps pooled into stretches."""
    step, weight = pl.col("step"), pl.col("matches")
    stride = ((step.max() - 1) // _POINTS + 1).over("cohort")
    stretch = pl.when(pl.col("cohort") == "all").then(step).otherwise((step - 1) // stride)
    return (
        comparison.curves(_POINTS)
        .group_by("cohort", "system", stretch.alias("stretch"), maintain_order=True)
        .agg(
            step.max(),
            (pl.col(*_FIGURE, "new_players") * weight).sum() / weight.sum(),
            pl.mean("pairwise"),
        )
        .drop("stretch")
    )


def _charts(comparison: Comparison, curves: pl.DataFrame) -> dict[str, Chart]:
    names = _short_names(comparison)
    short = pl.col("system").replace_strict(names)
    colours = {
        name: _GREY if name == CHANCE else COLOURS[index % len(COLOURS)]
        for index, name in enumerate(names.values())
    }
    curves, scores = curves.with_columns(short), comparison.table().with_columns(short)
    charts = {
        "pairwise": _pairwise_chart(scores, curves, colours),
        "metrics": _metrics_chart(curves, colours),
    }
    calibration = comparison.calibration()
    if calibration.height:
        charts["calibration"] = _calibration_chart(calibration.with_columns(short), colours)
    return charts


def _short_names(comparison: Comparison) -> dict[str, str]:
    """Each label as a legend has room for it. The report lists the settings in full."""
    short = short_labels(comparison)
    shown = pl.select(printable(pl.lit(pl.Series(list(short.values()))))).to_series()
    return dict(zip(short, shown, strict=True))


def _colour(colours: dict[str, str], columns: int) -> alt.Color:
    return (
        alt.Color("system:N", title=None)
        .scale(domain=list(colours), range=list(colours.values()))
        .legend(columns=columns, symbolType="stroke", symbolStrokeWidth=3, symbolOpacity=1)
    )


def _pairwise_chart(scores: pl.DataFrame, curves: pl.DataFrame, colours: dict[str, str]) -> Chart:
    """Each system's score with its interval, above its course through the log."""
    share, colour = alt.Scale(zero=False), _colour(colours, columns=2)
    title, tip = "Pairs in the right order", alt.Tooltip("pairwise:Q", format=".2%")
    # Chance lies so far below that it would squeeze the systems into one dot.
    systems = scores.filter(pl.col("system") != CHANCE).select("system", "^pairwise.*$")
    base = alt.Chart(alt.InlineData(systems.to_dicts()), width=_NARROW, height=22 * systems.height)
    base = base.encode(alt.Y("system:N", title=None, sort=None), colour, tooltip=["system:N", tip])
    axis = alt.Axis(format=".1~%", tickCount=4, title=title)
    intervals = base.mark_rule(strokeWidth=2).encode(
        alt.X("pairwise_low:Q", scale=share, axis=axis), alt.X2("pairwise_high:Q")
    ) + base.mark_circle(size=60, opacity=1).encode(alt.X("pairwise:Q", scale=share, axis=axis))
    course = alt.InlineData(curves.filter(cohort="all")["system", "step", "pairwise"].to_dicts())
    lines = (
        alt.Chart(course, width=_NARROW, height=200)
        .mark_line(strokeWidth=1.3, point={"size": 14})
        .encode(
            alt.X("step:Q", title="Match of the log")
            .scale(zero=False, nice=False)
            .axis(format=",d", tickCount=4, tickMinStep=1),
            alt.Y("pairwise:Q", title=title, scale=share).axis(format=".1~%", tickCount=5),
            colour,
            tooltip=["system:N", "step:Q", tip],
        )
    )
    return alt.vconcat(intervals, lines)


def _metrics_chart(curves: pl.DataFrame, colours: dict[str, str]) -> Chart:
    """A row for each metric and one for new players, by a column for each cohort with scores."""
    cohorts = [cohort for cohort in COHORTS if cohort in curves["cohort"]]
    is_chance = alt.datum.system == CHANCE

    def panel(metric: str, cohort: str) -> Any:
        title = _FIGURE.get(metric, "New players") + " (lower is better)" * (metric == "mae")
        step = "Match of the log" if cohort == "all" else "Each player’s own match"
        last = metric == "new_players"
        number = ".1~%" if metric in _SHARES else ".4~f"
        x = alt.X("step:Q", title=step if last else None).scale(zero=False, nice=False)
        y = alt.Y(f"{metric}:Q", title=title if cohort == cohorts[0] else None)
        base = (
            alt.Chart(width=810 // max(len(cohorts), 2), height=60 if last else 125)
            .transform_filter(alt.datum.cohort == cohort)
            .encode(
                x.axis(format=",d", tickCount=5, tickMinStep=1),
                y.scale(zero=last).axis(format=number, tickCount=2 if last else 4, minExtent=42),
                tooltip=["system:N", "step:Q", alt.Tooltip(f"{metric}:Q", format=number)],
            )
        )
        if last:
            return base.transform_filter(is_chance).mark_area(color="#ccc", line={"color": _GREY})
        if metric == "accuracy":
            base = base.properties(title=f"{cohort.capitalize()} players")
        # A line of one step cannot be seen, so short ones show their points.
        steps = curves.filter(cohort=cohort)["step"].n_unique()
        return base.mark_line(
            strokeWidth=1.3,
            strokeDash=alt.expr(f"datum.system == '{CHANCE}' ? [4, 3] : [1, 0]"),
            point={"size": 14 if steps <= 10 else 0},
        ).encode(_colour(colours, columns=5))

    rows = [
        alt.hconcat(*(panel(metric, cohort) for cohort in cohorts), spacing=12).resolve_scale(
            y="shared"
        )
        for metric in (*_FIGURE, "new_players")
    ]
    return alt.vconcat(*rows, data=alt.InlineData(curves.to_dicts()), spacing=10)


def _calibration_chart(calibration: pl.DataFrame, colours: dict[str, str]) -> Chart:
    shown = {name: colour for name, colour in colours.items() if name in calibration["system"]}
    scale, axis = alt.Scale(domain=[0, 1]), alt.Axis(format=".0%", tickCount=5)
    position = (
        alt.X("predicted:Q", title="Chance given of finishing ahead", scale=scale, axis=axis),
        alt.Y("observed:Q", title="How often it happened", scale=scale, axis=axis),
    )
    ends = alt.InlineData([{"predicted": end, "observed": end} for end in (0, 1)])
    ideal = alt.Chart(ends).mark_line(color=_GREY, strokeDash=[4, 3], strokeWidth=1)
    bins = alt.Chart(alt.InlineData(calibration.to_dicts())).encode(*position, _colour(shown, 3))
    lines = bins.transform_filter(alt.datum.pairs >= _FEW_PAIRS).mark_line(strokeWidth=1.3)
    points = bins.mark_circle(opacity=0.8).encode(
        alt.Size("pairs:Q", legend=None).scale(range=[12, 140]),
        tooltip=[
            "system:N",
            *(alt.Tooltip(f"{name}:Q", format=".1%") for name in ("predicted", "observed")),
            alt.Tooltip("pairs:Q", format=","),
        ],
    )
    return alt.LayerChart(layer=[ideal.encode(*position), lines, points], width=400, height=400)
