"""The parts of a large site that take seconds, made on a thread of their own and a little late."""

import math
import threading
import time
from dataclasses import replace

from placings.errors import without_notes
from placings.web.app.live.edition import Edition
from placings.web.site.assets import chart_of
from placings.web.site.context import SiteContext
from placings.web.site.pages.about import accuracy_of
from placings.web.site.pages.events import has_team_names
from placings.web.site.pages.seasons import seasons_of
from placings.web.site.pages.title_race import title_races
from placings.web.site.peaks import standard_of_peaks

# These are judgements.
_RESTUDY, _RETEST = 1.01, 1.1  # how much a league grows before a new study, and a new backtest
_REST = 5  # after a study, so many times as long goes by before the next


class Studies:
    """One at a time."""

    def __init__(self) -> None:
        self._finished: tuple[SiteContext, SiteContext] | None = None  # and the one that it follows
        self._not_before = 0.0

    def with_latest(self, edition: Edition) -> Edition:
        """A small league needs none, and a large one that was made whole is its own first."""
        site = edition.site
        if edition.is_small:
            return edition
        if site.earlier_study is None:
            return edition.with_study(site)
        if self._finished:
            (study, follows), self._finished = self._finished, None
            if follows is site.studied:
                return edition.with_study(study)
        return edition

    def start_if_due(self, site: SiteContext) -> None:
        is_free = self._finished is None and time.monotonic() >= self._not_before
        if is_free and site.earlier_study and _is_due(site):
            self._not_before = math.inf
            threading.Thread(target=self._study, args=[site], daemon=True).start()

    def _study(self, site: SiteContext) -> None:
        began, earlier, study = time.monotonic(), site.studied, replace(site, earlier_study=None)
        try:
            with without_notes():
                study_for_pages(study)
                for race in title_races(study):
                    race.file.make()  # which is kept
                tested = accuracy_of.is_made(earlier) and accuracy_of(earlier)
                if tested and len(site.log) < _RETEST * tested.of_matches:
                    study.parts[accuracy_of] = tested
                accuracy_of(study)
            self._finished = study, earlier
        finally:
            self._not_before = time.monotonic() + _REST * (time.monotonic() - began)


def study_for_pages(site: SiteContext) -> None:
    """All but the backtest, which only the page about the ratings shows."""
    for part in seasons_of, title_races, has_team_names, chart_of:
        part(site)
    _ = site.numbers, site.people
    if site.drifts:
        standard_of_peaks(site)


def _is_due(site: SiteContext) -> bool:
    """Season tables follow every result. The other parts hardly change with a few."""
    studied = site.studied
    if not accuracy_of.is_made(studied):
        return True
    if site.points:
        return studied.ratings is not site.ratings
    return len(site.log) > _RESTUDY * len(studied.log)
