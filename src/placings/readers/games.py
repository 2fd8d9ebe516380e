"""Tables with one row a game: who won, and who had the side advantage."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from placings.log.coded import Coded
from placings.readers import cells
from placings.readers.contents import content_ids, drop_mirror_images
from placings.readers.findings import quoted
from placings.readers.headers import SIDES, WITH_ADVANTAGE, about_side, key
from placings.readers.layout import Layout
from placings.readers.table import Table

_WALKOVER = (
    r"(?i)^(w/o|w\.o\.?|wo|walk ?over|bye|[-+] ?[-/:] ?[-+]|[01]f? ?- ?[01] ?ff?|1f-0|0f-1)$"
)
_UNPLAYED = ("*", "?", "0-0f", "postponed", "cancelled", "canceled", "abandoned", "void", "tbd")
_SHARES = {
    **dict.fromkeys(["1", "1.0", "1,0", "win", "won", "w"], 1.0),
    **dict.fromkeys(["0", "0.0", "0,0", "2", "loss", "lose", "lost", "l"], 0.0),
    **dict.fromkeys(
        ["0.5", ".5", "0,5", "1/2", "d", "x", "=", "draw", "drawn", "tie", "tied"], 0.5
    ),
    **dict.fromkeys(["remis", "jigo"], 0.5),
}
_SCORE = r"(\d{1,9}(?:[.,]\d+)?|1/2)"
_EXTRA_TIME = r"(?: ?\(?(?:a\.?e\.?t\.?|ot)\)?)?"


def split_games(table: Table, layout: Layout, name: str) -> None:
    """Turn each game into a row for each side, with `match`, `rank` and perhaps `home`."""
    _leave_out_unplayed(table, layout)
    share = _share_of_first(table, layout, name)
    places = pl.Series([1.0, 2.0])
    table["rank#1"] = Coded(places, (share < 0.5).astype(np.int32))
    table["rank#2"] = Coded(places, (share > 0.5).astype(np.int32))
    if layout.header("player#2").lower().startswith("opp"):
        drop_mirror_images(table, name)
    _side_advantage(table, layout)
    if "match" not in table:
        table["match"] = content_ids(table)
    for role in ("result", "draw", "neutral", "moves", "score"):
        table.columns.pop(role, None)
    table["game"] = Coded(pl.Series([1]), np.zeros(len(table), np.int32))
    table.unfold(2)


def _leave_out_unplayed(table: Table, layout: Layout) -> None:
    for role in ("result", "score"):
        if role in table and table[role].values.dtype == pl.String:
            column = table[role]
            table.leave_out(column.where(column.values.str.contains(_WALKOVER)), "walkover")
    for seat in "12":
        column = table[f"player#{seat}"]
        table.leave_out(column.where(column.values.is_in(["BYE", "Bye", "bye"])), "bye")
    if layout.winner_first:
        unplayed = table["player#1"].empty() & table["player#2"].empty()
    else:
        unplayed = np.ones(len(table), bool)
        if "result" in table:
            result = table["result"]
            words = cells.folded(result.values)
            unplayed &= result.where(cells.missing(result.values) | words.is_in(_UNPLAYED))
        for role in {"score#1", "score#2"}.intersection(table.columns):
            unplayed &= table[role].empty()
        if "draw" in table:
            unplayed &= ~table["draw"].where(table["draw"].values == 1)
    table.leave_out(unplayed & ~table.findings.is_bad(table.at), "game", "with no result")


def _share_of_first(table: Table, layout: Layout, name: str) -> NDArray[np.float64]:
    """1 where the first side won, 0.5 for a draw and 0 where it lost."""
    share = np.full(len(table), np.nan)
    if "score#1" in table:
        lead = (table["score#1"].series() - table["score#2"].series()).to_numpy()
        share = (np.sign(lead) + 1) / 2
    if "result" in table:
        told = _results(table, layout, name)
        if layout.winner_first:
            told[told != 0.5] = np.nan
        else:
            table.reject(
                np.isnan(told) & ~table["result"].where(cells.missing(table["result"].values)),
                "result",
                lambda cell: (
                    f"the result {cell} is not known. "
                    "Write 1-0, 0-1, 1/2-1/2, draw, or the winner's name."
                ),
            )
            # Level scores may be settled by a shoot-out, but a lead cannot be a loss.
            table.reject(
                (share != 0.5) & (np.abs(told - share) > 0),
                "result",
                lambda cell: f"the result {cell} does not fit the scores. Correct one of them.",
            )
        share = np.where(np.isnan(told), share, told)
    if layout.winner_first:
        share = np.where(share == 0.5, 0.5, 1.0)
    if "draw" in table:
        share[table["draw"].where(table["draw"].values == 1)] = 0.5
    table.reject(np.isnan(share), "player#1", lambda _: "has only one score. Add the other.")
    return share


def _results(table: Table, layout: Layout, name: str) -> NDArray[np.float64]:
    result = table["result"].used()
    words = cells.folded(result.values).str.replace_all("⁄", "/").fill_null("")
    sides = [_side_of(layout.header(f"player#{seat}")) for seat in "12"]
    known = dict(_SHARES)
    seen = set(words.head(1000))
    for side, other, won in (sides[0], sides[1], 1.0), (sides[1], sides[0], 0.0):
        known |= {side: won, side[0] + "+": won}
        if side[0] != "w" or ("l" not in seen and other[0] in seen):
            known[side[0]] = won
    if seen & {"0", "0.5", "0,5"}:  # then 2 may be a win's points
        del known["2"]
    known |= {key(layout.header("player#1")): 1.0, key(layout.header("player#2")): 0.0}
    bare = words.str.replace_all(r"^([bw]\+).*| (?:wins?|won)$|[ _]", "$1")
    told = bare.replace_strict(known, default=None)
    scores = words.str.extract_groups(rf"^{_SCORE} ?[-–—:] ?{_SCORE}{_EXTRA_TIME}$").struct.unnest()
    one, two = (
        column.replace("1/2", "0.5").str.replace(",", ".").cast(pl.Float64, strict=False)
        for column in scores
    )
    share = told.fill_null(((one - two).sign() + 1) / 2).to_numpy()[result.codes]
    if sides == ["black", "white"] and one.count():
        table.findings.note(
            f"{name}: 1-0 was read as a win for {quoted(layout.header('player#1'))}, which comes "
            "first. If not, give --column player1=white --column player2=black."
        )
    # Players may be called 1 or D, so only a column of winners is searched for names first.
    of_winners = key(layout.header("result")).startswith("w")
    named = of_winners | (np.isnan(share) & ~result.where(words.str.contains(r"^\d+$")))
    for role, won in ("player#1", 1), ("player#2", 0), ("name#1", 1), ("name#2", 0):
        if role in table and named.any():
            same = table[role].series() == result.series()
            share[named & same.fill_null(False).to_numpy()] = won
    return share


def _side_of(header: str) -> str:
    """The word by which a result may name the side that `header` holds."""
    sides = (side for pair in SIDES for side in pair)
    return next((s for s in sides if about_side(header, s) in ("", "id", "name")), "?")


def _side_advantage(table: Table, layout: Layout) -> None:
    sides = [_side_of(layout.header(f"player#{seat}")) for seat in "12"]
    seat = next((n for n, side in enumerate(sides) if side in WITH_ADVANTAGE), None)
    if seat is None and ("neutral" not in table or layout.winner_first):
        return
    home = np.ones(len(table), np.int32)
    if "neutral" in table:
        home[table["neutral"].where(table["neutral"].values == 1)] = 0
    switch = pl.Series([0.0, 1.0])
    table["home#1"], table["home#2"] = (Coded(switch, home * (n == (seat or 0))) for n in (0, 1))
