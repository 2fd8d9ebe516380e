"""The two ways of telling a user something: an error that stops, and a note that does not."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType

from placings.addresses import without_passwords

_QUOTED = 70  # characters of a cell in a message, which then fits on a line of a terminal
# For one thread, since others may have things to say.
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


class PlacingsError(ValueError):
    """Bad input or a bad setting. The message says what was found, where, and what to do."""

    def __init__(self, message: str) -> None:
        super().__init__(without_passwords(message))


class ErrorWithCommands(PlacingsError):
    """An error whose cures are whole commands, and so depend on what the user typed."""

    def for_command(self, arguments: Sequence[str]) -> str:
        """The message for one who typed `placings` with these arguments."""
        raise NotImplementedError


def note(message: str) -> None:
    """Say what was left out, assumed or guessed. Goes to stderr unless logging is set up."""
    if (collected := _collected.get()) is None:
        logging.getLogger("placings").warning(message)
    else:
        collected.append(message)


@contextmanager
def collected_notes() -> Iterator[list[str]]:
    """Gather the notes in a list, for somebody who does not see the log."""
    notes: list[str] = []
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)


def without_notes() -> AbstractContextManager[object]:
    """For work on parts of a log, whose notes would repeat the whole's or hold only for a part."""
    return collected_notes()


def count(number: int, singular: str, plural: str | None = None) -> str:
    """`1 match`, `2,000 matches`, `3 teams`."""
    plural = plural or singular + ("es" if singular.endswith(("ch", "s")) else "s")
    return f"{number:,} {singular if number == 1 else plural}"


def quoted(value: object) -> str:
    """A cell as it may stand in a message: short, and with no control characters."""
    text = "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
    return repr(text if len(text) <= _QUOTED else text[: _QUOTED - 3] + "...")


def some(names: Sequence[str], most: int = 3, between: str = ", ") -> str:
    """`a, b, c and 4 more`."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return between.join(names[:most]) + more


def in_words(names: Sequence[str]) -> str:
    """`a`, `a and b`, or `a, b and c`."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers near matches; empty if there are none."""
    spelled = {option.casefold(): option for option in known}
    near = get_close_matches(name.casefold(), spelled, n=3)
    return f" Did you mean {' or '.join(repr(spelled[key]) for key in near)}?" if near else ""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with an optional extra, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise PlacingsError(
            f"This needs the '{extra}' extra, and {module} is not installed. "
            f'In your copy of placings, run: pip install ".[{extra}]"'
        ) from error
