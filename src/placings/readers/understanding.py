"""Work out a table's layout: first what a row stands for, then the other roles."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from placings.errors import PlacingsError
from placings.log.build import OF_MATCH, OF_PLAYER, OF_TEAM
from placings.readers import limits
from placings.readers.findings import quoted
from placings.readers.headers import OF_A_SIDE, SIDES, about_side, is_usual, key
from placings.readers.layout import KEPT, Layout
from placings.readers.options import Options
from placings.readers.picker import RANK, Picker, option
from placings.readers.sheet import Sheet

_GIVEN_SEATS = {"winner": "player#1", "loser": "player#2"} | {
    f"{role}{seat}": f"{role}#{seat}" for role in ("player", "score") for seat in (1, 2)
}
_SPARE = 100  # further columns that are looked at, to be kept unasked
_CLOCK = r"(1899-12-3[01] )?([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.0+)?)?( ?[AaPp][Mm])?( ?(Z|UTC))?"
_DATE = r".*(\d[-/. 年]+\w+[-/. ,月]+\d|[^\W\d]{3}\.?[- /]\d).*|-?\d{5}.*"
_DURATION = r"\+?[\d:]+:[\d.,]+|\d{1,4}[.,]\d+"
_NUMBER = r"[-+]?[\d.,]*\d(e[-+]?\d+)?"
_PLACE_IN_WORDS = r"(?i)\d+(st|nd|rd|th)|win|won|loss|lost|draw|d[ns][fsq]"


def understand(sheet: Sheet, options: Options) -> Layout:
    picker = Picker(sheet)
    layout, roles = picker.layout, picker.roles
    for role, names in options.columns.items():
        given = tuple(picker.named(name, f"--column {role}=") for name in names if name)
        roles[_GIVEN_SEATS.get(role, role)] = given
    kept = [KEPT + name for name in options.keep]
    if sheet.layout:
        layout.shape = "game"
        picker.take_seats([key(layout.header(f"player#{seat}")) for seat in (1, 2)], kept)
    else:
        _find_players(picker, kept, winner_given="winner" in options.columns)
        _find_time(picker)
        picker.take("match", "event", "round", "match_number", "weight")
        if layout.shape == "game":
            picker.take("neutral", "draw", "score")
        else:
            _find_match(picker, options)
            _find_rank(picker)
            picker.take("team", "kills", "damage", "home", "name", "country")
    _keep(picker, options)
    layout.roles = {role: names for role, names in roles.items() if names}
    return layout


def _find_players(picker: Picker, kept: list[str], winner_given: bool) -> None:
    layout, roles = picker.layout, picker.roles
    alike = next(iter(picker.steps("player")), [])
    if "player" not in roles and len(alike) > 1 and len(set(map(key, alike))) == 1:
        roles["player"] = tuple(alike)
    ranked = any(picker.mostly(h, RANK) or not picker.filled(h) for h in picker.candidates("rank"))
    seats = _seats(picker, map(str, range(1, limits.SEATS + 2)))
    if not seats and ranked and len(lettered := _seats(picker, "abcdefgh")) > 1:
        seats = lettered
    if len(roles.get("player", ())) > 1:
        layout.shape = "team"
        roles |= {f"player#{n}": (header,) for n, header in enumerate(roles.pop("player"), 1)}
    elif "player#1" in roles or "player#2" in roles:
        layout.shape, layout.winner_first = "game", winner_given
        _complete_game(picker, kept)
    elif roles.get("players") or roles.get("player"):
        layout.shape = "player" if roles.get("player") else "team"
    elif picker.candidates("player") and len(seats) < 2 and ranked:
        picker.take("player")
    elif not (seats and ranked) and len(seats) < 3 and _find_game(picker, kept):
        layout.shape = "game"
    elif seats:
        layout.shape = "team"
        picker.take_seats(seats, ["player", "name", "kills", "damage", "country", *kept])
    elif picker.candidates("player"):
        picker.take("player")
    elif picker.candidates("players"):
        layout.shape = "team"
        picker.take("players")
    else:
        teams = picker.candidates("team")
        more = f" To rate whole teams, give {option('player', teams[0])}." if teams else ""
        raise picker.missing("player", more)
    _mention_rivals(picker, "player", [h for h in picker.free() if key(h) == "playerid"])


def _seats(picker: Picker, labels: Iterable[str]) -> list[str]:
    seats = list(takewhile(picker.of_side, labels))
    if len(seats) > limits.SEATS:
        raise PlacingsError(
            f"{picker.sheet.name}: is past the limit of {limits.SEATS} columns of players. "
            "Put each player on a row of their own."
        )
    return seats


def _mention_rivals(picker: Picker, role: str, rivals: Sequence[str]) -> None:
    if rivals and picker.roles.get(role):
        picker.layout.guesses.append(
            f"{quoted(picker.layout.header(role))} was taken as the {role}. "
            f"If it is {quoted(rivals[0])}, give {option(role, rivals[0])}"
        )


def _complete_game(picker: Picker, kept: list[str]) -> None:
    """The rest of a game whose players the user has named."""
    if not (picker.roles.get("player#1") and picker.roles.get("player#2")):
        raise PlacingsError(
            "--column names only one side of a game. "
            "Give both winner= and loser=, or both player1= and player2=."
        )
    one, two = picker.roles["player#1"][0], picker.roles["player#2"][0]
    for sides in (*SIDES, *(pair[::-1] for pair in SIDES)):
        if about_side(one, sides[0]) is not None and about_side(two, sides[1]) is not None:
            picker.take_seats(sides, [*OF_A_SIDE, *kept])
            break
    if not _find_outcome(picker):
        raise _no_outcome(picker)


def _find_game(picker: Picker, kept: list[str]) -> bool:
    roles = picker.roles
    before, sided = dict(roles), False
    for sides in SIDES:
        picker.take_seats(sides, [*OF_A_SIDE, *kept])
        opponent = sides == ("1", "2") and picker.of_side("2")
        if opponent and picker.candidates("player"):
            picker.take("player")
            roles |= {"player#1": roles.pop("player"), "player#2": (opponent,)}
        if "player#1" in roles:
            picker.layout.winner_first = sides[0].startswith("win")
            if _find_outcome(picker):
                return True
            sided = True
        roles.clear()
        roles |= before
    if sided and not any(map(picker.candidates, ("rank", "score", "player"))):
        raise _no_outcome(picker)
    return False


def _find_outcome(picker: Picker) -> bool:
    roles = picker.roles
    if bool(roles.get("score#1")) != bool(roles.get("score#2")):
        raise PlacingsError("--column names only one score. Give both score1= and score2=.")
    picker.take("result")
    if picker.layout.winner_first:
        return True
    scores = [h for h in picker.candidates("score") if picker.mostly(h, r"\S+ ?[-–:] ?\S.*")]
    if scores and "result" not in roles:
        roles["result"] = (scores[0],)
    return bool(roles.get("result") or roles.get("score#1"))


def _no_outcome(picker: Picker) -> PlacingsError:
    more = " For two scores, give --column score1=HEADER --column score2=HEADER."
    return picker.missing("result", more)


def _find_time(picker: Picker) -> None:
    """A column called `time` may also be a time of day, or a racer's finishing time."""
    if "time" in picker.roles:
        return
    steps, every = picker.steps("time"), picker.candidates("time")
    clocks = [header for header in every if picker.mostly(header, _CLOCK)]
    dates = [[h for h in step if h not in clocks and picker.mostly(h, _DATE)] for step in steps]
    others = [header for header in every if header not in clocks]
    if best := next(filter(None, dates), None):
        picker.choose("time", [h for h in best if picker.mostly(h, r".*\d:\d.*")] or best)
        _mention_rivals(picker, "time", [h for h in best if h not in picker.roles["time"]])
        if clocks and _is_start(picker, clocks[0]):
            picker.roles["time"] += (clocks[0],)
    elif others := [header for header in others if not picker.mostly(header, _DURATION)]:
        picker.roles["time"] = (max(others, key=picker.filled),)


