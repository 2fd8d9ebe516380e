"""Print constraints for pip: the lower bounds of pyproject.toml, and the test tools as pinned."""

import re
import tomllib
from pathlib import Path

root = Path(__file__).parents[1]
project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
needed = (*project["dependencies"], *extras["serve"], *extras["postgres"], *extras["cluster"])
for requirement in needed:
    if not requirement.startswith("typing-extensions"):  # of which others need a later one
        print(re.sub(r"\[.*\]", "", requirement).replace(">=", "==", 1))
tools = {requirement.partition(">=")[0] for requirement in extras["test"]}
tools.remove("pandas")  # which must suit the lowest NumPy
for pin in (root / "constraints.txt").read_text().lower().splitlines():
    if pin.partition("==")[0] in tools:
        print(pin)
