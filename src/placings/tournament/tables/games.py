"""The games of a real event: read from a log, and added to a scoreboard."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from placings.errors import PlacingsError, count, note
from placings.kernels import Floats, Ints
from placings.log import MatchLog
from placings.log.awards.counting import scoring
from placings.log.awards.rows import awards_where
from placings.log.identity import ANY_MADE_UP_ID
from placings.tournament.fields.fitted import Roster
from placings.tournament.fields.kills import team_kills
from placings.tournament.scoreboard import UNIT, Scoreboard
from placings.tournament.scorelines import team_scores
from placings.tournament.stage import Stage
from placings.tournament.tables.from_python import score_game

_MADE_UP_ID = re.compile(rf"\b{ANY_MADE_UP_ID}")
# Only a log that has its walkovers among its matches has these columns. Headers are trimmed, so no
# kept column has their names.
RATED_BEFORE = " rated before"  # of a match: how many of the earlier ones are rated
SHARE = " share"  # of a row: what it was awarded, or null in a game that was played
_WIN, _DRAW = 1.0, 0.5  # as shares
LIST_THE_TEAMS = "list all the teams, with --teams or as `teams` in the format"


class Misfit(PlacingsError):
    """The games of a log cannot be those of the format."""


class Caveat(NamedTuple):
    """What a table takes on trust."""

    fact: str  # which readers of a page are told too
    cure: str = ""
    is_doubt: bool = True  # False for a reading that is most likely right

    def say(self) -> None:
        note(f"{self.fact} {self.cure}".strip())


class Bye(NamedTuple):
    """Points that a team got for a round without an opponent."""

    label: str  # as in a game
    roster: Roster
    share: float  # of a win


class PlayedGame(NamedTuple):
    """The lists and arrays have an entry for each team."""

    match: str  # its id; or, if that is made up, its sides and its date
    number: int  # in the log
    labels: list[str]  # empty for a side that is known only by its players
    rosters: Sequence[Roster]
    places: Ints
    kills: Floats  # NaN where unknown
    scores: Floats  # likewise
    penalties: Floats
    conceded: Floats | None  # in a game of two sides, the other's score
    has_places: bool = True  # False if `places` are only the order of the points that were won
    day: date | None = None
    rated_before: int = 0  # how many of the log's earlier matches are rated
    awarded: Floats | None = None  # in a walkover, each side's share of a win
    byes: Sequence[Bye] = ()  # of other teams, which are scored together with this game
    is_bye: bool = False  # see `byes_as_games`

    @property
    def is_awarded(self) -> bool:
        return self.awarded is not None

    @property
    def shares(self) -> Floats:
        """In a game of two sides: 1 for a win, ½ for a draw and 0 for a loss."""
        if self.awarded is not None:
            return self.awarded
        return np.where(self.places == self.places.min(), _DRAW if self.drawn else _WIN, 0.0)

    @property
    def two_sided(self) -> bool:
        return self.conceded is not None

    @property
    def drawn(self) -> bool:
        if self.awarded is not None:
            return bool((self.awarded == _DRAW).all())
        return self.two_sided and len(self.places) > 1 and len(set(self.places.tolist())) == 1

    @property
    def ranked_by_score(self) -> bool:
        return bool((np.sort(-self.scores).searchsorted(-self.scores) + 1 == self.places).all())


def read_games(log: MatchLog, numbers: Ints) -> list[PlayedGame]:
    """The matches with these numbers."""
    ranks, kills, scores = log.teams["rank"].to_numpy(), team_kills(log), team_scores(log)
    penalties = np.zeros(len(ranks))
    if "penalty" in log.teams:
        penalties = log.teams["penalty"].cast(pl.Float64).fill_null(0).to_numpy()
    # Whole columns become lists once: Polars takes long over each small slice.
    first, last = (int(numbers.min()), int(numbers.max()) + 1) if len(numbers) else (0, 0)
    part, offset = log.between(first, last), log.team_start[first]
    matches, labels = part.matches["match"].to_list(), part.teams["team"].fill_null("").to_list()
    ids = part.players["player"].fill_null("")[part.player].to_list()
    rosters = [ids[start:stop] for start, stop in pairwise(part.row_start.tolist())]
    games, dates, byes = [], part.dates().to_list(), _byes_by_game(log)
    rated_before = part.matches.get_column(RATED_BEFORE, default=pl.Series(range(first, last)))
    shares = np.full(part.teams.height, np.nan)
    if SHARE in part.rows:
        shares = part.rows[SHARE].to_numpy()[part.row_start[:-1]]
    counts, is_awarded = rated_before.to_list(), (~np.isnan(shares)).tolist()
    for number in numbers.tolist():
        teams = slice(*log.team_start[number : number + 2])
        own = slice(teams.start - offset, teams.stop - offset)
        results = _places(ranks[teams]), kills[teams], scores[teams], penalties[teams]
        conceded = scores[teams][::-1] if teams.stop - teams.start == 2 else None
        names, match = labels[own], matches[number - first]
        if conceded is not None:  # a reader calls a pair such as "Ana & Bo" after its first player
            pairs = zip(names, rosters[own], strict=True)
            names = ["" if name in roster and roster[1:] else name for name, roster in pairs]
        day, awarded = dates[number - first], shares[own] if is_awarded[own.start] else None
        if awarded is not None or _MADE_UP_ID.search(match):
            match = _described(names, rosters[own], day, number)
        game = PlayedGame(
            match,
            number,
            names,
            rosters[own],
            *results,
            conceded,
            day=day,
            rated_before=counts[number - first],
            awarded=awarded,
            byes=byes.get(number, ()),
        )
        games.append(game)
    return games


def _byes_by_game(log: MatchLog) -> dict[int, list[Bye]]:
    """Those that give points, by the number of the match that they are scored with."""
    rows = awards_where(scoring(log.awarded), pl.col("bye"))
    if rows is None:
        return {}
    team = pl.coalesce("team", "player") if "team" in rows else pl.col("player")
    each = rows.drop_nulls("player").group_by("award", "before", "share", maintain_order=True)
    byes = defaultdict(list)
    for _, before, share, label, roster in each.agg(team.first().alias("team"), "player").rows():
        is_unnamed = label in roster and len(roster) > 1
        byes[before - 1].append(Bye("" if is_unnamed else label, sorted(roster), share))
    return byes


def byes_as_games(game: PlayedGame) -> list[PlayedGame]:
    """The game without its byes, and then each of those as a game of one side."""
    if not game.byes:
        return [game]
    first, blank = np.ones(1, np.int32), np.full(1, np.nan)
    alone = game._replace(
        places=first,
        kills=blank,
        scores=blank,
        penalties=np.zeros(1),
        conceded=blank,
        byes=(),
        is_bye=True,
    )
    return [game._replace(byes=())] + [
        alone._replace(labels=[bye.label], rosters=[bye.roster], awarded=np.array([bye.share]))
        for bye in game.byes
    ]


def _described(labels: list[str], rosters: Sequence[Roster], day: date | None, number: int) -> str:
    """For a keeper to find a game by."""
    sides = [label or " & ".join(roster) for label, roster in zip(labels, rosters, strict=True)]
    what = " v ".join(sides) if len(sides) == 2 else f"number {number + 1}"
    return f"{what}, {day}" if day else what


def _places(ranks: Floats) -> Ints:
    """Ranks as they are written, gaps and all, unless they cannot be places."""
    written = ((ranks == ranks.round()) & (ranks >= 1) & (ranks <= 1_000_000)).all()
    return np.array(ranks if written else np.sort(ranks).searchsorted(ranks) + 1, np.int32)


def add_game(
    board: Scoreboard, stage: Stage, lobby: int, game: PlayedGame, teams: list[int]
) -> None:
    """Score `game`, which `teams` played in the board's lobby of this number."""
    if stage.use_score and np.isnan(game.scores).all() and not stage.awards_points:
        raise stage.refusal(
            f"use_score is true, but match {game.match!r} has no score. Add it to the log, or "
            "name its column with --column score=HEADER."
        )
    scores = game.scores if stage.use_score else np.full(len(teams), np.nan)
    logged = np.rint(np.column_stack([scores, game.penalties]) * UNIT)
    # Where kills score, the top scorer need not have won, so no team is credited with a place.
    hidden = not game.has_places and stage.kill_points
    places = np.full_like(game.places, len(teams)) if hidden else game.places
    results: Any = np.array(teams, np.uint32), places, np.nan_to_num(game.kills), logged
    rules, record = board.stages[stage.number], board.lobbies[lobby]
    if game.is_awarded and not game.drawn and (halved := game.shares == _DRAW).any():
        # After ½-0 only one side has drawn. A copy of the lobby keeps it from counting two games.
        drew: Any = [*(each[halved] for each in results), True]
        score_game(rules, board.lobbies[[lobby]][0], board.teams, board.best, *drew)
        results = tuple(each[~halved] for each in results)
    results = *results, game.drawn
    score_game(rules, record, board.teams, board.best, *results)
    if game.conceded is not None and not np.isnan(game.scores).any():
        board.teams["score_for"][teams] += np.rint(game.scores * UNIT)
        board.teams["score_against"][teams] += np.rint(game.conceded * UNIT)


