"""Keep forgotten people out of the sheets, posts and starting ratings that still name them.

A match from before an erasure is changed as the stored ones were, and only then compared with them.
In a later match the id is free, and its player is a newcomer.
"""

import json
from collections.abc import Collection, Mapping
from datetime import datetime

import polars as pl

from placings.errors import PlacingsError, count, some
from placings.jobs import run_jobs
from placings.league import index
from placings.league.database import Database, entries
from placings.league.database.tables import Entry
from placings.league.forgetting.erasure import (
    FACTS,
    Erasure,
    Erasures,
    cells,
    erasures_of,
    with_cells,
)
from placings.league.forgetting.mentions import Mentions
from placings.league.forgetting.stored import first_times
from placings.league.ledger import ENTRY, Ledger
from placings.league.sheets.sheet import Sheet
from placings.log.identity import made_up_parts
from placings.log.names import is_listed, is_pseudonym

# Digests that take about a third of a second, which is a judgement of what nobody minds. With more
# ids than that, it pays to read which of them the league has; and a mere note does without them.
_FEW = 1_000
_LISTED = 4  # players that a note spells out


def sheet_without_forgotten(database: Database, ledger: Ledger, sheet: Sheet) -> Sheet:
    """`sheet` as it would be stored had it been added before the league's erasures."""
    erasures = erasures_of(ledger)
    if not erasures.each:
        return sheet
    time = pl.col("time")
    results = sheet.results.filter(time.is_null() | (time <= erasures.each[-1].last_time))
    rows = sheet.rows.join(results.select(ENTRY, "time"), on=ENTRY, maintain_order="left")
    ids = _forgotten_ids(database, erasures, rows.select("player", "time"))
    touched = {*rows.filter(pl.col("player").is_in(ids))[ENTRY]}
    for table in results.select(ENTRY, *FACTS), rows.drop("time", "player"):
        touched |= _with_erased_texts(erasures, table)
    if not touched:
        return sheet

    is_touched = pl.col(ENTRY).is_in(touched)
    lists = sheet.rows.filter(is_touched).group_by(ENTRY).agg(pl.all())
    lists = lists.select(ENTRY, rows=pl.struct(pl.exclude(ENTRY)))
    matches = sheet.results.join(lists, on=ENTRY)
    names = dict(sheet.players.select("player", "name").drop_nulls().rows())
    new = [_erased(erasures, entry, entry["time"], ids, names) for entry in matches.to_dicts()]
    matches = pl.DataFrame(new, matches.schema)
    new_rows = matches.select(ENTRY, "rows").unnest("rows").explode(sheet.columns)

    def with_those(table: pl.DataFrame, those: pl.DataFrame) -> pl.DataFrame:
        both = pl.concat([table.filter(~is_touched), those.select(table.columns)])
        return both.sort(ENTRY, maintain_order=True)

    rows = with_those(sheet.rows, new_rows)
    players = sheet.players.join(rows, on="player", how="semi", maintain_order="left")
    return Sheet(with_those(sheet.results, matches), rows, players)


def post_without_forgotten(
    database: Database,
    erasures: Erasures,
    entry: Entry,
    time: datetime | None,
    names: Mapping[str, str],
) -> Entry:
    """The same for a posted match, with its players' `names`.

    A post that gave no `time` is of now, unless the league has a match with its id.
    """
    players = [player for player in entry["rows"]["player"] if player]
    if time is None:
        time = _stored_time(database, entry["match"])
    if time is not None:
        return _erased(erasures, entry, time, players, names) if erasures.cover(time) else entry
    had_such_ids = (erasure.may_have_erased("match", entry["match"]) for erasure in erasures.each)
    if made_up_parts(entry["match"]) or any(had_such_ids):
        erased = _erased(erasures, entry, None, players, names)
        if index.with_id(database, erased["match"]):
            return erased
    return entry


def ratings_without_forgotten(
    ledger: Ledger, table: pl.DataFrame
) -> tuple[pl.DataFrame, list[str]]:
    """Starting ratings without the rows of forgotten ids, and a note on those."""
    erasures = erasures_of(ledger)
    forgotten = sorted(_forgotten_among(erasures, table["player"].to_list()))
    if not forgotten:
        return table, []
    listed = some([repr(player) for player in forgotten], _LISTED)
    cure = "To give a starting rating to somebody of that name, use another id."
    if len(forgotten) == table.height:
        raise PlacingsError(f"All who are listed and yet to play were forgotten: {listed}. {cure}")
    kept = table.filter(~pl.col("player").is_in(forgotten))
    return kept, [f"Left out, as they were forgotten: {listed}. {cure}"]


