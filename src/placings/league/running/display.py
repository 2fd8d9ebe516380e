"""Players' names and countries, as `Ledger.display` has them, kept up to date match by match."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import polars as pl

from placings.league.ledger import DISPLAY, Ledger
from placings.log.match import Match
from placings.log.moments import microseconds

Details = Mapping[str, Any]  # `player`, and any of DISPLAY


class Display:
    """The latest value stands, but one that came with a merged name only fills a gap."""

    def __init__(self, ledger: Ledger) -> None:
        self.values: dict[str, dict[str, str]] = {column: {} for column in DISPLAY}  # by player
        self._former_names = ledger.former_names
        # For each value: whether it came with the player's own name, and when. The greater stands.
        self._claims: dict[tuple[str, str], tuple[bool, int]] = {}
        self._table: pl.DataFrame | None = None
        players = ledger.players.sort("time", maintain_order=True)
        players = players.unique(["player", *DISPLAY], keep="last", maintain_order=True)
        for details in players.with_columns(pl.col("time").dt.epoch("us").fill_null(0)).to_dicts():
            self._take(details, details["time"])

    def update(self, match: Match) -> list[Details]:
        """Take in those of one match. Returns the ones that change what is shown."""
        given = {column: match.columns[column] for column in DISPLAY if column in match.columns}
        if not given:
            return []
        assert match.time
        time, changed = microseconds(match.time), list[Details]()
        for row, player in enumerate(match.players):
            details = {"player": player} | {column: given[column][row] for column in given}
            if player and self._differs(details) and self._take(details, time):
                changed.append(details)
        return changed

    def take_stored(self, stored: Iterable[Details]) -> None:
        """Take in entries of the table `players` that another program has written."""
        for details in stored:
            time = details.get("time")
            self._take(details, microseconds(datetime.fromisoformat(time)) if time else 0)

    def of(self, player: str) -> dict[str, str]:
        """What is known of one player."""
        return {column: known[player] for column, known in self.values.items() if player in known}

    def table(self) -> pl.DataFrame:
        """`player name country`."""
        if self._table is None:
            players = list(set().union(*self.values.values()))
            columns = {column: [*map(known.get, players)] for column, known in self.values.items()}
            schema = dict.fromkeys(("player", *DISPLAY), pl.String)
            self._table = pl.DataFrame({"player": players, **columns}, schema)
        return self._table

    def _name_now(self, player: str) -> str:
        return self._former_names.get(player, player)

    def _differs(self, details: Details) -> bool:
        player = self._name_now(details["player"])
        return any(
            details.get(column) not in (None, known.get(player))
            for column, known in self.values.items()
        )

    def _take(self, details: Details, time: int) -> bool:
        player = self._name_now(details["player"])
        claim, taken = (player == details["player"], time), False
        for column, known in self.values.items():
            if details.get(column) and claim >= self._claims.get((column, player), claim):
                known[player] = details[column]
                self._claims[column, player] = claim
                self._table, taken = None, True
        return taken
