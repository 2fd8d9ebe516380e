"""The latest results, what one changed, and taking one back."""

from datetime import UTC, datetime, timedelta

from starlette.exceptions import HTTPException
from starlette.responses import Response

from placings.errors import PlacingsError
from placings.league.index import END
from placings.league.stored_results import StoredResult
from placings.log.names import is_pseudonym
from placings.web.app.forms.result_form import address_for
from placings.web.app.forms.wording import for_a_page
from placings.web.app.views.results import (
    PAGE,
    Told,
    changes_in,
    finishing_order,
    latest_results,
    one_result,
)
from placings.web.app.visit import Visit
from placings.web.app.visitor import Visitor

_TO_TAKE_BACK = timedelta(hours=1)  # a judgement: a slip is seen at once, or by the next game
_REMATCH_SEATS = 32  # players, beyond which the same line-up does not meet again
_LONGEST_REASON = 200


async def latest(visit: Visit) -> Response:
    before = visit.request.query_params.get("before", "")
    serial = int(before[:18]) if before.isascii() and before.isdecimal() else END[0]
    results = await visit.club.site.ask(latest_results, serial)
    has_more = len(results) == PAGE and results[-1].stored.serial > 1
    return await visit.page("results.html", results=results, has_more=has_more)


async def show(visit: Visit, status: int = 200, error: str = "") -> Response:
    told, site = await told_of(visit), visit.club.site
    stored, changes = told.stored, None
    if not stored.is_void:
        changes = await site.ask(changes_in, stored.serial)
        changes = changes or await site.ask(changes_in, stored.serial, fresh=True)
    return await visit.page(
        "result.html",
        status,
        told=told,
        changes=changes,
        may_take_back=_may_take_back(visit.visitor, stored),
        rematch=_rematch(told),
        errors={"form": error} if error else {},
    )


async def take_back(visit: Visit) -> Response:
    stored = (await told_of(visit)).stored
    if not stored.is_void and not _may_take_back(visit.visitor, stored):
        words = (
            "You can take back only your own entries, for an hour. Ask the keeper to correct it."
        )
        return await show(visit, 403, words)
    return await _set_void(visit, stored, "taken back by whoever entered it", "Taken back.")


async def void(visit: Visit) -> Response:
    reason = (await visit.text()).get("reason", "")[:_LONGEST_REASON]
    return await _set_void(visit, (await told_of(visit)).stored, reason or None, "Voided.")


async def restore(visit: Visit) -> Response:
    return await _set_void(
        visit, (await told_of(visit)).stored, None, "It counts again.", undo=True
    )


async def told_of(visit: Visit) -> Told:
    """The result that the address names."""
    serial = min(visit.request.path_params["serial"], END[0])
    if (told := await visit.club.site.ask(one_result, serial)) is None:
        raise HTTPException(404, "This league has no such result.")
    return told


async def _set_void(
    visit: Visit, stored: StoredResult, reason: str | None, said: str, undo: bool = False
) -> Response:
    try:
        await visit.club.change(lambda league: league.void(stored.key, reason=reason, undo=undo))
    except PlacingsError as error:
        return await show(visit, 422, for_a_page(str(error), visit.club.path))
    return visit.redirect(f"results/{stored.serial}", [said])


def _may_take_back(visitor: Visitor, stored: StoredResult) -> bool:
    if stored.entered_at is None or stored.is_void or stored.is_corrected or not visitor.may_enter:
        return False
    is_recent = datetime.now(UTC) - stored.entered_at < _TO_TAKE_BACK
    return is_recent and stored.entered_by == visitor.player


def _rematch(told: Told) -> str | None:
    """The address of a new form with the same sides."""
    match = told.stored.match
    if len(match.players) > _REMATCH_SEATS or any(not n or is_pseudonym(n) for n in match.players):
        return None
    teams = (team for _, team in finishing_order(match))
    return address_for([[told.labels[match.players[row]] for row in team] for team in teams])
