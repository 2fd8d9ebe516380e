"""Saved states: the ratings after some of a league's matches, from which a replay can go on."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from placings.engine import Engine
from placings.engine.offsets import with_bots_anonymous
from placings.engine.rater import Rater
from placings.engine.replay import Step, Trace
from placings.engine.settings import learned_by_itself, with_values
from placings.engine.starting.lists import start_for, start_of
from placings.engine.state import State
from placings.errors import note, without_notes
from placings.kernels.cache import code_of
from placings.league import index
from placings.league.database import Database, insert
from placings.league.index import END, START, Indexed, Position
from placings.league.ledger import DISPLAY, Ledger
from placings.log import MatchLog
from placings.log.moments import DAY
from placings.ratings.saved import state_from_bytes, state_to_bytes

# Both are judgements. Replaying SPACING rows takes about as long as starting the program does.
SPACING = 100_000  # rows between the saved states of a small pool
_SMALL_POOL = 50_000  # players; a larger pool takes longer to save, and so is saved less often
_SHORTEST = 5  # the last state may follow the one before after this part of SPACING
_STAMP_DIGITS = 32  # 128 bits, so that two stamps are never equal by chance

Watcher = Callable[[Sequence[Indexed], MatchLog, Trace], None]  # of each stretch that is replayed


class Mark(NamedTuple):
    """The state after the match at `position`, and before any later soft reset."""

    position: Position
    rows: int  # in the matches up to there
    state: State


class _Saved(NamedTuple):
    """A row of the table `states`, without its content."""

    position: Position
    rows: int
    stamp: str  # which no other has


class States:
    """Of one league, with an online system, inside one transaction."""

    def __init__(self, database: Database, ledger: Ledger, engine: Engine) -> None:
        self._database, self._engine = database, engine
        self._ledger = replace(ledger, lists={})  # which no stretch of a replay needs
        self._damaged: set[str] = set()
        rated_by = details_rated_by(engine)
        details = ledger.display().select("player", *rated_by).write_csv() if rated_by else ""
        kind = type(engine.system)
        facts = (
            [change["list"] for change in ledger.initial_changes],
            ledger.timezone,
            ledger.merges,
            bool(ledger.tiers),
            details,
        )
        self._facts = hashlib.sha256(_code_for(kind.expect, kind.update) + repr(facts).encode())

    def last(self, before: Position = END) -> Mark:
        """The last sound state `before` a position, or else the one before any match."""
        for saved in reversed([each for each in self._sound() if each.position < before]):
            query = "SELECT content FROM states WHERE stamp = ?"
            content = self._database.run(query, saved.stamp)[0][0]
            if (state := state_from_bytes(content, self._engine)) is not None:
                return Mark(saved.position, saved.rows, state)
            note(
                "A saved state is damaged, so its ratings are replayed from the results. "
                "`league rebuild` checks the rest of the league."
            )
            self._damaged.add(saved.stamp)
        return Mark(START, 0, start_in(self._database, self._ledger))

    def replay(
        self, mark: Mark, stop: Position = END, *, save: bool = True, watch: Watcher | None = None
    ) -> Mark:
        """Go on from `mark` up to `stop`, a stretch at a time, and save states on the way."""
        saved_rows = self.saved_rows()
        while later := self.next_mark(mark, stop, watch):
            mark = later
            if save and mark.rows - saved_rows >= SPACING // _SHORTEST:
                self.save(mark)
                saved_rows = mark.rows
        return mark

    def next_mark(self, mark: Mark, stop: Position, watch: Watcher | None) -> Mark | None:
        """After one stretch of the matches between `mark` and `stop`; None if there are none."""
        stretch = spacing(len(mark.state.pool))
        matches = index.following(self._database, mark.position, stop, stretch)
        return self._after(mark, matches, watch) if matches else None

    def catch_up(self) -> None:
        """Save the states that a change has outdated, so that a reader finds one near the end."""
        if self.lag_by(SPACING // _SHORTEST):
            self.replay(self.last())

    def lag_by(self, rows: int) -> bool:
        """Whether that many rows, or more, follow the last saved state."""
        following = index.following(self._database, self.last_position(), END, rows)
        return sum(match.size for match in following) >= rows

    def last_position(self) -> Position:
        return max((saved.position for saved in self._sound()), default=START)

    def finished(self, mark: Mark) -> State:
        """The state of a mark at the last match, after the soft resets that came since."""
        return self.rater(mark).finish()

    def rater(self, mark: Mark) -> Rater:
        """One that goes on from `mark`, with the league's soft resets and earlier settings."""
        ledger = self._ledger
        earlier = ledger.schedule.earlier if ledger.schedule else ()
        return Rater(self._engine.model, mark.state, ledger.timezone, ledger.resets, earlier)

    def rates_like(self, earlier: Ledger, position: Position) -> bool:
        """Whether a state that the league had at `position`, under `earlier`, is still good."""
        other = States(self._database, earlier, self._engine)
        return self.stamp(position) == other.stamp(position)

    def saved_rows(self) -> int:
        """How many rows lie before the last saved state."""
        return max((saved.rows for saved in self._sound()), default=0)

    def save(self, mark: Mark) -> None:
        """Keep a state, and of the earlier ones fewer the older they are.

        One is dropped if the gap that it leaves is at most twice the rows after that gap. So a
        change replays at most three times what follows it.
        """
        earlier = [saved for saved in self._sound() if saved.rows < mark.rows]
        kept, next_kept = [], mark.rows
        while earlier:
            saved = earlier.pop()
            gap = next_kept - (earlier[-1].rows if earlier else 0)
            if gap > max(2 * (mark.rows - next_kept), spacing(len(mark.state.pool))):
                kept.append(saved.stamp)
                next_kept = saved.rows
        self._database.run("DELETE FROM states WHERE NOT (stamp IN (?))", kept)
        row = *mark.position, mark.rows, self.stamp(mark.position), state_to_bytes(mark.state)
        insert(self._database, "states", [row])

    def _after(self, mark: Mark, matches: list[Indexed], watch: Watcher | None) -> Mark:
        model = self._engine.model
        log = self._ledger.holding(self._database, [match.entry for match in matches]).log()
        log = with_bots_anonymous(log, model.offset_columns)
        rows = len(log.player)
        trace = Trace.blank(before=rows, after=rows) if watch else Trace.blank()
        rater = Rater.for_log(model, mark.state, log)
        rater.rate(log, trace)
        if watch:
            watch(matches, log, trace)
        # Names and countries are the ledger's to tell, as they change with no match.
        state = rater.state().without_anonymous()
        groups = [column.name for column in model.offset_columns if column.kind == "group"]
        state = replace(state, players=state.players.select("player", *groups))
        return Mark(matches[-1].position, mark.rows + rows, state)

    def _sound(self) -> list[_Saved]:
        """Those that can be used, in the order of play."""
        found = self._database.run("SELECT time, serial, rows, stamp FROM states")
        sound = (
            _Saved((time, serial), rows, stamp.decode())
            for time, serial, rows, stamp in found
            if stamp == self.stamp((time, serial)).encode()
        )
        return sorted(saved for saved in sound if saved.stamp not in self._damaged)

    def stamp(self, position: Position) -> str:
        """Of all but the results that a state depends on. One with another stamp is not used."""
        day = position[0] / DAY
        resets = [(reset.day, reset.pull) for reset in self._ledger.resets if reset.day <= day]
        periods = [*self._ledger.periods, (self._ledger.settled["system"], END)]
        over = [(system, end) for system, end in periods if end < position]
        in_force, _ = periods[len(over)]
        digest = self._facts.copy()
        digest.update(repr((position, resets, over, in_force)).encode())
        return digest.hexdigest()[:_STAMP_DIGITS]


