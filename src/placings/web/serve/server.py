"""Run the simulator on the loopback address."""

import os
import socket

import uvicorn

from placings.errors import PlacingsError
from placings.web.serve.app import create_app


class Simulator:
    """A server that holds its port from the start, so that its address is known before it runs."""

    def __init__(self, port: int) -> None:
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise PlacingsError(
                f"Port {port} cannot be used ({os.strerror(error.errno or 0)}). "
                "Give another with --port, or 0 for any free one."
            ) from error
        port = self._socket.getsockname()[1]
        self.address = f"http://127.0.0.1:{port}"
        app = create_app(port, closing=lambda: self._server.should_exit)
        settings = uvicorn.Config(app, log_config=None, ws="none", lifespan="off")
        self._server: uvicorn.Server = uvicorn.Server(settings)

    def run(self) -> None:
        """Serve until Ctrl-C or `stop`."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
