"""Lay out a log, or one `Match`, as a batch for the walk."""

import hashlib
import math
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
import polars as pl

from placings.engine.columns import numbers, statistics_of
from placings.engine.model import Model
from placings.engine.offsets import people_in
from placings.engine.rater.offset_table import OffsetTable
from placings.engine.rater.players import Players
from placings.engine.replay import NO_LINKS, Batch, Columns
from placings.engine.state import State
from placings.kernels import Floats, Ints, bound, read_only
from placings.log import MatchLog
from placings.log.handicaps import advantages, has_terms, stones_of
from placings.log.match import Match
from placings.log.match_log import column_of
from placings.log.moments import local_day, local_days
from placings.log.places import fill_places, places
from placings.log.runs import run_starts


class Seating:
    """Gives each new player a seat and each new offset an entry, as matches bring them."""

    def __init__(self, model: Model, state: State, timezone: str) -> None:
        self.players = Players(state.players)
        self.offsets = OffsetTable(state.offsets, model.offset_columns)
        self._model, self._timezone = model, timezone
        self._by_event = "event" in model.system.uses
        self._last_room: Batch | None = None
        self._last_sizes: Sequence[int] = ()

    def of_log(self, log: MatchLog, days: Floats) -> Batch:
        """The matches of `log`, as played on `days`."""
        model, uses = self._model, self._model.system.uses
        first_log = not self.players.seated
        seats = self.players.seat_table(log.players)
        statistics = statistics_of(log, model.statistics)
        finish, place = log.finish, log.place
        if model.quit_column and column_of(log, model.quit_column) is not None:
            ranks = _with_quitters_last(log.place, log.row_start, numbers(log, model.quit_column))
            finish, place = places(log.team_start, read_only(ranks, np.float64))
        home, stones = advantages(log.teams if "stones" in uses else log.teams.select("^home$"))
        columns = Columns.of(
            team_start=log.team_start,
            row_start=log.row_start,
            seat=log.player if first_log else seats[log.player],
            day=days,
            event=self._events_of(log, days),
            finish=finish,
            place=place,
            weight=log.matches["weight"] if "weight" in uses and "weight" in log.matches else [],
            home=home if "home" in uses else [],
            stones=stones,
        )
        links = self.offsets.link_log(log) if model.offset_columns else NO_LINKS
        return Batch(columns, log.largest, log.place, links, log, statistics=statistics)

    def blank(self, teams: int, rows: int, detailed: bool) -> Batch:
        """Room for one match. Unless it is `detailed`, it has only players, ranks and a time."""
        model, uses = self._model, self._model.system.uses
        columns = Columns(
            team_start=np.array([0, teams], np.int64),
            row_start=np.zeros(teams + 1, np.int64),
            seat=np.zeros(rows, np.int32),
            day=np.zeros(1),
            event=np.zeros(1, np.int64),
            finish=np.zeros(teams, np.int32),
            place=np.zeros(teams),
            weight=np.ones(1 if detailed and "weight" in uses else 0),
            home=np.zeros(teams if detailed and "home" in uses else 0),
            stones=np.zeros(teams if detailed and "stones" in uses else 0),
            results=np.zeros((rows if detailed else 0, len(model.statistics))),
        )
        links = NO_LINKS
        if model.offset_columns:
            links = np.full((rows, len(model.offset_columns)), -1, np.int32)
        logged_place = np.zeros(teams) if detailed and model.quit_column else columns.place
        return Batch(columns, (teams, rows), logged_place, links)

    def fill(self, batch: Batch, match: Match, day: float, detailed: bool) -> Sequence[str]:
        """Write `match` into room from `blank`. Returns its players, with bots nameless."""
        columns, names = batch.columns, match.players
        # Most games have one shape of match, whose room then has its teams' starts already.
        if batch is not self._last_room or match.sizes != self._last_sizes:
            columns.row_start[1:] = list(accumulate(match.sizes))
            self._last_room, self._last_sizes = batch, match.sizes
        columns.day[0] = day
        if self._by_event and match.event:
            columns.event[0] = text_key(match.event)
        else:
            columns.event[0] = local_day(day, self._timezone)
        ranks = np.array(match.ranks, np.float64)
        self._fill_places(columns.team_start, ranks, columns.finish, batch.logged_place)
        if detailed:
            names = self._fill_details(batch, match)
        self.players.seat(names, columns.seat)
        return names

    def _fill_details(self, batch: Batch, match: Match) -> Sequence[str]:
        model, columns, names = self._model, batch.columns, match.players
        columns.weight[:] = match.weight
        if len(columns.home):
            sides = match.column("home")
            columns.home[:] = [sides[row] or 0 for row in columns.row_start[:-1]] if sides else 0
        if len(columns.stones) and has_terms(match):
            columns.home[:], columns.stones[:] = 0, stones_of(match)
        else:
            columns.stones[:] = 0
        for number, name in enumerate(model.statistics):
            columns.results[:, number] = match.column(name) or math.nan
        if model.quit_column:
            left = columns.results[:, model.statistics.index(model.quit_column)]
            ranks = _with_quitters_last(batch.logged_place, columns.row_start, left)
            self._fill_places(columns.team_start, ranks, columns.finish, columns.place)
        if model.offset_columns:
            names, unknown = people_in(match, model.offset_columns), [None] * len(names)
            labels = [
                each.labels(match.column(each.name) or unknown) for each in model.offset_columns
            ]
            self.offsets.link(names, labels, batch.links)
        return names

    @cached_property
    def _fill_places(self) -> Any:
        like = Columns()
        return bound(fill_places, like.team_start, like.place, np.zeros(0, np.int32), np.zeros(0))

    def _events_of(self, log: MatchLog, days: Floats) -> Ints:
        """For each match, the key of its event; or else its day, in the log's time zone."""
        events = local_days(days, log.timezone if log.timed else "UTC").astype(np.int64)
        if not self._by_event or "event" not in log.matches or not log.matches["event"].count():
            return events
        names = log.matches["event"]
        keys = {name: text_key(name) for name in names.drop_nulls().unique()}
        keyed = names.replace_strict(keys, return_dtype=pl.Int64)
        return keyed.fill_null(pl.Series(events)).to_numpy()


def _with_quitters_last(place: Floats, row_start: Ints, left: Floats) -> Floats:
    """Ranks in which every team whose rows have all `left` comes after all others."""
    left_whole = np.logical_and.reduceat(np.abs(left) > 0, row_start[:-1])
    return np.where(left_whole, place.max() + 1, place)


def text_key(text: str) -> int:
    """A number for a text, such as an event's name, which is the same in every log and process."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def joined(batches: Sequence[Batch]) -> Batch:
    """One batch from several that each hold one `detailed` match."""
    if len(batches) == 1:
        return batches[0]
    columns, largest, logged_place, links, *_ = zip(*batches, strict=True)
    parts = Columns._make(zip(*columns, strict=True))
    teams, rows = np.array(largest).T
    first_rows = run_starts(rows)
    row_start = np.concatenate([(0,), *(starts[1:] for starts in parts.row_start)])
    row_start[1:] += np.repeat(first_rows[:-1], teams)
    rest: list[Any] = [np.concatenate(arrays) for arrays in parts[2:]]
    return Batch(
        Columns(run_starts(teams), row_start, *rest),
        (int(teams.max()), int(rows.max())),
        np.concatenate(logged_place),
        NO_LINKS if links[0] is NO_LINKS else np.concatenate(links),
    )
