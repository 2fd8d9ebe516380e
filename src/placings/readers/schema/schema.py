"""The schema of a table, which says what each of its columns holds."""

from dataclasses import dataclass, field

from placings.errors import some
from placings.log.build import KEPT
from placings.log.handicaps import TERMS
from placings.readers.diagnostics import MENTIONED_HEADERS
from placings.readers.table import ORIGIN

GAME = "#g"  # as in `result#g3`, the role of the third of a table's columns of games
_SHOWN_OF_A_ROLE = 4  # headers. A judgement: they show the pattern of a long row of games


@dataclass
class Schema:
    """Where a row holds several players, the roles of each seat are numbered: `player#2`.

    In doubles, `player#2#1` is the second player of the first side.
    """

    shape: str  # what one row stands for: the name of its layout
    roles: dict[str, tuple[str, ...]] = field(default_factory=dict)  # several headers are joined
    constants: dict[str, object] = field(default_factory=dict)  # by role, a value for every row
    spare: list[str] = field(default_factory=list)  # kept roles that nobody asked for
    texts: list[str] = field(default_factory=list)  # kept roles in which `1.10` is no number
    unfilled: tuple[str, ...] = ()  # roles that the user turned off
    guesses: list[str] = field(default_factory=list)  # each becomes a note
    sides: tuple[str, ...] = ()  # in doubles, the words for the two sides
    winner_first: bool = False  # whether the first side of a game is its winner
    notation: str = ""  # how a layout has found its cells to be written
    undated_left_out: bool = False  # in a format where a game's date is often unknown
    separator: str | None = None  # of a CSV file
    decimal: str | None = None
    date_style: str | None = None
    name: str = field(default="", repr=False)  # of the tables that have this schema, for messages

    @property
    def is_go(self) -> bool:
        """Whether a column holds Go's handicap or komi."""
        return any(self.roles.get(role) for role in TERMS)

    def header(self, role: str) -> str:
        """Return the header or headers of a role as messages show them, or else the role itself."""
        return " + ".join(self.roles.get(role, (role,)))

    def unused(self, header: list[str]) -> list[str]:
        """Return the columns of `header` that have no role."""
        used = {name for names in self.roles.values() for name in names}
        # A format may have made one column of several, such as `Date + Time`.
        used |= {part for name in used for part in name.split(" + ")}
        return [name for name in header if name not in used]

    def describe(self, header: list[str]) -> str:
        """Say what each column became, for `check`."""
        by_label: dict[str, list[str]] = {}
        for role in self.roles:
            if role != ORIGIN:
                by_label.setdefault(_label(role), []).append(self.header(role))
        kept = by_label.pop(KEPT, [])
        roles = [
            label if names == [label] else f"{label} = {some(names, _SHOWN_OF_A_ROLE, ' + ')}"
            for label, names in by_label.items()
        ]
        text = f"one row a {self.shape}, with {', '.join(roles)}."
        if kept:
            text += f" Also kept: {some(kept, MENTIONED_HEADERS)}."
        unused = self.unused(header)
        if unused:
            text += f" Not used: {some(unused, MENTIONED_HEADERS)}."
        return text


def _label(role: str) -> str:
    """Return a role as users know it: `player1` for `player#2#1`, and `result` for `result#g3`."""
    if role.startswith(KEPT):
        return KEPT
    kind, *seats = role.partition(GAME)[0].split("#")
    return kind + seats[-1] if seats else kind
