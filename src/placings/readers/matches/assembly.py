"""Make a log of a table of players: find the matches, check them, and put them in order."""

import numpy as np
import polars as pl

from placings.errors import PlacingsError, count, quoted, some
from placings.kernels import Ints
from placings.log import MatchLog
from placings.log.build import OF_MATCH, lay_out
from placings.log.match_log import WITHOUT_ORDER
from placings.log.runs import take
from placings.readers.checks.contradictions import check_scores, check_winners
from placings.readers.checks.outliers import check_dates
from placings.readers.diagnostics import Cure, Diagnostics
from placings.readers.matches.awards import placed_awards, written_labels
from placings.readers.matches.copies import drop_copies
from placings.readers.matches.grouping import Matches, find_matches
from placings.readers.matches.handicaps import settle_terms
from placings.readers.matches.names import note_names
from placings.readers.matches.order import playing_order, shown_ids
from placings.readers.matches.ranking import settle_ranks
from placings.readers.matches.validation import check_matches, drop_second_cars
from placings.readers.options import Options
from placings.readers.table import MAY_SHARE_CARS, WON, Table

# Up to this share of bad matches are more likely slips than the sign of a misreading. A judgement.
_SLIPS = 0.1


def assemble(table: Table, options: Options, events: list[str]) -> MatchLog:
    """Make the log, and empty `table` on the way. `events` has each file's name as an event."""
    diagnostics = table.diagnostics
    if not len(table):
        diagnostics.refuse_bad_rows()
        raise _no_match(table, "has no results. Add rows of results under the header")
    for role in table.present("home", "penalty"):
        table[role] = table[role].as_values(table[role].values.fill_null(0))
    for role in table.present("player", "team", "home"):  # these are compared by their codes
        table[role] = table[role].distinct()

    labels = written_labels(table)
    matches = find_matches(table, options, events)
    settle_ranks(table, matches)
    if WON in table:
        check_winners(table, matches.of_row, options)
    check_dates(matches.facts, diagnostics, options)
    if MAY_SHARE_CARS in table:
        drop_second_cars(table, matches)
    teams = check_matches(table, matches)
    settle_terms(table, matches, teams)
    _refuse_or_skip_bad(table, matches, options)
    drop_copies(table, matches, options)
    _leave_out_lone_teams(table, matches, teams)
    note_names(table, matches, for_league=bool(options.stored))
    check_scores(table, matches.of_row, options)

    facts = _in_playing_order(matches, options.timezone or "UTC", diagnostics)
    awarded = placed_awards(facts, labels, matches.of_row, diagnostics, options)
    facts = _with_shown_ids(facts, diagnostics)
    table.at = table.at[:0].copy()  # frees its memory, since no more rows can be bad
    return lay_out(facts, matches.of_row, table.columns, awarded=awarded)


def _refuse_or_skip_bad(table: Table, matches: Matches, options: Options) -> None:
    """Raise if any row is bad, or under `--skip-bad` leave out the matches that have one."""
    diagnostics = table.diagnostics
    bad_rows = diagnostics.bad_rows()
    if not bad_rows:
        return
    matches.kept[matches.of_row[diagnostics.is_bad(table.at)]] = False
    bad = int((~matches.kept).sum())
    diagnostics.spoilt = bad / len(matches)
    mostly_bad = diagnostics.spoilt > 1 / 2
    share = f"{bad:,} of {count(len(matches), 'match')}"
    if diagnostics.misread:
        diagnostics.refuse_bad_rows()
    if not options.skip_bad:
        if not mostly_bad:
            skip = Cure(f"to go on without {share}", options={"skip_bad": True})
            diagnostics.offer(skip, first=diagnostics.spoilt <= _SLIPS)
        diagnostics.refuse_bad_rows()
    message = f"Left out {count(bad, 'bad match')}."
    if mostly_bad:
        message += f" WARNING: that is MOST OF THE LOG, {share}, so it was probably misread."
    diagnostics.note(f"{message} {bad_rows}")


def _leave_out_lone_teams(table: Table, matches: Matches, teams: Ints) -> None:
    alone = (teams < 2) & matches.kept
    at = matches.facts["at"].to_numpy()[alone]
    table.diagnostics.left_out(at, "match", "with only one team")
    table.diagnostics.alone = float(alone.mean())
    matches.kept &= ~alone
    if not matches.kept.any():
        raise _no_match(
            table,
            "has no match left with two teams or more. "
            "Check that the rows of a match share its id and date, and differ in their team",
        )


def _in_playing_order(matches: Matches, zone: str, diagnostics: Diagnostics) -> pl.DataFrame:
    """Return the facts of the kept matches in order.

    `matches.of_row` then points into the result, and is -1 for the rows of other matches.
    """
    all_kept = matches.kept.all()
    facts = matches.facts if all_kept else matches.facts.filter(matches.kept)
    order = playing_order(facts, zone)
    moved = (order[1:] < order[:-1]).any()
    if "time" not in facts and not diagnostics.is_one_cross_table:
        how = "by season and number" if moved else "in file order"
        diagnostics.note(f"There is no time column, so matches count {how}, the oldest first.")
    if diagnostics.cross_tables:
        diagnostics.note(
            "A cross table shows no order of play, so one was made up. Ratings under "
            f"{WITHOUT_ORDER} do not depend on it."
        )
    if all_kept and not moved:
        return facts
    new_number = np.full(len(matches), -1, np.int32)
    new_number[np.flatnonzero(matches.kept)[order]] = np.arange(len(order))
    matches.of_row = take(new_number, matches.of_row)
    return facts[order]


def _with_shown_ids(facts: pl.DataFrame, diagnostics: Diagnostics) -> pl.DataFrame:
    """Return the columns of `MatchLog.matches`, with an id of its own for each match."""
    ids = shown_ids(facts)
    is_renamed = ids != facts["match"] if "key" in facts else pl.Series(dtype=pl.Boolean)
    if renamed := int(is_renamed.sum()):
        diagnostics.explain(
            f"Ids repeat, so {count(renamed, 'match')} will be shown with the event, day or "
            f"season in front, such as {quoted(ids.filter(is_renamed)[0])}."
        )
    return facts.with_columns(match=ids).select(name for name in OF_MATCH if name in facts)


def _no_match(table: Table, why: str) -> PlacingsError:
    return PlacingsError(f"{some(table.diagnostics.files)}: {why}.")
