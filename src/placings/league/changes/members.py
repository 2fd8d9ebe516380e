"""What a league keeps for its site's members: their invitation, and players yet to play."""

import secrets

from placings.files import PathLike
from placings.league.database import append
from placings.league.database.tables import compact_json
from placings.league.editing import editing
from placings.league.ledger import record_changes

_RANDOM_BYTES = 16


def renew_invitation(path: PathLike) -> str:
    """Store and return new random text for the link, in the place of any earlier."""
    random = secrets.token_hex(_RANDOM_BYTES)
    with editing(path) as database:
        record_changes(database, [{"action": "invite", "random": random}])
    return random


def add_player(path: PathLike, player: str) -> None:
    """Store the id of somebody who has no match yet, so that others can pick it."""
    with editing(path) as database:
        append(database, "players", [compact_json({"player": player})])
        record_changes(database, [{"action": "add", "results": 0, "columns": {}}])
