"""A running league: one safe file of results, settings and corrections."""

from placings.league.league import League

__all__ = ["League"]
