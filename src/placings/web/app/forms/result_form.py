"""The form for a result, as it is filled in. Every value is the text that was typed."""

import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from starlette.exceptions import HTTPException

from placings.log.handicaps import HANDICAP, KOMI
from placings.log.names import is_pseudonym
from placings.web.app import limits
from placings.web.app.views.game import Game
from placings.web.app.views.results import Told, team_scores

ANONYMOUS = "(anonymous)"  # in the place of a name, when such a match is corrected
MINUTE = "%Y-%m-%dT%H:%M"  # as a browser's field for a time has it
SINGLES, DOUBLES, ORDER = "singles", "doubles", "order"
UNEVEN = "uneven"  # the answer that sides do differ in size
_SEAT = re.compile(r"name-(\d{1,3})-(\d{1,3})")
_FIRST_PLACES = 4, 8  # a new finishing order has at least 4 rows, and more for up to 8 players


def name_field(side: int, seat: int) -> str:
    """The name of the field for a player, which `_SEAT` reads."""
    return f"name-{side}-{seat}"


def new_token() -> str:
    return secrets.token_hex(8)


@dataclass
class Side:
    names: list[str]
    place: str = ""  # in a finishing order
    score: str = ""


@dataclass
class ResultForm:
    sides: list[Side]
    is_order: bool  # otherwise there are two sides, and a `winner`
    # `winner` (1, 2 or draw), `handicap`, `komi`, `home`, `played`, and `choice-` with a column.
    typed: dict[str, str] = field(default_factory=dict)
    sure: list[str] = field(default_factory=list)  # the doubts that have been answered
    # New each time that the form is opened. By it, a form that is sent twice is known.
    token: str = field(default_factory=new_token)

    @property
    def kind(self) -> str | None:
        if self.is_order:
            return ORDER
        return {1: SINGLES, 2: DOUBLES}.get(max(len(side.names) for side in self.sides))

    def seats(self) -> Iterator[tuple[str, Side, int]]:
        """The field of each name, with where it stands."""
        for number, side in enumerate(self.sides):
            for seat in range(len(side.names)):
                yield name_field(number, seat), side, seat

    def names(self) -> dict[str, str]:
        """By field, those that are filled in."""
        return {name: side.names[seat] for name, side, seat in self.seats() if side.names[seat]}

    def pick(self, name: str) -> None:
        """Put a name in the first empty field. A finishing order grows to take it."""
        if self.is_order and all(all(side.names) for side in self.sides):
            self.add_side()
        for _, side, seat in self.seats():
            if not side.names[seat]:
                side.names[seat] = name
                return

    def add_side(self) -> None:
        self.sides.append(Side([""] * len(self.sides[-1].names), str(len(self.sides) + 1)))

    def add_seats(self) -> None:
        for side in self.sides:
            side.names.append("")


def blank_form(game: Game, kind: str | None) -> ResultForm:
    """Of that kind, or else like the league's last match."""
    is_order = kind == ORDER or (kind not in (SINGLES, DOUBLES) and game.sides > 2)
    like_the_last = game.size if is_order == (game.sides > 2) else 1
    size = {SINGLES: 1, DOUBLES: 2}.get(kind or "", min(like_the_last, limits.SEATS // 8))
    least, most = _FIRST_PLACES
    places = max(min(game.sides, most // size), least) if is_order else 2
    form = ResultForm([Side([""] * size, str(place + 1)) for place in range(places)], is_order)
    form.typed = {f"choice-{column}": values[0] for column, values in game.choices.items()}
    form.typed["home"] = "on" if game.advantage in ("white", "black") else ""
    return form


def filled_form(typed: Mapping[str, str], sure: Sequence[str]) -> ResultForm | None:
    """The form that has these fields; None if they are not those of one."""
    names: dict[int, list[str]] = {}
    seats = sorted((int(m[1]), int(m[2]), m[0]) for m in map(_SEAT.fullmatch, typed) if m)
    if len(seats) > limits.SEATS:
        raise too_many_seats()
    for number, _, name in seats:
        names.setdefault(number, []).append(typed[name])
    if len(names) < 2:
        return None
    sides = [
        Side(own, typed.get(f"place-{number}", str(number + 1)), typed.get(f"score-{number}", ""))
        for number, own in names.items()
    ]
    form = ResultForm(sides, typed.get("kind") == ORDER or len(sides) > 2, dict(typed), list(sure))
    form.token = typed.get("token") or form.token
    return form


def form_of(told: Told, game: Game) -> ResultForm:
    """A stored result, to be corrected. Black, or else the side at home, comes first."""
    match = told.stored.match
    if len(match.players) > limits.SEATS:
        raise too_many_seats()

    def value(column: str, team: range) -> str:
        found = (match.column(column) or [None] * len(match.players))[team.start]
        return "" if found is None else str(found).removesuffix(".0")

    def has_advantage(team: range) -> bool:
        return bool(value(KOMI, team)) or value("home", team) not in ("", "0")

    is_order, teams = len(match.sizes) > 2, match.teams()
    scores = team_scores(match) or [""] * len(teams)
    rows = sorted(
        zip(teams, match.ranks, scores, strict=True),
        key=lambda row: (is_order or not has_advantage(row[0]), row[1]),
    )
    sides = [
        Side([_as_typed(told, match.players[row]) for row in team], f"{rank:g}", score)
        for team, rank, score in rows
    ]
    (first, own, _), (_, other, _) = rows[:2]
    assert match.time
    typed = {f"choice-{column}": value(column, first) for column in game.choices} | {
        "winner": "draw" if own == other else "1" if own < other else "2",
        "handicap": value(HANDICAP, first),
        "komi": value(KOMI, first),
        "home": "on" if has_advantage(first) else "",
        "played": match.time.astimezone(ZoneInfo(game.timezone)).strftime(MINUTE),
    }
    return ResultForm(sides, is_order, typed, sure=[UNEVEN] * (len(set(match.sizes)) > 1))


def seated_in(told: Told) -> dict[str, str | None]:
    """The ids in a stored result, by their names in its form."""
    return {_as_typed(told, player): player or None for player in told.stored.match.players}


def _as_typed(told: Told, player: str) -> str:
    if not player:
        return ANONYMOUS
    return player if is_pseudonym(player) else told.labels[player]


def address_for(teams: Sequence[Sequence[str]]) -> str:
    """The form with these teams filled in, from the top of the site."""
    names = [
        (name_field(number, seat), name)
        for number, team in enumerate(teams)
        for seat, name in enumerate(team)
    ]
    uneven = [("sure", UNEVEN)] if len(set(map(len, teams))) > 1 else []
    return f"enter?{urlencode(names + uneven)}"


def too_many_seats() -> HTTPException:
    return HTTPException(
        413, f"A form takes up to {limits.SEATS} players. The keeper can upload a sheet with more."
    )
