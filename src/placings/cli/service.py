"""`placings service`."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from placings.errors import import_extra

_NEEDED = ("fastapi", "uvicorn", "prometheus_client", "python_multipart", "itsdangerous", "segno")


def command(
    file: Annotated[
        str, Argument(metavar="FILE", help="The league's file, or its postgresql:// URL.")
    ],
    host: Annotated[
        str, Option(help="The address to listen on. Any but loopback needs PLACINGS_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[
        int, Option(min=0, max=65_535, metavar="N", help="0 takes any free port.")
    ] = 8780,
    public: Annotated[
        bool, Option("--public", help="Let anybody read the site. Only members enter results.")
    ] = False,
) -> None:
    """Serve a league: its site, where members enter results, and JSON routes for a game server.

    With PLACINGS_TOKEN set, the keeper signs in with it, and every JSON route but /health needs
    `Authorization: Bearer TOKEN`.
    """
    for module in _NEEDED:
        import_extra(module, "serve")
    from placings.service.server import Hosting, serve
    from placings.web.app.addresses import site_address
    from placings.web.app.application import live_site

    def ready(hosting: Hosting) -> None:
        print(f"{hosting.path} is served at {hosting.address} (Ctrl-C stops it).")
        print(f"Its site is at {site_address(hosting)}", flush=True)

    serve(file, host, port, partial(live_site, public=public), ready)
