"""Give columns their roles, by their headers and their first cells."""

import re
import shlex
from collections.abc import Sequence
from itertools import takewhile

from placings.errors import PlacingsError, did_you_mean, quoted, some
from placings.log.build import KEPT
from placings.readers import limits
from placings.readers.diagnostics import MENTIONED_HEADERS, SHOWN_HEADERS, CurableError, Cure
from placings.readers.options import Options
from placings.readers.raw_table import RawTable
from placings.readers.schema.headers import NAMES, OF_A_SIDE, about_side, find, key
from placings.readers.schema.schema import Schema
from placings.readers.values.text import MISSING

# These patterns say roughly what a cell looks like. The parsers in `values` are stricter.
RANK = r"(?i)\W?[tp]?-?\d.*|d[ns][fsq]"
NUMBER = r"[-+]?[\d.,]*\d(e[-+]?\d+)?"
TEXT = r".*[^\W\d]{2}.*|[^\W\d]\w*"
ANYTHING = ".*"

_DECISIVE = ("match", "player", "rank", "team", "time", "score")  # never chosen by chance
_SEAT_LETTERS = "abcdefgh"
# These roles of `--column` are those of a seat.
_GIVEN_SEATS = {
    "winner": "player#1",
    "loser": "player#2",
    "player1": "player#1",
    "player2": "player#2",
    "score1": "score#1",
    "score2": "score#2",
}

# How much is looked at. Each is a judgement of what is enough to tell, and keeps a wide table or
# a long cell from taking long.
_TESTED_CELLS = 50
_TESTED_CHARACTERS = 200
_TESTED_COLUMNS = 40
# A column is worth trying as a cure if it has this share of the fullest column's cells, and if
# this share of them fit. Both are judgements, and lenient, since each cure is then tried.
_NEARLY_FULL = 0.8
_FITS_ENOUGH = 0.4
# How much of a column a message shows. A judgement: it fits on a line beside an option.
_SHOWN_CELLS = 4
_SHOWN_CHARACTERS = 20

_SIDES = (
    "If a row is one game, name its players with --column winner=HEADER and --column loser=HEADER, "
    "each twice for doubles. If they are in finishing order, repeat --column finisher=HEADER."
)
_EXAMPLE = """
No option was found that reads it. Write a row for each player in each match:
  match,player,score
  1,ana,50
  1,bo,41
A rank, where 1 is best, may stand in place of the score."""


class NoLayoutError(CurableError):
    """A table lacks a column that it needs."""


