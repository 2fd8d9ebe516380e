"""Find the columns that several layouts share: the time, the match, the rank and further ones."""

import re

from placings.log.build import KEPT, OF_MATCH, OF_PLAYER, OF_TEAM
from placings.log.statistics import STATISTICS
from placings.readers.diagnostics import Cure, quoted
from placings.readers.options import Options
from placings.readers.schema.headers import find, key, names_a_seat, names_of
from placings.readers.schema.matcher import NUMBER, RANK, Matcher

_SPARE = 100  # further columns that are looked at, to be kept unasked
_OF_A_LOG = (*OF_MATCH, *OF_TEAM, *OF_PLAYER, *STATISTICS)
_CLOCK = r"(1899-12-3[01] )?([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.0+)?)?( ?[AaPp][Mm])?( ?(Z|UTC))?"
_DATE = r".*(\d[-/. 年]+\w+[-/. ,月]+\d|[^\W\d]{3}\.?[- /]\d).*|-?\d{5}.*"
_DURATION = (
    r"(?i)(0 days )?\+?[\d:]+:[\d.,]+s?|\+.*|\d{1,4}[.,]\d+s?|\d+ ?[hm'] ?\d.*|\d+ laps?|dn[fs]"
)
_RACERS = ("driver", "rider")
_PLACE_IN_WORDS = r"(?i)\d+(st|nd|rd|th)|win|won|loss|lost|draw|d[ns][fsq]"


def find_match_details(matcher: Matcher) -> None:
    _find_time(matcher)
    matcher.take("match", "season", "division", "event", "round", "match_number", "weight")


def find_standings(matcher: Matcher) -> None:
    """The rest of a table in which each row has a place in some match."""
    matcher.mention_rivals("player", [h for h in matcher.free() if key(h) == "playerid"])
    matcher.refuse("score1", "score2", "draw", "neutral")
    find_match_details(matcher)
    _find_match(matcher, matcher.options)
    _find_rank(matcher)
    if "team" not in matcher.roles and _races_alone(matcher):
        matcher.roles["team"] = ()
    if matcher.roles.get("rank"):
        matcher.take("status")
    if "status" in matcher.roles or _is_racer(matcher):
        matcher.schema.constants["shared"] = True
    matcher.take("team", *STATISTICS, "home", "penalty", "name", "country")
    if "name" not in matcher.options.columns and _is_racer(matcher) and _names_the_race(matcher):
        del matcher.roles["name"]


def _names_the_race(matcher: Matcher) -> bool:
    """Whether `name` is the same for all in a match, as where Ergast's tables were joined."""
    roles = matcher.roles
    if not (roles.get("name") and roles.get("match") and roles.get("player")):
        return False
    rows = set(matcher.rows(roles["match"][-1], roles["name"][0], roles["player"][0]))
    return len(rows) >= 2 * len({row[:2] for row in rows}) == 2 * len({row[0] for row in rows}) > 0


def _is_racer(matcher: Matcher) -> bool:
    return key(matcher.schema.header("player")).startswith(_RACERS)


def _races_alone(matcher: Matcher) -> bool:
    """Whether a driver's team is an employer, whose drivers each have a place of their own."""
    teams, roles = matcher.candidates("team"), matcher.roles
    if not (_is_racer(matcher) and teams and roles.get("rank") and roles.get("match")):
        return False
    rows = set(matcher.rows(roles["match"][-1], teams[0], roles["rank"][0]))
    return 5 * len(rows) > 6 * len({row[:2] for row in rows})


def _find_time(matcher: Matcher) -> None:
    """A column called `time` may also be a time of day, or a racer's finishing time."""
    if "time" in matcher.roles:
        return
    steps, every = matcher.steps("time"), matcher.candidates("time")
    clocks = [header for header in every if matcher.mostly(header, _CLOCK)]
    steps = [
        [header for header in step if not matcher.mostly(header, "0 days .*")] for step in steps
    ]
    dates = [[h for h in step if h not in clocks and matcher.mostly(h, _DATE)] for step in steps]
    others = [header for header in every if header not in clocks]
    if best := next(filter(None, dates), None):
        matcher.choose("time", [h for h in best if matcher.mostly(h, r".*\d:\d.*")] or best)
        matcher.mention_rivals("time", [h for h in best if h not in matcher.roles["time"]])
        if clocks and _is_start(matcher, clocks[0]):
            matcher.roles["time"] += (clocks[0],)
    elif others := [header for header in others if not matcher.mostly(header, _DURATION)]:
        matcher.roles["time"] = (max(others, key=matcher.filled),)


def _is_start(matcher: Matcher, clock: str) -> bool:
    """Whether the rows of a match mostly agree on this time of day."""
    ids = matcher.candidates("match")
    if matcher.schema.shape == "game" or not ids:
        return matcher.schema.shape == "game"
    rows = set(matcher.rows(matcher.roles["time"][0], ids[0], clock))
    return 2 * len(rows) < 3 * len({row[:2] for row in rows})


