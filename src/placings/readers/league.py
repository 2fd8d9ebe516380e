"""What the entries of a league file add up to. docs/leagues.md states the format."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl

from placings.errors import PlacingsError
from placings.files import PathLike
from placings.log import MatchLog
from placings.log.build import build_log
from placings.readers.league_file import entries, transaction
from placings.readers.order import shown_ids

Change = dict[str, Any]
ENTRY = " entry"  # a result's number; readers trim names, so no column of a sheet is called this
TIME = "%Y-%m-%dT%H:%M:%S%.fZ"
TYPES = {"text": pl.String, "number": pl.Float64}
BASIC = {"team": "text", "player": "text", "rank": "number"}
OF_MATCH: dict[str, Any] = {
    "match": pl.String,
    "time": pl.Datetime("us", "UTC"),
    "event": pl.String,
    "weight": pl.Float64,
    "round": pl.String,
}
DISPLAY = ("name", "country")
USUAL = {"weight": 1, "home": 0}  # what an absent value stands for


def read_league(path: PathLike) -> MatchLog:
    """The matches that count in a league file, with the league's system as `log.system`."""
    with transaction(path) as database:
        ledger = Ledger.read(database)
    if ledger.counted.is_empty():
        raise PlacingsError(
            f"{path}: this league has no matches. Add some with `placings league add {path} LOG`."
        )
    return ledger.log()


@dataclass(frozen=True, eq=False)
class Ledger:
    """All that was ever written to a league file, in order."""

    changes: list[Change]
    results: pl.DataFrame  # ENTRY, serial, key and OF_MATCH: one row a version of a match
    rows: pl.DataFrame  # ENTRY and `columns`: one row a player in a version, names as written
    players: pl.DataFrame  # player, time and DISPLAY

    @classmethod
    def read(cls, database: sqlite3.Connection) -> "Ledger":
        changes = [json.loads(text) for text in entries(database, "changes")]
        stored = entries(database, "results")
        if not changes or len(stored) != sum(change.get("results", 0) for change in changes):
            raise sqlite3.DatabaseError("entries are missing")
        lists = {name: pl.List(TYPES[kind]) for name, kind in _columns(changes).items()}
        fields = {"serial": pl.Int64, "key": pl.String, **OF_MATCH, "rows": pl.Struct(lists)}
        results = _decode(stored, fields)
        results = results.with_columns(pl.int_range(1, pl.len() + 1).alias(ENTRY))
        of_player = dict.fromkeys(("player", "time", *DISPLAY), pl.String)
        players = _decode(entries(database, "players"), of_player)
        return cls(changes, results.drop("rows"), _one_row_a_player(results), players)

    def after(self, changes: Sequence[Change], **tables: pl.DataFrame) -> "Ledger":
        """The ledger with these entries as well."""
        longer: dict[str, Any] = {
            name: pl.concat([getattr(self, name), table], how="diagonal")
            for name, table in tables.items()
        }
        return replace(self, changes=[*self.changes, *changes], **longer)

    @property
    def columns(self) -> dict[str, str]:
        """The names of the columns of `rows`, each with `text` or `number`."""
        return _columns(self.changes)

    @property
    def settled(self) -> Change:
        """The change that set the system and its settings last."""
        return next(change for change in reversed(self.changes) if "system" in change)

    @cached_property
    def void(self) -> set[int]:
        """The serial numbers of the matches that do not count."""
        last = {change["serial"]: change["action"] for change in self.changes if "serial" in change}
        return {serial for serial, action in last.items() if action == "void"}

    @cached_property
    def merges(self) -> dict[str, str]:
        """Each name that has been given up, and the one that it was merged into."""
        merges = {}
        for change in self.changes:
            if change["action"] == "merge":
                merges[change["old"]] = change["new"]
            elif change["action"] == "undo merge":
                del merges[change["old"]]
        return merges

    def name_of(self, player: str) -> str:
        """What `player` is called now."""
        while player in self.merges:
            player = self.merges[player]
        return player

    def renamed(self, table: pl.DataFrame) -> pl.DataFrame:
        """`table` with each `player` as they are called now."""
        names = {old: self.name_of(old) for old in self.merges}
        return table.with_columns(pl.col("player").replace(names)) if names else table

    @cached_property
    def latest(self) -> pl.DataFrame:
        """The last version of each match, in the order in which the matches were first added."""
        return self.results.unique("serial", keep="last").sort("serial")

    @cached_property
    def counted(self) -> pl.DataFrame:
        """Those of `latest` that are not void, with `match` as a log shows it."""
        matches = self.latest.filter(~pl.col("serial").is_in(list(self.void)))
        return matches.with_columns(match=shown_ids(matches))

    def display(self) -> pl.DataFrame:
        """Each player's latest name and country; what came with a merged name only fills gaps."""
        players = self.players.with_columns(own=~pl.col("player").is_in(list(self.merges)))
        players = self.renamed(players).sort("own", "time", maintain_order=True)
        return players.group_by("player").agg(pl.col(DISPLAY).drop_nulls().last()).sort("player")

    def table(self) -> pl.DataFrame:
        """One row for each player in each match that counts. A solo's `team` is null."""
        table = self.counted.select(ENTRY, *OF_MATCH)
        table = table.join(self.renamed(self.rows), on=ENTRY, maintain_order="left").drop(ENTRY)
        table = table.join(self.display(), on="player", how="left", maintain_order="left")
        needed = ("match", *BASIC)
        table = table.select(c for c in table if c.name in needed or c.count())
        return table.with_columns(pl.col(c).fill_null(USUAL[c]) for c in USUAL if c in table)

    def log(self) -> MatchLog:
        """The matches that count, of which there must be one or more."""
        return replace(build_log(self.table()), system=as_text(self.settled["system"]))


def as_text(system: Mapping[str, Any]) -> str:
    """A stored system as the command line takes it, with every setting spelled out."""
    settings = (f"{key}={value}" for key, value in system["settings"].items() if value is not None)
    return f"{system['name']}:{','.join(settings)}".removesuffix(":")


def _columns(changes: Sequence[Change]) -> dict[str, str]:
    return BASIC | {k: v for change in changes for k, v in change.get("columns", {}).items()}


def _decode(contents: list[bytes], fields: Mapping[str, Any]) -> pl.DataFrame:
    text = pl.Series(contents, dtype=pl.Binary).cast(pl.String)
    table = text.str.json_decode(pl.Struct({**fields, "time": pl.String})).struct.unnest()
    return table.with_columns(pl.col("time").str.to_datetime(TIME, time_unit="us", time_zone="UTC"))


def _one_row_a_player(results: pl.DataFrame) -> pl.DataFrame:
    lists = results["rows"].struct.unnest()
    blank = pl.lit(None).repeat_by(pl.col("player").list.len())  # for a sheet without the column
    lists = lists.with_columns(pl.all().fill_null(blank), results[ENTRY])
    return lists.explode(lists.drop(ENTRY).columns)
