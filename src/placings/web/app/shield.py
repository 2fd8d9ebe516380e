"""What holds for every request to the site, whoever makes it."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from placings.service.gate import is_local

_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; "
    "style-src 'self' 'unsafe-inline'; "  # the charts' library adds styles of its own
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    # The data files are scripts, which another site's page could otherwise load and read.
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # Under `no-referrer` a browser would not tell a form's origin either.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


class Shield:
    def __init__(self, app: ASGIApp, has_token: bool) -> None:
        self._app, self._has_token = app, has_token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        reason = self._refusal(scope["method"], Headers(scope=scope))
        app = PlainTextResponse(reason, 403) if reason else self._app
        await app(scope, receive, with_headers)

    def _refusal(self, method: str, headers: Headers) -> str | None:
        if not self._has_token and not is_local(headers):
            return (
                "With no token this site answers only as localhost, and not through a proxy. "
                "Start the service with PLACINGS_TOKEN set."
            )
        if method not in ("GET", "HEAD") and _is_from_another_site(headers):
            return "This form was sent by another site's page, so nothing was stored."
        return None


def _is_from_another_site(headers: Headers) -> bool:
    """Browsers send Sec-Fetch-Site only over TLS or to localhost, and Origin with any POST."""
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] not in ("same-origin", "none")
    source = headers.get("origin") or headers.get("referer")
    try:
        return (
            source is not None
            and urlsplit(source).netloc.lower() != headers.get("host", "").lower()
        )
    except ValueError:
        return True
