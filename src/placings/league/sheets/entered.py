"""Find a sheet's games that somebody has entered at the league's site already.

The form gives a game an id of its own, and by default the time of entry. A sheet has neither, so
the two are paired by their day, players and result, one for one.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from datetime import timedelta
from zoneinfo import ZoneInfo

import polars as pl

from placings.league.sheets.versions import Version
from placings.log.differences import Differences, differences_where_both_tell
from placings.log.identity import ENTERED_ID, Pairs, was_entered
from placings.log.match import Match

# A judgement: a result that is entered so soon after midnight may be of the evening before. In a
# league that has no time zone, an American evening falls in these hours too.
_SMALL_HOURS = timedelta(hours=6)
# A judgement: a result is entered after its game, but a sheet may round or plan the time of that.
_SLACK = timedelta(hours=1)


def pair_with_entered(
    stored: Sequence[Version], void: Collection[int], games: Mapping[int, Match], timezone: str
) -> tuple[dict[int, int], dict[int, int]]:
    """For some of a sheet's `games`, the serial of the entered result that each is, or may be.

    Returns those that are sure, and those that are in doubt.
    """

    def on_its_day(match: Match) -> Hashable:
        return _day_and_result(match, timezone, timedelta())

    def on_its_evening(match: Match) -> Hashable:
        return _day_and_result(match, timezone, _SMALL_HOURS if was_entered(match) else timedelta())

    entered = [each for each in stored if was_entered(each.match)]
    if not entered:
        return {}, {}
    # Where both players entered a game and one entry was voided, that one stands for no game.
    counted = {on_its_day(each.match) for each in entered if each.serial not in void}
    entered = [e for e in entered if e.serial not in void or on_its_day(e.match) not in counted]

    # From the latest back, so that an entry goes with the last such game that was played before it.
    entered.sort(key=lambda each: (each.match.time, each.serial), reverse=True)
    numbers = [number for number in sorted(games, reverse=True) if not was_entered(games[number])]
    pairs = Pairs([(each.serial, each.match) for each in entered], [games[n] for n in numbers])
    pairs.add(on_its_day, lambda old, new: not beside_entered(old, new, timezone).contradictions)
    sure = {numbers[at]: serial for at, serial in pairs.numbers.items()}
    pairs.add(on_its_day)
    pairs.add(on_its_evening)
    found = {numbers[at]: serial for at, serial in pairs.numbers.items()}
    return sure, {number: serial for number, serial in found.items() if number not in sure}


def beside_entered(entered: Match, game: Match, timezone: str) -> Differences:
    """How a sheet's game differs from an entered result. Their times need only fit."""
    assert entered.time and game.time
    zone = ZoneInfo(timezone)
    is_same_day = entered.time.astimezone(zone).date() == game.time.astimezone(zone).date()
    if is_same_day and game.time <= entered.time + _SLACK:
        game = game._replace(time=entered.time)
    else:  # a message will show both times
        entered = entered._replace(time=entered.time.replace(microsecond=0))
    return differences_where_both_tell(entered, game, timezone)


def evening_of_entry(timezone: str) -> pl.Expr:
    """For results that were entered, the earliest day on which they may have been played."""
    day = (pl.col("time") - _SMALL_HOURS).dt.convert_time_zone(timezone).dt.date()
    return pl.when(pl.col("match").str.contains(f"^{ENTERED_ID}$")).then(day)


def _day_and_result(match: Match, timezone: str, earlier_by: timedelta) -> Hashable:
    """A name in another case may be the same player's, so that is left to the keeper."""
    if match.time is None:
        return None
    day = (match.time - earlier_by).astimezone(ZoneInfo(timezone)).date()
    return day, match._replace(players=[player.casefold() for player in match.players]).result()
