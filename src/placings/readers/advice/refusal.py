"""Write a refusal's cures as whole commands, each on a line of its own."""

import os
import shlex
import subprocess
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from placings.errors import ErrorWithCommands, PlacingsError
from placings.readers.advice.cures import Offer
from placings.readers.diagnostics import Cure
from placings.readers.options import Options

_SHOWN = 6  # commands, which with their explanations fill a screen
_OF_A_CALL_ONLY = ("keep", "keep_numbers", "stored", "first_batch")  # `check` has no such options


class Refusal(ErrorWithCommands):
    """An error with cures that work: commands of `check`, or for a frame calls of `read`."""

    def __init__(self, fault: str, offers: list[Offer], sources: list[Any], given: Options) -> None:
        self.fault = fault
        self.offers = offers[:_SHOWN]
        super().__init__(self._told(lambda cure: self.in_python(cure, sources, given)))

    def in_python(self, cure: Cure, sources: list[Any], given: Options) -> str:
        """Return a cure as the message of the exception has it."""
        if all(isinstance(source, str) for source in sources):
            return _command(["check", *sources, *_flags(changed(given))], cure)
        return call("placings.read", "source", changed(cure.applied_to(given)))

    def __reduce__(self) -> tuple[Any, ...]:
        return PlacingsError, (str(self),)

    def for_command(self, arguments: Sequence[str]) -> str:
        """Return the message, with each cure added to the arguments that the user typed."""
        return self._told(lambda cure: _command(arguments, cure))

    def _told(self, written: Callable[[Cure], str]) -> str:
        lines = [self.fault]
        for cure, _, example, _ in self.offers:
            lines += ["", f"{cure.why[0].upper()}{cure.why[1:]}. {example}", written(cure)]
        return "\n".join(lines)


def changed(options: Options) -> dict[str, Any]:
    """Return the options that are not as by default, as `read` takes them."""
    usual = vars(type(options)())
    given = {name: value for name, value in vars(options).items() if value != usual[name]}
    return {name: value for name, value in given.items() if name not in _OF_A_CALL_ONLY}


def call(function: str, first: str, options: dict[str, Any]) -> str:
    arguments = [f"{name}={value!r}" for name, value in options.items()]
    return f"{function}({', '.join([first, *arguments])})"


def _command(arguments: Sequence[str], cure: Cure) -> str:
    end = arguments.index("--") if "--" in arguments else len(arguments)
    # How the options begin that the cure overrules, if they are written with an equals sign.
    overruled = [f"--column={role}=" for role in cure.columns]
    overruled += [f"--{name}=" for name, value in cure.options.items() if value is None]
    kept: list[str] = []
    for flag, argument in pairwise(["", *arguments[:end]]):
        if "=" not in flag and f"{flag}={argument}".replace(" ", "").startswith(tuple(overruled)):
            kept.pop()
        elif not argument.startswith(tuple(overruled)):
            kept.append(argument)
    columns = {role: headers for role, headers in cure.columns.items() if headers is not None}
    words = ["placings", *kept, *_flags({"columns": columns, **cure.options}), *arguments[end:]]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _flags(options: dict[str, Any]) -> list[str]:
    """Return the command line's form of the arguments of `read`."""
    flags = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if name in ("columns", "where"):
            pairs = [f"{key}={each}" for key, values in value.items() for each in values or [""]]
            flags += [word for pair in pairs for word in (flag.removesuffix("s"), pair)]
        elif name == "results":
            # The = keeps a word such as -1 from being taken for an option.
            meanings = ",".join(f"{word}={outcome}" for word, outcome in value.items())
            flags += [f"--result={meanings}"] if meanings[0] == "-" else ["--result", meanings]
        elif isinstance(value, bool):
            flags.append(flag if value else "--no-header")
        else:
            for each in [value] if isinstance(value, str) else value or ():
                flags += [flag, each]
    return flags
