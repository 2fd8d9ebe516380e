"""What seems to be missing from an event, or there twice, where it is otherwise in order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from placings.errors import count, some
from placings.log import MatchLog
from placings.log.identity import bare_id
from placings.tournament.keys import ROUND_ROBIN
from placings.tournament.tables.games import Caveat, Misfit, PlayedGame
from placings.tournament.tables.scorer import Scorer, Venue

_ADD_IT = "If it has been played, add it to the log."
_LONGEST_ID = 4  # digits; longer numbers are a server's, and have gaps anyway
_NO_COINCIDENCE = 8  # teams, of which two games never have all the same results


def gaps_in(scorer: Scorer, log: MatchLog) -> list[Caveat]:
    if scorer.format.pairing == ROUND_ROBIN:  # its games come in any order
        return []
    games = [] if scorer.over else [*_lobbies_left_early(scorer)] or [*_skipped_ids(scorer, log)]
    return [*games, *_absences(scorer), *_counted_out(scorer)]


def copies_among(games: Sequence[PlayedGame], log: MatchLog) -> Iterator[Caveat]:
    """A large lobby with the very results of another, or two sides with one score twice a day."""
    seen: dict[object, PlayedGame] = {}
    for game in games:
        if game.two_sided and log.timed and not np.isnan(game.scores).any():
            when = int(log.day[game.number])
        elif len(game.places) >= _NO_COINCIDENCE:
            when = 0
        else:
            continue
        results = np.nan_to_num([game.places, game.kills, game.scores]).tobytes()
        first = seen.setdefault((when, tuple(map(tuple, game.rosters)), results), game)
        if first is not game:
            twin = "another" if first.match == game.match else f"match {first.match!r}"
            yield Caveat(
                f"Match {game.match!r} has the same results as {twin}, and both count.",
                "If it is there twice, remove one.",
            )


def check_guests(scorer: Scorer) -> None:
    """Refuse a team of another lobby that takes a regular's place for one game: a wrong name."""
    members = scorer.teams.members
    in_stage = Counter[tuple[int, int]]()  # games, by stage and team
    for venue, teams in zip(scorer.venues, members, strict=False):
        in_stage.update((venue.stage.number, team) for team in teams)
    for venue in dict.fromkeys(scorer.venues):
        games = scorer.games_in(venue)
        here = Counter(team for game in games for team in members[game])
        for game in games if len(games) > 2 else ():
            guests = [t for t in members[game] if here[t] == 1 < in_stage[venue.stage.number, t]]
            absent = [t for t in here if here[t] == len(games) - 1 and t not in members[game]]
            if guests and absent:
                guest, regular = (scorer.teams.names[team[0]] for team in (guests, absent))
                raise Misfit(
                    f"Match {scorer.counted[game].match!r} has {guest!r}, which plays in another "
                    f"lobby, and lacks {regular!r}. Did you mean {regular!r}? Correct that row."
                )


def _lobbies_left_early(scorer: Scorer) -> Iterator[Caveat]:
    """Lobbies may take turns, so one is only suspect if it was nearly over, or another is."""
    games = {venue: scorer.games_in(venue) for venue in dict.fromkeys(scorer.venues)}

    def is_over(venue: Venue) -> bool:
        return bool(scorer.lobbies(venue.stage)["over"][venue.lobby])

    for venue, own in games.items():
        if is_over(venue) or not venue.stage.fixed:
            continue
        teams = set(scorer.teams.members[own[0]])
        nearly_over = 2 * len(own) > (venue.stage.games or 0)
        since = [other for other, theirs in games.items() if theirs[0] > own[-1]]
        moved_to = [other for other in since if teams & {*scorer.teams.members[games[other][0]]}]
        if any(nearly_over or is_over(other) for other in moved_to):
            yield Caveat(
                f"{scorer.lobby_in_words(venue)}, and its teams have gone on to others. A game "
                "seems to be missing, and is taken as still to be played.",
                _ADD_IT,
            )


def _skipped_ids(scorer: Scorer, log: MatchLog) -> Iterator[Caveat]:
    """Games that are numbered 1, 2, 4."""
    if not scorer.counted:
        return
    span = log.matches[scorer.counted[0].number : scorer.counted[-1].number + 1]
    ids = span.select(bare_id(span, log.timezone)).to_series().to_list()
    if not all(each.isdecimal() and len(each) <= _LONGEST_ID for each in ids):
        return
    numbers = sorted(set(map(int, ids)))
    skipped = [str(number) for a, b in pairwise(numbers) for number in range(a + 1, b)]
    if 0 < 2 * len(skipped) <= len(numbers):
        yield Caveat(
            f"The results skip match {some(skipped)}. A game seems to be missing, and is taken as "
            "still to be played.",
            _ADD_IT,
        )


def _absences(scorer: Scorer) -> Iterator[Caveat]:
    if scorer.board.lobbies["seats"].any():  # no game holds all the teams
        return
    missed: dict[int, list[str]] = {}
    for venue in dict.fromkeys(scorer.venues):
        games = scorer.games_in(venue)
        regulars = {team for game in games for team in scorer.teams.members[game]}
        for game in games:
            for team in sorted(regulars.difference(scorer.teams.members[game])):
                missed.setdefault(team, []).append(scorer.counted[game].match)
    if missed:
        who = [f"{scorer.teams.names[team]!r} (match {own[0]!r})" for team, own in missed.items()]
        yield Caveat(
            f"{count(len(missed), 'team')} missed a game, and scored nothing in it: {some(who)}."
        )


def _counted_out(scorer: Scorer) -> Iterator[Caveat]:
    for stage, entered in scorer.entered.items():
        seated = scorer.board.order[stage.number, : scorer.board.progress["teams"][stage.number]]
        reached = scorer.board.teams["stage"]
        if absent := [t for t in entered if t not in seated and reached[t] == stage.number]:
            names = ", ".join(repr(scorer.teams.names[team]) for team in absent)
            yield Caveat(
                f"Due in {stage.title}, but in none of its games, and so counted out: {names}."
            )
