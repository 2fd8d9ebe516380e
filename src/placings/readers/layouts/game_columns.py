"""Tables with one row an entrant and a column for each game: scrim sheets and sailing series."""

import numpy as np

from placings.errors import quoted
from placings.readers.junk_rows import TOTAL
from placings.readers.layouts.team_rows import split_teams
from placings.readers.schema.direction import HIGH_SCORES, LOW_SCORES, PLACES, meaning_of_numbers
from placings.readers.schema.games import (
    PLACE_OR_POINTS,
    UNSAID,
    Game,
    date_games,
    find_entrant,
    find_games,
)
from placings.readers.schema.matcher import Matcher
from placings.readers.schema.roles import find_match_details
from placings.readers.schema.schema import GAME, Schema
from placings.readers.table import LOW_SCORE, Table
from placings.readers.values.ranks import ABSENT, LAST, SERIES_CELL, series_results
from placings.readers.values.text import missing

# The first of these columns that the games have gives their results.
_DECIDING = ("rank", PLACE_OR_POINTS, UNSAID, "score")
_READ_AS = {
    PLACES: "places. If higher is better, give --column rank=",
    LOW_SCORES: "scores where lower is better. If higher is, give --column rank=",
    HIGH_SCORES: "points, where higher is better. If lower is, give --column score=",
}


def recognise(matcher: Matcher) -> bool:
    games = _games(matcher)
    deciding = _deciding_role(matcher, games)
    if deciding is None:
        return False
    games = [game for game in games if deciding in game.headers]
    columns = [game.headers[deciding] for game in games]
    for number, game in enumerate(games, 1):
        matcher.schema.constants[f"match{GAME}{number}"] = game.label
        matcher.roles[f"result{GAME}{number}"] = (game.headers[deciding],)
        for role, header in game.headers.items():
            if role not in (deciding, "rank", PLACE_OR_POINTS, UNSAID):
                matcher.roles[f"{role}{GAME}{number}"] = (header,)
    if not _find_players(matcher, columns):
        return False
    _find_team(matcher, columns)
    date_games(matcher, games)
    matcher.leave_unfilled("match", "match_number")
    find_match_details(matcher)
    matcher.take("name", "country", "penalty")
    _settle_notation(matcher, deciding, columns)
    return True


def _games(matcher: Matcher) -> list[Game]:
    """Return the games that the user has named, or else those that the headers show."""
    roles = matcher.roles
    for role in ("rank", "score"):
        if len(roles.get(role, ())) > 1 and not matcher.has_any("match"):
            return [Game(header, headers={role: header}) for header in roles.pop(role)]
    if roles.get("rank") or roles.get("score"):
        return []
    games = find_games(matcher)
    return [] if _are_parts_of_one_match(matcher, games) else games


def _are_parts_of_one_match(matcher: Matcher, games: list[Game]) -> bool:
    """Return whether a row has a place in one match, of which the games are parts, as in golf."""
    if not (matcher.has_any("player") and matcher.has_any("rank", "score")):
        return False
    if matcher.has_any("round"):  # which then tells the matches apart
        return True
    are_rounds = all(game.word in ("", "r", "rd", "round") and not game.date for game in games)
    is_sailing = bool(matcher.free_called("nett", "net"))
    return matcher.options.event_per_file and are_rounds and not is_sailing


def _deciding_role(matcher: Matcher, games: list[Game]) -> str | None:
    """Return the first role whose columns mostly hold results, if there is one."""
    for role in _DECIDING:
        having = [game for game in games if role in game.headers]
        # A single column is a game's only if its header has a word such as `race`.
        if len(having) < 2 and not any(game.word for game in having):
            continue
        filled = [game.headers[role] for game in having if matcher.cells(game.headers[role])]
        with_results = [header for header in filled if matcher.mostly(header, SERIES_CELL)]
        if len(with_results) > len(filled) / 2:
            return role
    return None


def _find_players(matcher: Matcher, columns: list[str]) -> bool:
    """Settle who a row is: a team's players, a list of them, or one entrant."""
    roles = matcher.roles
    if len(roles.get("player", ())) > 1:
        matcher.seat("player", roles.pop("player"))
        return True
    if "player" not in roles:
        seats = matcher.seats()
        if len(seats) > 1:
            matcher.take_seats(seats, ["player"])
            return True
        if matcher.has_any("players") and not matcher.has_any("player"):
            matcher.take("players")
            return True
    return find_entrant(matcher, columns) is not None


def _find_team(matcher: Matcher, columns: list[str]) -> None:
    """Use a team only if its rows share each result. Otherwise it is just the players' club."""
    teams = matcher.candidates("team")
    if not teams:
        return
    for column in columns:
        results = matcher.distinct_rows(teams[0], column)
        if len(results) > len({team for team, _ in results}):
            return
    matcher.take("team")


def _settle_notation(matcher: Matcher, deciding: str, columns: list[str]) -> None:
    schema = matcher.schema
    if deciding == "rank":
        schema.notation = PLACES
    elif deciding == "score":
        schema.notation = HIGH_SCORES
    else:
        schema.notation = meaning_of_numbers(matcher, columns)
        if "rank" not in schema.unfilled and "score" not in schema.unfilled:
            read_as = _READ_AS[schema.notation]
            matcher.guess(f"{quoted(columns[0])} and the like were read as {read_as}")


def expand(table: Table, schema: Schema) -> None:
    if "player" in table:
        totals = table["player"].values.str.contains(TOTAL)
        table.leave_out(table["player"].where(totals), "row", "of totals")
    game = table.unfold(GAME)
    table.take(np.lexsort((game, table.files())))  # by file, and within each by game
    table.drop(table["result"].where(missing(table["result"].values)))
    _parse_results(table, schema)
    results = table.columns.pop("result")
    if schema.notation == HIGH_SCORES:  # as a score, DNF is the lowest there is
        table["score"] = results.as_values(results.values.replace(LAST, -LAST))
    elif schema.notation == PLACES:
        table["rank"] = results
    else:
        table[LOW_SCORE] = results
    if "player" not in table:
        split_teams(table, schema)


def _parse_results(table: Table, schema: Schema) -> None:
    """Turn the results into numbers, and leave out those who did not start."""

    def guessed(why: str) -> None:
        table.diagnostics.note(f"{schema.name}: {why}")

    cells = table["result"] = table["result"].used()
    values = series_results(cells.values, schema.decimal, schema.separator, guessed)
    if schema.notation == PLACES:
        # A spreadsheet turns the discard (4) into -4, and the place 0 is none.
        values = values.zip_with(values.is_infinite(), values.abs()).replace(0, ABSENT)
    table.reject(
        cells.where(values.is_null()),
        "result",
        lambda cell: f"the result {cell} is not known. Write a number, DNF or DNS, or nothing.",
    )
    table["result"] = cells.as_values(values)
    table.leave_out(table["result"].where(values == ABSENT), "result", "of one who did not start")
