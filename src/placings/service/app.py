"""The routes."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, ValidationError
from pydantic.json_schema import models_json_schema
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Route
from starlette.types import ASGIApp

from placings.errors import PlacingsError
from placings.service import bodies
from placings.service.access import Access
from placings.service.answers import Answers
from placings.service.gate import Gate, refusal
from placings.service.metrics import Metrics, Timed

BODY_SECONDS = 10
_STATUS = {"stored": 201, "repeat": 200, "conflict": 409, "refused": 422}
_SCHEMAS = "#/components/schemas/{model}"


class _Id(PathConvertor):
    regex = "(?s:.*)"  # an id may hold slashes, and line breaks


register_url_convertor("id", _Id())


def create_app(access: Access, metrics: Metrics, token: str | None, site: ASGIApp) -> FastAPI:
    app = FastAPI(
        title="placings service",
        version=version("placings"),
        docs_url=None,  # FastAPI's pages load their scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,
        responses={code: {"model": bodies.Error} for code in ("4XX", 422, 503, 507)},
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Gate, token=token, site=site)
    app.add_middleware(Timed, metrics=metrics)
    for kind in HTTPException, RequestValidationError, ValidationError, PlacingsError, Exception:
        app.add_exception_handler(kind, _refuse)
    answers = Answers(access)

    @app.post(
        "/matches",
        status_code=201,
        response_model=bodies.Rated,
        responses={200: {"model": bodies.Rated, "description": "It was stored before."}},
        openapi_extra=_takes(bodies.Match),
    )
    async def post_match(request: Request) -> Response:
        """Store a match and rate it. The same id again gives 200, or 409 with other content."""
        request.scope["route"] = direct  # for the metrics
        outcome, answer = await access.post(await _body(request))
        return Response(answer, _STATUS[outcome], media_type="application/json")

    # The busiest route needs nothing of FastAPI but its place in the schema.
    app.router.routes.insert(0, direct := Route("/matches", post_match, methods=["POST"]))

    @app.delete("/matches/{match:id}")
    async def void_match(match: str) -> bodies.Voided:
        """Stop counting a match. It stays in the file."""

        def void() -> bool:
            try:
                with access.league() as league:
                    return league.void(match)
            except PlacingsError as error:  # the id names several, or cannot be one
                raise HTTPException(409, str(error)) from error

        if not await access.ask(void):
            raise HTTPException(404, f"This league has no match {match[:70]!r}.")
        return bodies.Voided(match=match, void=True)

    @app.get("/players/{player:id}", response_model=bodies.Player)
    async def player(player: str, query: Annotated[bodies.InContext, Query()]) -> Response:
        """One player's rating."""
        return await access.ask(lambda: answers.player(player, query.context))

    @app.get("/leaderboard", response_model=list[bodies.Ranked])
    async def leaderboard(page: Annotated[bodies.Page, Query()]) -> Response:
        """A page of the list, the ranked first. The header X-Total-Count has the list's length."""
        return await access.ask(lambda: answers.leaderboard(page))

    def question(kind: type[BaseModel], work: Callable[[Any], Response], rows: Any) -> None:
        name = work.__name__

        @app.post(f"/{name}", name=name, response_model=rows, openapi_extra=_takes(kind))
        async def answer(request: Request) -> Response:
            body = await _body(request)
            return await access.ask(lambda: work(kind.model_validate_json(body)), len(body))

    question(bodies.Predict, answers.predict, list[bodies.Chances])
    question(bodies.Balance, answers.balance, list[bodies.EvenTeam])
    question(bodies.Matchmake, answers.matchmake, list[bodies.Placed])

    @app.head("/health", include_in_schema=False)
    @app.get("/health", openapi_extra={"security": []})
    async def health() -> dict[str, str]:
        """Whether the ratings are in memory and the kernels are loaded."""
        if not await access.is_ready():  # no token is needed here, so no more is said
            raise HTTPException(503, "The league cannot be read. The service's log says why.")
        return {"status": "ready"}

    @app.get("/metrics", name="metrics", response_class=Response)
    async def show_metrics() -> Response:
        """For Prometheus."""

        def measure() -> bytes:
            with suppress(HTTPException), access.league() as league:
                metrics.matches.set(league.matches)
                metrics.players.set(league.players)
            return generate_latest(metrics.registry)

        return Response(await access.ask(measure), media_type=CONTENT_TYPE_LATEST)

    # Bodies are parsed straight from their bytes, so FastAPI does not know their schemas.
    taken: list[type[BaseModel]] = [bodies.Match, *bodies.Question.__subclasses__()]
    schema = app.openapi()
    defined = models_json_schema([(kind, "validation") for kind in taken], ref_template=_SCHEMAS)
    schema["components"]["schemas"] |= defined[1]["$defs"]
    if token is not None:
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"token": []}]
    return app


def _takes(kind: type[BaseModel]) -> dict[str, Any]:
    schema = {"$ref": _SCHEMAS.format(model=kind.__name__)}
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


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


async def _refuse(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException(detail="Not Found" | "Method Not Allowed"):
            words = f"There is no {request.method} {request.scope['path'][:70]}. See /openapi.json."
            return refusal(error.status_code, words, error.headers)
        case HTTPException():
            return refusal(error.status_code, error.detail, error.headers)
        case RequestValidationError() | ValidationError():
            return refusal(422, bodies.explain(list(error.errors())))
        case PlacingsError():
            return refusal(422, str(error))
    return refusal(500, "The service failed, and its log says how. It is safe to try again.")
