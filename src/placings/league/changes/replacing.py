"""Correct one result, as the keeper does at the site."""

from collections.abc import Collection
from typing import Any

from placings.addresses import Address
from placings.engine import Model, model_of
from placings.errors import PlacingsError, some
from placings.league import index
from placings.league.checks import check_fit, check_matches, latest_time
from placings.league.database import Database, append
from placings.league.database.tables import Entry, compact_json
from placings.league.editing import editing
from placings.league.entries import ENTERED, entry_of, match_of, new_columns, posted_reader
from placings.league.ledger import USUAL, Ledger, record_changes
from placings.league.pauses import far_date
from placings.league.settings import system_of
from placings.league.stored_results import versions_of
from placings.log.differences import differences
from placings.log.identity import key_of
from placings.log.match import Match
from placings.log.moments import microseconds

_LISTED = 4  # differences that the record spells out


def replace_result(path: Address, serial: int, record: Entry, asked: Collection[str]) -> bool:
    """Store a new version of a match, and say whether it differs from the last.

    `record` is as the service takes it, but needs no id or time. What it does not tell stays as it
    was, such as the event or a player's kills, except in the columns that were `asked` for.
    """
    with editing(path) as database:
        league = Ledger.head(database)
        system, old = system_of(league, path), versions_of(database, [serial])[serial][-1]
        if serial in league.void:
            raise PlacingsError("This result is void. Count it again before you correct it.")
        new = _corrected(old, _entry(league, model_of(system), old, record), league, asked)
        before, after = (match_of(entry, league.former_names) for entry in (old, new))
        if _content(before) == _content(after):
            return False
        if after.time != before.time:
            _check_time(database, after)

        contradictions, additions, _ = differences(before, after, league.timezone)
        detail = some(contradictions + additions, _LISTED) or "its details"
        key, new["key"] = key_of(before, league.timezone), key_of(after, league.timezone)
        append(database, "results", [compact_json(new)])
        added = {"action": "add", "results": 1, "columns": new_columns(new, league.columns)}
        replaced = {"action": "replace", "serial": serial, "key": key, "detail": detail}
        record_changes(database, [added, replaced])

        with_its_id = index.near(database, [old["match"]])
        ledger = Ledger.read(database, [*with_its_id, league.length + 1])
        check_matches(ledger)
        check_fit(system, ledger.log())
        index.update(database, ledger, [serial])
    return True


def _entry(league: Ledger, model: Model, old: Entry, record: Entry) -> Entry:
    reader = posted_reader(league, model)
    match = reader.read({"match": old["match"], "time": old["time"]} | record, league.columns)
    return entry_of(match, model, league.timezone)


def _corrected(old: Entry, new: Entry, league: Ledger, asked: Collection[str]) -> Entry:
    """`new`, with what only `old` has. A player who takes another's place takes over their row."""
    written, players = old["rows"]["player"], new["rows"]["player"]
    were = [name and league.name_of(name) for name in written]
    row_of = {name: row for row, name in enumerate(were) if name in players and name}
    vacant = (row for row in range(len(were)) if row not in row_of.values())
    sources = [row_of[name] if name in row_of else next(vacant, None) for name in players]

    def carried(values: list[Any]) -> list[Any]:
        return [None if row is None else values[row] for row in sources]

    kept = {name: values for name, values in old["rows"].items() if values and name not in asked}
    rows = {name: carried(values) for name, values in kept.items()} | new["rows"]
    # Under the name that the sheet had, the match goes back to them if a merge is undone.
    rows["player"] = [written[row_of[name]] if name in row_of else name for name in players]
    teams = carried(old["rows"]["team"])
    pairs = set(zip(teams, rows["team"], strict=True))
    if len(pairs) == len(set(teams)) == len(set(rows["team"])) and None not in teams + rows["team"]:
        rows["team"] = teams  # the same teams, which keep their names
    return {name: value for name, value in (old | new).items() if name != ENTERED} | {"rows": rows}


def _content(match: Match) -> object:
    """All of a match but its teams' names, and the columns in which it has nothing."""
    usual = {name: {None, USUAL.get(name)} for name in match.columns}
    filled = {name: each for name, each in match.columns.items() if set(each) - usual[name]}
    return match.result(), match._replace(ranks=(), columns=filled | {"team": ()})


def _check_time(database: Database, match: Match) -> None:
    assert match.time
    if match.time > latest_time():
        raise PlacingsError("That time is still to come. Give the one at which it was played.")
    if fault := far_date(database, [microseconds(match.time)]):
        raise PlacingsError(f"{fault} Correct it.")
