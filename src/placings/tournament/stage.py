"""The rules of one stage, and the check of each key that a format can have."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

from placings.arena import checks
from placings.errors import PlacingsError, did_you_mean

MAX_TEAMS = 1000
MAX_GAMES = 1000  # in one stage; a match point that nobody converts ends here
MAX_STAGES = 8
MAX_POINTS = 1e6
TIE_BREAKS = (
    *("wins", "kills", "mean_kills", "place_points"),
    *("best_game", "best_place", "mean_place", "last_place"),
)
ENDING = ("match_point", "match_point_after", "match_point_lead")


@dataclass(frozen=True)
class Stage:
    """A stage with every rule filled in. `Format` says what the rules mean."""

    points: tuple[float, ...]
    kill_points: float
    kill_cap: float | None
    games: int | None
    tie_breaks: tuple[str, ...]
    match_point: float | None = None
    match_point_after: int | None = None
    match_point_lead: float | None = None
    groups: int = 1
    advance: int | None = None  # from each group
    carry: float = 0.0  # the share of their points that teams bring from the stage before

    @property
    def fixed(self) -> bool:
        """Whether the number of games is known beforehand."""
        return self.match_point is None and self.match_point_after is None

    @property
    def ends_before_mark(self) -> bool:
        return self.games is not None and self.games <= (self.match_point_after or 0)

    def check(self, prefix: str, first: bool, last: bool) -> None:
        """Refuse rules that do not go together. `prefix` leads the name of each key."""
        after, lead = self.match_point_after is not None, self.match_point_lead is not None
        scoring = any(self.points) or (self.kill_points and self.kill_cap != 0)
        mistakes = {
            "points gives nothing, and nor do kills. Give points by place, like [10, 6, 5], "
            "or kill_points.": not scoring,
            "games is missing. Give the number of games, or a match_point.": (
                self.fixed and not lead and self.games is None
            ),
            "match_point_lead is missing. Give what is added to the leader's points to set the "
            "mark.": after and not lead,
            "match_point_after is missing. Give the number of games after which the mark is "
            "set.": lead and not after,
            "match_point sets the mark, and so does match_point_after. Keep one of them.": (
                after and self.match_point is not None
            ),
            "advance is missing. Give the number of teams that go on from each group.": (
                not last and self.advance is None
            ),
            "advance is given, but this is the last stage. Add a stage, or leave advance out.": (
                last and self.advance is not None
            ),
            f"groups is {self.groups}, but the last stage must be one lobby. Add a final.": (
                last and self.groups > 1
            ),
            "carry is given, but no stage comes before. Put it in the stage that the points are "
            "carried into.": first and self.carry,
        }
        for message, made in mistakes.items():
            if made:
                raise PlacingsError(prefix + message)


def _text(key: str, value: object) -> str:
    if not isinstance(value, str | date):
        raise PlacingsError(f"{key} is {value!r}. Give text in quotes.")
    return str(value)


def _points(key: str, value: object) -> tuple[float, ...]:
    points = checks.listed(key, value, "[10, 6, 5]")
    if len(points) > MAX_TEAMS:
        raise PlacingsError(f"{key} has {len(points):,} places. Give at most {MAX_TEAMS:,}.")
    return tuple(
        checks.number(f"{key}.{place}", each, -MAX_POINTS, MAX_POINTS)
        for place, each in enumerate(points, 1)
    )


def _tie_breaks(key: str, value: object) -> tuple[str, ...]:
    names = checks.listed(key, value, '["wins", "kills"]')
    return tuple(
        dict.fromkeys(
            checks.choice(f"{key}.{number}", name, TIE_BREAKS)
            for number, name in enumerate(names, 1)
        )
    )


def _carry(key: str, value: object) -> float:
    return float(value) if isinstance(value, bool) else checks.number(key, value)


Check = Callable[[str, object], Any]
_amount = partial(checks.number, least=0, most=MAX_POINTS)
_games = partial(checks.whole, least=1, most=MAX_GAMES)
_teams = partial(checks.whole, least=1, most=MAX_TEAMS)

RULES: dict[str, Check] = {
    "points": _points,
    "kill_points": _amount,
    "kill_cap": _amount,
    "games": _games,
    "tie_breaks": _tie_breaks,
    "match_point": _amount,
    "match_point_after": _games,
    "match_point_lead": _amount,
}
FORMAT_KEYS: dict[str, Check] = {
    **dict.fromkeys(("name", "about", "dated"), _text),
    "lobby": partial(checks.whole, least=2, most=MAX_TEAMS),
    "squad": partial(checks.whole, least=1, most=100),
    **RULES,
}
STAGE_KEYS: dict[str, Check] = {"groups": _teams, "advance": _teams, "carry": _carry, **RULES}


def refuse_unknown(keys: Iterable[object], known: Iterable[str], prefix: str = "") -> None:
    """Name the first key that is not a known one."""
    known = list(known)
    for key in keys:
        if key in known:
            continue
        if prefix and key in FORMAT_KEYS:
            cure = " Put it above the first [[stages]]."
        elif key in STAGE_KEYS:
            cure = " It belongs under [[stages]]."
        else:
            cure = did_you_mean(str(key), known) or f" The keys are {', '.join(known)}."
        raise PlacingsError(
            f"{prefix}{key} is not a key of a {'stage' if prefix else 'format'}.{cure}"
        )
