"""Which column of a table holds what."""

from dataclasses import dataclass, field
from typing import Literal

from placings.readers.findings import some

KEPT = "+"  # begins the role of a further column


@dataclass
class Layout:
    """Where a row holds several players, the roles of each seat are numbered: `player#2`."""

    shape: Literal["player", "team", "game"] = "player"  # what one row stands for
    roles: dict[str, tuple[str, ...]] = field(default_factory=dict)  # several headers are joined
    spare: list[str] = field(default_factory=list)  # kept roles that nobody asked for
    guesses: list[str] = field(default_factory=list)
    winner_first: bool = False

    def header(self, role: str) -> str:
        return " + ".join(self.roles.get(role, (role,)))

    def seats(self) -> int:
        return sum(role.startswith("player#") for role in self.roles)

    def unused(self, header: list[str]) -> list[str]:
        used = {name for names in self.roles.values() for name in names}
        return [name for name in header if name not in used]

    def describe(self, header: list[str]) -> str:
        roles = [
            role if self.header(role) == role else f"{role.replace('#', '')} = {self.header(role)}"
            for role in self.roles
            if not role.startswith(KEPT)
        ]
        kept = [self.header(role) for role in self.roles if role.startswith(KEPT)]
        others = {"Also kept": kept, "Not used": self.unused(header)}
        tail = "".join(f" {label}: {some(names, 12)}." for label, names in others.items() if names)
        return f"one row a {self.shape}, with {', '.join(roles)}.{tail}"
