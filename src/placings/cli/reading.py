"""The options that say how to read a log, shared by every command that takes one."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from placings.log import MatchLog

LogArgument = Annotated[
    list[str],
    Argument(metavar="LOG...", help="Files, a folder, a league file, or - for standard input."),
]
_PANEL = "Reading the log"


@dataclass(frozen=True)
class Reader:
    """Reads logs with the user's options. Each field is an option of the command line."""

    where: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=VALUE", help="Keep only these rows.", rich_help_panel=_PANEL),
    ] = None

    def read(self, sources: Sequence[str], keep: Sequence[str] = ()) -> "MatchLog":
        from placings.readers import read

        return read(sources[0], keep=keep)


def reads_logs(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options, handed to it as its parameter `reader`."""
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "reader"]
    shared = inspect.signature(Reader).parameters

    @wraps(command)
    def with_reader(**given: Any) -> None:
        reader = Reader(**{name: given.pop(name) for name in shared})
        command(reader=reader, **given)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]
    with_reader.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_reader.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_reader
