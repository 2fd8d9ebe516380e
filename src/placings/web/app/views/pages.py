"""The files of the site, and the pages of the forms in the same frame."""

import gzip
from typing import Any, NamedTuple

from placings.web.app.live.edition import Edition
from placings.web.app.visitor import Visitor
from placings.web.site.contents import file_at
from placings.web.site.context import SiteContext, records
from placings.web.site.files import Content, Page, encoded
from placings.web.site.pages.lists import search_page, shown

_STARTERS = 100  # players with starting ratings, whom an empty league's page lists
_WORTH_PACKING = 2_000  # bytes


class Served(NamedTuple):
    body: bytes = b""
    is_packed: bool = False  # with gzip
    moved_to: str | None = None


def site_file(
    edition: Edition, path: str, query: str, visitor: Visitor, pack: bool
) -> Served | None:
    """What `placings site` would write at `path`; None if nothing."""
    if (content := _content(edition, path, query)) is None:
        return None
    if isinstance(content, Page) and content.template == "site/former/moved.html":
        return Served(moved_to=content.values["to"])
    body = encoded(edition.site, path, content, visitor)
    if pack and len(body) > _WORTH_PACKING:
        return Served(gzip.compress(body, compresslevel=1), is_packed=True)
    return Served(body)


def form_page(
    edition: Edition, path: str, template: str, visitor: Visitor, values: dict[str, Any]
) -> bytes:
    return encoded(edition.site, path, Page(f"app/{template}", values), visitor)


def _content(edition: Edition, path: str, query: str) -> Content | None:
    site = edition.site
    if not len(site.log) and not path.startswith(("assets/", "published/", "data/list-")):
        return _welcome(site) if path.endswith(".html") else None
    if path == "index.html" and query.strip():
        return search_page(site, query)
    file = file_at(site, path)
    return file and file.make()


def _welcome(site: SiteContext) -> Page:
    """Every page of a league with no results."""
    starters = records(shown(site, site.current).head(_STARTERS)) if site.people.height else ()
    return Page("app/welcome.html", {"starters": list(starters)})
