"""Print constraints for pip: the lower bounds of pyproject.toml, and the test tools as pinned."""

import re
import sys
import tomllib
from pathlib import Path

# Where a lower bound is older than a Python, the first release that has wheels for that Python.
FIRST_WITH_WHEELS = {
    (3, 13): {"numpy": "2.1.0", "scipy": "1.14.1"},
    (3, 14): {
        "llvmlite": "0.46.0",
        "numba": "0.63.0",
        "numpy": "2.3.2",
        "pydantic": "2.12.0",
        "scipy": "1.16.1",
    },
}
LOWER_BOUND = re.compile(r"([\w.-]+)(?:\[.*\])?>=([\d.]+)(.*)")


def lowest(name: str, bound: str) -> str:
    firsts = [
        releases[name]
        for python, releases in FIRST_WITH_WHEELS.items()
        if name in releases and sys.version_info >= python
    ]
    return max([bound, *firsts], key=lambda version: [int(part) for part in version.split(".")])


root = Path(__file__).parents[1]
project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
needed = (*project["dependencies"], *extras["serve"], *extras["postgres"], *extras["cluster"])
for requirement in filter(None, map(LOWER_BOUND.fullmatch, needed)):
    name, bound, marker = requirement.groups()
    if name != "typing-extensions":  # of which others need a later one
        print(f"{name}=={lowest(name, bound)}{marker}")
tools = {requirement.partition(">=")[0] for requirement in extras["test"]}
tools.remove("pandas")  # which must suit the lowest NumPy
for pin in (root / "constraints.txt").read_text().lower().splitlines():
    if pin.partition("==")[0] in tools:
        print(pin)
