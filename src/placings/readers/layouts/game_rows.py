"""Tables with one row a game of two sides."""

import numpy as np
import polars as pl

from placings.errors import quoted, some
from placings.log.encoded import Encoded, Mask
from placings.log.handicaps import TERMS
from placings.readers.layouts.outcomes import is_on, rank_sides, share_of_first, side_names
from placings.readers.layouts.team_rows import split_teams
from placings.readers.matches.content_ids import content_ids, drop_mirror_images
from placings.readers.schema.headers import WITH_ADVANTAGE, key
from placings.readers.schema.matcher import Matcher
from placings.readers.schema.roles import find_match_details
from placings.readers.schema.schema import Schema
from placings.readers.schema.sides import complete_sides, find_sides
from placings.readers.table import WHOLE_GAME, Table
from placings.readers.values.names import between_names
from placings.readers.values.text import folded, missing

_WALKOVER = (
    r"(?i)^(w/o|w\.o\.?|wo|walk ?over|bye|[-+] ?[-/:] ?[-+]|[01]f? ?- ?[01] ?ff?|1f-0|0f-1)$"
)
_UNPLAYED = ("*", "?", "0-0f", "postponed", "cancelled", "canceled", "abandoned", "void", "tbd")
_BYE = ("BYE", "Bye", "bye")
_LISTS = ("winners", "losers", "players", "members", "names", "roster", "lineup")  # end a header
_SHOWN_VARIANTS = 5  # A judgement: they fit on a line


def recognise(matcher: Matcher) -> bool:
    schema, roles = matcher.schema, matcher.roles
    known_by_format = "player#1" in matcher.raw.roles
    if known_by_format:
        matcher.refuse("winner", "loser")
        sides = [key(schema.header("player#1")), key(schema.header("player#2"))]
        matcher.take_seats(sides, matcher.kept)
    elif "player#1" in roles or "player#2" in roles:
        schema.winner_first = "winner" in matcher.options.columns
        complete_sides(matcher)
    else:
        if roles.get("players") or roles.get("player") or matcher.one_player_a_row():
            return False
        if not find_sides(matcher):
            return False
    matcher.refuse("player", "players", "rank", "team")
    if not known_by_format:
        find_match_details(matcher)
        matcher.take("neutral", "draw", "score")
    return True


def expand(table: Table, schema: Schema) -> None:
    """Turn each game into a row for each player, with `match`, `rank` and perhaps `home`."""
    _leave_out_unplayed(table, schema)
    _note_variants(table, schema)
    _seat_each_player_once(table)
    rank_sides(table, share_of_first(table, schema))
    last_seat = table.beginning("player#")[-1]
    if schema.header(last_seat).lower().startswith("opp"):  # as in `player,opponent,result`
        drop_mirror_images(table, schema.name)
    if schema.is_go:
        _give_black_its_terms(table, schema)
    else:
        _give_side_advantage(table, schema)
    if "match" in table:
        table.fill(WHOLE_GAME, 1)
    else:
        table["match"] = content_ids(table)
    for role in ("result", "draw", "neutral", "moves", "score"):
        table.columns.pop(role, None)
    between = _between_partners(table, schema)
    table.unfold()
    if between:
        table["players"] = table.columns.pop("player")
    if "player" not in table:  # each row is still a side of several players
        split_teams(table, schema, between)


def _between_partners(table: Table, schema: Schema) -> str | None:
    """Return what stands between the names, if each side is one cell that may hold several."""
    of_game_records = schema.undated_left_out  # PGN and SGF, which have one name a side
    if "player#1" not in table or "players" in schema.unfilled or of_game_records:
        return None
    sides = ("player#1", "player#2")
    listed = all(key(schema.header(role)).endswith(_LISTS) for role in sides)
    return between_names([table[role] for role in sides], listed)


def _seat_each_player_once(table: Table) -> None:
    """Empty the second seat of a side whose only player is written in both."""
    for side in (1, 2):
        if f"player#2#{side}" not in table:
            continue
        first = table[f"player#1#{side}"].series()
        second = table[f"player#2#{side}"].series()
        alone = (first == second).fill_null(False)
        if alone.any():
            table[f"player#2#{side}"] = Encoded.of(second.set(alone, None))
            where = table.diagnostics.first(table.at[alone.to_numpy()])
            table.diagnostics.note(f"A name in both seats of a side is one player {where}.")


