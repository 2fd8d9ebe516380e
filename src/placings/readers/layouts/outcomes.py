"""Tell who won from a column of results: for the first side of a game, or for each row's player."""

import re
from itertools import permutations

import numpy as np
import polars as pl

from placings.kernels import Floats
from placings.log.encoded import Encoded, Mask
from placings.readers.checks.contradictions import as_mere_sides, check_game
from placings.readers.diagnostics import Cure
from placings.readers.schema.headers import says
from placings.readers.schema.schema import Schema
from placings.readers.table import SECOND_RESULT, WON, Table
from placings.readers.values import outcomes
from placings.readers.values.outcomes import DRAW, LOSS, SHARE_OF, SHARES, UNPLAYED, WIN
from placings.readers.values.text import folded, missing

_SAMPLE = 1000  # distinct results. A judgement: a column of letters or points has far fewer
_SLIPS = 0.1  # A judgement: fewer unknown results than this share are no words of the sheet's own
_WITH_SLASHES = r"^([02-9]|\d\d)/\d|^1/[013-9]"  # scores such as 3/1, among which 1/2 is one too
_BETWEEN_NAMES = r"\s*([/&+,;]| and )\s*"


def rank_sides(table: Table, share: Floats) -> None:
    """Give the two sides of each game their ranks, from its outcome."""
    places = pl.Series([1.0, 2.0])
    table["rank#1"] = Encoded(places, (share < DRAW).astype(np.int32))
    table["rank#2"] = Encoded(places, (share > DRAW).astype(np.int32))


def is_on(table: Table, role: str) -> Mask:
    """Return the rows where a switch such as `draw` says yes."""
    return table[role].where(table[role].values == 1)


def share_of_first(table: Table, schema: Schema) -> Floats:
    """Return each game's outcome, and mark the rows that give none or two as bad."""
    if schema.winner_first and not table.present("score#1", "result", "draw"):
        return np.full(len(table), WIN)
    by_result, by_scores = told_share(table, schema)
    if "result" in table and (not schema.winner_first or schema.winner_was_chosen):
        _reject_unknown_results(table, schema, np.isnan(by_result))
    check_game(table, schema, by_result, by_scores)
    share = np.where(np.isnan(by_result), by_scores, by_result)
    if schema.winner_first:  # beside a winner's column, only a draw is news
        share = np.where((by_result == DRAW) | (by_scores == DRAW), DRAW, WIN)
    if "draw" in table:
        share[is_on(table, "draw")] = DRAW
    first_seat = table.beginning("player#")[0]
    table.reject(np.isnan(share), first_seat, lambda _: "has only one score. Add the other.")
    return share


def told_share(table: Table, schema: Schema) -> tuple[Floats, Floats]:
    """Return each game's outcome as its result tells it, and as its scores do."""
    by_scores = by_result = np.full(len(table), np.nan)
    if "score#1" in table:
        lead = table["score#1"].series() - table["score#2"].series()
        by_scores = outcomes.share_of_lead(-lead if schema.options.low_wins else lead)
    elif SECOND_RESULT in table:
        by_scores = _share_in_result(table, schema, SECOND_RESULT)
    if "result" in table:
        by_result = _share_in_result(table, schema, "result")
    return by_result, by_scores


