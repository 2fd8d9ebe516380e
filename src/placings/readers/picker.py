"""Give columns their roles, by their headers and their first cells."""

import re
from collections.abc import Sequence

from placings.errors import PlacingsError, did_you_mean
from placings.readers.findings import quoted, some
from placings.readers.headers import NAMES, OF_A_SIDE, about_side, find, key
from placings.readers.layout import Layout
from placings.readers.sheet import Sheet

RANK = r"(?i)\W?[tp]?-?\d.*|d[ns][fsq]"
_DECISIVE = ("match", "player", "rank", "team", "time", "score")  # never chosen by chance


class NoLayoutError(PlacingsError):
    """A table lacks a column that it needs."""


class Picker:
    """A role in `roles` is settled. With no headers, it is to stay unfilled."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.layout = Layout(roles=dict(sheet.layout))
        self.roles = self.layout.roles

    def free(self) -> list[str]:
        return self.layout.unused(self.sheet.header)

    def filled(self, header: str) -> bool:
        return any(self.sheet.sample[header])

    def mostly(self, header: str, pattern: str) -> bool:
        cells = [cell for cell in self.sheet.sample[header] if cell][:50]
        matches = re.compile(pattern).fullmatch
        return 2 * sum(matches(cell[:200]) is not None for cell in cells) > len(cells)

    def steps(self, role: str) -> list[list[str]]:
        """The free columns that could have `role`, from the surest names to the least sure."""
        free = self.free()
        steps = [[header for header in free if key(header) in step] for step in NAMES[role]]
        return [step for step in steps if step]

    def candidates(self, role: str) -> list[str]:
        """The columns that `role` has, or else those that it could have."""
        if role in self.roles:
            return list(self.roles[role])
        return [header for step in self.steps(role) for header in step]

    def take(self, *roles: str) -> None:
        for role in roles:
            if role not in self.roles and (steps := self.steps(role)):
                self.choose(role, next((s for s in steps if any(map(self.filled, s))), steps[0]))

    def choose(self, role: str, candidates: Sequence[str]) -> None:
        likely = list(filter(self.filled, candidates))
        if role == "rank" and len(likely) > 1:
            likely = [header for header in likely if self.mostly(header, RANK)] or likely
        if len(likely) > 1 and role in _DECISIVE:
            raise PlacingsError(
                f"{self.sheet.name}: {' and '.join(map(quoted, likely[:4]))} could each be the "
                f"{role}. Say which with {option(role, likely[0])}."
            )
        self.roles[role] = ((likely or candidates)[0],)

    def of_side(self, side: str, role: str = "player") -> str | None:
        """The free column with `role` for one side or seat: `home_score`, `Player 3`."""
        free = [header for header in self.free() if side in key(header)]
        about = {header: about_side(header, side) for header in free}
        steps = OF_A_SIDE.get(role) or [[key(role)]]
        return next((header for step in steps for header in free if about[header] in step), None)

    def take_seats(self, sides: Sequence[str], roles: Sequence[str]) -> None:
        """Those of `roles` for which every side has a column."""
        for role in roles:
            found = [self.of_side(side, role) for side in sides]
            if f"{role}#1" not in self.roles and all(found):
                self.roles |= {f"{role}#{n}": (h,) for n, h in enumerate(found, 1) if h}

    def named(self, name: str, asker: str) -> str:
        if (header := find(name, self.sheet.header)) is None:
            raise NoLayoutError(
                f"{self.sheet.name}: has no column {name!r} for {asker}."
                f"{did_you_mean(name, self.sheet.header)} Choose one of: {self._header()}."
            )
        return header

    def missing(self, role: str, more: str = "") -> NoLayoutError:
        near = (header for header in self.free()[:200] if did_you_mean(role, [header]))
        return NoLayoutError(
            f"{self.sheet.name}: has no {role} column. Its header is: {self._header()}. "
            f"Add one, or name it with {option(role, next(near, 'HEADER'))}.{more}"
        )

    def _header(self) -> str:
        return some([quoted(header)[1:-1] for header in self.sheet.header], 20)


def option(role: str, header: str) -> str:
    """The `--column` to paste."""
    plain = re.fullmatch(r"[\w.-]+", header)
    return f"--column {role}={header if plain else quoted(header)}"
