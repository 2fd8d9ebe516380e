"""Run a command of an image as a container would, but on loopback and a free port."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from container.image import Image
from tests.postgres import free_port

_START_SECONDS = 120
_STOP_SECONDS = 10  # after which Docker kills


def account(image: Image) -> dict[str, Any]:
    """The image's user for `subprocess`, if we may become it and it may run this Python."""
    user, group = map(int, image.user.split(":"))
    wanted = {"user": user, "group": group, "extra_groups": []}
    try:
        subprocess.run([image.root / "usr/local/bin/python", "-c", ""], check=True, **wanted)
    except (PermissionError, subprocess.CalledProcessError):
        return {}
    return wanted


class Container:
    def __init__(self, image: Image, command: Sequence[str], variables: Mapping[str, str]) -> None:
        self._image, self._command, self.port = image, command, free_port()
        self._temporary = Path(tempfile.mkdtemp(dir=image.root, prefix="tmp"))
        self._temporary.chmod(0o1777)
        own = {
            "HOME": os.devnull,  # where nothing can be kept
            "TMPDIR": str(self._temporary),
            # To numba this is another processor than the one that built the image.
            "NUMBA_CPU_FEATURES": "",
        }
        self._options = {
            "cwd": image.workdir,
            "env": {**image.variables, **variables, **own},
            "stderr": subprocess.STDOUT,
            "text": True,
            **account(image),
        }

    def _here(self, command: Sequence[str]) -> list[str]:
        parts = (re.sub(rf"\b{self._image.port}\b", str(self.port), part) for part in command)
        return [self._image.rooted(part).replace("0.0.0.0", "127.0.0.1") for part in parts]

    def _finished(self, command: Sequence[str]) -> subprocess.CompletedProcess[str]:
        options = {"stdout": subprocess.PIPE, "timeout": _START_SECONDS, **self._options}
        return subprocess.run(self._here(command), **options)

    def is_healthy(self) -> bool:
        return self._finished(self._image.health_check).returncode == 0

    def run(self, succeeds: bool = True) -> str:
        """Run the command to its end, and return what it said."""
        done = self._finished(self._command)
        if (done.returncode == 0) != succeeds:
            sys.exit(f"{self._command} gave exit code {done.returncode}:\n{done.stdout}")
        self._check_nothing_compiled(done.stdout)
        return done.stdout

    @contextmanager
    def serving(self) -> Iterator[str]:
        """Give the service's address once it is healthy, and stop it as Docker does."""
        if self.is_healthy():
            sys.exit("The health check passes with no service.")
        log = self._temporary.with_suffix(".log")
        with log.open("w") as file:
            process = subprocess.Popen(self._here(self._command), stdout=file, **self._options)
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not self.is_healthy():
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"{self._command} did not become healthy:\n{log.read_text()}")
                time.sleep(0.5)
            yield f"http://127.0.0.1:{self.port}"
            process.terminate()
            if code := process.wait(_STOP_SECONDS):
                sys.exit(f"{self._command} stopped with exit code {code}:\n{log.read_text()}")
        finally:
            process.kill()
            process.wait()
        self._check_nothing_compiled(log.read_text())

    def _check_nothing_compiled(self, said: str) -> None:
        """A kernel that the image lacks is announced, and then kept in the temporary folder."""
        kernels = [path.name for path in self._temporary.rglob("*.kernel")]
        if kernels or "Compiling" in said:
            sys.exit(f"{self._command} compiled kernels: {kernels}\n{said}")
