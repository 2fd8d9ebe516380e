"""A `Match` as an entry of a league's results, and back. See docs/file-formats.md."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from placings.engine import Model
from placings.league.database.tables import Entry
from placings.league.ledger import DISPLAY, PENALTY, Ledger
from placings.log.cells import are_numbers, numbers
from placings.log.identity import key_of
from placings.log.match import FACTS, Match, for_each_member, match_of_rows
from placings.readers.posted import PostedReader

ENTERED = "entered"  # a key of an entry from the site's form: `by` whom, and `at` what time


def posted_reader(league: Ledger, model: Model) -> PostedReader:
    """One that knows the league's time zone and columns, and those that its system names."""
    labels = [column.name for column in model.offset_columns]
    return PostedReader(league.timezone, {*league.columns}, model.extra_columns, labels)


def entry_of(match: Match, model: Model, timezone: str) -> Entry:
    """With no `serial` yet, and without names and countries, which are no part of a result."""
    assert match.time
    rows: dict[str, Any] = {
        "player": [name or None for name in match.players],
        "rank": for_each_member("rank", match.ranks, match.sizes),
    }
    for name, values in match.columns.items():
        if name == "team" or (name not in DISPLAY and values.count(None) < len(values)):
            rows[name] = values
    if "penalty" in rows:  # which stays as a further column too, if the system names it
        rows[PENALTY] = rows["penalty"] if "penalty" in model.extra_columns else rows.pop("penalty")
    facts = {name: value for name in FACTS[2:] if (value := getattr(match, name)) is not None}
    if match.weight == 1:
        del facts["weight"]
    time = match.time.isoformat().replace("+00:00", "Z")
    return {"key": key_of(match, timezone), "match": match.id, "time": time, **facts, "rows": rows}


def new_columns(entry: Entry, known: Mapping[str, str]) -> dict[str, str]:
    """Its columns that a league lacks, or in which it has the first text, with their kinds.

    A kind is `number` or `text`. Once a column is text, its earlier numbers read as text too.
    """
    columns = {}
    for name, values in entry["rows"].items():
        if known.get(name) == "text":
            continue
        kind = "number" if are_numbers(values) else "text"
        if kind != known.get(name):
            columns[name] = kind
    return columns


def match_of(entry: Entry, names: Mapping[str, str]) -> Match:
    """In the order of a log, with its players under the `names` that they have now."""
    rows = entry["rows"]
    if names:
        rows = rows | {"player": [names.get(name, name) for name in rows["player"]]}
    return match_of_rows(rows, entry | {"time": datetime.fromisoformat(entry["time"])})


def for_rating(match: Match, model: Model, display: Mapping[str, Mapping[str, str]]) -> Match:
    """With the columns that the system reads as it needs them. Refuses a value that is unfit.

    `display` gives the players' names and countries, by column.
    """
    columns = dict(match.columns)
    for name in DISPLAY:
        if name in model.extra_columns:
            columns[name] = [display[name].get(player) for player in match.players]
    for name, bounds in model.bounds.items():
        if name in columns:  # which a league may keep as text, such as yes and no
            columns[name] = numbers(name, columns[name], *bounds)
    return match._replace(columns=columns)
