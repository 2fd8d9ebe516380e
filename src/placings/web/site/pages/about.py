"""The page on how the ratings work, and how well they predict."""

import polars as pl

from placings.engine.periods import before_tuning
from placings.engine.settings import declared, unlearned
from placings.evaluation.comparison import WORSE, compare
from placings.ratings.system import System
from placings.web.site.context import SiteContext

_FEWEST = 10  # matches; half of fewer is no test
_FEW_PAIRS = 30


def write_about(site: SiteContext, given: System, started: bool) -> None:
    """`given` is the system before it learned from the log. `started`: from starting ratings."""
    log, score, chances, beats_chance = site.log, None, [], False
    given = before_tuning(given, log)  # a league's own choices have seen the matches of the test
    if len(log) >= _FEWEST:
        comparison = compare(log, [given], start=0.5)
        score, chance = comparison.table().to_dicts()
        beats_chance = chance["verdict"] == WORSE
        favourites = pl.col("predicted") > 0.5, pl.col("pairs") >= _FEW_PAIRS
        chances = comparison.calibration().filter(favourites).to_dicts()
    site.page(
        "about.html",
        "about.html",
        score=score,
        beats_chance=beats_chance,
        chances=chances,
        learned=bool(unlearned(given)),
        # Nothing says where given settings come from, and `league tune` sees all matches.
        may_be_tuned=any(
            getattr(given, name) != getattr(type(given), name)
            for name in {
                key.partition("[")[0] for key, each in declared(given).items() if each.tune
            }
        ),
        started=started,
    )
