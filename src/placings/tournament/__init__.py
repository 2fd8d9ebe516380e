"""Scoring rules, formats and fields: how often does the best team win?"""

from placings.tournament.comparison import compare_formats
from placings.tournament.field import Field
from placings.tournament.format import Format
from placings.tournament.real_table import standings

__all__ = ["Field", "Format", "compare_formats", "standings"]
