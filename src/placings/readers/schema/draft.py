"""A reading in the making: the roles that a table's columns have been given so far."""

from collections.abc import Sequence
from itertools import takewhile

from placings.errors import PlacingsError, did_you_mean, quoted, some
from placings.log.build import KEPT
from placings.readers import limits
from placings.readers.diagnostics import SHOWN_HEADERS, CurableError, Cure, option
from placings.readers.options import Options
from placings.readers.raw_table import RawTable
from placings.readers.schema.headers import NAMES, OF_A_SIDE, about_side, find, key, meaning
from placings.readers.schema.sample import RANK, Sample
from placings.readers.schema.schema import Schema
from placings.readers.values.numbers import SWITCHES

_DECISIVE = ("match", "player", "rank", "team", "time", "score")  # never chosen by chance
_NO_SWITCH = rf"(?i)(?!({'|'.join(SWITCHES)}|b|w|black|white)$)\D+"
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


class NoLayoutError(CurableError):
    """A table lacks a column that it needs."""


class Draft:
    """One attempt to read a table as one layout, which fills in `schema`.

    A role that is in `roles` is settled. If it has no headers there, it is to stay unfilled.
    """

    def __init__(self, raw: RawTable, sample: Sample, options: Options, shape: str) -> None:
        self.raw = raw
        self.sample = sample
        self.options = options
        self.schema = Schema(
            shape,
            dict(raw.roles),
            separator=raw.separator,
            undated_left_out=raw.undated_left_out,
            options=options,
        )
        self.roles = self.schema.roles
        self.kept = [KEPT + name for name in options.keep]
        for role, names in options.columns.items():
            given = tuple(self.named(name, f"--column {role}=") for name in names if name)
            self.roles[_GIVEN_SEATS.get(role, role)] = given

    # Which columns could have a role.

    def free(self) -> list[str]:
        """Return the columns that have no role yet."""
        return self.schema.unused(self.raw.header)

    def unexplained(self) -> list[str]:
        """Return the free columns whose contents are worth a look."""
        # A log's own table has `other_` before a column that was told to have no role.
        return [each for each in self.free()[: limits.SEATS] if not each.startswith("other_")]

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
        return next(iter(self.steps(role)), [])

    def candidates(self, role: str) -> list[str]:
        """Return the columns that `role` has, or else those that it could have."""
        if role in self.roles:
            return list(self.roles[role])
        return [header for step in self.steps(role) for header in step]

    def has_any(self, *roles: str) -> bool:
        """Return whether one of `roles` has a column or could have one."""
        return any(self.candidates(role) for role in roles)

    def of_side(self, side: str, role: str = "player") -> str | None:
        """Return the free column with `role` for one side or seat: `home_score`, `Player 3`."""
        about = {each: about_side(each, side) for each in self.free() if side in meaning(each)}
        steps = OF_A_SIDE.get(role, [["".join(meaning(role))]])
        found = [header for step in steps for header, said in about.items() if said in step]
        if role == "name":  # beside `home_team`, a plain `home` may be the score
            found = [each for each in found if about[each] or self.sample.holds_names(each)]
        return next(filter(self.sample.filled, found), found[0]) if found else None

    def ranked(self) -> bool:
        """Return whether a column could hold places."""
        return any(
            self.sample.mostly(header, RANK) or not self.sample.filled(header)
            for header in self.candidates("rank")
        )

    def seats(self) -> list[str]:
        """Return the labels of columns such as `Player 1` and `Player 2`.

        Letters count only beside a rank. Without one, `A` and `B` are the two sides of a game.
        """
        one_too_many = limits.SEATS + 1
        seats = list(takewhile(self.of_side, map(str, range(1, one_too_many + 1))))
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
                f"{did_you_mean(name, self.raw.header)} Choose one of: {self.shown_header()}."
            )
        return header

    # Settling roles.

    def take(self, *roles: str) -> None:
        """Give each unsettled role its surest column, and prefer a column that is not empty."""
        for role in roles:
            steps = [] if role in self.roles else self.steps(role)
            if role in ("home", "neutral", "draw"):  # whose headers may also stand above names
                steps = [step for step in steps if not self.sample.mostly(step[0], _NO_SWITCH)]
            filled = [step for step in steps if any(map(self.sample.filled, step))]
            if steps:
                self.choose(role, (filled or steps)[0])

    def choose(self, role: str, candidates: Sequence[str]) -> None:
        """Give `role` one of several equally sure columns. If it decides results, do not guess."""
        likely = [header for header in candidates if self.sample.filled(header)]
        if role == "rank" and len(likely) > 1:
            likely = [header for header in likely if self.sample.mostly(header, RANK)] or likely
        if len(likely) > 1 and role in _DECISIVE:
            listed = "".join(f"\n  {quoted(each)}: {self.sample.shown(each)}" for each in likely)
            raise CurableError(
                f"{self.raw.name}: {len(likely)} columns could each be the {role}:{listed}",
                [self.as_role(role, header) for header in likely],
                otherwise=f"\nRename all but the {role}.",
            )
        self.roles[role] = (likely[0] if likely else candidates[0],)

    def take_seats(self, sides: Sequence[str], roles: Sequence[str]) -> None:
        """Settle those of `roles` for which each of the `sides` has a column."""
        for role in roles:
            found = [] if f"{role}#1" in self.roles else [self.of_side(s, role) for s in sides]
            if all(found):
                self.seat(role, list(filter(None, found)))

    def seat(self, role: str, headers: Sequence[str]) -> None:
        """Give `headers` the roles of seats, such as `player#1` and `player#2`."""
        for seat, header in enumerate(headers, 1):
            self.roles[f"{role}#{seat}"] = (header,)

    def leave_unfilled(self, *roles: str) -> None:
        for role in roles:
            self.roles[role] = ()

    def finished(self) -> Schema:
        """Return the schema, without the roles that stay unfilled."""
        self.schema.roles = {role: headers for role, headers in self.roles.items() if headers}
        return self.schema

    # Proposals, notes and errors.

    def as_role(self, role: str, header: str, sure: bool = False) -> Cure:
        """Return the proposal to give a column a role."""
        return Cure(f"if {quoted(header)} is the {role}", {role: (header,)}, sure=sure)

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
            if self.options.names(role):
                raise PlacingsError(
                    f"{self.raw.name}: has one row a {self.schema.shape}, so --column {role}= does "
                    "not apply. Leave it out."
                )

    def shown_header(self) -> str:
        return some([quoted(header)[1:-1] for header in self.raw.header], SHOWN_HEADERS)
