"""Which files of a folder Docker sends to a build, by the rules of its .dockerignore."""

import re
import shutil
from pathlib import Path, PurePosixPath

_WILDCARDS = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def _expression(pattern: str) -> re.Pattern[str]:
    if "[" in pattern or "\\" in pattern:
        raise ValueError(f".dockerignore: this check cannot read the pattern {pattern}.")
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", pattern.strip("/"))
    return re.compile("".join(_WILDCARDS.get(part) or re.escape(part) for part in parts))


class Context:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        lines = [line.strip() for line in (folder / ".dockerignore").read_text().splitlines()]
        self._rules = [
            (_expression(line.removeprefix("!")), line.startswith("!"))
            for line in lines
            if line and not line.startswith("#")
        ]

    def admits(self, name: str) -> bool:
        """The last rule that matches the file, or a folder above it, decides."""
        path = PurePosixPath(name)
        names = [str(each) for each in (path, *path.parents[:-1])]
        for expression, is_exception in reversed(self._rules):
            if any(map(expression.fullmatch, names)):
                return is_exception
        return True

    def copy_to(self, target: Path) -> None:
        for path in self.folder.rglob("*"):
            name = path.relative_to(self.folder).as_posix()
            if self.admits(name) and path.is_file():
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, target / name)
