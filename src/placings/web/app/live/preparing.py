"""Work out ahead of any reader what many pages share, so that none waits for it."""

import tempfile
from dataclasses import replace
from pathlib import Path

import polars as pl

from placings.league.league import League
from placings.ratings.answers.balance import balance
from placings.ratings.system import System
from placings.web.app.live.edition import Edition, whole_edition
from placings.web.app.views.roster import roster_of
from placings.web.site.assets import chart_of
from placings.web.site.contents import all_files
from placings.web.site.context import SiteContext
from placings.web.site.files import encoded
from placings.web.site.pages.about import accuracy_of
from placings.web.site.pages.events import has_team_names
from placings.web.site.pages.players import match_rows_of
from placings.web.site.pages.seasons import seasons_of
from placings.web.site.peaks import peaks_of, standard_of_peaks

_RETEST = 1.1  # a judgement: the backtest is run again once a large league has grown so


def prepare(edition: Edition) -> None:
    site = edition.site
    if len(site.log):
        if site.earlier_study:
            _study_for_pages(site.earlier_study)
        for part in peaks_of, match_rows_of:
            part(site)
        _ = site.current, site.contexts, site.links
    roster_of(edition)


def study(site: SiteContext) -> SiteContext:
    """A copy of a large site with all its slow parts made, the backtest too."""
    earlier, studied = site.studied, replace(site, earlier_study=None)
    _study_for_pages(studied)
    tested = accuracy_of.is_made(earlier) and accuracy_of(earlier)
    if tested and len(site.log) < _RETEST * tested.of_matches:
        studied.parts[accuracy_of] = tested
    accuracy_of(studied)
    return studied


def is_complete(studied: SiteContext) -> bool:
    return accuracy_of.is_made(studied)


def _study_for_pages(site: SiteContext) -> None:
    for part in seasons_of, has_team_names, chart_of:
        part(site)
    _ = site.numbers
    if site.drifts:
        standard_of_peaks(site)


def warm_up(system: System) -> None:
    """Make a scratch league's site, which loads the kernels and the templates."""
    games = pl.DataFrame({"winner": ["a", "b", "a"] * 4, "loser": ["b", "c", "c"] * 4})
    games = games.with_columns(date=pl.date(2025, 1, pl.int_range(1, pl.len() + 1)))
    with tempfile.TemporaryDirectory() as folder:
        League.init(path := Path(folder, "scratch.league"), system).add(games)
        site = whole_edition(path).site
    for file in all_files(site):
        encoded(site, file.path, file.make())
    balance(site.snapshot, ["a", "b"], 2, (), 0)
