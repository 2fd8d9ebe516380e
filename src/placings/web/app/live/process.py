"""Start the site's process, and ask it questions from the service's."""

import asyncio
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from starlette.exceptions import HTTPException

from placings.addresses import DatabaseUrl
from placings.errors import PlacingsError, note

_MOST_WAITING = 200  # questions; a judgement, by which the last waits some ten seconds
_WORKER = "placings.web.app.live.worker"
Answer = TypeVar("Answer")


class Question(NamedTuple):
    view: Callable[..., Any]  # a function of an `Edition` and the arguments
    arguments: tuple[Any, ...]
    fresh: bool  # these two are as in `Follower.edition`
    version: str | None


class SiteProcess:
    """Python runs one thread at a time, so pages that were made in the service would slow posts."""

    def __init__(self, path: Path | DatabaseUrl, is_public: bool) -> None:
        self._league = pickle.dumps((path, is_public))  # not on its command line, which all can see
        self._asker, self._waiting = ThreadPoolExecutor(1), 0
        self._is_closed = False
        self._process = self._start()

    async def ask(
        self,
        view: Callable[..., Answer],
        *arguments: Any,
        fresh: bool = False,
        version: str | None = None,
    ) -> Answer:
        if self._waiting >= _MOST_WAITING:
            raise HTTPException(429, "The site is busy. Try again in a moment.")
        question = Question(view, arguments, fresh, version)
        self._waiting += 1
        try:
            answer: Answer = await asyncio.wrap_future(self._asker.submit(self._exchange, question))
        except PlacingsError as error:  # a view returns what is wrong with a request
            note(f"The site cannot be shown. {error}")
            raise UnavailableError(str(error)) from error
        finally:
            self._waiting -= 1
        return answer

    def close(self) -> None:
        """The process only reads, so it needs no time to finish."""
        self._is_closed = True
        self._process.kill()
        self._asker.shutdown(cancel_futures=True)
        self._reap()

    def _start(self) -> subprocess.Popen[bytes]:
        # -P keeps the working folder out of its imports. In a group of its own, it hears no Ctrl-C.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", _WORKER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,
        )
        assert process.stdin
        with suppress(OSError):  # the first question finds that it has ended
            process.stdin.write(self._league)
            process.stdin.flush()
        return process

    def _exchange(self, question: Question) -> Any:
        if self._process.poll() is not None and not self._is_closed:
            self._reap()
            self._process = self._start()
        questions, answers = self._process.stdin, self._process.stdout
        assert questions and answers
        try:
            questions.write(pickle.dumps(question))
            questions.flush()
            answer, error = pickle.load(answers)
        except (OSError, EOFError, pickle.UnpicklingError) as cause:
            self._process.kill()
            self._process.wait()
            raise PlacingsError(
                "Its process ended, and the next request starts another."
            ) from cause
        if error:
            raise error
        return answer

    def _reap(self) -> None:
        with suppress(OSError):
            self._process.communicate()


class UnavailableError(Exception):
    """The site cannot be made, for a reason that only the keeper is told."""
