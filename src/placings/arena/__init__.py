"""The agent-based battle royale."""

from placings.arena.settings import Arena

__all__ = ["Arena"]
