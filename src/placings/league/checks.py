"""What must hold of a league's matches before a change to them is stored."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl

from placings.engine.model import too_large_for
from placings.errors import PlacingsError, count
from placings.league.forgetting.arrivals import notes_on_forgotten
from placings.league.forgetting.erasure import erasures_of
from placings.league.ledger import ENTRY, Ledger
from placings.league.sheets.sheet import Sheet
from placings.log import MatchLog
from placings.ratings.system import System
from placings.readers.diagnostics import CurableError, Cure
from placings.readers.matches.names import alike_but_for_case

_BETWEEN_PARTNERS = " [&+/] "


def check_matches(ledger: Ledger, is_served: bool = False) -> None:
    """Refuse a mix of matches with and without times, and a player who is in a match twice."""
    matches = ledger.counted.sort(ENTRY)
    needed = "seasons start at one" if ledger.resets else "site needs one" if is_served else ""
    _check_times(matches, needed, ledger.timezone)
    if shared := matches.filter(pl.struct("key", "match").is_duplicated())["key"].first():
        raise PlacingsError(
            f"In {ledger.timezone}, two matches would both be {shared!r}. "
            "Void one, and add it again with another id."
        )
    if ledger.merges or erasures_of(ledger).each:  # all of a forgotten player's ids are one
        _check_merges(ledger, matches)


def _check_times(matches: pl.DataFrame, needed: str, timezone: str) -> None:
    """`matches` are in the order of adding, so the last is the one to blame.

    `needed` says why the league cannot do without times, if it cannot.
    """
    untimed = matches["time"].null_count()
    if not untimed or (untimed == matches.height and not needed):
        return
    last = matches["key"][-1]
    if needed or matches["time"][-1] is None:
        why = needed or "matches have"
        today = str(datetime.now(ZoneInfo(timezone)).date())
        raise CurableError(
            f"Match {last!r} has no time, and the league's {why}. "
            "Give its sheet a time column, or one date for all its matches.",
            [Cure("if they were played today, or else with their date", options={"date": today})],
        )
    raise CurableError(
        f"Match {last!r} has a time, and the league's matches have none. To keep times, export the "
        "league, give it a time column and start a new one.",
        [Cure("to leave the times out", {"time": ()}, {"date": None})],
    )


def _check_merges(ledger: Ledger, matches: pl.DataFrame) -> None:
    rows = ledger.rows.select(ENTRY, "player", written="player").drop_nulls()
    rows = ledger.renamed(rows).join(matches.select(ENTRY, "key"), on=ENTRY)
    twice = rows.filter(pl.struct(ENTRY, "player").is_duplicated()).sort(pl.all())
    if twice.height:
        one, other = twice["written"][:2]
        raise PlacingsError(
            f"{one!r} and {other!r} are both in match {twice['key'][0]!r}, so they cannot be one "
            "player. Correct or void that match; or if they are two people, leave them apart "
            "(`league merge --undo` parts them)."
        )


def check_partners(ledger: Ledger, sheet: Sheet) -> None:
    """Refuse a team of newcomers that the league has as one name, such as `Bosnia & Herzegovina`.

    A short sheet does not show that such a name is one, and a reader may have split it.
    """
    others = ledger.latest.join(sheet.results, on="serial", how="anti")
    others = others.filter(~pl.col("serial").is_in(list(ledger.void)))
    known = ledger.renamed(ledger.rows.join(others, on=ENTRY, how="semi"))["player"].unique()
    joined = known.filter(known.str.contains(_BETWEEN_PARTNERS))
    if joined.is_empty():
        return
    newcomers = sheet.rows.drop_nulls("team").filter(~pl.col("player").is_in(known.implode()))
    teams = set(map(frozenset, newcomers.group_by(ENTRY, "team").agg("player")["player"].to_list()))
    for name in joined.sort():
        if frozenset(re.split(_BETWEEN_PARTNERS, name)) in teams:
            raise CurableError(
                f"The league has {name!r} as one player, and this sheet as several. If they are "
                "several, correct the earlier matches, or rename that player with `league merge`.",
                [Cure("if it is one name", {"players": ()})],
                otherwise=" If it is one name, read the sheet with --column players=.",
            )


def check_fit(system: System, log: MatchLog) -> None:
    """Refuse a lobby in a league whose system rates only games of two."""
    if match := too_large_for(system, log):
        raise PlacingsError(
            f"{system.key} rates games of two solo players only, and match {match!r} has more. To "
            "keep such matches, change the league's system: `placings league tune FILE --system "
            "royale`."
        )


def latest_time() -> datetime:
    """Anything later lies in the future, whatever zone it was meant in."""
    return datetime.now(UTC) + timedelta(days=1)


def doubts(ledger: Ledger, known: pl.Series, sheet: Sheet) -> list[str]:
    """Notes on what may be slips in a sheet: a name in another case or forgotten, a future date."""
    notes = []
    written = sheet.rows["player"].drop_nulls().unique()
    merged = pl.Series([*ledger.merges, *ledger.merges.values()], dtype=pl.String)
    known = pl.concat([known.drop_nulls(), merged])
    # A sheet's names are looked for among the league's, as those can be a million.
    returning = known.filter(known.is_in(written.implode()))
    new = written.filter(~written.is_in(returning.implode()))
    if len(new) and (alike := _alike_but_for_case(new, known)):
        notes.append(
            f"Names that differ only in case are different players: {alike}. "
            "If they are one player, join them with `league merge`."
        )
    future = sheet.results.filter(pl.col("time") > latest_time())
    if future.height:
        notes.append(
            f"The date of {count(future.height, 'match')} is in the future, such as "
            f"{future['time'][0]:%Y-%m-%d} for {future['key'][0]!r}. If that is a slip, "
            "void it and add it with the right date."
        )
    return notes + notes_on_forgotten(ledger, sheet, new)


def _alike_but_for_case(new: pl.Series, known: pl.Series) -> str:
    new_in_lower_case = new.str.to_lowercase()
    known_twins = known.filter(known.str.to_lowercase().is_in(new_in_lower_case.implode())).unique()
    return alike_but_for_case(pl.concat([known_twins, new]))
