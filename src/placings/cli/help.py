"""Mend Typer's help screens, for every command and group of commands."""

from typing import Any

from typer.core import TyperGroup


class BareFlags:
    """A mixin that shows a flag with nothing after it.

    Typer 0.29 writes `--history <bool>` in the help, and yet refuses `--history true`.
    """

    def get_params(self, ctx: Any) -> Any:
        parameters = super().get_params(ctx)  # type: ignore[misc]
        for parameter in parameters:  # `--help` is among them
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""
        return parameters


class Group(BareFlags, TyperGroup):
    """`placings` itself, and a command with subcommands."""
