"""Each team's chances and expected place in a match to come."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from placings import checks
from placings.engine.model import NO_STONES
from placings.errors import PlacingsError, note
from placings.forecast.chances import expected_places, top_chances
from placings.forecast.draws import place_with_draws, wins_and_draws
from placings.log.handicaps import has_terms, stones_of, with_terms
from placings.log.match import Match, Teams, flattened, for_each_member
from placings.ratings.answers.lineups import forecast_match
from placings.ratings.names import named_rosters
from placings.ratings.rosters import as_row, home_sides
from placings.ratings.snapshot import Snapshot

MOST_TEAMS = 2_000  # the work grows with the square, and a caller is waiting for the answer


def predict(
    snapshot: Snapshot,
    teams: Teams,
    home: int | None,
    top: int,
    handicap: int | None = None,
    komi: float | None = None,
) -> pl.DataFrame:
    """`team win expected_rank top_N`, with `draw` after `win` where two sides can draw."""
    checks.whole("top", top, 1)
    rosters, system = named_rosters(snapshot, teams), snapshot.engine.system
    size = len(rosters)
    if size > MOST_TEAMS:
        raise PlacingsError(f"{size:,} teams are too many to predict. Give {MOST_TEAMS:,} at most.")
    stones = _stones(rosters, home, handicap, komi)
    if stones and "stones" in system.uses:  # the first move is among them
        forecast = forecast_match(snapshot, rosters, stones=stones)
    else:
        forecast = forecast_match(snapshot, rosters, home)
        if stones:
            note(f"{system.key} {NO_STONES}")
    if home is not None and "home" not in system.uses:
        note(f"{system.key} has no side advantage, so `home` changes nothing.")
    each_team, first, last = np.arange(size), np.zeros(size, int), np.full(size, size)
    chances = wins_and_draws(forecast, snapshot.state.draw_propensity)
    places = expected_places(forecast, each_team, first, last)
    return pl.DataFrame(
        {
            "team": [as_row(roster) for roster in rosters],
            **chances,
            "expected_rank": place_with_draws(places, chances.get("draw", 0.0)),
            f"top_{top}": chances["win"] if top == 1 else top_chances(forecast, top),
        }
    )


def _stones(
    rosters: Sequence[Sequence[str]], home: int | None, handicap: int | None, komi: float | None
) -> list[float]:
    """Each team's advantage in a game of Go. Empty if there is neither a handicap nor komi."""
    if handicap is None and komi is None:
        return []
    (players, sizes), teams = flattened(rosters), len(rosters)
    sides = {"home": for_each_member("home", home_sides(home, teams), sizes)}
    game = with_terms(Match(players, sizes, [1] * teams, sides), [handicap] * teams, [komi] * teams)
    return stones_of(game) if has_terms(game) else []