def notes_on_forgotten(ledger: Ledger, sheet: Sheet, newcomers: pl.Series) -> list[str]:
    """On the matches that are stored of a sheet, and the players who are new to the league."""
    erasures, notes = erasures_of(ledger), []
    hidden = sheet.rows.drop_nulls("player").filter(~is_listed(pl.col("player")))
    if hidden.height:
        pseudonyms = some([repr(name) for name in hidden["player"].unique().sort()], _LISTED)
        notes.append(
            f"A forgotten player is in {count(hidden[ENTRY].n_unique(), 'match')} of those stored, "
            f"and stays under the pseudonym {pseudonyms}. If somebody else played, give them "
            "another id, and add the sheet with --replace."
        )
    if len(newcomers) <= _FEW:
        back = [repr(name) for name in newcomers.sort() if erasures.pseudonym_of(name)]
        if back:
            notes.append(
                f"A forgotten id has played again since, and starts as a newcomer: "
                f"{some(back, _LISTED)}. If the name is not to be kept, forget it again."
            )
    return notes


def _stored_time(database: Database, match: str) -> datetime | None:
    """Of the first version with this id in a league that is served, whose matches have times."""
    if not (numbers := index.with_id(database, match)):
        return None
    (content,) = entries(database, "results", numbers[:1])
    return datetime.fromisoformat(json.loads(content)["time"])


def _forgotten_ids(database: Database, erasures: Erasures, seats: pl.DataFrame) -> set[str]:
    """Those among `player time` that somebody had who was forgotten."""
    seats = seats.drop_nulls("player").group_by("player").agg(pl.col("time").min())
    if seats.height > _FEW:
        # An id that the league has from before an erasure is not one that went in that erasure.
        last_times = pl.Series([erasure.last_time for erasure in erasures.each])

        def erasures_before(table: pl.DataFrame, name: str) -> pl.DataFrame:
            times = table["time"].fill_null(last_times[0])
            return table.select("player", last_times.search_sorted(times, "left").alias(name))

        stored = erasures_before(first_times(database), "stored")
        seats = erasures_before(seats, "here").join(stored, on="player", how="left")
        seats = seats.filter(pl.col("stored").is_null() | (pl.col("here") < pl.col("stored")))
    return _forgotten_among(erasures, seats["player"].to_list())


def _forgotten_among(erasures: Erasures, ids: list[str]) -> set[str]:
    steps = [ids[start : start + _FEW] for start in range(0, len(ids), _FEW)]
    found = run_jobs(lambda some: [*filter(erasures.pseudonym_of, some)], steps, "Checking ids")
    return set().union(*found)


def _with_erased_texts(erasures: Erasures, table: pl.DataFrame) -> set[int]:
    """The entries that have a text which was replaced in everybody's matches."""
    found: set[int] = set()
    for erasure in erasures.each:
        for column in erasure.everywhere.keys() & table.select(pl.col(pl.String)).columns:
            texts = table[column].drop_nulls().unique()
            likely = (text for text in texts if erasure.may_have_erased(column, text))
            erased = [
                text for text in likely if erasures.digest(text) in erasure.everywhere[column]
            ]
            found.update(table.filter(pl.col(column).is_in(erased))[ENTRY])
    return found


def _erased(
    erasures: Erasures,
    entry: Entry,
    time: datetime | None,
    suspects: Collection[str],
    names: Mapping[str, str],
) -> Entry:
    """After each erasure since `time` in turn. Only `suspects` and pseudonyms may be forgotten."""

    def by_digest(entry: Entry) -> dict[str, str]:
        players = filter(None, entry["rows"]["player"])
        return {erasures.digest(p): p for p in players if p in suspects or is_pseudonym(p)}

    players = by_digest(entry)
    for erasure in erasures.each:
        ids = {players[digest] for digest in erasure.ids if digest in players}
        if erasure.covers(time) and (ids or erasure.everywhere):
            if ids:
                entry = _without_new_mentions(erasures, erasure, entry, ids, names)
            entry = erasure.applied(entry, ids, erasures.digest)
            players = by_digest(entry) if ids else players
    return entry


def _without_new_mentions(
    erasures: Erasures, erasure: Erasure, entry: Entry, ids: set[str], names: Mapping[str, str]
) -> Entry:
    """Erase what the person is called here from the texts that the league had never seen."""

    def with_names(players: Collection[str]) -> list[str]:
        return [*players, *(names[player] for player in players if player in names)]

    others = {player for player in entry["rows"]["player"] if player and player not in ids}
    mentions, new = Mentions(with_names(ids), with_names(others)), {}
    for cell in cells(entry):
        if isinstance(cell.value, str) and mentions.may_be_in(cell.value):
            seen = (erasure.everywhere, erasure.in_their_matches)
            if not any(erasures.digest(cell.value) in each.get(cell.column, ()) for each in seen):
                new[cell] = mentions.erased(cell.value, erasure.pseudonym, in_their_match=True)
    return with_cells(entry, new)
