"""Tables with one row an entrant and a column for each game: scrim sheets and sailing series."""

from collections.abc import Iterator

import numpy as np

from placings.errors import quoted
from placings.kernels import Ints
from placings.log.encoded import Mask
from placings.readers.diagnostics import Cure
from placings.readers.junk_rows import TOTAL
from placings.readers.layouts.team_rows import split_teams
from placings.readers.schema.direction import HIGH_SCORES, LOW_SCORES, PLACES, meaning_of_numbers
from placings.readers.schema.draft import Draft
from placings.readers.schema.games import (
    PLACE_OR_POINTS,
    UNSAID,
    Game,
    date_games,
    find_entrant,
    find_games,
)
from placings.readers.schema.headers import is_no_result, is_usual, says
from placings.readers.schema.schema import GAME, Schema
from placings.readers.schema.seats import is_a_name
from placings.readers.table import LOW_SCORE, Table
from placings.readers.values.ranks import ABSENT, LAST, SERIES_CELL, series_results
from placings.readers.values.text import missing

# The first of these columns that the games have gives their results.
_DECIDING = ("rank", PLACE_OR_POINTS, UNSAID, "score")
_READ_AS = {
    PLACES: "places. If higher is better, give --column rank=",
    LOW_SCORES: "scores where lower is better. If higher is, give --column rank=",
    HIGH_SCORES: "points, where higher is better. If lower is, give --low-wins",
}


def recognise(draft: Draft) -> bool:
    games = _games(draft)
    deciding = _deciding_role(draft, games)
    if deciding is None:
        return False
    games = [game for game in games if deciding in game.headers]
    columns = [game.headers[deciding] for game in games]
    for number, game in enumerate(games, 1):
        draft.schema.constants[f"match{GAME}{number}"] = game.label
        draft.roles[f"result{GAME}{number}"] = (game.headers[deciding],)
        for role, header in game.headers.items():
            if role not in (deciding, "rank", PLACE_OR_POINTS, UNSAID):
                draft.roles[f"{role}{GAME}{number}"] = (header,)
    if not _find_players(draft, columns):
        return False
    _find_team(draft, columns)
    date_games(draft, games)
    draft.leave_unfilled("match", "match_number")
    _settle_notation(draft, deciding, columns)
    return True


def propose(draft: Draft) -> Iterator[Cure]:
    """Propose columns of numbers as games, where each entrant has one row."""
    sample = draft.sample
    entrants = draft.candidates("player") or draft.candidates("team")
    if not entrants or sample.repeats(entrants[0]) or draft.has_any("match", "time"):
        return
    columns = [each for each in draft.unexplained() if sample.mostly(each, SERIES_CELL)]
    columns = [
        each
        for each in columns
        if is_a_name(each) and not is_usual(each) and not is_no_result(each)
    ]
    for role, best in (("rank", "lowest"), ("score", "highest")) if len(columns) > 1 else ():
        yield Cure(
            f"if each of these columns is a game that the {best} wins", {role: tuple(columns)}
        )


def _games(draft: Draft) -> list[Game]:
    """Return the games that the user has named, or else those that the headers show."""
    roles = draft.roles
    for role in ("rank", "score"):
        if len(roles.get(role, ())) > 1 and not draft.has_any("match"):
            return [Game(header, headers={role: header}) for header in roles.pop(role)]
    if roles.get("rank") or roles.get("score"):
        return []
    games = find_games(draft)
    return [] if _are_parts_of_one_match(draft, games) else games


def _are_parts_of_one_match(draft: Draft, games: list[Game]) -> bool:
    """Return whether a row has a place in one match, of which the games are parts, as in golf."""
    if not (draft.has_any("player") and draft.has_any("rank", "score")):
        return False
    if draft.has_any("round"):  # which then tells the matches apart
        return True
    are_rounds = all(game.word in ("", "r", "rd", "round") and not game.date for game in games)
    is_sailing = bool(draft.free_called("nett", "net"))
    return draft.options.event_per_file and are_rounds and not is_sailing


