"""Join the events of a log that are the stages, lobbies or days of one championship."""

import re
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from itertools import takewhile

import numpy as np

from placings.errors import PlacingsError, without_notes
from placings.kernels import Ints
from placings.log import MatchLog
from placings.tournament.bracket import teams_needed
from placings.tournament.format import Format, stages_of
from placings.tournament.keys import KNOCKOUT, MAX_TEAMS
from placings.tournament.tables.calendar import Event
from placings.tournament.tables.games import PlayedGame, read_games
from placings.tournament.tables.knockout import Knockout
from placings.tournament.tables.scorer import Scorer
from placings.tournament.tables.teams import event_teams

# These are judgements.
_LONG_FINAL = 12  # games, where a match point sets no limit
_SPARE_GAMES = 36  # beyond the usual number, for a longer final
_MOST_EVENTS = 64  # in one championship
_SLIPS = 2  # teams too many, which a later check refuses by name


class _Fit(Enum):
    NONE = auto()
    FAULTY = auto()  # it is well under way, when a game does not fit
    WHOLE = auto()


def usual_games(format: Format) -> int:
    """About how many games an event has in all."""
    return sum(stage.lobbies * (stage.games or _LONG_FINAL) for stage in stages_of(format))


def numbers_of(events: Sequence[Event]) -> Ints:
    return np.sort(np.concatenate([event.numbers for event in events]))


def championship(format: Format, log: MatchLog, events: list[Event], named: bool) -> list[Event]:
    """The last of `events`, with those before it that it goes on from.

    That is the longest run of them that fits the format. Unless the last was `named`, a run with a
    fault is taken too, so that the fault is refused and not hidden by a later start.
    """
    stages = stages_of(format)
    if len(stages) == stages[0].lobbies == 1 and not format.pairing:
        return events[-1:]
    names, stage_names = [_plain(e.name) for e in events], [_plain(s.name) for s in stages]
    for start in range(len(events))[::-1]:
        if not stages[0].named or format.pairing or names[start] not in stage_names:
            break
        if names[start] == stage_names[0]:
            return events[start:]
    most = 2 * MAX_TEAMS if format.pairing else usual_games(format) + _SPARE_GAMES
    runs = [events[-length:] for length in range(min(len(events), _MOST_EVENTS), 1, -1)]
    runs = [run for run in runs if sum(len(event.numbers) for event in run) <= most]
    if not (runs and len(events[-1].numbers)):
        return events[-1:]
    games = {game.number: game for game in read_games(log, numbers_of(runs[0]))}

    def fit(run: list[Event]) -> _Fit:
        with without_notes():
            return _fit(format, [games[number] for number in numbers_of(run).tolist()], run)

    if format.pairing == KNOCKOUT and "event" in log.matches:
        # Two cups of different people would fit as the halves of one, whose final is to come.
        earlier = [[games[n] for n in event.numbers.tolist()] for event in runs[0][:-1]]
        since_a_cup = list(takewhile(lambda own: not _has_a_champion(format, own), earlier[::-1]))
        runs = [run for run in runs if len(run) <= len(since_a_cup) + 1]
    last_is_a_start = fit(events[-1:]) is _Fit.WHOLE
    accepted = [_Fit.WHOLE] if named or last_is_a_start else [_Fit.WHOLE, _Fit.FAULTY]
    return next((run for run in runs if fit(run) in accepted), events[-1:])


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold()).removesuffix("s")


def _has_a_champion(format: Format, games: list[PlayedGame]) -> bool:
    with without_notes(), suppress(PlacingsError):
        return Knockout(format, event_teams(games, {}), games, len(games)).over
    return False


def _fit(format: Format, games: list[PlayedGame], run: list[Event]) -> _Fit:
    teams = event_teams(games, {})
    if format.pairing == KNOCKOUT:
        try:
            Knockout(format, teams, games, len(games))
        except PlacingsError:
            return _Fit.NONE
        return _Fit.WHOLE
    if len(teams.names) > min((teams_needed(stages_of(format)) or MAX_TEAMS) + _SLIPS, MAX_TEAMS):
        return _Fit.NONE
    scorer = Scorer(format, teams)
    try:
        scorer.score(games)
    except PlacingsError:
        under_way = len(set(scorer.venues)) > 1 and scorer.schedules[scorer.stages[0]].full
        reaches_the_next = len(scorer.counted) >= len(run[0].numbers)
        return _Fit.FAULTY if under_way and reaches_the_next else _Fit.NONE
    # Games of one lobby alone may as well be a night of practice, and then another.
    several_lobbies = len(set(scorer.venues)) > 1
    qualified = 4 * scorer.strangers <= min(map(len, teams.members))
    # The last event may play on after a match point, but no event begins after the end.
    ends_in_the_last = len(games) - len(scorer.counted) < len(run[-1].numbers)
    return _Fit.WHOLE if several_lobbies and qualified and ends_in_the_last else _Fit.NONE
