"""Write a refusal's cures as whole commands, each on a line of its own."""

import os
import shlex
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import fields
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
        if all(isinstance(source, str) for source in sources):
            super().__init__(self.for_command(["check", *sources, *_flags(_changed(given))]))
        else:
            super().__init__(self._told(lambda cure: _call(cure.applied_to(given))))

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


def _changed(options: Options) -> dict[str, Any]:
    """Return the options that are not as by default, as `read` takes them."""
    names = [each.name for each in fields(options) if each.name not in _OF_A_CALL_ONLY]
    usual = Options()
    return {
        name: getattr(options, name)
        for name in names
        if getattr(options, name) != getattr(usual, name)
    }


def _call(options: Options) -> str:
    arguments = [f"{name}={value!r}" for name, value in _changed(options).items()]
    return f"placings.read({', '.join(['source', *arguments])})"


def _command(arguments: Sequence[str], cure: Cure) -> str:
    end = arguments.index("--") if "--" in arguments else len(arguments)
    kept: list[str] = []
    for argument in arguments[:end]:
        if kept[-1:] == ["--column"] and argument.partition("=")[0].strip() in cure.columns:
            kept.pop()
        elif not any(argument.startswith(f"--column={role}=") for role in cure.columns):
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
            flags += [
                word
                for each in ([value] if isinstance(value, str) else value)
                for word in (flag, each)
            ]
    return flags
