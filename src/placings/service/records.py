"""Answers about what the league has stored: a history, a match, a void and an erasure."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.responses import Response

from placings.errors import PlacingsError, without_notes
from placings.league.forgetting.forget import forget, has_had_id
from placings.league.history import stored
from placings.league.history.moves import Recent
from placings.league.history.pages import NotStoredError, Pages
from placings.league.index import Position
from placings.log.names import player_id, tidy
from placings.service.access import SOON, Access
from placings.service.answers import noting
from placings.service.bodies import HistoryPage

_TRIES = 10  # to make the history, each of which keeps what it has done; a judgement


class Records:
    """Each method returns None if the league has no such match or player."""

    def __init__(self, access: Access) -> None:
        self._access = access

    @property
    def _pages(self) -> Pages:
        return Pages(self._access.path, self._recent)

    async def look_back(self, work: Callable[[], Response | None]) -> Response | None:
        """Run `history` or `match`. While the history is made, those who need none of it go on."""
        for _ in range(_TRIES):
            try:
                return await self._access.read(work)
            except NotStoredError as error:
                await self._access.chore(partial(self._extend_history, error.until))
        words = "The league's past kept changing while its history was made. Try again soon."
        raise HTTPException(503, words, SOON)

    def history(self, page: HistoryPage) -> Response | None:
        with self._access.league() as league:
            profiles = league.profiles([page.player])
        if (row := profiles.only()) is None:
            return None
        with self._access.storage():
            played, total = self._pages.of_player(row["player"], page.offset, page.top)
        return _json(played, {"X-Total-Count": str(total)})

    def match(self, match: str) -> Response | None:
        with _as_conflict(), self._access.storage():
            found = self._pages.of_match(tidy(match, "The match's id"))
        return None if found is None else _json(found)

    def void(self, match: str) -> Response | None:
        with _as_conflict(), self._access.league() as league:
            return _json({"match": match, "void": True}) if league.void(match) else None

    def forget(self, player: str) -> Response | None:
        """Only by an id. A name that is shown could be that of somebody else."""
        name, path = player_id(player), self._access.path
        with self._access.league() as league:
            is_listed = league.player(name) is not None
        with _as_conflict(), self._access.storage(), noting() as headers:
            if not (is_listed or has_had_id(path, name)):
                return None
            forget(path, name)
        with self._access.league():  # so that memory has dropped them too
            return _json({"player": player, "forgotten": True}, headers)

    def _extend_history(self, until: Position) -> None:
        with self._access.storage(), without_notes():
            stored.extend(self._access.path, until, self._access.go_on)

    def _recent(self, players: Sequence[str]) -> Recent:
        with self._access.league() as league:
            return league.recent(players)


def _json(answer: Any, headers: dict[str, str] | None = None) -> Response:
    return Response(to_json(answer), headers=headers, media_type="application/json")


@contextmanager
def _as_conflict() -> Iterator[None]:
    try:
        yield
    except PlacingsError as error:  # an id names several matches, or the service lacks a right
        raise HTTPException(409, str(error)) from error
