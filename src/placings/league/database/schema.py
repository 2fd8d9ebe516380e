"""A league's tables, as both stores have them. See docs/reference/file-formats.md."""

from typing import NamedTuple

VERSION = 3
TABLES = ("changes", "results", "players", "lists")  # only `forget` does more than add to them
DERIVED = ("matches", "states", "history")  # which follow from those


class Table(NamedTuple):
    columns: dict[str, str]  # each is `whole`, `flag`, `text` or `bytes`, and is never null
    key: tuple[str, ...] = ()

    def definition(self, types: dict[str, str]) -> str:
        """For CREATE TABLE, with a store's own names for the kinds of column."""
        parts = [f"{name} {types[kind]} NOT NULL" for name, kind in self.columns.items()]
        return ", ".join([*parts, f"PRIMARY KEY ({', '.join(self.key)})"] if self.key else parts)


_ENTRIES = Table({"number": "whole", "content": "text", "checksum": "whole"}, ("number",))
_POSITION = {"time": "whole", "serial": "whole"}
SCHEMA = dict.fromkeys(TABLES, _ENTRIES) | {
    "answers": Table({"serial": "whole", "content": "bytes"}, ("serial",)),
    "matches": Table(
        _POSITION | {"entry": "whole", "size": "whole", "id": "text", "counts": "flag"},
        ("serial", "entry"),
    ),
    "states": Table(_POSITION | {"rows": "whole", "stamp": "text", "content": "bytes"}),
    "history": Table(
        _POSITION | {"bucket": "whole", "stamp": "text", "content": "bytes"},
        ("time", "serial", "bucket"),
    ),
}
