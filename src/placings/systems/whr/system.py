"""Whole-History Rating (Coulom, 2008), as in section 3 of Hao Tianyi's article, and for lobbies.

A player has a rating for each day played. The ratings are the maximum of a posterior in which

- A beats B with the chance 1/(1 + 10^((R_B − R_A)/400)), and a draw has the likelihood √(p_A p_B);
- between two days, a rating takes a normal step of variance `w2` × days;
- on their first day, a player draws `virtual_games` games against a rating of 0.

The rest are our choices, which leave that as it is for two solo players. A team is its members'
mean, and a lobby is Plackett-Luce. `weight` multiplies a match's log likelihood. A starting rating
is a normal prior on the player's first day, in place of the virtual games; it includes `offset`.

A deviation comes from the player's own block of the Hessian. That takes the opponents' ratings as
known, so it understates the doubt between groups that seldom meet. The whr package adds a little to
the Hessian, so its deviations are about 0.2 lower.
"""

import math
from dataclasses import dataclass

import numpy as np

from placings.engine import Model
from placings.engine.pools import note_pools
from placings.engine.settings import setting, sharpness_setting, stone_setting
from placings.engine.state import State
from placings.errors import note
from placings.kernels import Floats, Records
from placings.log import MatchLog
from placings.ratings.system import System
from placings.systems.glicko import Q
from placings.systems.whr.engine import WHREngine
from placings.systems.whr.forward import expect, update
from placings.systems.whr.lobbies import WORKINGS
from placings.systems.whr.timeline import LEAST_VARIANCE

_HAIR = 1e-9  # days: more than their rounding, so that a sum that should reach midnight does


class _Model(Model):
    online = live = False
    entry_setting = "offset"

    def aged(self, pool: Records, days: Floats) -> Floats:
        time_of_day = np.nan_to_num(pool["day"]) % 1
        midnights = np.floor(time_of_day + days + _HAIR)
        return np.asarray(pool["variance"] + self.system.w2 * midnights)

    def prepared(self, start: State) -> State:
        """Keep the starting ratings as priors, since `rating` and `variance` will change."""
        start.pool["centre"] = Q * (start.pool["rating"] - self.system.offset)
        start.pool["precision"] = 1 / np.maximum(Q**2 * start.pool["variance"], LEAST_VARIANCE)
        return start

    def review(self, state: State, log: MatchLog) -> None:
        super().review(state, log)
        if len(log):
            note_pools(log)
        if "home" in state.extra and state.extra["home"].any():
            note(f"whr puts the side advantage at {state.now['advantage'][0]:+.1f} points.")


@dataclass(frozen=True, kw_only=True)
class WHR(System, model=_Model, engine=WHREngine):
    """The likeliest rating of every player on every day played, given all results at once."""

    # `w2` is the renju list's. The rest are judgements: two virtual draws weigh as much as one win
    # and one loss, the tolerance is far below what a list shows, its limit is above the solver's
    # rounding, and the ranges lie widely around the defaults.
    w2: float = setting(19.3, "variance that a rating gains in a day", least=0, tune=(0.1, 1000))
    virtual_games: float = setting(
        2, "draws against a rating of 0 on a player's first day", least=0.001, tune=(0.2, 100)
    )
    offset: float = setting(0, "added to every rating")
    tolerance: float = setting(0.001, "stop when no rating moves by more", least=1e-7)
    stone: float = stone_setting()
    sharpness: float = sharpness_setting()

    key = "whr"
    uses = ("weight", "home", "stones")
    player_fields = ("centre", "precision")  # of a starting rating, as in `Prior`
    team_fields = WORKINGS
    pool_fields = ("advantage",)  # of the home side, in points
    expect, update = expect, update

    def newcomer(self) -> tuple[float, float]:
        """Each virtual game has the curvature ¼ in log-odds, which gives the deviation."""
        return self.offset, math.sqrt(4 / self.virtual_games) / Q
