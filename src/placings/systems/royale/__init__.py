"""royale: a Gaussian filter that learns from the log what kind of game it is rating.

`prior.py` says what is believed before a match, and `evidence.py` what the match then tells.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from placings.forecast.outlook import Model
from placings.kernels import Floats
from placings.systems.lobby import Records
from placings.systems.picks import PICK_FIELDS
from placings.systems.royale.evidence import update
from placings.systems.royale.prior import YEAR, expect
from placings.systems.settings import setting
from placings.systems.system import System


def _learned(usual: float, about: str, low: float, high: float, **limits: float) -> Any:
    return setting(usual, about, tune=(low, high), learned=True, **limits)


@dataclass(frozen=True, kw_only=True)
class Royale(System):
    """The default: it learns from the log what kind of game it is rating.

    Ratings are in Elo points. A setting that is left as None is calibrated by `fit`.
    """

    deviation: float | None = _learned(150, "spread of newcomers' skill", 25, 900, above=0)
    drift: float | None = _learned(40, "how far skill wanders in a year", 4, 400, least=0)
    churn: float | None = _learned(3, "how far it wanders with each match", 0.2, 45, least=0)
    form: float | None = _learned(60, "spread of passing form", 8, 450, least=0)
    form_days: float | None = _learned(40, "days in which form fades to 1/e", 0.5, 3000, above=0)
    lobby: float | None = _learned(0.6, "a newcomer's share of the lobby's level", 0, 1.2)
    mates: float | None = _learned(0.5, "and of their teammates' lead over it", 0, 1.2)
    growth: float | None = _learned(150, "what a newcomer gains with practice", 8, 1500, least=0)
    growth_matches: float | None = _learned(12, "matches that bring half of it", 0.4, 250, least=0)
    handicap: float | None = _learned(90, "taken off a newcomer in a settled pool", -400, 700)
    short: float | None = _learned(120, "cost of having half the largest team's size", -400, 700)
    home: float | None = _learned(50, "the side advantage", -300, 400)
    race: float | None = _learned(0.5, "1 for a race, 0 for an elimination", 0, 1, least=0, most=1)
    places: float | None = _learned(0.7, "weight of the finishing order", 0.1, 4, least=0)
    kills: float | None = _learned(0.06, "weight of a player's kills", 0.002, 2, least=0)
    damage: float | None = _learned(0.06, "weight of a player's damage", 0.002, 2, least=0)
    totals: float | None = _learned(0.5, "factor on those for a team's total", 0.01, 10, least=0)
    score: float | None = _learned(0.12, "weight of the score", 0.002, 5, least=0)
    margin: float | None = _learned(250, "worth of a typical lead in those", 50, 1200, least=0)
    adapt: float = setting(0.01, "how fast chances are sharpened or blunted", least=0)

    key = "royale"
    uses = ("weight", "home", "kills", "damage", "score")
    player_fields = ("form", "form_variance", "covariance", "promise")
    team_fields = ("variance", "lead", *PICK_FIELDS)
    seat_fields = ("new", "seen", "slope", "curve")
    pool_fields = (
        *("settled", "log_sharpness", "kills_spread", "damage_spread", "score_spread"),
        *("kills_matches", "damage_matches", "score_matches"),
    )
    _firmness = 6.0
    expect, update = expect, update

    def newcomer(self) -> tuple[float, float]:
        return math.nan, math.hypot(self._values["deviation"], self._values["form"])

    def _model(self) -> Model:
        # Real winners follow strength more closely than the blend that suits the whole order.
        race = self._values["race"] ** 2
        return Model(race=race, elimination=1 - race)

    def _aged(self, pool: Records, days: Floats) -> Floats:
        values = self._values
        faded = -np.expm1(-days / values["form_days"])
        form = values["form"] ** 2 * faded * (2 - faded)
        form += faded * (faded * pool["form_variance"] - 2 * pool["covariance"])
        return np.asarray(
            pool["variance"] + np.maximum(form, 0) + values["drift"] ** 2 * days / YEAR
        )
