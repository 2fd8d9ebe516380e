"""A field fitted to a log: its line-ups, their strengths, and how they come by kills."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from itertools import chain, pairwise

import numpy as np
import polars as pl

from placings.engine.settings import unlearned
from placings.errors import PlacingsError, count, note
from placings.forecast.pairs import NoiseModel
from placings.kernels import Floats, Records
from placings.log import MatchLog
from placings.ratings.answers.lineups import forecast_match
from placings.ratings.ratings import Ratings, snapshot_of
from placings.tournament.fields.doubt import doubt_factor, luck_unit
from placings.tournament.fields.fitted_games import FITTED_TEAM, FittedEntrants, Lineups
from placings.tournament.fields.kills import KillModel, KillSettings, fit_kills

Roster = Sequence[str]
_MOST_MATCHES = 300
_RECENT_DAYS = 365


@dataclass(frozen=True, eq=False)
class FittedField:
    """Named teams, or the line-ups of a log's recent matches, as they are rated today."""

    ratings: Ratings
    names: list[str] | None
    matches: list[list[Roster]]  # the named teams make one match
    pool: Records  # the teams of `matches`, one after another
    model: NoiseModel
    kills: KillSettings | None
    _by_size: dict[int, tuple[Lineups, bool]] = field(default_factory=dict)  # slow to fill

    def __str__(self) -> str:
        if self.names:
            return f"{count(len(self.names), 'named team')}, rated by {self.ratings.system.key}"
        recent = count(len(self.matches), "recent match")
        return f"the line-ups of {recent}, rated by {self.ratings.system.key}"

    @property
    def lobby(self) -> int:
        """The usual number of teams."""
        return int(np.median([len(match) for match in self.matches]))

    def entrants(
        self, teams: int, lobby: int, squad: int | None
    ) -> tuple[FittedEntrants, list[str]]:
        """The field for a format of this shape, and what its user should know."""
        sizes, remarks = [len(match) for match in self.matches], []
        players = sum(map(len, chain.from_iterable(self.matches))) / sum(sizes)
        if self.names:
            teams = len(self.names)
            lineups = Lineups(np.arange(teams)[None], np.zeros(1, np.int64))
        else:
            if teams not in self._by_size:
                self._by_size[teams] = self._lineups(teams, sizes)
            lineups, copies = self._by_size[teams]
            remarks += _mismatch(teams, min(sizes), max(sizes), copies)
        if squad not in (None, round(players)):
            remarks.append(
                f"it is for teams of {squad}, and is played by the log's teams of {round(players)}"
            )
        draws = snapshot_of(self.ratings).state.draw_propensity
        entrants = FittedEntrants(teams, lineups, self.pool, self.model, self.kills, players, draws)
        return entrants, remarks

    def _lineups(self, teams: int, sizes: list[int]) -> tuple[Lineups, bool]:
        """Each match, filled up from those before it; and whether any player had to be copied."""
        rosters = list(chain.from_iterable(self.matches))
        rows, start, copies = np.zeros((len(sizes), max(teams, *sizes)), np.int64), 0, False
        for row, size in zip(rows, sizes, strict=True):
            chosen = list(range(start, start + size))
            taken = {name for team in chosen for name in rosters[team]} - {""}
            for back in range(1, len(rosters) - size + 1):
                if len(chosen) >= teams:
                    break
                if taken.isdisjoint(rosters[team := (start - back) % len(rosters)]):
                    chosen.append(team)
                    taken.update(filter(None, rosters[team]))
            copies |= len(chosen) < teams
            # Copies are dealt from the same teams in turn; each draws a true skill of its own.
            row[:] = np.resize(chosen, len(row))
            start += size
        return Lineups(rows, np.array(sizes)), copies


def _mismatch(teams: int, low: int, high: int, copies: bool) -> list[str]:
    """How a run comes by so many `teams`, where the log's matches have from `low` to `high`."""
    ways = []
    if low < teams:
        ways.append("is filled from several matches")
    if high > teams:
        ways.append("loses teams at random")
    if not ways:
        return []
    have = f"{low} to {high}" if low < high else low
    remark = f"it takes {teams} teams and the log's matches have {have}, so a run's field "
    remark += " or ".join(ways)
    if copies:
        remark += ". Some teams play as copies, since the log has too few"
    return [remark + ". To choose the teams yourself, give --teams"]


