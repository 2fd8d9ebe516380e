"""Lobbies from a queue."""

from typing import Any

import numpy as np
import polars as pl

from placings import checks
from placings.engine.model import check_players
from placings.errors import PlacingsError, count, note, some
from placings.forecast.annealing import Parties, Strengths, annealed
from placings.forecast.lobbies import lobbies_of
from placings.forecast.pairs import PROBIT, Forecast
from placings.forecast.wins import win_chances
from placings.kernels import Floats, Ints, read_only
from placings.log.limits import LARGEST
from placings.log.runs import run_starts
from placings.ratings.answers.lineups import Lineups
from placings.ratings.answers.predict import MOST_TEAMS
from placings.ratings.names import near_names
from placings.ratings.snapshot import Snapshot
from placings.readers.queue import read_queue

# Limits far above real use, so that a mistake is refused at once.
MOST_SQUAD = 100
MOST_QUEUED = 2_000_000
_LONGEST_WAIT = 1e9  # seconds, which is over thirty years
# These are judgements, whose effect benchmarks/matchmaking.py shows.
_MOVES = 200  # for each ticket, to make a lobby's teams even
_GAP = 0.4  # in log-odds, the spread that a ticket accepts at once: a lead that wins 60% of games
_WIDENING = 3.0  # what it adds to that when it has waited half of `max_wait`


def checked_queue(queue: Any, teams: int, squad: int) -> pl.DataFrame:
    """`ticket player waited`, if lobbies of this shape can be made from such a queue."""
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
    checks.number("max_wait", max_wait, 0, _LONGEST_WAIT)
    gap = None if gap is None else checks.number("gap", gap, 0, LARGEST)
    teams, squad, seed = int(teams), int(squad), checks.seed(seed)
    check_players(snapshot.engine.system, teams * squad)
    # In the order of ids, so that the order of the rows changes nothing.
    rows = queue.with_row_index("row").sort("ticket", "player").with_row_index("seat")
    lineups = Lineups(snapshot, _ids(snapshot, rows["player"]).to_list())
    alone = lineups.alone()

    size = rows["ticket"].rle().struct.field("len").to_numpy().astype(np.int64)
    first_row = run_starts(size)[:-1]
    total = np.add.reduceat(alone.strength, first_row)
    waited = np.maximum.reduceat(rows["waited"].to_numpy(), first_row)
    lots = np.random.default_rng(seed).random(len(size))
    turn = np.lexsort((lots, -waited)).argsort()  # the longest wait has the first
    accepted = _accepted(alone, waited, gap, max_wait)
    lobby, team = lobbies_of(size, total / size, accepted, turn, teams, squad)
    if squad > 1:
        team = _evened(lobby, team, Parties(size, np.zeros_like(size), total), squad, seed)

    tickets = pl.DataFrame({"lobby": lobby, "team": team, "turn": turn, "rating": total / size})
    rows = rows.hstack(tickets[np.repeat(np.arange(len(size)), size)])
    playing = _described(rows.filter(pl.col("lobby") >= 0), lineups, teams, squad)
    waiting = rows.filter(pl.col("lobby") < 0).sort("turn", "row").select("ticket", "player")
    return pl.concat([playing, waiting], how="diagonal")


def _evened(lobby: Ints, team: Ints, tickets: Parties, squad: int, seed: int) -> Ints:
    """Each ticket's team, after swaps within each lobby that make its teams more even."""
    placed = np.flatnonzero(lobby >= 0)
    placed = placed[np.argsort(lobby[placed], kind="stable")]
    lobby_start = run_starts(np.unique(lobby[placed], return_counts=True)[1])
    parties = Parties(tickets.size[placed], tickets.new[placed], tickets.value[placed])
    as_sums = Strengths(np.ones((squad + 1, 1)), np.zeros((squad + 1, 1)))
    team = team.copy()
    team[placed] = annealed(parties, team[placed], lobby_start, as_sums, _MOVES, seed)
    return team


def _described(playing: pl.DataFrame, lineups: Lineups, teams: int, squad: int) -> pl.DataFrame:
    """The rows of those who play. Lobbies, and the teams in each, go by their longest wait."""
    playing = playing.with_columns(
        lobby=pl.col("turn").min().over("lobby").rank("dense").cast(pl.Int64),
        team=pl.col("turn").min().over("lobby", "team"),
        spread=(pl.col("rating").max() - pl.col("rating").min()).over("lobby"),
    ).sort("lobby", "team", "turn", "row")
    players = teams * squad
    lobbies = playing.height // players
    seats = playing["seat"].to_numpy().reshape(lobbies, players)
    forecast = lineups.forecast(seats, np.full((lobbies, teams), squad))
    wins = win_chances(forecast, read_only(np.arange(lobbies + 1) * teams, np.int64))
    favourite = wins.reshape(lobbies, teams).max(axis=1)
    team_number = np.arange(playing.height) % players // squad + 1
    return playing.select(
        "lobby",
        pl.Series("team", team_number),
        "ticket",
        "player",
        "spread",
        pl.Series("favourite", np.repeat(favourite, players)),
    )


def _accepted(alone: Forecast, waited: Floats, gap: float | None, max_wait: float) -> Floats:
    """The widest spread that each ticket accepts. One game's luck gives the scale."""
    model = alone.model
    luck = np.sqrt(2 * np.median(alone.noise)) if len(waited) else 0.0
    # The points in one unit of log-odds. A setting is above 1 / LARGEST, so this is finite.
    unit = luck / (PROBIT if model.normal else 1) / model.sharpness
    accepted = np.full(len(waited), np.inf)
    patient = waited < max_wait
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
        names = found.zip_with(unknown, names).fill_null(names)
        unknown &= found.is_null()
        if len(twice := names.filter(names.is_duplicated())):
            raise PlacingsError(f"{twice[0]!r} is queued by id and by name. Keep one row.")
    if new := names.filter(unknown).to_list():
        note(
            f"{count(len(new), 'player')} with no rating will count as new: "
            f"{some([*map(repr, new)])}.{near_names(snapshot, new[0])}"
        )
    return names
