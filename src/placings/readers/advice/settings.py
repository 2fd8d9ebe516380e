"""List the unused columns that a setting of `royale` or `hindsight` could use."""

import re
import shlex
from dataclasses import replace
from typing import Any

import polars as pl

from placings.errors import PlacingsError, quoted, some
from placings.log import MatchLog
from placings.log.build import KEPT
from placings.log.statistics import STATISTICS
from placings.readers.advice.uses import setting_for
from placings.readers.diagnostics import Diagnostics, listing
from placings.readers.loading import LeagueReader, Loader
from placings.readers.options import Options
from placings.readers.raw_table import RawTable
from placings.readers.reading import read_into
from placings.readers.schema.headers import about_side, words
from placings.readers.schema.schema import Schema

# These are judgements of how much is looked at and shown, so that `check` stays quick and short.
_MOST_COLUMNS = 60
_MOST_MATCHES = 20_000
_SHOWN_OF_A_SETTING = 3  # columns, each on a line of its own
_SHOWN_STATISTICS = 8  # columns, all on one line

_SIDES = (("winner", "loser"), ("w", "l"), ("white", "black"), ("home", "away"))
_SPEC_MARKS = "[,+=:]"  # a column with one of these in its name cannot be named after --system
_USES = {
    "context": "a skill for each of {}",
    "group": "a rating shared within {}",
    "played": "each player's part of a match",
    "quit": "who left a match early",
    "bots": "which players are bots",
    "stats": "results that are evidence of skill",
}


class _Surveyor(Loader):
    """A loader that keeps every unused column."""

    hands_back_logs = False

    def add_table(self, raw: RawTable, schema: Schema) -> None:
        unused = schema.unused(raw.header)[:_MOST_COLUMNS]
        if schema.shape == "game":
            for sides in _SIDES:
                paired = _keep_pairs(schema, unused, sides)
                unused = [header for header in unused if header not in paired]
        for header in unused:
            if "#" not in header:  # in a role, `#` would mark a seat
                schema.roles[KEPT + header] = (header,)
        super().add_table(raw, schema)


def _keep_pairs(schema: Schema, headers: list[str], sides: tuple[str, str]) -> list[str]:
    """Keep columns such as `w_ace` and `l_ace` as each side's `ace`, and return their headers."""
    ones, twos = (_by_subject(headers, side) for side in sides)
    paired = []
    for subject, one in ones.items():
        if subject and subject in twos:
            role = KEPT + "_".join(words(one)[1:])
            schema.roles[f"{role}#1"] = (one,)
            schema.roles[f"{role}#2"] = (twos[subject],)
            paired += [one, twos[subject]]
    return paired


def _by_subject(headers: list[str], side: str) -> dict[str | None, str]:
    """Return the headers that begin with the word `side`, by what they say about it."""
    return {about_side(header, side): header for header in headers if words(header)[:1] == [side]}


def useful_columns(source: Any, options: Options, read_league: LeagueReader) -> str:
    """Return a note on the start of the log, which is read again for it, or an empty text."""
    survey = replace(options, first_batch=True, skip_bad=True, keep_numbers=False)
    try:
        log = read_into(_Surveyor(survey, Diagnostics(quiet=True)), source, read_league)
    except PlacingsError:
        return ""
    found = _columns_by_setting(log.between(0, _MOST_MATCHES))
    statistics = found.pop("stats")
    lines = []
    for setting, columns in found.items():
        for column in columns[:_SHOWN_OF_A_SETTING]:
            values = [quoted(value) for value in column.drop_nulls().unique(maintain_order=True)]
            lines.append(f"{_flag(setting, column.name)} ({_USES[setting].format(some(values))})")
    if statistics:
        names = "+".join(column.name for column in statistics[:_SHOWN_STATISTICS])
        lines.append(f"{_flag('stats', names)} ({_USES['stats']})")
    if not lines:
        return ""
    title = "To rate with an unused column, give one of these. `compare` shows whether it helps:"
    return listing(title, lines, len(lines))


def _columns_by_setting(log: MatchLog) -> dict[str, list[pl.Series]]:
    found: dict[str, list[pl.Series]] = {setting: [] for setting in _USES}
    for column in log.rows:
        if column.name in STATISTICS or re.search(_SPEC_MARKS, column.name) or not column.count():
            continue
        setting = setting_for(log, column)
        if setting:
            found[setting].append(column)
    return found


def _flag(setting: str, name: str) -> str:
    return f"--system {shlex.quote(f'royale:{setting}={name}')}"
