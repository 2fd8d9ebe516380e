"""Let a table count the results that a log has beside its matches: walkovers and byes.

Tables are made from the log that `with_walkovers` gives. Nothing may be rated from that one.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from placings.errors import count
from placings.kernels import Ints
from placings.log import MatchLog
from placings.log.awards.counting import awards_in_words, count_awards
from placings.log.awards.rows import DESCRIBING, Awards, awards_where
from placings.log.build import build_log
from placings.log.identity import SECTIONS
from placings.log.match_log import join_logs
from placings.tournament.format import Format
from placings.tournament.keys import KNOCKOUT
from placings.tournament.tables.games import RATED_BEFORE, SHARE, Caveat, PlayedGame

_IS_A_GAME = ~pl.col("bye") & pl.col("share").is_not_null()


def with_walkovers(log: MatchLog, format: Format) -> MatchLog:
    """The log with its walkovers among its matches. The other awards stay beside them."""
    awards = log.awarded
    if format.pairing == KNOCKOUT:  # whose bracket shows who had a bye
        awards = awards_where(awards, ~pl.col("bye"))
    walkovers = awards_where(awards, _IS_A_GAME)
    if awards is None or walkovers is None:
        return log if awards is log.awarded else replace(log, awarded=awards)

    before = walkovers.unique("award", maintain_order=True)["before"].to_numpy()
    # A walkover stands half a step before the match that it precedes.
    order = np.argsort(np.concatenate([np.arange(len(log)), before - 0.5]), kind="stable")
    joined = join_logs([replace(log, awarded=None), _as_log(walkovers, log)], order)
    rated_before = pl.Series(RATED_BEFORE, np.concatenate([np.arange(len(log)), before])[order])
    matches = joined.matches.with_columns(rated_before)
    return replace(joined, matches=matches, awarded=_others_among(awards, order.argsort()))


def _others_among(awards: pl.DataFrame, place: Ints) -> Awards:
    """The awards that are no games, with `before` counting the walkovers too.

    `place` has the new number of each match, and then that of each walkover.
    """
    before, moved = awards["before"], pl.Series(place)
    is_a_game = awards.select(_IS_A_GAME).to_series()
    so_far = (is_a_game & awards["award"].is_first_distinct()).cum_sum().cast(pl.Int64)
    matches = len(place) - so_far[-1]
    walkover = pl.when(is_a_game).then(moved.gather(matches + so_far - 1))
    # A bye is scored with a walkover of its event, if that is later than the event's last game.
    event = [name for name in (*SECTIONS, "event") if name in awards]
    host = pl.coalesce(
        pl.col("walkover").forward_fill().over("before", *event),
        pl.when(before > 0).then(moved.gather((before - 1).clip(0))),
    )
    placed = awards.with_columns(walkover=walkover).with_columns(before=(host + 1).fill_null(0))
    return awards_where(placed.drop("walkover"), ~_IS_A_GAME)


def _as_log(walkovers: pl.DataFrame, log: MatchLog) -> MatchLog:
    """With only such columns as `log` has, and the ids that the source gives."""
    known = {*log.matches.columns, *log.teams.columns, *log.rows.columns, "penalty"}
    columns = [name for name in DESCRIBING if name in walkovers and name in known - {"match"}]
    rows = walkovers.select(
        "player",
        *columns,
        pl.col("share").alias(SHARE),
        match=pl.col("award").cast(pl.String),
        rank=pl.when(pl.col("share") == 0).then(2.0).otherwise(1.0),
    )
    built = build_log(rows)
    ids = walkovers.unique("award", maintain_order=True).get_column("match", default=None)
    given = pl.lit("a walkover") if ids is None else ids.fill_null("a walkover")
    return replace(built, matches=built.matches.with_columns(match=given), swiss=log.swiss)


def rated_matches(log: MatchLog) -> int:
    """How many of its matches are no walkovers."""
    if SHARE not in log.rows:
        return len(log)
    return log.rows[SHARE].gather(log.row_start[log.team_start[:-1]]).null_count()


def award_caveats(log: MatchLog, games: Sequence[PlayedGame]) -> list[Caveat]:
    """Which awards count with these games of a table, and which cannot."""
    caveats = []
    walkovers = sum(game.is_awarded for game in games)
    byes = sum(len(game.byes) for game in games)
    if walkovers or byes:
        fact = f"The table counts {awards_in_words(walkovers, byes)}, which ratings leave out."
        if byes:
            fact += " A bye gives points, and is no game."
        caveats.append(Caveat(fact, is_doubt=False))
    unknown = awards_where(log.awarded, pl.col("share").is_null() & _is_among(log, games))
    if unknown is None:
        return caveats
    walkovers, byes = count_awards(unknown)
    if walkovers:
        sides = unknown.filter(~pl.col("bye")).unique(["award", "side"], maintain_order=True)
        one, other = sides["player"][:2]
        fact = (
            f"The results do not say who won {count(walkovers, 'walkover')}, such as {one!r} v "
            f"{other!r}, so the table lacks {'them' if walkovers > 1 else 'it'}."
        )
        cure = "Write the result as +/- or -/+, or as -/- if both lost."
        caveats.append(Caveat(fact, cure))
    if byes:
        fact = f"The results give no points for {count(byes, 'bye')}."
        cure = "To give some, write it as 1-0 against `bye`, or as +bye or =bye in a wall chart."
        caveats.append(Caveat(fact, cure, is_doubt=False))
    return caveats


def _is_among(log: MatchLog, games: Sequence[PlayedGame]) -> pl.Expr:
    """Whether an award stands next to these games or between them, in their own division."""
    if log.awarded is None or not games:
        return pl.lit(False)
    first, last = games[0].number, games[-1].number
    sections = [name for name in SECTIONS if name in log.awarded]
    same = [pl.col(name).eq_missing(log.matches[name][last]) for name in sections]
    return pl.all_horizontal(pl.col("before").is_between(first, last + 1), *same)
