"""A player's matches, and one match with its moves, for a league that is served."""

import json
import math
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np

from placings.addresses import Address
from placings.errors import PlacingsError, quoted, some
from placings.kernels import Records
from placings.league import index
from placings.league.database import Database, Stamp, entries, length, transaction
from placings.league.entries import as_posted, whole_if_possible
from placings.league.history import stored
from placings.league.history.moves import FIGURES, Recent, keys_of
from placings.league.index import START, Position
from placings.league.ledger import Ledger
from placings.league.stored_results import StoredResult, stored_results
from placings.log.match import Match, for_each_member
from placings.log.moments import microseconds
from placings.log.names import is_pseudonym

Row = dict[str, Any]
Found = TypeVar("Found")


class NotStoredError(Exception):
    """The stored history has to be extended `until` a position first, which may take long."""

    def __init__(self, until: Position) -> None:
        self.until = until


class Pages:
    """It reads the league for itself, so the running league is held only for `recent`.

    Its methods raise `NotStoredError`.
    """

    def __init__(self, path: Address, recent: Callable[[Sequence[str]], Recent]) -> None:
        self._path, self._recent = path, recent

    def of_player(self, player: str, offset: int, top: int) -> tuple[list[Row], int]:
        """Some of a player's matches, the newest first, and how many they have.

        `player` is the id that they have now.
        """
        wanted, key = offset + top, int(keys_of([player])[0])

        def is_enough(recent: Recent) -> bool:
            return len(recent.moves) >= min(wanted, recent.played)

        def read(database: Database, recent: Recent, covered: Position) -> tuple[list[Row], int]:
            moves = recent.moves
            for earlier in stored.of_player(database, key, covered):
                # The table may reach past the start of memory, and even past its end.
                serials = earlier["serial"]
                is_new = np.isin(serials, recent.moves["serial"]) | (serials > recent.stamp.results)
                moves = np.concatenate([earlier[~is_new], moves])
                if len(moves) >= min(wanted, recent.played):
                    break
            return _rows_of(database, player, moves[::-1][offset:wanted]), recent.played

        return self._read([player], is_enough, read)

    def of_match(self, name: str) -> Row | None:
        """The match with this id or key, with the fields of a post and its players' moves."""
        while True:
            with transaction(self._path) as database:
                stamp, result = Stamp.of(database), _named(database, name)
            if result is None:
                return None
            moves = [] if result.is_void else self._moves_in(result, stamp)
            if moves is not None:
                return as_posted(result.match) | {"void": result.is_void, "players": moves}

    def _moves_in(self, result: StoredResult, stamp: Stamp) -> list[Row] | None:
        """None if the match may have been corrected or renamed since `stamp`."""
        match = result.match
        assert match.time
        position = microseconds(match.time), result.serial
        by_rank = sorted(_ranks_in(match).items(), key=itemgetter(1))
        players = [name for name, _ in by_rank if name and not is_pseudonym(name)]
        keys = keys_of(players)

        def read(database: Database, recent: Recent, _: Position) -> list[Row] | None:
            is_corrected = length(database, "changes") > stamp.changes
            if is_corrected and index.first_changed(database, stamp) <= position:
                return None
            if position > recent.start:
                moves = recent.moves[recent.moves["serial"] == result.serial]
            else:
                moves = stored.of_match(database, position, keys)
            by_key = dict(zip(moves["key"].tolist(), moves, strict=True))
            return [
                {"player": name, **_figures(by_key[key])}
                for name, key in zip(players, keys.tolist(), strict=True)
                if key in by_key  # which a bot is not
            ]

        return self._read(players, lambda recent: position > recent.start, read)

    def _read(
        self,
        players: Sequence[str],
        is_in_memory: Callable[[Recent], bool],
        read: Callable[[Database, Recent, Position], Found],
    ) -> Found:
        """Call `read` once the stored history, if it is needed, joins on to what memory has.

        It is told up to where that history is to be used.
        """
        while True:
            recent = self._recent(players)
            with transaction(self._path) as database:
                changed_from = index.first_changed(database, recent.stamp)
                if changed_from == START:
                    continue
                if is_in_memory(recent):
                    return read(database, recent, START)
                if changed_from <= recent.start:
                    continue
                if (covered := stored.covered(database)) >= recent.start:
                    return read(database, recent, covered)
            raise NotStoredError(recent.start)


def _named(database: Database, name: str) -> StoredResult | None:
    versions = entries(database, "results", sorted(index.named(database, name)))
    serials = sorted({json.loads(content)["serial"] for content in versions})
    results = stored_results(database, Ledger.head(database), serials)
    found = [each for each in results if each.key == name]
    found = found or [each for each in results if each.match.id == name]
    if len(found) > 1:
        raise PlacingsError(
            f"{len(found):,} matches have the id {quoted(name)}. "
            f"Name one of {some([quoted(each.key) for each in found])}."
        )
    return found[0] if found else None


def _rows_of(database: Database, player: str, moves: Records) -> list[Row]:
    results = stored_results(database, Ledger.head(database), moves["serial"].tolist())
    shared = index.shared_ids(database, {str(result.match.id) for result in results})
    rows = []
    for result, move in zip(results, moves, strict=True):
        match = result.match
        rows.append(
            {
                "match": result.key if match.id in shared else match.id,
                "time": match.time,
                "place": whole_if_possible(_ranks_in(match).get(player)),
                "teams": len(match.sizes),
                **_figures(move),
            }
        )
    return rows


def _ranks_in(match: Match) -> dict[str, float]:
    """Each player's team's."""
    return dict(zip(match.players, for_each_member("rank", match.ranks, match.sizes), strict=True))


def _figures(move: Any) -> Row:
    change, rating, variance = (float(move[name]) for name in FIGURES)
    figures = {"change": change, "rating": rating, "deviation": math.sqrt(variance)}
    return {name: value if math.isfinite(value) else None for name, value in figures.items()}
