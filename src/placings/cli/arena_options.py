"""Read the values that `placings arena` takes as text."""

import csv
import os
from pathlib import Path

from placings.errors import PlacingsError, did_you_mean

_SWITCHES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def _numbers(texts: list[str]) -> list[float] | None:
    try:
        return [float(text) for text in texts]
    except ValueError:
        return None


def _skills_in(path: Path) -> list[float]:
    try:
        rows = list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
    except (OSError, UnicodeError, csv.Error) as error:
        raise PlacingsError(f"{path}: cannot be read as CSV text ({error}).") from error
    header = [name.strip().casefold() for name in rows[0]] if rows else []
    named = "skill" in header
    column, skills = header.index("skill") if named else 0, []
    for number, row in enumerate(rows[named:], 1 + named):
        if not "".join(row).strip():
            continue
        found = _numbers(row[column : column + 1]) if named or len(row) == 1 else None
        if not found:
            raise PlacingsError(
                f"{path}, row {number}: found {','.join(row)!r}. "
                "Give one number a line, or a CSV file with numbers in a `skill` column."
            )
        skills += found
    return skills


def parse_skills(text: str) -> str | list[float]:
    """A distribution's name, numbers with commas between them, or a file of numbers."""
    from placings.arena.skills import DISTRIBUTIONS

    if text in DISTRIBUTIONS:
        return text
    if numbers := _numbers(text.split(",")):
        return numbers
    if os.path.exists(text):  # noqa: PTH110 (Path.exists raises when a name is too long)
        return _skills_in(Path(text))
    raise PlacingsError(
        f"--skills is {text!r}. Give {', '.join(DISTRIBUTIONS)}, numbers such as 0.2,0.5,0.9, "
        f"or a file that exists.{did_you_mean(text, DISTRIBUTIONS)}"
    )


def _value(name: str, text: str) -> object:
    if text.isdecimal():
        return int(text)
    if numbers := _numbers([text]):
        return numbers[0]
    return text if name == "loot" else _SWITCHES.get(text.casefold(), text)


def parse_sweeps(texts: list[str]) -> dict[str, list[object]]:
    """Each `option=a,b,c` as a list of values."""
    sweeps = {}
    for text in texts:
        name, _, values = text.partition("=")
        name = name.strip().replace("-", "_")
        if not values:
            raise PlacingsError(f"--sweep is {text!r}. Write it like players=10,100,1000.")
        if name in sweeps:
            raise PlacingsError(f"{name} is swept twice. Put all its values in one --sweep.")
        sweeps[name] = [_value(name, value.strip()) for value in values.split(",")]
    return sweeps
