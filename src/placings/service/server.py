"""Listen, hold the league, and let go of both on SIGTERM or Ctrl-C."""

import gc
import os
import signal
import socket
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from typing import NamedTuple

import uvicorn
from starlette.types import ASGIApp

from placings.addresses import Address, DatabaseUrl
from placings.errors import PlacingsError, note
from placings.league.running import RunningLeague
from placings.service.access import Access
from placings.service.app import create_app
from placings.service.gate import is_loopback
from placings.service.metrics import Metrics
from placings.service.warm_up import warm_up

STOP_SECONDS = 8  # for requests under way; Docker kills after 10
_SIGNALS = signal.SIGTERM, signal.SIGINT


class Hosting(NamedTuple):
    """What the league's site needs of the service that it is part of."""

    path: Path | DatabaseUrl
    access: Access
    token: str | None
    host: str  # on which it listens
    port: int

    @property
    def address(self) -> str:
        return f"http://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"


Site = Callable[[Hosting], AbstractContextManager[ASGIApp]]


def serve(
    path: Address, host: str, port: int, site: Site, ready: Callable[[Hosting], None]
) -> None:
    """Serve the JSON routes, and `site` under /site/, until a signal comes."""
    token = _token()
    before = {each: signal.signal(each, signal.default_int_handler) for each in _SIGNALS}
    try:
        with (
            suppress(KeyboardInterrupt),
            _listen(host, port, token) as listener,
            RunningLeague(path) as league,
            closing(Access(league, metrics := Metrics())) as access,
            site(
                hosting := Hosting(league.path, access, token, *listener.getsockname()[:2])
            ) as pages,
        ):
            try:
                warm_up(league.system)
            except (OSError, PlacingsError) as error:
                note(
                    f"The first requests will be slow, as no scratch league could be made: {error}"
                )
            settings = uvicorn.Config(
                create_app(access, metrics, token, pages),
                log_config=None,
                access_log=False,
                ws="none",
                lifespan="off",
                proxy_headers=False,
                server_header=False,
                timeout_keep_alive=75,  # longer than a proxy's, which would reuse a closed one
                timeout_graceful_shutdown=STOP_SECONDS,
            )
            settings.load()
            gc.freeze()  # or each full collection walks through all of numba, and requests wait
            server = uvicorn.Server(settings)
            for each in _SIGNALS:
                signal.signal(each, server.handle_exit)
            ready(hosting)
            server.run([listener])
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


def _token() -> str | None:
    if (token := os.environ.get("PLACINGS_TOKEN")) is None:
        return None
    if not (token := token.strip()) or not (token.isascii() and token.isprintable()):
        raise PlacingsError(
            "PLACINGS_TOKEN is empty, or not plain ASCII. Set it to a long random text, as from "
            "`openssl rand -hex 32`, or unset it."
        )
    return token


def _listen(host: str, port: int, token: str | None) -> socket.socket:
    if token is None and not is_loopback(host):
        raise PlacingsError(
            f"--host is {host!r}, where other machines could change the league. Set PLACINGS_TOKEN "
            "to a long random text, as from `openssl rand -hex 32`, or leave out --host."
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:  # the second for a name that cannot be encoded
        raise PlacingsError(
            f"Port {port} of {host!r} cannot be used ({str(error).partition(' (while')[0]}). "
            "Give another --host or --port, or --port 0 for any free one."
        ) from error
    # asyncio sets this only on its own sockets. Without it an answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
