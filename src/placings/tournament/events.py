"""Find one event in a log, and follow its teams from game to game."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from placings.errors import PlacingsError, count, did_you_mean, note
from placings.kernels import Floats, Ints
from placings.log import MatchLog
from placings.systems.lineups import as_row
from placings.tournament.fitted_field import Roster, rosters_in
from placings.tournament.kills import team_kills


class Game(NamedTuple):
    match: str
    number: int  # in the log
    members: Ints  # positions among the event's teams
    places: Ints
    kills: Floats  # NaN where unknown
    rosters: Sequence[Roster]


@dataclass(frozen=True)
class Event:
    names: list[str]  # of its teams, in the order in which they first play
    games: list[Game]


def choose_event(log: MatchLog, event: str | None, usual_games: int) -> Ints:
    """The numbers of an event's matches. A match with no event belongs to its day."""
    if not len(log):
        raise PlacingsError("The log has no matches, so there is no table. Give results.")
    keys = [pl.col("event")] * ("event" in log.matches)
    # With no events named, a log too short to hold two is one event, however many days it took.
    if log.timed and (keys or event is not None or len(log) >= 2 * usual_games):
        keys.append(pl.col("time").dt.strftime("%F"))
    if not keys:
        if event is not None:
            raise PlacingsError(
                f"The log names no events, so {event!r} is not in it. Leave it out."
            )
        return np.arange(len(log))
    events = log.matches.select(pl.coalesce(keys).fill_null("")).to_series()
    known = events.unique(maintain_order=True)
    if event is None:
        event = events[-1]
        if len(known) > 1:
            note(
                f"The log has {count(len(known), 'event')}, and this is the last, {event!r}. "
                "Choose another with --event."
            )
    elif event not in known:
        raise PlacingsError(
            f"There is no event {event!r} in the log.{did_you_mean(event, known[-5000:])} "
            f"The last are {', '.join(map(repr, known[-3:]))}."
        )
    return np.flatnonzero((events == event).to_numpy())


def read_event(log: MatchLog, numbers: Ints) -> Event:
    """The matches with these numbers, with each team known from one to the next."""
    matches = [log.between(number, number + 1) for number in numbers.tolist()]
    rosters = [rosters_in(match, 0) for match in matches]
    labels = [match.teams["team"].to_list() for match in matches]
    if _labels_last(labels, rosters):
        index: dict[str, int] = {}
        members = [[index.setdefault(label, len(index)) for label in game] for game in labels]
        names = list(index)
    else:
        note("`team` changes from game to game here, so teams are known by their players.")
        names, members = _by_players(rosters)
    games = [
        Game(
            match.matches["match"][0],
            int(number),
            np.array(teams, np.uint32),
            _places(match),
            team_kills(match),
            lineup,
        )
        for match, number, teams, lineup in zip(matches, numbers, members, rosters, strict=True)
    ]
    return Event(names, games)


def _labels_last(labels: list[list[str]], rosters: list[list[Roster]]) -> bool:
    """Whether `team` names the same players from game to game, which a log does not promise."""
    label_of: dict[frozenset[str], str] = {}
    players_of: dict[str, frozenset[str]] = {}
    same_label, same_players = [], []
    for label, roster in zip(chain(*labels), chain(*rosters), strict=True):
        if not (players := frozenset(filter(None, roster))):
            continue
        if players in label_of:
            same_label.append(label_of[players] == label)
        if label in players_of:
            same_players.append(not players.isdisjoint(players_of[label]))
        label_of[players], players_of[label] = label, players
    return sum(same_label) >= 0.75 * len(same_label) and sum(same_players) >= len(same_players) / 2


def _by_players(rosters: list[list[Roster]]) -> tuple[list[str], list[list[int]]]:
    """A line-up is the earlier team that most of its players were in, unless that is taken."""
    names: list[str] = []
    team_of: dict[str, int] = {}
    members = []
    for lineup in rosters:
        shared = Counter(
            (seat, team_of[name])
            for seat, roster in enumerate(lineup)
            for name in roster
            if name in team_of
        )
        teams: dict[int, int] = {}
        for (seat, team), _ in shared.most_common():
            if seat not in teams and team not in teams.values():
                teams[seat] = team
        for seat, roster in enumerate(lineup):
            if seat not in teams:
                teams[seat] = len(names)
                names.append(as_row(roster))
            team_of |= dict.fromkeys(filter(None, roster), teams[seat])
        members.append([teams[seat] for seat in range(len(lineup))])
    return names, members


def _places(match: MatchLog) -> Ints:
    """Ranks as they are written, gaps and all, unless they cannot be places."""
    rank = match.teams["rank"]
    written = ((rank == rank.round()) & rank.is_between(1, 1_000_000)).all()
    return np.array(rank if written else rank.rank("min"), np.int32)
