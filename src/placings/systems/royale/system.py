"""royale's settings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from placings.engine.plackett_luce import LIKELIHOOD_FIELDS
from placings.engine.settings import column_setting, named_columns, per_column, setting, values_of
from placings.errors import PlacingsError
from placings.log.statistics import STATISTICS
from placings.ratings.system import System
from placings.systems.royale.model import RoyaleModel
from placings.systems.royale.prior import SEAT_FIELDS
from placings.systems.royale.steps import expect, update

Names = str | Sequence[str] | None
Numbers = float | str | Sequence[float] | None
_BEFORE, _AFTER = ("context", "group", "bots"), ("stats", "played", "quit")  # a match
_TAKEN = ("player", "rank", "rating", "deviation", "matches", "last_played")  # by the list


def learned(default: float, about: str, low: float, high: float, **limits: float) -> Any:
    return setting(default, about, tune=(low, high), learned=True, **limits)


def _each(per: str, default: float, about: str, low: float, high: float, **limits: float) -> Any:
    return per_column(per, learned(default, about, low, high, **limits))


@dataclass(frozen=True, kw_only=True)
class Royale(System, model=RoyaleModel):
    """Online ratings: it learns from the log what kind of game it is rating.

    Ratings are in Elo points. A setting that is left as None is calibrated by `fit`.
    """

    deviation: float | None = learned(150, "spread of newcomers' skill", 25, 900, above=0)
    drift: float | None = learned(40, "how far skill wanders in a year", 4, 400, least=0)
    churn: float | None = learned(3, "how far it wanders with each match", 0.2, 45, least=0)
    form: float | None = learned(60, "spread of passing form", 8, 450, least=0)
    form_days: float | None = learned(40, "days in which form fades to 1/e", 0.5, 3000, above=0)
    lobby: float | None = learned(0.6, "a newcomer's share of the lobby's level", 0, 1.2)
    mates: float | None = learned(0.5, "and of their teammates' lead over it", 0, 1.2)
    growth: float | None = learned(150, "what a newcomer gains with practice", 8, 1500, least=0)
    growth_matches: float | None = learned(12, "matches that bring half of it", 0.4, 250, least=0)
    handicap: float | None = learned(90, "taken off a newcomer in a settled pool", -400, 700)
    short: float | None = learned(120, "cost of having half the largest team's size", -400, 700)
    home: float | None = learned(50, "the side advantage", -300, 400)
    race: float | None = learned(0.5, "1 for a race, 0 for an elimination", 0, 1, least=0, most=1)
    places: float | None = learned(0.7, "weight of the finishing order", 0.1, 4, least=0)
    kills: float | None = learned(0.06, "weight of a player's kills", 0.002, 2, least=0)
    damage: float | None = learned(0.06, "weight of a player's damage", 0.002, 2, least=0)
    totals: float | None = learned(0.5, "factor on those for a team's total", 0.01, 10, least=0)
    score: float | None = learned(0.12, "weight of the score", 0.002, 5, least=0)
    margin: float | None = learned(250, "worth of a typical lead in those", 50, 1200, least=0)
    adapt: float = setting(0.01, "how fast chances are sharpened or blunted", least=0)

    context: Names = column_setting("columns such as a mode: each player has an offset in each")
    group: Names = column_setting("columns such as a club or a car, whose members share a rating")
    stats: Names = column_setting("columns of numeric results, as further evidence")
    played: str | None = column_setting("the column of minutes or of the share played", False)
    quit: str | None = column_setting("the column that is 1 for those who left", False)
    bots: str | None = column_setting("the column of bots' levels: empty or 0 for people", False)
    context_spread: Numbers = _each("context", 80, "spread of its offsets", 3, 600, least=0)
    context_days: Numbers = _each("context", 1500, "days in which they fade", 20, 1e5, above=0)
    context_habit: Numbers = _each("context", 0, "worth of playing one often", -200, 300)
    group_spread: Numbers = _each("group", 80, "spread of its ratings", 5, 900, least=0)
    group_days: Numbers = _each("group", 1500, "days in which they fade", 20, 1e5, above=0)
    stats_weights: Numbers = _each("stats", 0, "signed weight of each statistic", -1.5, 1.5)
    played_power: Numbers = _each("played", 1, "credit is the share to this power", 0.2, 3, least=0)
    quit_cost: Numbers = _each("quit", 300, "cost of a whole team's quitting", 0, 1200, least=0)
    bots_weight: Numbers = _each(
        "bots", 0.1, "weight of results against them", 0.01, 1, least=0, most=1
    )

    key = "royale"
    uses = ("weight", "home", *STATISTICS)
    player_fields = ("form", "form_variance", "covariance", "promise")
    team_fields: ClassVar[tuple[str, ...]] = ("variance", "each", "stayed", *LIKELIHOOD_FIELDS)
    seat_fields = SEAT_FIELDS
    pool_fields: ClassVar[tuple[str, ...]] = ("settled", "log_sharpness")
    expect, update = expect, update

    def __post_init__(self) -> None:
        super().__post_init__()
        seen: dict[str, str] = {}
        for kind in (*_AFTER, *_BEFORE):
            for name in named_columns(self, kind):
                problem = f"is in `{seen[name]}` too" if name in seen else None
                if name in _TAKEN or (name in STATISTICS and kind != "stats"):
                    problem = "has a meaning of its own"
                if problem:
                    raise PlacingsError(
                        f"{self.key}: {kind}={name}, but that column {problem}. Name another."
                    )
                seen[name] = kind

    def newcomer(self) -> tuple[float, float]:
        values = values_of(self)
        return math.nan, math.hypot(values["deviation"], values["form"])
