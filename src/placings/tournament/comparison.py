"""Put formats side by side on one field."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from placings import checks
from placings.arena import Arena
from placings.arena.estimates import games_to_reach, mean_error, share_error
from placings.errors import PlacingsError, note
from placings.files import PathLike
from placings.jobs import workers
from placings.kernels import Floats
from placings.tournament.bracket import entries, uses_seeds
from placings.tournament.fields.field import (
    Field,
    entrants_for,
    periods_of,
    scorelines_for,
    team_names,
)
from placings.tournament.format import Format, as_format, sized, stages_of
from placings.tournament.keys import MAX_TEAMS
from placings.tournament.runs import MAX_RUNS, Entrants, Plan, Played, play_runs
from placings.tournament.scoreboard import new_scoreboard

HORIZONS = (20, 100, 500)  # games to play, in turn, in search of a certainty
PERIOD_RUNS = 20_000  # at most; enough for their noise to be less than that among periods


class Trial(NamedTuple):
    """One format, with one value of the rule that is swept, played many times."""

    label: dict[str, Any]
    format: Format
    teams: int
    top: int
    played: Played
    leads: Any  # with a certainty, how often the best leads after each game of a long last stage
    periods: dict[str, Any]  # `best_wins` again, on a field fitted to each period of the log

    @property
    def best_wins(self) -> Any:
        """For each run, whether the best team took the title."""
        return self.played.outcomes["champion_rank"] == 0


def period_gaps(one: Trial, other: Trial) -> list[Any]:
    """For each period of the log, and each run, how much more the best team won under `one`."""
    return [1.0 * wins - other.periods[span] for span, wins in one.periods.items()]


def field_error(one: Trial, other: Trial) -> float:
    """How much the gap between two trials differs among periods, beyond simulation noise."""
    if not one.periods:
        return math.nan
    gaps = np.array(period_gaps(one, other))
    noise = np.nan_to_num(mean_error(gaps.T) ** 2).mean()
    return math.sqrt(max(gaps.mean(axis=1).var(ddof=1) - noise, 0))


@dataclass(frozen=True, eq=False, repr=False)
class FormatComparison:
    """What `compare_formats` found. A column that ends in `_se` is a standard error.

    Attributes:
        field: The teams that the formats were tried on.
        runs: How many times each was played.
        seed: The seed of those runs.
        certainty: The one that `games_needed` is for, if any was asked.
    """

    field: Field
    runs: int
    seed: int
    certainty: float | None
    _trials: tuple[Trial, ...]

    def __repr__(self) -> str:
        return repr(self.table())

    def table(self) -> pl.DataFrame:
        """A row for each format, and for each value of a sweep.

        `games` is the mean length, and `best_wins` how often the best team takes the title. `gain`
        is that less the first row's; on a log's field, `gain_field_se` is how much it differs among
        the log's periods. `spearman` compares the final table with the true order. `top_qualify` is
        the share of the best `top` teams that finish in the first `top`, and `all_qualify` how
        often all of them do.
        """
        rows = []
        for trial in self._trials:
            games, qualified = trial.played.outcomes["games"], trial.played.outcomes["qualified"]
            measures = {
                "games": games,
                "best_wins": trial.best_wins,
                "spearman": trial.played.outcomes["spearman"],
                "top_qualify": qualified / trial.top,
                "all_qualify": qualified == trial.top,
                "gain": trial.best_wins.astype(float) - self._trials[0].best_wins,
            }
            row = trial.label | {name: values.mean() for name, values in measures.items()}
            row |= {"teams": trial.teams, "top": trial.top}
            spread = np.quantile(games, [0, 0.1, 0.9, 1], method="inverted_cdf").tolist()
            row |= zip(("games_min", "games_p10", "games_p90", "games_max"), spread, strict=True)
            row |= {f"{name}_se": mean_error(values) for name, values in measures.items()}
            if trial.periods:
                row["gain_field_se"] = field_error(trial, self._trials[0])
            if self.certainty:
                needed = games_to_reach(trial.leads, self.certainty, self.runs)
                row["games_needed"], row["games_needed_se"] = needed
            rows.append(row)
        table = pl.DataFrame(rows, infer_schema_length=None).fill_nan(None)
        return table.with_columns(
            pl.col("^games_needed$").cast(pl.Int64), pl.col("^games_needed_se$").cast(pl.Float64)
        )

    def titles(self) -> pl.DataFrame:
        """Each team's chance of the title. Teams that change from run to run go by `true_rank`."""
        names, tables = team_names(self.field), []
        for trial in self._trials:
            champions = trial.played.outcomes["champion" if names else "champion_rank"]
            teams = {"team": names} if names else {"true_rank": np.arange(1, trial.teams + 1)}
            chances = np.bincount(champions, minlength=trial.teams) / self.runs
            tables.append(self._shares(trial, teams, "title", chances))
        return pl.concat(tables)

    def periods(self) -> pl.DataFrame:
        """`best_wins` and `gain` again, on a field fitted to each period of the log alone."""
        rows = []
        for trial in self._trials:
            for period, wins in trial.periods.items():
                measures = {"best_wins": wins, "gain": 1.0 * wins - self._trials[0].periods[period]}
                row = trial.label | {"period": period}
                row |= {name: values.mean() for name, values in measures.items()}
                rows.append(row | {f"{name}_se": mean_error(v) for name, v in measures.items()})
        if not rows:
            raise PlacingsError(
                "Periods are tried for two or more formats, on a log of eight or more matches."
            )
        return pl.DataFrame(rows).fill_nan(None)

    def lengths(self) -> pl.DataFrame:
        """How often each format takes each number of games."""
        tables = []
        for trial in self._trials:
            games, runs = np.unique(trial.played.outcomes["games"].astype(int), return_counts=True)
            tables.append(self._shares(trial, {"length": games}, "share", runs / self.runs))
        return pl.concat(tables)

    def leads(self) -> pl.DataFrame:
        """How often the best team leads after each game, as far as `certainty` took the search."""
        if self.certainty is None:
            raise PlacingsError("Leads are only counted for a certainty. Give one, like 0.5.")
        return pl.concat(
            self._shares(each, {"games": np.arange(len(each.leads)) + 1}, "best_leads", each.leads)
            for each in self._trials
        )

    def _shares(self, trial: Trial, by: dict[str, Any], name: str, shares: Floats) -> pl.DataFrame:
        columns = {name: shares, f"{name}_se": share_error(shares, self.runs)}
        return pl.DataFrame(trial.label | by | columns)


