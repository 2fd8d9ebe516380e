"""The page on how the ratings work, and how well they predict."""

from typing import Any, NamedTuple

import polars as pl

from placings.engine.periods import tuned_by_hand, untuned
from placings.engine.settings import declared, unlearned
from placings.evaluation.comparison import WORSE, compare
from placings.web.site.context import SiteContext, once_for_each_site
from placings.web.site.files import File, Files, Page

_FEWEST = 10  # matches; half of fewer is no test
_FEW_PAIRS = 30
# A judgement: a share that may be off by more than this says nothing that a reader could use.
_WIDEST_MARGIN = 0.2


class Accuracy(NamedTuple):
    score: dict[str, Any]  # the system's row of `compare`
    beats_chance: bool
    chances: list[dict[str, Any]]  # how often its favourites came through
    of_matches: int  # in the log


def about_files(site: SiteContext, wanted: str | None) -> Files:
    yield File("about.html", lambda: _about(site))


def _about(site: SiteContext) -> Page:
    given = untuned(site.given, site.log)
    tunable = {key.partition("[")[0] for key, each in declared(given).items() if each.tune}
    # The reader of a large live site does not wait for the test.
    is_under_way = site.earlier_study is not None and not accuracy_of.is_made(site.studied)
    values = {
        "accuracy": None if is_under_way else accuracy_of(site.studied),
        "learned": bool(unlearned(given) or tuned_by_hand(site.given, site.log)),
        # Nothing says where the settings that somebody gave come from.
        "may_be_tuned": any(getattr(given, name) != getattr(type(given), name) for name in tunable),
    }
    return Page("site/about.html", values)


@once_for_each_site
def accuracy_of(site: SiteContext) -> Accuracy | None:
    """How well the log's second half was predicted; None if that cannot be told yet."""
    if len(site.log) < _FEWEST:
        return None
    # A league's own choices of settings have seen the matches of the test.
    was_tuned = bool(tuned_by_hand(site.given, site.log))
    comparison = compare(site.log, [untuned(site.given, site.log)], start=0.5, tune=was_tuned)
    score, chance = comparison.table().to_dicts()
    if None in (score["pairwise"], score["pairwise_high"]):
        return None
    if score["pairwise_high"] - score["pairwise"] > _WIDEST_MARGIN:
        return None
    favourites = pl.col("predicted") > 0.5, pl.col("pairs") >= _FEW_PAIRS
    chances = comparison.calibration().filter(favourites).to_dicts()
    return Accuracy(score, chance["verdict"] == WORSE, chances, len(site.log))
