"""The JSON routes."""

import asyncio
from collections.abc import Callable
from typing import Annotated, Any, NoReturn

from fastapi import FastAPI, Query, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Route

from placings.service import bodies, replies
from placings.service.access import Access
from placings.service.answers import Answers, notes_header
from placings.service.metrics import Metrics
from placings.service.records import Records
from placings.service.schema import gives, takes

BODY_SECONDS = 10
_STATUS = {"stored": 201, "repeat": 200, "conflict": 409, "refused": 422}


class _Id(PathConvertor):
    regex = "(?s:.*)"  # an id may hold slashes, and line breaks


register_url_convertor("id", _Id())


def add_matches(app: FastAPI, access: Access, records: Records) -> None:
    """Clients drop `.` and `..` from a path, so an id can also be given in the query."""
    repeat = {"model": replies.Rated, "description": "It was stored before, with this answer."}

    @app.post(
        "/matches",
        status_code=201,
        response_model=replies.Rated,
        responses={201: {"headers": replies.NOTES}, 200: repeat | {"headers": replies.NOTES}},
        openapi_extra=takes(bodies.Match),
    )
    async def post_match(request: Request) -> Response:
        """Store a match and rate it. The same id again gives 200, or 409 with other content.

        So after a time-out, a 429 or a 5xx, post it again. The answer never changes. That to a late
        match includes what it did to its players' later matches.
        """
        request.scope["route"] = direct  # for the metrics
        status, answer, notes = await access.post(await _body(request))
        return Response(answer, _STATUS[status], notes_header(notes), "application/json")

    # The busiest route needs nothing of FastAPI but its place in the schema.
    app.router.routes.insert(0, direct := Route("/matches", post_match, methods=["POST"]))

    @app.get("/matches/{match:id}", **gives(replies.StoredMatch))
    async def get_match(request: Request, match: str) -> Response:
        """A match, and what it did to each player."""
        answer = await records.look_back(lambda: records.match(match))
        return answer or _not_found(request, f"This league has no match {match[:70]!r}.")

    @app.get("/matches", **gives(replies.StoredMatch))
    async def get_match_by_query(
        request: Request, query: Annotated[bodies.OneMatch, Query()]
    ) -> Response:
        """The same, for any id."""
        return await get_match(request, query.match)

    @app.delete("/matches/{match:id}", **gives(replies.Voided))
    async def void_match(request: Request, match: str) -> Response:
        """Stop counting a match. It stays in the league.

        Posting it again does not bring it back, but `placings league void --undo` does.
        """
        answer = await access.ask(lambda: records.void(match))
        return answer or _not_found(request, f"This league has no match {match[:70]!r}.")

    @app.delete("/matches", **gives(replies.Voided))
    async def void_match_by_query(
        request: Request, query: Annotated[bodies.OneMatch, Query()]
    ) -> Response:
        """The same, for any id."""
        return await void_match(request, query.match)