def compare_formats(
    formats: Format | PathLike | Iterable[Format | PathLike],
    field: Field | None = None,
    *,
    runs: int = 10_000,
    seed: int = 0,
    games: int | None = None,
    top: int | None = None,
    certainty: float | None = None,
    sweep: Mapping[str, Sequence[float]] | None = None,
    threads: int | None = None,
    cluster: str | None = None,
) -> FormatComparison:
    """Play each format many times on one field, and see how often the best team wins.

    Args:
        formats: One or more, each a `Format`, a preset's name or the path of a TOML file.
        field: The teams. By default `Field(Arena())`.
        runs: How many times to play each format. Four times as many halve a standard error.
        seed: The same seed gives the same result, wherever it runs.
        games: In place of each format's number of games, in every stage.
        top: The k of "the best k qualify". By default the size of the final, or 3 with no stages.
        certainty: Find how many games the best team needs to lead this often, such as 0.5.
        sweep: One rule with the values to try, such as `{"kill_points": [0, 1, 2]}`.
        threads: How many to use. By default one for each core.
        cluster: The address of a Dask scheduler, to run there instead.
    """
    runs = checks.whole("runs", runs, 1, MAX_RUNS)
    seed = checks.seed(seed)
    top = None if top is None else checks.whole("top", top, 1, MAX_TEAMS)
    certainty = None if certainty is None else checks.certainty(certainty)
    field = field if isinstance(field, Field) else Field(Arena() if field is None else field)
    labels, formats = zip(*variants(formats, games, sweep), strict=True)
    if names := team_names(field):
        formats = tuple(sized(format, len(names)) for format in formats)
    fields, remarks = zip(*(entrants_for(field, format) for format in formats), strict=True)
    for remark in dict.fromkeys(chain(*remarks)):
        note(remark)
    plans = [
        _plan(format, entrants.teams, top)._replace(scorelines=scorelines_for(field, format))
        for format, entrants in zip(formats, fields, strict=True)
    ]
    for format in formats if certainty else ():
        if stages_of(format)[-1].round_robin:
            raise PlacingsError(
                f"{format.name} ends in a round robin, which has no leader after each game. "
                "In place of a certainty, sweep its games."
            )
    if certainty and not all(stages_of(format)[-1].fixed for format in formats):
        note("games_needed is for a fixed series: it leaves the match point out.")
    trials = []
    with workers(threads, cluster) as executor:
        for label, format, entrants, plan in zip(labels, formats, fields, plans, strict=True):
            played = play_runs(entrants, plan, runs, seed, format.name, executor)
            leads = _leads(format, entrants, certainty, runs, seed, executor) if certainty else None
            periods = {}
            others = periods_of(field, format, entrants.teams) if len(formats) > 1 else {}
            for own_seed, (span, teams) in enumerate(others.items(), seed + 1):
                again = play_runs(teams, plan, min(runs, PERIOD_RUNS), own_seed, span, executor)
                periods[span] = again.outcomes["champion_rank"] == 0
            trials.append(Trial(label, format, entrants.teams, plan.top, played, leads, periods))
    return FormatComparison(field, runs, seed, certainty, tuple(trials))


