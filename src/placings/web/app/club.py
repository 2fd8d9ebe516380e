"""What the routes of one live site share."""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from starlette.exceptions import HTTPException

from placings.addresses import DatabaseUrl
from placings.errors import collected_notes
from placings.league.league import League
from placings.service.server import Hosting
from placings.web.app import limits
from placings.web.app.door import Door
from placings.web.app.forms.wording import notes_for_a_page
from placings.web.app.limits import MinuteLimit
from placings.web.app.live.process import SiteProcess, UnavailableError
from placings.web.app.uploads import Uploads

_MOST_MESSAGES = 100  # that wait for their page
Answer = TypeVar("Answer")


@dataclass
class Club:
    hosting: Hosting
    is_public: bool
    door: Door
    site: SiteProcess
    uploads: Uploads
    wrong_tokens: MinuteLimit = field(default_factory=lambda: MinuteLimit(*limits.WRONG_TOKENS))
    entries: MinuteLimit = field(default_factory=lambda: MinuteLimit(*limits.ENTRIES))
    writing: asyncio.Lock = field(default_factory=asyncio.Lock)  # so that a check holds until then
    _messages: dict[str, Sequence[str]] = field(default_factory=dict)

    @property
    def path(self) -> Path | DatabaseUrl:
        return self.hosting.path

    async def look_at_invitation(self) -> None:
        """The keeper may have made a new one at another service."""

        def current() -> str | None:
            with self.hosting.access.league() as league:
                return league.invitation

        try:
            self.door.invitation = await self.hosting.access.ask(current)
        except HTTPException as error:
            raise UnavailableError(error.detail) from error

    async def change(self, work: Callable[[League], Answer]) -> tuple[Answer, list[str]]:
        """Do what a `league` command would, on a thread. Also returns the notes."""

        def noting() -> tuple[Answer, list[str]]:
            with collected_notes() as notes:
                return work(League(self.path)), notes_for_a_page(notes, self.path)

        async with self.writing:
            return await asyncio.to_thread(noting)

    def leave_message(self, lines: Sequence[str]) -> str:
        """Keep some words for the page that a redirect leads to, and return their key."""
        if len(self._messages) >= _MOST_MESSAGES:
            del self._messages[next(iter(self._messages))]
        self._messages[key := secrets.token_hex(8)] = lines
        return key

    def take_message(self, key: str) -> Sequence[str]:
        return self._messages.pop(key, ())
