"""The cross table of a round robin: a row and a column for each player."""

import re
from typing import NamedTuple

import polars as pl

from placings.errors import PlacingsError, quoted
from placings.readers.junk_rows import TOTAL
from placings.readers.layouts.pairings import Award, Pairing, as_games, keep_awarded, report
from placings.readers.schema.draft import Draft
from placings.readers.schema.games import find_entrant
from placings.readers.schema.headers import key
from placings.readers.schema.schema import GAME, Schema
from placings.readers.table import Table
from placings.readers.values.outcomes import DRAW, LOSS, WIN

_POINTS = {"w": WIN, "d": DRAW, "l": LOSS, "½": DRAW, "=": DRAW, "1/2": DRAW}
_UNPLAYED = r"|[-+–—.x*#\\]+|n/?a|w/?o"
_NUMBER = r"\d{1,6}(?:[.,]\d+)?|½"
_ANY_RESULT = r"\d|^[wdl½=]$"
_FEWEST_PLAYERS = 3  # A judgement: two columns with a blank each could be anything


class _Score(NamedTuple):
    """One game as a cell tells it."""

    ours: float  # the points of the row's player
    theirs: float | None  # the opponent's, if the cell has them

    def contradicts(self, opposite: "_Score") -> bool:
        """Return whether this is a full score, and the opposite cell is not its mirror image."""
        return self.theirs is not None and (opposite.theirs, opposite.ours) != self


def recognise(draft: Draft) -> bool:
    if draft.has_any("match") or "player#1" in draft.roles:
        return False
    if len(draft.raw.header) <= _FEWEST_PLAYERS:
        return False
    was_named, guesses = "player" in draft.roles, list(draft.schema.guesses)
    entrant = find_entrant(draft, [])
    if entrant is None or len(draft.roles["player"]) > 1:
        return False
    columns = _columns_of_players(draft, entrant)
    if not columns:
        return False
    if not was_named:  # choose again, so that no column of results is mentioned as a rival
        del draft.roles["player"]
        draft.schema.guesses = guesses
        find_entrant(draft, columns)
    for number, header in enumerate(columns, 1):
        draft.roles[f"result{GAME}{number}"] = (header,)
    draft.leave_unfilled("match", "round", "match_number")
    return True


def _columns_of_players(draft: Draft, entrant: str) -> list[str]:
    """Return a run of columns that stand for the players in turn, with an empty diagonal."""
    headers, sample = draft.raw.header, draft.sample.columns
    names = sample[entrant]
    rows = [row for row, name in enumerate(names) if name and not re.match(TOTAL, name)]
    if len(rows) < _FEWEST_PLAYERS:
        return []

    def is_own_column(header: str, index: int) -> bool:
        row = rows[index]
        on_diagonal = sample[header][row].lower()
        return _stands_for(header, index, names[row]) and not re.search(_ANY_RESULT, on_diagonal)

    for start in range(headers.index(entrant) + 1, len(headers) - len(rows) + 1):
        columns = headers[start : start + len(rows)]
        if all(is_own_column(header, index) for index, header in enumerate(columns)):
            return columns
    return []


def _stands_for(header: str, index: int, name: str) -> bool:
    """Return whether a header is a player's number or letter, or their name cut short."""
    label = key(header).lstrip("0")
    if label in (str(index + 1), chr(ord("a") + index)):
        return True
    rest = key(name)  # must hold the label's letters in order
    for letter in label:
        _, found, rest = rest.partition(letter)
        if not found:
            return False
    return True


def _scores(text: str) -> list[_Score] | None:
    """Return the games in a cell, or None if it cannot be read."""
    if re.fullmatch(_UNPLAYED, text):
        return []
    found = re.fullmatch(rf"(?:[wdl] )?({_NUMBER}) ?[-–:] ?({_NUMBER})", text)
    if found:
        return [_Score(_number(found[1]), _number(found[2]))]
    # In a double round robin a cell has two results: `1 ½`, or `1½`.
    parts = list(text) if re.fullmatch(r"[01½]½|½[01]", text) else text.split()
    if not all(part in _POINTS or re.fullmatch(_NUMBER, part) for part in parts):
        return None
    return [_Score(_number(part), None) for part in parts]


def _number(text: str) -> float:
    return _POINTS[text] if text in _POINTS else float(text.replace(",", "."))


def expand(table: Table, schema: Schema) -> None:
    player = table["player"]
    table.drop(player.empty() | player.where(player.values.str.contains(TOTAL)))
    size = len(table.beginning(f"result{GAME}"))
    if len(table) % size:
        raise PlacingsError(f"{schema.name}: is a cross table, so --where cannot leave rows out.")
    names = table["player"].series().cast(pl.String).to_list()
    table.unfold(GAME)
    texts = table["result"].series().fill_null("").str.to_lowercase().to_list()
    pairings, faults = _pair(texts, size)
    report(table, faults)
    walkovers = _walkovers(texts, size)
    table.diagnostics.left_out(table.at[[each.first for each in walkovers]], "walkover", "")
    keep_awarded(table, walkovers)
    as_games(table, _in_rounds(pairings, names, size))
    table.diagnostics.cross_tables += len(names) // size


