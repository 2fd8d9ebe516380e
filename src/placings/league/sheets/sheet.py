"""Matches on their way into a league, in the shape in which the league holds its own."""

from collections.abc import Mapping
from itertools import count
from typing import NamedTuple

import polars as pl

from placings.errors import PlacingsError
from placings.league.database.tables import TIME
from placings.league.ledger import DISPLAY, ENTRY, OF_MATCH, STORED_AS, TYPES, Ledger
from placings.log import MatchLog
from placings.log.build import OF_PLAYER, OF_TEAM
from placings.log.identity import SECTIONS, bare_id, made_up_parts, match_keys
from placings.log.moments import Moment, to_datetime
from placings.log.names import tidy
from placings.log.statistics import STATISTICS
from placings.readers.diagnostics import CurableError, Cure

# A kept column that is called like one of these only repeats it.
_ROLES = {*OF_MATCH, "match_number", *OF_TEAM, *OF_PLAYER} - {*SECTIONS, *STORED_AS}
_MADE_UP_TEAM = r"^solo \d{4,}$"  # what a log calls an anonymous solo


class Sheet(NamedTuple):
    """The tables of a `Ledger`, with the matches numbered from 0 and no serial numbers yet."""

    results: pl.DataFrame
    rows: pl.DataFrame
    players: pl.DataFrame

    @property
    def columns(self) -> dict[str, str]:
        schema = self.rows.drop(ENTRY).schema
        return {name: "text" if dtype == pl.String else "number" for name, dtype in schema.items()}


def sheet_of(log: MatchLog, ledger: Ledger, date: Moment | None, event: str | None) -> Sheet:
    """`log` as a sheet for `ledger`, with `date` and `event` where it has none."""
    results = _results(log, ledger.timezone, date, event)
    # As for a posted match, labels are text from the start, though the first may look like numbers.
    labels = [column.name for column in ledger.engine.model.offset_columns] if ledger.engine else []
    kinds = dict.fromkeys(labels, "text") | ledger.columns
    # A column of numbers takes text too, unless the league's system needs numbers there.
    numeric = (*STATISTICS, *(ledger.engine.model.statistics if ledger.engine else ()))
    texts = (column for column in log.rows if column.dtype == pl.String and column.count())
    kinds |= {column.name: "text" for column in texts if column.name not in numeric}
    return Sheet(results, _rows(log, kinds), _players(log, results["time"]))


def chosen(sheet: Sheet, serials: Mapping[int, int], first: int) -> Sheet:
    """The matches that have a serial number, as the entries from number `first` on."""
    numbers = {old: new for new, old in enumerate(sorted(serials), first)}
    entry = pl.col(ENTRY)
    kept = entry.is_in(list(serials))
    number = entry.replace_strict(numbers, return_dtype=pl.Int64)
    serial = entry.replace_strict(serials, return_dtype=pl.Int64)
    results = sheet.results.filter(kept).with_columns(number, serial=serial)
    return sheet._replace(results=results, rows=sheet.rows.filter(kept).with_columns(number))


def with_free_ids(sheet: Sheet, ledger: Ledger) -> Sheet:
    """Number a rematch on, as in `g3f…-2`, where another match of the league has its made-up id."""
    others = ledger.latest.join(sheet.results, on="serial", how="anti")["key"]
    is_taken = sheet.results["key"].is_in(others.implode())
    if not is_taken.any():
        return sheet
    keys, ids = {*others, *sheet.results["key"]}, sheet.results["match"].to_list()
    for at in is_taken.arg_true():
        if parts := made_up_parts(ids[at]):
            scope = sheet.results["key"][at].removesuffix(ids[at])
            numbered = (f"{parts[0]}-{number}" for number in count(2))
            ids[at] = next(each for each in numbered if scope + each not in keys)
            keys.add(scope + ids[at])
    results = sheet.results.with_columns(match=pl.Series(ids))
    return sheet._replace(results=results.with_columns(match_keys(results, ledger.timezone)))


def result_entries(sheet: Sheet) -> list[str]:
    """The JSON of each match, in the order of their entries' numbers."""
    lists = sheet.rows.group_by(ENTRY).agg(pl.all()).sort(ENTRY).drop(ENTRY)
    results = sheet.results.sort(ENTRY).select("serial", "key", *OF_MATCH)
    return _encode(results.with_columns(lists.to_struct("rows")))


def player_entries(sheet: Sheet) -> list[str]:
    """The JSON of each player's name and country."""
    return _encode(sheet.players)


