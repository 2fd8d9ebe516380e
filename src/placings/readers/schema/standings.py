"""Find the player and the match, in a table where each row has a place in some match."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from placings.errors import quoted
from placings.log.statistics import STATISTICS, TOTALS
from placings.readers.diagnostics import Cure
from placings.readers.matches.runs import BY_ORDER
from placings.readers.schema.draft import Draft
from placings.readers.schema.headers import key, names_of, says
from placings.readers.schema.sample import NEARLY_ALL
from placings.readers.schema.two_sides.sides import pools_of_players
from placings.readers.table import MAY_SHARE_CARS

_YEAR = r"[12]\d{3}"
_GAME_NUMBER = r"[^\d]{0,6}\d{1,3}"  # such as `3` or `Game 3`
_OF_A_ROW = names_of("rank", *STATISTICS, "team", "result")  # and so no part of a match's id
_RACERS = ("driver", "rider")

# A crew that shares a car has one place in a race, and an employer's drivers have one each. The
# limit between them is a judgement: it leaves room for a few slips or a few teams of one car.
_MOST_PLACES_OF_A_CREW = 1.2
_MOST_COMPARED = 12  # columns that could be the player. A judgement: few tables have more
_MOST_PROPOSED = 3  # columns for one role. A judgement: later ones are seldom right


# The players.


def find_player(draft: Draft) -> bool:
    draft.take("player")
    draft.mention_rivals("player", draft.free_called("playerid"))
    return bool(draft.roles.get("player"))


def propose_players(draft: Draft) -> Iterator[Cure]:
    """Propose each column of names, and each of numbers that is an id or a team."""
    sample = draft.sample
    if pools_of_players(draft) and not draft.has_any("match"):
        return
    of_the_match = names_of("match", "event", "season", "division", "round", "result")
    found = [
        header
        for header in draft.unexplained()
        if sample.is_full(header) and sample.kinds(header) > 1 and key(header) not in of_the_match
        if sample.holds_names(header) or says(header, "id", "team")
        if sample.repeats(header)
        or (draft.ranked() and sample.holds_names(header))
        or says(header, "player", "name", "team")
    ]
    found.sort(key=lambda each: (not says(each, "player", "name"), not sample.holds_names(each)))
    del found[_MOST_COMPARED:]
    # Where a row has one player, no other column has players' names, unless it is the winner's.
    names = [each for each in found if sample.holds_names(each)]
    found = [
        each for each in found if not any(sample.overlap(each, [n]) for n in names if n != each)
    ]
    # Of a name, a code and an id for the same players, the first is enough.
    found = [
        each
        for at, each in enumerate(found)
        if not any(sample.stand_for_each_other(each, h) for h in found[:at])
    ]
    recurring = [each for each in found if sample.repeats(each) and sample.holds_names(each)]
    called_so = [each for each in found if says(each, "player", "name", "team")]
    for header in found[:_MOST_PROPOSED]:
        yield draft.as_role("player", header, sure=header in (called_so or recurring))


def find_members(draft: Draft) -> bool:
    """Settle a team's columns of players, or its one list, and return whether there are any."""
    roles = draft.roles
    surest = draft.surest("player")
    one_header_repeats = len(surest) > 1 and len(set(map(key, surest))) == 1
    if "player" not in roles and one_header_repeats:
        roles["player"] = tuple(surest)
    if len(roles.get("player", ())) > 1:
        draft.seat("player", roles.pop("player"))
    elif draft.one_player_a_row():
        return False
    elif not roles.get("players") and (seats := draft.seats()):
        draft.take_seats(seats, ["player", "name", *TOTALS, "country", *draft.kept])
    elif not draft.has_any("player"):
        draft.take("players")
    return bool(roles.get("player#1") or roles.get("players"))


def propose_members(draft: Draft) -> Iterator[Cure]:
    for pool in pools_of_players(draft) if draft.has_any("match") and draft.ranked() else ():
        yield Cure("if a row is one team", {"player": tuple(pool)})


# The match.


def find_match(draft: Draft) -> bool:
    roles = draft.roles
    if _could_be_games(draft):
        return False
    if "match" not in roles and any(
        draft.sample.columns[each][:1] != [""] for each in roles.get("round", ())
    ):
        roles["match"] = roles.pop("round")
        draft.guess(f"there is no match column, so each {quoted(roles['match'][0])} is a match")
    years = [header for header in draft.free_called("year") if draft.sample.mostly(header, _YEAR)]
    if years and not roles.get("time"):
        roles.setdefault("season", (years[0],))
    if roles.get("match") and "match" not in draft.options.columns:
        _join_lobby(draft)
    return "match" in roles or draft.options.event_per_file


