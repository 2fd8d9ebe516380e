"""The fairest split of players into teams."""

from collections import Counter
from collections.abc import Sequence
from numbers import Integral

import numpy as np
import polars as pl

from placings import checks
from placings.engine.replay import NOTHING
from placings.errors import PlacingsError, count, did_you_mean, note
from placings.forecast.annealing import Parties
from placings.forecast.chances import top_chances
from placings.forecast.splits import fairest
from placings.kernels import Floats, Ints
from placings.log.names import player_id
from placings.log.runs import run_starts
from placings.ratings.names import named_rosters
from placings.ratings.predict import MOST_TEAMS, forecast_alone, forecast_lineups, forecast_match
from placings.ratings.rosters import Teams, as_row, rosters_of
from placings.ratings.snapshot import Snapshot


def balance(
    snapshot: Snapshot, players: Sequence[str], teams: int, parties: Teams, seed: int
) -> pl.DataFrame:
    checks.seed(seed)
    given = [player_id(name) for name in rosters_of(players)[1]]
    if not isinstance(teams, Integral) or not 2 <= teams <= len(given) <= MOST_TEAMS:
        raise PlacingsError(
            f"{count(len(given), 'player')} cannot make {teams} teams. Ask for 2 teams or more, "
            f"and give at least as many players and at most {MOST_TEAMS:,}."
        )
    if "" in given:
        raise PlacingsError("One of the players has an empty name. Give each a name.")
    ids = dict(zip(given, (name for (name,) in named_rosters(snapshot, given)), strict=True))
    groups = [[ids[name] for name in party] for party in _parties(given, parties)]
    groups = sorted(map(sorted, groups), key=lambda group: (-len(group), group))
    names = [name for group in groups for name in group]
    state, sizes = snapshot.seated(names), np.array([len(group) for group in groups])

    def strengths(splits: Ints) -> Floats:
        sides = np.repeat(splits, sizes, axis=1)
        slots = sides + teams * np.arange(len(sides))[:, None]
        filled = np.bincount(slots.ravel(), minlength=teams * len(sides)).reshape(-1, teams)
        seats = np.argsort(sides, axis=1, kind="stable")
        return forecast_lineups(snapshot, state, seats, filled, NOTHING).strength.reshape(-1, teams)

    # A system may place newcomers by their teammates, so they have no value of their own.
    new, alone = np.isnan(state[0].pool["rating"]), forecast_alone(snapshot, state).strength
    values, first = np.where(new, 0, alone - alone.mean()), run_starts(sizes)[:-1]
    summed = Parties(sizes, np.add.reduceat(new, first), np.add.reduceat(values, first))
    split, exact = fairest(summed, int(teams), strengths, seed)
    if not exact:
        note("There are too many splits to try them all; this is the most even one found.")
    side = dict(zip(names, np.repeat(split, sizes).tolist(), strict=True))
    rosters: dict[int, list[str]] = {}
    for name in ids.values():
        rosters.setdefault(side[name], []).append(name)
    return pl.DataFrame(
        {
            "team": np.arange(1, teams + 1),
            "players": [as_row(roster) for roster in rosters.values()],
            "win": top_chances(forecast_match(snapshot, list(rosters.values())), 1),
        }
    )


def _parties(players: Sequence[str], parties: Teams) -> list[list[str]]:
    """The given parties, and everybody else as a party of one."""
    groups = [[player_id(name) for name in party] for party in rosters_of(parties)[0] if party]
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
