"""What a running league keeps in memory: all of it follows from what is stored."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from placings.engine import Engine
from placings.engine.rater.timeline import Position, Timeline
from placings.engine.replay import Trace
from placings.engine.starting.lists import carried_over
from placings.errors import PlacingsError
from placings.league import index
from placings.league.database import Database, Stamp, entries
from placings.league.entries import for_rating, match_of, posted_reader
from placings.league.history.moves import FIGURES, MOVE, Recent, keys_of
from placings.league.index import END, START, Indexed
from placings.league.ledger import Ledger
from placings.league.running.display import Details, Display
from placings.league.states import Mark, States, details_rated_by, spacing
from placings.log import MatchLog
from placings.log.match import Match
from placings.log.moments import DAY
from placings.ratings.answers.ranking import default_threshold
from placings.ratings.contexts import Context
from placings.ratings.snapshot import Snapshot

# These are judgements. At 83 lobbies of 100 a second, which is ten million people playing, WINDOW
# is a minute of results and RECENT is two or three seconds.
WINDOW = 500_000  # rows that can be undone. A result from before them takes a replay from disk
RECENT = 20_000  # rows that can be undone from the start, at least
LAG = 10_000_000  # microseconds by which a result may be late without outdating a saved state
_SLACK = 1.25  # the window is cut back only when it has grown by this factor


class Memory:
    """The last saved state, replayed to the end."""

    def __init__(
        self,
        database: Database,
        ledger: Ledger,
        engine: Engine,
        *,
        save: bool = False,
        undoable_after: Position = START,
        traced: Collection[int] = (),
    ) -> None:
        """With `save`, states are saved on the way. `traces` gets those of the serials `traced`."""
        self.model, self.timezone = engine.model, ledger.timezone
        self.former_names, self.columns = ledger.former_names, ledger.columns
        self.ledger = ledger  # as it was loaded, and with no results
        self.stamp = Stamp.of(database)  # of the league that this is in step with
        self.display = Display(ledger)
        self.reader = posted_reader(ledger, self.model)
        self.traces: dict[int, Trace] = {}
        self._traced = traced
        # By context: the default matches for a rank, and the count of rows from which it is stale.
        self._thresholds: dict[frozenset[tuple[str, str]], tuple[int, int]] = {}

        # The matches that can be undone are rated one by one, and the earlier ones as logs.
        states = States(database, ledger, engine)
        mark = states.last()
        recent = _undoable(database, mark.position, undoable_after)
        stop = recent[0].position if recent else END
        watch = partial(self._watch, database) if traced else None
        mark = states.replay(mark, stop, save=save, watch=watch)
        self.rater = states.rater(mark)
        self.timeline = Timeline(self.rater, mark.position, (end for _, end in ledger.periods))
        last_day = recent[-1].time / DAY if recent else mark.state.day
        self._start = Snapshot(
            engine,
            mark.state,
            mark.state,
            timezone=self.timezone,
            tiers=ledger.tiers,
            rules=ledger.rules,
            carried=carried_over(ledger.for_start(database).initial, last_day),
        )
        self.matches, self._rows, self._saved_rows = (
            mark.state.matches,
            mark.rows,
            states.saved_rows(),
        )
        if recent:
            for match, trace in zip(recent, self.rate(self._read(database, recent)), strict=True):
                if match.serial in traced:
                    self.traces[match.serial] = trace

    @property
    def awaits_first_match(self) -> bool:
        """That match settles how starting ratings are converted, and their date."""
        return not self.ledger.length and bool(self.ledger.initial_changes)

    def read_changes(self, database: Database) -> None:
        """Take in the changes that have been stored since, none of which moves a rating."""
        self.ledger = replace(self.ledger, changes=Ledger.head(database).changes)
        self.columns = self.ledger.columns

    def rates_past_by(self, changed: Sequence[Details]) -> bool:
        """Whether these new names or countries make earlier matches rate otherwise."""
        if not (changed and details_rated_by(self._start.engine)):
            return False
        ids: list[str] = [each["player"] for each in changed]
        names = [self.former_names.get(name, name) for name in ids]
        return bool(self.rater.look_up(names)["matches"].any())

    def rate(self, matches: Sequence[tuple[Position, Match]]) -> list[Trace]:
        """Take in stored matches, which are in order, and after the timeline's start."""
        traces = self.timeline.insert(matches)
        self.matches += len(matches)
        self._rows += sum(len(trace.after) for trace in traces)
        if self.timeline.rows > _SLACK * WINDOW:
            self.timeline.forget(WINDOW)
        return traces

    def change_settings(self, ledger: Ledger) -> None:
        """Take in the last change of `ledger`: new settings, for what follows the timeline."""
        assert ledger.engine
        self.ledger, self.model = ledger, ledger.engine.model
        self.timeline.change_settings(self.model)
        self._start = replace(self._start, engine=ledger.engine)

    @property
    def is_due_to_save(self) -> bool:
        """Whether the last saved state that it knows of is far behind."""
        due = spacing(self.rater.players.seated) + min(self.timeline.rows, RECENT)
        return self._rows - self._saved_rows >= due

    def mark_to_save(self, saved_rows: int) -> Mark | None:
        """A state a little behind the last match, unless another service has just saved one."""
        self._saved_rows = saved_rows
        if not self.is_due_to_save:
            return None
        self._saved_rows = self._rows  # whatever comes of it, the next try is not soon
        position, following, state = self.timeline.state_before(LAG)
        return Mark(position, self._rows - following, state) if position != START else None

    def snapshot(self) -> Snapshot:
        """A copy of all the ratings, with the players' names and countries."""
        state = self.rater.state()
        ids = state.players.select("player")
        details = ids.join(self.display.table(), "player", "left", maintain_order="left")
        known = [column for column in details.drop("player") if column.count()]
        players = ids.with_columns(known).with_columns(state.players)
        return self._start.at(replace(state, players=players))

    def snapshot_of(self, names: Sequence[str], context: Context) -> Snapshot:
        """A copy of these players' ratings. One who is asked for by a former id goes by that."""
        asked: dict[str, str] = {}
        for name in names:
            other = asked.setdefault(self.former_names.get(name, name), name)
            if other != name:
                raise PlacingsError(
                    f"{other!r} and {name!r} were merged into one player. Name one."
                )
        snapshot = self._start.of_some(self.rater, asked, context)
        if all(now == name for now, name in asked.items()):
            return snapshot
        return replace(snapshot, state=snapshot.state.renamed(asked))

    def recent(self, names: Sequence[str]) -> Recent:
        """A copy of the moves that these players have made in the timeline."""
        seats, rated = self.rater.players.find(names), self.timeline.rated.all()
        played = int(self.rater.records(seats)["matches"].sum())
        theirs = rated[np.isin(rated["seat"], seats[seats >= 0])]
        by_seat = np.argsort(seats)
        moves = np.empty(len(theirs), MOVE)
        moves["key"] = keys_of(names)[by_seat[np.searchsorted(seats[by_seat], theirs["seat"])]]
        for name in "serial", *FIGURES:
            moves[name] = theirs[name]
        return Recent(self.stamp, self.timeline.start, moves, played)

    def snapshot_as_listed(self, names: Sequence[str], context: Context) -> Snapshot:
        """A copy of some players' ratings, with the rules by which the whole list ranks them."""
        snapshot = self.snapshot_of(names, context)
        if "min_matches" in snapshot.rules:
            return snapshot
        key = frozenset(snapshot.context.items())
        min_matches, stale_from = self._thresholds.get(key, (0, 0))
        if self._rows >= stale_from:
            whole = replace(self._start.at(self.rater.state()), context=snapshot.context)
            min_matches, holds_for = default_threshold(whole)
            self._thresholds[key] = min_matches, self._rows + holds_for
        return replace(snapshot, rules={**snapshot.rules, "min_matches": min_matches})

    def _read(self, database: Database, matches: Sequence[Indexed]) -> list[tuple[Position, Match]]:
        numbers = sorted(match.entry for match in matches)
        contents = dict(zip(numbers, entries(database, "results", numbers), strict=True))
        found = []
        for indexed in matches:
            match = match_of(json.loads(contents[indexed.entry]), self.former_names)
            found.append((indexed.position, for_rating(match, self.model, self.display.values)))
        return found

    def _watch(
        self, database: Database, matches: Sequence[Indexed], log: MatchLog, trace: Trace
    ) -> None:
        """Keep the traces that are wanted, with their rows in the order of the `Match`."""
        first_rows = log.row_start[log.team_start]
        for number, match in enumerate(matches):
            if match.serial in self._traced:
                rows = range(first_rows[number], first_rows[number + 1])
                names: pl.Series = log.players["player"][log.player[rows.start : rows.stop]]
                row_of = dict(zip(names, rows, strict=True))
                ((_, stored),) = self._read(database, [match])
                order = [row_of.get(name, rows.start) for name in stored.players]
                self.traces[match.serial] = trace.of_rows(order)


def _undoable(database: Database, saved: Position, wanted: Position) -> list[Indexed]:
    """The last matches since a saved state: all after `wanted`, or by default only the recent."""
    matches = index.latest(database, WINDOW, max(saved, wanted))
    if wanted != START:
        return matches
    first, rows = len(matches), 0
    for match in reversed(matches):
        rows += match.size
        if rows > RECENT and match.time <= matches[-1].time - LAG:
            break
        first -= 1
    return matches[first:]
