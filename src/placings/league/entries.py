"""A `Match` as an entry of a league's results, and back. See docs/reference/file-formats.md.

In an entry's `rows`, a null player is anonymous, and a null team is a solo. The handicap and komi
are Black's, and null for White. A key whose value is null may be absent.
"""

from collections.abc import Mapping
from datetime import datetime
from operator import itemgetter
from typing import Any

from placings.engine import Model
from placings.league.database.tables import Entry
from placings.league.ledger import DISPLAY, PENALTY, STORED_AS, Ledger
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


def as_posted(match: Match) -> dict[str, Any]:
    """A stored match in the shape of a post, with the teams in the order of their ranks."""
    facts = {name: getattr(match, name) for name in FACTS[2:] if getattr(match, name) is not None}
    of_teams = {"team": "team", "home": "home"} | {name: role for role, name in STORED_AS.items()}
    of_players = {name: name for name in match.columns if name not in of_teams}

    def values(row: int, columns: Mapping[str, str]) -> dict[str, Any]:
        cells = (
            (name, match.columns[column][row])
            for column, name in columns.items()
            if column in match.columns
        )
        return {name: whole_if_possible(cell) for name, cell in cells if cell is not None}

    teams = [
        {"rank": whole_if_possible(rank), **values(rows[0], of_teams)}
        | {
            "players": [
                {"player": match.players[row] or None, **values(row, of_players)} for row in rows
            ]
        }
        for rank, rows in sorted(zip(match.ranks, match.teams(), strict=True), key=itemgetter(0))
    ]
    return {"match": match.id, "time": match.time, **facts, "teams": teams}


def whole_if_possible(value: Any) -> Any:
    """A league stores 3 as 3.0, which a typed client would not take for a count."""
    return (
        int(value)
        if isinstance(value, float) and value.is_integer() and abs(value) < 2**53
        else value
    )
