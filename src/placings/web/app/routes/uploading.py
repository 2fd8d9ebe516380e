"""Upload a sheet, see what it would do, and only then add it."""

import asyncio
import re
from typing import Any

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.responses import Response

from placings.errors import PlacingsError
from placings.league.sheets.adding import add_source, preview
from placings.league.sheets.wishes import Wishes
from placings.readers.advice.refusal import Refusal
from placings.web.app import limits
from placings.web.app.forms.sheet_preview import ROLES, as_told, summary, table_in
from placings.web.app.forms.wording import for_a_page, notes_for_a_page
from placings.web.app.uploads import Upload
from placings.web.app.visit import Visit

_MEGABYTES = limits.UPLOAD_BYTES >> 20
_OF_WHAT_IS_DONE = re.compile(r"^Added \d")  # the note that a preview omits
_GONE = "That sheet has been added, or is no longer waiting. To see it again, upload it anew."


async def upload(visit: Visit) -> Response:
    status, errors = 200, {}
    if visit.is_post:
        try:
            async with visit.body(limits.UPLOAD_BYTES, files=1) as form:
                if isinstance(sheet := form.get("sheet"), UploadFile) and sheet.size:
                    waiting = visit.club.uploads.add(sheet.filename or "", sheet.file)
                    return visit.redirect(f"keeper/upload/{waiting.key}")
            status, errors = 422, {"sheet": "Choose a file that has results in it."}
        except HTTPException as error:
            status, errors = error.status_code, {"sheet": error.detail}
    return await visit.page("keeper/upload.html", status, errors=errors, megabytes=_MEGABYTES)


async def review(visit: Visit) -> Response:
    club, typed = visit.club, await visit.text()
    if (sheet := club.uploads.get(visit.request.path_params["key"])) is None:
        return visit.redirect("keeper/upload", [_GONE])
    readings = {str(number): each for number, each in enumerate(sheet.readings)}
    wishes = readings.get(typed.get("reading", ""), sheet.readings[0])
    if visit.is_post and "told" in typed:
        table = await asyncio.to_thread(table_in, sheet.file, wishes)
        number = sheet.number_of(as_told(table, typed))
        return visit.redirect(f"keeper/upload/{sheet.key}?reading={number}")

    values: dict[str, Any] = {"read": None, "fault": None, "offers": [], "notes": []}
    try:
        if visit.is_post:
            _, notes = await club.change(lambda _: add_source(club.path, str(sheet.file), wishes))
            club.uploads.remove(sheet.key)
            return visit.redirect("keeper/upload", list(map(sheet.without_folder, notes)))
        outcome, notes = await club.change(lambda _: preview(club.path, str(sheet.file), wishes))
        doubts = [note for note in outcome.notes if not _OF_WHAT_IS_DONE.search(note)]
        notes += notes_for_a_page(doubts, club.path)
        values |= {"read": summary(outcome), "notes": list(map(sheet.without_folder, notes))}
    except PlacingsError as error:
        values |= _refusal(visit, sheet, wishes, error)
    return await visit.page(
        "keeper/preview.html",
        422 if values["fault"] else 200,
        sheet=sheet.file.name,
        wishes=wishes,
        reading=sheet.number_of(wishes),
        table=await asyncio.to_thread(table_in, sheet.file, wishes),
        roles=ROLES,
        **values,
    )


def _refusal(visit: Visit, sheet: Upload, wishes: Wishes, error: PlacingsError) -> dict[str, Any]:
    """The fault, and a button for each way of reading that has been tried and works."""
    fault, offers = (error.fault, error.offers) if isinstance(error, Refusal) else (str(error), [])
    buttons = []
    for cure, _, example, _ in offers:
        cured = cure.applied_to(wishes)
        assert isinstance(cured, Wishes)
        buttons.append((sheet.number_of(cured), cure.why[0].upper() + cure.why[1:], example))
    return {"fault": sheet.without_folder(for_a_page(fault, visit.club.path)), "offers": buttons}
