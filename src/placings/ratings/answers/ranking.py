"""Who is ranked, and in what order: the one rule of `rate`, `table()`, the service and the site.

A list has the active players first, and only they have a rank. The provisional follow them, and
the inactive come last. Each of the three parts is in the order of rating.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from placings.kernels import Floats, Ints, Records
from placings.log.encoded import Mask
from placings.log.moments import local_days
from placings.ratings.snapshot import Snapshot

ACTIVE, PROVISIONAL, INACTIVE = "active", "provisional", "inactive"
USUAL_MATCHES = 10  # for a rank, as in the Renju International Federation's rule for a first rating
USUAL_DAYS = 365  # without a match, so that a yearly event is enough to stay in the list
# A player needs a third of the regulars' matches at least. A judgement: with a half, most players
# had no rank on a made-up launch day with a few very keen ones. With a third, most had one, and
# f1 and tennis still ask for USUAL_MATCHES.
_REGULARS_FACTOR = 3


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What it takes to have a rank in one list."""

    min_matches: int
    inactive_days: float
    max_deviation: float | None

    def provisional(self, rating: Floats, deviation: Floats, matches: Ints) -> Mask:
        """Which of these ratings say too little to be ranked. NaN stands for no value."""
        unsure = np.isnan(rating) | (matches < self.min_matches)
        if self.max_deviation is not None:
            unsure |= deviation > self.max_deviation
        return np.asarray(unsure)

    def inactive(self, snapshot: Snapshot, last_seen: Floats) -> Mask:
        """Which of these days lie too many whole days before that of the list. NaN does not."""
        if not snapshot.state.timed:
            return np.zeros(len(last_seen), bool)
        (today,) = local_days(np.array([snapshot.today]), snapshot.timezone)
        return np.asarray(today - local_days(last_seen, snapshot.timezone) > self.inactive_days)


def rules_of(snapshot: Snapshot) -> Rules:
    """A league's own rules, and the defaults for those that it has not set."""
    own = snapshot.rules
    min_matches = own.get("min_matches")
    if min_matches is None:
        min_matches = default_threshold(snapshot).min_matches
    return Rules(
        min_matches=min_matches,
        inactive_days=own.get("inactive_days", USUAL_DAYS),
        max_deviation=own.get("max_deviation"),
    )


class Threshold(NamedTuple):
    """The default number of matches for a rank."""

    min_matches: int
    holds_for: int  # it stays the same while fewer than so many further rows are rated


def default_threshold(snapshot: Snapshot) -> Threshold:
    """`USUAL_MATCHES`, or fewer in a young league. `snapshot` must have the whole pool.

    A number of matches can be asked for if most players have it. It can also be asked for if most
    of the playing is done by those who have `_REGULARS_FACTOR` times as many: a crowd that came
    once and left does not make a league young. The threshold is the largest such number. Matches
    that came with a starting rating are no playing here, so one master does not make it old.
    """
    named = snapshot.state.players["player"].count()  # the anonymous come last
    matches = counted_matches(snapshot)[:named]
    played = np.minimum(matches, snapshot.state.pool["matches"][:named])
    if snapshot.context:
        matches = matches[matches > 0]
    asked = np.arange(1, USUAL_MATCHES + 1)
    regular = _REGULARS_FACTOR * asked
    players_with_fewer = _players_by_count(matches, asked[-1]).cumsum()[asked - 1]
    rows_by_count = _players_by_count(played, regular[-1]) * np.arange(regular[-1])
    players_to_spare = len(matches) / 2 - players_with_fewer
    rows_to_spare = played.sum() / 2 - rows_by_count.cumsum()[regular - 1]
    # One more row takes one player past a mark at most, and with them `regular` rows.
    margin = np.maximum(players_to_spare, rows_to_spare / regular)
    min_matches = int((margin > 0).sum())
    if snapshot.context:
        min_matches = max(min_matches, 1)
    return Threshold(min_matches, max(math.ceil(np.abs(margin).min()), 1))


def _players_by_count(matches: Ints, stop: int) -> Ints:
    """How many players have no match, one match, and so on up to but not including `stop`."""
    return np.bincount(matches[matches < stop], minlength=stop)


def counted_matches(snapshot: Snapshot) -> Ints:
    """Each player's matches that count towards a rank. In a context, only those played there do."""
    matches = snapshot.matches
    for column in snapshot.context:
        matches = np.minimum(matches, offsets_in(snapshot, column)["matches"].astype(int))
    return matches


def offsets_in(snapshot: Snapshot, column: str) -> Records:
    """Each player's record for the value of `column` that was asked about."""
    value = pl.lit(snapshot.context[column])
    keys = snapshot.state.players.select("player", column=pl.lit(column), value=value)
    return snapshot.state.offsets.taken(keys).records


def ranked(table: pl.DataFrame, provisional: Mask, inactive: Mask) -> pl.DataFrame:
    """A table with a `rating` in the order of a list, between the columns `rank` and `status`.

    Equal ratings share a rank. Among the inactive too, those who were provisional come last.
    """
    part = provisional.astype(np.int8) + 2 * inactive.astype(np.int8)
    statuses = pl.Series("status", [ACTIVE, PROVISIONAL, INACTIVE, INACTIVE])
    rating = table["rating"].to_numpy()
    by_rating = table.select(
        pl.arg_sort_by("rating", descending=True, nulls_last=True, maintain_order=True)
    )
    order = by_rating.to_series().to_numpy()
    order = order[np.argsort(part[order], kind="stable")]
    rising = -rating[order[: np.count_nonzero(part == 0)]]
    rank = pl.Series("rank", np.searchsorted(rising, rising) + 1, pl.Int64)
    rank = rank.extend_constant(None, table.height - len(rank))
    return pl.DataFrame([rank, *table[order], statuses.gather(part[order])])
