"""The wall chart of a Swiss event: one row a player, with an opponent and a result each round."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from placings.errors import quoted
from placings.log.encoded import Encoded
from placings.log.handicaps import HANDICAP_KOMI
from placings.readers.layouts.pairings import Award, Pairing, as_games, keep_awarded, report
from placings.readers.schema.draft import Draft
from placings.readers.schema.games import UNSAID, date_games, find_entrant, find_games
from placings.readers.schema.schema import GAME, Schema
from placings.readers.table import Table
from placings.readers.values.outcomes import DRAW, LOSS, WIN

# Each notation is named by an example. A `void` game is a bye or a forfeit.
_NOTATIONS = {
    "3+/b": r"(?P<number>\d{1,6})(?:(?P<result>[-+=?])/?(?P<colour>[wb])?(?P<stones>\d)?"
    r"|(?P<void>[-+=?][/wb\d]*![/wb\d]*))",
    "3w1": r"(?P<number>\d{1,6})(?P<colour>[wbs-])(?:(?P<result>[10=])|(?P<void>[-+a-z]|[10][kf]))",
    "+W3": r"(?P<result>[-+=])(?:(?P<colour>[wb])|(?P<void>f))?(?P<number>\d{1,6})",
    "W3": r"(?P<result>[wld])(?P<number>\d{1,6})\(?(?P<colour>[wb])?\)?",
    "3:W": r"(?P<number>\d{1,6}):?(?P<result>[wld])",
    "W3+": r"(?P<colour>[wb])(?P<number>\d{1,6})(?P<result>[-+=])",
}
_OF_GO = "3+/b"  # in which Black moves first
_OF_TRF = "3w1"
_SHARE = dict.fromkeys("+1w", WIN) | dict.fromkeys("=d", DRAW) | dict.fromkeys("-0l", LOSS)
_BYE = r"\?|[-+=01]?(bye|free|frei|spielfrei|abs|absent)[-+=01]?|[xfhbuz]\d*-*|-*[-+=01]?-*|0+\D.*"
# What a round that was not played scored. TRF's letters follow an opponent's number, which is 0 for
# a bye. Those of US charts come first, and there F is a forfeit and U a round without points.
_AWARDED = dict.fromkeys("+1", WIN) | {"=": DRAW} | dict.fromkeys("-0", LOSS)
_AWARDED_IN_TRF = _SHARE | dict.fromkeys("fu", WIN) | {"h": DRAW, "z": LOSS}
_AWARDED_IN_US = dict.fromkeys("xb", WIN) | {"h": DRAW} | dict.fromkeys("fuz", LOSS)
_PLAYER_NUMBER = r"(\d{1,6})(\.0?)?"
_HALF_AGAINST_NONE = "scored ½-0"
_SECTIONS = ("season", "division", "event")  # each of which numbers its players anew

# How much is tried in recognising a chart. Both are judgements: the players' numbers stand in one
# of the first columns, and a few rounds show whether opponents name each other.
_TRIED_NUMBERINGS = 8
_TRIED_ROUNDS = 5

Player = tuple[Hashable, int]  # a section, and a number within it


class _Game(NamedTuple):
    """A game as one player's cell tells it."""

    opponent: int
    share: float | None  # None if the result is not known
    colour: str | None
    stones: int | None  # the handicap in Go


class _Unplayed(NamedTuple):
    """A bye or a forfeit as one player's cell tells it."""

    opponent: int  # 0 if it names none
    share: float | None  # None if it does not say what it scored


_Cell = _Game | _Unplayed | None  # None if the cell cannot be read


def _parse(text: str, notation: str) -> _Cell:
    text = re.sub(r"½|1/2$|0?[.,]5$", "=", text.lower())
    text = re.sub(r"[\s']", "", text).replace("–", "-").replace("−", "-")
    found = re.fullmatch(_NOTATIONS[notation], text)
    if not found:
        return _bye(text) if re.fullmatch(_BYE, text) else None
    parts = found.groupdict()
    opponent = int(parts["number"])
    if parts.get("void") or opponent == 0:
        mark = parts["result"] or parts["void"][0]
        return _Unplayed(opponent, _AWARDED_IN_TRF.get(mark))
    stones = int(parts["stones"]) if parts.get("stones") else None
    return _Game(opponent, _SHARE.get(parts["result"]), parts.get("colour"), stones)


def _bye(text: str) -> _Unplayed:
    """Read a cell that is in no notation of games, such as `+bye`, `-1`, `H---` or `X12`."""
    if found := re.fullmatch(r"([xfhbuz])(\d*)-*", text):
        return _Unplayed(int(found[2] or 0), _AWARDED_IN_US[found[1]])
    marks = re.sub(r"^0+(?=\D)|[a-z]", "", text)
    # Dashes may only fill the cell, so any other mark comes before them.
    return _Unplayed(0, _AWARDED.get(marks.strip("-")[:1] or marks[:1]))


