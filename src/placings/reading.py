"""`read`: the readers, joined with the league file, which is a layer above them."""

from collections.abc import Mapping, Sequence
from typing import Any

from placings.addresses import Address
from placings.log import MatchLog
from placings.readers.diagnostics import Diagnostics
from placings.readers.options import Options
from placings.readers.reading import read_with


def read(
    source: Any,
    *,
    where: Mapping[str, object] | None = None,
    columns: Mapping[str, str | Sequence[str] | None] | None = None,
    results: Mapping[str, str] | None = None,
    low_wins: bool = False,
    allow: Sequence[str] = (),
    keep: Sequence[str] = (),
    dates: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    event_per_file: bool = False,
    skip_bad: bool = False,
    keep_numbers: bool = True,
    header: bool = True,
    timezone: str | None = None,
) -> MatchLog:
    """Read match results. What was left out or guessed is logged, and is in `log.notes`.

    Args:
        source: A file, a folder, `"-"` for standard input, a Polars or pandas frame, a log,
            a league's file or `postgresql://` URL, or a list of these.
        where: Keep only rows with these values: `{"party_size": 2, "mode": ["duo", "trio"]}`.
        columns: Headers by role, where the usual names do not do: `{"rank": "Finish"}`.
            None leaves a role unfilled.
        results: What the words of a result column mean for the first side, or for the row's
            player: `{"V": "win", "D": "loss", "N": "draw"}`.
        low_wins: The lowest score wins, as in golf.
        allow: What looks like a misreading, but is right in this file: `"far-dates"`,
            `"repeats"`, `"copies"`, `"negative-scores"`, `"contradictions"` or `"unused"`.
        keep: Further columns to keep in `log.rows`, of numbers or text.
        dates: `"day-first"`, `"month-first"`, `"unix"` or `"excel"`, if the file does not show it.
        decimal: `"point"` or `"comma"`, likewise.
        encoding: For text that is not UTF-8, UTF-16 or Windows-1252.
        sheet: Read only this sheet of a workbook.
        event_per_file: Make each file or sheet an event, so that their match ids may repeat.
        skip_bad: Leave out matches with bad rows, instead of raising.
        keep_numbers: Also keep every numeric column of a table with one row a player. Turn it
            off to read a large file faster.
        header: False for a table with no header. Its columns are then `"1"`, `"2"` and so on.
        timezone: Such as `"America/Chicago"`. It is the zone of times that name none, and decides
            the day of each match. By default UTC.

    Raises:
        PlacingsError: With the file, the row and the cure.
    """
    options = Options.of(**{name: value for name, value in locals().items() if name != "source"})
    return read_with(source, options, Diagnostics(), read_league)


def read_league(path: Address) -> MatchLog:
    """The log in a league file. The league's code is loaded only for one."""
    from placings.league import ledger

    return ledger.read_league(path)
