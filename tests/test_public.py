"""Pin the public interface: names, arguments with their defaults, flags and routes.

A line of public.txt is a promise, so it may gain an optional argument but never lose or change
one. After adding to the interface, write the file again with `python -m tests.test_public`.
"""

import inspect
import re
from dataclasses import fields, is_dataclass
from pathlib import Path

import typer

import placings
from placings.cli.application import application
from placings.service import app as service
from placings.service.metrics import Metrics
from placings.web.serve.app import create_app

PINNED = Path(__file__).with_name("public.txt")
MADE = tuple(
    getattr(placings, name) for name in ["System", "Cohorts", "Arena", "Format", "Field", "League"]
)


def arguments(function):
    signature = inspect.signature(function)
    shown = [p for p in signature.parameters.values() if p.name != "self"]
    bare = [p.replace(annotation=p.empty) for p in shown]
    return str(inspect.Signature(bare))


def members(kind):
    """A class's own public methods and attributes; a system's are its settings."""
    made_by_users = issubclass(kind, MADE)
    if made_by_users:
        yield f"{kind.__name__}{arguments(kind.__init__)}"
    if issubclass(kind, placings.System) and kind is not placings.System:
        return
    ours = [base for base in kind.__mro__ if base.__module__.startswith("placings")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    names -= (
        {field.name for field in fields(kind)} if made_by_users and is_dataclass(kind) else set()
    )
    for name in sorted(name for name in names if not name.startswith("_")):
        value = getattr(kind, name, None)
        method = inspect.isfunction(value) or inspect.ismethod(value)
        yield f"{kind.__name__}.{name}{arguments(value) if method else ''}"


def results():
    """The classes that public functions return, which users meet without naming them."""
    from placings.arena.series import Series
    from placings.arena.simulation import Simulation
    from placings.tournament.comparison import FormatComparison

    return Simulation, Series, FormatComparison


def flags(command, path):
    for name, subcommand in sorted(getattr(command, "commands", {}).items()):
        yield from flags(subcommand, f"{path} {name}")
    yield path
    for parameter in command.params:
        for flag in (*parameter.opts, *parameter.secondary_opts):
            if flag.startswith("-"):
                yield f"{path} {flag}"


def interface():
    for value in [*(getattr(placings, name) for name in placings.__all__), *results()]:
        if inspect.isclass(value):
            yield value.__name__
            yield from members(value)
        else:
            yield f"{value.__name__}{arguments(value)}"
    yield from flags(typer.main.get_command(application([])), "placings")
    for route in create_app(8000, bool).routes:
        if not route.path.endswith((".js", ".css")):
            yield f"{' '.join(sorted(route.methods))} {route.path}"
    for path, methods in service.create_app(None, Metrics(), None, None).openapi()["paths"].items():
        yield from (f"{method.upper()} {path} (service)" for method in methods)


def test_the_interface_is_the_pinned_one():
    assert list(interface()) == PINNED.read_text().splitlines()


def documented():
    for value in [*(getattr(placings, name) for name in placings.__all__), *results()]:
        if not inspect.isclass(value) or issubclass(value, MADE):
            yield value
        for name, method in inspect.getmembers(value, inspect.isroutine):
            ours = (getattr(method, "__module__", "") or "").startswith("placings")
            if ours and name[0] != "_" and callable(method) and not hasattr(method, "py_func"):
                yield method


def test_help_describes_every_argument():
    missing = {}
    for public in documented():
        described = re.findall(r"^ +\**(\w+): ", inspect.getdoc(public) or "", re.MULTILINE)
        names = {name for name in inspect.signature(public).parameters if name[0] != "_"}
        missing[public.__qualname__] = names - {"self", *described}
    assert {name: left for name, left in missing.items() if left} == {}


def test_the_api_page_names_everything_public():
    words = set(re.findall(r"\w+", (PINNED.parents[1] / "docs/reference/python.md").read_text()))
    python = [
        line
        for line in interface()
        if not line.startswith(("placings", "GET ", "POST ", "DELETE "))
    ]
    assert {re.match(r"(?:\w+\.)?(\w+)", line)[1] for line in python} <= words


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in interface()))
