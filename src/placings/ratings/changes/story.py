"""One player's part of the results, with the names of those whom they played with and against."""

from typing import NamedTuple

import numpy as np
import polars as pl

from placings.engine.engine import forecast_in
from placings.engine.offsets import bot_rows
from placings.engine.replay import Trace
from placings.errors import PlacingsError
from placings.kernels import Floats, Ints
from placings.log import MatchLog
from placings.log.match_log import Appearances, appearances
from placings.log.names import is_listed, is_pseudonym, player_id
from placings.ratings.changes.between import moves_between
from placings.ratings.changes.figures import decimals_for, step
from placings.ratings.changes.reasons import Reasons
from placings.ratings.changes.results import row_results, team_results
from placings.ratings.changes.sides import other_team, sides
from placings.ratings.labels import labels
from placings.ratings.names import known_player
from placings.ratings.rosters import as_row
from placings.ratings.snapshot import Snapshot

FORGOTTEN = "forgotten player"
# Players in a match of more than two sides, up to which the opponents are named. A judgement: it
# takes in a table of a board game, and leaves out a race.
_SMALL_LOBBY = 8
_NOISE = 1e-6  # points: well above the rounding of floats, and below what is ever printed
_FINER = 2  # further decimals, for the reason of a change that is too small to be printed


class Story(NamedTuple):
    """How one player came by their rating."""

    player: str
    name: str
    # Their `row_results` and `sides`, with `result opponent_score expected_rank running_deviation
    # why`, and the others by id as `teammates opponents` and by name as `with against`.
    matches: pl.DataFrame
    between: pl.DataFrame  # their `moves_between`
    rating: float | None  # in the list
    decimals: int  # with which the site prints a change


def story_of(snapshot: Snapshot, asked: str) -> Story:
    """That of the player who has the id or the name `asked`."""
    if is_pseudonym(player_id(asked)):
        raise PlacingsError(
            f"{asked!r} stands for somebody who has been forgotten, and whose matches are not "
            "shown. Give another player."
        )
    player, log, state = known_player(snapshot, asked), snapshot.log, snapshot.state
    own, teams, trace = appearances(log, player), team_results(log), snapshot.trace()
    everyones = row_results(snapshot, teams, trace, wanted=own.teams)
    _, decimals = decimals_for(everyones)
    results = everyones[own.rows]

    two_sided = np.diff(log.team_start)[own.matches] == 2
    opponent = np.where(two_sided, other_team(log, own.matches, own.teams), own.teams)
    has_chances = snapshot.model.noise_model is not None
    matches = results.with_columns(
        *(column[own.teams] for column in sides(log)),
        *_others(snapshot, own),
        result=_result(),
        opponent_score=pl.when(pl.lit(two_sided)).then(teams["score"][opponent]),
        expected_rank="expected" if has_chances else _places_by_strength(snapshot, trace, own),
        running_deviation=np.sqrt(trace.after["variance"][own.rows]),
        why=_reasons(snapshot, results, decimals),
    )
    between = moves_between(snapshot, everyones).filter(player=player)
    seat = state.players["player"].index_of(player)
    assert seat is not None
    rating = float(state.pool["rating"][seat])
    name = labels(state.players)[seat]
    between = _leading_to(rating, matches, between, len(log))
    return Story(player, name, matches, between, None if np.isnan(rating) else rating, decimals)


def _leading_to(
    listed: float, matches: pl.DataFrame, between: pl.DataFrame, end: int
) -> pl.DataFrame:
    """`between`, with a last move if the steps miss the list, as in a file of an earlier model."""
    steps = pl.concat([between, matches], how="diagonal_relaxed").sort("match", maintain_order=True)
    last = steps.tail(1).filter((pl.col("running") - pl.lit(listed).fill_nan(None)).abs() > _NOISE)
    last = last.with_columns(
        match=pl.lit(end, pl.Int32),
        is_reset=pl.lit(False),
        what=pl.lit("As saved"),
        why=pl.lit("These ratings were saved by an earlier version, which rated otherwise."),
        previous="running",
        running=listed,
    )
    return pl.concat([between, last.select(between.columns)])


