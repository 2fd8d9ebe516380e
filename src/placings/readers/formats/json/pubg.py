"""Read match responses of the PUBG API."""

from typing import Any

from placings.errors import PlacingsError

_FILTERED_ON = ("gameMode", "mapName", "matchType")  # attributes of a match, for --where
_BOT = "ai."  # how the id of a bot begins


def is_pubg_match(document: dict[str, Any]) -> bool:
    data = document.get("data")
    return isinstance(data, dict) and data.get("type") == "match"


def pubg_rows(document: dict[str, Any], place: str) -> list[dict[str, Any]]:
    """Return a row for each participant. `place` says where the document is, for errors."""
    try:
        rows = _rows(document)
    except (KeyError, TypeError, AttributeError) as error:
        lacking = f" (it lacks {error})" if isinstance(error, KeyError) else ""
        raise PlacingsError(
            f"{place}: is not a whole PUBG match response{lacking}. Download the match again."
        ) from None
    if not rows:
        raise PlacingsError(f"{place}: this PUBG match has no rosters. Download the match again.")
    return rows


def _rows(document: dict[str, Any]) -> list[dict[str, Any]]:
    about = document["data"]["attributes"]
    match = {"match": document["data"]["id"], "time": about["createdAt"]}
    match |= {name: about.get(name) for name in _FILTERED_ON}
    included = {(item["type"], item["id"]): item for item in document["included"]}
    rosters = [item for item in included.values() if item["type"] == "roster"]
    rows = []
    for roster in rosters:
        # The rank is the roster's, since a participant's `winPlace` is only that player's.
        team = {"team": roster["id"], "rank": roster["attributes"]["stats"]["rank"]}
        for member in roster["relationships"]["participants"]["data"]:
            stats = included["participant", member["id"]]["attributes"]["stats"]
            rows.append(match | team | _player(stats))
    return rows


def _player(stats: dict[str, Any]) -> dict[str, Any]:
    is_bot = stats["playerId"].startswith(_BOT)
    return {
        "player": None if is_bot else stats["playerId"],
        "name": None if is_bot else stats.get("name"),
        "kills": stats.get("kills"),
        "damage": stats.get("damageDealt"),
    }
