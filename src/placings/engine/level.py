"""The level of a list. Results tell only of differences, so no loss can choose it."""

from placings.engine.engine import Engine, engine_of
from placings.engine.offsets import with_bots_anonymous
from placings.engine.periods import without_schedule
from placings.engine.settings import with_values
from placings.engine.spec import Kind
from placings.engine.state import State
from placings.log import MatchLog


def centred(engine: Engine, state: State, mean: float) -> tuple[Engine, float]:
    """The engine under which the list in `state` would have had this mean, and its rise in points.

    The system must have a `level_setting`, and `state` must not stem from starting ratings.
    """
    model, ratings = engine.model, state.without_anonymous().pool["rating"]
    assert model.level_setting
    rise = round(mean - float(ratings.mean())) if len(ratings) else 0
    level = {model.level_setting: model.values[model.level_setting] + rise}
    return engine_of(with_values(engine.system, level)), rise


def with_list_centred(system: Kind, log: MatchLog) -> Kind:
    """`system` at the level at which `log` leads to a list around the system's centre."""
    engine = engine_of(system)
    log = with_bots_anonymous(without_schedule(log), engine.model.offset_columns)
    engine, _ = centred(engine, engine.advance(engine.start(), log), engine.model.centre)
    centred_system: Kind = engine.system
    return centred_system
