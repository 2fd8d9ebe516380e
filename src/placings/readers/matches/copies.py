"""Count once a match that stands in two files, and refuse two different ones with one key."""

from collections import defaultdict

import numpy as np
import polars as pl

from placings.errors import count, quoted
from placings.log.encoded import Encoded, Mask
from placings.log.identity import MADE_UP_ID
from placings.readers.diagnostics import CurableError, Cure, Diagnostics
from placings.readers.matches.grouping import Matches
from placings.readers.matches.rematches import Copies, Games, Occasion, find_copies, look_alikes
from placings.readers.options import Options
from placings.readers.table import Table

# The hashes of a match's rows are summed. They are cut to 36 bits first, so that a float holds
# the sum exactly, for the 100,000 players that a match may have.
_HASH_DIVISOR = 1 << 28
_ID_LENGTH = 13  # of a made-up id: `g` and twelve digits
SAME_GAMES = Cure("if they are the same games", options={"allow": ("copies",)})
REMATCHES = Cure("if they are rematches", options={"allow": ("repeats",)})


def drop_copies(table: Table, matches: Matches, options: Options) -> None:
    diagnostics, moves = table.diagnostics, table.columns.pop("moves", None)
    if len(diagnostics.files) < 2:
        return
    facts = matches.facts.with_columns(number=pl.int_range(pl.len(), dtype=pl.Int32))
    if "time" not in facts:  # two files that are said to be two events may hold the same result
        facts = facts.with_columns(own_key="key")
    shares_a_key = facts["own_key"].hash().is_duplicated().to_numpy()
    if not shares_a_key.any():
        return
    is_vague = _is_vague(facts, options.timezone or "UTC") & matches.kept
    if moves:
        is_vague[matches.of_row[~moves.empty()]] = False

    is_copy = _told_copies(facts, table, matches, shares_a_key & matches.kept & ~is_vague)
    why = "that an earlier file also holds"
    if (is_vague & shares_a_key).any():
        games = _vague_games(facts, table, matches, is_vague)
        if "repeats" not in options.allow:
            _mark_copied_games(games, is_copy, diagnostics, options)
        _number_rematches(games.filter(~is_copy[is_vague]), matches, diagnostics)
        why += "; if they are rematches, give --allow repeats"
    matches.kept &= ~is_copy
    diagnostics.left_out(facts["at"].to_numpy()[is_copy], "match", why)


def _is_vague(facts: pl.DataFrame, zone: str) -> Mask:
    """Whether a rematch would look just the same: see `rematches`."""
    is_vague = pl.col("match").str.contains(f"(?:^|/){MADE_UP_ID}$")
    if "time" in facts:
        is_vague &= pl.col("time").dt.convert_time_zone(zone).dt.time() == pl.time(0)
        if "round" in facts:
            is_vague &= pl.col("round").is_null()
    return facts.select(is_vague.fill_null(False)).to_series().to_numpy()


def _told_copies(facts: pl.DataFrame, table: Table, matches: Matches, chosen: Mask) -> Mask:
    """Return which of the chosen matches have the key, time, teams and ranks of an earlier one."""
    rows = np.flatnonzero(chosen[matches.of_row])
    cells = {role: table[role][rows].series() for role in table.present("player", "rank", "team")}
    lines = pl.DataFrame({**cells, "number": matches.of_row[rows]})
    # A team is known by its first player, since two exports may call it differently.
    leader = pl.col("player")
    if "team" in lines:
        first_player = pl.col("player").min().over("number", "team")
        leader = pl.when(pl.col("team").is_null()).then(leader).otherwise(first_player)
    line = pl.struct("player", "rank", leader.alias("leader")).hash() // _HASH_DIVISOR
    contents = np.bincount(lines["number"], lines.select(line).to_series(), len(matches))
    facts = facts.with_columns(content=contents).filter(chosen)
    is_first = pl.struct("own_key", pl.col("^time$"), "content").is_first_distinct()
    _refuse_shared_keys(facts.filter(is_first), table.diagnostics)
    return np.isin(np.arange(len(matches)), facts.filter(~is_first)["number"])


