"""Tell what the keys of JSON records stand for."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Any

import polars as pl

from placings.readers.schema.headers import NAMES, SIDES, key, meaning, names_of, says

Record = dict[str, Any]

# These are the keys of the lists that lead to players.
PLAYERS = ("players", "members", "participants", "roster", "lineup", "drivers")
TEAMS = ("teams", "squads", "rosters", "sides")
MATCHES = ("matches", "games", "races")
ROWS = ("results", "standings", "rows", "records", "data", "items")
# Each of these keys says whether a player won, or names those who did.
WINNERS = ("winner", "iswinner", "won", "win", "winnerid", "winners", "winnerids")

# These two are no columns of the file. Headers are trimmed, so none has such a name.
HOLDER = " holder"  # in the rows of a record that holds a match: its list's key, and a number
PLAY = " play"  # a number that the rows of one match share

SURE_STEPS = 3  # of a role's NAMES. Those after them, such as `name`, may mean something else
ID_WORDS = frozenset(["id", "ids", "ref", "refs", "uuid", "uid"])
_WHO_PLAYS = {*chain(*SIDES), *PLAYERS, "player", "opponent", "participant", "user", "users"}
_CACHED = 1024  # keys. A judgement: few files have more


@lru_cache(maxsize=_CACHED)
def kind(path: str) -> str:
    """Return `teams` for `match.Teams`."""
    return key(path.rpartition(".")[2])


@lru_cache(maxsize=_CACHED)
def names_players(name: str) -> bool:
    """Return whether a key is that of a player or a side: `playerRefId`, `winners`, `team1`."""
    said = set(meaning(name)) - {"team", "name", "names", "s", *ID_WORDS}
    if not said or name.isdigit():
        return False
    return key(name) in names_of("player") or all(w in _WHO_PLAYS or w.isdigit() for w in said)


@lru_cache(maxsize=_CACHED)
def tells_result(name: str) -> bool:
    return says(name, "win", "wins", "won", "results", *names_of("rank", "score", "result"))


def column_of(role: str, names: Iterable[str], steps: int | None = None) -> str | None:
    """Return the key that is the surest name for a role, of its first `steps` of names."""
    by_key = {key(name): name for name in reversed(list(names))}
    return next(
        (by_key[name] for step in NAMES[role][:steps] for name in step if name in by_key), None
    )


def cells_of(role: str, frame: pl.DataFrame) -> pl.Expr:
    """Return the column of a role, or nulls under the role's name if there is none."""
    name = column_of(role, frame.columns)
    return pl.col(name) if name else pl.repeat(None, pl.len(), dtype=pl.String).alias(role)


def keys_of(rows: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(rows)))


def is_list_of(item_type: Any, value: Any) -> bool:
    """Return whether a value is a list of one or more items, which all have this type."""
    return isinstance(value, list) and bool(value) and all(isinstance(x, item_type) for x in value)
