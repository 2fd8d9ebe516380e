"""Keep the site in step with the league's file, on a thread beside the one that makes pages."""

import threading
import time
from collections import deque
from pathlib import Path

from placings.errors import PlacingsError, without_notes
from placings.league import index
from placings.league.database import transaction
from placings.web.app.live.edition import Edition, Stamp, edition_after, whole_edition
from placings.web.app.live.preparing import is_complete, prepare, study
from placings.web.site.context import SiteContext

# These are judgements. Times are in seconds.
_LOADED_AT_START = 3_000_000  # rows; a larger league takes no memory until somebody reads a page
_ATTENTION = 600  # after the last request, for which the file is watched
_GLANCE = 0.05  # from one look at it to the next
_STALEST = 3  # how far a large league's pages may lag behind posts, before a reader waits
_KEPT = 4  # editions, since a page that was just sent still asks for its data
_REST = 5  # after a study, so many times as long goes by before the next


class Follower:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._editions: deque[Edition] = deque(maxlen=_KEPT)
        self._failure: Exception | None = None
        self._current_at = self._tried_at = self._asked_at = -float("inf")
        self._changed, self._wanted = threading.Condition(), threading.Event()
        self._studied: tuple[SiteContext, SiteContext] | None = None  # a study, and its forerunner
        self._next_study = 0.0
        threading.Thread(target=self._follow, name="placings follower", daemon=True).start()

    def edition(self, fresh: bool = False, version: str | None = None) -> Edition:
        """The league as it is. Unless `fresh`, a large one may lack its very latest results.

        A recent edition of that `version` is preferred.
        """
        self._asked_at = asked_at = time.monotonic()
        self._wanted.set()
        stamp = self._stamp()
        with self._changed:
            if self._editions and self._will_do(stamp, fresh):
                wanted = (each for each in self._editions if each.site.version == version)
                return next(wanted, self._editions[-1])
            self._changed.wait_for(lambda: self._tried_at > asked_at or self._has(stamp))
            if self._failure and not self._has(stamp):
                raise self._failure
            return self._editions[-1]

    def _has(self, stamp: Stamp) -> bool:
        return bool(self._editions) and self._editions[-1].stamp >= stamp

    def _will_do(self, stamp: Stamp, fresh: bool) -> bool:
        last = self._editions[-1]
        if fresh or last.is_small or last.stamp.changes != stamp.changes:
            return last.stamp == stamp
        return last.stamp == stamp or time.monotonic() - self._current_at < _STALEST

    def _stamp(self) -> Stamp:
        with transaction(self._path) as database:
            return Stamp.of(database)

    def _follow(self) -> None:
        with without_notes():
            if self._is_loaded_at_start():
                self._try_to_catch_up()
            while True:
                is_read = time.monotonic() - self._asked_at < _ATTENTION and not self._failure
                self._wanted.wait(_GLANCE if is_read else None)
                self._wanted.clear()
                self._try_to_catch_up()

    def _is_loaded_at_start(self) -> bool:
        try:
            with transaction(self._path) as database:
                return index.rows_that_count(database) <= _LOADED_AT_START
        except PlacingsError:
            return False

    def _try_to_catch_up(self) -> None:
        began, failure = time.monotonic(), None
        try:
            self._catch_up()
            self._current_at = began
        except Exception as error:  # which the next reader is given
            failure = error
        with self._changed:
            self._failure, self._tried_at = failure, began
            self._changed.notify_all()

    def _catch_up(self) -> None:
        edition = last = self._editions[-1] if self._editions else None
        is_whole = False
        if last is None or last.stamp != self._stamp():
            edition = last and edition_after(last)
            if is_whole := edition is None:
                edition = _with_own_study(whole_edition(self._path))
        assert edition
        if self._studied:
            (done, forerunner), self._studied = self._studied, None
            if forerunner is edition.site.studied:
                edition = edition.with_study(done)
        if edition is not last:
            prepare(edition)
            with self._changed:
                if is_whole:  # the earlier ones may know somebody who has been forgotten
                    self._editions.clear()
                self._editions.append(edition)
        self._study_if_due(edition)

    def _study_if_due(self, edition: Edition) -> None:
        site, now = edition.site, time.monotonic()
        if (
            site.earlier_study is None
            or now < self._next_study
            or now - self._asked_at > _ATTENTION
        ):
            return
        if site.studied.ratings is site.ratings and is_complete(site.studied):
            return

        def work() -> None:
            try:
                with without_notes():
                    self._studied = study(site), site.studied
            finally:
                self._next_study = time.monotonic() + max(_REST * (time.monotonic() - now), 1)

        self._next_study = float("inf")
        threading.Thread(target=work, name="placings study", daemon=True).start()


def _with_own_study(edition: Edition) -> Edition:
    return edition if edition.is_small else edition.with_study(edition.site)