def fit_field(
    ratings: Ratings,
    teams: Sequence[Roster] | None = None,
    names: list[str] | None = None,
    shift: Floats | float = 0,
    kill_settings: KillSettings | None = None,
) -> FittedField:
    """The field of `teams`, which hold checked ids, or else that of the recent matches.

    `shift` is added to their strengths, on the scale of the ratings. `kill_settings` spare
    the search for them.
    """
    log, system, snapshot = ratings.log, ratings.system, snapshot_of(ratings)
    if not len(log):
        raise PlacingsError("The log has no matches, so no field can be fitted. Give results.")
    matches = [list(teams)] if teams else [rosters_in(log, match) for match in recent_matches(log)]
    today = [forecast_match(snapshot, match) for match in matches]
    strength, doubt, noise = (np.concatenate([each[part] for each in today]) for part in range(3))
    strength = strength + shift
    untuned = all(getattr(system, each.name) == each.default for each in fields(system))
    if untuned and not unlearned(system):
        note(
            f"With its default settings, {system.key} may make favourites too sure or too unsure. "
            "Give the settings that `placings tune` finds, or use the default system."
        )
    past = snapshot.engine.forecast(snapshot.start, log)
    model, unit = past.model, math.sqrt(2 * noise.mean())
    pool = np.zeros(len(strength), FITTED_TEAM)
    pool["strength"] = model.sharpness * (strength - strength.mean()) / unit
    pool["strength_spread"] = np.sqrt(doubt * doubt_factor(past, log)) / unit
    if kills := fit_kills(
        log, model.sharpness * past.strength / luck_unit(past, log), kill_settings
    ):
        _add_kill_rates(pool, list(chain.from_iterable(matches)), kills, log.players["player"])
    return FittedField(ratings, names, matches, pool, model, kills.settings if kills else None)


def equal_entrants(teams: int, squad: float) -> FittedEntrants:
    """Teams of which nothing is known, with kills as a usual battle royale has them."""
    lineups, pool = (
        Lineups(np.arange(teams)[None], np.zeros(1, np.int64)),
        np.zeros(teams, FITTED_TEAM),
    )
    return FittedEntrants(teams, lineups, pool, NoiseModel(), KillSettings(), squad)


def recent_matches(log: MatchLog) -> range:
    """The matches of the log's last year, or some spread evenly over it."""
    first = int(np.searchsorted(log.day, log.day[-1] - _RECENT_DAYS))
    return range(len(log) - 1, first - 1, -math.ceil((len(log) - first) / _MOST_MATCHES))[::-1]


def rosters_in(log: MatchLog, match: int) -> list[Roster]:
    """The players of each team of a match. The anonymous are empty names."""
    starts = log.row_start[log.team_start[match] : log.team_start[match + 1] + 1]
    ids = log.players["player"][log.player[starts[0] : starts[-1]]].fill_null("").to_list()
    return [ids[start:stop] for start, stop in pairwise(starts - starts[0])]


def _add_kill_rates(pool: Records, rosters: list[Roster], kills: KillModel, ids: pl.Series) -> None:
    names = list(chain.from_iterable(rosters))
    rows = ids.is_in(names).arg_true()
    known = dict(zip(ids[rows], rows, strict=True))
    players = [known.get(name, -1) for name in names]
    sizes = np.array([len(roster) for roster in rosters])
    settings, starts = kills.settings, np.cumsum(sizes) - sizes
    propensity = np.append(kills.propensity, 0.0)[players]
    variance = np.append(kills.variance, settings.spread + settings.drift)[players]
    pool["rate"] = (
        settings.strength_effect * pool["strength"] + np.add.reduceat(propensity, starts) / sizes
    )
    # The filter's doubt is about the whole rate, so it already holds that of the strength.
    doubt = np.add.reduceat(variance, starts) / sizes**2
    own = doubt - (settings.strength_effect * pool["strength_spread"]) ** 2
    pool["rate_spread"] = np.sqrt(np.maximum(own, 0))
