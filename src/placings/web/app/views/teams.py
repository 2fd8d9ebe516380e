"""Fair teams, and their chances."""

from typing import NamedTuple

import polars as pl

from placings.errors import PlacingsError
from placings.forecast.draws import wins_and_draws
from placings.ratings.answers.balance import even_teams
from placings.ratings.answers.lineups import forecast_match
from placings.ratings.changes.figures import percent
from placings.web.app.live.edition import Edition
from placings.web.app.views.roster import Found


class Split(NamedTuple):
    teams: list[list[str]]  # of labels
    wins: list[str]  # each one's chance
    draw: str | None


def fair_split(edition: Edition, present: list[Found], teams: int) -> Split | str:
    """Or else the reason why there is none."""
    snapshot = edition.site.snapshot
    labels = {found.id: found.label for found in present}
    try:
        rosters = even_teams(snapshot, list(labels), teams)
        chances = wins_and_draws(forecast_match(snapshot, rosters), snapshot.state.draw_propensity)
    except PlacingsError as error:
        return str(error)
    shown = pl.DataFrame(chances).select(percent(pl.col(name)).alias(name) for name in chances)
    return Split(
        [[labels.get(player, player) for player in roster] for roster in rosters],
        shown["win"].to_list(),
        shown["draw"][0] if "draw" in shown else None,
    )