def _reject_unknown_results(table: Table, schema: Schema, unknown: Mask) -> None:
    """Mark as bad the results that could not be read, and offer what their words could mean."""
    result = table["result"]
    unknown = unknown & ~result.where(missing(result.values))
    if not unknown.any():
        return
    cure = "Write 1-0, 0-1, 1/2-1/2, draw, or the winner's name."
    table.reject(unknown, "result", lambda cell: f"the result {cell} is not known. {cure}")
    strange = result[unknown].used().values.to_list()
    is_one_more_word = len(strange) == 1 and strange != ["2"] and 1 < unknown.sum() < len(table) / 2
    if is_one_more_word and schema.sides and not schema.winner_first:
        table.diagnostics.offer(Cure.of_results({**schema.options.results, strange[0]: "draw"}))
        return
    if unknown.mean() < _SLIPS:
        return
    by_frequency = result.series().drop_nulls().value_counts(sort=True, name=" n").to_series()
    words = [word for word in by_frequency.head(_SAMPLE) if word.lower() not in UNPLAYED]
    sides = as_mere_sides(schema) if schema.winner_first else Cure("", sure=True)
    # Such words are the sheet's way of writing results, so its other rows cannot be trusted either.
    table.diagnostics.misread |= bool(outcomes.meanings(words)) or sorted(words) == ["0", "1", "2"]
    table.diagnostics.offer(*(sides + Cure.of_results(way) for way in _ways_to_read(words)))


def _ways_to_read(words: list[str]) -> list[dict[str, str]]:
    """Return what two or three words could mean. They come with the most frequent first."""
    ways = outcomes.meanings(words)
    if ways or len(words) not in (2, 3):
        return [dict(sorted(way.items(), key=lambda pair: -SHARE_OF[pair[1]])) for way in ways]
    if sorted(words) == ["0", "1", "2"]:  # the winner's number, or else the first side's points
        orders = [("1", "2", "0"), ("2", "0", "1")]
        orders.sort(key=lambda order: order[2] != words[2])
    elif all(word.isdigit() for word in words):
        orders = [(max(words, key=int), min(words, key=int), sorted(words, key=int)[1])]
    else:
        orders = [(*decisive, words[-1]) for decisive in permutations(sorted(words[:2]))]  # type: ignore[misc]
    return [
        dict(zip(order[: len(words)], ("win", "loss", "draw"), strict=False)) for order in orders
    ]


def _given_words(schema: Schema) -> dict[str, float]:
    results = schema.options.results.items()
    return {folded(pl.Series([word]))[0]: SHARE_OF[outcome] for word, outcome in results}


def _share_in_result(table: Table, schema: Schema, role: str) -> Floats:
    """Read a column of results, whose cells are words, scores, sets or the winners' names."""
    result = table[role].used()
    header = schema.header(role)
    cells = folded(result.values).str.replace_all("⁄", "/").fill_null("")  # ½ has become 1⁄2
    if cells.str.contains(_WITH_SLASHES).any() and not cells.str.contains("-").any():
        cells = cells.str.replace_all("/", "-")
    # `B+3.5` is looked up as `b+`.
    words = cells.str.replace(outcomes.ORNAMENTED, "$1$2$3").str.replace(r"^([bw]\+).*", "$1")
    known = _vocabulary(schema, words)
    told = words.replace_strict(known, default=None, return_dtype=pl.Float64)
    if told.has_nulls():
        margins = cells.cast(pl.Float64, strict=False)
        lead = outcomes.lead(cells)
        by_scores = outcomes.share_of_lead(-lead if schema.options.low_wins else lead)
        told = told.fill_null(pl.Series(by_scores))
        if _are_leads(margins, header):
            told = pl.Series(outcomes.share_of_lead(margins))
    share = told.to_numpy()[result.codes]

    # Players may be called 1 or D, so a name comes before a word only in a column of winners.
    holds_names = says(header, "winner", "loser", "won", "w")
    may_be_names = holds_names | (np.isnan(share) & ~result.where(cells.str.contains(r"^\d+$")))
    if may_be_names.any():
        by_name = _share_by_name(table, result, may_be_names, np.isnan(share))
        if np.isfinite(by_name).mean() > 1 / 2:  # among the winners' ids, a 0 is no loss
            share[result.where(cells == "0")] = np.nan
        share = np.where(np.isnan(by_name), share, by_name)
    if _is_told_backwards(header, schema.sides):
        share = WIN - share
    for word, meant in _given_words(schema).items():
        share[result.where(cells == word)] = meant
    return share


