"""Scoring rules, formats and fields: how often does the best team win?

`format.py` has the rules, and `comparison.py` plays them out on the teams of `fields/`. `tables/`
follows a real event through a format, and `outlook/` says how it stands and what may still happen.
"""

from placings.tournament.comparison import compare_formats
from placings.tournament.fields.field import Field
from placings.tournament.format import Format
from placings.tournament.tables.seasons import season_tables

__all__ = ["Field", "Format", "compare_formats", "season_tables"]