class Matcher:
    """One attempt to read a table as one layout, which fills in `schema`.

    A role that is in `roles` is settled. If it has no headers there, it is to stay unfilled.
    """

    def __init__(self, raw: RawTable, options: Options, shape: str) -> None:
        self.raw = raw
        self.options = options
        self.schema = Schema(
            shape,
            dict(raw.roles),
            separator=raw.separator,
            decimal=options.decimal,
            undated_left_out=raw.undated_left_out,
        )
        self.roles = self.schema.roles
        self.kept = [KEPT + name for name in options.keep]
        for role, names in options.columns.items():
            given = tuple(self.named(name, f"--column {role}=") for name in names if name)
            self.roles[_GIVEN_SEATS.get(role, role)] = given
            if not given:
                self.schema.unfilled += (role,)

    # What the sample holds.

    def filled(self, header: str) -> bool:
        """Return whether a column has any cell in the sample."""
        return any(self.raw.sample[header])

    def cells(self, header: str) -> list[str]:
        """Return a column's cells in the sample, without blanks and words such as `n/a`."""
        return [cell for cell in self.raw.sample[header] if cell.lower() not in MISSING]

    def repeats(self, header: str) -> bool:
        """Return whether a value stands more than once in a column's sample."""
        cells = self.cells(header)
        return len(set(cells)) < len(cells)

    def distinct_rows(self, *headers: str) -> set[tuple[str, ...]]:
        """Return these columns' cells in the rows of the sample where all of them are filled."""
        columns = [self.raw.sample[header] for header in headers]
        return {row for row in zip(*columns, strict=True) if all(row)}

    def mostly(self, header: str, pattern: str, share: float = 0.5) -> bool:
        """Return whether more than `share` of a column's first cells fit `pattern`."""
        cells = self.cells(header)[:_TESTED_CELLS]
        fits = re.compile(pattern).fullmatch
        fitting = sum(1 for cell in cells if fits(cell[:_TESTED_CHARACTERS]))
        return fitting > share * len(cells)

    # Which columns could have a role.

    def free(self) -> list[str]:
        """Return the columns that have no role yet."""
        return self.schema.unused(self.raw.header)

    def free_called(self, *names: str) -> list[str]:
        """Return the free columns whose keys are among `names`."""
        return [header for header in self.free() if key(header) in names]

    def steps(self, role: str) -> list[list[str]]:
        """Return the free columns that could have `role`, in steps from the surest names on."""
        free = self.free()
        steps = [[header for header in free if key(header) in step] for step in NAMES[role]]
        return [step for step in steps if step]

    def surest(self, role: str) -> list[str]:
        """Return the first of the `steps` of `role`, or an empty list."""
        steps = self.steps(role)
        return steps[0] if steps else []

    def candidates(self, role: str) -> list[str]:
        """Return the columns that `role` has, or else those that it could have."""
        if role in self.roles:
            return list(self.roles[role])
        return [header for step in self.steps(role) for header in step]

    def has_any(self, *roles: str) -> bool:
        """Return whether one of `roles` has a column or could have one."""
        return any(self.candidates(role) for role in roles)

    def could_be(self, pattern: str) -> list[str]:
        """Return the free columns that are nearly full, and whose cells often fit `pattern`."""
        fullest = max(len(self.cells(header)) for header in self.raw.header)
        return [
            header
            for header in self.free()[:_TESTED_COLUMNS]
            if len(self.cells(header)) >= _NEARLY_FULL * fullest
            and self.mostly(header, pattern, _FITS_ENOUGH)
        ]

    def of_side(self, side: str, role: str = "player") -> str | None:
        """Return the free column with `role` for one side or seat: `home_score`, `Player 3`."""
        about = {header: about_side(header, side) for header in self.free() if side in key(header)}
        for step in OF_A_SIDE.get(role, [[key(role)]]):
            for header, said in about.items():
                if said in step:
                    return header
        return None

    def has_two_scores(self, pairs: Sequence[tuple[str, str]]) -> bool:
        """Return whether both sides of one of `pairs` have a free column of scores."""
        return any(self.of_side(one, "score") and self.of_side(two, "score") for one, two in pairs)

    def ranked(self) -> bool:
        """Return whether a column could hold places."""
        return any(
            self.mostly(header, RANK) or not self.filled(header)
            for header in self.candidates("rank")
        )

    def seats(self) -> list[str]:
        """Return the labels of columns such as `Player 1` and `Player 2`.

        Letters count only beside a rank. Without one, `A` and `B` are the two sides of a game.
        """
        one_too_many = limits.SEATS + 1
        numbers = map(str, range(1, one_too_many + 1))
        seats = list(takewhile(self.of_side, numbers))
        if len(seats) > limits.SEATS:
            raise PlacingsError(
                f"{self.raw.name}: is past the limit of {limits.SEATS} columns of players. "
                "Put each player on a row of their own."
            )
        if seats or not self.ranked():
            return seats
        lettered = list(takewhile(self.of_side, _SEAT_LETTERS))
        return lettered if len(lettered) > 1 else []

    def one_player_a_row(self) -> bool:
        """Return whether there is no need to look for players anywhere but in one column."""
        if len(self.roles.get("player", ())) == 1:
            return True
        return self.has_any("player") and len(self.seats()) < 2 and self.ranked()

    def named(self, name: str, asker: str) -> str:
        """Return the column that `asker` means by `name`, which the table must have."""
        header = find(name, self.raw.header)
        if header is None:
            raise NoLayoutError(
                f"{self.raw.name}: has no column {name!r} for {asker}."
                f"{did_you_mean(name, self.raw.header)} Choose one of: {self._shown_header()}."
            )
        return header

    # Settling roles.

    def take(self, *roles: str) -> None:
        """Give each unsettled role its surest column, and prefer a column that is not empty."""
        for role in roles:
            if role in self.roles:
                continue
            steps = self.steps(role)
            filled = [step for step in steps if any(map(self.filled, step))]
            if filled:
                self.choose(role, filled[0])
            elif steps:
                self.choose(role, steps[0])

    def choose(self, role: str, candidates: Sequence[str]) -> None:
        """Give `role` one of several equally sure columns. If it decides results, do not guess."""
        likely = [header for header in candidates if self.filled(header)]
        if role == "rank" and len(likely) > 1:
            likely = [header for header in likely if self.mostly(header, RANK)] or likely
        if len(likely) > 1 and role in _DECISIVE:
            message = f"{self.raw.name}: {len(likely)} columns could each be the {role}:"
            raise CurableError(
                message + self._with_values(likely),
                self.cures(role, likely),
                otherwise=f"\nRename all but the {role}.",
                early=True,
            )
        self.roles[role] = (likely[0] if likely else candidates[0],)

    def take_seats(self, sides: Sequence[str], roles: Sequence[str]) -> None:
        """Settle those of `roles` for which each of the `sides` has a column."""
        for role in roles:
            if f"{role}#1" in self.roles:
                continue
            found = [self.of_side(side, role) for side in sides]
            headers = [header for header in found if header]
            if len(headers) == len(sides):
                self.seat(role, headers)

    def seat(self, role: str, headers: Sequence[str]) -> None:
        """Give `headers` the roles of seats, such as `player#1` and `player#2`."""
        for seat, header in enumerate(headers, 1):
            self.roles[f"{role}#{seat}"] = (header,)

    def leave_unfilled(self, *roles: str) -> None:
        for role in roles:
            self.roles[role] = ()

    def filled_roles(self) -> dict[str, tuple[str, ...]]:
        """Return the roles without those that stay unfilled."""
        return {role: headers for role, headers in self.roles.items() if headers}

    # Notes and errors.

    def guess(self, message: str) -> None:
        """Keep a note, which the user gets if the table is read in this layout."""
        self.schema.guesses.append(message)

    def mention_rivals(self, role: str, rivals: Sequence[str]) -> None:
        if rivals and self.roles.get(role):
            self.guess(
                f"{quoted(self.schema.header(role))} was taken as the {role}. "
                f"If it is {quoted(rivals[0])}, give {option(role, rivals[0])}"
            )

    def refuse(self, *roles: str) -> None:
        """Raise if the user gave a column to one of `roles`, which the layout has no use for."""
        for role in roles:
            if any(self.options.columns.get(role, ())):
                raise PlacingsError(
                    f"{self.raw.name}: has one row a {self.schema.shape}, so --column {role}= does "
                    "not apply. Leave it out."
                )

    def values(self, header: str) -> str:
        """Return a few of a column's values, by which the user can know it."""
        cells = self.cells(header)[:_SHOWN_CELLS]
        return ", ".join(quoted(cell[:_SHOWN_CHARACTERS]) for cell in cells) or "empty"

    def cures(self, role: str, headers: Sequence[str]) -> list[Cure]:
        """Return for each of `headers` the cure of giving it `role`."""
        return [Cure(self.values(header), {role: (header,)}) for header in headers]

    def missing(self, role: str, cures: Sequence[Cure] = ()) -> NoLayoutError:
        """Return the error for a table that has no column for `role`."""
        message = f"{self.raw.name}: has no {role} column. Its header is: {self._shown_header()}."
        return NoLayoutError(message, cures, self._other_ways(), early=True)

    def _other_ways(self) -> str:
        """Return the advice for a table that none of the cures reads."""
        headers = self.raw.header
        tested = headers[:_TESTED_COLUMNS]
        texts = {header: set(self.cells(header)) for header in tested if self.mostly(header, TEXT)}
        sharing = _sharing_values(texts)
        # A first row of results has a number or a date, or a name that comes again further down.
        has_number = any(re.fullmatch(rf"{NUMBER}|\d+[-/.]\d+[-/.]\d+", cell) for cell in headers)
        has_name = any(header in cells for header in texts for cells in texts.values())
        if self.options.header and (has_name or (has_number and sharing)):
            return f"\nIf it has no header, give --no-header; columns are then 1, 2, 3. {_SIDES}"
        if len(sharing) > 1:
            listed = self._with_values(sharing[:MENTIONED_HEADERS])
            return f"\nThese columns share values:{listed}\n{_SIDES}"
        return _EXAMPLE

    def _with_values(self, headers: Sequence[str]) -> str:
        return "".join(f"\n  {quoted(header)}: {self.values(header)}" for header in headers)

    def _shown_header(self) -> str:
        without_quotes = [quoted(header)[1:-1] for header in self.raw.header]
        return some(without_quotes, SHOWN_HEADERS)


def _sharing_values(columns: dict[str, set[str]]) -> list[str]:
    """Return the columns that hold a value or the header of another, as columns of players do."""
    sharing = []
    for header, cells in columns.items():
        others = [other for other in columns if other != header]
        if any(other in cells or cells & columns[other] for other in others):
            sharing.append(header)
    return sharing


def option(role: str, header: str) -> str:
    """Return a `--column` that can be pasted into a shell."""
    plain = re.fullmatch(r"[\w.-]*", header)
    return f"--column {role}={header if plain else shlex.quote(header)}"
