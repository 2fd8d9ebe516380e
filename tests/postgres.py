"""A PostgreSQL server in a temporary folder, for tests and benchmarks. It needs no pytest."""

import itertools
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


def _programs():
    """The folder of the server's programs: those on the PATH, or else Debian's newest."""
    if initdb := shutil.which("initdb"):
        return Path(initdb).resolve().parent
    debian = [path.parent for path in Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    return max(debian, key=lambda folder: float(folder.parent.name), default=None)


def available():
    return _programs() is not None


def as_typed(argument):
    """An argument of a command. A league's URL keeps its password, which `str` would leave out."""
    return getattr(argument, "whole", None) or str(argument)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _account():
    """Whom to run as, in the arguments of `subprocess.run`. PostgreSQL refuses to run as root."""
    if not hasattr(os, "geteuid") or os.geteuid() != 0:
        return {}
    import pwd

    try:
        entry = pwd.getpwnam("postgres")
    except KeyError:
        entry = pwd.getpwnam("nobody")
    return {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": []}


class Server:
    """Runs from when it is made until `close`, on a free port of loopback.

    Only a `durable` server flushes commits to disk. Any server keeps them through `stop`.
    """

    def __init__(self, durable=False, user="placings", password=None):
        if not available():
            raise RuntimeError("initdb is neither on the PATH nor in /usr/lib/postgresql/*/bin.")
        self.user, self.password = user, password or secrets.token_hex(12)
        self.port = free_port()
        self._account = _account()
        self._numbers = itertools.count(1)
        self._folder = Path(tempfile.mkdtemp(prefix="placings-postgres-"))
        self._data, self.log = self._folder / "data", self._folder / "log"
        try:
            self._initialise(durable)
            self.start()
        except BaseException:
            self.close()
            raise

    def url(self, database="postgres"):
        return f"postgresql://{self.user}:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self, name=None):
        """Make an empty database, and return its URL."""
        name = name or f"league_{next(self._numbers)}"
        self._run("createdb", "--host=127.0.0.1", f"--port={self.port}", "-U", self.user, name)
        return self.url(name)

    def start(self):
        """Return once it takes connections, on the same port as before."""
        self._run("pg_ctl", "start", "--wait", "--pgdata", self._data, "--log", self.log)

    def stop(self, mode="fast"):
        """Stop cleanly, or with "immediate" as in a crash, from which `start` has to recover."""
        self._run("pg_ctl", "stop", "--wait", "--pgdata", self._data, "--mode", mode)

    @contextmanager
    def paused(self):
        """As `docker pause` would: its connections stay open, and nothing answers on them."""
        first = int((self._data / "postmaster.pid").read_text().split()[0])
        others = run(self.url(), "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()")
        with ExitStack() as resuming:
            for process in first, *(pid for (pid,) in others):
                with suppress(ProcessLookupError):  # one whose client has just left
                    os.kill(process, signal.SIGSTOP)
                    resuming.callback(os.kill, process, signal.SIGCONT)
            yield

    def close(self):
        """Stop it if it runs, and delete its data."""
        try:
            if (self._data / "postmaster.pid").exists():
                self.stop("immediate")
        finally:
            shutil.rmtree(self._folder, ignore_errors=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _initialise(self, durable):
        password_file = self._folder / "password"
        password_file.write_text(self.password)
        if self._account:
            for path in self._folder, password_file:
                os.chown(path, self._account["user"], self._account["group"])
        self._run(
            "initdb",
            f"--pgdata={self._data}",
            f"--username={self.user}",
            f"--pwfile={password_file}",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C",
            *([] if durable else ["--no-sync"]),
        )
        with (self._data / "postgresql.conf").open("a") as settings:
            settings.write(
                "listen_addresses = '127.0.0.1'\n"
                f"port = {self.port}\n"
                "unix_socket_directories = ''\n"
                f"fsync = {'on' if durable else 'off'}\n"
            )

    def _run(self, program, *arguments):
        # The caller's PGHOST, PGSSLMODE and the like are meant for another server.
        variables = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        done = subprocess.run(
            [_programs() / program, *arguments],
            cwd=self._folder,
            env=variables | {"PGPASSWORD": self.password},
            capture_output=True,
            text=True,
            **self._account,
        )
        if done.returncode:
            log = self.log.read_text()[-2000:] if self.log.exists() else ""
            raise RuntimeError(f"{program} failed:\n{done.stdout}{done.stderr}{log}")


def run(url, *statements):
    """As an administrator would, apart from placings. Returns the rows of the last, if any."""
    import psycopg

    with psycopg.connect(as_typed(url), autocommit=True) as connection:
        for statement in statements:
            cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def table_files(url):
    """The name and the bytes of the file of each table and index in the URL's schema."""
    ours = "SELECT * FROM pg_class WHERE relnamespace = current_schema()::regnamespace"
    return run(
        url,
        "CHECKPOINT",
        f"SELECT each::regclass::text, pg_read_binary_file(pg_relation_filepath(each)) "
        f"FROM ({ours}) AS ours, unnest(ARRAY[oid, reltoastrelid]) AS each WHERE each <> 0",
    )
