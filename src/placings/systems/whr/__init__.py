"""Whole-History Rating. Inside this package ratings are log-odds: Elo points × ln 10 / 400."""

from placings.systems.whr.system import WHR

__all__ = ["WHR"]
