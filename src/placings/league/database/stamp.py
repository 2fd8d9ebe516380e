"""Tell cheaply whether a league has been written to, and whether it has only grown."""

from typing import NamedTuple

from placings.league.database.store import Queries

_WATCHED = ("changes", "results", "players")  # a list comes with a change
_LAST_ENTRIES = "SELECT " + ", ".join(
    f"(SELECT {column} FROM {table} ORDER BY number DESC LIMIT 1)"
    for column in ("number", "checksum")
    for table in _WATCHED
)
_CHECKSUMS = "SELECT " + ", ".join(
    f"(SELECT checksum FROM {table} WHERE number = ?)" for table in _WATCHED
)


class Stamp(NamedTuple):
    """How many entries a league has. Every write adds some."""

    changes: int
    results: int
    players: int
    checksums: tuple[int | None, ...]  # of the last entry of each

    @classmethod
    def of(cls, database: Queries) -> "Stamp":
        ((changes, results, players, *checksums),) = database.run(_LAST_ENTRIES)
        return cls(changes or 0, results or 0, players or 0, tuple(checksums))

    @property
    def lengths(self) -> tuple[int, int, int]:
        return self.changes, self.results, self.players

    def is_past_of(self, database: Queries) -> bool:
        """False if the league has gone back, as when its database was restored or failed over."""
        (checksums,) = database.run(_CHECKSUMS, *self.lengths)
        return tuple(checksums) == self.checksums
