"""The teams that a format is tried on."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import polars as pl

from placings.arena import Arena, checks
from placings.errors import PlacingsError, count, note
from placings.jobs import run_jobs
from placings.log import MatchLog
from placings.systems import lineups
from placings.systems.ratings import Ratings, Teams
from placings.systems.registry import system_for
from placings.tournament.arena_field import ArenaField
from placings.tournament.fitted_field import FittedField, fit_field
from placings.tournament.format import Format
from placings.tournament.runs import Entrants, batches, play_games
from placings.tournament.stage import MAX_GAMES, MAX_TEAMS

_MOST_ROWS = 100_000_000
NamedTeams = Teams | Mapping[str, Sequence[str]]


class Field:
    """Teams, and the way that their games go.

    `source` is an `Arena`, a log, or ratings fitted to a log. With a log, each run takes the
    line-ups of one recent match, or else `teams`: lists of players, or a dict of them by name.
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
        """`run game team strength rank kills`: in each run, one lobby plays `games` games."""
        games = checks.whole("games", games, 1, MAX_GAMES)
        entrants, _ = self._kind.entrants(None, None, 1)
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
                "team": pl.Series(self._names)[team] if self._names else team + 1,
                "strength": strength[run, team],
                "rank": places.ravel(),
                "kills": kills.ravel().astype(np.int64),
            }
        )

    @property
    def _names(self) -> list[str] | None:
        """The teams, if they are the same in every run."""
        return self._kind.names

    def _entrants(self, format: Format, said: set[str]) -> Entrants:
        """The field at the size that `format` needs, with a note of what is not yet `said`."""
        stages = format._stages()
        try:
            entrants, remarks = self._kind.entrants(format.lobby, format.squad, stages[0].groups)
            format._check_sizes(entrants.teams)
        except PlacingsError as error:
            raise PlacingsError(f"{format.name}: {error}") from None
        if format._entrants() not in (None, entrants.teams):
            given = count(entrants.teams, "team")
            remarks.append(f"it is for {format._entrants()} teams, and the {given} given play it")
        if any(stage.ends_before_mark for stage in stages):
            remarks.append("with so few games it ends before its match point is set")
        no_kills = isinstance(self._kind, FittedField) and not self._kind.kills
        if no_kills and any(stage.kill_points for stage in stages):
            remarks.append("the log has no kills, so only places score")
        for remark in remarks:
            if (message := f"{format.name}: {remark}.") not in said:
                said.add(message)
                note(message)
        return entrants


def _named(ratings: Ratings, teams: NamedTeams) -> FittedField:
    if isinstance(teams, Mapping):
        rosters = lineups.named_rosters(ratings, list(teams.values()))
        return fit_field(ratings, rosters, [str(name) for name in teams])
    rosters = lineups.named_rosters(ratings, teams)
    return fit_field(ratings, rosters, [lineups.as_row(roster) for roster in rosters])
