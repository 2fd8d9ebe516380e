"""A standing as people read it."""

import numpy as np
import polars as pl

from placings.arena.estimates import share_error
from placings.errors import in_words
from placings.tournament.outlook.chances import TITLE, Chances, chance_columns, goals_by_column
from placings.tournament.outlook.standing import Standing

_SMALLEST = 0.001  # of the shares that are written out
_TWO_SIDED = ("wins", "draws", "losses")


def with_chances(standing: Standing, chances: Chances | None) -> pl.DataFrame:
    if chances is None or standing.progress is None:
        return standing.table
    return standing.table.hstack(
        chance_columns(standing.progress, chances)[np.array(standing.order, int)]
    )


def settled(chances: Chances, goal: int, team: int) -> str:
    """A word if the goal is no matter of chance any more, and otherwise nothing.

    That goes by the points that are left, since no number of runs can show it.
    """
    if not chances.possible[goal, team]:
        return "–" if chances.possible[TITLE, team] else "out"
    if chances.certain[goal, team]:
        return "champion" if goal == TITLE else "through"
    return ""


def percent(share: float, runs: int) -> str:
    """For something that may happen and may not, so never 0% or 100%."""
    least = max(_SMALLEST, 1 / runs)
    if share < least:
        return f"<{least:.1%}"
    return f">{1 - least:.1%}" if share > 1 - least else f"{share:.1%}"


def text_table(standing: Standing, chances: Chances | None) -> pl.DataFrame:
    """Without the columns that say nothing, and with the chances last, in the order of play."""
    table = standing.table
    if "draws" in table:
        table = table.select(
            *table.columns[:4], *_TWO_SIDED, pl.exclude(*table.columns[:4], *_TWO_SIDED)
        )
        table = table if (table["kills"] != 0).any() else table.drop("kills")
    if not table["wins"].count():
        table = table.drop("wins")
    if table["points"].dtype.is_float():  # 2.5, and not 2.500
        text = [f"{points:.6f}".rstrip("0").rstrip(".") for points in table["points"]]
        width = max(map(len, ["points", *text]))
        table = table.with_columns(points=pl.Series([each.rjust(width) for each in text]))
    if chances is None or standing.progress is None:
        return table
    title, *stages = goals_by_column(standing.progress).items()
    open_stages = [(name, goal) for name, goal in stages if chances.is_open(goal)]
    for name, goal in (*open_stages, title):
        cells = [
            settled(chances, goal, team) or _with_error(chances, goal, team)
            for team in standing.order
        ]
        table = table.with_columns(pl.Series(name, cells, pl.String))
    return table


def _with_error(chances: Chances, goal: int, team: int) -> str:
    share = chances.shares[goal, team]
    text = percent(share, chances.runs)
    return text if text[0] in "<>" else f"{text} ± {100 * share_error(share, chances.runs):.1f}"


def champions_in_words(standing: Standing) -> str:
    """Empty until it is over."""
    if standing.progress is None or not standing.champions:
        return ""
    names = in_words([repr(standing.progress.teams.names[team]) for team in standing.champions])
    where = f" of division {standing.division}" * bool(standing.division)
    if standing.champions[1:]:
        return f"{names} share first place{where}: no tie-break separates them."
    return f"Champion{where}: {names}."
