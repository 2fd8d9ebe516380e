"""A site's files. Each is made when it is asked for, be it by a build or by a reader."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from placings.web.pages import render
from placings.web.site.context import SiteContext


class Page(NamedTuple):
    template: str
    values: dict[str, Any]


class Data(NamedTuple):
    """For `load` in site.js. It is written as a script, because a page on disk cannot fetch."""

    json: str

    @classmethod
    def of(cls, value: Any) -> "Data":
        return cls(json.dumps(value, separators=(",", ":")))


Content = Page | Data | str | bytes


class File(NamedTuple):
    path: str
    make: Callable[[], Content]
    in_sitemap: bool = True  # if it is a page


Files = Iterator[File]


def page(path: str, template: str, **values: Any) -> File:
    """One whose values are at hand."""
    return File(path, lambda: Page(f"site/{template}", values))


def moved(path: str, to: str, name: str) -> File:
    """An old address, which leads on to one that is given from the same folder."""
    return page(path, "former/moved.html", to=to, name=name)._replace(in_sitemap=False)


def gone(path: str, what: str) -> File:
    """An old address, which says what became of its page."""
    return page(path, "former/gone.html", what=what)._replace(in_sitemap=False)


def encoded(site: SiteContext, path: str, content: Content, visitor: Any = None) -> bytes:
    """What stands at `path`. Only the live site has a `visitor`, to whom it shows its forms."""
    if isinstance(content, Page):
        shared = {"site": site, "root": "../" * path.count("/"), "path": path, "visitor": visitor}
        content = render(content.template, **shared, **content.values)
    elif isinstance(content, Data):
        # Each file says which build it is from, so that a page never takes in another's.
        name = path.removeprefix("data/").removesuffix(".js")
        content = f'loaded("{name}","{site.version}",{content.json})\n'
    return content.encode() if isinstance(content, str) else content
