"""Why a ticket got no lobby, and what would get it one."""

import numpy as np
import polars as pl

from placings.errors import count
from placings.forecast.lobbies.pools import Tickets
from placings.kernels import Floats, Ints
from placings.ratings.answers.matchmaking.regions import Reach
from placings.ratings.answers.matchmaking.rules import Rules


def reasons(
    tickets: Tickets, waiting: Ints, reach: Reach, urgency: Floats, names: list[str], rules: Rules
) -> pl.Series:
    """A reason for each of the `waiting` tickets. `names` are the regions', if there are any."""
    accepted = reach.accepted[waiting]
    players = tickets.size[waiting] @ accepted  # who wait on, in each region
    # A ticket is judged in the busiest region that it accepts, and of two such in the nearer.
    busiest = np.lexsort((reach.ping[waiting], -np.where(accepted, players, 0)))[:, 0]
    cases = pl.DataFrame(
        {
            "has_region": accepted.any(axis=1),
            "region": busiest,
            "teams": tickets.fewest_teams[waiting],
            "is_overdue": urgency[waiting] == 1,
        }
    )
    distinct = cases.unique()
    words = []
    for has_region, region, teams, is_overdue in distinct.rows():
        if has_region:
            where = f" in {names[region]}" if names else ""
            words.append(_reason(int(players[region]), where, teams, is_overdue, rules))
        else:
            words.append("No region is near enough yet. Raise max_ping to accept one sooner.")
    distinct = distinct.with_columns(reason=pl.Series(words, dtype=pl.String))
    return cases.join(distinct, on=cases.columns, how="left", maintain_order="left")["reason"]


def _reason(players: int, where: str, teams: int, is_overdue: bool, rules: Rules) -> str:
    """For a ticket that needs so many full `teams`, and has `players` to make them of."""
    if is_overdue and rules.min_teams is not None:
        cure = " Lower min_teams." if rules.min_teams > 2 else ""
        return f"Too few tickets wait{where} for {teams} teams, even short ones.{cure}"
    seats = rules.teams * rules.squad
    can_start_short = rules.teams > 2 or rules.squad > 1
    if players < teams * rules.squad:
        waits = "waits" if players == 1 else "wait"
        found = f"Only {count(players, 'player')} {waits}{where}, and a full lobby has {seats:,}."
        if not can_start_short:
            return found
        if rules.min_teams is None:
            return f"{found} Give min_teams to let it start short."
        return f"{found} It may start short as the wait nears max_wait."
    if is_overdue:
        return (
            f"The parties{where} do not fill {teams} teams of {rules.squad}. "
            "Give min_teams to let teams start short."
        )
    alike = "ratings" if rules.squad == 1 else "ratings and parties"
    return f"No lobby of like {alike} can be filled{where} yet. Lower max_wait to accept more."
