"""The teams that a format is tried on."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property, partial

import numpy as np
import polars as pl

from placings import checks
from placings.arena import Arena
from placings.errors import PlacingsError, count
from placings.jobs import run_jobs
from placings.log import MatchLog
from placings.log.match import Teams
from placings.ratings.names import named_rosters
from placings.ratings.ratings import Ratings, snapshot_of
from placings.ratings.rosters import as_row
from placings.systems.registry import system_for
from placings.tournament.bracket import check_sizes, teams_needed, uses_seeds
from placings.tournament.fields.arena import ArenaField
from placings.tournament.fields.fitted import FittedField, fit_field
from placings.tournament.fields.refits import Period, fit_periods, latest_teams
from placings.tournament.format import Format, stages_of
from placings.tournament.keys import MAX_GAMES, MAX_TEAMS
from placings.tournament.runs import Entrants, batches, play_games
from placings.tournament.scorelines import Scorelines, scorelines_of
from placings.tournament.stage import blaming

_MOST_ROWS = 100_000_000
NamedTeams = Teams | Mapping[str, Sequence[str]]


class Field:
    """Teams, and the way that their games go.

    Args:
        source: An `Arena`, a log, or ratings fitted to a log. With a log, each run takes the
            line-ups of one recent match, and draws their true strengths from the ratings.
        teams: With a log, the teams to take instead, in the order of their seeds: lists of
            players, or a dict of them by name.
    """

    def __init__(self, source: Arena | MatchLog | Ratings, teams: NamedTeams | None = None) -> None:
        self._kind: ArenaField | FittedField
        if isinstance(source, Arena):
            if teams is not None:
                raise PlacingsError("Named teams need a log that rates their players. Give one.")
            self._kind = ArenaField(source)
        elif isinstance(source, MatchLog | Ratings):
            ratings = source if isinstance(source, Ratings) else system_for(source).fit(source)
            self._kind = fit_field(ratings) if teams is None else _named(ratings, teams)
        else:
            raise PlacingsError(
                f"A field cannot be made from a {type(source).__name__}. "
                "Give an Arena, a log from placings.read, or ratings."
            )

    def __str__(self) -> str:
        return str(self._kind)

    def __repr__(self) -> str:
        return f"<Field: {self}>"

    def simulate(self, games: int = 6, runs: int = 1000, seed: int = 0) -> pl.DataFrame:
        """Single games of one lobby, with no format: `run game team strength rank kills`.

        Args:
            games: How many games the teams of a run play.
            runs: How many times to draw the teams and play.
            seed: The same seed gives the same games.
        """
        games = checks.whole("games", games, 1, MAX_GAMES)
        entrants, _ = self._kind.entrants(self._kind.lobby, self._kind.lobby, None)
        checks.whole("The number of teams", entrants.teams, 2, MAX_TEAMS)
        runs = checks.whole("runs", runs, 1, _MOST_ROWS // (games * entrants.teams))
        play = partial(play_games, entrants, games, checks.seed(seed))
        played = run_jobs(play, batches(entrants, games, runs), "Games")
        strength, places, kills = map(np.concatenate, zip(*played, strict=True))
        run, game, team = np.indices(places.shape, np.int32).reshape(3, -1)
        return pl.DataFrame(
            {
                "run": run + 1,
                "game": game + 1,
                "team": pl.Series(self._kind.names)[team] if self._kind.names else team + 1,
                "strength": strength[run, team],
                "rank": places.ravel(),
                "kills": kills.ravel().astype(np.int64),
            }
        )

    @cached_property
    def _periods(self) -> list[Period]:
        return fit_periods(self._kind) if isinstance(self._kind, FittedField) else []


def is_fitted(field: Field) -> bool:
    return isinstance(field._kind, FittedField)


def periods_of(field: Field, format: Format, teams: int) -> dict[str, Entrants]:
    """So many teams from each period of the field's log, by its span."""
    return {span: each.entrants(teams, 0, format.squad)[0] for span, each in field._periods}


def latest_field(field: Field, format: Format) -> Field | None:
    """For a log's line-ups: its latest lobby by name, with more teams if `format` needs them."""
    if not isinstance(field._kind, FittedField) or field._kind.names:
        return None
    stages, named = stages_of(format), copy(field)
    teams = teams_needed(stages, field._kind.lobby) if format.stages or format.pairing else 0
    if not (latest := latest_teams(field._kind, teams)):
        return None
    named._kind = latest
    return named


def scorelines_for(field: Field, format: Format) -> Scorelines:
    """Those of the field's log, if `format` breaks ties by score."""
    by_score = any(stage.breaks_ties_by_score for stage in stages_of(format))
    if by_score and isinstance(field._kind, FittedField):
        return scorelines_of(field._kind.ratings.log)
    return Scorelines()


def team_names(field: Field) -> list[str] | None:
    """The teams, if they are the same in every run."""
    return field._kind.names


def entrants_for(field: Field, format: Format) -> tuple[Entrants, list[str]]:
    """The field at the size that `format` needs, and what its user should know."""
    kind, stages = field._kind, stages_of(format)
    with blaming(format.name):
        for stage in stages:
            if not stage.awards_points:
                raise stage.refusal(
                    "points gives nothing, and a simulated game has no `score` to use. "
                    "Give points by place, or kill_points, beside use_score."
                )
        teams, lobby = teams_needed(stages, kind.lobby), stages[0].lobby or kind.lobby
        if not kind.names:
            check_sizes(stages, teams)
        entrants, remarks = kind.entrants(teams, lobby, format.squad)
        check_sizes(stages, entrants.teams)
    if (wanted := teams_needed(stages)) not in (0, entrants.teams):
        given = count(entrants.teams, "team")
        remarks.append(f"it is for {wanted} teams, and the {given} given play it")
    if uses_seeds(stages):
        fitted = "in the order given" if kind.names else "by rating"
        remarks.append(f"teams are seeded {fitted if is_fitted(field) else 'by true skill'}")
    if any(stage.ends_before_mark for stage in stages):
        remarks.append("with so few games it ends before its match point is set")
    if isinstance(kind, FittedField) and not kind.kills and any(s.kill_points for s in stages):
        remarks.append("the log has no kills, so only places score")
    return entrants, [f"{format.name}: {remark}." for remark in remarks]


def _named(ratings: Ratings, teams: NamedTeams) -> FittedField:
    if isinstance(teams, Mapping):
        rosters = named_rosters(snapshot_of(ratings), list(teams.values()))
        return fit_field(ratings, rosters, [str(name) for name in teams])
    rosters = named_rosters(snapshot_of(ratings), teams)
    return fit_field(ratings, rosters, [as_row(roster) for roster in rosters])
