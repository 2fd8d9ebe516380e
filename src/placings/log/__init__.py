"""The match log: immutable columns, checked once and sorted by time."""

from placings.log.match_log import MatchLog

__all__ = ["MatchLog"]
