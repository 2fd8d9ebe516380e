"""Entering a result, and the keeper's correction of one."""

import asyncio
import hashlib
import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from starlette.exceptions import HTTPException
from starlette.responses import Response

from placings.errors import PlacingsError
from placings.league import index
from placings.league.changes.replacing import replace_result
from placings.league.database import transaction
from placings.league.ledger import Ledger
from placings.league.running import Outcome
from placings.league.stored_results import StoredResult, stored_results
from placings.log.handicaps import HANDICAP, KOMI
from placings.log.match import match_between
from placings.web.app.forms.result_checks import record_of
from placings.web.app.forms.result_form import (
    ResultForm,
    blank_form,
    filled_form,
    form_of,
    new_token,
    seated_in,
)
from placings.web.app.forms.typed_names import Doubt, Objections, check_names, with_answer
from placings.web.app.forms.wording import for_a_page
from placings.web.app.routes.results import told_of
from placings.web.app.views.game import LOW_SCORE, Game, game_of, season_at
from placings.web.app.views.results import Told, changes_in, team_scores
from placings.web.app.views.roster import labels_by_id
from placings.web.app.visit import Visit, trimmed

# Judgements: among so many last results, and this near in time, a game may be another's entry.
_LOOKED_AT, _LATELY = 30, timedelta(minutes=20)
_ROWS_OF_A_DAY = (
    2_000  # that are looked at among a sheet's; a judgement of the most that a club plays
)
_RETRY = timedelta(seconds=90)  # within which the same form again is no new game
_AGAIN = "This form had been sent before, and its result is stored once."
_IF_THAT_GAME = "If it is that game, there is nothing to do."
_IS_REMATCH = "It is a rematch: save it too"


async def enter(visit: Visit) -> Response:
    game = await visit.club.site.ask(game_of)
    form, is_sent = await _form(visit)
    form = form or blank_form(game, visit.request.query_params.get("kind"))
    if not visit.is_post:  # an address may have filled in the names
        form.typed = blank_form(game, None).typed | form.typed
    objections, status = Objections(), 422 if is_sent else 200
    if is_sent:
        record = await _record(visit, form, game, objections, {})
        if reason := visit.check_pace():
            objections.errors["form"], status = reason, 429
        if not objections and (response := await _store(visit, form, record, objections)):
            return response
    return await visit.page("enter.html", status, form=form, game=game, **vars(objections))


async def correct(visit: Visit) -> Response:
    told, game = await told_of(visit), await visit.club.site.ask(game_of)
    stored, objections = form_of(told, game), Objections()
    for column, values in game.choices.items():
        if (own := stored.typed[f"choice-{column}"]) and own not in values:  # it is an old one
            values.append(own)
    form, is_sent = await _form(visit) if visit.is_post else (None, False)
    form = form or stored
    if is_sent:
        # The field has no seconds, so a time that was left alone must not be stored again.
        is_same_time = form.typed.get("played") == stored.typed["played"]
        checked = replace(form, typed=form.typed | {"played": ""}) if is_same_time else form
        record = await _record(visit, checked, game, objections, seated_in(told))
        if not objections:
            try:
                return await _replace(visit, told, record, _columns_shown(told, form, game))
            except PlacingsError as error:
                objections.errors["form"] = for_a_page(str(error), visit.club.path)
    status = 422 if is_sent else 200
    return await visit.page(
        "enter.html", status, form=form, game=game, told=told, **vars(objections)
    )


def _columns_shown(told: Told, form: ResultForm, game: Game) -> list[str]:
    """Those of a stored result that are cleared if their fields are."""
    columns = ["score", LOW_SCORE] if team_scores(told.stored.match) else []
    if not form.is_order:
        columns += ["home"] if game.advantage else [HANDICAP, KOMI]
    return columns


async def _replace(visit: Visit, told: Told, record: dict[str, Any], shown: list[str]) -> Response:
    serial = told.stored.serial
    differs, _ = await visit.club.change(
        lambda league: replace_result(league.path, serial, record, shown)
    )
    said = "The result is corrected." if differs else "Nothing was changed."
    return visit.redirect(f"results/{serial}", [said])


async def _form(visit: Visit) -> tuple[ResultForm | None, bool]:
    """The form that came, and whether it is to be stored. Without scripts, its buttons edit it."""
    fields = await visit.fields()
    typed = with_answer(trimmed(fields))
    form = filled_form(typed, [str(each) for each in fields.getlist("sure")])
    if form is None:
        if visit.is_post:
            raise HTTPException(400, "That is not the form for a result. Open it again.")
        return None, False
    if "pick" in typed:
        form.pick(typed["pick"])
    elif typed.get("add") == "side" and form.is_order:
        form.add_side()
    elif typed.get("add") == "seats":
        form.add_seats()
    else:
        return form, visit.is_post
    return form, False