def _players(sections: Sequence[Hashable], written: Sequence[str | None] | None) -> list[Player]:
    """Return each row's section and number, which is `written` or else counted from the top."""
    players = []
    rows_so_far = Counter[Hashable]()
    for row, section in enumerate(sections):
        rows_so_far[section] += 1
        if written:
            found = re.fullmatch(_PLAYER_NUMBER, written[row] or "")
            number = int(found[1]) if found else -row  # which no opponent can name
        else:
            number = rows_so_far[section]
        players.append((section, number))
    return players


def _confirms(theirs: _Cell, ours: _Game, our_number: int) -> bool:
    """Return whether the opponent's cell tells the same game."""
    if not isinstance(theirs, _Game) or theirs.opponent != our_number or ours.share is None:
        return False
    handicaps = {ours.stones, theirs.stones} - {None}
    return theirs.share == WIN - ours.share and len(handicaps) < 2


def recognise(draft: Draft) -> bool:
    games = [game for game in find_games(draft) if UNSAID in game.headers]
    if not games:
        return False
    columns = [game.headers[UNSAID] for game in games]
    entrant = find_entrant(draft, columns)
    if entrant is None:
        return False
    for number, header in enumerate(columns, 1):
        draft.roles[f"result{GAME}{number}"] = (header,)
    draft.leave_unfilled("match", "round", "match_number")
    if draft.raw.roles:  # the format has written the chart itself
        draft.schema.notation = _OF_TRF
    elif not _find_notation(draft, entrant, columns):
        return False
    for number, game in enumerate(games, 1):
        draft.schema.constants[f"round{GAME}{number}"] = re.sub(r"^\D+", "", game.label)
    date_games(draft, games)
    return True


def _find_notation(draft: Draft, entrant: str, columns: list[str]) -> bool:
    """Settle the notation and the column of numbers by which most opponents name each other."""
    sample = draft.sample.columns
    rows = [row for row, name in enumerate(sample[entrant]) if name and name != entrant]
    parts = [draft.candidates(role)[0] for role in _SECTIONS if draft.has_any(role)]
    sections = [tuple(sample[header][row] for header in parts) for row in rows]
    numeric = [header for header in draft.free() if draft.sample.mostly(header, _PLAYER_NUMBER)]
    most_confirmed = 0
    best_numbering = None
    for notation in _NOTATIONS:
        rounds = [
            [_parse(sample[header][row], notation) for row in rows]
            for header in columns[:_TRIED_ROUNDS]
        ]
        if not any(isinstance(cell, _Game) for cells in rounds for cell in cells):
            continue
        for numbering in (*numeric[:_TRIED_NUMBERINGS], None):  # None is the order of the rows
            written = [sample[numbering][row] for row in rows] if numbering else None
            confirmed = _count_confirmed(rounds, _players(sections, written))
            if confirmed > most_confirmed:
                most_confirmed = confirmed
                best_numbering = numbering
                draft.schema.notation = notation
    if best_numbering:
        draft.roles["number"] = (best_numbering,)
    return most_confirmed > 0


def _count_confirmed(rounds: list[list[_Cell]], players: list[Player]) -> int:
    """Count the cells that the opponent's cell confirms. If most are contradicted, none count."""
    row_of = {player: row for row, player in enumerate(players)}
    confirmed = 0
    contradicted = 0
    for cells in rounds:
        for cell, (section, number) in zip(cells, players, strict=True):
            if not isinstance(cell, _Game) or (section, cell.opponent) not in row_of:
                continue
            theirs = cells[row_of[section, cell.opponent]]
            if cell.opponent != number and _confirms(theirs, cell, number):
                confirmed += 1
            else:
                contradicted += 1
    return confirmed if confirmed >= contradicted else 0


def expand(table: Table, schema: Schema) -> None:
    parts = [table[role].codes for role in table.present(*_SECTIONS)]
    sections = list(zip(table.files().tolist(), *parts, strict=True))
    written = table.columns.pop("number").series().to_list() if "number" in table else None
    players = _players(sections, written)
    rounds = len(table.beginning(f"result{GAME}"))
    table.unfold(GAME)
    texts = table["result"].series().fill_null("").to_list()
    notation = _notation_of(set(texts), schema)
    table.diagnostics.advantages.add("black" if notation == _OF_GO else "white")

    # A chart may get a column for each round as it goes. Only a blank one shows how many are due.
    shows_all_rounds = not any(texts[rounds - 1 :: rounds])
    if shows_all_rounds and len(set(sections)) == 1 and rounds < len(players) - 1:
        table.diagnostics.swiss_files.update(table.diagnostics.files[n] for n in set(table.files()))

    pairings, faults, unrated = _pair(texts, players, rounds, notation)
    report(table, {at: f"round {table['round'].at(at)}: {fault}" for at, fault in faults.items()})
    unplayed = ~table["result"].empty()
    unplayed[list(faults)] = False
    for first, second, *_ in pairings:
        unplayed[first] = unplayed[second] = False
    for why, games in unrated.items():
        unplayed[np.ravel(games)] = False
        table.diagnostics.left_out(table.at[[first for first, _ in games]], "game", why)
    table.diagnostics.left_out(table.at[unplayed], "bye or forfeit", "", "byes and forfeits")
    has_award = unplayed.copy()
    has_award[np.ravel(unrated.get(_HALF_AGAINST_NONE, [])).astype(int)] = True
    cells = {at: _parse(texts[at], notation) for at in np.flatnonzero(has_award).tolist()}
    keep_awarded(table, _awards(cells, players, rounds))
    _give_black_its_terms(table, schema, pairings)
    as_games(table, sorted(pairings, key=lambda pairing: pairing.first % rounds))  # by round
    if schema.options.turns_off("home"):
        table.columns.pop("home", None)