def trials_of(result: FormatComparison) -> tuple[Trial, ...]:
    return result._trials


def swept_rule(result: FormatComparison) -> str | None:
    """The column that holds the values of a sweep."""
    return next(iter(result._trials[0].label.keys() - {"format"}), None)


def variants(
    given: Any, games: int | None, sweep: Mapping[str, Sequence[float]] | None
) -> list[tuple[dict[str, Any], Format]]:
    """Each format with each value of the swept rule, and the columns that tell them apart."""
    single = isinstance(given, Format | str | os.PathLike)
    formats = [*map(as_format, [given] if single else checks.listed("formats", given, "['algs']"))]
    if not formats:
        raise PlacingsError(
            f"There is no format to try. Give one of {', '.join(Format.presets())}."
        )
    if games is not None:
        formats = [format.changed({"games": games}) for format in formats]
    seen: Counter[str] = Counter()
    for index, format in enumerate(formats):
        seen[format.name] += 1
        if seen[format.name] > 1:
            formats[index] = replace(format, name=f"{format.name} ({seen[format.name]})")
    if sweep is None:
        return [({"format": format.name}, format) for format in formats]
    if not isinstance(sweep, Mapping) or len(sweep) != 1:
        raise PlacingsError(f"sweep is {sweep!r}. Give one rule, like {{'kill_points': [0, 1]}}.")
    [(rule, values)] = sweep.items()
    values = checks.listed(rule, values, "[0, 1, 2]")
    if not values or not all(isinstance(value, Real) for value in values):
        raise PlacingsError(f"The sweep of {rule} is {values!r}. Give numbers, like 0, 1 and 2.")
    # `games` is already the column of the games that were played.
    column = "games_set" if rule == "games" else rule.replace("-", "_")
    return [
        ({"format": format.name, column: float(value)}, format.changed({rule: value}))
        for format in formats
        for value in dict.fromkeys(values)
    ]


def _plan(format: Format, teams: int, top: int | None = None) -> Plan:
    stages = stages_of(format)
    top = top or (len(entries(stages, teams)[-1]) if stages[1:] else min(3, teams - 1))
    if top > teams:
        raise PlacingsError(f"top is {top}, but {format.name} has {teams} teams. Give fewer.")
    return Plan(new_scoreboard(stages, teams), uses_seeds(stages), top)


def _leads(
    format: Format, entrants: Entrants, certainty: float, runs: int, seed: int, executor: Executor
) -> Floats:
    """How often the best team leads after each game, were the last stage to go on and on."""
    *early, final = stages_of(format)
    for horizon in HORIZONS:
        series = replace(final, games=horizon, match_point=None, match_point_after=None)
        board = new_scoreboard([*early, series], entrants.teams)
        plan = Plan(board, uses_seeds([*early, series]), tracked=horizon)
        label = f"{format.name} over {horizon} games"
        shares: Floats = play_runs(entrants, plan, runs, seed, label, executor).leads / runs
        # A standard error past the goal, or the error of games_needed would be cut short.
        if shares.max() >= min(certainty + share_error(certainty, runs), 1):
            break
    if shares.max() < certainty:
        note(
            f"{format.name}: {horizon} games are not enough for a certainty of {certainty:g}. "
            f"After them the best team leads {shares[-1]:.1%} of the time."
        )
    return shares
