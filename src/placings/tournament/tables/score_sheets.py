"""Sheets that have each team's score in a game, and not its place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from placings.errors import some
from placings.log import MatchLog
from placings.tournament.format import Format, stages_of
from placings.tournament.stage import Stage
from placings.tournament.tables.games import Caveat, Misfit, PlayedGame

_LARGEST_SQUAD = 4  # players, where neither the format nor the sheet says
_LIVES = 2  # a judgement: with respawns, a game has at most so many kills for each player
_A_FEW = 0.25  # of the games, in which a team may be missing, or fined, or mistyped


class Reading(NamedTuple):
    """The format and the games, as such a sheet lets them be used."""

    format: Format
    games: list[PlayedGame]
    caveats: list[Caveat]


def read_scores(format: Format, games: list[PlayedGame], log: MatchLog) -> Reading:
    """Where kills score, the order of the scores is not the order in which teams finished."""
    stages, unchanged = stages_of(format), Reading(format, games, [])
    kills_score = any(stage.kill_points for stage in stages)
    uses_score = all(stage.use_score for stage in stages)
    if not (kills_score or uses_score):  # the highest score wins, as in a board game
        return unchanged
    by_score = [not game.two_sided and game.ranked_by_score for game in games]
    unplaced = [game for game, follows in zip(games, by_score, strict=True) if follows]
    odd = [game for game in unplaced if not _adds_up(game, stages[0], format.squad)]
    are_points = kills_score and len(odd) <= _A_FEW * len(unplaced)
    # A league or an export has forgotten that its places came from scores. Shared ones betray it.
    shared = any(len(set(game.places)) < len(game.places) for game in unplaced)
    if not (unplaced and (log.ranked_by_score or (are_points and shared and all(by_score)))):
        return unchanged
    caveats = []
    if not uses_score:
        if not are_points:
            _refuse_kills_with_no_places(format, unplaced)
            return unchanged
        format = format.changed({"use_score": True})
        fact = "The results have scores and no places, so each score counts as the game's points."
        cure = "If they are not the points, add a column of places."
        caveats.append(Caveat(fact, cure, is_doubt=False))
    if are_points and odd:
        matches = some([repr(game.match) for game in odd])
        fact = f"The scores of match {matches} do not add up to a game's points."
        caveats.append(Caveat(fact, "Look for a slip or a missing row."))
    marked = [
        game._replace(has_places=not follows) for game, follows in zip(games, by_score, strict=True)
    ]
    return Reading(format, marked, caveats)


def _adds_up(game: PlayedGame, stage: Stage, squad: int | None) -> bool:
    """Whether a game's scores add up to the format's points for places, and to some kills."""
    teams = len(game.scores)
    players = teams * (squad or max(_LARGEST_SQUAD, *map(len, game.rosters)))
    for_kills = game.scores.sum() - sum(stage.points[:teams])
    return bool(0 <= for_kills <= _LIVES * players * stage.kill_points)


def _refuse_kills_with_no_places(format: Format, games: Sequence[PlayedGame]) -> None:
    for game in games:
        if not np.isnan(game.kills).all():
            raise Misfit(
                f"Match {game.match!r} has scores and no places, but {format.name} gives points "
                "for places and kills, and the scores are not those points. Add a column of "
                "places. If the scores are to be the points, write use_score = true at the top "
                "of the format."
            )
