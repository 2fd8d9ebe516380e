"""What kind of game a league plays, as far as the form for a result goes."""

from datetime import datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from placings.log.moments import to_day
from placings.readers.values.text import as_text
from placings.web.app.live.edition import Edition
from placings.web.app.views.roster import recent_names
from placings.web.site.context import SiteContext

# royale takes a high `score` for good play, unless it is told to learn that column's sign. So the
# scores of golf or darts go into a column of their own, which it does not rate.
LOW_SCORE = "low_score"
_MOST_CHOICES = 50  # values of a column that a form offers
_SCORED = 200  # last rows, from which it is told whether low scores win


class Game(NamedTuple):
    sides: int  # of its last match
    size: int  # of that match's largest team
    duels_only: bool  # whether its system rates nothing else
    has_terms: bool  # Go's handicap and komi
    advantage: str | None  # what the side that has one is called: home, white or black
    low_wins: bool  # in its last matches with scores
    low_score_column: str  # for scores of which the lowest won
    choices: dict[str, list[str]]  # for the division and each context: its values, the last first
    timezone: str
    names: list[str]  # the most recent first


def game_of(edition: Edition) -> Game:
    site, log = edition.site, edition.site.log
    last = log.row_start[log.team_start[-2] :] if len(log) else np.arange(3)
    has_terms = "komi" in log.teams
    has_advantage = "home" in log.teams and log.teams["home"].max() != 0 and not has_terms
    return Game(
        sides=len(last) - 1,
        size=int(np.diff(last).max()),
        duels_only=site.given.duels_only,
        has_terms=has_terms,
        advantage=log.advantage if has_advantage else None,
        low_wins=_low_wins(site),
        low_score_column="score" if "score" in site.model.extra_columns else LOW_SCORE,
        choices=_choices(site),
        timezone=edition.ledger.timezone,
        names=recent_names(edition),
    )


def _low_wins(site: SiteContext) -> bool:
    rows = site.results.rows["match", "won", "score"].tail(_SCORED)
    if LOW_SCORE in site.log.rows and site.log.rows[LOW_SCORE].dtype.is_numeric():
        rows = rows.with_columns(pl.col("score").fill_null(site.log.rows[LOW_SCORE].tail(_SCORED)))
    lead = (pl.col("score") - pl.col("score").mean().over("match")).filter("won")
    return bool(rows.drop_nulls().select(lead.sign().sum()).item() < 0)


def _choices(site: SiteContext) -> dict[str, list[str]]:
    choices = {}
    for name in "division", *site.columns("context"):
        for table in site.log.matches, site.log.rows:
            if name in table and table[name].count():
                values = table[name].drop_nulls().reverse().unique(maintain_order=True)
                choices[name] = as_text(values.head(_MOST_CHOICES)).to_list()
    return choices


def season_at(edition: Edition, time: datetime) -> str | None:
    """The one that the keeper had started last, unless sheets had named another since."""
    log, day = edition.site.log, to_day(time)
    before = int(np.searchsorted(log.day, day, "right"))
    named = log.matches["season"][before - 1] if before and "season" in log.matches else None
    started = [reset for reset in log.resets if reset.day <= day]
    if started and (named is None or started[-1].day > log.day[before - 1]):
        return started[-1].name
    return named
