"""Keep the results that were awarded and not played, and find their places among the matches.

Layouts give them to `keep_awards`. They take no part in finding and checking the matches.
"""

import numpy as np
import polars as pl

from placings.errors import some
from placings.kernels import Ints
from placings.log import MatchLog
from placings.log.awards.rows import DESCRIBING, Awards
from placings.log.encoded import Encoded
from placings.log.identity import SECTIONS
from placings.readers.diagnostics import Diagnostics
from placings.readers.matches.order import round_numbers
from placings.readers.options import Options
from placings.readers.table import AWARD, BYE, SHARE, SIDE, Table

_LABELS = (*SECTIONS, "event")


def keep_awards(table: Table, is_mirrored: bool = False) -> None:
    """Keep a table with a row for each player. `is_mirrored`: its file lists each game twice."""
    roles = table.present(AWARD, BYE, SIDE, SHARE, "player", *DESCRIBING)
    rows = pl.DataFrame({role: table[role].series() for role in roles})
    table.diagnostics.awards.append(rows.with_columns(at=table.at, mirrored=is_mirrored))


def keep_awards_of(log: MatchLog, options: Options, diagnostics: Diagnostics) -> None:
    """Keep those of a log, whose rows are the file that was opened last."""
    if log.awarded is None:
        return
    if unknown := [name for name in options.where if name not in _LABELS]:
        diagnostics.note(f"Left out all walkovers and byes, since they have no {some(unknown)}.")
        return
    rows = log.awarded
    for name, values in options.where.items():
        label = pl.col(name) if name in rows else pl.lit(None, pl.String)
        rows = rows.filter(label.str.to_lowercase().is_in([value.lower() for value in values]))
    rows_before = log.row_start[log.team_start[rows["before"].to_numpy()]]
    # The last row of the match before. A log's rows count from 0, as a frame's do.
    at = diagnostics.starts[-1] + np.maximum(rows_before - 1, 0)
    diagnostics.awards.append(rows.drop("before").with_columns(at=at, mirrored=False))


def written_labels(table: Table) -> dict[str, Encoded]:
    """Return the seasons and events as awards have them, before matches may get them renamed."""
    return {name: table[name] for name in table.present(*_LABELS) if table.diagnostics.awards}


def placed_awards(
    facts: pl.DataFrame,
    labels: dict[str, Encoded],
    match_of_row: Ints,
    diagnostics: Diagnostics,
    options: Options,
) -> Awards:
    """Return `MatchLog.awarded`. `facts` are the matches in order, and `labels` their rows'."""
    if not diagnostics.awards:
        return None
    rows = _stacked(diagnostics, facts)
    occasion = [name for name in ("time", "round") if name in facts]
    awards = _each_once(rows, [*occasion, *labels], options)
    if awards.is_empty():
        return None

    kept = np.flatnonzero(match_of_row >= 0)
    a_row = np.empty(len(facts), np.int64)  # of each match
    a_row[match_of_row[kept]] = kept
    matches = facts.select("file", "at", *occasion, number=pl.int_range(pl.len())).with_columns(
        **{name: column[a_row].series() for name, column in labels.items()}
    )
    awards = _with_neighbours(awards, matches, list(labels))
    awards = awards.with_columns(before=_places(awards, facts))

    neighbour = awards["neighbour"]
    named = [name for name in _LABELS if name in facts]
    as_in_log = [
        facts[name].gather(neighbour).zip_with(neighbour.is_not_null(), awards[name])
        for name in named
    ]
    places = awards.select(AWARD, "before", *as_in_log, is_alone=neighbour.is_null())
    rows = places.sort("before", maintain_order=True).join(
        rows.drop(*_LABELS, "file", "at", "mirrored"), AWARD, maintain_order="left_right"
    )
    # A bye is scored with a game of its event, so it cannot be if there is none.
    share = pl.when(~(pl.col(BYE) & pl.col("is_alone"))).then(SHARE)
    return rows.with_columns(pl.col(AWARD).rle_id().cast(pl.Int64), share).drop("is_alone")


