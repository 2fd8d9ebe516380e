"""Games in which partners keep changing, so that a table can only be one of players."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, combinations, permutations, product

import numpy as np

from placings.tournament.fields.fitted import Roster
from placings.tournament.format import Format
from placings.tournament.tables.games import PlayedGame

# Of a player's partners, the share that are their usual ones. Sides picked at random come to a half
# or a little more, and teams with the odd stand-in to 0.8 or more.
_LOYAL = 2 / 3
_ONE_CLUB = 0.9  # of a player's games, under one team's name. Its line-up may then change freely


def is_table_of_players(format: Format, games: Sequence[PlayedGame]) -> bool:
    if format.table:
        return format.table == "players"
    if not all(game.two_sided for game in games) and _squads_last_a_night(games):
        return False
    return _partners_change(games) or _partners_have_been_rivals(games)


def _squads_last_a_night(games: Sequence[PlayedGame]) -> bool:
    """Whether most line-ups of larger lobbies play the next game as they are."""
    latest: dict[str, Roster] = {}  # by a line-up's first player
    same = seen = 0
    for roster in chain.from_iterable(game.rosters for game in games):
        if roster[0] in latest:
            seen += 1
            same += latest[roster[0]] == roster
        latest[roster[0]] = roster
    return same >= _LOYAL * seen


def _partners_have_been_rivals(games: Sequence[PlayedGame]) -> bool:
    """Where two sides have no names, even one such swap leaves no team to give its points to."""
    partners, rivals = set[frozenset[str]](), set[frozenset[str]]()
    for game in games:
        if game.two_sided and not any(game.labels):
            one, other = (set(filter(None, roster)) for roster in game.rosters)
            partners.update(map(frozenset, chain(combinations(one, 2), combinations(other, 2))))
            rivals.update(map(frozenset, product(one, other)))
    return not partners.isdisjoint(rivals)


def _partners_change(games: Sequence[PlayedGame]) -> bool:
    sides = Counter(
        (label, tuple(filter(None, roster)))
        for game in games
        for label, roster in zip(game.labels, game.rosters, strict=True)
        if len(roster) > 1
    )
    partners: dict[str, Counter[str]] = defaultdict(Counter)
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for (label, roster), times in sides.items():
        for player, partner in permutations(roster, 2):
            partners[player][partner] += times
        for player in roster:
            labels[player][label] += times
    played = with_usual = under_usual = 0.0
    for player, together in partners.items():
        if (own := labels[player].total()) > 1:  # one game shows no habit
            usual = together.most_common(round(together.total() / own) or 1)
            played += own
            with_usual += own * sum(times for _, times in usual) / together.total()
            under_usual += max((n for label, n in labels[player].items() if label), default=0)
    return with_usual < _LOYAL * played and under_usual < _ONE_CLUB * played


def by_player(game: PlayedGame) -> PlayedGame:
    """The game with each named player as a team, who has the results of their side."""
    named = [[player for player in roster if player] for roster in game.rosters]
    side = np.repeat(np.arange(len(named)), [len(roster) for roster in named])
    players = list(chain.from_iterable(named))
    return game._replace(
        labels=players,
        rosters=[[player] for player in players],
        places=game.places[side],
        kills=game.kills[side],
        scores=game.scores[side],
        penalties=game.penalties[side],
        awarded=None if game.awarded is None else game.awarded[side],
        conceded=None if game.conceded is None else game.conceded[side],
    )
