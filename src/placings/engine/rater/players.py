"""Who has which seat in a rater's pool. A player keeps theirs for good."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from placings.engine.rater.player_index import PlayerIndex
from placings.kernels import Ints
from placings.log.match_log import merge_players

_SEAT = " seat"  # names are trimmed, so no column of a log is called this


class Players:
    """A log's players are seated by a merge of sorted tables, and one match's by a hash index."""

    def __init__(self, table: pl.DataFrame) -> None:
        """`table` is a state's, whose players get the seats from 0 in its order."""
        self.seated = table.height
        self._table = table
        self._seats: Ints = np.arange(table.height, dtype=np.int32)  # beside the table
        self._unsorted: list[str] = []  # those with the last seats, who are not in the table yet
        self._index: PlayerIndex | None = None  # made when it is first needed

    def seat_table(self, players: pl.DataFrame) -> Ints:
        """The seats of a log's players. Each of the anonymous gets a new one."""
        if not self.seated:
            self._table, self._seats = players, np.arange(players.height, dtype=np.int32)
            seats = self._seats
        elif (rows := self._rows_of_known(players)) is not None:
            return self._seats[rows]
        else:
            table, old_seats = self.sorted()
            self._table, (old_rows, new_rows) = merge_players([table, players])
            self._seats = np.full(self._table.height, -1, np.int32)
            self._seats[old_rows] = old_seats
            self._seats[self._seats < 0] = np.arange(self.seated, self._table.height)
            seats = self._seats[new_rows]
        self.seated, self._index = self._table.height, None
        return seats

    def _rows_of_known(self, players: pl.DataFrame) -> Ints | None:
        """Their rows in the table, if they add nothing to it. A merge sorts the whole pool."""
        table, _ = self.sorted()
        known, ids = table["player"], players["player"]
        if players.width > 1 or ids.has_nulls() or known.has_nulls():
            return None
        rows = known.search_sorted(ids).clip(upper_bound=len(known) - 1)
        return rows.to_numpy() if known.gather(rows).equals(ids) else None

    def seat(self, names: Sequence[str], out: Ints) -> None:
        """Write the seats of one match's players to `out`. The anonymous are guests."""
        index = self._index or self.indexed()
        if not index.find(names, out):
            return
        if new := [
            name for name, seat in zip(names, out.tolist(), strict=True) if seat < 0 and name
        ]:
            self._unsorted += new
            self.seated += len(new)
            index.add(new)
            index.find(names, out)

    def find(self, names: Sequence[str]) -> Ints:
        """The seats of these players, with `GUEST` for one who has none."""
        seats = np.empty(len(names), np.int32)
        if names:
            self.indexed().find(names, seats)
        return seats

    def sorted(self) -> tuple[pl.DataFrame, Ints]:
        """All the players, as a state lists them, and the seat of each."""
        if self._unsorted:
            old = self._table.with_columns(pl.Series(_SEAT, self._seats))
            seats = np.arange(old.height, self.seated, dtype=np.int32)
            new = pl.DataFrame({"player": self._unsorted, _SEAT: seats}).sort("player")
            new = pl.concat([old.clear(), new], how="diagonal")
            named = old["player"].count()
            merged = pl.concat([old[:named].merge_sorted(new, "player"), old[named:]], rechunk=True)
            self._table, self._seats = merged.drop(_SEAT), merged[_SEAT].to_numpy()
            self._unsorted = []
        return self._table, self._seats

    @property
    def in_order(self) -> bool:
        """Whether the seats are in the order of the table, as they are after a first log."""
        return not self._unsorted and bool((self._seats[1:] > self._seats[:-1]).all())

    def anonymous_seats(self) -> Ints:
        return self._seats[self._table["player"].count() :]

    def by_seat(self) -> pl.Series:
        """The id of the player in each seat."""
        table, seats = self.sorted()
        return table["player"][np.argsort(seats)]

    def indexed(self) -> PlayerIndex:
        """The hash index, which is made if there is none."""
        if self._index is None:
            self._index = PlayerIndex(self.by_seat().fill_null("").to_list())
        return self._index
