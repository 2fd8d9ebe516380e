"""Keep ratings from favouring either side while some teams of a round robin have games in hand."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from placings.errors import without_notes
from placings.kernels import Floats
from placings.ratings.answers.lineups import forecast_match
from placings.ratings.ratings import Ratings, snapshot_of
from placings.tournament.fields.fitted import Roster
from placings.tournament.fields.fitted_games import FittedEntrants
from placings.tournament.scoreboard import SEATED
from placings.tournament.stage import Stage
from placings.tournament.tables.scorer import Scorer


def uneven_stage(scorer: Scorer) -> Stage | None:
    """A round robin under way, if its teams have not all played equally often."""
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
    if start := scorer.counted[0].number:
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


def narrowed(field: FittedEntrants, scorer: Scorer) -> FittedEntrants:
    """The field with its teams no further apart than the event has shown them to be.

    A prior that is too wide gives the title to whoever has been seen least. The measure is the
    correlation between two places of one team, with the field's own as a prior of 100% error.
    """
    count, total, squares = np.zeros((3, field.teams))
    for game, teams in zip(scorer.counted, scorer.teams.members, strict=False):
        result = (game.places - game.places.mean()) / (game.places.std() or 1)
        count[teams] += 1
        total[teams] += result
        squares[teams] += result**2
    pool, pairs = field.pool.copy(), (count * (count - 1)).sum()
    spread = pool["strength"].var() + (pool["strength_spread"] ** 2).mean()
    luck = 0.5 if field.model.normal else math.pi**2 / 6
    expected = spread / (spread + luck)
    if not pairs or not expected:
        return field
    trust = expected**2 / (expected**2 + 2 / pairs)
    seen = np.clip(expected + trust * ((total**2 - squares).sum() / pairs - expected), 0, expected)
    factor = math.sqrt(luck * seen / (1 - seen) / spread)
    pool["rate"] -= (
        (1 - factor) * pool["strength"] * (field.kills.strength_effect if field.kills else 0)
    )
    pool["strength"] *= factor
    pool["strength_spread"] *= factor
    return replace(field, pool=pool)
