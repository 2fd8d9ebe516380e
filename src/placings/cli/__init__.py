"""The command line. Each command is one file that parses, calls the library and prints.

Commands import the library inside their functions, so that `--help` starts at once.
"""

import logging
import os
import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from placings.errors import PlacingsError

COMMANDS = (
    "check",
    "rate",
    "compare",
    "tune",
    "predict",
    "balance",
    "systems",
    "arena",
    "tournament",
    "standings",
    "league",
    "site",
    "serve",
)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"placings {version('placings')}")
        raise typer.Exit


def _top(
    version: bool = typer.Option(
        False, "--version", callback=_version, is_eager=True, help="Print the version."
    ),
) -> None:
    """From match results: who is good, which rating system to trust, and how much is luck."""


def _application(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_top, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
    )
    for name in arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS:
        if not find_spec(f"placings.cli.{name}"):
            continue
        command = import_module(f"placings.cli.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def run(arguments: list[str]) -> int:
    """Run one command and return its exit code."""
    notes = logging.StreamHandler(sys.stderr)
    notes.setFormatter(logging.Formatter("note: %(message)s"))
    logging.getLogger("placings").addHandler(notes)
    try:
        _application(arguments)(arguments, prog_name="placings")
    except PlacingsError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except SystemExit as stop:
        return int(stop.code or 0)
    finally:
        logging.getLogger("placings").removeHandler(notes)
    return 0


def main() -> None:
    """The `placings` program."""
    # No command multiplies large matrices, and starting BLAS threads costs time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.exit(run(sys.argv[1:]))
