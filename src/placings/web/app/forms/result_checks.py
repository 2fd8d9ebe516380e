"""From a filled-in form to a match as the service takes it, or to the reasons beside its fields."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from itertools import combinations
from typing import Any

from placings.errors import PlacingsError
from placings.log.handicaps import HANDICAP_CURE, KOMI_CURE, MOST_KOMI, is_handicap
from placings.log.limits import LARGEST, TEAMS
from placings.log.moments import to_datetime
from placings.web.app.forms.result_form import UNEVEN, ResultForm, Side, name_field
from placings.web.app.forms.typed_names import Doubt, Objections
from placings.web.app.views.game import Game

_RANKS = {"1": (1, 2), "2": (2, 1), "draw": (1, 1)}
_HIGH_WINS, _LOW_WINS = {1}, {-1}  # see `_ways_of_scores`
_YES = "Yes, that is right"
_LONGEST_ANSWER = 200
_CLOCKS_DIFFER = timedelta(minutes=10)  # a judgement of how far ahead a phone's may be
Sides = dict[int, Side]  # those that are used, by their number in the form


def record_of(
    form: ResultForm, players: Mapping[str, str | None], game: Game, objections: Objections
) -> dict[str, Any]:
    """`players` has an id for each name's field. The record is sound only without `objections`."""
    sides = _used_sides(form, objections)
    ranks, scores = _ranks(form, sides, objections), _scores(sides, objections)
    ways = set() if objections.errors else _ways_of_scores(ranks, scores)
    score_column = game.low_score_column if ways == _LOW_WINS else "score"
    teams: list[dict[str, Any]] = [
        {
            "rank": ranks.get(number),
            "players": [players[name] for name in _fields(number, side) if name in players],
            score_column: scores.get(number),
        }
        for number, side in sides.items()
    ]
    record: dict[str, Any] = {"teams": teams}
    record |= _choices(form, game, objections) | _time(form, game, objections)
    if not form.is_order:
        record |= _terms(form, objections) if game.has_terms else {}
        if game.advantage and form.typed.get("home") and len(teams) == 2:
            teams[0]["home"], teams[1]["home"] = 1, 0
    if not objections.errors:
        _question_sizes(form, teams, objections)
        usual = (
            [_HIGH_WINS, _LOW_WINS]
            if form.is_order
            else [_LOW_WINS if game.low_wins else _HIGH_WINS]
        )
        if ways and ways not in usual:
            _question_scores(form, f"scores {ranks} {scores}"[:_LONGEST_ANSWER], objections)
    return record


def _fields(number: int, side: Side) -> list[str]:
    return [name_field(number, seat) for seat in range(len(side.names))]


def _used_sides(form: ResultForm, objections: Objections) -> Sides:
    """A finishing order may have rows to spare."""
    used = {number: side for number, side in enumerate(form.sides) if any(side.names)}
    empty = [number for number in range(len(form.sides)) if number not in used]
    needed = empty[: max(2 - len(used), 0)] + [n for n in empty if form.sides[n].score]
    for number in needed:
        objections.errors[name_field(number, 0)] = "Pick or type a name."
    return used


def _ranks(form: ResultForm, sides: Sides, objections: Objections) -> dict[int, float]:
    if not form.is_order:
        if form.typed.get("winner") not in _RANKS:
            objections.errors["winner"] = "Say who won, or that it was a draw."
        return dict(enumerate(_RANKS.get(form.typed.get("winner", ""), ())))
    places = {}
    for number, side in sides.items():
        if (place := _number(side.place)) is None or not 1 <= place <= TEAMS:
            objections.errors[f"place-{number}"] = "Give a place from 1. Equal places are a tie."
        else:
            places[number] = place
    # An empty row leaves no gap.
    in_order = sorted(places.values())
    return {number: 1 + bisect_left(in_order, place) for number, place in places.items()}


def _scores(sides: Sides, objections: Objections) -> dict[int, float]:
    scores = {}
    for number, side in sides.items() if any(side.score for side in sides.values()) else ():
        if not side.score:
            objections.errors[f"score-{number}"] = "Give every side a score, or none."
        elif (score := _number(side.score)) is None:
            objections.errors[f"score-{number}"] = "Give the score as a number, such as 11."
        else:
            scores[number] = score
    return scores


def _terms(form: ResultForm, objections: Objections) -> dict[str, float]:
    terms = {}
    for name, fits, cure in (
        ("handicap", is_handicap, HANDICAP_CURE),
        ("komi", lambda komi: abs(komi) <= MOST_KOMI, KOMI_CURE),
    ):
        if text := form.typed.get(name):
            if (value := _number(text)) is None or not fits(value):
                objections.errors[name] = cure
            else:
                terms[name] = value
    return terms


def _choices(form: ResultForm, game: Game, objections: Objections) -> dict[str, str]:
    chosen = {column: form.typed.get(f"choice-{column}", "") for column in game.choices}
    for column, value in chosen.items():
        if value and value not in game.choices[column]:
            objections.errors[f"choice-{column}"] = "Choose one of the list."
    return {column: value for column, value in chosen.items() if value}


def _time(form: ResultForm, game: Game, objections: Objections) -> dict[str, str]:
    if not (text := form.typed.get("played")):
        return {}
    try:
        time = to_datetime(text, timezone=game.timezone)
    except PlacingsError:
        objections.errors["played"] = "Give a date and a time, such as 2026-03-02 19:30."
        return {}
    if time > datetime.now(UTC) + _CLOCKS_DIFFER:
        objections.errors["played"] = f"In {game.timezone}, that time is still to come."
    return {"time": time.isoformat()}


def _question_sizes(form: ResultForm, teams: list[dict[str, Any]], objections: Objections) -> None:
    if len({len(team["players"]) for team in teams}) > 1 and UNEVEN not in form.sure:
        objections.doubts["sides"] = Doubt("The sides differ in size.", UNEVEN, _YES)


def _question_scores(form: ResultForm, answer: str, objections: Objections) -> None:
    if answer not in form.sure:
        doubt = Doubt("The scores do not seem to fit the result.", answer, _YES)
        objections.doubts["order" if form.is_order else "winner"] = doubt


def _ways_of_scores(ranks: dict[int, float], scores: dict[int, float]) -> set[int]:
    """Of the sides whose scores differ: 1 if a higher one is ahead, −1 if a lower, 0 for a tie."""
    pairs = ((a, b) for a, b in combinations(scores, 2) if scores[a] != scores[b])
    return {_sign(scores[a] - scores[b]) * _sign(ranks[b] - ranks[a]) for a, b in pairs}


def _sign(number: float) -> int:
    return (number > 0) - (number < 0)


def _number(text: str) -> float | None:
    """A phone's keypad may have a decimal comma. `1,000` could be either, and is refused."""
    whole, comma, decimals = text.replace("−", "-").partition(",")
    try:
        number = float(f"{whole}.{decimals}" if comma and len(decimals) != 3 else whole + comma)
    except ValueError:
        return None
    return number if math.isfinite(number) and abs(number) <= LARGEST else None
