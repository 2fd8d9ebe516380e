"""Back a league up, and restore it. Each is safe at any moment, or refuses."""

from placings.league.copies.backing_up import backup
from placings.league.copies.restoring import restore

__all__ = ["backup", "restore"]
