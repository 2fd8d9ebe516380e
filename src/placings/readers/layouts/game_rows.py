"""Tables with one row a game of two sides."""

import numpy as np
import polars as pl

from placings.errors import quoted, some
from placings.log.encoded import Encoded, Mask
from placings.log.handicaps import TERMS
from placings.readers.checks import repeats
from placings.readers.checks.outliers import leave_out_sentinels
from placings.readers.layouts.outcomes import is_on, rank_sides, share_of_first
from placings.readers.layouts.team_rows import split_teams
from placings.readers.layouts.walkovers import leave_out_unplayed
from placings.readers.matches.awards import keep_awards
from placings.readers.matches.content_ids import content_ids
from placings.readers.raw_table import SAMPLE
from placings.readers.schema.headers import key, says
from placings.readers.schema.schema import Schema
from placings.readers.table import SECOND_RESULT, WHOLE_GAME, Table
from placings.readers.values.names import LISTED, between_names
from placings.readers.values.outcomes import UNPLAYED
from placings.readers.values.text import folded, missing

_WITH_ADVANTAGE = ("home", "white", "black")
_LISTS = ("winners", "losers", "players", "members", "names", "roster", "lineup")  # end a header
_SELF_PLAY = 0.05  # A judgement: a larger share of such games is there on purpose
_SHOWN_VARIANTS = 5  # A judgement: they fit on a line


def expand(table: Table, schema: Schema) -> None:
    """Turn each game into a row for each player, with `match`, `rank` and perhaps `home`."""
    awarded = leave_out_unplayed(table, schema)
    _leave_out_void(table, schema)
    _note_variants(table, schema)
    _seat_each_player_once(table)
    rank_sides(table, share_of_first(table, schema))
    is_mirrored = repeats.drop_mirror_images(table, schema)
    has_a_row_a_pair = repeats.join_pairs(table, schema)
    if schema.is_go:
        _give_black_its_terms(table, schema)
    else:
        _give_side_advantage(table, schema)
    if "match" not in table:
        table["match"] = content_ids(table)
    elif not has_a_row_a_pair:
        table.fill(WHOLE_GAME, 1)
    _keep_first_score_as_written(table)
    for role in ("result", SECOND_RESULT, "draw", "neutral", "score"):
        table.columns.pop(role, None)
    between = _between_partners(table, schema)
    table.unfold()
    if has_a_row_a_pair:
        repeats.drop_second_rows(table)
    _split_sides(table, schema, between)
    if awarded:
        _split_sides(awarded, schema, between)
        keep_awards(awarded, is_mirrored)


def _split_sides(table: Table, schema: Schema, between: str | None) -> None:
    if between:
        table["players"] = table.columns.pop("player")
    if "player" not in table:  # each row is still a side of several players
        split_teams(table, schema, between)


def _keep_first_score_as_written(table: Table) -> None:
    """Keep a score such as `6-4 6-2`, which is no part of a log, to tell of the first game."""
    cells = [table[role] for role in table.present("result", SECOND_RESULT, "score")]
    if not cells or not len(table):
        return
    row = (table["time"].series().arg_min() or 0) if "time" in table else 0
    written = [str(column.at(row)) for column in cells]
    table.diagnostics.written_scores[table["match"].at(row)] = written


def _between_partners(table: Table, schema: Schema) -> str | None:
    """Return what stands between the names, if each side is one cell that may hold several."""
    of_game_records = schema.undated_left_out  # PGN and SGF, which have one name a side
    if "player#1" not in table or schema.options.turns_off("players") or of_game_records:
        return None
    sides = ("player#1", "player#2")
    if (
        says(schema.header("player#1"), "id")
        and not table["player#1"].values.str.contains(LISTED).any()
    ):
        return None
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


def _leave_out_void(table: Table, schema: Schema) -> None:
    if "player#1" in table:
        _leave_out_self_play(table)
    if "score#1" in table and "result" not in table and not schema.winner_first:
        leave_out_sentinels(table, ["score#1", "score#2"], schema.options, "game")
    # A cell that could not be read is empty by now too, but its row is to be reported as bad.
    unplayed = _has_no_result(table, schema) & ~table.diagnostics.is_bad(table.at)
    table.leave_out(unplayed, "game", "with no result")


def _leave_out_self_play(table: Table) -> None:
    """Leave out the games of bots against themselves. One such game among many is a slip."""
    first = [table[f"player#{side}"][:SAMPLE].series() for side in (1, 2)]
    alone = first[0].filter(first[0] == first[1])
    if alone.n_unique() > 1 and len(alone) > _SELF_PLAY * len(first[0]):
        is_alone = (table["player#1"].series() == table["player#2"].series()).fill_null(False)
        table.leave_out(is_alone.to_numpy(), "game", "of a player against itself")


def _has_no_result(table: Table, schema: Schema) -> Mask:
    no_result = np.ones(len(table), bool)
    if schema.winner_first:  # the names are the result
        for role in table.beginning("player#"):
            no_result &= table[role].empty()
        return no_result
    if "result" in table:
        cells = table["result"].values
        no_result &= table["result"].where(missing(cells) | folded(cells).is_in(UNPLAYED))
    for role in table.present("score#1", "score#2"):
        no_result &= table[role].empty()
    if "draw" in table:
        no_result &= ~is_on(table, "draw")
    return no_result


def _give_black_its_terms(table: Table, schema: Schema) -> None:
    """Give Black the handicap, the komi and `home`. Headers or a column tell who that is."""
    sides = schema.sides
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
        if not schema.options.turns_off("home"):
            table[f"home#{side}"] = Encoded(pl.Series([0.0, 1.0]), is_black.astype(np.int32))
    table.diagnostics.advantages.add("black")


def _give_side_advantage(table: Table, schema: Schema) -> None:
    """Give each side its `home`, if the headers or a column say that one has an advantage."""
    sides = schema.sides
    favoured = [number for number, side in enumerate(sides) if side in _WITH_ADVANTAGE]
    if schema.black_moves_first:
        favoured = [sides.index("black")]
    # A column that marks neutral venues implies that the first side is otherwise at home.
    implied = "neutral" in table and not schema.winner_first
    given = table.columns.pop("home", None)
    if schema.options.turns_off("home") or not (favoured or implied or given):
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
