"""Work out ahead of any reader what many pages share, so that none waits for it."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl

from placings.errors import without_notes
from placings.league.league import League
from placings.ratings.answers.balance import balance
from placings.ratings.system import System
from placings.web.app.live.edition import Edition, whole_edition
from placings.web.app.live.studies import study_for_pages
from placings.web.app.views.roster import roster_of
from placings.web.site.contents import all_files
from placings.web.site.context import SiteContext
from placings.web.site.files import encoded
from placings.web.site.pages.players import match_rows_of
from placings.web.site.peaks import peaks_of


def prepare(edition: Edition) -> None:
    """On two threads, since a member who has entered a result is waiting."""
    site = edition.site
    if site.earlier_study:
        study_for_pages(site.earlier_study)
    with ThreadPoolExecutor(1) as thread:
        of_matches = thread.submit(_prepare_matches, site)
        _ = site.current, site.contexts, site.links
        roster_of(edition)
        of_matches.result()


def _prepare_matches(site: SiteContext) -> None:
    if len(site.log):
        with without_notes():
            match_rows_of(site)
            peaks_of(site)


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
