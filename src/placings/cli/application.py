"""The commands, put together as one Typer application."""

from importlib import import_module
from typing import Annotated

import typer

from placings.cli.guard import GuardedCommand
from placings.cli.help import TidyOptions, group_by_job

_JOBS = {
    "Rate players": ("rate", "check", "predict", "versus", "balance"),
    "Run a league or a ladder": ("league", "service", "site"),
    "Follow an event, and measure luck": ("standings", "tournament", "arena", "serve"),
    "Choose a rating system": ("compare", "tune", "systems"),
    "For a game server": ("matchmake", "compile"),
}
COMMANDS = tuple(name for names in _JOBS.values() for name in names)


class _Command(TidyOptions, GuardedCommand):
    """What every command and subcommand is."""


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"placings {version('placings')}")
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")


def _top(version: Annotated[bool, _VERSION] = False) -> None:
    """From match results: who is good, which rating system to trust, and how much is luck.

    To begin, give it a sheet of results: placings rate results.csv
    """


def application(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        cls=group_by_job(_JOBS),
        callback=_top,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
    )
    for name in arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS:
        command = import_module(f"placings.cli.{name}").command
        if isinstance(command, typer.Typer):
            for each in command.registered_commands:
                each.cls = _Command
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=_Command)(command)
    return app