def add_players(app: FastAPI, access: Access, answers: Answers, records: Records) -> None:
    @app.get("/players/{player:id}", **gives(replies.Player))
    async def player(
        request: Request, player: str, query: Annotated[bodies.InContext, Query()]
    ) -> Response:
        """One player's rating."""
        answer = await access.ask(lambda: answers.player(player, query.context))
        return answer or _not_found(request, f"{player[:70]!r} has no match in this league.")

    @app.get("/players", **gives(replies.Player))
    async def player_by_query(
        request: Request, query: Annotated[bodies.OnePlayerInContext, Query()]
    ) -> Response:
        """The same, for any id."""
        return await player(request, query.player, query)

    @app.delete("/players/{player:id}", **gives(replies.Forgotten, replies.NOTES))
    async def forget_player(
        request: Request, player: str, _: Annotated[bodies.Nothing, Query()]
    ) -> Response:
        """Erase a person for good. Their matches stay under a pseudonym.

        It takes an id, and never a shown name. The whole league is written anew, and posts wait.
        """
        answer = await access.chore(lambda: records.forget(player))
        return answer or _not_found(request, f"This league has no player {player[:70]!r}.")

    @app.delete("/players", **gives(replies.Forgotten, replies.NOTES))
    async def forget_player_by_query(
        request: Request, query: Annotated[bodies.OnePlayer, Query()]
    ) -> Response:
        """The same, for any id."""
        return await forget_player(request, query.player, query)

    @app.get("/history", **gives(list[replies.Played], replies.TOTAL))
    async def history(request: Request, page: Annotated[bodies.HistoryPage, Query()]) -> Response:
        """A page of a player's matches, the newest first.

        The first request for old matches makes an index, which takes seconds while posts go on.
        So does the first after a merge, an erasure, or an upgrade of placings.
        """
        answer = await records.look_back(lambda: records.history(page))
        return answer or _not_found(request, f"{page.player[:70]!r} has no match in this league.")

    @app.get("/leaderboard", **gives(list[replies.Ranked], replies.TOTAL))
    async def leaderboard(page: Annotated[bodies.Page, Query()]) -> Response:
        """A page of the list, the ranked first."""
        return await access.ask(lambda: answers.leaderboard(page))

    @app.post("/ratings", **gives(list[replies.Player]), openapi_extra=takes(bodies.Players))
    async def ratings(request: Request) -> Response:
        """A row for each player, in order. A stranger has a newcomer's rating, and 0 matches."""
        body = await _body(request)
        return await access.ask(
            lambda: answers.ratings(bodies.Players.model_validate_json(body)), len(body)
        )


def add_questions(app: FastAPI, access: Access, answers: Answers) -> None:
    def question(kind: type[BaseModel], work: Callable[[Any], Response], rows: Any) -> None:
        name = work.__name__

        @app.post(f"/{name}", name=name, **gives(rows, replies.NOTES), openapi_extra=takes(kind))
        async def answer(request: Request) -> Response:
            body = await _body(request)
            return await access.search(lambda: work(kind.model_validate_json(body)), len(body))

    question(bodies.Predict, answers.predict, list[replies.Chances])
    question(bodies.Balance, answers.balance, list[replies.EvenTeam])
    question(bodies.Matchmake, answers.matchmake, list[replies.Placed])


def add_monitoring(app: FastAPI, access: Access, metrics: Metrics) -> None:
    @app.head("/health", include_in_schema=False)
    @app.get("/health", openapi_extra={"security": []})
    async def health() -> dict[str, str]:
        """Whether the ratings are in memory, the kernels are loaded and the league can be read."""
        if not await access.is_ready():  # no token is needed here, so no more is said
            raise HTTPException(503, "The league cannot be read. The service's log says why.")
        return {"status": "ready"}

    @app.get("/metrics", name="metrics", response_class=Response)
    async def show_metrics() -> Response:
        """For Prometheus. It is answered however busy the service is."""
        await access.is_ready()
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)


def no_route(request: Request) -> str:
    return f"There is no {request.method} {request.scope['path'][:70]}. See /openapi.json."


def _not_found(request: Request, words: str) -> NoReturn:
    """An id may hold a slash, so only now is `/players/ana/history` known to be no route."""
    for name, given in request.path_params.items():
        if not given:
            route = request.scope["path"].rstrip("/")
            words = f"{no_route(request)} For an id such as `.`, use {route}?{name}=ID."
        elif request.scope["raw_path"].count(b"/") > 2:
            words = f"{no_route(request)} Nor has any {name} the id {given[:70]!r}."
    raise HTTPException(404, words)


async def _body(request: Request) -> bytes:
    parts, size = [], int(request.headers.get("content-length", 0))
    try:
        if size <= bodies.MOST_BYTES:
            size = 0
            async with asyncio.timeout(BODY_SECONDS):
                async for part in request.stream():
                    parts.append(part)
                    if (size := size + len(part)) > bodies.MOST_BYTES:
                        break
    except (TimeoutError, ClientDisconnect):
        words = f"The body did not arrive within {BODY_SECONDS} seconds. Send it again."
        raise HTTPException(408, words, {"Connection": "close"}) from None
    if size > bodies.MOST_BYTES:
        raise HTTPException(
            413, f"The body is too large. Send at most {bodies.MOST_BYTES:,} bytes."
        )
    return b"".join(parts)
