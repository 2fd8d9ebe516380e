"""Follow a Dockerfile in a temporary root, in which a new virtual environment is the base image."""

import json
import os
import re
import shlex
import stat
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from container.context import Context

_OWN_FOLDERS = re.compile(r"(?<![\w/.])/(?=(opt|data)\b)")  # the paths that move into the root
_NOT_INHERITED = ("PYTHON", "NUMBA_", "PLACINGS_", "PG")


def _instructions(dockerfile: Path) -> Iterator[tuple[str, str]]:
    lines = [line for line in dockerfile.read_text().splitlines() if not line.startswith("#")]
    for line in filter(str.strip, "\n".join(lines).replace("\\\n", "").splitlines()):
        keyword, _, rest = line.partition(" ")
        yield keyword, rest.strip()


class Image:
    """What a Dockerfile builds. An instruction that this class does not know stops the check."""

    def __init__(self, context: Context, root: Path) -> None:
        self.root = root
        self.variables = {"PATH": f"{root}/usr/local/bin:{os.defpath}"}
        self.workdir, self.user, self.port = root, "0:0", ""
        self.entrypoint: list[str] = []
        self.command: list[str] = []
        self.health_check: list[str] = []
        for keyword, rest in _instructions(context.folder / "Dockerfile"):
            self._follow(keyword, rest, context)

    def rooted(self, text: str) -> str:
        return _OWN_FOLDERS.sub(f"{self.root}/", text)

    def _follow(self, keyword: str, rest: str, context: Context) -> None:
        match keyword, rest.split():
            case "FROM", [base] if base.startswith("python:"):
                self._run(shlex.join([sys.executable, "-m", "venv", f"{self.root}/usr/local"]))
            case "COPY", [".", target]:
                context.copy_to(self.root / target.lstrip("/"))
            case "ENV", _:
                pairs = shlex.split(self.rooted(rest))
                self.variables |= dict(pair.split("=", 1) for pair in pairs)
            case "RUN", _:
                self._run(self.rooted(rest))
            case "WORKDIR", [folder]:
                self.workdir = self.root / folder.lstrip("/")
                self.workdir.mkdir(parents=True, exist_ok=True)
            case "USER", [user]:
                self.user = user
            case "EXPOSE", [port]:
                self.port = port
            case "HEALTHCHECK", _:
                self.health_check = json.loads(rest.partition("CMD")[2])
            case "ENTRYPOINT", _:
                self.entrypoint = json.loads(rest)
            case "CMD", _:
                self.command = json.loads(rest)
            case _:
                sys.exit(f"Dockerfile: this check cannot follow `{keyword} {rest}`.")

    def _run(self, line: str) -> None:
        # The rest of the environment stays, since it may tell pip where its packages are.
        kept = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)}
        options = {"cwd": self.workdir, "env": kept | self.variables, "umask": 0o022}
        done = subprocess.run(line, shell=True, capture_output=True, text=True, **options)
        if done.returncode:
            sys.exit(f"RUN {line} gave exit code {done.returncode}:\n{done.stdout}{done.stderr}")

    def _paths(self) -> list[Path]:
        """All but the volume /data, and the links that lead out to the interpreter."""
        paths = (path for top in ("opt", "usr") for path in (self.root / top).rglob("*"))
        return [path for path in paths if not path.is_symlink()]

    def unreadable(self) -> list[Path]:
        """What only its owner may read. That is root, and the image's user is not."""
        return [path for path in self._paths() if not path.stat().st_mode & stat.S_IROTH]

    @contextmanager
    def read_only(self) -> Iterator[None]:
        """Root ignores permissions, so the end of this also checks that nothing was written."""
        before = {path: path.stat() for path in self._paths()}
        for path, status in before.items():
            path.chmod(status.st_mode & ~0o222)
        try:
            yield
        finally:
            for path, status in before.items():
                path.chmod(status.st_mode)
        for path in self._paths():
            if path not in before or path.stat().st_mtime_ns != before[path].st_mtime_ns:
                sys.exit(f"{path} was written to, which a read-only container cannot do.")
