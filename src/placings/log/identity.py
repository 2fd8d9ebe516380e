"""The one rule for when two matches are the same match, by whichever route they come.

`same_match` is the rule, and `pair_up` applies it to many. A key spells out what the rule goes by,
for the readers and for people: `season/division/event or day/id`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import polars as pl

from placings.log.match import Match
from placings.log.names import is_pseudonym
from placings.log.statistics import STATISTICS

SECTIONS = ("season", "division")
MADE_UP_ID = r"g[0-9a-f]{12}(-\d+)?"  # what a reader makes from the content of a game with no id
ENTERED_ID = r"e[0-9a-f]{12}"  # what the site's form makes
ANY_MADE_UP_ID = r"[eg][0-9a-f]{12}"  # how both kinds begin
_MADE_UP, _ENTERED = re.compile(MADE_UP_ID), re.compile(ENTERED_ID)
_MADE_UP_LENGTH = 13  # of such an id without the number of a repeat


def same_match(old: Match, new: Match, timezone: str) -> bool:
    """Whether `new` is `old` again, unchanged or corrected.

    - An id that a program gives names its match alone.
    - An id in a sheet names it within its season, its division, and its event or else its day.
      If only one of the two tells the season or division, they must plainly be one game.
    - A game with no id is known by its content.
    """
    if new.id_is_unique:
        return old.id == new.id
    if occasion(old, timezone) != occasion(new, timezone) or in_other_sections(old, new):
        return False
    if old.id != new.id:
        return _same_game(old, new, timezone)
    if _sections(old) == _sections(new):
        return True
    if old.time != new.time:
        return False
    return same_outcome(old, new) or (old.time is not None and mostly_shared(old, new))


def _same_game(old: Match, new: Match, timezone: str) -> bool:
    """Whether two games of one occasion are one, though their ids were made differently."""
    if has_own_id(old) or has_own_id(new) or old.round != new.round:
        return False
    if not same_outcome(old, new):
        return False
    if old.time != new.time:
        return gains_time_of_day(old, new, timezone)
    if old.time is not None and not _is_bare_date(old.time, timezone):
        return True  # nobody plays two games at one instant
    if any(map(is_pseudonym, old.players)):
        return True  # how a forgotten player was written is no longer known
    # Had both been written alike, only other moves could have given them other ids: a rematch.
    return sorted(old.written or old.players) != sorted(new.written or new.players)


def same_outcome(old: Match, new: Match) -> bool:
    """Whether both have the same teams in the same places, and the same scores and kills."""

    def figures(match: Match, name: str) -> list[float]:
        return sorted(value for value in match.columns.get(name, ()) if value is not None)

    same_figures = (figures(old, name) == figures(new, name) for name in STATISTICS)
    return old.result() == new.result() and all(same_figures)


def pair_up(
    stored: Sequence[tuple[int, Match]], incoming: Sequence[Match], timezone: str
) -> dict[int, int]:
    """For each index of `incoming` that is the same match as a stored one, that one's number.

    A number may stand for several versions of a match, and is paired once at most.
    """

    def by_key(match: Match) -> Hashable:
        return match.id, _sections(match), occasion(match, timezone)

    def by_id(match: Match) -> Hashable:
        return match.id, occasion(match, timezone)

    def by_content(match: Match) -> Hashable:
        return None if has_own_id(match) else (occasion(match, timezone), match.result())

    def is_same(old: Match, new: Match) -> bool:
        return same_match(old, new, timezone)

    pairs = Pairs(stored, incoming)
    for trait in by_key, by_id, by_content:  # the surest first
        pairs.add(trait, is_same)

    # If one match of an event was stored without its season, so were the others.
    lacking = {
        (_sections(old), _sections(new), new.event)
        for old, new in pairs.matches()
        if _sections(old) != _sections(new)
    }

    def is_sibling(old: Match, new: Match) -> bool:
        return (_sections(old), _sections(new), new.event) in lacking and mostly_shared(old, new)

    if lacking:
        pairs.add(by_id, is_sibling)
    return pairs.numbers


class Pairs:
    """Stored and incoming matches, each of which is in one pair at most."""

    def __init__(self, stored: Sequence[tuple[int, Match]], incoming: Sequence[Match]) -> None:
        self._stored, self._incoming = stored, incoming
        self._partners: dict[int, Match] = {}
        self.numbers: dict[int, int] = {}  # for an index of `incoming`, its partner's number

    def add(
        self,
        trait: Callable[[Match], Hashable],
        fits: Callable[[Match, Match], bool] = lambda old, new: True,
    ) -> None:
        """Pair more: those that fit, among those with one `trait`, which is None for no trait."""
        if len(self.numbers) == len(self._incoming):
            return
        taken = set(self.numbers.values())
        candidates = defaultdict(list)
        for number, old in self._stored:
            if number not in taken:
                candidates[trait(old)].append((number, old))
        candidates.pop(None, None)
        if not candidates:
            return
        for index, new in enumerate(self._incoming):
            if index in self.numbers:
                continue
            for number, old in candidates.get(trait(new), ()):
                if number not in taken and fits(old, new):
                    taken.add(number)
                    self.numbers[index], self._partners[index] = number, old
                    break

    def matches(self) -> list[tuple[Match, Match]]:
        """The pairs so far, the stored match first."""
        return [(old, self._incoming[index]) for index, old in self._partners.items()]


def has_own_id(match: Match) -> bool:
    """Whether the id is the keeper's own, and not one that a reader made from the content."""
    return not _MADE_UP.fullmatch(match.id or "")


