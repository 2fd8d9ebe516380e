"""Work out from a table's header which column holds what."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count, takewhile
from typing import Literal

from placings.errors import PlacingsError, did_you_mean
from placings.readers import headers
from placings.readers.findings import quoted, some
from placings.readers.headers import NAMES, OF_A_SIDE, SIDES, about_side, key
from placings.readers.options import Options
from placings.readers.sheet import Sheet

# What one row stands for. The columns of one seat in a row have roles such as `player#2`.
Shape = Literal["player", "team", "game"]
KEPT = "+"  # begins the role of a further column
_OF_ANY_ROW = ("match", "event", "round", "match_number", "weight")
_OF_A_PLAYER = ("team", "rank", "score", "kills", "damage", "home", "name", "country")
_GIVEN_SEATS = {"winner": "player#1", "loser": "player#2"} | {
    f"{role}{seat}": f"{role}#{seat}" for role in ("player", "score") for seat in (1, 2)
}
_CLOCK = r"(1899-12-3[01] )?([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.0+)?)?( ?[AaPp][Mm])?( ?(Z|UTC))?"
_DATE = r"\d[-/. 年]+\w+[-/. ,月]+\d|[^\W\d]{3}\.?[- /]\d|^-?\d{5}"
_DURATION = r"\+?[\d:]+:[\d.,]+|\d{1,4}[.,]\d+"
_NUMBER = r"[-+]?[\d.,]*\d(e[-+]?\d+)?"


class NoLayoutError(PlacingsError):
    """A table has none of the columns that it needs."""


@dataclass
class Layout:
    shape: Shape = "player"
    roles: dict[str, tuple[str, ...]] = field(default_factory=dict)  # several headers are joined
    spare: list[str] = field(default_factory=list)  # kept roles that nobody asked for
    guesses: list[str] = field(default_factory=list)
    winner_first: bool = False

    def header(self, role: str) -> str:
        return " + ".join(self.roles.get(role, (role,)))

    def seats(self) -> int:
        return sum(role.startswith("player#") for role in self.roles)

    def describe(self) -> str:
        roles = [
            f"{role.replace('#', '')} = {self.header(role)}" if self.header(role) != role else role
            for role in self.roles
            if not role.startswith(KEPT)
        ]
        kept = [self.header(role) for role in self.roles if role.startswith(KEPT)]
        tail = f"; also kept: {some(kept, 12)}" if kept else ""
        return f"one row a {self.shape}, with {', '.join(roles)}{tail}"


def understand(sheet: Sheet, options: Options) -> Layout:
    return _Reading(sheet, options).layout()


class _Reading:
    def __init__(self, sheet: Sheet, options: Options) -> None:
        self.sheet, self.options = sheet, options
        self.found = Layout(roles=dict(sheet.layout))
        self.roles = self.found.roles
        for role, names in options.columns.items():
            given = tuple(self._named(name, f"--column {role}=") for name in names if name)
            self.roles[_GIVEN_SEATS.get(role, role)] = given

    def layout(self) -> Layout:
        if self.sheet.layout:
            self.found.shape = "game"
        else:
            self._find_players()
            self._find_time()
            self._take(*_OF_ANY_ROW)
            if self.found.shape == "game":
                self._take("neutral", "draw", "score")
            else:
                self._take(*_OF_A_PLAYER)
                self._need_match_and_result()
        self._keep()
        for role in [role for role, names in self.roles.items() if not names]:
            del self.roles[role]
        return self.found

    def _named(self, name: str, asker: str) -> str:
        if (header := headers.find(name, self.sheet.header)) is None:
            raise NoLayoutError(
                f"{self.sheet.name}: has no column {name!r} for {asker}."
                f"{did_you_mean(name, self.sheet.header)} Choose one of: {self._columns()}."
            )
        return header

    def _columns(self) -> str:
        return some([quoted(header)[1:-1] for header in self.sheet.header], 20)

    def _free(self) -> list[str]:
        used = {header for names in self.roles.values() for header in names}
        return [header for header in self.sheet.header if header not in used]

    def _cells(self, header: str) -> list[str]:
        return [cell for cell in self.sheet.sample[header] if cell]

    def _mostly(self, header: str, pattern: str, whole: bool = True) -> bool:
        test = re.compile(pattern).fullmatch if whole else re.compile(pattern).search
        cells = self._cells(header)[:50]
        return 2 * sum(test(cell) is not None for cell in cells) > len(cells)

    def _candidates(self, role: str) -> list[list[str]]:
        free = self._free()
        steps = [[header for header in free if key(header) in step] for step in NAMES[role]]
        return [step for step in steps if step]

    def _choose(self, role: str, candidates: Sequence[str]) -> None:
        likely = [header for header in candidates if self._cells(header)]
        if role == "rank" and len(likely) > 1:
            likely = [h for h in likely if self._mostly(h, r"\W?[TtPp]?\d.*|D[NS][FSQ]")] or likely
        if len(likely) > 1 and (role in ("match", "player", "rank", "team", "time", "score")):
            raise PlacingsError(
                f"{self.sheet.name}: {' and '.join(map(quoted, likely[:4]))} could each be the "
                f"{role}. Say which with --column {role}={_argument(likely[0])}."
            )
        self.roles[role] = ((likely or candidates)[0],)

    def _take(self, *roles: str) -> None:
        for role in roles:
            if role not in self.roles and (steps := self._candidates(role)):
                self._choose(role, next((s for s in steps if any(map(self._cells, s))), steps[0]))

    def _has(self, role: str) -> bool:
        return bool(self.roles[role] if role in self.roles else self._candidates(role))

    def _side(self, side: str, steps: Sequence[Sequence[str]]) -> str | None:
        free = [header for header in self._free() if side in key(header)]
        about = {header: about_side(header, side) for header in free}
        return next((h for step in steps for h in free if about[h] in step), None)

    def _seats(self, labels: Iterable[str]) -> list[str]:
        return list(takewhile(lambda label: self._side(label, OF_A_SIDE["player"]), labels))

    def _take_seats(self, sides: Sequence[str], roles: Sequence[str]) -> None:
        """The roles for which every side has a column."""
        for role in roles:
            steps = OF_A_SIDE.get(role) or [[key(role)]]
            found = [self._side(side, steps) for side in sides]
            if f"{role}#1" not in self.roles and all(found):
                self.roles |= {f"{role}#{n}": (h,) for n, h in enumerate(found, 1) if h}

    def _find_players(self) -> None:
        roles, layout = self.roles, self.found
        alike = next(iter(self._candidates("player")), [])
        if "player" not in roles and len(alike) > 1 and len(set(map(key, alike))) == 1:
            roles["player"] = tuple(alike)
        if len(roles.get("player", ())) > 1:
            layout.shape = "team"
            roles |= {f"player#{n}": (h,) for n, h in enumerate(roles.pop("player"), 1)}
            return
        if "player#1" in roles or "player#2" in roles:
            self._given_game()
            return
        numbered = self._seats(map(str, count(1)))
        if not numbered and self._has("rank") and len(lettered := self._seats("abcdefgh")) > 1:
            numbered = lettered
        if roles.get("players") or roles.get("player"):
            layout.shape = "player" if roles.get("player") else "team"
        elif self._has("player") and len(numbered) < 2 and self._has("rank"):
            self._take("player")
        elif not (numbered and self._has("rank")) and len(numbered) < 3 and self._find_game():
            layout.shape = "game"
        elif numbered:
            layout.shape = "team"
            self._take_seats(numbered, ["player", "name", "kills", "damage", "country"])
            self._take_seats(numbered, [KEPT + name for name in self.options.keep])
        elif self._has("player"):
            self._take("player")
        elif self._has("players"):
            layout.shape = "team"
            self._take("players")
        else:
            raise self._missing("player", "team")

    def _given_game(self) -> None:
        if not (self.roles.get("player#1") and self.roles.get("player#2")):
            raise PlacingsError(
                "--column names only one side of a game. "
                "Give both winner= and loser=, or both player1= and player2=."
            )
        self.found.shape = "game"
        self.found.winner_first = "winner" in self.options.columns
        one, two = self.roles["player#1"][0], self.roles["player#2"][0]
        for sides in (*SIDES, *(pair[::-1] for pair in SIDES)):
            if about_side(one, sides[0]) is not None and about_side(two, sides[1]) is not None:
                self._take_sides(sides)
                break
        if not (self.found.winner_first or self._find_outcome(None)):
            raise self._missing("result")

    def _take_sides(self, sides: Sequence[str]) -> None:
        self._take_seats(sides, [*OF_A_SIDE, *(KEPT + name for name in self.options.keep)])

    def _find_game(self) -> bool:
        before, sided = dict(self.roles), False
        for sides in SIDES:
            self._take_sides(sides)
            opponent = sides == ("1", "2") and self._side("2", OF_A_SIDE["player"])
            if opponent and self._has("player"):
                self._take("player")
                self.roles |= {"player#1": self.roles.pop("player"), "player#2": (opponent,)}
            if "player#1" in self.roles:
                self.found.winner_first = sides[0].startswith("win")
                if self.found.winner_first or self._find_outcome(sides):
                    self._take("result")
                    return True
                sided = True
            self.roles.clear()
            self.roles |= before
        if sided and not self._has("score") and not self._has("player"):
            raise self._missing("result")
        return False

    def _find_outcome(self, sides: Sequence[str] | None) -> bool:
        if ("score#1" in self.roles) != ("score#2" in self.roles):
            raise PlacingsError("--column names only one score. Give both score1= and score2=.")
        self._take("result")
        scores = [header for step in self._candidates("score") for header in step]
        if "result" not in self.roles and scores and self._mostly(scores[0], r"\S+ ?[-–:] ?\S+"):
            self.roles["result"] = (scores[0],)
        return bool(self.roles.get("result")) or "score#1" in self.roles

    def _find_time(self) -> None:
        """`time` may be a time of day beside a date, or a racer's finishing time."""
        if "time" in self.roles:
            return
        steps = self._candidates("time")
        dates = [[h for h in step if self._mostly(h, _DATE, whole=False)] for step in steps]
        clocks = [h for step in steps for h in step if self._mostly(h, _CLOCK)]
        if best := next((s for step in dates if (s := [h for h in step if h not in clocks])), None):
            self._choose("time", [h for h in best if self._mostly(h, r".*\d:\d.*")] or best)
            if clocks and self._is_start(clocks[0]):
                self.roles["time"] += (clocks[0],)
        elif others := [h for step in steps for h in step if h not in clocks and self._cells(h)]:
            self.roles["time"] = () if self._mostly(others[0], _DURATION) else (others[0],)
        elif steps and not clocks:
            self.roles["time"] = (steps[0][0],)

    def _is_start(self, clock: str) -> bool:
        ids = self.roles.get("match") or next(iter(self._candidates("match")), None)
        if self.found.shape == "game" or not ids:
            return self.found.shape == "game"
        columns = [self.sheet.sample[h] for h in (self.roles["time"][0], ids[0], clock)]
        rows = {row for row in zip(*columns, strict=True) if all(row)}
        return 2 * len(rows) < 3 * len({row[:2] for row in rows})

    def _need_match_and_result(self) -> None:
        roles = self.roles
        if "match" not in roles and roles.get("round"):
            roles["match"] = roles.pop("round")
            self.found.guesses.append(
                f"there is no match column, so each {roles['match'][0]} is one"
            )
        if not roles.get("match") and not self.options.event_per_file:
            raise self._missing("match", "time")
        if not roles.get("rank") and not roles.get("score"):
            raise self._missing("rank")

    def _missing(self, role: str, stand_in: str = "") -> PlacingsError:
        near = [header for header in self.sheet.header if did_you_mean(role, [header])]
        example = _argument(near[0]) if near else "HEADER"
        cure = f"Add one, or name it with --column {role}={example}."
        if role == "player" and (teams := self._candidates(stand_in)):
            cure += f" To rate whole teams, give --column player={_argument(teams[0][0])}."
        if role == "match":
            cure += " If each file is one match, give --event-per-file."
        if role == "result":
            cure += " For two scores, give --column score1=HEADER --column score2=HEADER."
        return NoLayoutError(
            f"{self.sheet.name}: has no {role} column. Its header is: {self._columns()}. {cure}"
        )

    def _keep(self) -> None:
        if self.sheet.layout:
            sides = [key(self.roles[f"player#{seat}"][0]) for seat in (1, 2)]
            self._take_seats(sides, [KEPT + name for name in self.options.keep])
        for name in self.options.keep:
            taken = {KEPT + name + "#1", name, name + "#1"} & set(self.roles)
            if not taken:
                self.roles[KEPT + name] = (self._named(name, "the rating system"),)
        if self.found.shape == "player" and self.sheet.small:
            for header in self._free():
                unfit = headers.is_usual(header) or re.match(r"(column|Unnamed:) \d|.*#", header)
                if not unfit and self._mostly(header, _NUMBER):
                    self.roles[KEPT + header] = (header,)
                    self.found.spare.append(KEPT + header)


def _argument(header: str) -> str:
    return header if re.fullmatch(r"[\w.-]+", header) else quoted(header)
