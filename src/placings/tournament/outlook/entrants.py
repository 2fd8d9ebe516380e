"""The teams of a real event, as they are rated at some point of it."""

import math
from dataclasses import replace

import numpy as np

from placings.errors import note
from placings.forecast.draws import propensity_after
from placings.kernels import Floats
from placings.ratings.names import named_rosters
from placings.ratings.ratings import Ratings, snapshot_of
from placings.tournament.fields.fitted import Roster, equal_entrants, fit_field
from placings.tournament.fields.fitted_games import FittedEntrants
from placings.tournament.fields.kills import KillSettings
from placings.tournament.outlook import games_in_hand
from placings.tournament.tables.contest import Contest, Progress
from placings.tournament.tables.scorer import Scorer


def entrants_of(
    contest: Contest,
    progress: Progress,
    ratings: Ratings | None,
    kill_settings: KillSettings | None = None,
) -> FittedEntrants:
    """`ratings` are None if no match has been played."""
    line_ups = _line_ups(contest, len(progress.counted), ratings)
    if ratings is None:
        note(
            "No match comes before this event, so its teams count as equal. To tell them apart, "
            "give a file of earlier results too."
        )
        entrants = equal_entrants(len(line_ups), contest.format.squad or max(map(len, line_ups)))
    else:
        entrants = _rated(progress, ratings, line_ups, kill_settings)
    if contest.format.draw and not entrants.draw_propensity:
        # The rules expect draws, and it is only chance that the log has had none yet.
        decided = len(ratings.log) if ratings else 0
        return replace(entrants, draw_propensity=propensity_after(draws=1, decided=decided))
    return entrants


def _line_ups(contest: Contest, counted: int, ratings: Ratings | None) -> list[Roster]:
    """Each team's latest, or else the listed one, or else the one that it starts with."""
    teams, listed = contest.teams, list(contest.listed.values())
    seen = [
        dict(zip(own, game.rosters, strict=True))
        for own, game in zip(teams.members, contest.games, strict=False)
    ]
    byes = [bye for game in contest.games for bye in game.byes]
    rosters = {teams.byes[bye.roster[0]]: bye.roster for bye in byes}
    rosters |= {team: roster for game in seen[::-1] for team, roster in game.items()}
    known = named_rosters(snapshot_of(ratings), listed) if ratings and listed else listed
    rosters |= zip(teams.seeds, known, strict=True)
    rosters |= {team: roster for game in seen[:counted] for team, roster in game.items()}
    return [rosters[team] for team in range(len(rosters))]


def _rated(
    progress: Progress, ratings: Ratings, line_ups: list[Roster], kills: KillSettings | None
) -> FittedEntrants:
    shift: Floats | float = 0
    if isinstance(progress, Scorer) and (stage := games_in_hand.uneven_stage(progress)):
        shift = games_in_hand.practice_removed(progress, stage, ratings, line_ups)
    fitted, _ = fit_field(ratings, line_ups, progress.teams.names, shift, kills).entrants(
        0, 0, None
    )
    # With a longer history, the ratings know better than one event how far teams differ.
    is_short = len(ratings.log) < 2 * len(progress.counted)
    if is_short and isinstance(progress, Scorer) and not progress.format.pairing:
        return _narrowed(fitted, progress)
    return fitted


def _narrowed(field: FittedEntrants, scorer: Scorer) -> FittedEntrants:
    """The field with its teams no further apart than the event has shown them to be.

    A prior that is too wide gives the title to whoever has been seen least, or began best. The
    measure is the correlation between two places of one team, with the field's own as a prior of
    100% error.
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
