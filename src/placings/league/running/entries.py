"""What one entry of a league's results means: to the replay, and beside another."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from placings.engine import Engine
from placings.engine.replay import event_key
from placings.errors import PlacingsError
from placings.kernels import Floats, Ints, read_only
from placings.league.ledger import DISPLAY, OF_MATCH, PENALTY, USUAL, Ledger
from placings.league.running.cells import are_numbers, number
from placings.league.running.posted import Entry
from placings.log.moments import microseconds
from placings.log.places import places
from placings.log.runs import run_starts
from placings.ratings.live.timeline import Match
from placings.readers.diagnostics import quoted

_LAST = "\U0010ffff"  # the anonymous come after all others


class Entries:
    """For one league as it is now. This is `Ledger.log` for one match, without the tables."""

    def __init__(self, ledger: Ledger, engine: Engine) -> None:
        self._engine, self._zone = engine, ZoneInfo(ledger.timezone)
        self._statistics, self._columns = engine.statistics, engine.offset_columns
        self._uses = engine.system.uses
        self.names = ledger.former_names

    def players(self, entry: Entry) -> list[str | None]:
        """As they are called now."""
        written = entry["rows"]["player"]
        return [self.names.get(name, name) for name in written] if self.names else written

    def check(self, entry: Entry) -> None:
        named = list(filter(None, self.players(entry)))
        if len(set(named)) < len(named):
            twice = Counter(named).most_common(1)[0][0]
            merged = ", under this or a former name" * (twice in self.names.values())
            raise PlacingsError(
                f"{quoted(twice)} is in the match twice{merged}. Name each player once."
            )

    def match(self, entry: Entry, display: Mapping[str, Mapping[str, Any]]) -> Match:
        """`display` gives players' names and countries, by column."""
        rows, players = entry["rows"], self.players(entry)
        teams = _teams(rows["team"], players)
        order = list(chain.from_iterable(teams))
        in_order, of_teams = itemgetter(*order), itemgetter(*map(itemgetter(0), teams))

        def column(name: str) -> Sequence[Any] | None:
            if name in DISPLAY:
                return list(map(display[name].get, in_order(players)))
            if name == "team":
                return [rows["team"][row] or players[row] for row in order]
            if name in rows:
                return tuple(in_order(rows[name]))
            return [entry[name]] * len(order) if name in OF_MATCH and entry.get(name) else None

        results = np.full((len(order), len(self._statistics)), math.nan)
        for at, name in enumerate(self._statistics):
            if values := column(name):
                results[:, at] = (
                    values if are_numbers(values) else [number(name, v) for v in values]
                )
        names = in_order([name or "" for name in players] if None in players else players)
        labels = [list(map(c.label, column(c.name) or [None] * len(order))) for c in self._columns]
        if labels and self._columns[-1].kind == "bots":
            names = ["" if bot else name for name, bot in zip(names, labels[-1], strict=True)]
        sizes, team_start, row_start, home = _shape(tuple(map(len, teams)))
        rank = read_only(of_teams(rows["rank"]), np.float64)
        finish, place = _, logged = places(team_start, rank)
        if (rated := self._engine.ranks(rank, row_start, results)) is not rank:
            finish, place = places(team_start, read_only(rated, np.float64))
        if "home" in self._uses and "home" in rows:
            home = np.array([side or 0 for side in of_teams(rows["home"])], float)
        time = datetime.fromisoformat(entry["time"])
        if "event" in self._uses and entry.get("event"):
            event = event_key(entry["event"])
        else:
            event = (time.astimezone(self._zone).date() - date(1970, 1, 1)).days
        weight = float(_value("weight", entry.get("weight") if "weight" in self._uses else None))
        position = microseconds(time), entry["serial"]
        return Match(
            position,
            event,
            weight,
            sizes,
            finish,
            place,
            home,
            results,
            logged,
            order,
            names,
            labels,
        )

    def difference(self, stored: Entry, posted: Entry, timed: bool) -> str | None:
        """The first thing in which two versions of a match differ. Team names play no part."""
        times = [datetime.fromisoformat(entry["time"]) for entry in (stored, posted)]
        if timed and times[0] != times[1]:
            return "another time"
        for name in OF_MATCH:
            one, other = (_value(name, entry.get(name)) for entry in (stored, posted))
            if name != "time" and one != other:
                return f"another {name}"
        names = dict.fromkeys(["rank", *posted["rows"], *stored["rows"]])
        further = [name for name in names if name not in ("team", "player")]
        for size in range(len(further) + 1):
            if self._content(stored, further[:size]) != self._content(posted, further[:size]):
                return f"other values of {further[size - 1].strip()}" if size else "other teams"
        return None

    def _content(self, entry: Entry, names: list[str]) -> Counter[Any]:
        rows, players = entry["rows"], self.players(entry)
        columns = [[_value(n, v) for v in rows.get(n) or [None] * len(players)] for n in names]
        cells = list(zip(players, *columns, strict=True))
        teams = _teams(rows["team"], players)
        return Counter(frozenset(Counter(cells[row] for row in team).items()) for team in teams)


@lru_cache(64)
def _shape(sizes: tuple[int, ...]) -> tuple[Ints, Ints, Ints, Floats]:
    """The sizes, where the match's teams and their rows start, and no team at home."""
    counts = np.array(sizes)
    return counts, read_only((0, len(sizes)), np.int64), run_starts(counts), np.zeros(len(sizes))


def _value(name: str, value: Any) -> Any:
    return USUAL.get("penalty" if name == PENALTY else name) if value is None else value


def _teams(teams: list[str | None], players: list[str | None]) -> list[list[int]]:
    """The rows of each team, in the order of a log."""
    keys: Any = players
    if None in players:
        keys = [player or _LAST + (team or "") for player, team in zip(players, teams, strict=True)]
    rows = defaultdict(list)
    for row in sorted(range(len(players)), key=keys.__getitem__):
        rows[teams[row] or row].append(row)
    return list(rows.values())
