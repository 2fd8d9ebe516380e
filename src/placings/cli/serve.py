"""placings serve"""

from contextlib import suppress
from typing import Annotated

from typer import Option

from placings.errors import import_extra


def command(
    port: Annotated[
        int, Option(min=0, max=65_535, metavar="N", help="0 takes any free port.")
    ] = 8765,
    open_page: Annotated[bool, Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Watch games, run thousands and compare tournament formats, on a page at 127.0.0.1."""
    for module in ("fastapi", "uvicorn"):
        import_extra(module, "serve")
    import threading
    import webbrowser

    from placings.web.serve.server import Simulator

    simulator = Simulator(port)
    print(f"The simulator is at {simulator.address} (Ctrl-C stops it).", flush=True)
    if open_page:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[simulator.address], daemon=True).start()
    with suppress(KeyboardInterrupt):
        simulator.run()
