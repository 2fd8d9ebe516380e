"""The site's process. Its input names the league, and then asks questions until it ends."""

import gc
import os
import pickle
import sys
import threading
import time
import traceback
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO

from placings.errors import PlacingsError, without_notes
from placings.league.database import store_at
from placings.league.league import League
from placings.web.app.live.follower import Follower
from placings.web.app.live.preparing import warm_up
from placings.web.app.live.process import Question

# Where cores are short, posts come before pages. At 5 they lost a quarter of their rate in
# benchmarks/live_site.py, and at 19 any busy program beside the service would stall the site.
_NICENESS = 10
# Seconds. A page makes hundreds of calls of Polars, and after each waits this long for a busy
# follower. Python's own 5 ms would add up to a second.
_TURN = 0.0002


def take_input() -> BinaryIO:
    """Standard input under another number. While a thread waits on the input itself, Python cannot
    exit cleanly, and on Windows a library that is being loaded may wait with it.
    """
    taken = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    return taken


def listen(service: BinaryIO, heard: SimpleQueue[Any]) -> None:
    """Pass on what the service says, and end this process as soon as the service has gone.

    After a service is killed, a process that went on reading would keep its league from a restore.
    """
    try:
        while True:
            heard.put(pickle.load(service))
    except EOFError:
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)


def answer(follower: Follower, questions: SimpleQueue[Question], answers: BinaryIO) -> None:
    while True:
        question = questions.get()
        began = time.monotonic()
        reply: tuple[object, Exception | None]
        try:
            edition = follower.edition(question.fresh, question.version)
            reply = question.view(edition, *question.arguments), None
        except PlacingsError as error:
            reply = None, PlacingsError(str(error))
        except Exception:
            reply = None, RuntimeError(f"In the site's process:\n{traceback.format_exc()}")
        pickle.dump(reply, answers)
        answers.flush()
        follower.give_way(time.monotonic() - began)


def main() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    sys.setswitchinterval(_TURN)
    if sys.platform != "win32":
        os.nice(_NICENESS)
    heard: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=listen, args=[take_input(), heard], daemon=True).start()
    with without_notes(), suppress(BrokenPipeError, KeyboardInterrupt):
        path, is_public = heard.get()
        with suppress(OSError, PlacingsError):  # the first pages are slow, then
            warm_up(League(path).system)
        gc.freeze()  # or each full collection walks through all of numba, and a page waits
        with store_at(path).visited_often():
            answer(Follower(path, is_public), heard, answers)


if __name__ == "__main__":
    main()
