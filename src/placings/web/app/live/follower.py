"""Keep the site in step with the league, on a thread beside the one that makes pages."""

import math
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from placings.addresses import DatabaseUrl
from placings.errors import PlacingsError, without_notes
from placings.league import index
from placings.league.database import Stamp, transaction
from placings.league.ledger import Ledger
from placings.web.app.live.edition import Edition, edition_after, whole_edition
from placings.web.app.live.preparing import prepare
from placings.web.app.live.studies import Studies

# These are judgements. Times are in seconds.
# Rows. A larger league takes no memory until somebody reads a page. A site with no members and no
# public is likely a studio's, which nobody may ever open.
_LOADED_AT_START, _LOADED_FOR_KEEPER = 3_000_000, 100_000
_ATTENTION = 600  # after the last request, for which the league is watched
_GLANCE = 0.1  # from one look at it to the next
_STALEST = 5  # how far a large league's pages may lag behind posts, before a reader waits
_STREAM = 20  # results that came during one edition, from which they count as a stream
_KEPT = 4  # editions, since a page that was just sent still asks for its data


class Follower:
    def __init__(self, path: Path | DatabaseUrl, is_public: bool) -> None:
        self._path, self._is_public, self._studies = path, is_public, Studies()
        self._editions: deque[Edition] = deque(maxlen=_KEPT)
        self._failure: Exception | None = None  # of the last try
        # When the last try began, when the last that worked did, and when a reader last asked.
        self._tried_at = self._current_at = self._asked_at = -math.inf
        self._is_streaming = False
        self._gone: Stamp | None = None  # that of an edition which is no past of the league's
        self._has_tried = threading.Condition()
        self._is_asked, self._is_awaited = threading.Event(), threading.Event()
        threading.Thread(target=self._follow, name="placings follower", daemon=True).start()

    def edition(self, fresh: bool = False, version: str | None = None) -> Edition:
        """The league as it is. Unless `fresh`, a large one may lack its very latest results.

        If a recent edition has that `version`, it is taken.
        """
        self._asked_at = asked_at = time.monotonic()
        self._is_asked.set()
        stamp = self._stamp()
        with self._has_tried:
            if not self._will_do(stamp, fresh):
                self._is_awaited.set()
                self._has_tried.wait_for(lambda: self._has(stamp) or self._tried_at > asked_at)
                if self._failure and not self._has(stamp):
                    raise self._failure
            asked_for = (each for each in self._editions if each.site.version == version)
            return next(asked_for, self._editions[-1])

    def give_way(self, seconds: float) -> None:
        """While results stream in, rest for as long as a page took. So posts keep their rate."""
        if self._is_streaming:
            time.sleep(min(seconds, _GLANCE))

    def _has(self, stamp: Stamp) -> bool:
        last = self._last()
        return last is not None and last.stamp.lengths >= stamp.lengths

    def _last(self) -> Edition | None:
        last = self._editions[-1] if self._editions else None
        return None if last is None or last.stamp == self._gone else last

    def _will_do(self, stamp: Stamp, fresh: bool) -> bool:
        if (last := self._last()) is None or self._has(stamp):
            return last is not None
        # A correction, a new invitation or an erasure holds from the very next page.
        may_lag = not (fresh or last.is_small) and last.stamp.changes == stamp.changes
        return may_lag and time.monotonic() - self._current_at < _STALEST

    def _stamp(self) -> Stamp:
        """Also notices if the league has gone back, as after its database has failed over."""
        with self._has_tried:
            last = self._last()
        with transaction(self._path) as database:
            stamp = Stamp.of(database)
            if last and last.stamp != stamp and not last.stamp.is_past_of(database):
                self._gone = last.stamp
        return stamp

    def _follow(self) -> None:
        with without_notes():
            with suppress(PlacingsError):
                with transaction(self._path) as database:
                    rows = index.rows_that_count(database)
                    has_readers = self._is_public or Ledger.head(database).invitation
                if rows <= (_LOADED_AT_START if has_readers else _LOADED_FOR_KEEPER):
                    self._try_to_catch_up()
            while True:
                is_read = time.monotonic() - self._asked_at < _ATTENTION
                self._is_asked.wait(_GLANCE if is_read and not self._failure else None)
                self._is_asked.clear()
                self._try_to_catch_up()

    def _try_to_catch_up(self) -> None:
        self._is_awaited.clear()
        began, failure, behind = time.monotonic(), None, 0
        try:
            self._catch_up()
            self._current_at = began
            behind = self._stamp().results - self._editions[-1].stamp.results
        except Exception as error:  # which the next reader is given
            failure = error
        with self._has_tried:
            self._failure, self._tried_at = failure, began
            self._has_tried.notify_all()
        self._is_streaming = behind >= _STREAM
        if self._is_streaming:  # as in `give_way`
            self._is_awaited.wait(time.monotonic() - began)

    def _catch_up(self) -> None:
        last = self._last()
        edition = last and (last if last.stamp == self._stamp() else edition_after(last))
        is_whole = edition is None
        edition = self._studies.with_latest(edition or whole_edition(self._path))
        if edition is not last:
            prepare(edition)
            with self._has_tried:
                if is_whole:  # the earlier ones may know somebody who has been forgotten
                    self._editions.clear()
                self._editions.append(edition)
                self._gone = None
        if time.monotonic() - self._asked_at < _ATTENTION:
            self._studies.start_if_due(edition.site)
