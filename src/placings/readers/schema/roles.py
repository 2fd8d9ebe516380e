"""Find the columns that several layouts share: the time, the match and the rank."""

from placings.errors import quoted
from placings.log.statistics import STATISTICS
from placings.readers.diagnostics import Cure
from placings.readers.schema.headers import key
from placings.readers.schema.matcher import ANYTHING, NUMBER, RANK, Matcher
from placings.readers.table import MAY_SHARE_CARS

# These patterns say roughly what a cell looks like. A spreadsheet puts its day 0 before a clock.
_CLOCK = r"(1899-12-3[01] )?([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.0+)?)?( ?[AaPp][Mm])?( ?(Z|UTC))?"
_DATE = r".*(\d[-/. 年]+\w+[-/. ,月]+\d|[^\W\d]{3}\.?[- /]\d).*|-?\d{5}.*"
_WITH_CLOCK = r".*\d:\d.*"
_DURATION = (
    r"(?i)(0 days )?\+?[\d:]+:[\d.,]+s?|\+.*|\d{1,4}[.,]\d+s?|\d+ ?[hm'] ?\d.*|\d+ laps?|dn[fs]"
)
_PANDAS_DURATION = "0 days .*"
_YEAR = r"[12]\d{3}"
_GAME_NUMBER = r"[^\d]{0,6}\d{1,3}"  # such as `3` or `Game 3`
_PLACE_IN_WORDS = r"(?i)\d+(st|nd|rd|th)|win|won|loss|lost|draw|d[ns][fsq]"
_RACERS = ("driver", "rider")

# A crew that shares a car has one place in a race, and an employer's drivers have one each. The
# limit between them is a judgement: it leaves room for a few slips or a few teams of one car.
_MOST_PLACES_OF_A_CREW = 1.2
# A match has one start, and about as many finishing times as players, so two or more. The limit is
# halfway between.
_MOST_STARTS_OF_A_MATCH = 1.5


def find_match_details(matcher: Matcher) -> None:
    """Settle the columns that describe a whole match."""
    _find_time(matcher)
    matcher.take("match", "season", "division", "event", "round", "match_number", "weight")


def find_standings(matcher: Matcher) -> None:
    """Settle all but the players, in a table where each row has a place in some match."""
    roles = matcher.roles
    matcher.mention_rivals("player", matcher.free_called("playerid"))
    matcher.refuse("score1", "score2", "draw", "neutral")
    find_match_details(matcher)
    _find_match(matcher)
    _find_rank(matcher)
    if "team" not in roles and _team_is_an_employer(matcher):
        matcher.leave_unfilled("team")
    if roles.get("rank"):
        matcher.take("status")
    if "status" in roles or _players_are_racers(matcher):
        matcher.schema.constants[MAY_SHARE_CARS] = True
    matcher.take("team", *STATISTICS, "home", "penalty", "name", "country")
    if "name" not in matcher.options.columns and _name_is_the_races(matcher):
        del roles["name"]


def _players_are_racers(matcher: Matcher) -> bool:
    return key(matcher.schema.header("player")).startswith(_RACERS)


def _name_is_the_races(matcher: Matcher) -> bool:
    """Return whether all racers of a match have one `name`, as in Ergast's joined tables."""
    roles = matcher.roles
    if not _players_are_racers(matcher):
        return False
    if not (roles.get("name") and roles.get("match") and roles.get("player")):
        return False
    rows = matcher.distinct_rows(roles["match"][-1], roles["name"][0], roles["player"][0])
    races = {race for race, _, _ in rows}
    names = {(race, name) for race, name, _ in rows}
    several_racers_each = len(rows) >= 2 * len(races)
    return bool(races) and several_racers_each and len(names) == len(races)


def _team_is_an_employer(matcher: Matcher) -> bool:
    """Return whether the drivers of a team each have a place of their own."""
    roles = matcher.roles
    teams = matcher.candidates("team")
    if not (_players_are_racers(matcher) and teams and roles.get("rank") and roles.get("match")):
        return False
    places_per_team = _values_per_group(matcher, roles["match"][-1], teams[0], roles["rank"][0])
    return places_per_team > _MOST_PLACES_OF_A_CREW


def _values_per_group(matcher: Matcher, *headers: str) -> float:
    """Return how many values the last column has, on average, where the other columns agree."""
    rows = matcher.distinct_rows(*headers)
    groups = {row[:-1] for row in rows}
    return len(rows) / len(groups) if groups else 0.0


def _find_time(matcher: Matcher) -> None:
    """Settle the time. A column called `time` may also be a time of day, or a finishing time."""
    if "time" in matcher.roles:
        return
    candidates = matcher.candidates("time")
    clocks = [header for header in candidates if matcher.mostly(header, _CLOCK)]
    dates = _surest_dates(matcher, clocks)
    if dates:
        with_clock = [header for header in dates if matcher.mostly(header, _WITH_CLOCK)]
        matcher.choose("time", with_clock or dates)
        rivals = [header for header in dates if header not in matcher.roles["time"]]
        matcher.mention_rivals("time", rivals)
        if clocks and _is_start(matcher, clocks[0]):
            matcher.roles["time"] += (clocks[0],)
        return
    # No column looks like dates. One is taken all the same, so that its cells are not ignored.
    others = [
        header
        for header in candidates
        if header not in clocks and not matcher.mostly(header, _DURATION)
    ]
    if others:
        filled = [header for header in others if matcher.filled(header)]
        matcher.roles["time"] = (filled[0] if filled else others[0],)


