"""Many requests, one league: posts are committed in groups, and questions answered beside them."""

import asyncio
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from pydantic_core import from_json, to_json
from starlette.exceptions import HTTPException

from placings.errors import PlacingsError, note
from placings.league.database import StorageError
from placings.league.running import Outcome, RunningLeague
from placings.service.metrics import Metrics

MOST_WAITING = 1_000  # requests
MOST_CHORES = 200  # of those, that wait for an erasure or for the history to be made
MOST_HELD = 64 << 20  # bytes in their bodies
_GROUP = 200  # matches in a commit
_TURNS = 8  # of the event loop, in which an answered caller can post again
SOON = {"Retry-After": "1"}
Answer = TypeVar("Answer")
# These are judgements, in seconds.
_GLANCE = 0.5  # that /health and /metrics wait for a look at the league
_STUCK = 20  # after which a look that has not ended means that the league cannot be read


class Receipt(NamedTuple):
    """What became of a posted match."""

    status: str
    answer: bytes  # as JSON
    notes: list[str]


class Access:
    def __init__(self, league: RunningLeague, metrics: Metrics) -> None:
        self.path = league.path
        self._league, self._metrics, self._lock = league, metrics, threading.Lock()
        # Apart, so that a long search for lobbies holds up neither posts nor look-ups.
        self._writer, self._lookups, self._searches = (ThreadPoolExecutor(n) for n in (1, 2, 2))
        self._readers, self._watcher = ThreadPoolExecutor(2), ThreadPoolExecutor(1)
        self._chores = ThreadPoolExecutor(1)
        self._waiting_chores = 0
        self._look: asyncio.Future[bool] | None = None
        self._look_began, self._is_closing = 0.0, False
        self._posts: list[tuple[bytes, asyncio.Future[Receipt]]] = []
        self._writing: asyncio.Task[None] | None = None
        self._waiting = self._held = 0
        self._trouble = ""
        self._unread_at = -math.inf  # when the league last failed to be read
        metrics.waiting.set_function(lambda: self._waiting)
        league.tuner.when_done = self._take_new_settings

    def close(self) -> None:
        """Wait for what is under way."""
        self._is_closing = True
        for threads in (
            self._writer,
            self._lookups,
            self._searches,
            self._readers,
            self._watcher,
            self._chores,
        ):
            threads.shutdown(cancel_futures=True)

    def go_on(self) -> None:
        """For long work to call now and then, so that it does not hold up a stop."""
        if self._is_closing:
            raise HTTPException(503, "The service is stopping. Ask another, or try again.", SOON)

    @contextmanager
    def league(self) -> Iterator[RunningLeague]:
        """The league as it is stored now, for this thread alone."""
        with self._lock:
            try:
                self._league.refresh()
            except PlacingsError as error:  # no fault of the request
                self._unread_at = time.monotonic()
                raise self._unavailable(error) from error
            with self.storage():
                yield self._league

    @contextmanager
    def storage(self) -> Iterator[None]:
        """Answer 503 or 507 if the store fails."""
        try:
            yield
        except StorageError as error:
            raise self._unavailable(error) from error

    async def is_ready(self) -> bool:
        """Look at the league, and bring its metrics up to date.

        This takes no place among the requests that wait. While they keep the league busy, the
        last use of it tells.
        """
        if self._look is None or self._look.done():
            loop, self._look_began = asyncio.get_running_loop(), time.monotonic()
            self._look = loop.run_in_executor(self._watcher, self._look_at_league)
        done, _ = await asyncio.wait([self._look], timeout=_GLANCE)
        if done:
            return done.pop().result()
        return not self._trouble and time.monotonic() - self._look_began < _STUCK

    def _look_at_league(self) -> bool:
        with suppress(HTTPException), self.league() as league:
            self._metrics.matches.set(league.matches)
            self._metrics.players.set(league.players)
            self._trouble = ""
            return True
        return False

    async def ask(self, work: Callable[[], Answer], size: int = 0) -> Answer:
        """Run `work` on a thread. `size` is that of its body."""
        return await self._on(self._lookups, work, size)

    async def search(self, work: Callable[[], Answer], size: int) -> Answer:
        return await self._on(self._searches, work, size)

    async def read(self, work: Callable[[], Answer]) -> Answer:
        """For work that reads the store for itself."""
        return await self._on(self._readers, work)

    async def chore(self, work: Callable[[], Answer]) -> Answer:
        """For work on the whole league. So few may wait for it that posts still find a place."""
        if self._waiting_chores >= MOST_CHORES:
            raise HTTPException(429, "The league is busy with long work. Try again soon.", SOON)
        self._waiting_chores += 1
        try:
            return await self._on(self._chores, work)
        finally:
            self._waiting_chores -= 1

    async def _on(
        self, threads: ThreadPoolExecutor, work: Callable[[], Answer], size: int = 0
    ) -> Answer:
        arrived = time.monotonic()

        def unless_just_failed() -> Answer:
            """A server that does not answer takes seconds to fail. All who waited share that."""
            if self._unread_at > arrived and self._trouble:
                raise HTTPException(503, self._trouble, SOON)
            return work()

        with self._place(size):
            return await asyncio.get_running_loop().run_in_executor(threads, unless_just_failed)

    async def post(self, body: bytes) -> Receipt:
        """Returns once the match is on disk. All that arrive during one commit share the next."""
        with self._place(len(body)):
            outcome: asyncio.Future[Receipt] = asyncio.get_running_loop().create_future()
            self._posts.append((body, outcome))
            self._writing = self._writing or asyncio.create_task(self._write())
            return await outcome

    async def _write(self) -> None:
        loop = asyncio.get_running_loop()
        while self._posts:
            await self._fill_group()
            group, self._posts = self._posts[:_GROUP], self._posts[_GROUP:]
            bodies, answers = zip(*group, strict=True)
            try:
                outcomes = await loop.run_in_executor(self._writer, self._commit, bodies)
            except Exception as error:
                outcomes = [error] * len(group)
            for answer, outcome in zip(answers, outcomes, strict=True):
                failed = isinstance(outcome, Exception)
                self._metrics.posted.labels("failed" if failed else outcome.status).inc()
                if not answer.done():
                    (answer.set_exception if failed else answer.set_result)(outcome)
        self._writing = None

    async def _fill_group(self) -> None:
        """Let the requests that have arrived be read, for as long as that makes the group grow."""
        size = 0
        while size < len(self._posts) < _GROUP:
            size = len(self._posts)
            for _ in range(_TURNS):
                await asyncio.sleep(0)

    def _commit(self, bodies: tuple[bytes, ...]) -> list[Any]:
        """JSON is read and written here too, so that a match stays in one core's cache."""
        parsed = list(map(_parsed, bodies))
        matches = [match for match in parsed if not isinstance(match, Outcome)]
        try:
            with self._lock:  # `post` takes in what others have written, by itself
                outcomes = iter(self._league.post(matches) if matches else ())
        except PlacingsError as error:  # a bad match is an outcome, so this is the league's fault
            raise self._unavailable(error) from error
        self._metrics.commits.inc()
        self._trouble = ""
        return [_receipt(m if isinstance(m, Outcome) else next(outcomes)) for m in parsed]

    @contextmanager
    def _place(self, size: int) -> Iterator[None]:
        if self._waiting >= MOST_WAITING or self._held + size > MOST_HELD:
            raise HTTPException(429, "Too many requests are waiting. Try again soon.", SOON)
        self._waiting, self._held = self._waiting + 1, self._held + size
        try:
            yield
        finally:
            self._waiting, self._held = self._waiting - 1, self._held - size

    def _take_new_settings(self) -> None:
        """If they cannot be stored now, the next post tries again."""
        with suppress(HTTPException), self.league() as league:
            league.take_new_settings()

    def _unavailable(self, error: PlacingsError) -> HTTPException:
        if self._trouble != str(error):
            note(str(error))
        self._trouble = str(error)
        return HTTPException(507 if getattr(error, "full", False) else 503, str(error), SOON)


def _parsed(body: bytes) -> Any:
    try:
        return from_json(body, allow_inf_nan=False, cache_strings="keys")
    except ValueError as error:
        return Outcome("refused", reason=f"The body is not JSON: {error}.")


def _receipt(outcome: Outcome) -> Receipt:
    answer = {"match": outcome.match, "players": outcome.players}
    body = to_json({"error": outcome.reason} if outcome.reason else answer)
    return Receipt(outcome.status, body, outcome.notes)