def _vague_games(facts: pl.DataFrame, table: Table, matches: Matches, chosen: Mask) -> pl.DataFrame:
    """Return the chosen games with their `occasion`, `content` and `players`, as in `Games`."""
    hashes = table["player"].values.hash().to_numpy() // _HASH_DIVISOR
    players = np.bincount(matches.of_row, hashes[table["player"].codes], len(matches))
    games = facts.with_columns(players=players).filter(chosen)
    keys = _without_repeats(games["own_key"])
    return games.with_columns(
        occasion=keys.str.head(-_ID_LENGTH), content=Encoded.of(keys.hash()).codes
    )


def _mark_copied_games(
    games: pl.DataFrame, is_copy: Mask, diagnostics: Diagnostics, options: Options
) -> None:
    """Mark the games that an earlier file has, or ask if that cannot be told."""
    sheets: dict[int, dict[Occasion, Games]] = defaultdict(dict)
    every = Games(*(games[name].to_numpy() for name in ("number", "content", "players")))
    groups = games.with_row_index().group_by("file", "occasion", maintain_order=True).agg("index")
    for file, occasion, rows in zip(*groups, strict=True):
        sheets[file][occasion or None] = every[rows.to_numpy()]
    earlier: dict[Occasion, list[Games]] = defaultdict(list)
    for later in sheets.values():
        copies, is_in_doubt = find_copies(earlier, later)
        if "copies" in options.allow:
            copies |= look_alikes(earlier, later, copies)
        elif is_in_doubt:
            raise _question(games, look_alikes(earlier, later, copies), diagnostics)
        is_copy[list(copies)] = True
        for occasion, each in later.items():
            if new := each[~is_copy[each.numbers]]:
                earlier[occasion].append(new)


def _question(games: pl.DataFrame, doubtful: Copies, diagnostics: Diagnostics) -> CurableError:
    here, there = (games.filter(number=number)["at"][0] for number in min(doubtful.items()))
    return CurableError(
        f"{diagnostics.place(here)}: has the players and the result of {diagnostics.place(there)}. "
        "With no id or time of day, it cannot be told whether such games are rematches. "
        f"This file has {len(doubtful):,} of them.",
        [SAME_GAMES, REMATCHES],
    )


def _number_rematches(games: pl.DataFrame, matches: Matches, diagnostics: Diagnostics) -> None:
    """Give a rematch in a later file an id like that of one in the same file, such as `g3f…-2`."""
    counted = ~games["key"].hash().is_first_distinct()
    if not counted.any():
        return
    diagnostics.note(
        f"Counted {count(int(counted.sum()), 'rematch')} with the players and the result of a game "
        f"in an earlier file {diagnostics.first(games['at'].filter(counted).to_numpy())}. "
        "If they are the same games, give --allow copies."
    )
    games = games.filter(pl.col("content").is_in(games["content"].filter(counted).implode()))
    repeat = games.select(pl.cum_count("number").over("content")).to_series()
    games, suffix = games.filter(repeat > 1), "-" + repeat.filter(repeat > 1).cast(pl.String)
    matches.facts = matches.facts.with_columns(
        matches.facts[name].scatter(games["number"], _without_repeats(games[name]) + suffix)
        for name in ("match", "key")
    )


def _without_repeats(ids: pl.Series) -> pl.Series:
    """Take any `-2` off made-up ids or their keys. Few have one, and only those are searched."""
    repeats = (ids.str.slice(-_ID_LENGTH, 1) != "g").arg_true()
    return ids.clone().scatter(repeats, ids[repeats].str.replace(r"-\d+$", ""))


def _refuse_shared_keys(different: pl.DataFrame, diagnostics: Diagnostics) -> None:
    with_first = different.with_columns(first=pl.col("at").first().over("key"))
    clashes = with_first.filter(pl.col("at") != pl.col("first"))
    if clashes.is_empty():
        return
    clash = clashes.row(0, named=True)
    more = f" (so do {clashes.height - 1:,} more)" if clashes.height > 1 else ""
    raise CurableError(
        f"{diagnostics.place(clash['at'])}: match {quoted(clash['match'])} differs from the "
        f"one at {diagnostics.place(clash['first'])}, and neither date nor event tells them "
        f"apart{more}. Correct one of the two.",
        [Cure("if each file is an event of its own", options={"event_per_file": True})],
    )