def details_rated_by(engine: Engine) -> list[str]:
    """Those of a player's name and country that the system reads."""
    return [name for name in DISPLAY if name in engine.model.extra_columns]


def keep_up(database: Database) -> None:
    """`States.catch_up`, for a league whose system has saved states."""
    ledger = Ledger.read(database, [])
    if ledger.engine and ledger.engine.model.online:
        States(database, ledger, ledger.engine).catch_up()


def start_in(database: Database, ledger: Ledger) -> State:
    """What a league starts from. No setting that it has chosen since has a part in that."""
    assert ledger.engine
    system, lists = ledger.engine.system, ledger.for_start(database).initial
    with without_notes():  # which were given when the ratings were
        state = start_of(with_values(system, dict.fromkeys(learned_by_itself(system))), lists)
    return state.with_shown_ratings() if ledger.tiers else state


def final_state(ledger: Ledger) -> State:
    """After every match of `ledger`, with no help from saved states."""
    assert ledger.engine
    engine = ledger.engine
    if ledger.counted.is_empty():
        return start_of(engine.system, ledger.initial)
    log = with_bots_anonymous(ledger.log(), engine.model.offset_columns)
    with without_notes():
        start = start_for(engine.system, log)
    return engine.advance(start, log)


def spacing(players: int) -> int:
    """Rows from one saved state to the next, so that saving costs less than rating them."""
    return SPACING * max(1, round(players / _SMALL_POOL))


@cache
def _code_for(*kernels: Step) -> bytes:
    """A digest of the code that turns results into states. After an upgrade they are made anew."""
    root = Path(str(files("placings")))
    folders = ("log", "forecast", "engine", "ratings", "systems", "league")
    modules = (p.read_bytes() for name in folders for p in sorted((root / name).rglob("*.py")))
    return hashlib.sha256(b"".join(modules) + code_of(*kernels)).digest()
