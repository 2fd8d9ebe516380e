"""Find the columns that describe a whole match, above all its time."""

from placings.errors import quoted
from placings.readers.schema.draft import Draft
from placings.readers.schema.headers import SIDES, key, says
from placings.readers.schema.sample import CLOCK, EVERY_CELL

# Under a header such as `date`, these patterns say roughly what a cell looks like.
_DATE = r".*(\d[-/. 年]+\w+[-/. ,月]+\d|[^\W\d]{3}\.?[- /]\d).*|-?\d{5}.*"
_WITH_CLOCK = r".*\d:\d.*"
_DURATION = (
    r"(?i)(0 days )?\+?[\d:]+:[\d.,]+s?|\+.*|\d{1,4}[.,]\d+s?|\d+ ?[hm'] ?\d.*|\d+ laps?|dn[fs]"
)
_PANDAS_DURATION = "0 days .*"
# With one of these words in its header, a column of dates or of large numbers is no match's time.
_NO_TIME = ("id", "ids", "seed", "birth", "birthday", "birthdate", "dob", "born", "joined")
_OF_ONE_SIDE = tuple(side for pair in SIDES for side in pair if len(side) > 1)
# A match has one start, and about as many finishing times or birthdays as players, so two or more.
# The limit is halfway between.
_MOST_STARTS_OF_A_MATCH = 1.5
_TIDY = ["match", "team", "player", "rank"]  # how `MatchLog.table` begins, but for the time


def find_details(draft: Draft) -> bool:
    """Settle the time, and the other columns of a match. A table needs none of them."""
    if "player#1" in draft.raw.roles:  # a format of games knows all its columns
        return True
    if "time" not in draft.roles:
        _find_time(draft)
    ids = [] if "match" in draft.roles else draft.surest("match")
    if draft.schema.shape == "game" and len(ids) > 1:  # such as a fixture's number and a frame's
        draft.roles["match"] = tuple(ids)
    elif ids and draft.sample.mostly(ids[0], r"\d\d?-\d\d?") and draft.schema.shape == "game":
        draft.leave_unfilled("match")  # it holds the game's score
    draft.take("match", "season", "division", "event", "round", "match_number", "weight")
    draft.schema.weighs_matches = _weighs_matches(draft)
    return True


def _weighs_matches(draft: Draft) -> bool:
    """Return whether the weight is called the match's, or stands in a log's own table."""
    untimed = [header for header in draft.raw.header if header != "time"]
    is_tidy = untimed[: len(_TIDY)] == _TIDY and "weight" in untimed
    return is_tidy or any(key(each) == "matchweight" for each in draft.roles.get("weight", ()))


def _find_time(draft: Draft) -> None:
    """Settle the time. A column called `time` may also be a time of day, or a finishing time."""
    sample = draft.sample
    candidates = draft.candidates("time")
    clocks = [header for header in candidates if sample.mostly(header, CLOCK)]
    dates = _called_dates(draft, clocks)
    if not dates:  # a date that the user has made the match is its time as well
        dates = [each for each in draft.options.names("match") if each in draft.raw.header]
        dates = [
            each for each in dates if sample.holds_dates(each) and not sample.holds_numbers(each)
        ]
    if dates:
        with_clock = [header for header in dates if sample.mostly(header, _WITH_CLOCK)]
        draft.choose("time", with_clock or dates)
    elif dates := [header for header in draft.unexplained() if _holds_times(draft, header)]:
        draft.roles["time"] = (dates[0],)
        beside = draft.raw.header[draft.raw.header.index(dates[0]) + 1 :][:1]
        clocks += [
            each for each in beside if sample.mostly(each, r"[012]\d:[0-5]\d(:\d\d)?", EVERY_CELL)
        ]
        draft.guess(f"{quoted(dates[0])} holds dates, and was taken as the time")
    elif len(parts := draft.free_called("year", "month", "day")) == 3:
        draft.roles["time"] = tuple(sorted(parts, key=str.lower, reverse=True))
        return
    if dates:
        draft.mention_rivals("time", [each for each in dates if each not in draft.roles["time"]])
        if clocks and _is_the_matchs(draft, draft.roles["time"][0], clocks[0]):
            draft.roles["time"] += (clocks[0],)
        return
    # No column looks like dates. One is taken all the same, so that its cells are not ignored.
    others = [
        h for h in candidates if h not in clocks and not sample.mostly(h, f"{_DURATION}|true|false")
    ]
    if others:
        draft.roles["time"] = (next(filter(sample.filled, others), others[0]),)


def _called_dates(draft: Draft, clocks: list[str]) -> list[str]:
    """Return the columns of dates that have the surest names for the time."""
    for step in draft.steps("time"):
        dates = [
            header
            for header in step
            if header not in clocks
            and draft.sample.mostly(header, _DATE)
            and not draft.sample.mostly(header, _PANDAS_DURATION)
        ]
        if dates:
            return dates
    return []


def _holds_times(draft: Draft, header: str) -> bool:
    """Return whether a column, whatever it is called, holds the dates of the matches."""
    sample = draft.sample
    if says(header, *_NO_TIME, *_OF_ONE_SIDE) or not sample.holds_dates(header):
        return False
    if header in draft.candidates("match") and sample.holds_numbers(header):
        return False
    if not (sample.is_full(header) or says(header, "date")):
        return False
    players = draft.candidates("player")
    is_a_players = players and sample.values_per_group(players[0], header) == 1
    return not (is_a_players and draft.has_any("match")) or _is_the_matchs(draft, header)


def _is_the_matchs(draft: Draft, *headers: str) -> bool:
    """Return whether the rows of a match mostly agree in the last of these columns."""
    if draft.schema.shape.startswith(("game", "match,")):
        return True
    ids = draft.candidates("match")[:1]
    return bool(ids) and 0 < draft.sample.values_per_group(*ids, *headers) < _MOST_STARTS_OF_A_MATCH
