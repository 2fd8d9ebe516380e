"""Lobbies from a queue."""

from typing import Any

import numpy as np
import polars as pl

from placings import checks
from placings.engine.model import check_players
from placings.errors import PlacingsError, count, note, some
from placings.forecast.lobbies.pools import WAITING, Tickets
from placings.forecast.lobbies.search import lobbies_of
from placings.kernels import Floats, Ints
from placings.log.runs import run_starts
from placings.ratings.answers.lineups import Lineups
from placings.ratings.answers.matchmaking.reasons import reasons
from placings.ratings.answers.matchmaking.regions import entries_of, reach_of, regions_of
from placings.ratings.answers.matchmaking.rules import Rules, luck_of, party_ratings
from placings.ratings.answers.matchmaking.teams import evened, favourites
from placings.ratings.names import near_names
from placings.ratings.snapshot import Snapshot
from placings.readers.queue.rows import Queue, read_queue

MOST_QUEUED = 2_000_000  # far above real use, so that a mistake is refused at once


def checked_queue(source: Any, rules: Rules) -> Queue:
    queue = read_queue(source, rules.squad)
    if queue.rows.height > MOST_QUEUED:
        raise PlacingsError(
            f"A queue of {queue.rows.height:,} players is too long. Give at most {MOST_QUEUED:,}."
        )
    return queue


def matchmake(snapshot: Snapshot, queue: Queue, rules: Rules, seed: int) -> pl.DataFrame:
    """`lobbies`, with a note on those who are still without one after `max_wait`."""
    table = lobbies(snapshot, queue, rules, seed)
    overdue = queue.rows.filter(pl.col("waited") >= rules.max_wait)["ticket"]
    left = table.filter(pl.col("lobby").is_null(), pl.col("ticket").is_in(overdue.implode()))
    if left.height:
        why = left["reason"][0]  # that of the longest wait
        note(f"No lobby for {count(left.height, 'player')} after max_wait. {why}")
    return table


def lobbies(snapshot: Snapshot, queue: Queue, rules: Rules, seed: int) -> pl.DataFrame:
    """The table of `Ratings.matchmake`."""
    teams, squad, seed = rules.teams, rules.squad, checks.seed(seed)
    check_players(snapshot.engine.system, teams * squad)
    # In the order of ids, so that the order of the rows changes nothing.
    rows = queue.rows.with_row_index("row").sort("ticket", "player").with_row_index("seat")
    lineups = Lineups(snapshot, _ids(snapshot, rows["player"]).to_list())
    alone = lineups.alone()
    luck = luck_of(alone)

    start = run_starts(rows["ticket"].rle().struct.field("len").to_numpy())
    waited = np.maximum.reduceat(rows["waited"].to_numpy(), start[:-1])
    urgency = rules.urgency(waited)
    tickets = _tickets(start, alone.strength, waited, luck, rules, seed)
    reach = reach_of(queue.regions, rows["row"].to_numpy(), start[:-1], urgency, rules)
    gap_at_mismatch = rules.accepted_gap(rules.mismatch_urgencies(), luck)
    seats = lobbies_of(tickets, entries_of(reach), gap_at_mismatch, teams, squad)
    team = evened(seats, start, lineups, alone.strength, seed) if squad > 1 else seats.team

    names = queue.regions.names if queue.regions else []
    waiting = np.flatnonzero(seats.lobby == WAITING)
    why = reasons(tickets, waiting, reach, urgency, names, rules)
    by_ticket = pl.DataFrame({"lobby": seats.lobby, "team": team, "turn": tickets.turn})
    if queue.has_region_columns:
        region = pl.Series(regions_of(seats.lobby, reach))
        named = region.replace_strict(dict(enumerate(names)), default=None, return_dtype=pl.String)
        by_ticket = by_ticket.with_columns(region=named.cast(pl.String))
    reason = pl.repeat("", len(waited), eager=True).scatter(waiting, why)
    by_player = by_ticket.with_columns(reason=reason)[np.arange(len(waited)).repeat(tickets.size)]
    return _table(rows.hstack(by_player).with_columns(rating=alone.strength), lineups)


def _tickets(
    start: Ints, rating: Floats, waited: Floats, luck: float, rules: Rules, seed: int
) -> Tickets:
    """Each ticket has the players from its `start` to the next, and `rating` is theirs."""
    urgency = rules.urgency(waited)
    lots = np.random.default_rng(seed).random(len(waited))
    return Tickets(
        size=np.diff(start),
        rating=party_ratings(rating, start, luck),
        turn=np.lexsort((lots, -waited)).argsort(),
        gap=rules.accepted_gap(urgency, luck),
        mismatch=rules.accepted_mismatch(urgency),
        fewest_teams=rules.fewest_teams(urgency),
        short_teams=rules.accepts_short_teams(urgency),
    )


def _table(rows: pl.DataFrame, lineups: Lineups) -> pl.DataFrame:
    """Those who play, and then those who wait. Lobbies and teams go by their longest wait."""
    turn, rating = pl.col("turn"), pl.col("rating")
    playing = (
        rows.filter(pl.col("lobby") != WAITING)
        .with_columns(
            lobby=turn.min().over("lobby").rank("dense").cast(pl.Int64),
            team=turn.min().over("lobby", "team"),
            spread=(rating.max() - rating.min()).over("lobby"),
        )
        .sort("lobby", "team", "turn", "row")
        .with_columns(team=pl.col("team").rle_id().cast(pl.Int64))
        .with_columns(team=pl.col("team") - pl.col("team").min().over("lobby") + 1)
    )
    lobby = playing["lobby"].to_numpy() - 1
    favourite = favourites(lobby, playing["team"].to_numpy(), playing["seat"].to_numpy(), lineups)
    playing = playing.with_columns(favourite=favourite[lobby])
    waiting = rows.filter(pl.col("lobby") == WAITING).sort("turn", "row").drop("lobby", "team")
    columns = ["lobby", "team", "ticket", "player", "spread", "favourite", "region", "reason"]
    table = pl.concat([playing, waiting], how="diagonal")
    return table.select(name for name in columns if name in table)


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
