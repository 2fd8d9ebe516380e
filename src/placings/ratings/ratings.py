"""The frozen result of rating a log."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Any, Generic, Self

import polars as pl
from typing_extensions import TypeVar

from placings.engine.offsets import with_bots_anonymous
from placings.errors import count
from placings.files import PathLike
from placings.log import MatchLog
from placings.log.match import Teams
from placings.log.match_log import check_log
from placings.ratings import saved
from placings.ratings.answers.history import history
from placings.ratings.answers.leaderboard import groups, leaderboard
from placings.ratings.answers.peaks import peaks
from placings.ratings.answers.ranking import USUAL_MATCHES
from placings.ratings.contexts import Context
from placings.ratings.live import Live
from placings.ratings.repeats import without_repeats
from placings.ratings.snapshot import Snapshot

Kind = TypeVar("Kind", default=Any, covariant=True)


@dataclass(frozen=True, eq=False, repr=False)
class Ratings(Generic[Kind]):
    """Every player's rating under one system. Made by `System.fit` or `placings.load`."""

    _snapshot: Snapshot

    def __repr__(self) -> str:
        state = self._snapshot.state
        players = count(state.players["player"].count(), "player")
        return f"<Ratings of {players} after {count(state.matches, 'match')}, {self.system}>"

    @property
    def system(self) -> Kind:
        """The system, with the settings that were used, the calibrated ones too."""
        system: Kind = self._snapshot.engine.system
        return system

    @property
    def log(self) -> MatchLog:
        """The matches behind these ratings."""
        return self._snapshot.log

    def _repr_html_(self) -> str:
        return f"<p>{escape(repr(self)[1:-1])}</p>{self.table()._repr_html_()}"

    def table(
        self,
        *,
        top: int | None = None,
        min_matches: int = 0,
        active_days: float | None = None,
        context: Context = None,
    ) -> pl.DataFrame:
        """The leaderboard: `rank player rating deviation matches last_played status`.

        `status` is `active`, `provisional` (too few matches) or `inactive` (away for too long).
        The rows come in that order, each part best first, and only the active have a `rank`.
        A league with tiers adds `shown` and `tier`.

        Args:
            top: Only this many players.
            min_matches: Only players with this many matches, which is then enough for a rank.
            active_days: Only players with a match in this many days, up to the last match's day.
                None of them is then inactive.
            context: Ratings in one mode, map or surface, for a system with `context`. With
                several such columns, give a list of values or a dict by column.
        """
        return leaderboard(self._snapshot.within(context), top, min_matches, active_days)

    def peaks(self, *, min_matches: int = USUAL_MATCHES) -> pl.DataFrame:
        """`rank player rating time lead`: when each player stood highest among their rivals.

        `lead` is over the ten best of that year, allowing for how many played, and `rating` is what
        the same lead takes today. So peaks show who stood out most, and not who would beat whom.
        In a log of up to a year, `rating` is simply the player's highest.

        Args:
            min_matches: A rating is provisional, and no peak, before this many matches.
        """
        return peaks(self._snapshot, min_matches)

    def groups(self) -> pl.DataFrame:
        """`group rating deviation`: what each group adds to the ratings of its members."""
        return groups(self._snapshot)

    def history(self) -> pl.DataFrame:
        """`player time rating deviation` after each match and soft reset; for `whr`, by day."""
        return history(self._snapshot)

    def explain(self, player: str) -> pl.DataFrame:
        """Match by match: what was expected, what happened, and how the rating moved.

        The columns are `match time teams expected_rank place`, the log's statistics, and `before
        change rating deviation teammates opponents with against result opponent_score win draw
        adjustment why`, with `side handicap komi` if the log has them.

        `before` + `change` is `rating`, and `rating` + `adjustment` is the next `before`. Tied
        teams share the mean of their places, so a draw is 1.5. `teammates` and `opponents` are ids
        as one row of CSV, and `with` and `against` are names. A lobby of more than eight players
        has no opponents listed. `opponent_score`, `win` and `draw` are for two sides, and
        `handicap` and `komi` are Black's. `why` gives the reason for a change against the result.

        If the system reads a column that is called like one from `opponents` on, that keeps its
        name, and ours is `explained_side` or the like.

        Args:
            player: An id, or a name that only one player has.
        """
        from placings.ratings.answers.explain import explain

        return explain(self._snapshot, player)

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
        """`team win expected_rank top_3`: the win probability of each team, in the order given.

        Two teams also get `draw`, after `win`, once some match of two sides has been drawn. It and
        the two teams' `win` sum to 1.

        Args:
            teams: Lists of players, or a bare name for a solo. Each plays for their last group.
            home: The number, from 1, of the team with the home advantage.
            handicap: In Go, Black's stones. Black is the team that `home` names, or else the first.
            komi: In Go, the points that White gets: by default 6.5, or 0.5 with a handicap.
            top: The last column is the chance of one of this many first places.
            context: The mode, map or surface of the match, as in `table`.
        """
        from placings.ratings.answers.predict import predict

        return predict(self._snapshot.within(context), teams, home, top, handicap, komi)

    def balance(
        self,
        players: Sequence[str],
        teams: int = 2,
        *,
        parties: Teams = (),
        seed: int = 0,
        context: Context = None,
    ) -> pl.DataFrame:
        """`team players win` for the most even split, and `draw` as in `predict`.

        Args:
            players: Everybody who is to play.
            teams: How many teams to make.
            parties: Lists of players who stay together.
            seed: For the search, where there are too many splits to try them all.
            context: The mode, map or surface of the match, as in `table`.
        """
        from placings.ratings.answers.balance import balance

        return balance(self._snapshot.within(context), players, teams, parties, seed)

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
        """`lobby team ticket player spread favourite region reason`: even lobbies from a queue.

        Those who wait on have a null `lobby`, and a `reason`. `spread` is the gap in rating between
        a lobby's best and worst player, and `favourite` is the highest win probability of its
        teams, given that they do not draw. `region` is there if the queue has regions or pings.

        Args:
            queue: A frame, file or list of rows with `ticket player waited`, a row for each player.
                A ticket is a solo or a party, which is never split. `waited` is in seconds.
                It may have a `region`, and milliseconds in `ping_eu`, `ping_us` and so on.
            teams: How many teams a lobby has.
            squad: How many players a team has.
            min_teams: Lets a lobby start with as few as this many teams as the wait nears
                `max_wait`, and from then on with short teams. By default lobbies are full.
            gap: The difference between tickets' ratings that is accepted at once; by default, a
                lead that wins 60% of games. It widens as the ticket waits.
            max_wait: The seconds after which a ticket accepts any lobby.
            max_ping: The ping that a ticket accepts at once; by default, that to its nearest
                region. It rises as the ticket waits.
            seed: For the order of equal waits, and the search for even teams.
            context: The mode, map or surface of the matches, as in `table`.
        """
        from placings.ratings.answers.matchmaking.matchmake import checked_queue, matchmake
        from placings.ratings.answers.matchmaking.rules import checked_rules

        rules = checked_rules(teams, squad, min_teams, gap, max_wait, max_ping)
        queued = checked_queue(queue, rules)
        return matchmake(self._snapshot.within(context), queued, rules, seed)

    def versus(self, a: str, b: str, *, context: Context = None) -> pl.DataFrame:
        """`player opponent against ahead tied behind together won_together last_met win`.

        One row: how often `a` finished ahead of `b`, how they did as teammates, and today's chance
        that `a` finishes ahead when each plays alone. `draw` follows `win`, as in `predict`.

        Args:
            a: A player's id, or a name that only one player has.
            b: The other player.
            context: The mode, map or surface for the chance, as in `table`.
        """
        from placings.ratings.answers.versus import versus

        return versus(self._snapshot.within(context), a, b)

    def update(self, log: MatchLog) -> Self:
        """New ratings after further matches, under the same settings.

        Only `hindsight` and `whr` take a match that is older than the last one rated.

        Args:
            log: The matches. Those that these ratings already have are skipped, with a note. One
                that they have with another time or result is refused.
        """
        check_log(log, "update")
        model, zone = self._snapshot.model, self._snapshot.timezone
        model.check(log)
        if zone not in ("UTC", log.timezone):  # days stay those of the ratings' zone
            log = replace(log, timezone=zone)
        new = without_repeats(with_bots_anonymous(log, model.offset_columns), self._snapshot.logs)
        snapshot = self._snapshot.advanced(new)
        model.review(snapshot.state, log if model.online else snapshot.log)
        return type(self)(snapshot)

    def live(self) -> Live[Self]:
        """A changeable copy, to which a game server adds one match at a time."""
        return Live(self._snapshot, type(self))

    def save(self, path: PathLike) -> None:
        """Write these ratings to a file that `placings.load` opens.

        Args:
            path: The file, which is replaced whole or not at all.
        """
        saved.save(self._snapshot, path)


# Live ratings answer the same questions, so `help` says the same of them.
for _name in "table", "predict", "balance", "matchmake":
    getattr(Live, _name).__doc__ = getattr(Ratings, _name).__doc__


def snapshot_of(ratings: Ratings) -> Snapshot:
    """What is behind `ratings`, for the other packages."""
    return ratings._snapshot


def load(path: PathLike) -> Ratings:
    """The ratings that `save` wrote. Nothing in the file is ever run as code.

    Args:
        path: The ratings file.
    """
    return Ratings(saved.load(path))
