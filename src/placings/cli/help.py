"""Mend Typer's help screens, for every command and group of commands."""

from typing import Any

from typer.core import TyperGroup

from placings.addresses import without_passwords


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

    def invoke(self, ctx: Any) -> Any:
        """Typer's complaint about a misplaced argument quotes it, and it may hold a password."""
        try:
            return super().invoke(ctx)
        except Exception as error:  # Typer does not export the class of its complaints
            if isinstance(message := getattr(error, "message", None), str):
                vars(error)["message"] = without_passwords(message)
            raise
