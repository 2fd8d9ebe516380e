"""What the entries of a league file add up to. docs/reference/file-formats.md states the format."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import polars as pl

from placings.addresses import Address, address_of
from placings.engine.settings import learned_by_itself, tunable
from placings.engine.stored import stored_values
from placings.errors import PlacingsError, note
from placings.league import migration
from placings.league.database import (
    Database,
    StorageError,
    UnsoundError,
    append,
    entries,
    length,
    transaction,
)
from placings.league.database.tables import TIME
from placings.league.decisions import Change, Decisions
from placings.league.lists import EncodedLists, decode_list
from placings.log import MatchLog
from placings.log.build import KEPT, build_log
from placings.log.handicaps import HANDICAP, KOMI, TERMS
from placings.log.identity import match_keys
from placings.log.league.rules import StartingRatings
from placings.log.league.schedule import Period, Schedule
from placings.log.moments import DAY
from placings.log.names import is_listed
from placings.readers.matches.order import shown_ids
from placings.readers.values.text import as_text as cells_as_text

ENTRY = " entry"  # a result's number; readers trim names, so no column of a sheet is called this
_NUMBER: dict[str, Any] = {ENTRY: pl.Int64}
TYPES = {"text": pl.String, "number": pl.Float64}
BASIC = {"team": "text", "player": "text", "rank": "number"}
OF_MATCH: dict[str, Any] = {
    "match": pl.String,
    "time": pl.Datetime("us", "UTC"),
    "season": pl.String,
    "division": pl.String,
    "event": pl.String,
    "weight": pl.Float64,
    "round": pl.String,
}
PENALTY = " penalty"  # a team's; a further column of a sheet may be called `penalty` too
STORED_AS = {"penalty": PENALTY, "handicap": HANDICAP, "komi": KOMI}  # a team's roles of that kind
DISPLAY = ("name", "country")
_OF_PLAYER = dict.fromkeys(("player", "time", *DISPLAY), pl.String)
USUAL = {"weight": 1, "home": 0, "penalty": 0}  # what an absent value stands for


def read_league(path: Address) -> MatchLog:
    """The matches that count in a league file, with the league's system as `log.system`."""
    path = address_of(path)
    announce_upgrade(path)
    with transaction(path) as database:
        ledger = Ledger.read(database)
    if ledger.counted.is_empty() and not ledger.initial:
        raise PlacingsError(
            f"{path}: this league has no matches. Add some with `placings league add {path} LOG`."
        )
    return ledger.log()


def read_head(path: Address) -> "Ledger":
    """A league's ledger without its results and players."""
    with transaction(path) as database:
        return Ledger.head(database)


def announce_upgrade(path: Address) -> None:
    """Say once that a corrected model has changed the list; each time, if that cannot be stored."""
    ledger = read_head(path)
    if not (upgrade := ledger.settled.get("pending")):
        return
    with suppress(StorageError), transaction(path, write=True) as database:
        if Ledger.head(database).settled.get("pending") == upgrade:
            record_changes(database, [upgrade])
    words = f"{path} is rated by {upgrade['key']}. {upgrade['detail']}"
    words += f" `placings league tune {path}` fits the new model's settings."
    note(words + (" Then see that the tiers' thresholds still suit." if ledger.tiers else ""))


