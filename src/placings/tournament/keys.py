"""The keys that a format can have, and the check of each one's value."""

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import partial
from typing import Any

from placings import checks
from placings.errors import PlacingsError, did_you_mean

MAX_TEAMS = 1000
MAX_GAMES = 1000  # for a team in one stage; a match point that nobody converts ends here
MAX_STAGES = 32
MAX_POINTS = 1e6
MAX_ROUND_ROBIN = 45  # teams, whose 990 pairs are within the MAX_TEAMS lobbies of a stage
SCORE_TIE_BREAKS = ("score_difference", "score_for")
TIE_BREAKS = (
    *SCORE_TIE_BREAKS,
    *("wins", "kills", "mean_kills", "place_points"),
    *("best_game", "best_place", "mean_place", "last_place"),
)
ROUND_ROBIN, KNOCKOUT = PAIRINGS = ("round-robin", "knockout")
ENDING = ("match_point", "match_point_after", "match_point_lead")
_PLACES = re.compile(r"\s*([0-9]{1,9})\s*(?:[-–]\s*([0-9]{1,9})\s*)?")


def places_in(key: str, value: object) -> list[int]:
    """The places that text such as `1-4, 9` stands for."""
    places: list[int] = []
    for part in value.split(",") if isinstance(value, str) else [str(value)]:
        found = _PLACES.fullmatch(part)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if not 1 <= first <= last <= MAX_TEAMS or len(places) > MAX_TEAMS:
            raise PlacingsError(
                f"{key} is {value!r}. Give places from 1 to {MAX_TEAMS:,} in quotes, "
                'like "1-10" or "1-4, 9".'
            )
        places += range(first, last + 1)
    return places


def _sources(key: str, value: object) -> dict[str, object]:
    if not isinstance(value, Mapping) or not value:
        raise PlacingsError(
            f'{key} is {value!r}. Give stages with their places, like {{ groups = "1-10" }}.'
        )
    for name, places in value.items():
        places_in(f"{key}.{name}", places)
    return {str(name): places for name, places in value.items()}


def _head_start(key: str, value: object) -> object:
    if isinstance(value, Mapping):
        return {str(name): _points(f"{key}.{name}", points) for name, points in value.items()}
    return _points(key, value)


def _multiplier(key: str, value: object) -> object:
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        return checks.number(key, value, 0, 1000)
    if not 1 <= len(factors := list(value)) <= MAX_GAMES:
        raise PlacingsError(f"{key} has {len(factors):,} numbers. Give one for each game.")
    return tuple(checks.number(f"{key}.{n}", each, 0, 1000) for n, each in enumerate(factors, 1))


def _text(key: str, value: object) -> str:
    if not isinstance(value, str | date):
        raise PlacingsError(f"{key} is {value!r}. Give text in quotes.")
    return str(value)


def _points(key: str, value: object) -> tuple[float, ...]:
    if value == "score":
        raise PlacingsError(f"{key} is 'score'. To count the log's scores, write use_score = true.")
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


def _entrants(key: str, value: object) -> int | tuple[str, ...]:
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        return checks.whole(key, value, 2, MAX_TEAMS)
    names = tuple(_text(f"{key}.{number}", name) for number, name in enumerate(value, 1))
    if not 2 <= len(set(names)) == len(names) <= MAX_TEAMS:
        raise PlacingsError(f"{key} has {len(names):,} names. Give 2 to {MAX_TEAMS:,}, each once.")
    return names


def _carry(key: str, value: object) -> float:
    return float(value) if isinstance(value, bool) else checks.number(key, value)


Check = Callable[[str, object], Any]
_amount = partial(checks.number, least=0, most=MAX_POINTS)
_games = partial(checks.whole, least=1, most=MAX_GAMES)
_teams = partial(checks.whole, least=1, most=MAX_TEAMS)

# What a stage takes from the top of the file, unless it gives its own.
RULES: dict[str, Check] = {
    "lobby": partial(checks.whole, least=2, most=MAX_TEAMS),
    "points": _points,
    "kill_points": _amount,
    "kill_cap": _amount,
    "games": _games,
    "tie_breaks": _tie_breaks,
    "match_point": _amount,
    "match_point_after": _games,
    "match_point_lead": _amount,
    "multiplier": _multiplier,
    "best_games": _games,
    "use_score": checks.switch,
    "draw": partial(checks.number, least=-MAX_POINTS, most=MAX_POINTS),
    "min_games": _games,
}
FORMAT_KEYS: dict[str, Check] = {
    **dict.fromkeys(("name", "about", "dated"), _text),
    "squad": partial(checks.whole, least=1, most=100),
    "pairing": partial(checks.choice, known=PAIRINGS),
    "teams": _entrants,
    "table": partial(checks.choice, known=("teams", "players")),
    **RULES,
}
STAGE_KEYS: dict[str, Check] = {
    "name": _text,
    "from": _sources,
    **dict.fromkeys(("groups", "groups_per_lobby", "advance"), _teams),
    "seeded": checks.switch,
    "carry": _carry,
    "head_start": _head_start,
    **RULES,
}


def refuse_unknown(keys: Iterable[object], known: Iterable[str], prefix: str = "") -> None:
    """Name the first key that is not a known one."""
    known = list(known)
    for key in keys:
        if key in known:
            continue
        if prefix and key == "pairing":
            cure = " It is for a whole format that has no [[stages]]."
        elif prefix and key in FORMAT_KEYS:
            cure = " Put it above the first [[stages]]."
        elif key in STAGE_KEYS:
            cure = " It belongs under [[stages]]."
        else:
            cure = did_you_mean(str(key), known) or f" The keys are {', '.join(known)}."
        raise PlacingsError(
            f"{prefix}{key} is not a key of a {'stage' if prefix else 'format'}.{cure}"
        )
