"""Count once a match that stands in two files, and refuse two different ones with one key."""

from collections import defaultdict

import numpy as np
import polars as pl

from placings.errors import count, quoted
from placings.log.encoded import Mask
from placings.log.identity import MADE_UP_ID
from placings.readers.diagnostics import CurableError, Cure, Diagnostics
from placings.readers.matches.grouping import Matches
from placings.readers.matches.rematches import Games, Occasion, find_copies
from placings.readers.options import Options
from placings.readers.table import Table

# The hashes of a match's rows are summed. They are cut to 40 bits first, so that the sum stays
# within 64 for up to 16 million rows.
_HASH_DIVISOR = 1 << 24
_REPEAT = r"-(\d+)$"  # ends a made-up id that its file has had before


def drop_copies(table: Table, matches: Matches, options: Options) -> None:
    diagnostics, moves = table.diagnostics, table.columns.pop("moves", None)
    if len(diagnostics.files) < 2:
        return
    facts = matches.facts.with_columns(number=pl.int_range(pl.len(), dtype=pl.Int32))
    if "time" not in facts:  # two files that are said to be two events may hold the same result
        facts = facts.with_columns(own_key="key")
    shares_a_key = facts["own_key"].is_duplicated().to_numpy()
    if not shares_a_key.any():
        return
    is_vague = facts.select(_is_vague(facts, options.timezone or "UTC")).to_series().to_numpy()
    if moves:
        is_vague = is_vague & ~np.isin(facts["number"], matches.of_row[~moves.empty()])

    others = _with_contents(facts, table, matches, shares_a_key & matches.kept & ~is_vague)
    is_first = pl.struct("own_key", pl.col("^time$"), "content").is_first_distinct()
    _refuse_shared_keys(others.filter(is_first), diagnostics)
    copies = others.filter(~is_first)["number"].to_list()
    why = "that an earlier file also holds"
    if (is_vague & shares_a_key).any():
        games = _with_contents(facts, table, matches, is_vague & matches.kept)
        copies += _copied_games(games, diagnostics, options)
        why += "; if they are rematches, give --allow repeats"
    matches.kept[copies] = False
    diagnostics.left_out(facts["at"].to_numpy()[copies], "match", why)
    _number_rematches(matches, is_vague & matches.kept, diagnostics)


def _is_vague(facts: pl.DataFrame, zone: str) -> pl.Expr:
    """Whether a rematch would look just the same: see `rematches`."""
    is_vague = pl.col("match").str.contains(f"(?:^|/){MADE_UP_ID}$")
    if "time" in facts:
        is_vague &= pl.col("time").dt.convert_time_zone(zone).dt.time() == pl.time(0)
        if "round" in facts:
            is_vague &= pl.col("round").is_null()
    return is_vague.fill_null(False)


def _with_contents(
    facts: pl.DataFrame, table: Table, matches: Matches, chosen: Mask
) -> pl.DataFrame:
    """Return the chosen matches, with hashes of their `players` and their whole `content`."""
    rows = np.flatnonzero(chosen[matches.of_row])
    cells = {role: table[role][rows].series() for role in table.present("player", "rank", "team")}
    lines = pl.DataFrame({**cells, "number": matches.of_row[rows]})
    # A team is known by its first player, since two exports may call it differently.
    leader = pl.col("player")
    if "team" in lines:
        first_player = pl.col("player").min().over("number", "team")
        leader = pl.when(pl.col("team").is_null()).then(leader).otherwise(first_player)
    hashes = lines.select(
        "number",
        content=pl.struct("player", "rank", leader.alias("leader")).hash() // _HASH_DIVISOR,
        players=pl.col("player").hash() // _HASH_DIVISOR,
    )
    return facts.join(hashes.group_by("number").sum(), on="number").sort("number")


def _copied_games(games: pl.DataFrame, diagnostics: Diagnostics, options: Options) -> list[int]:
    """Return the numbers of the games that an earlier file has, or ask if that cannot be told."""
    key = pl.col("own_key")
    sheets = games.group_by(
        "file",
        occasion=key.str.replace(f"{MADE_UP_ID}$", "").replace("", None),
        maintain_order=True,
    ).agg("number", key.str.replace(_REPEAT, "").hash(), "players")
    earlier: dict[Occasion, list[Games]] = defaultdict(list)
    found: list[int] = []
    for sheet in sheets.partition_by("file", include_key=False):
        later = {occasion: Games(*lists) for occasion, *lists in sheet.iter_rows()}
        copies, doubtful = find_copies(earlier, later, options.allow)
        if doubtful:
            here, there = (games.filter(number=number)["at"][0] for number in min(doubtful.items()))
            raise CurableError(
                f"{diagnostics.place(here)}: has the players and the result of "
                f"{diagnostics.place(there)}. With no id or time of day, it cannot be told whether "
                f"such games are rematches. This file has {len(doubtful):,} of them.",
                [
                    Cure("if they are the same games", options={"allow": ("copies",)}),
                    Cure("if they are rematches", options={"allow": ("repeats",)}),
                ],
            )
        found += copies
        for occasion, each in later.items():
            if new := each.without(copies):
                earlier[occasion].append(new)
    return found


def _number_rematches(matches: Matches, games: Mask, diagnostics: Diagnostics) -> None:
    """Give a rematch in a later file an id like that of one in the same file, such as `g3f…-2`."""
    key, is_game = pl.col("key"), pl.lit(pl.Series(games))
    is_rematch = is_game & ~pl.when(is_game).then(key).is_first_distinct()
    rematches = matches.facts.filter(is_rematch)
    if rematches.is_empty():
        return
    diagnostics.note(
        f"Counted {count(len(rematches), 'rematch')} with the players and the result of a game in "
        f"an earlier file {diagnostics.first(rematches['at'].to_numpy())}. "
        "If they are the same games, give --allow copies."
    )
    repeat = key.str.extract(_REPEAT).cast(pl.Int64).fill_null(1)
    steps = matches.facts.select(
        game=key.str.replace(_REPEAT, ""), taken=repeat * (is_game & ~is_rematch), new=is_rematch
    )
    number = steps.select((pl.max("taken") + pl.col("new").cum_sum()).over("game")).to_series()
    ids = pl.col("match", "key")
    renumbered = ids.str.replace(_REPEAT, "") + "-" + number.cast(pl.String)
    matches.facts = matches.facts.with_columns(pl.when(is_rematch).then(renumbered).otherwise(ids))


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