def _could_be_games(draft: Draft) -> bool:
    """Return whether rows have two sides, and neither places nor ids to make them parts of more."""
    has_two_sides = len(draft.schema.players()) == 2 or draft.of_side("opponent")
    if not has_two_sides or draft.ranked() or draft.options.columns or draft.options.event_per_file:
        return False
    return not any(map(draft.sample.repeats, draft.roles.get("match", ())))


def _join_lobby(draft: Draft) -> None:
    """Add to a game's id its lobby, or any other column under which games count from 1 again."""
    roles, sample = draft.roles, draft.sample
    if not sample.mostly(roles["match"][0], _GAME_NUMBER):
        return
    lobbies = list(filter(sample.filled, draft.free_called("lobby", "heat")))
    if not lobbies and not _tells_matches_apart(draft, *roles["match"]):
        in_runs = [each for each in draft.unexplained() if _stands_in_runs(sample.cells(each))]
        in_runs = [each for each in in_runs if key(each) not in _OF_A_ROW]
        in_runs.sort(key=lambda each: not sample.holds_numbers(each))
        lobbies = [each for each in in_runs if _tells_matches_apart(draft, each, *roles["match"])]
    if lobbies:
        roles.setdefault("match_number", roles["match"])
        roles["match"] = (lobbies[0], *roles["match"])
        draft.guess(f"a match is told by {quoted(draft.schema.header('match'))}")


def _tells_matches_apart(draft: Draft, *ids: str) -> bool:
    """Return whether hardly anybody has two rows with the same `ids` in one day or event."""
    scope = [
        each
        for role in ("time", "season", "division", "event")
        for each in draft.roles.get(role, ())
    ]
    rows = draft.sample.rows(*filter(draft.sample.filled, scope), *ids, *draft.schema.players()[:1])
    return len(set(rows)) >= NEARLY_ALL * len(rows)


def propose_matches(draft: Draft) -> Iterator[Cure]:
    """Propose a column whose values stand in runs, the time, the event, the order, or the file."""
    sample, roles = draft.sample, draft.roles
    has_results = draft.has_any("rank", "score")
    if has_results and not any(map(sample.repeats, draft.schema.players())):
        yield Cure("if each file is one match", options={"event_per_file": True})
    others = [each for each in draft.unexplained() if key(each) not in _OF_A_ROW]
    ids = [each for each in others if sample.is_full(each) and _stands_in_runs(sample.cells(each))]
    ids = [roles[role][0] for role in ("time", "event") if roles.get(role)] + ids
    ids = [header for header in ids if _tells_matches_apart(draft, header)]
    day = roles.get("time", ())[:1]
    ids.sort(key=lambda each: -len(set(sample.rows(*day, each))))  # the finest comes first
    for header in ids[:_MOST_PROPOSED]:
        # Places confirm it, since two matches under one id would have two winners.
        yield draft.as_role("match", header, sure=draft.ranked())
    player = draft.schema.players()[0]
    if draft.ranked() or 2 * sample.kinds(player) <= len(sample.cells(player)):
        yield replace(BY_ORDER, last_resort=True)


def _stands_in_runs(cells: list[str]) -> bool:
    runs = [len(list(run)) for _, run in groupby(cells)]
    return len(runs) > 1 and sum(run > 1 for run in runs) >= NEARLY_ALL * len(runs)


# Races.


def find_what_races_have(draft: Draft) -> bool:
    """Settle the status of one who did not finish, and what else is peculiar to races."""
    roles = draft.roles
    are_racers = key(draft.schema.header("player")).startswith(_RACERS)
    if roles.get("rank"):
        draft.take("status")
    if are_racers or "status" in roles:
        draft.schema.constants[MAY_SHARE_CARS] = True
    if are_racers and roles.get("match"):
        _leave_out_what_is_not_the_racers(draft, roles["match"][-1])
    return True


def _leave_out_what_is_not_the_racers(draft: Draft, race: str) -> None:
    """Do not use an employer as a team, or the race's `name` as in Ergast's joined tables."""
    sample, roles = draft.sample, draft.roles
    teams, names = (draft.surest(role) if role not in roles else [] for role in ("team", "name"))
    ranks = roles.get("rank", ())
    if (
        teams
        and ranks
        and sample.values_per_group(race, teams[0], ranks[0]) > _MOST_PLACES_OF_A_CREW
    ):
        draft.leave_unfilled("team")
    has_several_racers = sample.values_per_group(race, roles["player"][0]) >= 2
    if names and has_several_racers and sample.values_per_group(race, names[0]) == 1:
        draft.leave_unfilled("name")