def _find_match(matcher: Matcher, options: Options) -> None:
    roles, guesses = matcher.roles, matcher.schema.guesses
    if "match" not in roles and roles.get("round"):
        roles["match"] = roles.pop("round")
        guesses.append(f"there is no match column, so each {quoted(roles['match'][0])} is a match")
    years = [h for h in matcher.free() if key(h) == "year" and matcher.mostly(h, r"[12]\d{3}")]
    if years and not roles.get("time"):
        roles.setdefault("season", (years[0],))
    if not roles.get("match"):
        if options.event_per_file:
            return
        repeating = [
            h for h in matcher.could_be(".*") if len(set(matcher.cells(h))) < len(matcher.cells(h))
        ]
        results = [h for role in ("rank", *STATISTICS, "team") for h in matcher.candidates(role)]
        named = [h for role in ("time", "event") for h in roles.get(role, ())[:1]]
        cures = matcher.cures("match", named + [h for h in repeating if h not in results])
        each_file = Cure("if each file is one match", options={"event_per_file": True})
        raise matcher.missing("match", [*cures, each_file])
    # Each lobby of a night counts its own games from 1.
    lobbies = [h for h in matcher.free() if key(h) in ("lobby", "heat") and matcher.filled(h)]
    counted = matcher.mostly(roles["match"][0], r"[^\d]{0,6}\d{1,3}")
    if lobbies and counted and "match" not in options.columns:
        roles.setdefault("match_number", roles["match"])
        roles["match"] = (lobbies[0], *roles["match"])
        guesses.append(f"a match is told by {quoted(matcher.schema.header('match'))}")


def _find_rank(matcher: Matcher) -> None:
    roles = matcher.roles
    matcher.take("score")
    headers, results = matcher.candidates("rank"), matcher.candidates("result")
    # A place may be a venue, and a position that of a goalkeeper.
    other_things = ("rank" not in roles) and all(
        key(header) in ("place", "position") and matcher.mostly(header, r"\D*")
        for header in headers
    )
    if "rank" not in roles and len(headers) > 1 and len(varying := _varying(matcher, headers)) == 1:
        roles["rank"] = (varying[0],)
        matcher.schema.guesses.append(
            f"{quoted(varying[0])} was taken as the rank, since the other such columns never "
            "change for a player"
        )
    if not (roles.get("score") and other_things):
        matcher.take("rank")
    if "rank" not in roles and results and matcher.mostly(results[0], _PLACE_IN_WORDS):
        roles["rank"] = (results[0],)
    if not roles.get("rank") and not roles.get("score"):
        numeric = matcher.could_be(rf"{RANK}|{NUMBER}")
        numeric = [h for h in numeric if not key(h).endswith("id") and len({*matcher.cells(h)}) > 1]
        high = [Cure(f"if higher is better: {matcher.values(h)}", {"score": (h,)}) for h in numeric]
        low = [Cure(f"if lower is better: {matcher.values(h)}", {"rank": (h,)}) for h in numeric]
        raise matcher.missing(
            "rank", [cure for pair in zip(low, high, strict=True) for cure in pair]
        )


def _varying(matcher: Matcher, headers: list[str]) -> list[str]:
    """Those of `headers` that could be a place in each match, and not a player's overall rank."""
    if not matcher.roles.get("player") or sum(matcher.mostly(h, RANK) for h in headers) < 2:
        return headers
    pairs = {h: set(matcher.rows(matcher.roles["player"][0], h)) for h in headers}
    return [h for h, rows in pairs.items() if len(rows) > len({player for player, _ in rows})]


def keep_further(matcher: Matcher) -> None:
    """The columns that `keep` names, and those that look numeric."""
    schema, roles = matcher.schema, matcher.roles
    for name in matcher.options.keep:
        is_role = name in (*OF_MATCH, *OF_TEAM, *OF_PLAYER)
        kinds = {role.partition("#")[0] for role in roles}
        taken = KEPT + name in kinds or (name in kinds and not is_role)
        if not taken and (not is_role or find(name, matcher.raw.header)):
            roles[KEPT + name] = (matcher.named(name, "the rating system"),)
    if schema.shape == "player" and matcher.options.keep_numbers:
        for header in matcher.free()[:_SPARE]:
            unfit = re.match(r"(column|Unnamed:) \d|.*#", header)
            if not unfit and matcher.mostly(header, NUMBER):
                role = KEPT + _name_in_log(header, matcher.raw.header)
                roles[role] = (header,)
                schema.spare.append(role)


def _name_in_log(header: str, headers: list[str]) -> str:
    """Return the name under which a column with no role is kept.

    A log's table is read again, from a tidy file or beside other files. Under its own header, a
    `weight` that the user turned off would then be the weight, and `position` a second rank.
    """
    if key(header) not in names_of(*_OF_A_LOG) and not names_a_seat(header):
        return header
    name = f"other_{header}"
    while name in headers:
        name = f"other_{name}"
    return name
