"""Parse who won: words, two scores in one cell, or sets.

An outcome is a side's share of the point: `WIN`, `DRAW` or `LOSS`. It is NaN or null if unknown.
"""

import re
from collections.abc import Collection

import numpy as np
import polars as pl

from placings.kernels import Floats
from placings.readers.values.text import blanks_like

WIN, DRAW, LOSS = 1.0, 0.5, 0.0
SHARE_OF = {"win": WIN, "draw": DRAW, "loss": LOSS}

_WORDS = {
    WIN: "1 win won w victory winner true yes",
    LOSS: "0 loss lose lost l defeat loser false no",
    DRAW: "0.5 .5 0,5 1/2 d x = draw drawn tie tied remis jigo "
    "unentschieden nul empate pareggio gelijk 引き分け 平局 무승부",
}
SHARES = {word: share for share, words in _WORDS.items() for word in words.split()}
UNPLAYED = (
    "*",
    "?",
    "0-0f",
    "postponed",
    "cancelled",
    "canceled",
    "abandoned",
    "void",
    "tbd",
    "no result",
    "no contest",
    "nc",
)

# The words for a win, a draw and a loss in other languages. They are only ever offered, since
# letters such as D and N mean one thing here and another there.
_LANGUAGES = (
    "v g victoire gagné|n nul égalité|d p défaite perdu",
    "s g sieg gewonnen|u r unentschieden remis|n v niederlage verloren",
    "g v ganado victoria|e empate|p d perdido derrota vitória",
    "v vittoria vinta|n x pareggio patta|p s sconfitta persa",
    "w winst gewonnen|g r gelijk remise|v verlies verloren",
    "w|t|l",
    "勝 勝ち 胜 승 ○ 〇|分 引分 和 平 무 △|負 負け 敗 负 패 × ●",
)

ORNAMENTED = r"^(?:(-?\d+)[.,]0*|(0?[.,]5)0+|([^\W\d]+)(?: ?\(.*|,? \d+[-–:]\d.*))$"
_SCORE = r"(\d{1,9}(?:[.,]\d+)?|1/2)"
_EXTRA_TIME = r"(?: ?\(?(?:a\.?e\.?t\.?|ot)\)?)?"
_TWO_SCORES = rf"^{_SCORE} ?(?:[-–—:x]|to) ?{_SCORE}{_EXTRA_TIME}$"
_SETS = r"^(\d{1,3}[-–:]\d{1,3}[ ,;/]+)+\d{1,3}[-–:]\d{1,3}$"
# This says roughly what `lead` can read.
SCORES_CELL = r"(\d{1,3}([.,]5)?|½|1/2) ?([-–—:x]|to) ?(\d{1,3}([.,]5)?|½|1/2)([ ,;/(].*)?"


def plain_result(cell: str) -> str:
    """Return `1` for `1.0`, `Win` for `Win (resigned)` and `W` for `W 2-1`; or else the cell."""
    return re.sub(ORNAMENTED, r"\1\2\3", cell)


def is_result_word(cell: str) -> bool:
    """Return whether a cell tells a result in any language. A letter may also be a name."""
    word = cell.lower()
    return len(word) > 1 and (word in SHARES or any(meanings([word])))


def are_results(words: set[str], called_so: bool) -> bool:
    """Return whether cells are surely results. A bare 1 or yes may also mark something else."""
    spelled = {word.lower() for word in words}
    if spelled <= set(SHARES):
        return called_so or not spelled.isdisjoint(("w", "l", "win", "won", "loss", "lost"))
    return len(words) > 1 and bool(meanings(words))


def meanings(words: Collection[str]) -> list[dict[str, str]]:
    """Return what `words` mean, as `--result` takes it, in each language that has them all."""
    found = []
    for language in _LANGUAGES:
        outcomes = zip(SHARE_OF, language.split("|"), strict=True)
        known = {word: outcome for outcome, spelled in outcomes for word in spelled.split()}
        meant = {word: known.get(word.lower(), "") for word in words}
        if all(meant.values()) and len(set(meant.values())) == len(meant) and meant not in found:
            found.append(meant)
    return found


def share_of_lead(lead: pl.Series) -> Floats:
    """Return a win for a positive lead, a draw for none, and a loss for a negative one."""
    return np.asarray(DRAW + np.sign(lead.to_numpy()) / 2)


def lead(cells: pl.Series) -> pl.Series:
    """Return the first side's lead in cells such as `2-1`, `1/2-1/2`, `3:2 aet` or `6-4 6-2`."""
    one, two = (
        side.replace("1/2", "0.5").str.replace(",", ".").cast(pl.Float64, strict=False)
        for side in cells.str.extract_groups(_TWO_SCORES).struct.unnest()
    )
    return (one - two).fill_null(_lead_in_sets(cells))


def _lead_in_sets(cells: pl.Series) -> pl.Series:
    """Return how many more sets the first side won in `21-15, 18-21, 21-19` or `7-6(4) 6-2`."""
    cells = cells.str.replace_all(r"\(\d+([-:]\d+)?\)", "")  # the points of a tie-break
    sets = cells.zip_with(cells.str.contains(_SETS), blanks_like(cells))
    points = pl.element().cast(pl.Int64, strict=False)
    of_first = points.gather_every(2)
    of_second = points.shift(-1).gather_every(2)
    sets_ahead = (of_first - of_second).sign().sum()
    return sets.str.extract_all(r"\d+").list.eval(sets_ahead).list.first().cast(pl.Float64)
