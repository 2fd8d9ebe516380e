"""One request to the site, with what every route does with it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import Message

from placings.web.app import limits
from placings.web.app.club import Club
from placings.web.app.views.pages import form_page
from placings.web.app.visitor import Visitor
from placings.web.pages import render

_MOST_FIELDS = 8 * limits.SEATS


@dataclass(frozen=True)
class Visit:
    request: Request
    club: Club
    visitor: Visitor

    @property
    def is_post(self) -> bool:
        return self.request.method == "POST"

    @property
    def is_secure(self) -> bool:
        """Whether the browser speaks TLS, which it does to a proxy."""
        origin, headers = self.request.headers.get("origin", ""), self.request.headers
        return origin.startswith("https:") or headers.get("x-forwarded-proto") == "https"

    async def fields(self) -> FormData:
        """Those of the form that was posted, or else of the address. All are text."""
        if not self.is_post:
            return FormData(self.request.query_params.multi_items())  # type: ignore[arg-type]
        async with self.body(limits.FORM_BYTES, files=0) as form:
            return form

    async def text(self) -> dict[str, str]:
        """As `fields`, with one trimmed value for each."""
        return trimmed(await self.fields())

    @asynccontextmanager
    async def body(self, most_bytes: int, files: int) -> AsyncIterator[FormData]:
        """The posted form. Its files can be read until this is left."""
        size = f"{most_bytes >> 20} MB" if most_bytes >> 20 else f"{most_bytes >> 10} kB"
        too_large = HTTPException(413, f"That is more than {size}, so nothing was stored.")
        if int(self.request.headers.get("content-length", 0)) > most_bytes:
            raise too_large
        received = 0

        async def receive() -> Message:
            nonlocal received
            message = await self.request.receive()
            if (received := received + len(message.get("body", b""))) > most_bytes:
                raise too_large
            return message

        limited = Request(self.request.scope, receive)
        try:
            async with asyncio.timeout(limits.BODY_SECONDS):
                form = await limited.form(max_files=files, max_fields=_MOST_FIELDS)
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(408, "The form did not arrive whole. Send it again.") from None
        try:
            yield form
        finally:
            await form.close()

    async def page(self, template: str, status: int = 200, **values: Any) -> Response:
        """One of `templates/app`, in the site's frame. `errors` has a reason by field."""
        said = self.club.take_message(self.request.query_params.get("said", ""))
        values = {"errors": {}, "typed": {}, "said": said, "is_form": True} | values
        path = self.request.scope["path"].removeprefix("/site/")
        return HTMLResponse(
            await self.club.site.ask(form_page, path, template, self.visitor, values), status
        )

    def redirect(self, path: str, said: Sequence[str] = ()) -> Response:
        """To a page of the site, which shows what is `said`."""
        query = f"?said={self.club.leave_message(said)}" if said else ""
        return RedirectResponse(f"/site/{path}{query}", 303)

    def check_pace(self) -> str | None:
        """Why a member cannot store anything just now, if so."""
        if self.visitor.is_keeper or self.club.entries.allows(self.visitor.player):
            return None
        return "That is too many entries in a minute. Wait a moment, and send this again."


def trimmed(fields: FormData) -> dict[str, str]:
    return {name: str(value).strip() for name, value in fields.items()}


def plain_page(template: str, status: int, **values: Any) -> Response:
    """One that tells nothing of the league, and needs nothing of the site's process."""
    headers = {"Retry-After": "60"} if status == 429 else None
    return HTMLResponse(render(f"app/{template}", **{"errors": {}} | values), status, headers)
