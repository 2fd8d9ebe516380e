"""The schema of a table, which says what each of its columns holds."""

from collections.abc import Callable
from dataclasses import dataclass, field

from placings.errors import some
from placings.log.build import KEPT
from placings.log.handicaps import TERMS
from placings.readers.diagnostics import MENTIONED_HEADERS, Cure
from placings.readers.options import Options
from placings.readers.raw_table import LONGEST_HEADER
from placings.readers.schema.headers import key, meaning, says
from placings.readers.table import ORIGIN

GAME = "#g"  # as in `result#g3`, the role of the third of a table's columns of games
_IN_FULL = ("red", "blue", "black", "white", "home", "away")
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
    guesses: list[str] = field(default_factory=list)  # each becomes a note
    sides: tuple[str, ...] = ()  # in a game, the words for its two sides
    winner_first: bool = False  # whether the first side of a game is its winner
    black_moves_first: bool = False  # as in Go and renju, where White does in chess
    weighs_matches: bool = False  # whether the headers show that `weight` is no body weight
    notation: str = ""  # how a layout has found its cells to be written
    undated_left_out: bool = False  # in a format where a game's date is often unknown
    separator: str | None = None  # of a CSV file
    date_style: str | None = None
    name: str = field(default="", repr=False)  # of the tables that have this schema, for messages
    options: Options = field(default_factory=Options, repr=False)  # the user's, and any inferred
    # What the unused columns, if any, could say of who won. It is asked only if a check fails.
    other_outcomes: Callable[[], list[Cure]] | None = field(default=None, repr=False)

    @property
    def winner_was_chosen(self) -> bool:
        """Whether the user has made a column the winner's whose header does not say so."""
        return any(not says(header, "winner") for header in self.options.names("winner"))

    def players(self, *also: str, side: str = "") -> list[str]:
        """Return the columns of players, perhaps of one side, and those of the roles `also`."""
        roles = [r for r in self.roles if r.startswith(("player", *also)) and r.endswith(side)]
        return [header for role in roles for header in self.roles[role]]

    def both_sides(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the columns of the first side's players, and those of the second's."""
        return tuple(self.players(side="1")), tuple(self.players(side="2"))

    @property
    def is_go(self) -> bool:
        """Whether a column holds Go's handicap or komi."""
        return any(self.roles.get(role) for role in TERMS)

    def side_named(self, cell: str) -> str | None:
        """Return `1` or `2` if a result such as `Team A wins`, `model_b` or `Red` names a side."""
        if not any(map(str.isalpha, cell[:LONGEST_HEADER])):
            return None
        said = set(meaning(cell[:LONGEST_HEADER])) - {"team", "t", "player", "win", "wins", "won"}
        if said >= set(self.sides):  # as `team1_player2` does, which is then told by its header
            said = set()
        for number, side in zip("12", self.sides, strict=True):
            headers = self.players(side=number)
            of_headers = {word for header in headers for word in meaning(header)}
            in_full = {word for word in _IN_FULL if word[0] == side}  # as Red is for `R_fighter`
            if (side in said and said <= {side, *of_headers}) or (
                len(said) == 1 and said <= in_full
            ):
                return number
            if key(cell) in map(key, headers):
                return number
        return None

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
