"""The pages that `placings site` would write, and their styles and scripts."""

import asyncio
import gzip
from functools import cache
from pathlib import PurePosixPath

from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response

from placings.web.app.views.pages import site_file
from placings.web.app.visit import Visit
from placings.web.site.assets import ASSETS
from placings.web.site.assets import asset as asset_text
from placings.web.vega import vega_script

_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".csv": "text/csv",
    ".txt": "text/plain",
}
_TEMPLATES = {name: f"site/assets/{name}" for name in ASSETS}
_TEMPLATES |= {name: f"app/assets/{name}" for name in ("app.css", "forms.js")}
_FOR_GOOD = {"Cache-Control": "max-age=31536000, immutable"}  # an asset's address has its version
_PACKED = {"Content-Encoding": "gzip"}
_LONGEST_QUERY = 100
_NOT_HERE = "There is no such page. Its results may have been voided or corrected since."


async def file(visit: Visit) -> Response:
    path, asked = visit.request.path_params["path"], visit.request.query_params
    if not path or path.endswith("/"):
        path += "index.html"
    query = asked.get("q", "")[:_LONGEST_QUERY]
    served = await visit.club.site.ask(
        site_file, path, query, visit.visitor, _takes_gzip(visit), version=asked.get("v")
    )
    if served is None:
        raise HTTPException(404, _NOT_HERE)
    if served.moved_to:
        return RedirectResponse(served.moved_to)
    headers = _PACKED if served.is_packed else None
    return Response(served.body, headers=headers, media_type=_TYPES[PurePosixPath(path).suffix])


async def asset(visit: Visit) -> Response:
    path = PurePosixPath(visit.request.scope["path"])
    if path.name not in (*_TEMPLATES, "vega.js"):
        raise HTTPException(404, _NOT_HERE)
    pack = _takes_gzip(visit)
    content = await asyncio.to_thread(_asset, path.name, pack)
    headers = _FOR_GOOD | {"Vary": "Accept-Encoding"} | (_PACKED if pack else {})
    return Response(content, headers=headers, media_type=_TYPES[path.suffix])


@cache
def _asset(name: str, pack: bool) -> bytes:
    text = vega_script() if name == "vega.js" else asset_text(_TEMPLATES[name])
    return gzip.compress(text.encode()) if pack else text.encode()


def _takes_gzip(visit: Visit) -> bool:
    return "gzip" in visit.request.headers.get("accept-encoding", "")
