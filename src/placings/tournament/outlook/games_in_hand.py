"""Keep ratings from favouring either side while some teams of a round robin have games in hand."""

from collections.abc import Sequence

import numpy as np

from placings.errors import without_notes
from placings.kernels import Floats
from placings.ratings.answers.lineups import forecast_match
from placings.ratings.ratings import Ratings, snapshot_of
from placings.tournament.fields.fitted import Roster
from placings.tournament.scoreboard import SEATED
from placings.tournament.stage import Stage
from placings.tournament.tables.scorer import Scorer


def uneven_stage(scorer: Scorer) -> Stage | None:
    """A round robin under way, if its teams have not all played equally often."""
    if scorer.format.pairing:  # a game or two in hand is no group's trait, but a fixture put off
        return None
    records = scorer.board.teams
    for stage in scorer.stages:
        in_turn = stage.round_robin or scorer.lobbies(stage)["seats"].any()
        games = records["games"][records["stage"] == stage.number]
        if in_turn and scorer.state(stage) == SEATED and len(set(games)) > 1:
            return stage
    return None


def practice_removed(
    scorer: Scorer, stage: Stage, ratings: Ratings, rosters: Sequence[Roster]
) -> Floats:
    """What to add to each strength, so that having played more is no merit in itself.

    A system may raise a rating for practice, and the others will have theirs. So the teams with
    equally many games keep, as a whole, the mean strength that they had before the event.
    """
    gain = forecast_match(snapshot_of(ratings), rosters).strength
    if start := scorer.counted[0].rated_before:
        with without_notes():
            before = ratings.system.fit(ratings.log.between(0, start))
        gain = gain - forecast_match(snapshot_of(before), rosters).strength
    shift, records = np.zeros(len(rosters)), scorer.board.teams
    inside = records["stage"] == stage.number
    for games in set(records["games"][inside]):
        alike = inside & (records["games"] == games)
        # A team or two that missed a game are no group: their mean is their own form.
        if alike.sum() >= max(2, inside.sum() / max(stage.groups, 4) / 2):
            shift[alike] = gain[inside].mean() - gain[alike].mean()
    return shift
