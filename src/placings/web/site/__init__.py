"""The static rating site."""

from placings.web.site.build import build_site

__all__ = ["build_site"]
