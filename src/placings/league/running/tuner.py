"""Choose a running league's settings on a thread of their own, so that no post waits for it."""

import threading
from collections.abc import Callable

from placings.addresses import Address
from placings.errors import PlacingsError, note
from placings.jobs import checking, workers
from placings.league.changes.tuning import Choice, choose_again, evidence_in
from placings.league.database import transaction

_THREADS = 1  # for the search, so that requests keep the other cores
_RETRY = 1.1  # a judgement: a search that failed is tried again once the league has grown so


class _StoppedError(Exception):
    pass


class Tuner:
    """One search at a time. Its thread reads the league for itself, and writes nothing."""

    def __init__(self, path: Address) -> None:
        self.when_done: Callable[[], None] = lambda: None  # called on that thread
        self._path = path
        self._thread: threading.Thread | None = None
        self._choice: Choice | None = None
        self._stopped = False
        self._tried_on = 0  # matches

    def start(self, matches: int) -> None:
        """Begin a search, unless one is under way, or was lately begun and came to nothing."""
        busy = self._choice is not None or (self._thread and self._thread.is_alive())
        if busy or matches < self._tried_on * _RETRY:
            return
        self._tried_on = matches
        self._thread = threading.Thread(target=self._search, name="placings tuner", daemon=True)
        self._thread.start()

    @property
    def choice(self) -> Choice | None:
        """What has been found, until it is `done_with`."""
        return self._choice

    def done_with(self) -> None:
        self._choice, self._tried_on = None, 0

    def wait(self) -> None:
        """Until the search is over."""
        if self._thread:
            self._thread.join()

    def stop(self) -> None:
        """Give the search up. It begins again when the league is next opened."""
        self._stopped = True
        self.wait()

    def _search(self) -> None:
        try:
            with transaction(self._path) as database:
                evidence = evidence_in(database)
            self._go_on()
            with workers(_THREADS) as executor, checking(self._go_on):
                self._choice = choose_again(evidence, executor)
        except _StoppedError:
            return
        except PlacingsError as error:
            note(f"The league keeps its settings for now, as no new ones could be chosen. {error}")
            return
        self.when_done()

    def _go_on(self) -> None:
        if self._stopped:
            raise _StoppedError
