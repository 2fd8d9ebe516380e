"""Put formats side by side on one field."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from placings.arena import Arena, checks
from placings.arena.estimates import games_to_reach, mean_error, share_error
from placings.errors import PlacingsError, note
from placings.files import PathLike
from placings.jobs import workers
from placings.kernels import Floats
from placings.systems.lobby import Records
from placings.tournament.field import Field
from placings.tournament.format import Format, as_format
from placings.tournament.runs import MAX_RUNS, Entrants, Plan, play_runs
from placings.tournament.scoring import new_sheet
from placings.tournament.stage import MAX_TEAMS

HORIZONS = (20, 100, 500)  # games to play, in turn, in search of a certainty


@dataclass(frozen=True, eq=False)
class Trial:
    """One format, with one value of the rule that is swept, played many times."""

    label: dict[str, Any]
    format: Format
    teams: int
    top: int
    outcomes: Records
    leads: Floats | None  # how often the best team leads after each game of a long last stage

    @property
    def best_wins(self) -> Any:
        return self.outcomes["champion_rank"] == 0


@dataclass(frozen=True, eq=False, repr=False)
class FormatComparison:
    """What `compare_formats` found. A column that ends in `_se` is a standard error."""

    field: Field
    runs: int
    seed: int
    certainty: float | None
    _swept: str | None
    _trials: tuple[Trial, ...]

    def __repr__(self) -> str:
        return repr(self.table())

    def table(self) -> pl.DataFrame:
        """A row for each format. `gain` is its `best_wins` less that of the first row."""
        rows = []
        for trial in self._trials:
            games, qualified = trial.outcomes["games"], trial.outcomes["qualified"]
            measures = {
                "games": games,
                "best_wins": trial.best_wins,
                "spearman": trial.outcomes["spearman"],
                "top_qualify": qualified / trial.top,
                "all_qualify": qualified == trial.top,
                "gain": trial.best_wins.astype(float) - self._trials[0].best_wins,
            }
            row = trial.label | {name: values.mean() for name, values in measures.items()}
            row |= {"teams": trial.teams, "top": trial.top}
            spread = np.quantile(games, [0, 0.1, 0.9, 1], method="inverted_cdf").tolist()
            row |= zip(("games_min", "games_p10", "games_p90", "games_max"), spread, strict=True)
            row |= {f"{name}_se": mean_error(values) for name, values in measures.items()}
            rows.append(row | self._games_needed(trial))
        table = pl.DataFrame(rows, infer_schema_length=None).fill_nan(None)
        return table.with_columns(
            pl.col("^games_needed$").cast(pl.Int64), pl.col("^games_needed_se$").cast(pl.Float64)
        )

    def titles(self) -> pl.DataFrame:
        """Each team's chance of the title. Teams that change from run to run go by `true_rank`."""
        names, tables = self.field._names, []
        for trial in self._trials:
            champions = trial.outcomes["champion" if names else "champion_rank"]
            teams = {"team": names} if names else {"true_rank": np.arange(1, trial.teams + 1)}
            chances = np.bincount(champions, minlength=trial.teams) / self.runs
            tables.append(self._shares(trial, teams, "title", chances))
        return pl.concat(tables)

    def lengths(self) -> pl.DataFrame:
        """How often each format takes each number of games."""
        tables = []
        for trial in self._trials:
            games, runs = np.unique(trial.outcomes["games"].astype(int), return_counts=True)
            tables.append(self._shares(trial, {"length": games}, "share", runs / self.runs))
        return pl.concat(tables)

    def leads(self) -> pl.DataFrame:
        """How often the best team leads after each game, as far as `certainty` took the search."""
        if self.certainty is None:
            raise PlacingsError("Leads are only counted for a certainty. Give one, like 0.5.")
        return pl.concat(
            self._shares(
                trial, {"games": np.arange(len(trial.leads)) + 1}, "best_leads", trial.leads
            )
            for trial in self._trials
            if trial.leads is not None
        )

    def _shares(self, trial: Trial, by: dict[str, Any], name: str, shares: Floats) -> pl.DataFrame:
        columns = {name: shares, f"{name}_se": share_error(shares, self.runs)}
        return pl.DataFrame(trial.label | by | columns)

    def _games_needed(self, trial: Trial) -> dict[str, float | None]:
        if self.certainty is None or trial.leads is None:
            return {}
        games, error = games_to_reach(trial.leads, self.certainty, self.runs)
        return {"games_needed": games, "games_needed_se": error}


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
    """Play each of `formats` (a Format, a preset's name or a TOML file) `runs` times on `field`.

    `games` replaces each format's number of games. `top` is the k of "the best k qualify": by
    default the size of the final, or 3 with no stages. With `certainty`, find how many games the
    best team needs to lead that often. `sweep` is one rule with the values to try.
    """
    runs = checks.whole("runs", runs, 1, MAX_RUNS)
    seed = checks.seed(seed)
    top = None if top is None else checks.whole("top", top, 1, MAX_TEAMS)
    certainty = None if certainty is None else checks.certainty(certainty)
    field = field if isinstance(field, Field) else Field(Arena() if field is None else field)
    said: set[str] = set()
    entries = [
        (label, format, field._entrants(format, said))
        for label, format in variants(formats, games, sweep)
    ]
    plans = [_plan(format, entrants.teams, top) for _, format, entrants in entries]
    if certainty and not all(format._stages()[-1].fixed for _, format, _ in entries):
        note("games_needed is for a fixed series: it leaves the match point out.")
    trials = []
    with workers(threads, cluster) as executor:
        for (label, format, entrants), plan in zip(entries, plans, strict=True):
            outcomes, _ = play_runs(entrants, plan, runs, seed, format.name, executor)
            leads = _leads(format, entrants, certainty, runs, seed, executor) if certainty else None
            trials.append(Trial(label, format, entrants.teams, plan.top, outcomes, leads))
    swept = next(iter(entries[0][0].keys() - {"format"}), None)
    return FormatComparison(field, runs, seed, certainty, swept, tuple(trials))


