"""`Live`: ratings that a game server changes one match at a time."""

import math
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Generic

import polars as pl
from typing_extensions import TypeVar

from placings.engine.model import NO_STONES, check_players
from placings.engine.rater import Rater
from placings.engine.replay import GUEST
from placings.errors import PlacingsError, count, note
from placings.files import PathLike
from placings.log.handicaps import with_terms
from placings.log.match import (
    Match,
    Teams,
    for_each_player,
    in_log_order,
    match_between,
    with_details,
)
from placings.log.moments import Moment, to_datetime
from placings.log.names import player_id
from placings.log.statistics import STATISTICS
from placings.ratings import saved
from placings.ratings.answers.leaderboard import leaderboard
from placings.ratings.clock import Clock
from placings.ratings.contexts import Context, context_columns
from placings.ratings.repeats import AddedIds
from placings.ratings.rosters import checked_rosters, home_sides, ids_in
from placings.ratings.snapshot import Snapshot

Stats = Sequence[float | Sequence[float | None] | None] | None
Frozen = TypeVar("Frozen", default=Any, covariant=True)
_MOST_NOTES = 1000  # that are remembered, so that ever new column names cannot fill the memory


class Live(Generic[Frozen]):
    """Changeable ratings with no history. A match costs the same however large the pool is.

    Threads may share one. A match that is refused changes nothing.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        frozen: Callable[[Snapshot], Frozen],
        _for_teams_of: Callable[[int], Snapshot] | None = None,
    ) -> None:
        self.system = snapshot.engine.system
        if not snapshot.model.live:
            raise PlacingsError(
                f"{self.system.key} cannot rate one match at a time. "
                "Use `ratings.update(log)`, or an online system such as royale."
            )
        self._model, self._frozen = snapshot.model, frozen
        # The start again, where mu and sigma wait for the size of the first match's teams.
        self._for_teams_of = _for_teams_of
        self._lock = threading.Lock()
        self._said: set[str] = set()
        self._begin(snapshot)

    def _begin(self, snapshot: Snapshot) -> None:
        state = replace(snapshot.state.without_anonymous(), extra={})
        self._start = snapshot.at(state)
        self._rater = Rater(self._model, state, snapshot.timezone)
        # Both can take a moment, for which no match should have to wait.
        self._rater.load_walk()
        self._rater.players.indexed()
        self._clock = Clock(self._rater)
        self._added = AddedIds(snapshot.state)

    def __len__(self) -> int:
        return self._rater.players.seated

    def __contains__(self, player: str) -> bool:
        with self._lock:
            return self._seat(player) != GUEST

    def __repr__(self) -> str:
        return f"<Live ratings of {count(len(self), 'player')}, {self.system}>"

    def add(
        self,
        teams: Teams,
        ranks: Sequence[float],
        *,
        time: Moment | None = None,
        event: str | None = None,
        weight: float = 1,
        home: int | None = None,
        handicap: int | None = None,
        komi: float | None = None,
        kills: Stats = None,
        damage: Stats = None,
        score: Stats = None,
        match: str | int | None = None,
        context: Any = None,
        columns: Mapping[str, Any] | None = None,
    ) -> dict[str, float]:
        """Rate one match, and return how far it moved each player's rating.

        A newcomer's change is from the rating that they took into the match.

        Args:
            teams: Lists of players, or a bare name for a solo. An empty name is anonymous.
            ranks: Each team's place. Lower is better, and equal ranks tie.
            time: When it was played. Up to an hour before the last match, it counts as played with
                that one. Without it, no time passes in ratings that have times. One that names no
                zone is in that of the ratings.
            event: The name of its event, for a system that rates by event.
            weight: How many ordinary matches it is worth.
            home: The number, from 1, of the team with the home advantage.
            handicap: In Go, Black's stones. Black is the team that `home` names, or else the first.
            komi: In Go, the points that White gets: by default 6.5, or 0.5 with a handicap.
            kills: Numbers shaped like `teams`. A team's one number is shared among its members.
            damage: Likewise.
            score: Likewise, but a team's one number is each member's.
            match: An id. The same match again changes nothing; another under its id is refused.
            context: Its mode, map or surface, for a system with one `context` column.
            columns: The columns that the system's settings name. Each is one value for the match,
                or is shaped like `teams`: `{"mode": "duo", "deaths": [[1, 0], [1, 1]]}`.
        """
        played = match_between(teams, ranks)
        check_players(self.system, len(played.players))
        # Most calls tell no more, and are spared the search for it.
        untold = time is None and event is None and match is None and home is None and weight == 1
        no_figures = kills is None and damage is None and score is None
        no_columns = context is None and columns is None and not self._model.offset_columns
        no_terms = handicap is None and komi is None
        if not (untold and no_figures and no_columns and no_terms):
            given = {"kills": kills, "damage": damage, "score": score}
            given |= self._named_columns(columns, context)
            if home is not None:
                given["home"] = home_sides(home, len(played.sizes))
            moment = None if time is None else to_datetime(time, timezone=self._start.timezone)
            facts = {"id": match, "time": moment, "event": event, "weight": weight}
            played = self._detailed(played, facts, given, (handicap, komi))
        with self._lock:
            if played.id is not None and self._added.has(played):
                return dict.fromkeys(filter(None, played.players), 0.0)
            if self._for_teams_of is not None:
                self._begin(self._for_teams_of(max(played.sizes)))
                self._for_teams_of = None
            changes = self._rater.add(played, self._clock.advance(played.time))
            if played.id is not None:
                self._added.add(played)
        return changes

    def rating(self, player: str) -> tuple[float | None, float | None]:
        """One player's rating and deviation; None where there is none.

        Args:
            player: The id, as it was given to `add`.
        """
        with self._lock:
            if (seat := self._seat(player)) == GUEST:
                raise PlacingsError(f"{player!r} has no rating yet. Test with `player in live`.")
            rating, variance, *_ = self._rater.pool[seat].item()
        deviation = None if math.isnan(variance) else math.sqrt(variance)
        return None if math.isnan(rating) else rating, deviation

    def ratings(self) -> Frozen:
        """A frozen copy of the ratings as they are now."""
        return self._frozen(self._snapshot())

    def table(
        self,
        *,
        top: int | None = None,
        min_matches: int = 0,
        active_days: float | None = None,
        context: Context = None,
    ) -> pl.DataFrame:
        """As `Ratings.table`, with the same arguments."""
        return leaderboard(self._snapshot().within(context), top, min_matches, active_days)

    def predict(
        self,
        teams: Teams,
        *,
        home: int | None = None,
        handicap: int | None = None,
        komi: float | None = None,
        top: int = 3,
        context: Context = None,
    ) -> pl.DataFrame:
        """As `Ratings.predict`, with the same arguments, at a cost that follows the match."""
        from placings.ratings.answers.predict import predict

        rosters = checked_rosters(teams)
        return predict(self._part(ids_in(rosters), context), rosters, home, top, handicap, komi)

    def balance(
        self,
        players: Sequence[str],
        teams: int = 2,
        *,
        parties: Teams = (),
        seed: int = 0,
        context: Context = None,
    ) -> pl.DataFrame:
        """As `Ratings.balance`, with the same arguments, at a cost that follows the match."""
        from placings.ratings.answers.balance import balance

        names = ids_in(players)
        return balance(self._part(names, context), names, teams, parties, seed)

    def matchmake(
        self,
        queue: Any,
        *,
        teams: int = 2,
        squad: int = 1,
        min_teams: int | None = None,
        gap: float | None = None,
        max_wait: float = 120,
        max_ping: float | None = None,
        seed: int = 0,
        context: Context = None,
    ) -> pl.DataFrame:
        """As `Ratings.matchmake`, with the same arguments, at a cost that follows the queue."""
        from placings.ratings.answers.matchmaking.matchmake import checked_queue, matchmake
        from placings.ratings.answers.matchmaking.rules import checked_rules

        rules = checked_rules(teams, squad, min_teams, gap, max_wait, max_ping)
        queued = checked_queue(queue, rules)
        part = self._part(queued.rows["player"].to_list(), context)
        return matchmake(part, queued, rules, seed)

    def save(self, path: PathLike) -> None:
        """Write the ratings to a file. `placings.load(path).live()` goes on from there.

        Args:
            path: The file, which is replaced whole or not at all.
        """
        saved.save(self._snapshot(), path)

    def _seat(self, player: object) -> int:
        try:
            return int(self._rater.players.find([player_id(player)])[0])
        except PlacingsError:  # what is no id is nobody's
            return GUEST

    def _snapshot(self) -> Snapshot:
        with self._lock:
            return self._start.at(replace(self._rater.state(), extra=self._added.arrays()))

    def _part(self, names: Sequence[str], context: Context) -> Snapshot:
        with self._lock:
            return self._start.of_some(self._rater, names, context)

    def _named_columns(self, columns: Mapping[str, Any] | None, context: Any) -> dict[str, Any]:
        if not isinstance(columns, Mapping | None):
            raise PlacingsError(f"columns is {columns!r}. Give a dict, like {{'mode': 'duo'}}.")
        named = dict(columns or {})
        if context is not None:
            name, *others = names = context_columns(self._model)
            if others:
                raise PlacingsError(
                    f"There are several contexts. Give {', '.join(names)} in `columns`."
                )
            named[name] = context
        return named

    def _detailed(
        self, match: Match, facts: dict[str, Any], given: dict[str, Any], terms: tuple[Any, Any]
    ) -> Match:
        """`match` with the columns that the system reads, and a note on those that it does not."""
        model, uses = self._model, self.system.uses
        read = {*uses, *model.statistics, *(column.name for column in model.offset_columns)}
        columns = {}
        for name, values in given.items():
            if values is None:
                continue
            if name in read or name in STATISTICS:
                columns[name] = for_each_player(name, values, match.sizes)
            if name not in read:
                self._say_once(f"cannot use `{name}`, and rates matches without it.")
        match = with_details(match, facts, columns, model.bounds)
        if any(term is not None for term in terms):
            match = with_terms(match, *([term] * len(match.sizes) for term in terms))
            if "stones" not in uses:
                self._say_once(NO_STONES)
        if match.weight != 1 and "weight" not in uses:
            self._say_once("cannot use `weight`, and rates matches without it.")
        for column in model.offset_columns:
            if column.kind != "bots" and column.name not in given and not match.column(column.name):
                self._say_once(f"has no `{column.name}` for a match. Give it in `columns`.")
        # A quitter's step depends on the order of teams that tie, which nothing else does.
        return in_log_order(match) if model.quit_column else match

    def _say_once(self, words: str) -> None:
        if words not in self._said and len(self._said) < _MOST_NOTES:
            self._said.add(words)
            note(f"{self.system.key} {words}")
