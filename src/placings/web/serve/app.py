"""The simulator's routes, and the guards in front of them."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from placings.errors import PlacingsError
from placings.jobs import checking
from placings.web.pages import render
from placings.web.serve import limits
from placings.web.serve.form import simulator_page
from placings.web.serve.questions import Compare, Question, Simulate, Watch

MAX_SECONDS = 60
MAX_BODY = 32_768
_AT_ONCE = 4  # further questions wait their turn
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)


def _bad_input(error: Exception) -> Response:
    setting = {"setting": error.setting} if isinstance(error, limits.SettingError) else {}
    return JSONResponse({"error": str(error), **setting}, 422)


class _Gate:
    """Turns away what is not meant for this server, or is too large, before any of it is read."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = [f"127.0.0.1:{port}", f"localhost:{port}"]
        self._hosts += ["127.0.0.1", "localhost"] if port == 80 else []

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._check(Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _check(self, headers: Headers) -> Response | None:
        host, length = headers.get("host", "").lower(), headers.get("content-length", "0")
        if host not in self._hosts:
            return _refusal(400, f"This server answers only as http://{self._hosts[0]}.")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return _refusal(403, "This server answers only its own page.")
        if "transfer-encoding" in headers or not length.isdecimal():
            return _refusal(413, f"Send at most {MAX_BODY:,} bytes, with a Content-Length.")
        if int(length) > MAX_BODY:
            return _refusal(
                413,
                f"This is too long. A format may have at most {limits.MAX_FORMAT_TEXT:,} "
                f"characters, and a whole request {MAX_BODY:,} bytes.",
            )
        return None


def _explain(error: Any) -> PlacingsError:
    problem = error.errors()[0]
    names = [part for part in problem["loc"][1:] if isinstance(part, str)]
    if not names:
        return PlacingsError("The request must be a JSON object, sent as application/json.")
    if problem["type"] == "extra_forbidden":
        return PlacingsError(
            f"{names[-1]!r} is not a setting. See /openapi.json for those that are."
        )
    return limits.refusal(names[-1], problem["input"], otherwise=f"{problem['msg']}.")


async def _answer(question: Question, request: Request, pool: ThreadPoolExecutor) -> Response:
    """Work on another thread, and stop when time is up or nobody waits for the answer."""
    deadline, dropped = time.monotonic() + MAX_SECONDS, threading.Event()

    def checkpoint() -> None:
        if dropped.is_set() or time.monotonic() > deadline:
            raise PlacingsError(
                f"This was stopped, as it takes more than {MAX_SECONDS} seconds. "
                "Ask for fewer games or runs, or use the command line."
            )

    def work() -> Response:
        checkpoint()
        with checking(checkpoint):
            return JSONResponse(question.answer())

    answer = asyncio.get_running_loop().run_in_executor(pool, work)
    try:
        while not answer.done() and not await request.is_disconnected():
            await asyncio.wait([answer], timeout=0.1)
            if request.app.state.closing():
                return _refusal(503, "The server is shutting down.")
        return answer.result() if answer.done() else Response(status_code=499)
    finally:
        dropped.set()
        answer.cancel()


def create_app(port: int, closing: Callable[[], bool]) -> FastAPI:
    """The simulator at 127.0.0.1:`port`. Work under way is given up once `closing` says so."""
    # FastAPI's own pages of documentation load their scripts from a CDN.
    app = FastAPI(title="placings simulator", docs_url=None, redoc_url=None)
    app.state.closing = closing
    app.add_middleware(_Gate, port=port)
    app.add_exception_handler(PlacingsError, lambda _, error: _bad_input(error))
    app.add_exception_handler(RequestValidationError, lambda _, e: _bad_input(_explain(e)))
    pool = ThreadPoolExecutor(_AT_ONCE)

    def publish(path: str, text: str, kind: str) -> None:
        async def send() -> Response:
            return Response(text, media_type=kind, headers=_PAGE_HEADERS)

        app.add_api_route(path, send, include_in_schema=False)

    # Everything is read here, once, so that no request ever leads to a file.
    publish("/", simulator_page(), "text/html")
    publish("/simulator.css", render("simulator.css"), "text/css")
    for script in (files("placings.web.serve") / "static").iterdir():
        publish(f"/{script.name}", script.read_text("utf-8"), "text/javascript")

    def take(name: str, kind: Any) -> None:
        @app.post(f"/api/{name}", name=name)
        async def answer(question: kind, request: Request) -> Any:
            return await _answer(question, request, pool)

    for name, kind in {"watch": Watch, "simulate": Simulate, "compare": Compare}.items():
        take(name, kind)
    return app
