"""Who may ask: the holder of the token, or without one, programs on this machine."""

import hmac
import re
from collections.abc import Mapping
from functools import lru_cache
from ipaddress import ip_address

from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status, headers)


@lru_cache(16)
def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Gate:
    """Turns a request away before any of its body is read. The site has rules of its own."""

    def __init__(self, app: ASGIApp, token: str | None, site: ASGIApp) -> None:
        self._app, self._token, self._site = app, token, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] in ("/", "/site") or scope["path"].startswith("/site/"):
            await self._site(scope, receive, send)
            return
        headers = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
        if self._token is None:
            refused = _unless_local(headers)
        else:
            refused = None if scope["path"] == "/health" else _unless_bearer(headers, self._token)
        await (refused or self._app)(scope, receive, send)


def _unless_bearer(headers: Mapping[str, str], token: str) -> Response | None:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), token.encode()):
        return None
    words = "Send the header `Authorization: Bearer TOKEN`, with the service's PLACINGS_TOKEN."
    return refusal(401, words, {"WWW-Authenticate": "Bearer"})


def is_local(headers: Mapping[str, str]) -> bool:
    """Whether a request to loopback was meant for it, and came through no proxy."""
    host = re.sub(r":\d+$", "", headers.get("host", "").lower()).strip("[]")
    is_forwarded = any(name in headers for name in ("forwarded", "x-forwarded-for", "x-real-ip"))
    return is_loopback(host) and not is_forwarded


def _unless_local(headers: Mapping[str, str]) -> Response | None:
    """A page of another site can reach loopback through its visitor's browser, as can a proxy."""
    host = headers.get("host", "").lower()
    if not is_local(headers):
        return refusal(
            403,
            "With no token this service answers only as localhost, and not through a proxy. "
            "Start it with PLACINGS_TOKEN set.",
        )
    own_page = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    if not own_page or headers.get("origin", f"http://{host}") != f"http://{host}":
        return refusal(403, "This service does not answer web pages. Call it from a server.")
    return None