def _in_rounds(pairings: list[Pairing], names: list[str], size: int) -> list[Pairing]:
    """Return the games in made-up rounds, since a cross table shows no order of play.

    The rounds follow from the names alone. The rows are often sorted by points, and their order
    must have no effect on the ratings. `names` has one for each row of one or more tables.
    """
    seat: dict[int, int] = {}  # for each row, the place of its name among those of its table
    for start in range(0, len(names), size):
        rows = sorted(range(start, start + size), key=names.__getitem__)
        seat |= {row: number for number, row in enumerate(rows)}

    def when(pairing: Pairing) -> tuple[int, ...]:
        first, second = seat[pairing.first // size], seat[pairing.second // size]
        table_number = pairing.first // (size * size)
        is_return_game = pairing.home and first > second
        # Nobody is twice among the pairs with one remainder, so these serve as the rounds.
        return table_number, (first + second) % size, max(first, second), is_return_game

    return sorted(pairings, key=when)


def _pair(texts: list[str], size: int) -> tuple[list[Pairing], dict[int, str]]:
    """Return the games, and the fault of each cell that has one.

    `texts` are the cells of one or more tables of `size` players, row by row.
    """
    cells = [_scores(text) for text in texts]
    facing = _facing_cells(len(cells), size)
    home_and_away = _is_home_and_away(cells, facing)
    pairings = []
    faults = {}
    for upper, lower in facing:
        ours, theirs = cells[upper], cells[lower]
        if ours is None or theirs is None:
            at = upper if ours is None else lower
            faults[at] = f"{quoted(texts[at])} is not a result. Write 1, ½, 0 or a score like 2-1."
            continue
        if home_and_away:
            for host, guest, games in (upper, lower, ours), (lower, upper, theirs):
                shares = _shares_in_one_cell(games)
                if shares is None:
                    faults[host] = f"{quoted(texts[host])} does not say who won. Write it like 2-1."
                else:
                    pairings += [Pairing(host, guest, share, home=True) for share in shares]
            continue
        shares = _shares(ours, theirs)
        if shares is None:
            faults[upper] = (
                f"{quoted(texts[upper])} does not fit {quoted(texts[lower])} opposite. Correct one."
            )
        else:
            pairings += [Pairing(upper, lower, share, home=False) for share in shares]
    return pairings, faults


def _walkovers(texts: list[str], size: int) -> list[Award]:
    """Return the games with a + that faces a dash. Two dashes are a game still to be played."""
    walkovers = []
    for upper, lower in _facing_cells(len(texts), size):
        for winner, loser in (upper, lower), (lower, upper):
            if texts[winner] == "+" and texts[loser] in ("-", "–", "—"):
                walkovers.append(Award(winner, loser, (WIN, LOSS)))
    return walkovers


def _facing_cells(cells: int, size: int) -> list[tuple[int, int]]:
    """Return each cell above the diagonal with its mirror image below."""
    pairs = [(early, late) for late in range(size) for early in range(late)]
    return [
        (start + early * size + late, start + late * size + early)
        for start in range(0, cells, size * size)
        for early, late in pairs
    ]


def _is_home_and_away(cells: list[list[_Score] | None], facing: list[tuple[int, int]]) -> bool:
    """Return whether most facing scores differ, and so are those of two games."""
    differ = []
    for upper, lower in facing:
        ours, theirs = cells[upper], cells[lower]
        if ours and theirs:
            differ.append(ours[0].contradicts(theirs[0]))
    return sum(differ) > len(differ) / 2


def _share(ours: float, theirs: float) -> float:
    if ours == theirs:
        return DRAW
    return WIN if ours > theirs else LOSS


def _shares(ours: list[_Score], theirs: list[_Score]) -> list[float] | None:
    """Return the results in two facing cells, of which one may be empty; None if they disagree."""
    if not theirs:
        return _shares_in_one_cell(ours)
    if not ours:
        shares = _shares_in_one_cell(theirs)
        return None if shares is None else [WIN - share for share in shares]
    if len(ours) != len(theirs):
        return None
    games = list(zip(ours, theirs, strict=True))
    if any(one.contradicts(other) for one, other in games):
        return None
    return [_share(one.ours, other.ours) for one, other in games]


def _shares_in_one_cell(games: list[_Score]) -> list[float] | None:
    shares = []
    for game in games:
        if game.theirs is not None:
            shares.append(_share(game.ours, game.theirs))
        elif game.ours in (WIN, DRAW, LOSS):
            shares.append(game.ours)
        else:
            return None  # one player's points do not say who won
    return shares
