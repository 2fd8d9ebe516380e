"""Render pages that work offline, and save charts."""

import hashlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import jinja2

from placings.errors import PlacingsError, count
from placings.files import PathLike, replacing
from placings.web import vega

if TYPE_CHECKING:  # Altair takes half a second to load, and not every page has its charts
    import altair as alt

Chart: TypeAlias = (
    "alt.Chart | alt.LayerChart | alt.FacetChart | alt.VConcatChart | alt.HConcatChart"
)
# Told apart by readers with any common colour blindness, on light and dark backgrounds.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"),
    *("#d55e00", "#8e6bd1", "#a39a1c", "#8c6d5a", "#17becf"),
)


def chart_spec(chart: Chart) -> dict[str, Any]:
    """The Vega-Lite specification of `chart`, with its data inline and the house style."""
    import altair as alt

    with alt.data_transformers.enable("default", max_rows=None):
        spec = chart.to_dict(validate=False)
    spec["config"] = {
        "font": "system-ui, sans-serif",
        "view": {"stroke": None},
        "range": {"category": list(COLOURS)},
        "mark": {"color": COLOURS[0]},
        "axis": {"gridColor": "#8884", "gridWidth": 0.5, "titleFontWeight": "normal"},
        "legend": {"orient": "top", "labelLimit": 300},
    }
    return spec


@cache
def code_version() -> str:
    """A digest of the code that makes pages, for the addresses of scripts and styles."""
    root = Path(__file__).parent
    files = sorted(path for path in root.rglob("*.*") if "__pycache__" not in path.parts)
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:8]


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("placings.web"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals["vega_script"] = vega.vega_script
    environment.globals["vega_version"] = vega.vega_version
    environment.globals["can_draw"] = vega.can_draw
    environment.globals["code_version"] = code_version
    environment.filters["chart_spec"] = chart_spec
    environment.filters["counted"] = count
    return environment


def render(template: str, **values: Any) -> str:
    """Fill a template. Every value is escaped."""
    return _templates().get_template(template).render(values)


def write_text_page(path: PathLike, template: str, **values: Any) -> None:
    """Write one self-contained page from a template that extends page.html."""
    with replacing(path) as file:
        file.write(render(template, **values).encode())


def write_page(path: PathLike, template: str, **values: Any) -> None:
    """The same for one with Vega's charts."""
    write_text_page(path, template, **values)
    vega.note_missing_charts()


def check_chart_path(path: PathLike) -> str:
    """The kind of chart file that `path` names. Call it before long work, to fail early."""
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in ("svg", "png", "html"):
        raise PlacingsError(f"{path}: a chart's file name must end in .svg, .png or .html.")
    vega.check_can_draw()
    return kind


def save_chart(chart: Chart, path: PathLike, title: str = "Chart") -> None:
    """Write `chart` as SVG, PNG or an offline page, by the ending of `path`."""
    kind = check_chart_path(path)
    if kind == "html":
        write_page(path, "chart.html", title=title, figure=chart)
        return
    with replacing(path) as file:
        file.write(vega.picture(chart_spec(chart), kind))
