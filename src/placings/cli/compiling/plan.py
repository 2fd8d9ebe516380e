"""Which tasks a command line needs, and which are done. This is only a guess that saves time.

It loads neither numba nor Polars, so that workers start at once. Without it, in the `commands`
benchmark on two cores, a first `rate` takes 65% longer and a first `compare` 85% longer.
"""

import hashlib
import re
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from placings.cache_folder import cache_folder, cache_folders

_RATING = ("rate", "predict", "balance", "versus", "matchmake", "site", "tune", "compare")
# The commands that play a tournament out on ratings, if they are given this option.
_PLAYING = {"tournament": "--field", "standings": "--after"}
_COMPARED = ("hindsight", "royale", "whr", "trueskill", "plackett-luce", "glicko", "elo")


def tasks_for(arguments: list[str]) -> list[str]:
    """Tasks of `tasks.py` that a command needs before it can rate or play, the longest first."""
    command, line = arguments[0] if arguments else "", " ".join(arguments)
    plays = command in _PLAYING and _PLAYING[command] in line
    if (
        not (command in _RATING or plays)
        or "--help" in arguments
        or re.search(r"\.league|postgres\w*://", line)
    ):
        return []
    online = command == "tune" or re.search("--before-each-match|--annotate", line)
    usual = (
        [*_COMPARED, "previous-rank"]
        if command == "compare"
        else ["royale" if online else "hindsight"]
    )
    systems = re.findall(r"--system[ =](?:[^\s:=]+=)?([\w-]+)(\S*)", line) or [
        (s, "") for s in usual
    ]
    names = [name for name, _ in systems]
    same_walk = {"hindsight": "royale"}
    tasks = ["runs"] * plays
    tasks += [
        f"replay {same_walk.get(name, name)}"
        f"{':group=club' * bool(re.search('(context|group|played|quit|bots)=', rest))}"
        for name, rest in systems
    ]
    tasks += ["charts"] * (command == "site" or "--report" in line)
    tasks += ["kills"] * plays
    tasks += ["whr"] * ("whr" in names)
    tasks += ["metrics"] * (command == "compare")
    tasks += ["sweeps"] * ("hindsight" in names)
    tasks += ["log_loss"] * (
        command in ("compare", "tune") or bool({"hindsight", "royale"} & {*names})
    )
    return list(dict.fromkeys(tasks))


def later_tasks_for(arguments: list[str]) -> list[str]:
    """Those that a command needs only after some seconds of other work, the longest first."""
    return ["metrics", "chances"] if tasks_for(arguments) and arguments[0] == "site" else []


def still_to_do(tasks: list[str]) -> list[str]:
    """Those that are not done. A lone, long replay is split, so that two cores share it."""
    tasks = [task for task in tasks if not is_done(task)]
    long = [task for task in tasks if task == "runs" or task.startswith("replay ")]
    if len(long) == 1 and long[0].partition(":")[0] == "replay royale":
        return [tasks[0], long[0].replace("replay", "update", 1), *tasks[1:]]
    return tasks


@cache
def _stamp() -> str:
    """Changes with nearly any upgrade, and not when a folder is copied."""
    spec = find_spec("numba")
    numba = Path(spec.origin).with_name("_version.py") if spec and spec.origin else None
    sizes = sorted(path.stat().st_size for path in Path(__file__).parents[2].rglob("*.py"))
    return f"{sys.version_info[:2]}{numba and numba.exists() and numba.read_text()}{sizes}"


def _marker(task: str) -> str:
    return f"task.{hashlib.sha256((task + _stamp()).encode()).hexdigest()[:24]}.done"


def is_done(task: str) -> bool:
    for folder in cache_folders():
        with suppress(OSError):
            if (folder / _marker(task)).exists():
                return True
    return False


def mark_done(task: str) -> None:
    if folder := cache_folder():
        with suppress(OSError):
            (folder / _marker(task)).touch()
