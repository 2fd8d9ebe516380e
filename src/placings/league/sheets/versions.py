"""One version of a match in a form that can be compared, and how two versions differ."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import polars as pl

from placings.league.ledger import ENTRY, USUAL, Ledger
from placings.log.identity import SECTIONS
from placings.log.statistics import STATISTICS
from placings.readers.diagnostics import some
from placings.readers.formats.pgn import NO_NAME
from placings.readers.values.text import as_text

_MATES = " teammates"
_RESULT = ("player", _MATES, "rank", "home", *STATISTICS)


class Version(NamedTuple):
    """The order of rows plays no part, and players go by the names that they have now."""

    entry: int
    serial: int  # 0 in a sheet
    key: str
    match: str
    time: datetime | None
    season: str | None
    division: str | None
    event: str | None
    round: str | None
    weight: float
    sections: int  # how many of its season and division were read as such
    players: str
    written: str  # the players as the sheet spelled them
    result: str  # the rows as JSON objects; teams are told by who is in them
    details: str  # likewise: the names of the teams, and further columns

    @property
    def content(self) -> tuple[Any, ...]:
        return self.time, self.event, self.weight, self.result

    @property
    def midnight(self) -> datetime | None:
        return self.time and self.time.replace(hour=0, minute=0, second=0, microsecond=0)

    @property
    def numbered(self) -> bool:
        """Whether the id is the keeper's own, and not one that a reader made from the content."""
        return not re.fullmatch(r"g[0-9a-f]{12}(-\d+)?", self.match)


def versions(
    ledger: Ledger, results: pl.DataFrame, rows: pl.DataFrame, further: Sequence[str]
) -> list[Version]:
    """Each of `results`, with the `further` columns of its rows among the details."""
    rows = rows.join(results, on=ENTRY, how="semi")
    written, player = rows["player"].fill_null(""), pl.col("player")
    # A PGN file's NN was once read as a player.
    rows = rows.with_columns(pl.when(~player.str.contains(NO_NAME)).then(player))
    mates = (
        pl.when(pl.col("team").is_null()).then(player).otherwise(player.min().over(ENTRY, "team"))
    )
    rows = ledger.renamed(rows).with_columns(mates.alias(_MATES))

    def value(name: str) -> pl.Expr:
        column = pl.col(name) if name in rows else pl.lit(None).alias(name)
        return column.cast(pl.Float64).fill_null(USUAL[name]) if name == "home" else column

    texts = rows.select(
        ENTRY,
        players=player.fill_null(""),
        written=written,
        result=pl.struct(map(value, _RESULT)).struct.json_encode(),
        details=pl.struct(map(value, ("player", "team", *further))).struct.json_encode(),
    )
    texts = texts.group_by(ENTRY).agg(pl.all().sort().str.join(","))
    results = results.with_columns(sections=pl.sum_horizontal(pl.col(SECTIONS).is_not_null()))
    # Before they were roles, a sheet's season and division were stored among its numbers.
    for name in (name for name in SECTIONS if name in rows and rows.height):
        stored = rows.group_by(ENTRY).agg(pl.col(name).first())
        text = results[ENTRY].replace_strict(
            stored[ENTRY], as_text(stored[name]), return_dtype=pl.String
        )
        results = results.with_columns(pl.col(name).fill_null(text))
    table = results.join(texts, on=ENTRY, maintain_order="left").with_columns(
        pl.col("weight").fill_null(USUAL["weight"]),
        serial=pl.col("serial") if "serial" in results else 0,
    )
    return list(map(Version._make, table.select(ENTRY, *Version._fields[1:]).iter_rows()))


def further_columns(rows: pl.DataFrame) -> list[str]:
    """The columns that are no part of a result."""
    return [name for name in rows.columns if name not in (ENTRY, "team", *_RESULT, *SECTIONS)]


def agree(old: Version, new: Version) -> bool:
    """Whether `new` contradicts nothing in `old`. It may rename teams and bring more columns."""
    # A PGN file's time of day was once left out.
    same = old.content == new.content or (
        not old.numbered and old.content == (new.midnight, *new.content[1:])
    )
    if not same or old.details == new.details:
        return same
    before, after = _rows(old.details), _rows(new.details)
    filled = [k for k in before[0] if k != "team" and any(row[k] is not None for row in before)]
    one, other = (Counter(tuple(map(row.get, filled)) for row in rows) for rows in (before, after))
    return one == other


def adds_to(old: Version, new: Version) -> bool:
    """Whether `new`, which agrees with `old`, tells more."""
    anonymous = [version.written.split(",").count("") for version in (old, new)]
    fuller = new.sections > old.sections or anonymous[1] > anonymous[0]
    return fuller or (old.details, old.time) != (new.details, new.time)


def mostly_shared(old: Version, new: Version) -> bool:
    """Whether most players of `new` are in `old` too."""
    players, others = set(old.players.split(",")), set(new.players.split(","))
    return 2 * len(players & others) > len(others)


def differences(old: Version, new: Version) -> str:
    """What changed, in a few words: `rank of ana 1 → 2, rank of bo 2 → 1`."""
    found = [
        f"{name} {_shown(getattr(old, name))} → {_shown(getattr(new, name))}"
        for name in ("time", *SECTIONS, "event", "weight")
        if getattr(old, name) != getattr(new, name)
    ]
    before, after = _by_player(old), _by_player(new)
    moves = [f"{player} out" for player in before if player not in after]
    moves += [f"{player} in" for player in after if player not in before]
    found += moves
    for player in filter(after.__contains__, before):
        for name, value in before[player].items():
            if value == after[player][name]:
                continue
            if name != _MATES:
                found.append(f"{name} of {player} {_shown(value)} → {_shown(after[player][name])}")
            elif not moves:
                found.append(f"teammates of {player}")
    return some(found, 4) or "the rows of anonymous players"


def _rows(text: str) -> list[dict[str, Any]]:
    return list(json.loads(f"[{text}]"))


def _by_player(version: Version) -> dict[str, dict[str, Any]]:
    details = {row["player"]: row for row in _rows(version.details)}
    named = (row for row in _rows(version.result) if row["player"])
    return {row["player"]: row | details[row["player"]] for row in named}


def _shown(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z").removesuffix("T00:00:00Z")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "none" if value is None else str(value)
