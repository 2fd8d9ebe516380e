"""What the routes give. These only describe it, for the schema."""

from typing import Any, Literal

from pydantic import BaseModel, Field

_DRAW = "The chance of a draw. Only for two teams, in a league where two sides have drawn."

NOTES: dict[str, Any] = {
    "Placings-Notes": {
        "description": "A JSON list of what was assumed or not used. Absent if there is nothing.",
        "schema": {"type": "string"},
    }
}
TOTAL: dict[str, Any] = {
    "X-Total-Count": {"description": "The rows of all pages.", "schema": {"type": "integer"}}
}
RETRY: dict[str, Any] = {
    "Retry-After": {"description": "Seconds until the next try.", "schema": {"type": "integer"}}
}


class Move(BaseModel):
    """`before` is null for a newcomer."""

    player: str
    before: float | None
    rating: float | None
    deviation: float | None
    change: float | None


class Rated(BaseModel):
    match: str
    players: list[Move]


class Voided(BaseModel):
    match: str
    void: bool


class Forgotten(BaseModel):
    player: str
    forgotten: bool


class Figures(BaseModel):
    """What one match did to a player, by today's replay. `rating` and `deviation` are after it."""

    change: float | None
    rating: float | None
    deviation: float | None


class Played(Figures):
    """A match in a player's history. `place` is their team's rank among `teams`."""

    match: str
    time: str
    place: float
    teams: int


class Moved(Figures):
    player: str


class StoredSeat(BaseModel, extra="allow"):
    """With the further columns of its row. An anonymous player is null."""

    player: str | None


class StoredTeam(BaseModel, extra="allow"):
    rank: float
    players: list[StoredSeat]


class StoredMatch(BaseModel, extra="allow"):
    """With its `weight`, and any `event`, `season`, `division` and `round`."""

    match: str
    time: str
    teams: list[StoredTeam]
    void: bool
    players: list[Moved] = Field(description="Empty if the match is void.")


class Player(BaseModel, extra="allow"):
    """With `shown` and `tier` if the league has tiers, and `name` and `country` if known."""

    player: str
    rating: float | None
    deviation: float | None
    matches: int
    last_played: str | None
    status: Literal["active", "provisional", "inactive"]


class Ranked(Player):
    rank: int | None = Field(description="Only the active have one.")


class Chances(BaseModel, extra="allow"):
    """With `top_3`, or as `top` asks."""

    team: str
    win: float
    draw: float | None = Field(None, description=_DRAW)
    expected_rank: float


class EvenTeam(BaseModel):
    team: int
    players: str
    win: float
    draw: float | None = Field(None, description=_DRAW)


class Placed(BaseModel):
    """`lobby` is null for one who waits on."""

    lobby: int | None
    team: int | None
    ticket: str
    player: str
    spread: float | None
    favourite: float | None
    region: str | None = Field(None, description="The lobby's, if the queue has regions or pings.")
    reason: str = Field(description="Why they wait on. Empty for those who play.")


class Error(BaseModel):
    error: str
