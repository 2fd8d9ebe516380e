"""The command line. Each command is one file that parses, calls the library and prints.

Commands import the library inside their functions, so that `--help` starts at once.
"""

import gc
import io
import logging
import os
import sys
from glob import glob

from placings.addresses import shown
from placings.cli.compiling.workers import ahead_of, compile_first
from placings.errors import ErrorWithCommands, PlacingsError
from placings.files import closed_pipe


def run(arguments: list[str]) -> int:
    """Run one command and return its exit code."""
    notes = logging.StreamHandler(sys.stderr)
    notes.setFormatter(logging.Formatter("note: %(message)s"))
    logging.getLogger("placings").addHandler(notes)
    try:
        compile_first(arguments)
        # Imported here, so that compiling does not wait for Typer, and workers never load it.
        from placings.cli.application import application

        application(arguments)(arguments, prog_name="placings")
    except PlacingsError as error:
        print(f"error: {_told(error, arguments)}", file=sys.stderr)
        return 2
    except SystemExit as stop:
        return int(stop.code or 0)
    finally:
        logging.getLogger("placings").removeHandler(notes)
    return 0


def _told(error: PlacingsError, arguments: list[str]) -> str:
    if not isinstance(error, ErrorWithCommands):
        return str(error)
    safe = [shown(argument) for argument in arguments]
    left_out = "\n\nThe URL's password is left out here. Put it back, or set PGPASSWORD."
    return error.for_command(safe) + (left_out if safe != arguments else "")


def expanded(arguments: list[str]) -> list[str]:
    """Put the files in place of a pattern such as `*.sgf`, which shells on Windows do not."""
    found = [sorted(glob(each.replace("[", "[[]"))) for each in arguments]  # noqa: PTH207
    return [name for each, files in zip(arguments, found, strict=True) for name in files or [each]]


def main() -> None:
    """The `placings` program."""
    # No command multiplies large matrices, and starting BLAS threads costs time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage worth looking for.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack the letters of a name
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = expanded(sys.argv[1:]) if os.name == "nt" else sys.argv[1:]
    try:
        with ahead_of(arguments):
            code = run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        code = 130
    except OSError as error:
        code = 141 if closed_pipe(error) else 2
        if code == 2:
            print(f"error: {error}. Check the disk and the files named.", file=sys.stderr)
        # What is still buffered has nowhere to go, and must not fail again on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()  # or Python spends a tenth of a second on a last search through numba's objects
    sys.exit(code)
