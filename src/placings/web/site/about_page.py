"""The page on how the ratings work, and how well they predict."""

import polars as pl

from placings.evaluation.comparison import WORSE, compare
from placings.systems.system import System
from placings.web.site.edition import Edition

_FEWEST = 10  # matches; half of fewer is no test
_FEW_PAIRS = 30


def write_about(site: Edition, given: System, started: bool) -> None:
    """`given` is the system before it learned from the log. `started`: from starting ratings."""
    log, score, chances, beats_chance = site.ratings.log, None, [], False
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
        learned=bool(given._learned()),
        # Nothing says where settings come from, and a league's are tuned on all that it held.
        may_be_tuned=any(
            getattr(given, name) != getattr(type(given), name)
            for name, setting in given._settings().items()
            if setting.tune
        ),
        started=started,
    )
