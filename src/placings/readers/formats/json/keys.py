"""Tell what the keys of JSON records stand for."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Any

from placings.readers.schema.headers import NAMES, key, names_of, words

Record = dict[str, Any]

# These are the keys of the lists that lead to players.
PLAYERS = ("players", "members", "participants", "roster", "lineup", "drivers")
TEAMS = ("teams", "squads", "rosters", "sides")
MATCHES = ("matches", "games", "races")
ROWS = ("results", "standings", "rows", "records", "data", "items")
# Each of these keys says whether a player won, or names those who did.
WINNERS = ("winner", "iswinner", "won", "win", "winnerid", "winners", "winnerids")

SURE_STEPS = 3  # of a role's NAMES. Those after them, such as `name`, may mean something else
ID_WORDS = frozenset(["id", "ids", "ref", "refs", "uuid", "uid"])
_SIDE_WORDS = re.compile(
    "player|participant|opponent|winner|loser|winning|losing|home|away|white|black|red|blue|"
    r"team|user|member|name|roster|lineup|[abp]|\d+|id|ref|u?uid"
)
_RESULT_WORDS = re.compile(
    "rank(ing)?|place(ment)?|position|score|point|goal|result|outcome|w[io]n(ner)?"
)
_CACHED = 1024  # keys. A judgement: few files have more


@lru_cache(maxsize=_CACHED)
def kind(path: str) -> str:
    """Return `teams` for `match.Teams`."""
    return key(path.rpartition(".")[2])


@lru_cache(maxsize=_CACHED)
def nouns(name: str) -> tuple[str, ...]:
    """Return a key's words in the singular: `player` and `id` for `playerIds`."""
    return tuple(word.removesuffix("s") or word for word in words(name))


@lru_cache(maxsize=_CACHED)
def names_players(name: str) -> bool:
    """Return whether a key is that of a player or a side: `playerRefId`, `winners`, `team1`."""
    said = nouns(name)
    if not all(map(_SIDE_WORDS.fullmatch, said)):
        return key(name) in names_of("player")
    return not set(said) <= {"team", "name", *ID_WORDS} and not name.isdigit()


@lru_cache(maxsize=_CACHED)
def tells_result(name: str) -> bool:
    return any(map(_RESULT_WORDS.fullmatch, nouns(name))) or key(name) in names_of("rank", "score")


def column_of(role: str, names: Iterable[str], steps: int | None = None) -> str | None:
    """Return the key that is the surest name for a role, of its first `steps` of names."""
    by_key = {key(name): name for name in reversed(list(names))}
    return next(
        (by_key[name] for step in NAMES[role][:steps] for name in step if name in by_key), None
    )


def keys_of(rows: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(rows)))


def holds_records(value: Any) -> bool:
    """Return whether a value is a list of one or more objects."""
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)
