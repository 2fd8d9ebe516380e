"""Unused columns that a setting of `royale` or `hindsight` could use, by their values and names."""

import re
import shlex
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from placings.errors import PlacingsError
from placings.log import MatchLog
from placings.log.build import KEPT
from placings.log.statistics import STATISTICS
from placings.readers.diagnostics import Diagnostics, quoted, some
from placings.readers.loading import LeagueReader, Loader
from placings.readers.options import Options
from placings.readers.raw_table import RawTable
from placings.readers.reading import read_into
from placings.readers.schema.headers import about_side, key, words
from placings.readers.schema.schema import Schema

_COLUMNS, _MATCHES = 60, 20_000  # that are looked at
_WORDS = {
    "bots": "bot bots isbot ai cpu npc",
    "quit": "quit quitter left leaver abandon abandoned disconnected disconnect dc afk",
    "played": "played minutes mins min playtime toi participation",
    "context": "mode map surface playlist queue track circuit variant format speed size ruleset",
    "group": "car constructor club character hero champion civ faction deck region class school",
    "before": "elo mmr rating rank seed grid odds age ht height born birth handicap py level tier",
    "none": "id uuid no number num nr url unnamed column index name date time year",
}
_USES = {
    "context": "a skill for each of {}",
    "group": "a rating shared within {}",
    "played": "each player's part of a match",
    "quit": "who left a match early",
    "bots": "which players are bots",
    "stats": "results that are evidence of skill",
}


class _Surveyor(Loader):
    """Keeps every unused column. In a row of two sides, `w_ace` and `l_ace` become `ace`."""

    hands_back_logs = False

    def add_table(self, raw: RawTable, schema: Schema) -> None:
        unused = schema.unused(raw.header)[:_COLUMNS]
        if schema.shape == "game":
            pairs = (("winner", "loser"), ("w", "l"), ("white", "black"), ("home", "away"))
            for first, second in pairs:
                ones = {about_side(h, first): h for h in unused if words(h)[:1] == [first]}
                twos = {about_side(h, second): h for h in unused if words(h)[:1] == [second]}
                for about in [each for each in ones if each and each in twos]:
                    name = KEPT + "_".join(words(ones[about])[1:])
                    schema.roles |= {f"{name}#1": (ones[about],), f"{name}#2": (twos[about],)}
                    unused = [h for h in unused if h not in (ones[about], twos[about])]
        schema.roles |= {KEPT + header: (header,) for header in unused if "#" not in header}
        super().add_table(raw, schema)


def useful_columns(source: Any, options: Options, read_league: LeagueReader) -> str:
    """A note on the start of the log, which is read again for it; empty if there is none."""
    survey = replace(options, first_batch=True, skip_bad=True, keep_numbers=False)
    try:
        log = read_into(_Surveyor(survey, Diagnostics(quiet=True)), source, read_league)
    except PlacingsError:
        return ""
    log = log.between(0, _MATCHES)
    found: dict[str, list[pl.Series]] = {setting: [] for setting in _USES}
    for column in log.rows:
        nameable = not re.search("[,+=:]", column.name) and column.name not in STATISTICS
        if nameable and column.count() and (setting := _setting(log, column)):
            found[setting].append(column)
    stats, lines = found.pop("stats"), []
    for setting, columns in found.items():
        for column in columns[:3]:
            values = some([*map(quoted, column.drop_nulls().unique(maintain_order=True))])
            lines.append(f"{_flag(setting, column.name)} ({_USES[setting].format(values)})")
    if stats:
        lines.append(f"{_flag('stats', '+'.join(c.name for c in stats[:8]))} ({_USES['stats']})")
    start = "Unused columns could serve as settings, and `compare` shows what each earns:"
    return "\n  ".join([start, *lines]) if lines else ""


def _flag(setting: str, name: str) -> str:
    return f"--system {shlex.quote(f'royale:{setting}={name}')}"


def _setting(log: MatchLog, column: pl.Series) -> str | None:
    said = {*words(column.name), key(column.name)}
    named = {kind for kind, names in _WORDS.items() if said & {*names.split()}}
    rows = pl.DataFrame({"value": column, "match": log.match_of_row(), "player": log.player})
    kinds = column.drop_nulls().n_unique()
    in_match, for_player = (_constant(rows, by) for by in ("match", "player"))
    cells = column.cast(pl.String).str.to_lowercase().drop_nulls()
    switch = cells.str.contains(r"^([01](\.0)?|true|false|yes|no|y|n|x)$").all()
    if "bots" in named and kinds <= 30 and for_player > 0.9:
        return "bots"
    if switch and in_match < 1:
        yes = column.cast(pl.String).str.contains("(?i)^[1tyx]").fill_null(False).to_numpy()
        behind = (log.place / (np.diff(log.team_start) + 1)[log.match_of_team()])[log.team_of_row()]
        rare_and_last = 20 < yes.sum() < 0.15 * len(yes) and behind[yes].mean() > 0.62
        return "quit" if ("quit" in named or rare_and_last) and for_player < 1 else None
    if in_match > 0.98:
        few = 1 < kinds <= min(40 if "context" in named else 12, len(log) / 3)
        worded = not column.dtype.is_numeric() and not switch and "none" not in named
        return "context" if few and ("context" in named or (worded and for_player < 0.9)) else None
    if column.dtype.is_numeric() and not named & {"group", "none"}:
        if "played" in named:
            return "played" if (column >= 0).all() and kinds > 1 else None
        result = for_player < 0.8 and "before" not in named
        return "stats" if result and _tells_of_place(log, column) else None
    # Many players share each value, and most keep theirs from one match to the next.
    shared = kinds > 1 and rows.drop_nulls().n_unique(["value", "player"]) >= 2 * kinds
    steady = for_player > 0.6 and not column.dtype.is_numeric() and "none" not in named
    return "group" if shared and ("group" in named or steady) else None


def _constant(rows: pl.DataFrame, by: str) -> float:
    """The share of rows that repeat the value before them in their match, or for their player."""
    same = (pl.col("value").eq_missing(pl.col("value").shift())).filter(
        pl.col(by) == pl.col(by).shift()
    )
    share = rows.sort(by, maintain_order=True).select(same.mean()).item()
    return 0.95 if share is None else float(share)


def _tells_of_place(log: MatchLog, column: pl.Series) -> bool:
    """Whether it goes with or against the place beyond chance, and is not the place over again."""
    rows = pl.DataFrame(
        {"value": column, "place": log.place[log.team_of_row()], "match": log.match_of_row()}
    )
    both = pl.col("value", "place")
    centred = rows.drop_nulls().select((both.rank() - (pl.len() + 1) / 2).over("match"))
    correlation = abs(centred.select(pl.corr("value", "place")).item() or 0)
    return bool(2 / np.sqrt(centred.height) < correlation < 0.99)
