"""The fairest split of players into teams."""

from collections import Counter
from collections.abc import Sequence
from numbers import Integral

import numpy as np
import polars as pl

from placings import checks
from placings.errors import PlacingsError, count, did_you_mean, note
from placings.forecast.annealing import Parties
from placings.forecast.draws import wins_and_draws
from placings.forecast.splits import fairest
from placings.kernels import Floats, Ints
from placings.log.match import Teams
from placings.log.runs import run_starts
from placings.ratings.answers.lineups import Lineups, forecast_match
from placings.ratings.answers.predict import MOST_TEAMS
from placings.ratings.names import named_rosters
from placings.ratings.rosters import as_row, ids_in, rosters_of
from placings.ratings.snapshot import Snapshot


def balance(
    snapshot: Snapshot, players: Sequence[str], teams: int, parties: Teams, seed: int
) -> pl.DataFrame:
    """`team players win`, and `draw` where two sides can draw."""
    rosters = even_teams(snapshot, players, teams, parties, seed)
    forecast = forecast_match(snapshot, rosters)
    return pl.DataFrame(
        {
            "team": np.arange(1, teams + 1),
            "players": [as_row(roster) for roster in rosters],
            **wins_and_draws(forecast, snapshot.state.draw_propensity),
        }
    )


def even_teams(
    snapshot: Snapshot, players: Sequence[str], teams: int, parties: Teams = (), seed: int = 0
) -> list[list[str]]:
    """The ids of each team's players."""
    checks.seed(seed)
    given = ids_in(players)
    if not isinstance(teams, Integral) or not 2 <= teams <= len(given) <= MOST_TEAMS:
        raise PlacingsError(
            f"{count(len(given), 'player')} cannot make {teams} teams. Ask for 2 teams or more, "
            f"and give at least as many players and at most {MOST_TEAMS:,}."
        )
    if "" in given:
        raise PlacingsError("One of the players has an empty name. Give each a name.")
    ids = dict(zip(given, ids_in(named_rosters(snapshot, given)), strict=True))
    groups = [sorted(ids[name] for name in party) for party in _parties(given, parties)]
    side = _fairest_sides(snapshot, groups, int(teams), seed)
    rosters: dict[int, list[str]] = {}
    for name in ids.values():
        rosters.setdefault(side[name], []).append(name)
    return list(rosters.values())


def _fairest_sides(
    snapshot: Snapshot, parties: list[list[str]], teams: int, seed: int
) -> dict[str, int]:
    """Each player's team."""
    # In an order that owes nothing to how they were given, so that it cannot change the answer.
    parties = sorted(parties, key=lambda party: (-len(party), party))
    names = [name for party in parties for name in party]
    sizes = np.array([len(party) for party in parties])
    lineups = Lineups(snapshot, names)

    def strengths(splits: Ints) -> Floats:
        """For each split, which gives each party's team, the strength of each team."""
        sides = np.repeat(splits, sizes, axis=1)
        team_of_all_splits = sides + teams * np.arange(len(sides))[:, None]
        team_sizes = np.bincount(team_of_all_splits.ravel(), minlength=teams * len(sides))
        seats = np.argsort(sides, axis=1, kind="stable")
        return lineups.forecast(seats, team_sizes.reshape(-1, teams)).strength.reshape(-1, teams)

    # A system may place newcomers by their teammates, so they have no value of their own.
    is_new, alone = np.isnan(lineups.pool["rating"]), lineups.alone().strength
    values = np.where(is_new, 0, alone - alone.mean())
    first = run_starts(sizes)[:-1]
    summed = Parties(sizes, np.add.reduceat(is_new, first), np.add.reduceat(values, first))
    split, exact = fairest(summed, teams, strengths, seed)
    if not exact:
        note(
            "There are too many splits to try them all; this is the most even one found. "
            "Another seed may find a better one."
        )
    return dict(zip(names, np.repeat(split, sizes).tolist(), strict=True))


def _parties(players: Sequence[str], parties: Teams) -> list[list[str]]:
    """The given parties, and everybody else as a party of one."""
    groups = [party for party in rosters_of(parties) if party]
    taken = Counter(name for group in groups for name in group)
    for name, times in taken.items():
        if name not in players:
            raise PlacingsError(
                f"{name!r} is in a party but not among the players.{did_you_mean(name, players)} "
                "List every player."
            )
        if times > 1:
            raise PlacingsError(f"{name!r} is in a party twice. Join those parties into one.")
    return groups + [[name] for name in players if name not in taken]