def _surest_dates(matcher: Matcher, clocks: list[str]) -> list[str]:
    """Return the columns of dates that have the surest names for the time."""
    for step in matcher.steps("time"):
        dates = [
            header
            for header in step
            if header not in clocks
            and matcher.mostly(header, _DATE)
            and not matcher.mostly(header, _PANDAS_DURATION)
        ]
        if dates:
            return dates
    return []


def _is_start(matcher: Matcher, clock: str) -> bool:
    """Return whether a time of day is the match's, on which its rows then mostly agree."""
    if matcher.schema.shape == "game":
        return True
    ids = matcher.candidates("match")
    if not ids:
        return False
    clocks_per_match = _values_per_group(matcher, matcher.roles["time"][0], ids[0], clock)
    return 0 < clocks_per_match < _MOST_STARTS_OF_A_MATCH


def _find_match(matcher: Matcher) -> None:
    roles = matcher.roles
    if "match" not in roles and roles.get("round"):
        roles["match"] = roles.pop("round")
        matcher.guess(f"there is no match column, so each {quoted(roles['match'][0])} is a match")
    years = [header for header in matcher.free_called("year") if matcher.mostly(header, _YEAR)]
    if years and not roles.get("time"):
        roles.setdefault("season", (years[0],))
    if roles.get("match"):
        _join_lobby(matcher)
    elif not matcher.options.event_per_file:
        raise matcher.missing("match", _cures_for_no_match(matcher))


def _join_lobby(matcher: Matcher) -> None:
    """Make the lobby part of a game's id, since each lobby of a night counts its games from 1."""
    roles = matcher.roles
    lobbies = [header for header in matcher.free_called("lobby", "heat") if matcher.filled(header)]
    numbered = matcher.mostly(roles["match"][0], _GAME_NUMBER)
    if lobbies and numbered and "match" not in matcher.options.columns:
        roles.setdefault("match_number", roles["match"])
        roles["match"] = (lobbies[0], *roles["match"])
        matcher.guess(f"a match is told by {quoted(matcher.schema.header('match'))}")


def _cures_for_no_match(matcher: Matcher) -> list[Cure]:
    """Offer as the match the time, the event, any other column that repeats, or the file."""
    roles = matcher.roles
    headers = [roles[role][0] for role in ("time", "event") if roles.get(role)]
    results = [
        header for role in ("rank", *STATISTICS, "team") for header in matcher.candidates(role)
    ]
    for header in matcher.could_be(ANYTHING):
        if matcher.repeats(header) and header not in results:
            headers.append(header)
    each_file = Cure("if each file is one match", options={"event_per_file": True})
    return [*matcher.cures("match", headers), each_file]


def _find_rank(matcher: Matcher) -> None:
    """Settle the rank and the score, of which a table needs at least one."""
    roles = matcher.roles
    matcher.take("score")
    if "rank" not in roles:
        _take_rank(matcher)
    results = matcher.candidates("result")
    if "rank" not in roles and results and matcher.mostly(results[0], _PLACE_IN_WORDS):
        roles["rank"] = (results[0],)
    if not roles.get("rank") and not roles.get("score"):
        raise matcher.missing("rank", _cures_for_no_rank(matcher))


def _take_rank(matcher: Matcher) -> None:
    headers = matcher.candidates("rank")
    varying = _varying(matcher, headers)
    if len(headers) > 1 and len(varying) == 1:
        matcher.roles["rank"] = (varying[0],)
        matcher.guess(
            f"{quoted(varying[0])} was taken as the rank, since the other such columns never "
            "change for a player"
        )
        return
    # A place may be a venue, and a position that of a goalkeeper.
    only_words = all(
        key(header) in ("place", "position") and matcher.mostly(header, r"\D*")
        for header in headers
    )
    if not (only_words and matcher.roles.get("score")):
        matcher.take("rank")


def _varying(matcher: Matcher, headers: list[str]) -> list[str]:
    """Return those of `headers` that could be a place in each match, and not an overall rank."""
    with_places = [header for header in headers if matcher.mostly(header, RANK)]
    if not matcher.roles.get("player") or len(with_places) < 2:
        return headers
    player = matcher.roles["player"][0]
    return [header for header in headers if _values_per_group(matcher, player, header) > 1]


def _cures_for_no_rank(matcher: Matcher) -> list[Cure]:
    """Offer each column of numbers both as the rank and as the score."""
    cures = []
    for header in matcher.could_be(rf"{RANK}|{NUMBER}"):
        if key(header).endswith("id") or len(set(matcher.cells(header))) < 2:
            continue
        values = matcher.values(header)
        cures.append(Cure(f"if lower is better: {values}", {"rank": (header,)}))
        cures.append(Cure(f"if higher is better: {values}", {"score": (header,)}))
    return cures