def _notation_of(texts: set[str], schema: Schema) -> str:
    """Return the chart's notation. One that a format has written is in TRF's or else in Go's."""
    if schema.notation != _OF_TRF:
        return schema.notation
    return min(_OF_TRF, _OF_GO, key=lambda each: sum(not _parse(text, each) for text in texts))


def _give_black_its_terms(table: Table, schema: Schema, pairings: list[Pairing]) -> None:
    """Put the handicap and komi in Black's cell. A chart's own komi is that of its even games."""
    of_even_games = table.columns.pop("komi").series().to_numpy() if "komi" in table else None
    stones = np.full(len(table), np.nan)
    for pairing in pairings:
        if pairing.home:
            stones[pairing.first] = pairing.stones
    if schema.options.turns_off("handicap") or (of_even_games is None and not (stones > 0).any()):
        return
    komi = np.where(stones > 0, HANDICAP_KOMI, np.nan)
    if of_even_games is not None:
        komi = np.where(stones == 0, of_even_games, komi)
    table["handicap"] = Encoded.of(pl.Series(stones, nan_to_null=True))
    table["komi"] = Encoded.of(pl.Series(komi, nan_to_null=True))


def _pair(
    texts: list[str], players: list[Player], rounds: int, notation: str
) -> tuple[list[Pairing], dict[int, str], dict[str, list[tuple[int, int]]]]:
    """Return the games, the fault of each cell that has one, and by reason those not to be rated.

    `texts` are all the rounds of the first player, then all of the second, and so on.
    """
    parsed = {text: _parse(text, notation) for text in set(texts)}
    row_of = {player: row for row, player in enumerate(players)}
    first_move = "b" if notation == _OF_GO else "w"
    pairings = []
    faults = {}
    unrated = defaultdict(list)
    for at, text in enumerate(texts):
        ours = parsed[text]
        if ours is None:
            faults[at] = f"{quoted(text)} is not a result like {notation}. Correct it."
        if not isinstance(ours, _Game):
            continue
        row, round_ = divmod(at, rounds)
        section, number = players[row]
        if (section, ours.opponent) not in row_of:
            faults[at] = _clash(text, ours, "is not in the chart")
            continue
        other = row_of[section, ours.opponent] * rounds + round_
        theirs = parsed[texts[other]]
        if not isinstance(theirs, _Game) or other == at or theirs.opponent != number:
            faults[at] = _clash(text, ours, f"has {quoted(texts[other])}")
        elif ours.share is not None and _confirms(theirs, ours, number):
            # The game is taken once: from the player with the first move, or else the upper row.
            we_begin = ours.colour == first_move
            they_begin = theirs.colour == first_move
            stones = ours.stones or theirs.stones or 0
            if we_begin and not they_begin:
                pairings.append(Pairing(at, other, ours.share, home=True, stones=stones))
            elif we_begin == they_begin and stones and ours.colour:
                faults[at] = _clash(text, ours, f"has {quoted(texts[other])}")
            elif we_begin == they_begin and at < other:
                pairings.append(Pairing(at, other, ours.share, home=False))
        elif ours.share == theirs.share == LOSS:
            continue  # both have forfeited
        elif why := _why_unrated({ours.share, theirs.share}, notation):
            if at < other:
                unrated[why].append((at, other))
        else:
            faults[at] = _clash(text, ours, f"has {quoted(texts[other])}")
    return pairings, faults, unrated


def _awards(cells: dict[int, _Cell], players: list[Player], rounds: int) -> list[Award]:
    """Return the walkovers and byes in the cells that hold no rated game."""
    row_of = {player: row for row, player in enumerate(players)}
    awards = []
    for at, ours in cells.items():
        assert ours is not None
        row, round_ = divmod(at, rounds)
        section, number = players[row]
        other = row_of.get((section, ours.opponent), row) * rounds + round_
        theirs = cells.get(other)
        if other == at or theirs is None or theirs.opponent != number:
            awards.append(Award(at, None, (ours.share, None)))
        elif at < other:
            is_told = ours.share is not None and theirs.share is not None
            awards.append(Award(at, other, (ours.share, theirs.share) if is_told else (None, None)))
    return awards


def _why_unrated(shares: set[float | None], notation: str) -> str | None:
    """Return why a game with these two shares is left out, or None if one of them is a slip."""
    if shares == {None}:
        return "with no result"
    if shares == {DRAW, LOSS} and notation == _OF_TRF:  # which an arbiter of chess may award
        return _HALF_AGAINST_NONE
    return None


def _clash(text: str, game: _Game, about_opponent: str) -> str:
    return f"has {quoted(text)}, but number {game.opponent} {about_opponent}. Correct one."
