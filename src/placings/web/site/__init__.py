"""The rating site, in which a page is a function of the league.

`contents.py` lists every file, `pages/` makes each from the `SiteContext` of `context.py`, and
`tables/` works out what they show. `build.py` writes them all, by way of `folder.py`.
"""

from placings.web.site.build import build_site

__all__ = ["build_site"]
