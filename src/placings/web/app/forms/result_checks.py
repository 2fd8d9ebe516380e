"""From a filled-in form to a match as the service takes it, or to the reasons beside its fields."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from itertools import combinations
from typing import Any
from zoneinfo import ZoneInfo

from placings.log.handicaps import HANDICAP_CURE, KOMI_CURE, MOST_KOMI, is_handicap
from placings.log.limits import LARGEST, TEAMS
from placings.web.app.forms.result_form import UNEVEN, ResultForm, Side
from placings.web.app.forms.typed_names import Doubt, Objections
from placings.web.app.views.game import Game

_RANKS = {"1": (1, 2), "2": (2, 1), "draw": (1, 1)}
_CLOCKS_DIFFER = timedelta(minutes=10)  # a judgement of how far ahead a phone's may be
Sides = dict[int, Side]  # those that are used, by their number in the form


def record_of(
    form: ResultForm, players: Mapping[str, str | None], game: Game, objections: Objections
) -> dict[str, Any]:
    """`players` has an id for each name's field. The record is sound only without `objections`."""
    sides = _used_sides(form, objections)
    ranks, scores = _ranks(form, sides, objections), _scores(sides, objections)
    teams: list[dict[str, Any]] = [
        {
            "rank": ranks.get(number),
            "players": [players[name] for name in _fields(number, side) if name in players],
            "score": scores.get(number),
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
        _question_slips(form, teams, game, objections)
    return record


def _fields(number: int, side: Side) -> list[str]:
    return [f"name-{number}-{seat}" for seat in range(len(side.names))]


def _used_sides(form: ResultForm, objections: Objections) -> Sides:
    """A finishing order may have rows to spare."""
    used = {number: side for number, side in enumerate(form.sides) if any(side.names)}
    empty = [number for number in range(len(form.sides)) if number not in used]
    needed = empty[: max(2 - len(used), 0)] + [n for n in empty if form.sides[n].score]
    for number in needed:
        objections.errors[f"name-{number}-0"] = "Pick or type a name."
    return used


def _ranks(form: ResultForm, sides: Sides, objections: Objections) -> dict[int, float]:
    if not form.is_order:
        if form.typed.get("winner") not in _RANKS:
            objections.errors["winner"] = "Say who won, or that it was a draw."
        return dict(enumerate(_RANKS.get(form.typed.get("winner", ""), ())))
    ranks = {}
    for number, side in sides.items():
        if (place := _number(side.place)) is None or not 1 <= place <= TEAMS:
            objections.errors[f"place-{number}"] = "Give a place from 1. Equal places are a tie."
        else:
            ranks[number] = place
    return ranks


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
        time = datetime.fromisoformat(text)
        time = time.replace(tzinfo=time.tzinfo or ZoneInfo(game.timezone)).astimezone(UTC)
    except (ValueError, OverflowError):
        objections.errors["played"] = "Give a date and a time, such as 2026-03-02 19:30."
        return {}
    if time > datetime.now(UTC) + _CLOCKS_DIFFER:
        objections.errors["played"] = f"In {game.timezone}, that time is still to come."
    return {"time": time.isoformat()}


def _question_slips(
    form: ResultForm, teams: list[dict[str, Any]], game: Game, objections: Objections
) -> None:
    below = "order" if form.is_order else "winner"
    if len({len(team["players"]) for team in teams}) > 1 and UNEVEN not in form.sure:
        objections.doubts["sides"] = Doubt(
            "The sides differ in size.", UNEVEN, "Yes, that is right"
        )
    if teams[0]["score"] is None:
        return
    # +1 for each pair in which the higher score placed better, and −1 for the lower.
    ways = {
        _sign(a["score"] - b["score"]) * _sign(b["rank"] - a["rank"])
        for a, b in combinations(teams, 2)
        if a["score"] != b["score"]
    }
    usual = [{1}, {-1}] if form.is_order else [{-1 if game.low_wins else 1}]
    answer = f"scores {[(team['rank'], team['score']) for team in teams]}"[:200]
    if ways and ways not in usual and answer not in form.sure:
        question = "The scores do not seem to fit the result."
        objections.doubts[below] = Doubt(question, answer, "Yes, that is right")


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