def _is_start(picker: Picker, clock: str) -> bool:
    """Whether the rows of a match mostly agree on this time of day."""
    ids = picker.candidates("match")
    if picker.layout.shape == "game" or not ids:
        return picker.layout.shape == "game"
    columns = [picker.sheet.sample[header] for header in (picker.roles["time"][0], ids[0], clock)]
    rows = {row for row in zip(*columns, strict=True) if all(row)}
    return 2 * len(rows) < 3 * len({row[:2] for row in rows})


def _find_match(picker: Picker, options: Options) -> None:
    roles, guesses = picker.roles, picker.layout.guesses
    if "match" not in roles and roles.get("round"):
        roles["match"] = roles.pop("round")
        guesses.append(f"there is no match column, so each {quoted(roles['match'][0])} is a match")
    if not roles.get("match"):
        if options.event_per_file:
            return
        more = " If each file is one match, give --event-per-file."
        if roles.get("time"):
            more += f" If each date is, give {option('match', roles['time'][0])}."
        raise picker.missing("match", more)
    # Each lobby of a night counts its own games from 1.
    lobbies = [h for h in picker.free() if key(h) in ("lobby", "heat") and picker.filled(h)]
    counted = picker.mostly(roles["match"][0], r"[^\d]{0,6}\d{1,3}")
    if lobbies and counted and "match" not in options.columns:
        roles.setdefault("match_number", roles["match"])
        roles["match"] = (lobbies[0], *roles["match"])
        guesses.append(f"a match is told by {quoted(picker.layout.header('match'))}")


def _find_rank(picker: Picker) -> None:
    roles = picker.roles
    picker.take("score")
    headers, results = picker.candidates("rank"), picker.candidates("result")
    # A place may be a venue, and a position that of a goalkeeper.
    other_things = ("rank" not in roles) and all(
        key(header) in ("place", "position") and picker.mostly(header, r"\D*") for header in headers
    )
    if not (roles.get("score") and other_things):
        picker.take("rank")
    if "rank" not in roles and results and picker.mostly(results[0], _PLACE_IN_WORDS):
        roles["rank"] = (results[0],)
    if not roles.get("rank") and not roles.get("score"):
        more = " If higher is better, name it with --column score=HEADER."
        raise picker.missing("rank", more)


def _keep(picker: Picker, options: Options) -> None:
    layout, roles = picker.layout, picker.roles
    for name in options.keep:
        taken = {f"{KEPT}{name}#1", name, f"{name}#1"}.intersection(roles)
        if not taken and name not in (*OF_MATCH, *OF_TEAM, *OF_PLAYER):
            roles[KEPT + name] = (picker.named(name, "the rating system"),)
    if layout.shape == "player" and picker.sheet.small:
        for header in picker.free()[:_SPARE]:
            unfit = is_usual(header) or re.match(r"(column|Unnamed:) \d|.*#", header)
            if not unfit and picker.mostly(header, _NUMBER):
                roles[KEPT + header] = (header,)
                layout.spare.append(KEPT + header)