def variants(
    given: Any, games: int | None, sweep: Mapping[str, Sequence[float]] | None
) -> list[tuple[dict[str, Any], Format]]:
    """Each format with each value of the swept rule, and the columns that tell them apart."""
    single = isinstance(given, Format | str | os.PathLike)
    formats = [
        as_format(each)
        for each in ([given] if single else checks.listed("formats", given, "['algs']"))
    ]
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


def _plan(format: Format, teams: int, top: int | None) -> Plan:
    stages = format._stages()
    if top is None:
        finalists = [(stage.advance or 0) * stage.groups for stage in stages[-2:-1]]
        top = min(finalists, default=min(3, teams - 1))
    if top > teams:
        raise PlacingsError(f"top is {top}, but {format.name} has {teams} teams. Give fewer.")
    return Plan(new_sheet(stages, teams), 0, False, top, 0)


def _leads(
    format: Format, entrants: Entrants, certainty: float, runs: int, seed: int, executor: Executor
) -> Floats:
    """How often the best team leads after each game, were the last stage to go on and on."""
    *early, final = format._stages()
    for horizon in HORIZONS:
        series = replace(final, games=horizon, match_point=None, match_point_after=None)
        plan = Plan(new_sheet([*early, series], entrants.teams), 0, False, 1, horizon)
        label = f"{format.name} over {horizon} games"
        shares: Floats = play_runs(entrants, plan, runs, seed, label, executor)[1] / runs
        # A standard error past the goal, or the error of games_needed would be cut short.
        if shares.max() >= min(certainty + share_error(certainty, runs), 1):
            break
    if shares.max() < certainty:
        note(
            f"{format.name}: {horizon} games are not enough for a certainty of {certainty:g}. "
            f"After them the best team leads {shares[-1]:.1%} of the time."
        )
    return shares
