"""A rating system as its user meets it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import polars as pl

from placings.engine import engine_of, model_of
from placings.engine.calibration import calibrate
from placings.engine.calibration.doublings import scheduled, trace_on_schedule
from placings.engine.level import centred
from placings.engine.offsets import with_bots_anonymous
from placings.engine.periods import before_tuning, schedule_for, without_schedule
from placings.engine.replay import Trace
from placings.engine.settings import unlearned
from placings.engine.spec import Kind, SystemSpec
from placings.engine.starting.lists import (
    at_level_of,
    brought_for,
    carried_over,
    given_for,
    scale_mismatch,
    start_of,
)
from placings.engine.starting.scales import needs_converting, sides
from placings.engine.state import State
from placings.errors import PlacingsError, note
from placings.log import MatchLog
from placings.log.league.rules import StartingRatings
from placings.log.match_log import check_log
from placings.log.moments import Moment, time_zone, to_datetime, to_day
from placings.ratings.live import Live
from placings.ratings.names import note_near_misses
from placings.ratings.ratings import Ratings
from placings.ratings.snapshot import Snapshot, tiers_for


@dataclass(frozen=True, kw_only=True)
class System(SystemSpec):
    """A rating system: frozen settings, and the two functions `expect` and `update`.

    A system of your own is a frozen dataclass that derives from this one. It declares each setting
    with `placings.setting`, and sets `key`, `expect`, `update` and `newcomer`.

    `expect(settings, lobby)` runs before a match, while every result is NaN. It may age ratings and
    place newcomers, and it sets each team's `strength`. `update(settings, lobby)` then gets the
    teams in finishing order, and changes the players. A player's `matches` are those so far, and
    their `day` is that of the last.

    Attributes:
        key: The name by which files know the system.
        uses: The optional columns that it reads: `weight`, `home`, `stones` (Black's advantage in
            Go, which then replaces `home`), `event`, and any columns of numeric results.
        duels_only: Whether it needs two solo players in every match.
        player_fields: Further fields of `lobby.players`, which start at 0 and are kept.
        team_fields: Further fields of `lobby.teams`, for one match.
        seat_fields: Further fields of `lobby.stats`, for one match.
        pool_fields: Further fields of `lobby.now`, which start at 0 and are kept.
    """

    def fit(
        self, log: MatchLog, *, initial: Any = None, as_of: Moment | None = None
    ) -> Ratings[Self]:
        """Rate every player, after calibrating the settings that are left to be learned.

        Args:
            log: The matches, from `placings.read`.
            initial: A file or frame to start from, with `player`, `rating` and maybe `deviation`
                and `matches`. The `mu` and `sigma` of trueskill or openskill are converted.
            as_of: Leave out later matches, and let the deviations of idle players grow up to it.
        """
        check_log(log, "fit")
        last_day = log.day[-1] if len(log) else math.nan
        if as_of is not None:
            log = log.until(as_of)
        system, lists, start = _start(self, initial, log)
        log = _checked(system, log)
        engine = engine_of(calibrate(system, unlearned(system), log, start))
        if tiers := tiers_for(engine.model, log):
            start = start.with_shown_ratings()
        state = engine.advance(start, log)
        if engine.model.level_setting in unlearned(self) and not len(start.pool):
            engine, rise = centred(engine, state, engine.model.centre)
            engine.model.shift(state, rise)
        engine.model.review(state, log)
        snapshot = Snapshot(
            engine,
            state,
            start,
            logs=(log,),
            as_of=None if as_of is None else to_day(to_datetime(as_of, timezone=log.timezone)),
            timezone=log.timezone,
            tiers=tiers,
            rules=log.about.get("rules", {}),
            carried=carried_over(lists, last_day),
        )
        return Ratings(snapshot)

    def live(self, *, initial: Any = None, timezone: str = "UTC") -> Live[Ratings[Self]]:
        """Ratings to which a game server adds one match at a time. `WHR` and `Column` have none.

        Nothing is calibrated, and `Hindsight` revises nothing here.

        Args:
            initial: Starting ratings, as in `fit`. `mu` and `sigma` are converted for solo players
                until the first match, and then for teams of its size.
            timezone: Such as `"America/Chicago"`. It is the zone of times that name none, and
                decides the day of each match.
        """
        system, lists, start = _start(self, initial)
        if any(name.startswith("stats_") for name in unlearned(self)):
            note(
                f"{self.key} uses its default settings here: there are no matches to calibrate "
                "them on. `placings tune` on earlier matches gives better ones. Until then its "
                "`stats` count for nothing."
            )
        zone, carried = time_zone(timezone), carried_over(lists, math.nan)
        snapshot = Snapshot(engine_of(system), start, start, timezone=zone, carried=carried)
        if not (lists and needs_converting(snapshot.model, lists[0].table)):
            return Live(snapshot, Ratings)

        def for_teams_of(size: int) -> Snapshot:
            rescaled = start_of(system, [replace(lists[0], team_size=size)])
            return replace(snapshot, state=rescaled, start=rescaled)

        return Live(snapshot, Ratings, for_teams_of)

    def before_each_match(self, log: MatchLog, *, initial: Any = None) -> pl.DataFrame:
        """`match player rating deviation`, each from earlier matches only.

        So are the settings that are left to be learned: they are chosen after 20 matches, and again
        whenever the matches have doubled. Those searches take most of the time, so give every
        setting if you want none.

        Args:
            log: The matches, from `placings.read`.
            initial: Starting ratings, as in `fit`.
        """
        check_log(log, "before_each_match")
        _, log, trace = trace_ahead(self, initial, log, Trace.blank(before=len(log.player)))
        return pl.DataFrame(
            {
                "match": log.matches["match"][log.match_of_row()],
                "player": log.players["player"][log.player],
                "rating": trace.before["rating"],
                "deviation": np.sqrt(trace.before["variance"]),
            }
        ).fill_nan(None)

    def annotate(self, frame: Any, *, initial: Any = None, **options: Any) -> Any:
        """A copy of `frame` with `rating_before deviation_before rating_after win` added.

        Rows, order, ids and types stay as they are. Nothing but `rating_after` has seen the row's
        match or a later one, not even through the settings: see `before_each_match`. Where a row
        holds several players, as `winner` and `loser` do, each gets the four columns under their
        header: `winner_rating_before`, and so on. If some match of two sides was drawn, `draw`
        follows `win`; it is null in a match of more sides, and is called `draw_chance` if the frame
        has a `draw` of its own. A row that was left out gets nulls.

        Args:
            frame: Results in a Polars or pandas frame. The same kind comes back.
            initial: Starting ratings, as in `fit`.
            **options: As for `placings.read`, such as `columns={"rank": "Finish"}`.
        """
        from placings.ratings.answers.annotate import annotate_frame

        return annotate_frame(model_of(self), frame, partial(trace_ahead, self, initial), options)


def trace_ahead(
    system: System, initial: Any, log: MatchLog, trace: Trace
) -> tuple[System, MatchLog, Trace]:
    """Fill `trace` with no sight of later matches, not even through the settings.

    Returns the last settings, and the log with the schedule of the earlier ones.
    """
    system, _, start = _start(system, initial, log)
    system, log = scheduled(system, _checked(system, log), start)
    return system, log, trace_on_schedule(system, start, log, trace)


def _checked(system: System, log: MatchLog) -> MatchLog:
    """`log` as `system` rates it, if it can."""
    model = model_of(system)
    model.check(log)
    if unlearned(system) or not schedule_for(system, log):
        log = without_schedule(log)
    return with_bots_anonymous(log, model.offset_columns)


def _start(
    system: Kind, initial: Any, log: MatchLog | None = None
) -> tuple[Kind, Sequence[StartingRatings], State]:
    """The system to rate with; the starting ratings, given or else a league's; and their state."""
    lists: Sequence[StartingRatings] = ()
    if initial is not None:
        lists = [_given(system, initial, log)]
        system = at_level_of(system, lists[0])
    untuned = system if log is None else before_tuning(system, log)
    if initial is None and log is not None:
        lists = brought_for(untuned, log)
    elif doubt := scale_mismatch(untuned, lists):
        note(doubt)
    return system, lists, start_of(untuned, lists)


def _given(system: SystemSpec, initial: Any, log: MatchLog | None) -> StartingRatings:
    if isinstance(initial, Ratings | MatchLog):
        raise PlacingsError(
            f"initial is a {type(initial).__name__}. Give a file or a frame of players and "
            "ratings, such as `ratings.table()`."
        )
    from placings.readers.initial import read_initial

    given, model = given_for(read_initial(initial), log), model_of(system)
    if log is not None:
        note_near_misses(given.table["player"], log.players["player"])
    if needs_converting(model, given.table):
        games = sides(given.team_size) if log else "teams of the size that the first match has"
        note(f"mu and sigma are put on {system.key}'s scale, for {games}.")
    return given
