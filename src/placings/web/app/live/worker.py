"""The site's process. Its input names the league, and then asks questions until it ends."""

import gc
import os
import pickle
import sys
import time
import traceback
from contextlib import suppress
from typing import BinaryIO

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


def answer(follower: Follower, questions: BinaryIO, answers: BinaryIO) -> None:
    while True:
        question: Question = pickle.load(questions)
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
    with without_notes(), suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        path, is_public = pickle.load(sys.stdin.buffer)
        with suppress(OSError, PlacingsError):  # the first pages are slow, then
            warm_up(League(path).system)
        gc.freeze()  # or each full collection walks through all of numba, and a page waits
        with store_at(path).visited_often():
            answer(Follower(path, is_public), sys.stdin.buffer, answers)


if __name__ == "__main__":
    main()
