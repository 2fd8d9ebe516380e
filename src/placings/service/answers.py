"""Answers from the league's ratings. It is held only while what they need is copied."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl
from starlette.responses import Response

from placings.errors import collected_notes
from placings.log.names import player_id
from placings.ratings.contexts import Context
from placings.ratings.ratings import Ratings
from placings.ratings.rosters import ids_in
from placings.readers.values.text import trimmed
from placings.service.access import Access
from placings.service.bodies import Balance, Matchmake, Page, Players, Predict
from placings.spreadsheet import iso_times

_MOST_NOTES, _LONGEST_NOTE = 4, 400  # so that the header stays within what proxies take


def rows(table: pl.DataFrame, headers: Mapping[str, str] | None = None) -> Response:
    """As the command line writes them with `--format json`."""
    return Response(iso_times(table).write_json(), headers=headers, media_type="application/json")


def notes_header(notes: Sequence[str]) -> dict[str, str]:
    shortened = [words[:_LONGEST_NOTE] for words in notes[:_MOST_NOTES]]
    return {"Placings-Notes": json.dumps(shortened)} if notes else {}


class Answers:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._list: tuple[object, pl.DataFrame] = None, pl.DataFrame()  # the last one asked for

    def player(self, player: str, context: Context) -> Response | None:
        with self._access.league() as league:
            profiles = league.profiles([player], context)
        if (row := profiles.only()) is None:
            return None
        return Response(rows(pl.DataFrame([row])).body[1:-1], media_type="application/json")

    def ratings(self, asked: Players) -> Response:
        with self._access.league() as league:
            profiles = league.profiles(asked.players, asked.context)
        return rows(profiles.table())

    def leaderboard(self, page: Page) -> Response:
        filters, (made_for, table) = page.model_dump(exclude={"top", "offset"}), self._list
        with self._access.league() as league:
            wanted = league.refresh(), filters
            ratings = None if wanted == made_for else league.ratings()
        if ratings is not None:
            self._list = wanted, (table := ratings.table(**filters))
        return rows(table.slice(page.offset, page.top), {"X-Total-Count": str(table.height)})

    def predict(self, asked: Predict) -> Response:
        teams: Any = asked.teams
        with noting() as headers:
            ratings = self._ratings(ids_in(teams), asked.context)
            table = ratings.predict(
                teams, home=asked.home, handicap=asked.handicap, komi=asked.komi, top=asked.top
            )
        return rows(table, headers)

    def balance(self, asked: Balance) -> Response:
        players = [player_id(name) for name in asked.players]
        parties = [[player_id(name) for name in party] for party in asked.parties]
        with noting() as headers:
            ratings = self._ratings(players, asked.context)
            table = ratings.balance(players, asked.teams, parties=parties, seed=asked.seed)
        return rows(table, headers)

    def matchmake(self, asked: Matchmake) -> Response:
        queue = [row.cells() for row in asked.queue]
        players = trimmed(pl.Series([row["player"] for row in queue], dtype=pl.String)).drop_nulls()
        with noting() as headers:
            ratings = self._ratings(players, asked.context)
            table = ratings.matchmake(queue, **asked.model_dump(exclude={"queue", "context"}))
        return rows(table, headers)

    def _ratings(self, players: Iterable[object], context: Context) -> Ratings:
        names = [player_id(name) for name in players]
        with self._access.league() as league:
            return league.ratings_of(names, context)


@contextmanager
def noting() -> Iterator[dict[str, str]]:
    """A header for this thread's notes: they are for the caller, and would flood the log."""
    headers: dict[str, str] = {}
    with collected_notes() as said:
        yield headers
    headers |= notes_header(said)
