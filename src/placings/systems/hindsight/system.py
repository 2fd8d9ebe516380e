"""hindsight's settings, and how its ratings are used once they are solved."""

import math
from dataclasses import dataclass
from typing import ClassVar

from placings.engine.pools import note_pools, note_weak_links
from placings.engine.settings import setting
from placings.engine.state import State
from placings.kernels import Records
from placings.log import MatchLog
from placings.systems.hindsight.engine import HindsightEngine
from placings.systems.hindsight.newton import NEWTON_FIELDS
from placings.systems.hindsight.steps import LEVEL_FIELDS, expect, update
from placings.systems.royale.model import RoyaleModel
from placings.systems.royale.system import Royale, learned

_ACTIVE_DAYS = 365  # a judgement: one who plays in a yearly event stays active


class _Model(RoyaleModel):
    online = False
    keeps_level = True

    def for_forecast(self, pool: Records, day: float, aged: bool) -> Records:
        """Active players count as they are listed, so that anybody can check a chance by hand."""
        pool = pool.copy()
        idle = day - pool["day"]
        active = idle <= _ACTIVE_DAYS
        if aged:
            pool["variance"][active] = self.aged(pool[active], idle[active])
        pool["day"][active] = math.nan  # which leaves the kernels nothing to age from
        return pool

    def review(self, state: State, log: MatchLog) -> None:
        super().review(state, log)
        note_pools(log)
        note_weak_links(log)


@dataclass(frozen=True, kw_only=True)
class Hindsight(Royale, model=_Model, engine=HindsightEngine):
    """The default: royale's model, with every rating revised in the light of all results.

    Ratings are in Elo points. A setting that is left as None is calibrated by `fit`.
    """

    # These settings differ from royale's in their meaning or their default: see docs/hindsight.md.
    # The defaults and ranges are judgements, made with the logs of docs/accuracy.md in view.
    # `lobby` stops short of 1, where a newcomer's skill would be certain.
    deviation: float | None = learned(
        250, "spread of the first players' skill", tune=(40, 700), above=0
    )
    form_days: float | None = learned(
        80, "days in which form fades to 1/e", tune=(5, 3000), above=0
    )
    lobby: float | None = learned(
        0.7, "correlation of a newcomer with their lobby", tune=(0, 0.95), least=0, most=0.95
    )
    mates: float | None = learned(
        0.5, "their share of their teammates' lead", tune=(0, 1.2), least=0
    )
    growth: float | None = learned(60, "a newcomer's passing deficit", tune=(0, 1000), least=0)
    growth_matches: float | None = setting(4, "matches in which it fades to 1/e", above=0)
    # Any other weight of the order, or a sharpness that adapts, would change what a point means.
    places: float | None = setting(1, "weight of the finishing order", least=0)
    adapt: ClassVar[float] = 0  # type: ignore[misc]

    key = "hindsight"
    team_fields = (*Royale.team_fields, *NEWTON_FIELDS)
    pool_fields = ("settled", *LEVEL_FIELDS)
    expect, update = expect, update

    def constants(self) -> dict[str, float]:
        """`practice` is the share of the remaining deficit that one match makes up."""
        return {"practice": -math.expm1(-1 / (self.growth_matches or 1))}
