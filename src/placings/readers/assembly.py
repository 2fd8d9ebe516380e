"""From a table of players to a log: find the matches, check them, and put them in order."""

import numpy as np

from placings.errors import PlacingsError, count
from placings.log import MatchLog
from placings.log.build import OF_MATCH, lay_out
from placings.readers.checks import check_matches
from placings.readers.findings import some
from placings.readers.layout import KEPT
from placings.readers.matches import Matches, drop_copies, find_matches
from placings.readers.names import note_names
from placings.readers.options import Options
from placings.readers.order import playing_order, shown_ids
from placings.readers.results import settle_ranks
from placings.readers.table import Table


def assemble(table: Table, options: Options, events: list[str]) -> MatchLog:
    findings = table.findings
    if not len(table):
        findings.refuse_bad_rows()
        raise _no_match(table, "has no results. Add rows of results under the header")
    if "home" in table:
        table["home"] = table["home"].as_values(table["home"].values.fill_null(0))
    for name in {"player", "team", "home"}.intersection(table.columns):
        table[name] = table[name].distinct()
    matches = find_matches(table, options, events)
    settle_ranks(table, matches)
    teams = check_matches(table, matches)
    _skip_bad(table, matches, options)
    drop_copies(table, matches, options)
    alone = (teams < 2) & matches.kept
    findings.left_out(matches.facts["at"].to_numpy()[alone], "match", "with only one team")
    matches.kept &= ~alone
    if not matches.kept.any():
        raise _no_match(
            table,
            "has no match left with two teams or more. "
            "Check that the rows of a match share its id and date, and differ in their team",
        )
    note_names(table, matches)
    if "time" not in matches.facts:
        findings.note("There is no time column, so matches count in file order, one step each.")
    chosen = np.flatnonzero(matches.kept)
    chosen = chosen[playing_order(matches.facts[chosen])]
    facts = matches.facts[chosen]
    ids = shown_ids(facts)
    if renamed := int((ids != facts["match"]).sum()):
        findings.understood(
            f"Ids repeat, so {count(renamed, 'match')} got the event or day put before the id."
        )
    number = np.full(len(matches), -1, np.int32)
    number[chosen] = np.arange(len(chosen))
    matches.of_row = number[matches.of_row]
    columns = {role.removeprefix(KEPT): table.columns.pop(role) for role in list(table.columns)}
    table.at = table.at[:0].copy()
    facts = facts.with_columns(match=ids).select(name for name in OF_MATCH if name in facts)
    return lay_out(facts, matches.of_row, columns)


def _skip_bad(table: Table, matches: Matches, options: Options) -> None:
    findings = table.findings
    if not options.skip_bad:
        findings.refuse_bad_rows("\nTo go on without the bad matches, give --skip-bad.")
    if listed := findings.bad_rows():
        matches.kept[matches.of_row[findings.is_bad(table.at)]] = False
        findings.note(f"Left out {count(int((~matches.kept).sum()), 'bad match')}. {listed}")


def _no_match(table: Table, why: str) -> PlacingsError:
    return PlacingsError(f"{some(table.findings.files)}: {why}.")
