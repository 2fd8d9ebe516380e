"""Ratings, backtests and luck for battle royales, races and two-player games."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from placings.arena import Arena as Arena
    from placings.engine.settings import setting as setting
    from placings.errors import PlacingsError as PlacingsError
    from placings.evaluation.cohorts import Cohorts as Cohorts
    from placings.evaluation.comparison import Comparison as Comparison
    from placings.evaluation.comparison import compare as compare
    from placings.evaluation.tuning import tune as tune
    from placings.event_standings import standings as standings
    from placings.league.league import League as League
    from placings.log import MatchLog as MatchLog
    from placings.ratings.live import Live as Live
    from placings.ratings.ratings import Ratings as Ratings
    from placings.ratings.ratings import load as load
    from placings.ratings.system import System as System
    from placings.reading import read as read
    from placings.systems.column import Column as Column
    from placings.systems.elo import Elo as Elo
    from placings.systems.glicko import Glicko as Glicko
    from placings.systems.glicko2 import Glicko2 as Glicko2
    from placings.systems.plackett_luce import PlackettLuce as PlackettLuce
    from placings.systems.previous_rank import PreviousRank as PreviousRank
    from placings.systems.rif_elo import RifElo as RifElo
    from placings.systems.royale import Hindsight as Hindsight
    from placings.systems.royale import Royale as Royale
    from placings.systems.trueskill import TrueSkill as TrueSkill
    from placings.systems.whr import WHR as WHR
    from placings.tournament import Field as Field
    from placings.tournament import Format as Format
    from placings.tournament import compare_formats as compare_formats
    from placings.web.report import write_report as write_report
    from placings.web.site import build_site as build_site

# Names are imported on first use, so that `placings --help` needs neither numba nor Polars.
_HOMES = {
    "PlacingsError": "errors",
    "MatchLog": "log",
    "read": "reading",
    # By way of the registry, so that a stored system's name is known.
    "System": "systems.registry",
    "load": "systems.registry",
    "setting": "engine.settings",
    "Ratings": "ratings.ratings",
    "Live": "ratings.live",
    "Column": "systems.column",
    "Elo": "systems.elo",
    "Glicko": "systems.glicko",
    "Glicko2": "systems.glicko2",
    "Hindsight": "systems.royale",
    "PlackettLuce": "systems.plackett_luce",
    "PreviousRank": "systems.previous_rank",
    "RifElo": "systems.rif_elo",
    "Royale": "systems.royale",
    "TrueSkill": "systems.trueskill",
    "WHR": "systems.whr",
    "compare": "evaluation.comparison",
    "Comparison": "evaluation.comparison",
    "Cohorts": "evaluation.cohorts",
    "tune": "evaluation.tuning",
    "write_report": "web.report",
    "Arena": "arena",
    "Format": "tournament",
    "Field": "tournament",
    "compare_formats": "tournament",
    "standings": "event_standings",
    "League": "league.league",
    "build_site": "web.site",
}
if not TYPE_CHECKING:  # type checkers take the imports above, and cannot read a computed list
    __all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'placings' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"placings.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return list(_HOMES)
