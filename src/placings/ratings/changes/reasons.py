"""Why a rating fell after a win, or rose after a last place, in words for the player."""

import numpy as np
import polars as pl

from placings.engine import Model
from placings.engine.columns import numbers
from placings.errors import in_words
from placings.log import MatchLog
from placings.log.match_log import column_of
from placings.ratings.changes.figures import plain, signed
from placings.ratings.snapshot import Snapshot

_FAR = 2  # deviations, within which a rating is as good as right 19 times in 20


def surprising() -> pl.Expr:
    """Whether a win lowered the rating, or a last place raised it."""
    change = pl.col("change")
    return ((pl.col("won") & (change < 0)) | (pl.col("last") & (change > 0))).fill_null(False)


def rated_statistics(model: Model, log: MatchLog) -> list[str]:
    """The results, other than the place, that the system rates and the log has."""
    columns = ((name, column_of(log, name)) for name in model.statistics)
    return [name for name, column in columns if column is not None and column.count()]


def evidence(model: Model, log: MatchLog) -> str:
    """In words, the statistics that tell how well somebody played."""
    of_presence = (getattr(model.system, "played", None), model.quit_column)
    return in_words([name for name in rated_statistics(model, log) if name not in of_presence])


def ages(model: Model) -> bool:
    """Whether practice and fading form move a rating between matches."""
    return not getattr(model.system, "steady", True)


class Reasons:
    """For the matches of one snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        log, self._model = snapshot.log, snapshot.model
        self._evidence = evidence(self._model, log)
        quit = np.zeros(len(log.player), bool)
        if self._model.quit_column:
            quit = np.abs(numbers(log, self._model.quit_column)) > 0
        self._quit = pl.Series(quit)
        self._any_quit = pl.Series(np.logical_or.reduceat(quit, log.row_start[log.team_start[:-1]]))

    def of(self, results: pl.DataFrame, decimals: int) -> pl.Series:
        """For each of some `row_results` that is `surprising`, its reason as plain text.

        Their `change` must be rounded to `decimals`, as the reader sees it.
        """
        which = results.select(surprising()).to_series().arg_true()
        reasons = pl.repeat(None, results.height, dtype=pl.String, eager=True).alias("why")
        if which.is_empty():
            return reasons
        odd = results[which]
        return reasons.scatter(which, odd.select(self._why(odd, decimals)).to_series())

    def _why(self, results: pl.DataFrame, decimals: int) -> pl.Expr:
        change, effect = pl.col("change"), pl.col("effect")
        brought = effect.round(decimals)
        between = "Practice and fading form" if ages(self._model) else "Others’ results"
        parts = pl.format(
            f"The result brought {{}}. {between} since the last match made {{}}.",
            signed(brought, decimals),
            signed(change - brought, decimals),
        )
        way = pl.when("won").then(pl.lit("worse")).otherwise(pl.lit("better"))
        shared = pl.format(
            "Shared places count as their mean, {}, which is {} than was expected.",
            plain(pl.col("mean_place")),
            way,
        )
        revised = pl.format(
            "The running rating was far {} what all matches show of this time, and moves towards "
            "that.",
            pl.when("won").then(pl.lit("above")).otherwise(pl.lit("below")),
        )
        gap = (pl.col("rating") - pl.col("previous")) * change.sign()
        statistics = f"In {self._evidence}, this match was " + way + " than was expected."
        left = "Somebody left this match, which changes what the others’ places are worth."
        return (
            pl.when(pl.lit(self._quit[results["row"]]) & pl.col("won"))
            .then(pl.lit("Leaving a match counts as a last place."))
            .when((effect * change <= 0) | (brought == 0))
            .then(parts)
            .when(pl.col("tied") & ((pl.col("expected") - pl.col("mean_place")) * change > 0))
            .then(shared)
            .when(pl.lit(bool(self._evidence)) & (gap < pl.col("deviation") * _FAR).fill_null(True))
            .then(statistics)
            .when(pl.lit(self._any_quit[results["match"]]))
            .then(pl.lit(left))
            .when(pl.lit(not self._model.online))
            .then(revised)
            .when("tied")
            .then(shared)
            .otherwise(pl.lit("The system also weighed other results of this rating period."))
        )