def record_changes(database: Database, changes: Sequence[Change]) -> None:
    stamp = {"time": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"}
    append(database, "changes", (json.dumps(stamp | change) for change in changes))


@dataclass(frozen=True, eq=False)
class Ledger(Decisions):
    """What was written to a league file, in order: every change, and all results or some."""

    results: pl.DataFrame  # ENTRY, serial, key and OF_MATCH: one row a version of a match
    rows: pl.DataFrame  # ENTRY and `columns`: one row a player in a version, names as written
    players: pl.DataFrame  # player, time and DISPLAY
    length: int  # how many results the file has
    lists: Mapping[int, bytes] = field(default_factory=dict)  # those read, by number

    @classmethod
    def head(cls, database: Database) -> "Ledger":
        """The changes alone."""
        changes = [json.loads(text) for text in entries(database, "changes")]
        stored = length(database, "results")
        if not changes or stored < sum(change.get("results", 0) for change in changes):
            raise UnsoundError("entries are missing")
        no_results, no_rows = _results([], [], changes)
        changes = migration.with_todays_model(changes)
        return cls(changes, no_results, no_rows, _decode([], _OF_PLAYER), stored)

    @classmethod
    def read(cls, database: Database, numbers: Sequence[int] | None = None) -> "Ledger":
        """With the results that have these `numbers`; or with all, from a file checked whole."""
        if numbers is None:
            database.check_pages()
        head, players = cls.head(database), _decode(entries(database, "players"), _OF_PLAYER)
        ledger = replace(head, players=players).holding(database, numbers)
        return ledger.with_lists(database, "initial", "publish") if numbers is None else ledger

    def with_lists(self, database: Database, *actions: str) -> "Ledger":
        """The ledger with the lists that the changes of these kinds name."""
        numbers = [change["list"] for change in self.changes if change["action"] in actions]
        contents = entries(database, "lists", numbers) if numbers else []  # it may lack the table
        return replace(self, lists=dict(zip(numbers, contents, strict=True)))

    def for_start(self, database: Database) -> "Ledger":
        """The ledger with just what `initial` needs."""
        if not self.initial_changes:
            return self
        return self.holding(database, [1] if self.length else []).with_lists(database, "initial")

    def holding(self, database: Database, numbers: Sequence[int] | None) -> "Ledger":
        """The ledger with those results in place of its own."""
        if numbers is not None:
            numbers = sorted(set(numbers))
        stored = entries(database, "results", numbers)
        results, rows = _results(stored, numbers or range(1, len(stored) + 1), self.changes)
        if "timezone" in self.chosen:  # which may have been another when the keys were written
            results = results.with_columns(match_keys(results, self.timezone))
        return replace(self, results=results, rows=rows)

    def after(self, changes: Sequence[Change], **tables: pl.DataFrame) -> "Ledger":
        """The ledger with these entries as well."""
        longer: dict[str, Any] = {
            name: _stacked(getattr(self, name), table) for name, table in tables.items()
        }
        longer["length"] = self.length + len(tables.get("results", ()))
        return replace(self, changes=[*self.changes, *changes], **longer)

    @property
    def columns(self) -> dict[str, str]:
        """The names of the columns of `rows`, each with `text` or `number`."""
        return _columns(self.changes)

    @cached_property
    def schedule(self) -> Schedule | None:
        """Of the settings that the league chooses itself, as it falls on the matches held here."""
        if self.engine is None or not (chosen := learned_by_itself(self.engine.system)):
            return None
        time, earlier = self.counted["time"].dt.epoch("us").fill_null(0), []
        for system, (end, serial) in self.periods:
            last_matches = int(((time == end) & (self.counted["serial"] <= serial)).sum())
            earlier.append(Period(stored_values(system), end, last_matches))
        key, today = self.engine.system.key, self.engine.model.values
        return Schedule(key, today, tuple(chosen), tuple(earlier))

    @cached_property
    def first_team_size(self) -> int:
        """That of the largest team in the first result, for which mu and sigma are converted."""
        teams = self.rows.filter(pl.col(ENTRY) == 1)["team"].drop_nulls()
        return int(max(teams.unique_counts(), default=1))

    @cached_property
    def initial(self) -> tuple[StartingRatings, ...]:
        """The lists of starting ratings that were read, with players as they are called now."""
        changes = [change for change in self.initial_changes if change["list"] in self.lists]
        if not changes:
            return ()
        first_time = self.results.filter(pl.col(ENTRY) == 1)["time"].dt.epoch("us").to_list()
        lists = []
        for change in changes:
            table = decode_list(self.lists[change["list"]])
            table = table.sort(pl.col("player").is_in(list(self.merges)), maintain_order=True)
            table = self.renamed(table).unique("player", keep="first", maintain_order=True)
            time = change.get("since") or next(iter(first_time), None)
            day = None if time is None else time / DAY
            lists.append(StartingRatings(table, change["later"], day, self.first_team_size))
        return tuple(lists)

    @property
    def published(self) -> EncodedLists:
        """The official lists that were read, by their ISO dates, the earliest first."""
        numbers = sorted(self.published_numbers.items())
        return EncodedLists({str(day): self.lists[n] for day, n in numbers if n in self.lists})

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
        also_roles = [name for name in migration.ONCE_COLUMNS if name in self.rows]
        rows = self.renamed(self.rows).rename({name: KEPT + name for name in also_roles})
        table = self.counted.select(ENTRY, *OF_MATCH).join(rows, on=ENTRY, maintain_order="left")
        of_system = self.engine.model.extra_columns if self.engine else ()
        table = migration.with_further_terms_apart(table.drop(ENTRY), of_system)
        table = table.rename({stored: role for role, stored in STORED_AS.items()}, strict=False)
        table = migration.with_roles_filled(table)
        table = table.join(self.display(), on="player", how="left", maintain_order="left")
        # The system's columns stay, though a few matches on their own may leave them empty.
        needed = ("match", *BASIC, *of_system)
        in_table = [KEPT + name if name in TERMS else name for name in needed]
        absent = [name for name in in_table if name not in table]
        table = table.with_columns(pl.lit(None, pl.Float64).alias(name) for name in absent)
        table = table.select(
            column for column in table if column.count() or _is_among(column.name, needed)
        )
        return table.with_columns(
            pl.col(name).fill_null(usual) for name, usual in USUAL.items() if name in table
        )

    def _not_counted(self) -> dict[str, Any]:
        """The void and replaced versions of matches, and their players, to which links may lead."""
        if self.counted.height == self.results.height:
            return {}
        versions = self.results.join(self.counted, on=ENTRY, how="anti")
        rows = self.renamed(self.rows.join(versions, on=ENTRY, how="semi"))
        sizes = rows.group_by(ENTRY).len("size")
        players = rows.filter(is_listed(pl.col("player")))["player"].unique().sort()
        matches = versions.join(sizes, on=ENTRY, maintain_order="left").select(*OF_MATCH, "size")
        return {"void_matches": matches, "void_players": players.to_list()}

    def _tuned_by_hand(self) -> dict[str, float]:
        """The settings that `league tune` has chosen, and that no `schedule` tells of."""
        if self.engine is None or self.settled["action"] != "tune":
            return {}
        system, values = self.engine.system, self.engine.model.values
        by_itself = learned_by_itself(system)
        return {name: values[name] for name in tunable(system) if name not in by_itself}

    def log(self) -> MatchLog:
        """The matches that count, and all that the keeper has decided about them."""
        about = {
            "title": self.chosen.get("title"),
            "rules": self.rules,
            "published": self.published,
            "published_under": self.published_under,
            "former_names": self.former_names,
            "tuned": self._tuned_by_hand(),
            **self._not_counted(),
        }
        return build_log(
            self.table(),
            system=as_text(self.settled["system"]),
            timezone=self.timezone,
            resets=self.resets,
            tiers=self.tiers,
            about=about,
            advantage=self.advantage,
            schedule=self.schedule,
            initial=self.initial,
        )


def _stacked(earlier: pl.DataFrame, later: pl.DataFrame) -> pl.DataFrame:
    """A column of numbers becomes text with the first text in it."""
    texts = (column for column in earlier if later.schema.get(column.name) == pl.String)
    return pl.concat([earlier.with_columns(map(cells_as_text, texts)), later], how="diagonal")


def _is_among(column: str, names: Sequence[str]) -> bool:
    """Whether `names` ask for a column. A system's `handicap` is a further one, and not Go's."""
    return column.removeprefix(KEPT) in names and column not in TERMS


def as_text(system: Mapping[str, Any]) -> str:
    """A stored system as the command line takes it, with every setting spelled out."""
    settings = (f"{key}={value}" for key, value in system["settings"].items() if value is not None)
    return f"{system['name']}:{','.join(settings)}".removesuffix(":")


def _columns(changes: Sequence[Change]) -> dict[str, str]:
    columns = dict(BASIC)
    for change in changes:
        columns |= change.get("columns", {})
    return columns


def _results(
    stored: list[bytes], numbers: Sequence[int], changes: Sequence[Change]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    of_row = {name: TYPES[kind] for name, kind in _columns(changes).items()}
    of_result: dict[str, Any] = {"serial": pl.Int64, "key": pl.String, **OF_MATCH}
    if not stored:  # as for every `head`, where decoding nothing would take milliseconds
        return pl.DataFrame(schema=of_result | _NUMBER), pl.DataFrame(schema=of_row | _NUMBER)
    lists = pl.Struct({name: pl.List(kind) for name, kind in of_row.items()})
    results = _decode(stored, of_result | {"rows": lists})
    results = results.with_columns(pl.Series(ENTRY, numbers, pl.Int64))
    return results.drop("rows"), _one_row_a_player(results)


def _decode(contents: list[bytes], fields: Mapping[str, Any]) -> pl.DataFrame:
    text = pl.Series(contents, dtype=pl.Binary).cast(pl.String)
    table = text.str.json_decode(pl.Struct({**fields, "time": pl.String})).struct.unnest()
    return table.with_columns(pl.col("time").str.to_datetime(TIME, time_unit="us", time_zone="UTC"))


def _one_row_a_player(results: pl.DataFrame) -> pl.DataFrame:
    lists = results["rows"].struct.unnest()
    blank = pl.lit(None).repeat_by(pl.col("player").list.len())  # for a sheet without the column
    lists = lists.with_columns(pl.all().fill_null(blank), results[ENTRY])
    return lists.explode(lists.drop(ENTRY).columns)
