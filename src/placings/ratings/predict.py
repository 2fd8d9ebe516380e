"""Forecasts for teams that have not played yet: their chances and places."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from placings import checks
from placings.engine.replay import NOTHING, Columns, Trace
from placings.engine.state import State
from placings.errors import PlacingsError, note
from placings.forecast.chances import expected_places, top_chances
from placings.forecast.pairs import Forecast
from placings.kernels import Floats, Ints, read_only
from placings.log.runs import run_starts
from placings.ratings.names import named_rosters
from placings.ratings.rosters import Teams, as_row, check_home
from placings.ratings.snapshot import Snapshot

MOST_TEAMS = 2_000
_NO_EVENT = -(2**62) + 2**51 + 1  # a key that no day has, and no event in all likelihood


def forecast_lineups(
    snapshot: Snapshot, seated: tuple[State, Ints], seats: Ints, sizes: Ints, home: Floats
) -> Forecast:
    """The forecast of many possible matches: `seats` and team `sizes` have one row for each.

    `seated` is from `snapshot.seated`, and `seats` are indices into its pool.
    """
    engine, system, (matches, teams) = snapshot.engine, snapshot.engine.system, sizes.shape
    state, links = seated
    if engine.noise_model is None:
        raise PlacingsError(
            f"{system.key} gives no chances, so it cannot predict. Use royale, for instance."
        )
    if system.duels_only and seats.shape[1] > 2:
        raise PlacingsError(f"{system.key} is for two solo players only. Use royale or whr.")
    day = snapshot.as_of if snapshot.as_of is not None else state.day + (not state.timed)
    columns = Columns(
        team_start=read_only(np.arange(matches + 1) * teams, np.int64),
        row_start=read_only(run_starts(sizes.ravel()), np.int64),
        player=read_only(seats.ravel(), np.int32),
        day=read_only(np.full(matches, np.fmax(np.nan_to_num(day), state.day)), np.float64),
        event=read_only(np.full(matches, _NO_EVENT), np.int64),
        finish=read_only([], np.int32),
        home=read_only(home, np.float64),
    )
    trace = Trace.blank(teams=sizes.size)
    own = engine.own_arrays(state, None, links[seats.ravel()], seats.shape[1])
    workspace = engine.workspace(state, teams, seats.shape[1], own)
    engine.replay(state.pool, columns, workspace, trace)
    return engine.forecast_in(trace)


def forecast_alone(snapshot: Snapshot, seated: tuple[State, Ints]) -> Forecast:
    """What each seated player counts for as a solo, from a game against their double."""
    seats = np.arange(len(seated[0].pool)).repeat(2).reshape(-1, 2)
    both = forecast_lineups(snapshot, seated, seats, np.ones_like(seats), NOTHING)
    return Forecast(both.strength[::2], both.doubt[::2], both.noise[::2], both.model)


def forecast_match(
    snapshot: Snapshot, rosters: Sequence[Sequence[str]], home: int | None = None
) -> Forecast:
    """What the ratings expect of one match between `rosters`."""
    names = [name for roster in rosters for name in roster]
    sizes = np.array([[len(roster) for roster in rosters]])
    sides = check_home(home, len(rosters))
    return forecast_lineups(
        snapshot, snapshot.seated(names), np.arange(len(names))[None], sizes, sides
    )


def predict(snapshot: Snapshot, teams: Teams, home: int | None, top: int) -> pl.DataFrame:
    checks.whole("top", top, 1)
    rosters = named_rosters(snapshot, teams)
    if (size := len(rosters)) > MOST_TEAMS:
        raise PlacingsError(f"{size:,} teams are too many to predict. Give {MOST_TEAMS:,} at most.")
    expected = forecast_match(snapshot, rosters, home)
    if home is not None and "home" not in snapshot.engine.system.uses:
        note(f"{snapshot.engine.system.key} has no side advantage, so `home` changes nothing.")
    lobby = np.arange(size), np.zeros(size, int), np.full(size, size)
    return pl.DataFrame(
        {
            "team": [as_row(roster) for roster in rosters],
            "win": top_chances(expected, 1),
            "expected_rank": expected_places(expected, *lobby),
            f"top_{top}": top_chances(expected, top),
        }
    )
