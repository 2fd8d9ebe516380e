"""What the routes take, with the limits on it."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MOST_BYTES = 2 << 20  # of a body
MOST_ROWS = 10_000  # of a page of the leaderboard
MOST_PLAYERS = 1_000  # to predict or to balance
MOST_QUEUED = 20_000  # players
MOST_FURTHER = 120  # fields in the rows of a queue: a ping to each region, and some to spare
MOST_TOP = 100
MOST_PLAYED = 1_000  # matches in a page of a history

Id = Annotated[str, Field(min_length=1, max_length=1_000)] | int
Context = Annotated[
    str | dict[str, str] | list[str] | None, Field(description="A mode, map or surface.")
]
Handicap = Annotated[
    int | None, Field(description="In Go, the stones of Black: the `home` team, or else the first.")
]
Komi = Annotated[float | None, Field(description="In Go, the points that White gets.")]
Seed = Annotated[int, Field(ge=0, lt=2**64)]


def _example(value: dict[str, Any]) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [value]})


class _Open(BaseModel, extra="allow"):
    """A posted match is checked by the league, so these three only describe it."""


class Seat(_Open):
    """A player, with any further column of a log, such as `kills` or `minutes`."""

    player: Id | None = Field(description="Null for an anonymous player.")


class Team(_Open):
    """A team, with any further column of a log. Lower ranks are better, and equal ones tie."""

    rank: float = Field(ge=0)
    players: list[Id | Seat | None] = Field(min_length=1)


class Match(_Open):
    """A match, with any further column of a log, such as `event` or `mode`.

    Its id alone names it, so give each match its own, even on another day or in another event.
    """

    model_config = _example(
        {
            "match": "eu-81723",
            "time": "2026-03-02T19:05:00Z",
            "teams": [
                {"rank": 1, "players": ["ana", {"player": "bo", "kills": 3}]},
                {"rank": 2, "players": ["cy", "di"]},
            ],
        }
    )
    match: Id
    time: str | None = Field(
        None, description="By default, that of arrival.", json_schema_extra={"format": "date-time"}
    )
    handicap: Handicap = None
    komi: Komi = None
    teams: list[Team] = Field(min_length=2)


class Question(BaseModel, extra="forbid", strict=True, allow_inf_nan=False):
    """The arguments of a method of `Ratings`."""

    context: Context = None

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        """A generated client may send null for what its caller has left out."""
        if not isinstance(given, dict):
            return given
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        return {
            name: given[name] for name in given if not (given[name] is None and name in optional)
        }


class Players(Question):
    """Players whose ratings are wanted."""

    model_config = _example({"players": ["ana", "bo"]})
    players: list[Id] = Field(max_length=MOST_QUEUED)


class Predict(Question):
    """Teams that are about to play. A bare name is a solo."""

    model_config = _example({"teams": [["ana", "bo"], ["cy", "di"]]})
    teams: list[list[Id] | str] = Field(min_length=2, max_length=MOST_PLAYERS)
    home: int | None = Field(None, ge=1, description="The team with the home advantage.")
    handicap: Handicap = None
    komi: Komi = None
    top: int = Field(3, ge=1, le=MOST_TOP)

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if sum(1 if isinstance(team, str) else len(team) for team in self.teams) > MOST_PLAYERS:
            raise ValueError(f"Give at most {MOST_PLAYERS:,} players")
        return self


class Balance(Question):
    """Players to split into even teams."""

    model_config = _example({"players": ["ana", "bo", "cy", "di"], "teams": 2})
    players: list[Id] = Field(min_length=2, max_length=MOST_PLAYERS)
    teams: int = Field(2, ge=2, le=MOST_PLAYERS)
    parties: list[Annotated[list[Id], Field(max_length=MOST_PLAYERS)]] = Field(
        [], max_length=MOST_PLAYERS
    )
    seed: Seed = 0


class Queued(BaseModel, extra="allow", strict=True, allow_inf_nan=False):
    """A player in the queue, with any pings in milliseconds as `ping_eu`, `ping_us` and so on.

    Those with one ticket are a party.
    """

    ticket: Id
    player: Id
    waited: float = Field(ge=0, description="In seconds.")
    region: Id | None = Field(None, description="Tickets meet only in one region.")

    def cells(self) -> dict[str, object]:
        """As a row of a queue's file has them, which the reader checks."""
        further = {"region": self.region, **(self.model_extra or {})}
        given = {name: str(value) for name, value in further.items() if value is not None}
        return {
            "ticket": str(self.ticket),
            "player": str(self.player),
            "waited": self.waited,
        } | given


class Matchmake(Question):
    """A queue to cut into lobbies of `teams` teams of `squad` players."""

    model_config = _example(
        {"queue": [{"ticket": name, "player": name, "waited": 30} for name in ("ana", "bo")]}
    )
    queue: list[Queued] = Field(max_length=MOST_QUEUED)
    teams: int = Field(2, ge=2, le=MOST_PLAYERS)
    squad: int = Field(1, ge=1, le=100)
    gap: float | None = Field(None, ge=0, description="The spread that is accepted at once.")
    max_wait: float = Field(120, ge=0, description="Seconds after which any lobby is accepted.")
    min_teams: int | None = Field(
        None, ge=2, le=MOST_PLAYERS, description="Lets a lobby start short, with as few teams."
    )
    max_ping: float | None = Field(
        None, ge=0, description="Milliseconds that are accepted at once."
    )
    seed: Seed = 0

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if len(set().union(*(row.model_extra or () for row in self.queue))) > MOST_FURTHER:
            raise ValueError(
                f"Give the queue at most {MOST_FURTHER} pings and other further fields"
            )
        return self


class Nothing(BaseModel, extra="forbid", allow_inf_nan=False):
    """A query, in which an argument that the route does not have is refused."""


class InContext(Nothing):
    context: str | None = Field(None, max_length=1_000, description="A mode, map or surface.")


class OnePlayer(Nothing):
    player: str = Field(min_length=1, max_length=1_000, description="An id, or a former one.")


class OnePlayerInContext(OnePlayer, InContext):
    pass


class OneMatch(Nothing):
    match: str = Field(min_length=1, max_length=4_000, description="Where ids repeat, DAY/ID.")


class HistoryPage(OnePlayer):
    top: int = Field(20, ge=0, le=MOST_PLAYED)
    offset: int = Field(0, ge=0, lt=2**31)


class Page(InContext):
    top: int = Field(100, ge=0, le=MOST_ROWS)
    offset: int = Field(0, ge=0, lt=2**31)
    active_days: float | None = Field(None, ge=0, le=1e6)
    min_matches: int = Field(0, ge=0, lt=2**31)


def explain(problems: list[Any]) -> str:
    """The deepest of pydantic's complaints, in our words."""
    problem = max(problems[:10], key=lambda each: len(each["loc"]))
    names = [part for part in problem["loc"] if not str(part).startswith(_KINDS)]
    where = "".join(f"[{n}]" if isinstance(n, int) else f".{n[:70]}" for n in names).lstrip(".")
    words = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        return f"{where} is not an argument of this route. See /openapi.json for those that are."
    if problem["type"] == "missing":
        return f"{where} is missing. See /openapi.json for what this route takes."
    found = problem["input"]
    if where and isinstance(found, str | int | float | None):
        return f"{where} is {repr(found)[:70]}. {words}."
    return f"{where or 'The body'}: {words}."


# What pydantic puts in a location besides the names of fields.
_KINDS = ("query", "str", "int", "constrained-", "list[", "dict[")
