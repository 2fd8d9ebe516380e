"""hindsight, and how its ratings are used once they are solved."""

import math
from dataclasses import dataclass

from placings.engine.pools import note_pools, note_weak_links
from placings.engine.state import State
from placings.kernels import Records
from placings.log import MatchLog
from placings.systems.royale.model import RoyaleModel
from placings.systems.royale.smoother.engine import HindsightEngine
from placings.systems.royale.smoother.solver import shift_solution
from placings.systems.royale.system import Royale

_ACTIVE_DAYS = 365  # a judgement: one who plays in a yearly event stays active


class _Model(RoyaleModel):
    online = False

    def for_forecast(self, pool: Records, day: float, aged: bool) -> Records:
        """Active players count as they are listed, so that anybody can check a chance by hand."""
        pool = pool.copy()
        idle = day - pool["day"]
        active = (idle <= _ACTIVE_DAYS) & (pool["variance"] > 0)  # an anchor never ages
        if aged:
            pool["variance"][active] = self.aged(pool[active], idle[active])
        pool["day"][active] = math.nan  # which leaves the kernels nothing to age from
        return pool

    def shift(self, state: State, points: float) -> None:
        super().shift(state, points)
        shift_solution(state, points)

    def review(self, state: State, log: MatchLog) -> None:
        super().review(state, log)
        note_pools(log)
        note_weak_links(log)


@dataclass(frozen=True, kw_only=True)
class Hindsight(Royale, model=_Model, engine=HindsightEngine):
    """The default: royale's model, with every rating revised in the light of all results.

    Ratings are in Elo points. A setting that is left as None is calibrated by `fit`.
    """

    key = "hindsight"