def _encode(table: pl.DataFrame) -> list[str]:
    table = table.with_columns(pl.col("time").dt.strftime(TIME))
    return table.to_struct().struct.json_encode().to_list()


def _results(log: MatchLog, zone: str, date: Moment | None, event: str | None) -> pl.DataFrame:
    matches = log.matches.with_columns(match=bare_id(log.matches, log.timezone))
    absent = (pl.lit(None, dtype).alias(n) for n, dtype in OF_MATCH.items() if n not in matches)
    matches = matches.with_columns(absent).select(*OF_MATCH)
    if date is not None:
        if log.timed:
            raise CurableError(
                "These matches have times of their own, and were given a date as well.",
                [
                    Cure("to keep their own times", options={"date": None}),
                    Cure("to use the date instead", {"time": ()}),
                ],
            )
        matches = matches.with_columns(
            time=pl.lit(to_datetime(date, timezone=zone), OF_MATCH["time"])
        )
    if event is not None:
        event = tidy(event, "The event")
        if not event:
            raise PlacingsError("The event is empty. Give a name, such as --event 'week 3'.")
        if not matches["event"].has_nulls():
            raise CurableError(
                "These matches have events of their own, and were given another.",
                [
                    Cure("to keep their own events", options={"event": None}),
                    Cure("to use the other instead", {"event": ()}),
                ],
            )
        matches = matches.with_columns(pl.col("event").fill_null(event))
    matches = matches.with_columns(match_keys(matches, zone), pl.int_range(pl.len()).alias(ENTRY))
    if twice := matches.filter(pl.col("key").is_duplicated())["key"].first():
        raise PlacingsError(
            f"Two of these matches would both be {twice!r}. "
            "Give the matches of one event different ids."
        )
    return matches


def _rows(log: MatchLog, known: Mapping[str, str]) -> pl.DataFrame:
    repeated = _ROLES.union(log.matches.columns)  # a season may be a role, or a player's number
    further = [column for column in log.rows if column.name not in repeated]
    # An empty column does not show whether it is for text or numbers, so it is not yet stored.
    further = [column for column in further if column.count() or column.name in known]
    rows = pl.DataFrame(
        [
            pl.Series(ENTRY, log.match_of_row(), pl.Int64),
            log.players["player"][log.player],
            *log.teams[log.team_of_row()].rename(STORED_AS, strict=False),
            *(_typed(column, known) for column in further),
        ]
    )
    # A reader names a solo's team after the player or the seat, and a merge can change both.
    team = pl.col("team")
    made_up = team.eq_missing(pl.col("player")) | team.str.contains(_MADE_UP_TEAM)
    solo = made_up & (pl.len().over(ENTRY, "team") == 1)
    numbers = (pl.col(name).cast(pl.Float64) for name in ("rank", "home") if name in rows)
    return rows.with_columns(pl.when(~solo).then(team), *numbers)


def _typed(column: pl.Series, known: Mapping[str, str]) -> pl.Series:
    """`column` as the league already has it: text, or finite numbers."""
    kind = known.get(column.name, "number" if column.dtype.is_numeric() else "text")
    if column.dtype.is_nested():
        raise PlacingsError(f"{column.name} holds lists, which a league cannot keep. Leave it out.")
    values = column.cast(TYPES[kind], strict=False)
    if kind == "text":
        # 3 must not come back as 3.0 only because this sheet has no text in the column.
        return values.str.strip_suffix(".0") if column.dtype.is_float() else values
    odd = column.filter((values.is_null() & column.is_not_null()) | values.is_infinite())
    if len(odd):
        raise PlacingsError(
            f"{column.name} is {odd[0]!r} in one row, and the league keeps numbers there. "
            "Give a number, or leave it empty."
        )
    return values.fill_nan(None)


def _players(log: MatchLog, times: pl.Series) -> pl.DataFrame:
    """Those who have a name or a country, each with the time of their last match."""
    absent = (pl.lit(None, pl.String).alias(name) for name in DISPLAY if name not in log.players)
    played = pl.DataFrame({"seat": log.player, "time": times[log.match_of_row()]})
    last = played.group_by("seat").agg(pl.col("time").max()).sort("seat")["time"]
    players = log.players.with_columns(last, *absent).select("player", "time", *DISPLAY)
    return players.drop_nulls("player").filter(pl.any_horizontal(pl.col(DISPLAY).is_not_null()))