async def _record(
    visit: Visit,
    form: ResultForm,
    game: Game,
    objections: Objections,
    seated: dict[str, str | None],
) -> dict[str, Any]:
    """`seated` has the ids of names that need no check, as they are in the match already."""
    typed = form.names()
    others = {field: name for field, name in typed.items() if name not in seated}
    people = await check_names(visit.club.site, others, form.sure, objections)
    players = {field: seated[name] for field, name in typed.items() if name in seated}
    players |= {field: person.id for field, person in people.items()}
    return record_of(form, players, game, objections)


async def _store(
    visit: Visit, form: ResultForm, record: dict[str, Any], objections: Objections
) -> Response | None:
    """A double tap or a retry makes the same id again. A rematch has a form of its own."""
    club, visitor = visit.club, visit.visitor
    content = json.dumps([form.token, record], sort_keys=True)
    match_id = "e" + hashlib.sha256(content.encode()).hexdigest()[:12]
    time = datetime.fromisoformat(record["time"]) if "time" in record else datetime.now(UTC)
    record = record | {"match": match_id, "season": await club.site.ask(season_at, time)}

    async with club.writing:
        if saved := await asyncio.to_thread(_with_id, visit, match_id):
            return _sent_again(visit, form, saved, objections)
        twin = await asyncio.to_thread(_twin, visit, record, time)
        if twin and (answer := f"rematch of {twin.serial}") not in form.sure:
            objections.doubts["form"] = await _is_it_a_rematch(visit, twin, answer)
            return None
        entered = {"by": visitor.player, "at": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"}

        def post() -> Outcome:
            with club.hosting.access.league() as league:
                return league.post([record], entered)[0]

        outcome = await club.hosting.access.ask(post)
        if outcome.reason:
            is_of_time = "time" in record and outcome.reason.startswith(("The date", "time"))
            objections.errors["played" if is_of_time else "form"] = for_a_page(
                outcome.reason, club.path
            )
            return None
        club.entries.count(visitor.player)
        saved = await asyncio.to_thread(_with_id, visit, str(outcome.match))
    assert saved
    await club.site.ask(changes_in, saved.serial, fresh=True)  # so that their next page has it
    return visit.redirect(f"results/{saved.serial}", ["Saved."])


def _sent_again(
    visit: Visit, form: ResultForm, saved: StoredResult, objections: Objections
) -> Response | None:
    """Long after the first time, a member may have gone back to the old form for a new game."""
    if saved.entered_at and datetime.now(UTC) - saved.entered_at < _RETRY:
        return visit.redirect(f"results/{saved.serial}", [_AGAIN])
    form.token = new_token()
    question = f"This form was saved with this same result before. {_IF_THAT_GAME}"
    objections.doubts["form"] = Doubt(question, f"rematch of {saved.serial}", _IS_REMATCH)
    return None


def _with_id(visit: Visit, match_id: str) -> StoredResult | None:
    with transaction(visit.club.path) as database:
        if not (entries := index.with_id(database, match_id)):
            return None
        # The number of a match's first entry is its serial.
        return stored_results(database, Ledger.head(database), entries[:1])[0]


def _twin(visit: Visit, record: dict[str, Any], time: datetime) -> StoredResult | None:
    """The same game, as a sheet had it or somebody else has entered it. Both sides may do so."""
    with transaction(visit.club.path) as database:
        league = Ledger.head(database)
        zone = ZoneInfo(league.timezone)
        day = time.astimezone(zone).date()
        midnight = league.midnight(day)  # the time of a sheet's games that have only a date
        dated = index.following(database, (midnight, 0), (midnight + 1, 0), _ROWS_OF_A_DAY)
        serials = index.last_serials(database, _LOOKED_AT) + [each.serial for each in dated]
        candidates = stored_results(database, league, serials)

    def may_be_it(stored: StoredResult) -> bool:
        assert stored.match.time
        if stored.entered_at is None:
            return stored.match.time.astimezone(zone).date() == day
        return stored.entered_by != visit.visitor.player and abs(stored.match.time - time) < _LATELY

    rosters, ranks = ([team[key] for team in record["teams"]] for key in ("players", "rank"))
    result = match_between(rosters, ranks).result()
    for each in candidates:
        if not each.is_void and each.match.result() == result and may_be_it(each):
            return each
    return None


async def _is_it_a_rematch(visit: Visit, twin: StoredResult, answer: str) -> Doubt:
    if twin.entered_at is None:
        question = f"The league has this same result for that day already. {_IF_THAT_GAME}"
        return Doubt(question, answer, _IS_REMATCH)
    by = twin.entered_by
    who = (await visit.club.site.ask(labels_by_id, [by]))[by] if by else "The keeper"
    return Doubt(f"{who} has just entered this same result. {_IF_THAT_GAME}", answer, _IS_REMATCH)
