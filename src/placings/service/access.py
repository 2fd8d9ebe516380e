"""Many requests, one league: posts are committed in groups, and questions answered beside them."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from pydantic_core import from_json, to_json
from starlette.exceptions import HTTPException

from placings.errors import PlacingsError, note
from placings.league.database import StorageError
from placings.league.running import Outcome, RunningLeague
from placings.service.metrics import Metrics

MOST_WAITING = 1_000  # requests
MOST_HELD = 64 << 20  # bytes in their bodies
_GROUP = 200  # matches in a commit
_TURNS = 8  # of the event loop, in which an answered caller can post again
_SOON = {"Retry-After": "1"}
Answer = TypeVar("Answer")
Receipt = tuple[str, bytes]  # what became of a match, and the JSON of the answer


class Access:
    def __init__(self, league: RunningLeague, metrics: Metrics) -> None:
        self._league, self._metrics, self._lock = league, metrics, threading.Lock()
        # Apart, so that a long search for lobbies holds up neither posts nor look-ups.
        self._writer, self._lookups, self._searches = (ThreadPoolExecutor(n) for n in (1, 2, 2))
        self._posts: list[tuple[bytes, asyncio.Future[Receipt]]] = []
        self._writing: asyncio.Task[None] | None = None
        self._waiting = self._held = 0
        self._trouble = ""
        metrics.waiting.set_function(lambda: self._waiting)
        league.tuner.when_done = self._take_new_settings

    def close(self) -> None:
        """Wait for what is under way."""
        for threads in self._writer, self._lookups, self._searches:
            threads.shutdown(cancel_futures=True)

    @contextmanager
    def league(self) -> Iterator[RunningLeague]:
        """The league as its file is now, for this thread alone."""
        with self._lock:
            try:
                self._league.refresh()
            except PlacingsError as error:  # no fault of the request
                raise self._unavailable(error) from error
            try:
                yield self._league
            except StorageError as error:
                raise self._unavailable(error) from error

    async def is_ready(self) -> bool:
        """False while the league cannot be read. It waits only if the last use of it failed."""

        def look() -> bool:
            with suppress(HTTPException), self.league():
                return True
            return False

        return not self._trouble or await self.ask(look)

    async def ask(self, work: Callable[[], Answer], size: int = 0) -> Answer:
        """Run `work` on a thread. `size` is that of its body, which only a search has."""
        threads = self._searches if size else self._lookups
        with self._place(size):
            return await asyncio.get_running_loop().run_in_executor(threads, work)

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
                self._metrics.posted.labels("failed" if failed else outcome[0]).inc()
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
            with self.league() as league:
                outcomes = iter(league.post(matches) if matches else ())
        except PlacingsError as error:  # a bad match is an outcome, so this is the league's fault
            raise self._unavailable(error) from error
        self._metrics.commits.inc()
        self._trouble = ""
        return [_receipt(m if isinstance(m, Outcome) else next(outcomes)) for m in parsed]

    @contextmanager
    def _place(self, size: int) -> Iterator[None]:
        if self._waiting >= MOST_WAITING or self._held + size > MOST_HELD:
            raise HTTPException(429, "Too many requests are waiting. Try again soon.", _SOON)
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
        return HTTPException(507 if getattr(error, "full", False) else 503, str(error), _SOON)


def _parsed(body: bytes) -> Any:
    try:
        return from_json(body, allow_inf_nan=False, cache_strings="keys")
    except ValueError as error:
        return Outcome("refused", reason=f"The body is not JSON: {error}.")


def _receipt(outcome: Outcome) -> Receipt:
    if outcome.reason:
        return outcome.status, to_json({"error": outcome.reason})
    return outcome.status, to_json({"match": outcome.match, "players": outcome.players})
