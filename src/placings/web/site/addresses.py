"""The address at which a site stands, and the sitemap that tells search engines of its pages."""

from collections.abc import Iterable, Iterator
from urllib.parse import quote, urlsplit

from placings.errors import PlacingsError
from placings.web.pages import render

_SITEMAP = 50_000  # addresses in one file, by the protocol at sitemaps.org


def checked_url(url: str) -> str:
    """The address of the site's folder, with a slash at its end."""
    try:
        parts = urlsplit(url.strip())
    except (AttributeError, ValueError):
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise PlacingsError(
            f"{url!r} is not the address of a site. Write it like https://example.org/ratings."
        )
    path = quote(parts.path.removesuffix("/index.html").rstrip("/"), safe="/%~", errors="replace")
    return f"{parts.scheme}://{parts.netloc}{path}/"


def sitemaps(paths: Iterable[str], url: str) -> Iterator[tuple[str, str]]:
    """`sitemap.xml`, which is an index of further files if one cannot hold all pages."""
    pages = [url + path for path in sorted(paths)]
    parts = [pages[first : first + _SITEMAP] for first in range(0, len(pages), _SITEMAP)]
    names = [f"sitemap-{number + 1}.xml" for number in range(len(parts))] if parts[1:] else []
    for name, part in zip(names or ["sitemap.xml"], parts, strict=True):
        yield name, render("site/sitemap.xml", index=False, addresses=part)
    if names:
        index = [url + name for name in names]
        yield "sitemap.xml", render("site/sitemap.xml", index=True, addresses=index)
