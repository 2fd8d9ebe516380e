"""Ratings, backtests and luck for battle royales, races and two-player games."""

from importlib import import_module
from typing import Any

# Names are imported on first use, so that `placings --help` needs neither numba nor Polars.
_HOMES = {
    "PlacingsError": "errors",
    "MatchLog": "log",
    "read": "readers",
    "System": "systems.system",
    "Ratings": "systems.ratings",
    "Live": "systems.live",
    "load": "systems.saved",
    "Column": "systems.column",
    "Elo": "systems.elo",
    "Glicko": "systems.glicko",
    "Glicko2": "systems.glicko2",
    "PlackettLuce": "systems.plackett_luce",
    "PreviousRank": "systems.previous_rank",
    "RifElo": "systems.rif_elo",
    "Royale": "systems.royale",
    "TrueSkill": "systems.trueskill",
    "WHR": "systems.whr",
    "compare": "evaluation.comparison",
    "tune": "evaluation.tuning",
    "Cohorts": "evaluation.cohorts",
    "Arena": "arena",
    "Format": "tournament",
    "Field": "tournament",
    "compare_formats": "tournament",
    "standings": "tournament",
    "League": "league",
    "build_site": "web.site",
    "write_report": "web.report",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'placings' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"placings.{_HOMES[name]}"), name)
    return value
