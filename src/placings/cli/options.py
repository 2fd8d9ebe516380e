"""Options that several commands share, and groups of options."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from placings.cli.help import RARE


class Style(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


FormatOption = Annotated[
    Style | None,
    Option("--format", help="By default a table, or what the ending of --out says."),
]
OutOption = Annotated[Path | None, Option("--out", metavar="FILE", help="Write to FILE.")]
SYSTEM_HELP = "Such as elo or elo:k=32; `placings systems` lists them."
SystemOption = Annotated[
    str | None,
    Option(
        "--system",
        metavar="SYSTEM",
        help=f"{SYSTEM_HELP} By default hindsight, or a league's own.",
    ),
]
SeedOption = Annotated[
    int,
    Option(
        "--seed",
        min=0,
        metavar="N",
        help="The same seed gives the same result.",
        rich_help_panel=RARE,
    ),
]
ThreadsOption = Annotated[
    int | None,
    Option(
        "--threads", min=1, metavar="N", help="By default one for each core.", rich_help_panel=RARE
    ),
]
ClusterOption = Annotated[
    str | None,
    Option(
        "--cluster", metavar="ADDRESS", help="Run on this Dask scheduler.", rich_help_panel=RARE
    ),
]


def option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass, such as `Reader`, each of whose fields is an option.

    Typer and the guard see the fields in place of the dataclass, after the other parameters.
    """
    groups: dict[str, Any] = {}
    parameters = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
        else:
            parameters.append(parameter)
    for group in groups.values():
        parameters += inspect.signature(group).parameters.values()

    @wraps(command)
    def with_groups(**given: Any) -> None:
        filled = {
            name: group(**{field.name: given.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        command(**given, **filled)

    # By keyword, so that a required parameter may follow one that has a default.
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
    with_groups.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_groups.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_groups
