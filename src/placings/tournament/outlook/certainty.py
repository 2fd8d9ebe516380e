"""Which stages each team is sure to reach, and which it can no longer reach."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from placings.kernels import Ints
from placings.tournament.outlook.races import races_in
from placings.tournament.scoreboard import OVER, SEATED, WAITING, Scoreboard

OUT = 0  # where a place leads that no stage takes


class Certainty(NamedTuple):
    """By stage from 0, with a last row for the title; and then by team."""

    possible: NDArray[np.bool_]
    certain: NDArray[np.bool_]


def exits(board: Scoreboard, stage: int) -> Ints:
    """For each place of a stage, from 0, the stage that it leads to. The title follows the last."""
    leads_to = np.full(max(board.order.shape[1], 1), OUT)
    for later in range(stage + 1, len(board.stages)):
        rules = board.stages[later]
        entries = board.entries[rules["entry_start"] : rules["entry_stop"]]
        places = entries["place"][(entries["enters"] == 1) & (entries["source"] == stage)]
        leads_to[places[places < len(leads_to)]] = later
    if stage == len(board.stages) - 1:
        leads_to[0] = len(board.stages)
    return leads_to


def certainty_of(board: Scoreboard) -> Certainty:
    title = len(board.stages)
    # For a team that enters a stage: the goals that it may reach, and those that it must.
    may, must = np.eye(title + 1, dtype=bool), np.eye(title + 1, dtype=bool)
    may[OUT] = must[OUT] = False
    for stage in range(title - 1, 0, -1):
        if board.progress["state"][stage] != WAITING:  # its teams are known, and no more will come
            may[stage] = must[stage] = False
            continue
        rules = board.stages[stage]
        size = board.entries["enters"][rules["entry_start"] : rules["entry_stop"]].sum()
        onward = exits(board, stage)[:size]
        may[stage] |= may[onward].any(axis=0)
        must[stage] |= must[onward].all(axis=0)
    reached = np.zeros((title + 1, len(board.teams)), bool)
    for stage in range(1, title):
        reached[stage, board.order[stage, : board.progress["teams"][stage]]] = True
    possible, certain = reached.copy(), reached.copy()
    for team, onward in _ways_on(board):
        possible[:, team] |= may[onward].any(axis=0)
        certain[:, team] |= must[onward].all(axis=0)
    return Certainty(possible[1:], certain[1:])


def _ways_on(board: Scoreboard) -> Iterator[tuple[int, Ints]]:
    """Each team, with all the stages that its latest may send it to."""
    for stage, state in enumerate(board.progress["state"]):
        leads_to, cut = exits(board, stage), board.stages["cut"][stage]
        if state == OVER:
            for place, team in enumerate(board.order[stage, : board.progress["teams"][stage]]):
                if team < len(board.teams) and board.teams["stage"][team] == stage:
                    made_the_cut = board.teams["position"][team] <= cut
                    yield int(team), np.array([leads_to[place] if made_the_cut else OUT])
        elif state == SEATED:
            races = races_in(board, stage)
            sizes = np.array([len(race.teams) for race in races])
            for race in races:
                for team, best, worst in zip(race.teams, *race.positions(), strict=True):
                    # Groups that play apart rank as all their winners, then all their runners-up.
                    first, stop = (
                        sizes.clip(max=best - 1).sum(),
                        sizes.clip(max=min(worst, cut)).sum(),
                    )
                    yield team, np.append(leads_to[first:stop], np.full(int(worst > cut), OUT))