def add_bye(board: Scoreboard, stage: Stage, share: float, teams: list[int]) -> None:
    """Give `teams` the points of a win or of a draw, but no game."""
    rules = board.stages[stage.number]
    board.teams["points"][teams] += rules["points"][1] if share == _WIN else rules["draw"]


def note_gaps(stages: Sequence[Stage], games: Sequence[PlayedGame]) -> None:
    """Say what the rules need and the games lack, and what the games have and the rules ignore."""
    games = [game for game in games if not game.is_awarded]
    if not games:
        return
    unscored = np.isnan(np.concatenate([game.scores for game in games]))
    if any(stage.use_score for stage in stages):
        if unscored.any():
            missing = count(int(unscored.sum()), "result")
            note(f"The score is missing from {missing}. There, places and kills give the points.")
        return
    unknown = np.isnan(np.concatenate([game.kills for game in games]))
    if unknown.any() and any(stage.kill_points for stage in stages):
        note(
            "These games have no kills, so only places score."
            if unknown.all()
            else f"Kills are missing from {count(int(unknown.sum()), 'result')}, and count as 0."
        )
    larger = [game for game in games if not game.two_sided]
    if tied := sum(len(set(game.places)) < len(game.places) for game in larger):
        note(f"Teams share a place in {count(tied, 'game')}. Each gets that place's points.")
    # Goals are no points, and a format with points for a win and a defeat is made for them.
    has_goals = not larger and len(stages[0].points) == 2
    if not (unscored.any() or has_goals) and all(game.ranked_by_score for game in games):
        note(
            "Places follow the log's `score`, and points are given for those places. If the "
            "scores are the points themselves, write use_score = true at the top of the format."
        )