def _note_variants(table: Table, schema: Schema) -> None:
    """Take out the columns that say what kind of game was played, with a note if kinds differ."""
    for role in table.present("variant"):
        kinds = table.columns.pop(role).used().values.unique()
        if len(kinds) > 1:
            header = schema.header(role)
            shown = some([quoted(kind) for kind in kinds.sort()], _SHOWN_VARIANTS)
            table.diagnostics.note(
                f"{schema.name}: games of different {header} are rated as one: {shown}. "
                f"To choose, give --where {header}=VALUE."
            )


def _leave_out_unplayed(table: Table, schema: Schema) -> None:
    for role in table.present("result", "score"):
        cells = table[role].values
        if cells.dtype == pl.String:
            table.leave_out(table[role].where(cells.str.contains(_WALKOVER)), "walkover")
            table.leave_out(table[role].where(cells == "unplayed"), "game", "marked as unplayed")
    for role in table.beginning("player#"):
        table.leave_out(table[role].where(table[role].values.is_in(_BYE)), "bye")
    # A cell that could not be read is empty by now too, but its row is to be reported as bad.
    unplayed = _has_no_result(table, schema) & ~table.diagnostics.is_bad(table.at)
    table.leave_out(unplayed, "game", "with no result")


def _has_no_result(table: Table, schema: Schema) -> Mask:
    no_result = np.ones(len(table), bool)
    if schema.winner_first:  # the names are the result
        for role in table.beginning("player#"):
            no_result &= table[role].empty()
        return no_result
    if "result" in table:
        cells = table["result"].values
        no_result &= table["result"].where(missing(cells) | folded(cells).is_in(_UNPLAYED))
    for role in table.present("score#1", "score#2"):
        no_result &= table[role].empty()
    if "draw" in table:
        no_result &= ~is_on(table, "draw")
    return no_result


def _give_black_its_terms(table: Table, schema: Schema) -> None:
    """Give Black the handicap, the komi and `home`. Headers or a column tell who that is."""
    sides = side_names(schema)
    first_is_black = np.full(len(table), sides[1] != "black")
    colour = table.columns.pop("home", None)
    if "black" not in sides and colour is None:
        table.diagnostics.note(
            f"{schema.name}: the first side was taken for Black. If that is wrong, "
            "add a column `colour`, with B or W for the first side."
        )
    elif "black" not in sides and colour is not None:
        first_is_black = colour.where(colour.values != 0) | colour.empty()
    if not schema.undated_left_out:  # in a sheet, a blank is an even game
        stones = table.columns.get("handicap") or Encoded.repeat(None, pl.Float64, len(table))
        table["handicap"] = stones.as_values(stones.values.fill_null(0))
    of_black = {role: table.columns.pop(role).series() for role in table.present(*TERMS)}
    for side, is_black in (1, first_is_black), (2, ~first_is_black):
        for role, values in of_black.items():
            table[f"{role}#{side}"] = Encoded.of(values.set(pl.Series(~is_black), None))
        if "home" not in schema.unfilled:
            table[f"home#{side}"] = Encoded(pl.Series([0.0, 1.0]), is_black.astype(np.int32))
    table.diagnostics.advantages.add("black")


def _give_side_advantage(table: Table, schema: Schema) -> None:
    """Give each side its `home`, if the headers or a column say that one has an advantage."""
    sides = side_names(schema)
    favoured = [number for number, side in enumerate(sides) if side in WITH_ADVANTAGE]
    # A column that marks neutral venues implies that the first side is otherwise at home.
    implied = "neutral" in table and not schema.winner_first
    given = table.columns.pop("home", None)
    if "home" in schema.unfilled or not (favoured or implied or given):
        return
    at_home = given.where(given.values == 1) if given else np.ones(len(table), bool)
    if "neutral" in table:
        at_home &= ~is_on(table, "neutral")
    home_side = favoured[0] if favoured else 0
    table.diagnostics.advantages.add(sides[home_side])
    no_or_yes = pl.Series([0.0, 1.0])
    for side in (0, 1):
        codes = at_home.astype(np.int32) if side == home_side else np.zeros(len(table), np.int32)
        table[f"home#{side + 1}"] = Encoded(no_or_yes, codes)