def was_entered(match: Match) -> bool:
    """Whether the id is one that the site's form made."""
    return bool(_ENTERED.fullmatch(match.id or ""))


def made_up_parts(match_id: str) -> tuple[str, str] | None:
    """Of an id that a reader made: the part that follows from the content, and any `-2`."""
    if not _MADE_UP.fullmatch(match_id):
        return None
    return match_id[:_MADE_UP_LENGTH], match_id[_MADE_UP_LENGTH:]


def made_up_id(hex_digits: str, repeat: str) -> str:
    """An id like those that readers make, so that its game is still known by its content."""
    return f"g{hex_digits}"[:_MADE_UP_LENGTH] + repeat


def occasion(match: Match, timezone: str) -> str | date | None:
    """What a sheet's id is unique within: the event, or else the local day."""
    return match.event or (match.time and _local(match.time, timezone).date())


def key_of(match: Match, timezone: str) -> str:
    """The key of one match, as `match_keys` gives it."""
    parts = (*_sections(match), occasion(match, timezone), match.id)
    return "/".join(str(part) for part in parts if part)


def in_other_sections(old: Match, new: Match) -> bool:
    """Whether both tell a season, or both a division, and tell different ones."""
    told = zip(_sections(old), _sections(new), strict=True)
    return any(one and other and one != other for one, other in told)


def mostly_shared(old: Match, new: Match) -> bool:
    """Whether most players of `new` are in `old` too."""
    players = set(new.players)
    return len(players.intersection(old.players)) > len(players) / 2


def gains_time_of_day(old: Match, new: Match, timezone: str) -> bool:
    """Whether a game with no id, which had only a date, now has a time on that day."""
    if has_own_id(old) or old.time is None or new.time is None:
        return False
    same_day = _local(old.time, timezone).date() == _local(new.time, timezone).date()
    return same_day and _is_bare_date(old.time, timezone)


def _sections(match: Match) -> tuple[str | None, str | None]:
    return match.season, match.division


def _local(moment: datetime, timezone: str) -> datetime:
    return moment if timezone == "UTC" else moment.astimezone(ZoneInfo(timezone))


def _is_bare_date(moment: datetime, timezone: str) -> bool:
    return _local(moment, timezone).time() == time.min


def local_date(timezone: str = "UTC") -> pl.Expr:
    """The day of the column `time` in a time zone."""
    time = pl.col("time")
    return (time if timezone == "UTC" else time.dt.convert_time_zone(timezone)).dt.date()


def scope(matches: pl.DataFrame, timezone: str = "UTC") -> pl.Expr:
    """What an id is unique within: the event, or else the local day; null with neither."""
    known = [pl.col("event")] if "event" in matches else []
    known += [local_date(timezone).cast(pl.String)] if "time" in matches else []
    return pl.coalesce(*known, pl.lit(None, pl.String))


def section(matches: pl.DataFrame) -> pl.Expr:
    """`season/division/`, with those of the two that are known."""
    known = [pl.col(name) + "/" for name in SECTIONS if name in matches]
    return pl.concat_str(pl.lit(""), *known, ignore_nulls=True)


def bare_id(matches: pl.DataFrame, timezone: str = "UTC") -> pl.Expr:
    """The id without what a log puts before ids that repeat."""
    within = (scope(matches, timezone) + "/").fill_null("")
    return pl.col("match").str.strip_prefix(section(matches) + within).str.strip_prefix(within)


def match_keys(matches: pl.DataFrame, timezone: str = "UTC") -> pl.Series:
    """For each row of `log.matches`, `season/division/scope/id`, with the parts that it has.

    A key is the same however much else was read with it.
    """
    within = (scope(matches, timezone) + "/").fill_null("")
    return matches.select(key=section(matches) + within + bare_id(matches, timezone)).to_series()
