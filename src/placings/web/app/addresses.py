"""The address at which other devices reach the site."""

import socket
from contextlib import suppress
from ipaddress import ip_address

from placings.service.server import Hosting

_ANY_FAR_ADDRESS = "192.0.2.1", 9  # one that is kept for documentation, by RFC 5737


def site_address(hosting: Hosting) -> str:
    """Where the service listens on every address, this names the one that its network knows."""
    if ip_address(hosting.host).is_unspecified:
        hosting = hosting._replace(host=_own_address())
    return f"{hosting.address}/site/"


def _own_address() -> str:
    """To connect a UDP socket sends nothing. It only makes the system choose the way out."""
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect(_ANY_FAR_ADDRESS)
        return str(probe.getsockname()[0])
    return socket.gethostname()
