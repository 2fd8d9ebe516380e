"""The model's settings, and royale, which is its filter."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from placings.engine.engine import Engine, Stage
from placings.engine.plackett_luce import LIKELIHOOD_FIELDS
from placings.engine.settings import (
    column_setting,
    named_columns,
    per_column,
    setting,
    stone_setting,
    switch_setting,
    values_of,
)
from placings.errors import PlacingsError
from placings.kernels import Floats
from placings.log.statistics import STATISTICS
from placings.ratings.system import System
from placings.systems.royale.model import RoyaleModel
from placings.systems.royale.newcomers import NEWCOMER_FIELDS, POOL_FIELDS
from placings.systems.royale.newton import NEWTON_FIELDS
from placings.systems.royale.prior import CENTRE, PLAYER_FIELDS, SEAT_FIELDS, TEAM_FIELDS, YEAR
from placings.systems.royale.steps import expect, update

Names = str | Sequence[str] | None
Numbers = float | str | Sequence[float] | None
_COLUMN_SETTINGS = ("stats", "played", "quit", "context", "group", "bots")
_LIST_COLUMNS = ("player", "rank", "rating", "deviation", "matches", "last_played")
PLACING = ("deviation", "intake", "lobby", "growth")  # how newcomers stand among the rest

# What `steady` rules out, since each makes a rating depend on when a match was played.
_CHANGES = ("drift", "churn", "form", "growth", "intake", "progress", "lobby", "mates")
# What it assumes unless told otherwise. The prior is so wide that it only keeps an unbeaten
# player's rating finite, and statistics are measured against recent matches, so they are left out.
_STEADY = {"deviation": 2000.0, "kills": 0.0, "damage": 0.0, "score": 0.0}


def learned(default: float, about: str, *, tune: tuple[float, float], **limits: float) -> Any:
    """A setting that `fit` calibrates within the range `tune`, unless it is given."""
    return setting(default, about, tune=tune, learned=True, **limits)


def _each(per: str, default: float, about: str, **details: Any) -> Any:
    """A `learned` setting with a number for each column that the setting `per` names."""
    return per_column(per, learned(default, about, **details))


def _later_counts_more(place: Floats) -> Floats:
    """A log's first matches, where all are new, are least like those to come. The mean is 1."""
    return 2 * place


class Filter(Engine):
    # `progress` and a slow `growth` can together inflate all ratings for next to no gain. So
    # `progress` and `growth_matches` are chosen in turn, and never together.
    stages: ClassVar[tuple[Stage, ...]] = (
        Stage(Engine, lambda name: name != "growth_matches", _later_counts_more),
        Stage(Engine, lambda name: name in ("growth_matches", *PLACING), _later_counts_more),
        Stage(Engine, lambda name: name in ("progress", "growth"), _later_counts_more),
    )


@dataclass(frozen=True, kw_only=True)
class Royale(System, model=RoyaleModel, engine=Filter):
    """Online ratings: it learns from the log what kind of game it is rating.

    Ratings are in Elo points. A setting that is left as None is calibrated by `fit`.
    """

    # Calibration starts from the defaults, which suit both the worlds and the real logs of
    # docs/reference/accuracy.md. The ranges are judgements, meant for any game.
    drift: float | None = learned(40, "how far skill wanders in a year", tune=(4, 400), least=0)
    churn: float | None = learned(3, "how far it wanders with each match", tune=(0.2, 45), least=0)
    form: float | None = learned(60, "spread of passing form", tune=(8, 450), least=0)
    form_days: float | None = learned(
        80, "days in which form fades to 1/e", tune=(2, 3000), above=0
    )
    steady: float = switch_setting("1 for players who never change, such as engines")

    # All that could be assumed about newcomers is 0 until a log shows it.
    start: float | None = setting(CENTRE, "where the first players start", learned=True)
    deviation: float | None = learned(250, "spread of newcomers' skill", tune=(25, 900), above=0)
    intake: float | None = learned(
        150, "how far their mean wanders while the pool is replaced", tune=(5, 3000), least=0
    )
    progress: float | None = learned(0, "how far it rises in that time", tune=(-1500, 1500))
    lobby: float | None = learned(
        0, "a newcomer's share of their lobby's lead", tune=(0, 1), least=0, most=1
    )
    mates: float | None = learned(
        0, "and of their teammates' lead over the lobby", tune=(0, 1), least=0, most=1
    )
    growth: float | None = learned(
        0, "what a newcomer gains with practice", tune=(0, 1000), least=0
    )
    growth_matches: float | None = learned(
        8, "matches that bring half of it", tune=(0.4, 250), least=0
    )

    short: float | None = learned(
        120, "cost of having half the largest team's size", tune=(-400, 700)
    )
    home: float | None = learned(50, "the side advantage", tune=(-300, 400))
    stone: float = stone_setting()
    race: float | None = learned(
        0.7, "1 for a race, 0 for an elimination", tune=(0, 1), least=0, most=1
    )
    # Calibrating this or `sharpness` would change what a point means.
    places: float = setting(1, "weight of the finishing order", least=0)
    kills: float | None = learned(0.06, "weight of a player's kills", tune=(0.002, 2), least=0)
    damage: float | None = learned(0.06, "weight of a player's damage", tune=(0.002, 2), least=0)
    totals: float | None = learned(
        0.5, "factor on those for a team's total", tune=(0.01, 10), least=0
    )
    score: float | None = learned(0.12, "weight of the score", tune=(0.002, 5), least=0)
    margin: float | None = learned(
        250, "worth of a typical lead in those", tune=(50, 1200), least=0
    )
    sharpness: float = setting(1, "factor on leads in the chances, never in the ratings", above=0)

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
    _gone: ClassVar[Mapping[str, str]] = {
        "handicap": "Leave it out: where newcomers start is learned, as fast as `intake` allows. "
        "Go's handicap is a column of the log.",
        "adapt": "Leave it out, or give `sharpness` to make all chances bolder or more timid.",
    }
    player_fields = (*PLAYER_FIELDS, *NEWCOMER_FIELDS)
    team_fields = (*TEAM_FIELDS, *LIKELIHOOD_FIELDS, *NEWTON_FIELDS)
    seat_fields = SEAT_FIELDS
    pool_fields = POOL_FIELDS
    expect, update = expect, update

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_columns()
        if self.steady:
            self._hold_steady()

    def _hold_steady(self) -> None:
        """Fill in every setting, since calibration too would depend on the order of matches."""
        for name in _CHANGES:
            if getattr(self, name):
                raise PlacingsError(
                    f"{self.key}: with steady=1 nothing changes, so {name} must be 0. Leave it out."
                )
        for name, value in (values_of(self) | dict.fromkeys(_CHANGES, 0.0) | _STEADY).items():
            if getattr(self, name, value) is None:
                object.__setattr__(self, name, value)

    def _check_columns(self) -> None:
        """Refuse a column that two settings name, or that means something else already."""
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

    def constants(self) -> dict[str, float]:
        """What ageing needs, which the kernels would otherwise work out for every player."""
        values = values_of(self)
        return {
            "churn_variance": values["churn"] ** 2,
            "daily_variance": values["drift"] ** 2 / YEAR,
            "daily_fading": -1 / values["form_days"],
            "form_variance": values["form"] ** 2,
        }

    def newcomer(self) -> tuple[float, float]:
        """A newcomer's rating depends on their first lobby, so `expect` sets it."""
        values = values_of(self)
        return math.nan, math.hypot(values["deviation"], values["form"])
