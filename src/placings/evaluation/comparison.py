"""Compare rating systems on a log: scores with intervals, a verdict, and the paper's curves."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from html import escape
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from placings import checks
from placings.engine import model_of
from placings.errors import PlacingsError, count, in_words
from placings.evaluation.backtest import (
    Backtest,
    Systems,
    backtest,
    chance_backtest,
    entrants,
    first_scored,
    on_equal_terms,
    settle,
)
from placings.evaluation.cohorts import COHORTS, Cohorts, earlier_matches, members, threshold
from placings.evaluation.intervals import Estimate, estimate, p_values_in_order
from placings.evaluation.metrics import METRICS, ndcg_weights
from placings.evaluation.reliability import reliability
from placings.jobs import workers
from placings.kernels import Floats, Ints, Records
from placings.log import MatchLog
from placings.log.match_log import check_log
from placings.ratings.system import System

CHANCE = "chance"
BEST, WORSE, CLOSE, BETTER = "best", "really worse", "too close to call", "really better"
NO_SKILL = "not above chance"
_REAL = 0.05  # the p-value below which a difference is called real


class Setup(NamedTuple):
    """How a comparison was run."""

    first: int  # the number of the first scored match, from 0
    tuned: bool
    cohort: str  # the one that `table` and `verdict` are about
    cohorts: Cohorts


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """How well each system predicted a log. Made by `placings.compare`.

    Attributes:
        log: The matches, the unscored ones too.
    """

    log: MatchLog
    _setup: Setup
    _backtests: Mapping[str, Backtest]
    _chance: Records

    def __repr__(self) -> str:
        scored = count(len(self.log) - self._setup.first, "match")
        return f"<Comparison of {count(len(self.systems), 'system')} on {scored}>"

    def _repr_html_(self) -> str:
        shown = self._table.select("system", "matches", *METRICS, "verdict")
        return f"<p>{escape(self.verdict())}</p>{shown._repr_html_()}"

    @property
    def systems(self) -> dict[str, System]:
        """Each system by its label, with the settings that were used."""
        return {label: run.system for label, run in self._backtests.items()}

    def table(self) -> pl.DataFrame:
        """One row a system, best `pairwise` first, then `chance`.

        The metrics are `pairwise log_loss accuracy mae tau mrr ap ndcg ndcg_strict`. In the first
        two, tied teams make no pair; in `pairwise`, equal predictions count ½. With two teams
        `ndcg` is always 1. A match's `weight` does not count.

        Each metric has a 95% interval in `_low` and `_high`. `gap` is `pairwise` less the best
        system's, paired by match, and `verdict` says whether it is real (`p_value` below 0.05).
        No system is called really worse while one that scores lower is too close to call.
        """
        return self._table

    def verdict(self) -> str:
        """The table in words."""
        best, *rivals, chance = self._table.iter_rows(named=True)
        if best["pairwise"] is None:
            return "Every scored match is a tie, so no system can be told from another."
        short = short_labels(self)
        lead = "predicts best" if chance["verdict"] == WORSE else "scores highest"
        lead = f"{lead}: it puts" if rivals else "puts"
        words = [
            f"{short[best['system']]} {lead} {best['pairwise']:.1%} of pairs in the right "
            f"order over {count(best['matches'], 'match')}, where chance gives 50%."
        ]
        if chance["verdict"] == BETTER:
            words.append("That is worse than chance. Is a higher rating the better one?")
        elif chance["verdict"] == CLOSE:
            words.append("That is no better than chance, as far as this log can tell.")
        for verdict, sentence in (
            (WORSE, "Its lead over {} is real."),
            (CLOSE, "Its lead over {} is too small to tell from noise."),
        ):
            if names := [short[row["system"]] for row in rivals if row["verdict"] == verdict]:
                words.append(sentence.format(in_words(names)))
        if chance["verdict"] == WORSE and (surest := self._better_by_log_loss(best["system"])):
            words.append(f"By log loss, which judges chances, {short[surest]} is first.")
        if self._setup.cohort == "best":
            words.append("The best players are chosen with hindsight, which flatters every system.")
        return " ".join(words)

    def per_match(self) -> pl.DataFrame:
        """Every metric for each system and scored match of the cohort."""
        matches = self.log.matches[self._setup.first :].select(pl.col("^(match|time)$"))
        return pl.concat(
            pl.DataFrame(scores)
            .select(pl.lit(label).alias("system"), *matches, pl.all().fill_nan(None))
            .filter(self._weight(label) > 0)
            for label, scores in self._scores.items()
        )

    def curves(self, points: int = 40) -> pl.DataFrame:
        """The paper's figure: `cohort system step matches new_players` and every metric.

        For `all`, `step` is the number of the last match in each of `points` stretches. For the
        others it counts each player's own matches from 1. An empty cohort has no rows.

        Args:
            points: How many stretches to cut the scored matches into.
        """
        checks.whole("points", points, 1)
        log, parts = self.log, []
        rows = log.row_start[log.team_start]
        new = (np.add.reduceat(self._earlier == 0, rows[:-1]) / np.diff(rows))[self._setup.first :]
        for cohort in COHORTS:
            for label, scores in self._scores.items():
                match, step = self._sample(cohort, label)
                if cohort == "all":
                    ends = np.unique(np.linspace(0, len(match), points + 1).astype(int))
                    step = ends[np.searchsorted(ends, match, side="right")] + self._setup.first
                parts.append(
                    pl.DataFrame(scores[match])
                    .with_columns(step=pl.Series(step, dtype=pl.Int64), new_players=new[match])
                    .fill_nan(None)
                    .group_by("step")
                    .agg(pl.len().alias("matches"), pl.col("new_players", *METRICS).mean())
                    .sort("step")
                    .select(pl.lit(cohort).alias("cohort"), pl.lit(label).alias("system"), pl.all())
                )
        return pl.concat(parts)

    def calibration(self, bins: int = 10) -> pl.DataFrame:
        """`system predicted observed pairs`: how often pairs given each chance came out so.

        Args:
            bins: How many ranges of chance to group the pairs in.
        """
        checks.whole("bins", bins, 1)
        schema = {"system": pl.String, "predicted": pl.Float64, "observed": pl.Float64}
        parts = [pl.DataFrame(schema=schema | {"pairs": pl.Int64})]
        for label, run in self._backtests.items():
            if model_of(run.system).noise_model:
                table = reliability(run.forecast, self.log, self._setup.first, bins)
                parts.append(table.select(pl.lit(label).alias("system"), pl.all()))
        return pl.concat(parts)

    @cached_property
    def _scores(self) -> dict[str, Records]:
        return {label: run.scores for label, run in self._backtests.items()} | {
            CHANCE: self._chance
        }

    @cached_property
    def _earlier(self) -> Ints:
        return earlier_matches(self.log)

    def _sample(self, cohort: str, label: str) -> tuple[Ints, Ints]:
        """A cohort's scored matches, from `first`, once for each member, and their own counts."""
        log = self.log
        if cohort == "all":
            every = np.arange(len(log) - self._setup.first)
            return every, every
        # Chance has no ratings, so it takes the first system's best players.
        run = self._backtests.get(label) or next(iter(self._backtests.values()))
        member = np.zeros(log.players.height, bool)
        final = run.final_ratings if cohort == "best" else None
        member[members(self._setup.cohorts, cohort, log, final)] = True
        rows = np.flatnonzero(
            member[log.player] & (self._earlier < threshold(self._setup.cohorts, cohort))
        )
        match = (
            np.searchsorted(log.row_start[log.team_start], rows, side="right")
            - 1
            - self._setup.first
        )
        return match[match >= 0], self._earlier[rows][match >= 0] + 1

    def _weight(self, label: str) -> Floats:
        matches = self._sample(self._setup.cohort, label)[0]
        if not len(matches):
            enough = threshold(self._setup.cohorts, self._setup.cohort)
            raise PlacingsError(
                f"The cohort {self._setup.cohort!r} is empty: no player with more than "
                f"{count(enough, 'match')} has one of their first {enough} among the scored ones. "
                f"Lower --{self._setup.cohort}-matches or --start."
            )
        return np.bincount(matches, minlength=len(self._chance)).astype(np.float64)

    def _mean(self, label: str, metric: str) -> Estimate:
        return estimate(self._scores[label][metric], self._weight(label))

    def _better_by_log_loss(self, best: str) -> str | None:
        """The system with the lowest log loss, if it leads `best` by over a standard error."""
        losses = self._table.drop_nulls("log_loss")
        surest = str(losses.sort("log_loss", maintain_order=True)["system"].first())
        if surest in (best, CHANCE):
            return None
        if best not in losses["system"]:  # it gives no chances
            return surest
        lead = self._mean(surest, "log_loss").less(self._mean(best, "log_loss"))
        return surest if -lead.mean > lead.error else None

    @cached_property
    def _table(self) -> pl.DataFrame:
        rows: dict[str, dict[str, Any]] = {}
        pairwise = {}
        for label, scores in self._scores.items():
            weight = self._weight(label)
            means = {name: estimate(scores[name], weight) for name in METRICS}
            pairwise[label] = means["pairwise"]
            row = rows[label] = {"system": label, "matches": np.count_nonzero(weight)}
            row |= {name: mean.mean for name, mean in means.items()}
            for name, mean in means.items():
                row[f"{name}_low"] = mean.mean - mean.margin
                row[f"{name}_high"] = mean.mean + mean.margin
        best, *rivals = *sorted(self._backtests, key=lambda label: -pairwise[label].mean), CHANCE
        gaps = [pairwise[label].less(pairwise[best]) for label in rivals]
        rows[best] |= {
            "gap": 0.0,
            "gap_low": 0.0,
            "gap_high": 0.0,
            "p_value": None,
            "verdict": BEST if not pairwise[best].mean <= 0.5 else NO_SKILL,
        }
        for label, gap, p in zip(rivals, gaps, p_values_in_order(gaps), strict=True):
            low, high = gap.mean - gap.margin, gap.mean + gap.margin
            verdict = CLOSE if p >= _REAL else WORSE if gap.mean < 0 else BETTER
            rows[label] |= {"gap": gap.mean, "gap_low": low, "gap_high": high}
            rows[label] |= {"p_value": p, "verdict": verdict}
        settings = [*(str(self.systems[label]) for label in (best, *rivals[:-1])), None]
        table = pl.DataFrame([rows[label] for label in (best, *rivals)])
        return table.with_columns(settings=pl.Series(settings)).fill_nan(None)


