"""What a league keeps for its site's members: their invitation, and their names."""

import secrets
from datetime import UTC, datetime

from placings.addresses import Address
from placings.league.database import append
from placings.league.database.tables import compact_json
from placings.league.editing import editing
from placings.league.ledger import record_changes

_RANDOM_BYTES = 16


def renew_invitation(path: Address) -> str:
    """Store and return new random text for the link, in the place of any earlier."""
    random = secrets.token_hex(_RANDOM_BYTES)
    with editing(path) as database:
        record_changes(database, [{"action": "invite", "random": random}])
    return random


def add_player(path: Address, player: str) -> None:
    """Store the id of somebody who has no match yet, so that others can pick it."""
    _store_details(path, {"player": player})


def show_as(path: Address, player: str, name: str) -> None:
    """Give a player the name that a sheet with a column `name` would, if it were played now."""
    time = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
    _store_details(path, {"player": player, "name": name, "time": time})


def _store_details(path: Address, details: dict[str, str]) -> None:
    with editing(path) as database:
        append(database, "players", [compact_json(details)])
        record_changes(database, [{"action": "add", "results": 0, "columns": {}}])
