"""The help screens: commands grouped by job, rare options last, and flags that look like flags."""

from collections.abc import Mapping, Sequence
from typing import Any

from typer.core import TyperGroup

from placings.addresses import without_passwords

RARE = "Rarely needed"  # the title of a command's last panel of options


class TidyOptions:
    """A mixin that puts the rare options last, and shows a flag with nothing after it.

    Typer 0.29 writes `--history <bool>` in the help, and yet refuses `--history true`.
    """

    def get_params(self, ctx: Any) -> Any:
        parameters = super().get_params(ctx)  # type: ignore[misc]
        for parameter in parameters:  # `--help` is among them
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""
        return sorted(parameters, key=lambda each: getattr(each, "rich_help_panel", None) == RARE)


def group_by_job(jobs: Mapping[str, Sequence[str]]) -> type[TyperGroup]:
    """The class of a command whose help has a panel of subcommands for each job, in this order."""
    job_of = {name: job for job, names in jobs.items() for name in names}

    class Group(TidyOptions, TyperGroup):
        def list_commands(self, ctx: Any) -> list[str]:
            for name, command in self.commands.items():
                vars(command)["rich_help_panel"] = job_of[name]
            return [name for name in job_of if name in self.commands]

        def invoke(self, ctx: Any) -> Any:
            """Typer's complaint about a misplaced argument quotes it, and it may be a password."""
            try:
                return super().invoke(ctx)
            except Exception as error:  # Typer does not export the class of its complaints
                if isinstance(message := getattr(error, "message", None), str):
                    vars(error)["message"] = without_passwords(message)
                raise

    return Group
