import fcntl
import os
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import httpx

from tests.postgres import as_typed
from tests.service.matches import TOKEN

# The command line, with a line in the log for each kernel that is loaded or compiled.
PROGRAM = """
import sys
from placings.cli import main
from placings.kernels.cache import _KernelCache as Cache
load = Cache.load_overload
Cache.load_overload = lambda *a: print("kernel", a[0]._function, file=sys.stderr) or load(*a)
main()
"""


class Service:
    """`placings service` in a process of its own, on a free port of loopback."""

    def __init__(self, path, token=TOKEN, port=0, options=(), **variables):
        variables = {k: v for k, v in os.environ.items() if k != "PLACINGS_TOKEN"} | variables
        self.path, self._folder = path, tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        with self._log.open("a") as log:
            fcntl.flock(log, fcntl.LOCK_SH)  # held for as long as a process has this log open
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-c",
                    PROGRAM,
                    "service",
                    as_typed(path),
                    "--port",
                    str(port),
                    *options,
                ],
                env=variables | ({"PLACINGS_TOKEN": token} if token else {}),
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        said = re.search(r"http://127.0.0.1:(\d+)", self.process.stdout.readline())
        assert said, self._log.read_text()
        self._ready_at = len(self._log.read_text())
        self.address, self.port = said[0], int(said[1])
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.clients = ExitStack()
        self.http = self.clients.enter_context(self.client(self.headers))

    def client(self, headers):
        return httpx.Client(base_url=self.address, headers=headers, timeout=120, trust_env=False)

    def log(self):
        """What it has said since it was ready."""
        return self._log.read_text()[self._ready_at :] if self._log.exists() else self._said

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.clients.close()
        self.process.kill()
        self.process.communicate()
        with self._log.open() as log:  # the site's process ends a moment after the service
            fcntl.flock(log, fcntl.LOCK_EX)
        self._said = self.log()
        self._folder.cleanup()
