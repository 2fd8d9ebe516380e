"""Where a team stands against the next thing that it can win."""

import math
from typing import NamedTuple

import numpy as np

from placings.tournament.outlook.certainty import OUT, exits
from placings.tournament.outlook.chances import TITLE
from placings.tournament.outlook.races import Race, races_in
from placings.tournament.scoreboard import OVER, SEATED, UNIT, WAITING, Scoreboard, copied
from placings.tournament.stage import Stage
from placings.tournament.tables.from_python import seat
from placings.tournament.tables.scorer import Scorer


class Need(NamedTuple):
    """Figures are in points."""

    stage: Stage  # of its next game
    goal: int  # as in `Chances`: where the first places of that stage lead
    places: int  # how many of its table lead there
    position: int
    games_left: int  # at most
    has_begun: bool  # whether its table has had a game
    lead: float  # over the best team outside those places; or, below 0, behind the last inside
    rival: int  # that team
    to_be_sure: float  # more than this many further points make the goal certain
    to_match_point: float  # 0 or less if it is there; infinite if there is no mark


def needs_of(scorer: Scorer) -> dict[int, Need]:
    """For each team whose next stage has all its teams."""
    board = copied(scorer.board)
    states = scorer.board.progress["state"]
    needs: dict[int, Need] = {}
    for stage in scorer.stages:
        is_ready = (states[scorer.sources(stage)["source"]] == OVER).all()
        if scorer.state(stage) == WAITING and is_ready and stage.tables == 1:
            seat(board, stage.number)
        if board.progress["state"][stage.number] == SEATED:
            races = races_in(board, stage.number)
            for race in races:
                needs |= _needs_in(board, stage, race, len(races))
    return needs


def _needs_in(board: Scoreboard, stage: Stage, race: Race, tables: int) -> dict[int, Need]:
    leads_to = exits(board, stage.number)
    goal = TITLE if leads_to[0] == len(board.stages) else int(leads_to[0]) - 1
    places = int(np.argmax(np.append(leads_to, OUT) != leads_to[0])) // tables
    if leads_to[0] == OUT or not 0 < places < len(race.teams):
        return {}
    begun = bool(board.teams["games"][race.teams].any())
    needs = {}
    for index, team in enumerate(race.teams):
        rival = places if index < places else places - 1
        others = np.sort(np.delete(race.most, index))[::-1]
        may_be_beaten = np.delete(race.may_convert, index).any()
        to_be_sure = math.inf if may_be_beaten else others[places - 1] - race.fewest[index]
        needs[team] = Need(
            stage,
            goal,
            places,
            int(race.ranks[index]),
            int(race.left[index]),
            begun,
            (race.points[index] - race.points[rival]) / UNIT,
            race.teams[rival],
            to_be_sure / UNIT,
            (race.mark - race.points[index]) / UNIT,
        )
    return needs
