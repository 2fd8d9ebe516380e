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
from placings.systems.royale.prior import PLAYER_FIELDS, SEAT_FIELDS, TEAM_FIELDS
from placings.systems.royale.steps import expect, update

Names = str | Sequence[str] | None
Numbers = float | str | Sequence[float] | None
_COLUMN_SETTINGS = ("stats", "played", "quit", "context", "group", "bots")
_LIST_COLUMNS = ("player", "rank", "rating", "deviation", "matches", "last_played")


def learned(default: float, about: str, *, tune: tuple[float, float], **limits: float) -> Any:
    """A setting that `fit` calibrates within the range `tune`, unless it is given."""
    return setting(default, about, tune=tune, learned=True, **limits)


def _each(per: str, default: float, about: str, **details: Any) -> Any:
    """A `learned` setting with a number for each column that the setting `per` names."""
    return per_column(per, learned(default, about, **details))


@dataclass(frozen=True, kw_only=True)
class Royale(System, model=RoyaleModel):
    """Online ratings: it learns from the log what kind of game it is rating.

    Ratings are in Elo points. A setting that is left as None is calibrated by `fit`.
    """

    # These defaults were chosen on the first halves of real logs: docs/accuracy.md names the logs,
    # and shows what each part earns. Calibration starts from the defaults. The ranges are
    # judgements, meant to suit any game, and a note says so if a setting stops at the end of one.
    deviation: float | None = learned(150, "spread of newcomers' skill", tune=(25, 900), above=0)
    drift: float | None = learned(40, "how far skill wanders in a year", tune=(4, 400), least=0)
    churn: float | None = learned(3, "how far it wanders with each match", tune=(0.2, 45), least=0)
    form: float | None = learned(60, "spread of passing form", tune=(8, 450), least=0)
    form_days: float | None = learned(
        40, "days in which form fades to 1/e", tune=(0.5, 3000), above=0
    )
    lobby: float | None = learned(0.6, "a newcomer's share of the lobby's level", tune=(0, 1.2))
    mates: float | None = learned(0.5, "and of their teammates' lead over it", tune=(0, 1.2))
    growth: float | None = learned(
        150, "what a newcomer gains with practice", tune=(8, 1500), least=0
    )
    growth_matches: float | None = learned(
        12, "matches that bring half of it", tune=(0.4, 250), least=0
    )
    handicap: float | None = learned(90, "taken off a newcomer in a settled pool", tune=(-400, 700))
    short: float | None = learned(
        120, "cost of having half the largest team's size", tune=(-400, 700)
    )
    home: float | None = learned(50, "the side advantage", tune=(-300, 400))
    # In a club that handicaps well, results cannot tell this from the spread of the players.
    stone: float = setting(100, "worth of a stone of handicap in Go, which is one rank", least=0)
    race: float | None = learned(
        0.5, "1 for a race, 0 for an elimination", tune=(0, 1), least=0, most=1
    )
    places: float | None = learned(0.7, "weight of the finishing order", tune=(0.1, 4), least=0)
    kills: float | None = learned(0.06, "weight of a player's kills", tune=(0.002, 2), least=0)
    damage: float | None = learned(0.06, "weight of a player's damage", tune=(0.002, 2), least=0)
    totals: float | None = learned(
        0.5, "factor on those for a team's total", tune=(0.01, 10), least=0
    )
    score: float | None = learned(0.12, "weight of the score", tune=(0.002, 5), least=0)
    margin: float | None = learned(
        250, "worth of a typical lead in those", tune=(50, 1200), least=0
    )
    adapt: float = setting(0.01, "how fast chances are sharpened or blunted", least=0)

    context: Names = column_setting("columns such as a mode: each player has an offset in each")
    group: Names = column_setting("columns such as a club or a car, whose members share a rating")
    stats: Names = column_setting("columns of numeric results, as further evidence")
    played: str | None = column_setting(
        "the column of minutes or of the share played", several=False
    )
    quit: str | None = column_setting("the column that is 1 for those who left", several=False)
    bots: str | None = column_setting(
        "the column of bots' levels: empty or 0 for people", several=False
    )

    # These defaults and ranges are judgements. A habit or a statistic, whose sign cannot be known
    # beforehand, starts at 0. An offset starts at about half a newcomer's spread, and lasts years.
    context_spread: Numbers = _each("context", 80, "spread of its offsets", tune=(3, 600), least=0)
    context_days: Numbers = _each(
        "context", 1500, "days in which they fade", tune=(20, 1e5), above=0
    )
    context_habit: Numbers = _each("context", 0, "worth of playing one often", tune=(-200, 300))
    group_spread: Numbers = _each("group", 80, "spread of its ratings", tune=(5, 900), least=0)
    group_days: Numbers = _each("group", 1500, "days in which they fade", tune=(20, 1e5), above=0)
    stats_weights: Numbers = _each("stats", 0, "signed weight of each statistic", tune=(-1.5, 1.5))
    played_power: Numbers = _each(
        "played", 1, "credit is the share to this power", tune=(0.2, 3), least=0
    )
    quit_cost: Numbers = _each(
        "quit", 300, "cost of a whole team's quitting", tune=(0, 1200), least=0
    )
    bots_weight: Numbers = _each(
        "bots", 0.1, "weight of results against them", tune=(0.01, 1), least=0, most=1
    )

    key = "royale"
    uses = ("weight", "home", "stones", *STATISTICS)
    player_fields = PLAYER_FIELDS
    team_fields: ClassVar[tuple[str, ...]] = (*TEAM_FIELDS, *LIKELIHOOD_FIELDS)
    seat_fields = SEAT_FIELDS
    pool_fields: ClassVar[tuple[str, ...]] = (
        "settled",  # the recent share of players who were not new
        "log_sharpness",  # the log of the factor that `adapt` puts on leads, for the chances
    )
    expect, update = expect, update

    def __post_init__(self) -> None:
        """Refuse a column that two settings name, or that means something else already."""
        super().__post_init__()
        named_by: dict[str, str] = {}
        for kind in _COLUMN_SETTINGS:
            for name in named_columns(self, kind):
                if name in _LIST_COLUMNS or (name in STATISTICS and kind != "stats"):
                    problem = "has a meaning of its own"
                elif name in named_by:
                    problem = f"is in `{named_by[name]}` too"
                else:
                    named_by[name] = kind
                    continue
                raise PlacingsError(
                    f"{self.key}: {kind}={name}, but that column {problem}. Name another."
                )

    def newcomer(self) -> tuple[float, float]:
        """A newcomer's rating depends on their first lobby, so `expect` sets it."""
        values = values_of(self)
        return math.nan, math.hypot(values["deviation"], values["form"])
