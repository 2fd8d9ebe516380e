"""The application: its routes, what stands before them, and how it refuses."""

from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from placings.errors import PlacingsError
from placings.service import bodies, routes, schema
from placings.service.access import Access
from placings.service.answers import Answers
from placings.service.gate import Gate, refusal
from placings.service.metrics import Metrics, Timed
from placings.service.records import Records


def create_app(access: Access, metrics: Metrics, token: str | None, site: ASGIApp) -> FastAPI:
    app = FastAPI(
        title="placings service",
        version=version("placings"),
        docs_url=None,  # FastAPI's pages load their scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,
        responses=schema.ERRORS,
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Gate, token=token, site=site)
    app.add_middleware(Timed, metrics=metrics)
    for kind in HTTPException, RequestValidationError, ValidationError, PlacingsError, Exception:
        app.add_exception_handler(kind, _refuse)
    answers, records = Answers(access), Records(access)
    routes.add_matches(app, access, records)
    routes.add_players(app, access, answers, records)
    routes.add_questions(app, access, answers)
    routes.add_monitoring(app, access, metrics)
    schema.complete(app, has_token=token is not None)
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException(detail="Not Found" | "Method Not Allowed"):
            return refusal(error.status_code, routes.no_route(request), error.headers)
        case HTTPException():
            return refusal(error.status_code, error.detail, error.headers)
        case RequestValidationError() | ValidationError():
            return refusal(422, bodies.explain(list(error.errors())))
        case PlacingsError():
            return refusal(422, str(error))
    return refusal(500, "The service failed, and its log says how. It is safe to try again.")
