"""Vega, which draws charts. It comes with vl-convert, which has no build for Windows on Arm."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

from markupsafe import Markup

from placings.cache_folder import cache_folder
from placings.errors import PlacingsError, note
from placings.files import replacing

_MISSING = (
    "Charts need the package vl-convert-python, which is not installed. Run `pip install "
    "vl-convert-python`. On Windows on Arm that takes an x64 Python, as there is no build for Arm."
)


@cache
def can_draw() -> bool:
    return find_spec("vl_convert") is not None


def check_can_draw() -> None:
    if not can_draw():
        raise PlacingsError(_MISSING)


def note_missing_charts() -> None:
    """For pages, which are worth having without their charts."""
    if not can_draw():
        note(f"The charts are left out. {_MISSING}")


@cache
def vega_version() -> str:
    return version("vl-convert-python") if can_draw() else "none"


def _bundle() -> str:
    """Bundling takes two seconds, so the result is kept beside the kernels."""
    import vl_convert

    folder = cache_folder()
    kept = folder and folder / f"vega-{vega_version()}.js"
    if kept and kept.is_file():
        return kept.read_bytes().decode()
    script = vl_convert.javascript_bundle()  # type: ignore[call-arg,unused-ignore]
    if kept:
        with suppress(PlacingsError), replacing(kept) as file:
            file.write(script.encode())
    return script


@cache
def vega_script() -> Markup:
    """Vega, Vega-Lite and vegaEmbed as one script that is safe inside a <script> element.

    Without vl-convert it is empty, and a page says so in the place of each chart.
    """
    script = _bundle() if can_draw() else ""
    return Markup(script.replace("</script", r"<\/script").replace("<!--", r"<\!--"))


def picture(spec: Mapping[str, Any], kind: str) -> bytes:
    """A Vega-Lite specification, drawn as "svg" or "png"."""
    import vl_convert

    if kind == "svg":
        return vl_convert.vegalite_to_svg(dict(spec)).encode()
    return vl_convert.vegalite_to_png(dict(spec), scale=2)