def setup_of(comparison: Comparison) -> Setup:
    return comparison._setup


def short_labels(comparison: Comparison) -> dict[str, str]:
    """Each label as a sentence or a legend has room for it."""
    short = {}
    for label, system in comparison.systems.items():
        named = [getattr(system, f.name) for f in fields(system) if "several" in f.metadata]
        name = "+".join(filter(None, [system.key, *named]))
        short[label] = label if len(label) <= 32 else name[:31] + "…" * (len(name) > 31)
    names = list(short.values())
    for number, (label, name) in enumerate(short.items(), 1):
        short[label] = name if names.count(name) == 1 or name == label else f"{name} #{number}"
    return short | {CHANCE: CHANCE}


def compare(
    log: MatchLog,
    systems: Systems | None = None,
    *,
    start: float | None = None,
    tune: bool = False,
    cohort: str = "all",
    cohorts: Cohorts | None = None,
    ndcg: str = "log",
    seed: int = 0,
    threads: int | None = None,
    cluster: str | None = None,
) -> Comparison:
    """Backtest rating systems: each predicts every match from the earlier ones alone.

    Args:
        log: The matches, from `placings.read`.
        systems: A list of systems, or a dict of them by label. By default all that can rate the
            log, less `hindsight` and `whr` past 500,000 rows.
        start: Score from this share of the log on: 0 by default, or 0.5 with `tune`. Whatever is
            tuned or calibrated sees only the matches before it.
        tune: Tune every setting that was not given.
        cohort: Whose matches to score: `all`, `best` or `frequent`.
        cohorts: The thresholds of those cohorts.
        ndcg: NDCG's weights: `log`, `linear`, or such as `top10`.
        seed: Breaks ties between equal predictions.
        threads: How many to use; by default one for each core.
        cluster: The address of a Dask scheduler, to tune on.
    """
    check_log(log, "compare")
    if cohort not in COHORTS:
        raise PlacingsError(f"cohort is {cohort!r}. Give one of {', '.join(COHORTS)}.")
    checks.seed(seed)
    ndcg_weights(ndcg, 2)
    first = first_scored(log, (0.5 if tune else 0) if start is None else start)
    if tune and not first:
        raise PlacingsError("Tuning needs matches before the scored ones. Give a later --start.")
    labelled = entrants(log, systems, tune)
    log = on_equal_terms(log, labelled.values())
    earlier = log.between(0, first)
    with workers(threads, cluster) as executor:
        settled = {k: settle(system, earlier, tune, executor) for k, system in labelled.items()}
    with workers(threads) as executor:
        runs = {k: backtest(s, log, first, ndcg, seed, executor) for k, s in settled.items()}
    chance = chance_backtest(log, first, ndcg)
    return Comparison(log, Setup(first, tune, cohort, cohorts or Cohorts()), runs, chance)
