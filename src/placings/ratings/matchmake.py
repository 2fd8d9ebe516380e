"""Lobbies from a queue."""

from typing import Any

import numpy as np
import polars as pl

from placings import checks
from placings.engine.replay import NOTHING
from placings.errors import PlacingsError, count, note
from placings.forecast.annealing import Parties, Strengths, annealed
from placings.forecast.lobbies import lobbies_of
from placings.forecast.pairs import PROBIT, Forecast
from placings.forecast.wins import win_chances
from placings.kernels import Floats, read_only
from placings.log.runs import run_starts
from placings.ratings.names import near_names
from placings.ratings.predict import MOST_TEAMS, forecast_alone, forecast_lineups
from placings.ratings.snapshot import Snapshot
from placings.readers.diagnostics import some
from placings.readers.queue import read_queue

MOST_SQUAD = 100
MOST_QUEUED = 2_000_000
_MOVES = 200  # for each ticket, to make a lobby's teams even
_GAP, _WIDENING = 0.4, 3.0  # in log-odds: a lead of 0.4 wins 60% of games


def checked_queue(queue: Any, teams: int, squad: int) -> pl.DataFrame:
    checks.whole("teams", teams, 2, MOST_TEAMS)
    rows = read_queue(queue, checks.whole("squad", squad, 1, MOST_SQUAD))
    if rows.height > MOST_QUEUED:
        raise PlacingsError(
            f"A queue of {rows.height:,} players is too long. Give at most {MOST_QUEUED:,}."
        )
    return rows


def matchmake(
    snapshot: Snapshot,
    queue: pl.DataFrame,
    teams: int,
    squad: int,
    gap: float | None,
    max_wait: float,
    seed: int,
) -> pl.DataFrame:
    """`queue` is from `checked_queue`."""
    checks.number("max_wait", max_wait, 0, 1e9)
    gap = None if gap is None else checks.number("gap", gap, 0, 1e12)
    teams, squad, seed = int(teams), int(squad), checks.seed(seed)
    if snapshot.engine.system.duels_only and teams * squad > 2:
        raise PlacingsError(
            f"{snapshot.engine.system.key} is for two solo players only. Use royale or whr."
        )
    # In the order of ids, so that the order of the rows changes nothing.
    rows = queue.with_row_index("row").sort("ticket", "player")
    seated = snapshot.seated(_ids(snapshot, rows["player"]).to_list())
    alone = forecast_alone(snapshot, seated)
    size = rows["ticket"].rle().struct.field("len").to_numpy().astype(np.int64)
    first, tickets = run_starts(size)[:-1], len(size)
    total = np.add.reduceat(alone.strength, first)
    waited = np.maximum.reduceat(rows["waited"].to_numpy(), first)
    turn = np.lexsort((np.random.default_rng(seed).random(tickets), -waited)).argsort()
    accepted = _accepted(alone, waited, gap, max_wait)
    lobby, team = lobbies_of(size, total / size, accepted, turn, teams, squad)

    placed = np.flatnonzero(lobby >= 0)
    placed = placed[np.argsort(lobby[placed], kind="stable")]
    start = run_starts(np.unique(lobby[placed], return_counts=True)[1])
    if squad > 1:
        parties = Parties(size[placed], np.zeros_like(placed), total[placed])
        summed = Strengths(np.ones((squad + 1, 1)), np.zeros((squad + 1, 1)))
        team[placed] = annealed(parties, team[placed], start, summed, _MOVES, seed)
    table = pl.DataFrame({"lobby": lobby, "team": team, "turn": turn, "rating": total / size})
    rows = rows.with_row_index("seat").hstack(table[np.repeat(np.arange(tickets), size)])
    # Lobbies, and the teams in each, are numbered by their longest wait.
    playing = rows.filter(pl.col("lobby") >= 0).with_columns(
        lobby=pl.col("turn").min().over("lobby").rank("dense").cast(pl.Int64),
        team=pl.col("turn").min().over("lobby", "team"),
        spread=(pl.col("rating").max() - pl.col("rating").min()).over("lobby"),
    )
    playing, seats = playing.sort("lobby", "team", "turn", "row"), teams * squad
    sizes = np.full((playing.height // seats, teams), squad)
    lineups = playing["seat"].to_numpy().reshape(-1, seats)
    forecast = forecast_lineups(snapshot, seated, lineups, sizes, NOTHING)
    wins = win_chances(forecast, read_only(np.arange(len(sizes) + 1) * teams, np.int64))
    playing = playing.select(
        "lobby",
        pl.Series("team", np.arange(playing.height) % seats // squad + 1),
        *("ticket", "player", "spread"),
        favourite=pl.Series(np.repeat(wins.reshape(-1, teams).max(axis=1), seats)),
    )
    waiting = rows.filter(pl.col("lobby") < 0).sort("turn", "row").select("ticket", "player")
    return pl.concat([playing, waiting], how="diagonal")


def _accepted(alone: Forecast, waited: Floats, gap: float | None, max_wait: float) -> Floats:
    """The widest spread that each ticket accepts. One game's luck gives the scale."""
    model, luck = alone.model, np.sqrt(2 * np.median(alone.noise)) if len(waited) else 0.0
    unit = luck / (PROBIT if model.normal else 1) / max(model.sharpness, 1e-9)
    accepted, patient = np.full(len(waited), np.inf), waited < max_wait
    widened = _WIDENING * unit * waited[patient] / (max_wait - waited[patient])
    accepted[patient] = (_GAP * unit if gap is None else gap) + widened
    return accepted


def _ids(snapshot: Snapshot, names: pl.Series) -> pl.Series:
    """The ids of queued players, who may go by a display name that only they have."""
    players = snapshot.state.players
    unknown = ~names.is_in(players["player"].implode())
    if "name" in players and unknown.any():
        named = players.filter(pl.col("name").is_unique()).drop_nulls(["player", "name"])
        found = names.replace_strict(named["name"], named["player"], default=None)
        names, unknown = found.zip_with(unknown, names).fill_null(names), unknown & found.is_null()
        if len(twice := names.filter(names.is_duplicated())):
            raise PlacingsError(f"{twice[0]!r} is queued by id and by name. Keep one row.")
    if new := names.filter(unknown).to_list():
        note(
            f"{count(len(new), 'player')} with no rating will count as new: "
            f"{some([*map(repr, new)])}.{near_names(snapshot, new[0])}"
        )
    return names
