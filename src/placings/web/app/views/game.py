"""What kind of game a league plays, as far as the form for a result goes."""

from typing import NamedTuple

import numpy as np
import polars as pl

from placings.readers.values.text import as_text
from placings.web.app.live.edition import Edition
from placings.web.app.views.roster import recent_names
from placings.web.site.context import SiteContext

_MOST_CHOICES = 50  # values of a column that a form offers
_SCORED = 200  # last rows, from which it is told whether low scores win


class Game(NamedTuple):
    sides: int  # of its last match
    size: int  # of that match's largest team
    duels_only: bool  # whether its system rates nothing else
    has_terms: bool  # Go's handicap and komi
    advantage: str | None  # what the side that has one is called: home, white or black
    low_wins: bool
    choices: dict[str, list[str]]  # for the division and each context: its values, the last first
    season: str | None  # of a match that is played now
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
        choices=_choices(site),
        season=_season(site),
        timezone=edition.ledger.timezone,
        names=recent_names(edition),
    )


def _low_wins(site: SiteContext) -> bool:
    rows = site.results.rows["match", "won", "score"].tail(_SCORED).drop_nulls()
    lead = (pl.col("score") - pl.col("score").mean().over("match")).filter("won")
    return bool(rows.select(lead.sign().sum()).item() < 0)


def _choices(site: SiteContext) -> dict[str, list[str]]:
    columns = [
        table[name]
        for name in ("division", *site.columns("context"))
        for table in (site.log.matches, site.log.rows)
        if name in table
    ]
    latest = {
        column.name: column.drop_nulls().reverse().unique(maintain_order=True) for column in columns
    }
    return {
        name: as_text(values.head(_MOST_CHOICES)).to_list()
        for name, values in latest.items()
        if len(values)
    }


def _season(site: SiteContext) -> str | None:
    """The one that the keeper started last, unless sheets have named another since."""
    log = site.log
    named = log.matches["season"][-1] if "season" in log.matches and len(log) else None
    if log.resets and (named is None or log.resets[-1].day > log.day[-1]):
        return log.resets[-1].name
    return named