def _deciding_role(draft: Draft, games: list[Game]) -> str | None:
    """Return the first role whose columns mostly hold results, if there is one."""
    for role in _DECIDING:
        having = [game for game in games if role in game.headers]
        # A single column is a game's only if its header has a word such as `race`.
        if len(having) < 2 and not any(game.word for game in having):
            continue
        filled = [game.headers[role] for game in having if draft.sample.cells(game.headers[role])]
        with_results = [header for header in filled if draft.sample.mostly(header, SERIES_CELL)]
        if len(with_results) > len(filled) / 2:
            return role
    return None


def _find_players(draft: Draft, columns: list[str]) -> bool:
    """Settle who a row is: a team's players, a list of them, or one entrant."""
    roles = draft.roles
    if len(roles.get("player", ())) > 1:
        draft.seat("player", roles.pop("player"))
        return True
    if "player" not in roles:
        seats = draft.seats()
        if len(seats) > 1:
            draft.take_seats(seats, ["player"])
            return True
        if draft.has_any("players") and not draft.has_any("player"):
            draft.take("players")
            return True
    entrant = find_entrant(draft, columns)
    # A second column of the same names is that of opponents, unless the user has named the first.
    others = [] if "player" in draft.options.columns else draft.unexplained()
    return entrant is not None and not any(
        draft.sample.draws_on(each, [entrant])
        for each in others
        if says(each, "home", "away", "opponent")
    )


def _find_team(draft: Draft, columns: list[str]) -> None:
    """Use a team only if its rows share each result. Otherwise it is just the players' club."""
    teams = draft.candidates("team")
    if not teams:
        return
    for column in columns:
        if draft.sample.values_per_group(teams[0], column) > 1:
            return
    draft.take("team")


def _settle_notation(draft: Draft, deciding: str, columns: list[str]) -> None:
    schema = draft.schema
    if deciding == "rank":
        schema.notation = PLACES
    elif deciding == "score":
        schema.notation = HIGH_SCORES
    else:
        schema.notation = meaning_of_numbers(draft, columns)
        if not (schema.options.low_wins or {"rank", "score"} & set(schema.options.columns)):
            read_as = _READ_AS[schema.notation]
            draft.guess(f"{quoted(columns[0])} and the like were read as {read_as}")


def expand(table: Table, schema: Schema) -> None:
    if "player" in table:
        totals = table["player"].values.str.contains(TOTAL)
        table.leave_out(table["player"].where(totals), "row", "of totals")
    games = table.unfold(GAME)
    game = np.arange(len(table), dtype=np.int32) % games
    order = np.lexsort((game, table.files()))  # by file, and within each by game
    table.take(order)
    blank = table["result"].where(missing(table["result"].values))
    for role in table.present("kills", "damage", "score"):  # whoever has some of these did play
        played = table[role].where(table[role].values > 0)
        _reject_blanks(table, schema, blank & played, game[order], role)
    table.drop(blank & ~table.diagnostics.is_bad(table.at))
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


def _reject_blanks(table: Table, schema: Schema, rows: Mask, game: Ints, role: str) -> None:
    """Mark as bad the `rows`, which have a figure under `role` in their `game` but no result."""

    def describe(index: int) -> str:
        number = game[rows][index] + 1
        result, figure = (quoted(schema.header(f"{r}{GAME}{number}")) for r in ("result", role))
        return f"{result} is empty, but {figure} is not. Fill it in, or write DNF or DNS."

    table.diagnostics.bad(table.at[rows], describe)


def _parse_results(table: Table, schema: Schema) -> None:
    """Turn the results into numbers, and leave out those who did not start."""

    def guessed(why: str) -> None:
        table.diagnostics.note(f"{schema.name}: {why}")

    cells = table["result"] = table["result"].used()
    values = series_results(cells.values, schema.options.decimal, schema.separator, guessed)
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
