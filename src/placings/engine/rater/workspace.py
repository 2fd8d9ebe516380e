"""Make what the compiled walk works on, and fix the walk to its types."""

import math
from typing import Any

import numpy as np

from placings.engine.lobby import TEAM
from placings.engine.model import Model
from placings.engine.replay import Columns, Trace, Workspace, compile_replay
from placings.forecast.draws import as_tallied
from placings.forecast.pairs import NoiseModel
from placings.kernels import Records, bound, record
from placings.log.statistics import STATISTICS


def workspace_for(model: Model, now: Records, teams: int, players: int) -> Workspace:
    """Room for matches of up to this many teams and players, with no `own` arrays yet."""
    system = model.system
    values = {name: value for name, value in model.values.items() if "[" not in name}
    values |= system.constants()
    noise = as_tallied(model.noise_model or NoiseModel(sharpness=math.nan))  # for counting draws
    values |= {"noise_sharpness": noise.sharpness, "noise_normal": noise.normal}
    values["_end"] = 0.0  # or numba would take a subclass's settings for those of its parent
    settings = np.array([tuple(values.values())], record([], values))

    seated = np.zeros(teams, record(TEAM, system.team_fields))
    seated["strength"] = math.nan

    # The statistics that the walk shows come first. The usual ones are there even if unused.
    shown = () if model.reads_matrix else model.statistics
    usual = () if model.reads_matrix else STATISTICS
    fields = list(dict.fromkeys([*shown, *usual, *system.seat_fields]))
    cells = np.full((players, len(fields)), math.nan)
    return Workspace(
        settings=settings,
        now=now,
        kept_now=now.copy(),
        teams=seated,
        ranked=seated.copy(),
        players=model.newcomers(players),
        stats=cells.view(record([], fields)).ravel(),
        stats_cells=cells if shown else np.empty((players, 0)),
        own=(),
    )


def bound_replay(model: Model, workspace: Workspace) -> Any:
    """The system's walk, compiled or loaded. It no longer checks the types of its arguments."""
    kind = type(model.system)
    replay = compile_replay(kind.expect, kind.update)
    log = Columns()
    return bound(replay, workspace.players, log, log.place, 0, 0, workspace, Trace.blank())
