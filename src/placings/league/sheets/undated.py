"""Find the stored games that bear on a sheet with no ids and no dates, and read no others."""

from collections import defaultdict

import numpy as np
import polars as pl

from placings.kernels import Ints
from placings.league import index, migration
from placings.league.database import Database
from placings.league.ledger import Ledger
from placings.league.sheets.earlier import Added, EarlierSheets
from placings.league.sheets.sheet import Sheet
from placings.log.identity import SECTIONS, made_up_parts
from placings.log.names import is_pseudonym
from placings.readers.matches.rematches import related


def undated_games_near(
    database: Database, league: Ledger, sheet: Sheet
) -> tuple[list[int], set[Added]]:
    """The entries to read, and the earlier sheets of which they hold only a few chance likenesses.

    Any sheet that this one may extend or resemble is read whole.
    """
    contents = [parts[0] for parts in map(made_up_parts, sheet.results["match"]) if parts]
    if not contents or sheet.results["time"].count():
        return [], set()
    if _may_have_other_ids(league, sheet):
        return index.near(database, [], times=[0]), set()  # the time of all undated games
    codes = {content: code for code, content in enumerate(dict.fromkeys(contents))}
    alike = index.with_contents(database, codes)
    serials = {serial for serial, _ in alike}
    sheets, shared = EarlierSheets(league), defaultdict[Added, dict[int, int]](dict)
    for serial, content in alike:
        shared[sheets.of(serial)][serial] = codes[content]

    outlines = [_outline(added, found, league) for added, found in shared.items()]
    near = set(related(outlines, np.array([codes[content] for content in contents])))
    on_its_occasions = _on_its_occasions(database, league, sheet, serials)
    unrelated = set()
    for at, (added, found) in enumerate(shared.items()):
        if at in near or not on_its_occasions.isdisjoint(found):
            serials.update(added.serials)
        else:
            unrelated.add(added)
    return index.of_serials(database, serials), unrelated


def _may_have_other_ids(league: Ledger, sheet: Sheet) -> bool:
    """Whether a game may be stored under other names, from which its id was made."""
    players = sheet.rows["player"].drop_nulls().unique()
    renamed = {*league.merges, *league.merges.values()}
    is_renamed = any(player in renamed or is_pseudonym(player) for player in players)
    return is_renamed or migration.began_as_version_1(league.changes)


def _outline(added: Added, found: dict[int, int], league: Ledger) -> Ints:
    """A sheet's contents as `related` takes them. A later sheet may have lost a void game."""
    contents = np.full(added.matches, -1)
    contents[np.array(list(found)) - added.first] = list(found.values())
    lost = [serial for serial in league.void if serial in added.serials and serial not in found]
    return np.delete(contents, [serial - added.first for serial in lost])


def _on_its_occasions(
    database: Database, league: Ledger, sheet: Sheet, serials: set[int]
) -> set[int]:
    """Those of `serials` that share an event or a section with the sheet.

    Each of these is judged on its own, so an outline of the whole sheet does not tell enough.
    """
    labels = [*SECTIONS, "event"]
    named = sheet.results.select(pl.col(labels).str.to_lowercase()).unique()
    named = named.filter(pl.any_horizontal(pl.all().is_not_null()))
    if named.is_empty():
        return set()
    stored = league.holding(database, index.of_serials(database, serials)).results
    stored = stored.with_columns(pl.col(labels).str.to_lowercase())
    return set(stored.join(named, labels, "semi", nulls_equal=True)["serial"])
