"""A sheet that has been set against its league, reading only the matches near it."""

from typing import NamedTuple

from placings.addresses import Address
from placings.engine import model_of
from placings.engine.columns import required
from placings.league import index
from placings.league.changes.zones import change_zone
from placings.league.checks import check_fit, check_matches, check_partners
from placings.league.database import Database, append
from placings.league.decisions import Change
from placings.league.forgetting.arrivals import sheet_without_forgotten
from placings.league.index import Position
from placings.league.ledger import Ledger, record_changes
from placings.league.pauses import far_date
from placings.league.settings import system_of
from placings.league.sheets.earlier import (
    Added,
    Suspects,
    last_sheets,
    perhaps_undated,
    record_of_sheet,
)
from placings.league.sheets.former_zones import as_once_read
from placings.league.sheets.intake import sort_out
from placings.league.sheets.rematches import Answers
from placings.league.sheets.sheet import Sheet, player_entries, result_entries, sheet_of
from placings.league.sheets.spellings import as_the_league_spells
from placings.league.sheets.undated import undated_games_near
from placings.league.sheets.wishes import Wishes
from placings.log import MatchLog
from placings.log.awards.counting import awards_in_words, count_awards, scoring
from placings.log.moments import DAY
from placings.readers.diagnostics import CurableError, Cure

# Rows of the last matches, beside which a sheet's values are judged. A judgement: enough to show
# what is usual, and read in a small part of the time that the program takes to start.
RECENT = 5_000


class Addition(NamedTuple):
    """A sheet that has been checked, and is yet to be stored."""

    before: Ledger  # with the results near the sheet's, and the most recent ones
    after: Ledger
    sheet: Sheet  # only the matches that are to be stored
    changes: list[Change]
    notes: list[str]


def addition_of(database: Database, path: Address, log: MatchLog, wishes: Wishes) -> Addition:
    """Sort the sheet's matches out, and refuse what the league cannot hold."""
    notes = _settle_zone(database, log)
    head = Ledger.head(database)
    system = system_of(head, path)
    model = model_of(system)
    if not head.length:  # a later sheet may lack a column, but the first shows what it is called
        for name in model.extra_columns:
            required(log, name)

    sheet = sheet_without_forgotten(database, head, sheet_of(log, head, wishes.date, wishes.event))
    undated = perhaps_undated(database, head, sheet) if log.timed and len(log) else []
    may_be_grown = last_sheets(head, sheet) if wishes.date or wishes.event else []
    near, unrelated = None, set[Added]()
    if model.online and head.length:  # the others rate every match anew
        same_games, unrelated = undated_games_near(database, head, sheet)
        near = _entries_near(database, sheet, head) + same_games
        for serials in (*undated, *may_be_grown):
            near += index.of_serials(database, serials)
    before = Ledger.read(database, near)
    sheet, respelled = as_the_league_spells(sheet, before)
    is_board_game = log.advantage in ("white", "black")
    answers = Answers(wishes.replace, wishes.allow, log.timed, may_have_moves=is_board_game)
    intake = sort_out(before, sheet, answers, Suspects(undated, may_be_grown, unrelated))
    notes += intake.notes(before) + respelled + _awards_not_kept(log)
    record = record_of_sheet(before, sheet, date_given=wishes.date is not None)
    sheet, changes = intake.entries(before, sheet)
    changes[0]["sheet"] = record
    if log.advantage != "home":
        changes[0]["advantage"] = log.advantage
    after = before.after(changes, **sheet._asdict())
    if sheet.results.height:
        check_matches(after, wishes.is_served)
        check_fit(system, log)
        check_partners(before, sheet)
        if "far-dates" not in wishes.allow:
            _check_dates(database, before, sheet)
    return Addition(before, after, sheet, changes, notes)


def _awards_not_kept(log: MatchLog) -> list[str]:
    awards = scoring(log.awarded)
    if awards is None:
        return []
    lacking = awards_in_words(*count_awards(awards))
    return [
        f"A league keeps only rated games, so its tables lack {lacking}. "
        "For tables that count every result, give `standings` or `site` the sheets themselves."
    ]


def store(database: Database, addition: Addition) -> Position:
    """Returns the earliest position that changed."""
    sheet = addition.sheet
    append(database, "results", result_entries(sheet))
    append(database, "players", player_entries(sheet))
    record_changes(database, addition.changes)
    return index.update(database, addition.after, sheet.results["serial"].to_list())


def _check_dates(database: Database, ledger: Ledger, sheet: Sheet) -> None:
    """Refuse a date that is far from the league's, unless the match that is replaced has it too."""
    moved = sheet.results.join(ledger.latest, on=["serial", "time"], how="anti")
    times = moved["time"].drop_nulls().unique().sort().dt.epoch("us")
    if len(times) and (fault := far_date(database, times.to_list())):
        allow = Cure("if that date is right", options={"allow": ("far-dates",)})
        raise CurableError(f"{fault} If it is a slip, correct it.", [allow])


def _settle_zone(database: Database, log: MatchLog) -> list[str]:
    """A league with no time zone takes the first that a sheet brings. Returns the notes."""
    league = Ledger.head(database)
    if log.timezone != league.timezone and "timezone" not in league.chosen:
        return change_zone(database, log.timezone, log.matches.get_column("time", default=None))
    if log.timed and log.timezone == "UTC" and league.timezone != "UTC":
        return [
            f"The matches were read in UTC, and the league is in {league.timezone}. If their times "
            "name no zone, read them in that one, and add them with --replace."
        ]
    return []


def _entries_near(database: Database, sheet: Sheet, league: Ledger) -> list[int]:
    """Those that may be the same as a match of the sheet, and the most recent ones."""
    times = sheet.results["time"].drop_nulls().unique()
    bare_dates = times.dt.convert_time_zone(league.timezone).dt.date().unique()
    instants = [*times.dt.epoch("us"), *(league.midnight(day) for day in bare_dates)]
    once_read = [time for each in as_once_read(times, league) for time in each.dt.epoch("us")]
    near = index.near(database, sheet.results["match"], instants + once_read)
    if instants:  # a result may be entered at any time of its day, and in the night that follows
        near += index.entered_between(database, min(instants), max(instants) + 2 * DAY)
    return near + [match.entry for match in index.latest(database, RECENT)]