def _stacked(diagnostics: Diagnostics, facts: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of all awards, with their `file` and a number of their own for each award."""
    parts = [part.with_columns(part=number) for number, part in enumerate(diagnostics.awards)]
    rows = pl.concat(parts, how="diagonal_relaxed")
    absent = {name: pl.lit(None, pl.String) for name in (*_LABELS, "round") if name not in rows}
    rows = rows.with_columns(
        pl.struct("part", AWARD).rle_id().alias(AWARD),
        file=np.searchsorted(diagnostics.starts, rows["at"], "right") - 1,
        **absent,
    ).drop("part")
    rows = rows.filter(~diagnostics.is_bad(rows["at"].to_numpy()))
    if "time" not in facts:
        return rows.drop("time", strict=False)
    if "time" not in rows:
        return rows.clear().with_columns(facts["time"].clear())
    return rows.drop_nulls("time")


def _each_once(rows: pl.DataFrame, occasion: list[str], options: Options) -> pl.DataFrame:
    """Return a row for each award, but for the copies in a later file or from the other side."""
    result = pl.struct("player", SHARE).hash().sum()
    awards = rows.group_by(AWARD, maintain_order=True).agg(
        pl.col(*{BYE, "file", "at", "mirrored", *_LABELS, *occasion}).first(), result=result
    )
    content = ["result", *occasion]
    if options.event_per_file and "time" not in occasion:  # two events may have the same result
        content.append("file")
    repeat = pl.int_range(pl.len()).over(*{*content, "file"})
    is_listed_twice = pl.col("mirrored") & ~pl.col(BYE)
    awards = awards.with_columns(
        repeat=pl.when(is_listed_twice).then(repeat // 2).otherwise(repeat)
    )
    return awards.unique([*content, "repeat"], keep="first", maintain_order=True)


def _with_neighbours(
    awards: pl.DataFrame, matches: pl.DataFrame, labels: list[str]
) -> pl.DataFrame:
    """Return the awards in order, each with the nearest match of its event as its `neighbour`.

    `follows` says whether the award comes after that match.
    """
    both = pl.concat([awards, matches], how="diagonal_relaxed")
    time = pl.col("time").to_physical() if "time" in both else pl.col("file") * 0
    names = [pl.col(name).str.to_lowercase() for name in labels]
    both = both.with_columns(
        moment=time,
        event_key=pl.struct("file", *names).hash(),
        step=round_numbers(both["round"]) if "round" in both else None,
    )
    # As for matches, rounds count only if all have one. A bye is the last of its round.
    step = pl.when(pl.col("step").null_count().over("event_key", "moment") == 0).then("step")
    is_last = pl.col(BYE).fill_null(False) & step.is_not_null()
    both = both.sort("moment", step, is_last, "at", maintain_order=True)

    number, moment = pl.col("number"), pl.col("moment")
    played = pl.when(number.is_not_null()).then(moment)
    since = moment - played.forward_fill().over("event_key")
    until = played.backward_fill().over("event_key") - moment
    follows = (since <= until).fill_null(until.is_null())
    both = both.with_columns(follows=follows).with_columns(
        neighbour=pl.when("follows")
        .then(number.forward_fill().over("event_key"))
        .otherwise(number.backward_fill().over("event_key"))
    )
    return both.filter(number.is_null())


def _places(awards: pl.DataFrame, facts: pl.DataFrame) -> pl.Series:
    """Return for each award how many matches come before it."""
    beside = awards["neighbour"] + (awards["follows"] | awards[BYE]).cast(pl.Int64)
    if "time" not in facts:
        in_file_order = facts["at"].sort().search_sorted(awards["at"].cast(facts["at"].dtype))
        return beside.fill_null(in_file_order.cast(pl.Int64))
    earliest = facts["time"].search_sorted(awards["time"], "left").cast(pl.Int64)
    latest = facts["time"].search_sorted(awards["time"], "right").cast(pl.Int64)
    beside = beside.fill_null(latest)
    return beside.zip_with(awards[BYE], beside.clip(earliest, latest))
