"""The stages of a round robin or a knockout of two-sided games, for any number of teams."""

from typing import Any

from placings.errors import PlacingsError
from placings.tournament.keys import MAX_ROUND_ROBIN, ROUND_ROBIN

USUAL_TEAMS = 16  # where neither the format nor a log says how many play
_LAST_ROUNDS = {2: "final", 4: "semi-finals", 8: "quarter-finals"}


def paired_stages(pairing: str, teams: int) -> list[dict[str, Any]]:
    """What a file would have under `[[stages]]`."""
    if pairing != ROUND_ROBIN:
        return _knockout(teams)
    if teams > MAX_ROUND_ROBIN:
        raise PlacingsError(
            f"There are {teams:,} teams, and a round robin takes at most {MAX_ROUND_ROBIN}. "
            "Give fewer teams."
        )
    return [{"lobby": 2, "groups": teams, "groups_per_lobby": 2}]


def _knockout(teams: int) -> list[dict[str, Any]]:
    """The best seeds have byes, so that the second round has a power of two.

    Each tie is a group. Dealing seeds to groups as 1 2 3 3 2 1 makes the usual bracket.
    """
    size = 1 << (teams - 1).bit_length()
    byes = size - teams
    sources, ties = {"seeds": f"{byes + 1}-{teams}"}, size // 2 - byes
    waiting = {"seeds": f"1-{byes}"} if byes else {}
    rounds = []
    while size > 1:
        name = _LAST_ROUNDS.get(size, f"round-of-{size}")
        rounds.append({"name": name, "from": sources, "lobby": 2, "groups": ties, "seeded": True})
        sources, waiting = waiting | {name: f"1-{ties}"}, {}
        size //= 2
        ties = size // 2
    return rounds
