"""Note names that may not be what the user meant."""

import re
from difflib import SequenceMatcher

import numpy as np
import polars as pl

from placings.errors import count, quoted
from placings.readers.matches.grouping import Matches
from placings.readers.table import Table

# All of these are judgements.
_MOST_TYPED = 100_000  # different names. More than these come from a program, which makes no slips
_SIMILAR = 0.8  # difflib's ratio, which one wrong letter in six or more stays above
_MOST_STRAYS = 1000  # teams of one row that are looked at; a sheet with more has them on purpose
_MOST_PAIRS = 10_000  # of team names that are compared, each by a call in Python
_SHOWN = 3  # groups of alike names in a note, and spellings of each


def note_names(table: Table, matches: Matches, for_league: bool) -> None:
    """Note anonymous players, players with no team, and names that are nearly the same."""
    _note_blanks(table, "player", "Each bot or empty name is a different anonymous player")
    if "team" in table and len(table.diagnostics.files) == 1:  # another file may have no teams
        _note_blanks(table, "team", "A player with no team plays alone")
    names = {"player": table["player"].values}
    if "team" in table and len(table["team"].values) < _MOST_TYPED:
        names["team"] = table["team"].values
        _note_stray_teams(table, matches)
    for role in ("season", "division", "event"):
        if role in matches.facts:
            names[role] = matches.facts[role].unique()
    _note_spellings(table, names, for_league)


def _note_blanks(table: Table, role: str, meaning: str) -> None:
    at = table.at[table[role].empty()]
    if len(at):
        table.diagnostics.note(f"{meaning}: {count(len(at), 'row')} {table.diagnostics.first(at)}.")


def _note_spellings(table: Table, names: dict[str, pl.Series], for_league: bool) -> None:
    def note(role: str, difference: str, alike: str) -> None:
        # Once a league has a game, that game with another spelling would count as a second one.
        is_stored = for_league and role == "player"
        cure = "join them with `league merge`" if is_stored else "spell them alike"
        table.diagnostics.note(
            f"Names that differ only in {difference} are different {role}s: {alike}. "
            f"If they are one {role}, {cure}."
        )

    said = set()  # a solo's team often bears the player's name, and needs no second note
    for role, values in names.items():
        alike = alike_but_for_case(values)
        if alike and alike not in said:
            said.add(alike)
            if not (for_league and role == "player"):  # a league says it, of names that are new
                note(role, "case", alike)
        if role != "team" and len(values) < _MOST_TYPED:
            alike = _alike(values, values.str.normalize("NFKC").str.strip_suffix("."))
            if alike:
                note(role, "a last point or in the width of letters", alike)


def _note_stray_teams(table: Table, matches: Matches) -> None:
    """Note the first team of one row that ties with a team of nearly the same name."""
    for row, name, other in _ties_of_strays(table, matches):
        if _is_a_slip(name, other):
            where = table.diagnostics.first(table.at[row : row + 1])
            table.diagnostics.note(
                f"{quoted(name)} and {quoted(other)} are different teams in {matches.name(row)} "
                f"{where}. If they are one team, spell them alike."
            )
            return


def _ties_of_strays(table: Table, matches: Matches) -> list[tuple[int, str, str]]:
    """Return the row and the name of each team that has only one row, with each that it ties."""
    team = table["team"]
    rows_of_team = team.counts()
    if not (rows_of_team == 1).any() or rows_of_team.max() == 1:
        return []
    strays = np.flatnonzero(rows_of_team[team.codes] == 1)[:_MOST_STRAYS]
    in_their_matches = np.flatnonzero(np.isin(matches.of_row, matches.of_row[strays]))
    rows = pl.DataFrame(
        {
            "row": in_their_matches,
            "match": matches.of_row[in_their_matches],
            "rank": table["rank"].codes[in_their_matches],
            "name": team[in_their_matches].series(),
        }
    )
    of_strays = rows.filter(pl.col("row").is_in(pl.Series(strays).implode()))
    ties = of_strays.join(rows, ["match", "rank"], maintain_order="left").drop_nulls()
    return ties.select("row", "name", "name_right").head(_MOST_PAIRS).rows()


def _is_a_slip(name: str, other: str) -> bool:
    """Return whether two names differ by a slip of the hand, unlike `Owls 1` and `Owls 2`."""
    if name.lower() == other.lower():  # which has a note of its own
        return False
    if re.findall(r"\d+", name) != re.findall(r"\d+", other):
        return False
    one, two = (re.sub(r"[\W_]", "", each.casefold()) for each in (name, other))
    letters_swapped = sorted(one) == sorted(two)
    return letters_swapped or SequenceMatcher(None, one, two).ratio() > _SIMILAR


def alike_but_for_case(names: pl.Series) -> str:
    """Return a few of the names that differ only in case, as a note lists them."""
    return _alike(names, names.str.to_lowercase())


def _alike(names: pl.Series, folded: pl.Series) -> str:
    """Return a few of the names whose `folded` forms are the same, or an empty text."""
    hashes = folded.hash()  # which find the few that repeat several times as fast as the text does
    ordered = np.sort(hashes.to_numpy())
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(repeated):
        return ""
    spellings = pl.DataFrame({"name": names, "folded": folded})
    spellings = spellings.filter(hashes.is_in(pl.Series(repeated).implode()))
    spellings = spellings.filter(pl.col("folded").is_duplicated())
    groups = spellings.group_by("folded").agg(pl.col("name").sort()).sort("folded")["name"]
    shown = [" and ".join(map(quoted, group[:_SHOWN])) for group in groups.head(_SHOWN).to_list()]
    if len(groups) > _SHOWN:
        shown.append(f"and {len(groups) - _SHOWN:,} more")
    return "; ".join(shown)