def _result() -> pl.Expr:
    """`won`, `drew` or `lost`; in a lobby `3rd of 20`, `tied 3rd of 20` or `tied last of 20`."""
    place = pl.col("place")
    ending = (place % 10).replace_strict({1: "st", 2: "nd", 3: "rd"}, default="th")
    ending = pl.when((place % 100).is_between(11, 13)).then(pl.lit("th")).otherwise(ending)
    ordinal = place.cast(pl.String) + ending
    shared = "tied " + pl.when("last").then(pl.lit("last")).otherwise(ordinal)
    in_lobby = pl.format("{} of {}", pl.when("tied").then(shared).otherwise(ordinal), "teams")
    of_two = pl.when("won").then(pl.lit("won")).when("drew").then(pl.lit("drew"))
    return pl.when(pl.col("teams") > 2).then(in_lobby).otherwise(of_two.otherwise(pl.lit("lost")))


def _reasons(snapshot: Snapshot, results: pl.DataFrame, decimals: int) -> pl.Series:
    reasons = Reasons(snapshot)
    printed, finer = (
        reasons.of(results.with_columns(change=step("previous", "running", places)), places)
        for places in (decimals, decimals + _FINER)
    )
    return printed.fill_null(finer)


def _places_by_strength(snapshot: Snapshot, trace: Trace, own: Appearances) -> Floats:
    """What a system with no chances expects. Equal teams share the mean of their places."""
    team_start, strength = snapshot.log.team_start, forecast_in(trace, snapshot.model).strength
    places = []
    for team, match in zip(own.teams, own.matches, strict=True):
        lobby = strength[team_start[match] : team_start[match + 1]]
        places.append((lobby > strength[team]).sum() + ((lobby == strength[team]).sum() + 1) / 2)
    return np.array(places, float)


def _others(snapshot: Snapshot, own: Appearances) -> pl.DataFrame:
    """`teammates opponents with against` for each of a player's matches; null if there are none."""
    log, player = snapshot.log, pl.col("player")
    forgotten = pl.when(~is_listed(player) & player.is_not_null()).then(pl.lit(FORGOTTEN))
    people = log.players.select(
        id=pl.coalesce(forgotten, player, pl.lit("")),
        name=pl.coalesce(forgotten, labels(log.players), pl.lit("anonymous")),
    )
    ids, names = people["id"].to_list(), people["name"].to_list()
    bots = bot_rows(log, snapshot.model.offset_columns)

    def by_id(rows: Ints) -> str | None:
        return as_row([ids[log.player[row]] for row in rows]) or None

    def by_name(rows: Ints) -> str | None:
        return ", ".join("bot" if bots[row] else names[log.player[row]] for row in rows) or None

    cells = []
    for row, team, match in zip(*own, strict=True):
        mates, opponents = _rows_beside(log, row, team, match)
        cells.append((by_id(mates), by_id(opponents), by_name(mates), by_name(opponents)))
    schema = dict.fromkeys(("teammates", "opponents", "with", "against"), pl.String)
    return pl.DataFrame(cells, schema, orient="row")


def _rows_beside(log: MatchLog, row: int, team: int, match: int) -> tuple[Ints, Ints]:
    """The rows of a player's teammates, and those of their opponents if they can be named."""
    first_team, last_team = log.team_start[match : match + 2]
    start, stop = log.row_start[[first_team, last_team]]
    members = np.arange(log.row_start[team], log.row_start[team + 1])
    opponents = members[:0]
    if last_team - first_team == 2 or stop - start <= _SMALL_LOBBY:
        opponents = np.r_[start : members[0], members[-1] + 1 : stop]
    return members[members != row], opponents
