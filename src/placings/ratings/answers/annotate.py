"""Write ratings back beside a user's own rows."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from placings.engine import Model, model_of
from placings.engine.engine import forecast_in
from placings.engine.periods import periods_in
from placings.engine.replay import Trace
from placings.errors import PlacingsError, note
from placings.forecast.draws import draws_in, has_draws
from placings.forecast.wins import win_chances
from placings.kernels import Floats, read_only
from placings.log import MatchLog
from placings.readers.diagnostics import Diagnostics
from placings.readers.options import Options
from placings.readers.origins import Origins, read_origins

Tracer = Callable[[MatchLog, Trace], tuple[Any, MatchLog, Trace]]  # as `trace_ahead`


def annotate_frame(model: Model, frame: Any, tracer: Tracer, options: Mapping[str, Any]) -> Any:
    """`frame` with the new columns, as a frame of the same library."""
    is_pandas = hasattr(frame, "iloc")
    if not (isinstance(frame, pl.DataFrame) or is_pandas):
        raise PlacingsError(
            f"annotate takes a Polars or pandas frame, not a {type(frame).__name__}. "
            "For a file, use `placings rate FILE --annotate`."
        )
    chosen = Options.of(**{"keep_numbers": False, **options})
    chosen = replace(chosen, keep=(*chosen.keep, *model.extra_columns))
    no_league_files: Any = None
    origins = read_origins(frame, chosen, Diagnostics(), no_league_files)
    added = added_columns(origins, tracer)
    if is_pandas:
        return frame.assign(**{column.name: column.to_numpy() for column in added})
    return frame.hstack(added)


def added_columns(origins: Origins, tracer: Tracer) -> pl.DataFrame:
    """The new columns, with a row for each of the user's. One that was left out gets nulls."""
    values = _for_each_row_of_the_log(origins.log, tracer)
    added: list[pl.Series] = []
    # Where a row of the user's holds several players, each header that names one gets its own set.
    for header in (None, *origins.table.columns):
        log_rows = np.flatnonzero(origins.column.eq_missing(header).to_numpy())
        if not len(log_rows):
            continue
        source = np.full(origins.table.height, -1)
        source[origins.row[log_rows]] = log_rows
        if np.count_nonzero(source >= 0) < len(log_rows):
            cell = f"cell of {header!r}" if header else "cell"
            raise PlacingsError(
                f"One {cell} holds several players or matches, so their ratings have no place. "
                "Give each a row, as `placings check --tidy` does."
            )
        part = values.select(pl.all().gather(pl.Series(source).replace(-1, None)))
        added += part.select(pl.all().name.prefix(f"{header}_" if header else "")).get_columns()
    # Unlike the other names, `draw` is one that tables of results often have for themselves.
    if "draw" in origins.table and any(column.name == "draw" for column in added):
        note("There is a column 'draw' already, so the chance of a draw is in 'draw_chance'.")
        added = [each.alias("draw_chance") if each.name == "draw" else each for each in added]
    if taken := [column.name for column in added if column.name in origins.table]:
        raise PlacingsError(f"There is a column {taken[0]!r} already. Rename or drop it first.")
    return pl.DataFrame(added)


def _for_each_row_of_the_log(log: MatchLog, tracer: Tracer) -> pl.DataFrame:
    rows = len(log.player)
    system, log, trace = tracer(log, Trace.blank(log.teams.height, rows, rows))
    model = model_of(system)
    team_of_row = log.team_of_row()
    columns = {
        "rating_before": trace.before["rating"],
        "deviation_before": np.sqrt(trace.before["variance"]),
        "rating_after": trace.after["rating"],
        **{name: chance[team_of_row] for name, chance in _chances(model, log, trace).items()},
    }
    return pl.DataFrame(columns).fill_nan(None)


def _chances(model: Model, log: MatchLog, trace: Trace) -> dict[str, Floats]:
    """`win` for each team; and `draw`, if the log has draws between two sides."""
    if model.noise_model is None:
        return {"win": np.full(log.teams.height, np.nan)}
    forecast = forecast_in(trace, model)
    win = np.empty(log.teams.height)
    for matches, system in periods_in(model.system, log):  # how winners are picked is a setting too
        team_start = log.team_start[matches.start : matches.stop + 1]
        teams = slice(team_start[0], team_start[-1])
        then = forecast_in(trace._replace(teams=trace.teams[:, teams]), model_of(system))
        win[teams] = win_chances(then, read_only(team_start - teams.start, np.int64))
    if not has_draws(log):
        return {"win": win}
    draw = draws_in(log, forecast, weighted="weight" in model.system.uses)
    return {"win": win * (1 - np.nan_to_num(draw)), "draw": draw}