def _are_leads(numbers: pl.Series, header: str) -> bool:
    """Return whether results are the first side's lead. Beside 1 and 2, a -1 is none."""
    negative = numbers.filter(numbers < 0)
    if negative.is_empty() or says(header, "winner"):
        return False
    return bool((negative != -1).any() or not (numbers > 1).any())


def _is_told_backwards(header: str, sides: tuple[str, ...]) -> bool:
    """Return whether a column names the loser, or says whether the second side won."""
    of_a_win = says(header, "winner", "win", "wins", "won")
    if says(header, "loser", "lost"):
        return not of_a_win and not says(header, sides[1])
    return of_a_win and says(header, sides[1]) and not says(header, sides[0])


def _vocabulary(schema: Schema, cells: pl.Series) -> dict[str, float]:
    """Return the outcome that each word stands for in this table."""
    known = SHARES | {"1-0": WIN, "0-1": LOSS, "1/2-1/2": DRAW, "2": LOSS}  # 2 as in 1, X and 2
    seen = set(cells.head(_SAMPLE))
    first, second = schema.sides
    for side, other, share in ((first, second, WIN), (second, first, LOSS)):
        known[f"{side[0]}+"] = share
        # W is a win, unless the column has the other side's initial and no L. Then it is White.
        if side[0] != other[0] and (side[0] != "w" or (other[0] in seen and "l" not in seen)):
            known[side[0]] = share
    for cell in seen:
        if number := schema.side_named(cell):
            known[cell] = WIN if number == "1" else LOSS
    if "0" not in schema.sides and seen & {"0", "0.5", "0,5"}:  # points, so 2 may be those of a win
        del known["2"]
    if schema.options.results:  # a sheet with words of its own may mean something else by D
        known = {word: share for word, share in known.items() if not re.fullmatch("[a-z]", word)}
    return known


def _share_by_name(table: Table, result: Encoded, rows: Mask, unread: Mask) -> Floats:
    """Return the outcomes of the `rows` that name a player, which `unread` ones may do loosely."""
    share = np.full(len(table), np.nan)
    seats = table.beginning("player#") + table.beginning("name#")
    winner = result.series()
    for seat in seats:
        is_named = (table[seat].series() == winner).fill_null(False).to_numpy()
        share[rows & is_named] = WIN if seat.endswith("1") else LOSS
    unread = unread & rows & np.isnan(share)
    for seat in seats:
        share[_is_listed(table[seat], result, unread)] = WIN if seat.endswith("1") else LOSS
    return share


def _is_listed(players: Encoded, result: Encoded, rows: Mask) -> Mask:
    """Return those of `rows` whose result has the player's name in any case, or among several."""
    found = rows.copy()
    if rows.any():
        name, told = (
            pl.lit(each.as_values(folded(each.values))[rows].series()) for each in (players, result)
        )
        names = told.str.replace_all(_BETWEEN_NAMES, "\n").str.split("\n")
        found[rows] = (
            pl.select((names.list.contains(name) | (told == name)).fill_null(False))
            .to_series()
            .to_numpy()
        )
    return found


def mark_winners(table: Table, schema: Schema) -> None:
    """Read a result that stands beside each player: a word for their own, or the winner's name."""
    result = table["result"] = table["result"].used()
    known = SHARES | {"-1": LOSS} | _given_words(schema)
    words = folded(result.values).str.replace(outcomes.ORNAMENTED, "$1$2$3")
    by_word = words.replace_strict(known, default=None, return_dtype=pl.Float64)
    won = by_word.to_numpy()[result.codes]
    if np.isnan(won).any() and (by_word.is_null() & ~missing(result.values)).any():
        roles = table.present("player", "name", "team")
        named = np.logical_or.reduce([_is_listed(table[r], result, np.isnan(won)) for r in roles])
        names_somebody = np.isin(result.codes, result.codes[named])
        won = np.where(names_somebody, np.where(named, WIN, LOSS), won)
    _reject_unknown_results(table, schema, np.isnan(won))
    del table.columns["result"]
    table[WON] = Encoded.of(pl.Series(won, nan_to_null=True))
