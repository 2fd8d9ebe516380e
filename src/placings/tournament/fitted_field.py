"""A field fitted to a log: its line-ups, their strengths, and how they come by kills."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from itertools import chain, pairwise

import numpy as np
import polars as pl

from placings.errors import PlacingsError, count, note
from placings.forecast.outlook import Model
from placings.log import MatchLog
from placings.systems import lineups
from placings.systems.lobby import Records
from placings.systems.ratings import Ratings
from placings.systems.royale import Royale
from placings.tournament.doubt import doubt_factor, luck_unit
from placings.tournament.fitted_games import TEAM, FittedEntrants, Lobbies
from placings.tournament.kills import KillModel, Settings, fit_kills

Roster = Sequence[str]
_MOST_MATCHES = 300
_RECENT_DAYS = 365


@dataclass(frozen=True, eq=False)
class FittedField:
    """Named teams, or the line-ups of a log's recent matches, as they are rated today."""

    system: str
    names: list[str] | None
    matches: list[list[Roster]]  # the named teams make one match
    pool: Records  # the teams of `matches`, one after another
    model: Model
    kills: Settings | None
    _by_size: dict[int, tuple[Lobbies, bool]] = field(default_factory=dict)  # slow to fill

    def __str__(self) -> str:
        if self.names:
            return f"{count(len(self.names), 'named team')}, rated by {self.system}"
        recent = count(len(self.matches), "recent match")
        return f"the line-ups of {recent}, rated by {self.system}"

    @property
    def _sizes(self) -> list[int]:
        return [len(match) for match in self.matches]

    @property
    def _squad(self) -> float:
        return float(np.mean([len(roster) for roster in chain.from_iterable(self.matches)]))

    def entrants(
        self, lobby: int | None, squad: int | None, groups: int
    ) -> tuple[FittedEntrants, list[str]]:
        """The field for a format of this shape, and what its user should know."""
        remarks = []
        if self.names:
            teams = len(self.names)
            lobbies = Lobbies(np.arange(teams)[None], np.zeros(1, np.int64))
        else:
            teams = (lobby or int(np.median(self._sizes))) * groups
            if teams not in self._by_size:
                self._by_size[teams] = self._lobbies(teams)
            lobbies, copies = self._by_size[teams]
            remarks += self._mismatch(teams, copies)
        if squad not in (None, round(self._squad)):
            remarks.append(f"its teams of {squad} give way to the log's, of {round(self._squad)}")
        entrants = FittedEntrants(teams, self.pool, lobbies, self.model, self.kills, self._squad)
        return entrants, remarks

    def _lobbies(self, teams: int) -> tuple[Lobbies, bool]:
        """Each match, filled up from those before it; and whether any player had to be copied."""
        rosters, sizes = list(chain.from_iterable(self.matches)), self._sizes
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
        return Lobbies(rows, np.array(sizes)), copies

    def _mismatch(self, teams: int, copies: bool) -> list[str]:
        low, high = min(self._sizes), max(self._sizes)
        cures = ["a smaller one is filled from several matches"] * (low < teams)
        cures += ["a larger one loses teams at random"] * (high > teams)
        cures += ["some teams play as copies, as there are too few"] * copies
        have = f"{low} to {high}" if low < high else low
        remark = f"it takes {teams} teams and the log's lobbies have {have}, so "
        return [remark + ", and ".join(cures)] if cures else []


def fit_field(
    ratings: Ratings, teams: Sequence[Roster] | None = None, names: list[str] | None = None
) -> FittedField:
    """The field of `teams`, which hold checked ids, or else that of the recent matches."""
    log, system = ratings.log, ratings.system
    if not len(log):
        raise PlacingsError("The log has no matches, so no field can be fitted. Give results.")
    matches = [list(teams)] if teams else _recent_matches(log)
    today = [lineups.outlook(ratings, match) for match in matches]
    strength, doubt, noise = (np.concatenate([each[part] for each in today]) for part in range(3))
    untuned = all(getattr(system, each.name) == each.default for each in fields(system))
    if untuned and not isinstance(system, Royale):
        note(
            f"{system.key}'s defaults may be far from this log's amount of luck. "
            "Give the settings that `placings tune` finds, or use royale."
        )
    past = system._foresee(log, ratings._start)
    model, unit = past.model, math.sqrt(2 * noise.mean())
    pool = np.zeros(len(strength), TEAM)
    pool["strength"] = model.sharpness * (strength - strength.mean()) / unit
    pool["strength_spread"] = np.sqrt(doubt * doubt_factor(past, log)) / unit
    if kills := fit_kills(log, model.sharpness * past.strength / luck_unit(past, log)):
        _add_kill_rates(pool, list(chain.from_iterable(matches)), kills, log.players["player"])
    return FittedField(system.key, names, matches, pool, model, kills.settings if kills else None)


def _recent_matches(log: MatchLog) -> list[list[Roster]]:
    """The rosters of the log's last year, or of matches spread evenly over it."""
    first = int(np.searchsorted(log.day, log.day[-1] - _RECENT_DAYS))
    every = math.ceil((len(log) - first) / _MOST_MATCHES)
    return [rosters_in(log, match) for match in range(len(log) - 1, first - 1, -every)][::-1]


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
    appetite = np.append(kills.appetite, 0.0)[players]
    variance = np.append(kills.variance, settings.spread + settings.drift)[players]
    pool["rate"] = settings.slope * pool["strength"] + np.add.reduceat(appetite, starts) / sizes
    # The filter's doubt is about the whole rate, so it already holds that of the strength.
    doubt = np.add.reduceat(variance, starts) / sizes**2
    own = doubt - (settings.slope * pool["strength_spread"]) ** 2
    pool["rate_spread"] = np.sqrt(np.maximum(own, 0))
