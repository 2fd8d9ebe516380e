"""The order of play, and the ids under which a log shows its matches."""

import numpy as np
import polars as pl

from placings.kernels import Ints
from placings.log.identity import bare_id

# The stages of a knock-out come after any numbered rounds.
_STAGES = (
    "q1|q2|q3|q4|er|rr roundrobin group groups groupstage|r256|r128 roundof128|"
    "r64 roundof64 last64|r32 roundof32 last32|r16 roundof16 last16|qf quarterfinal quarterfinals|"
    "sf semifinal semifinals|br thirdplace 3rdplace bronze|f final finals thefinal|gf grandfinal"
)
_STAGE = {
    name: number - 100 if name[0] == "q" and name[1:].isdigit() else 10**6 + number
    for number, names in enumerate(_STAGES.split("|"))
    for name in names.split()
}
_NUMBERED = (
    r"^(?:round|runde|rd|r|heat|leg|week)?[ .#]*(\d{1,5})(?:[.-](\d{1,5}))?(?:[.-](\d{1,5}))?"
)
_MATCH_NUMBER = r"(?i)^(?:(?:game|match|race|round|heat|map)[ _-]?)?#?([0-9]{1,9})$"


def playing_order(matches: pl.DataFrame) -> Ints:
    """By time. Equal times keep file order, unless an event's rounds or numbers say otherwise."""
    if "time" not in matches:
        return np.arange(matches.height)
    time = matches["time"].to_physical().to_numpy()
    order = np.argsort(time, kind="stable")
    if not (np.diff(time[order]) == 0).any():
        return order
    steps = _steps(matches)
    if not steps:
        return order
    together = [name for name in ("time", "event") if name in matches]
    table = matches.select(together).with_columns(**steps)[order].with_row_index("slot")
    # A step counts only where every match of the event at that time has it.
    known = [pl.when(pl.col(s).null_count().over(together) == 0).then(s).alias(s) for s in steps]
    table = table.with_columns(*known, group=pl.col("slot").min().over(together))
    # Each event keeps the slots that it has, so events stay interleaved as in the file.
    slots = table.sort("group", "slot")["slot"].to_numpy()
    order[slots] = order[table.sort("group", *steps, "slot")["slot"].to_numpy()]
    return order


def _steps(matches: pl.DataFrame) -> dict[str, pl.Series]:
    """Numbers that rise through an event, the most telling first."""
    steps = {"round": _rounds(matches["round"])} if "round" in matches else {}
    written = pl.col("match_number") if "match_number" in matches else bare_id(matches)
    number = matches.select(written.str.extract(_MATCH_NUMBER).cast(pl.Int64)).to_series()
    return steps | {"number": number} if number.count() else steps


def _rounds(labels: pl.Series) -> pl.Series:
    distinct = labels.unique().drop_nulls()
    lower = distinct.str.to_lowercase()
    stage = lower.str.replace_all(r"[\W_]", "").replace_strict(_STAGE, default=None)
    parts = lower.str.extract_groups(_NUMBERED + "(?:(?:st|nd|rd|th)? round)?$").struct.unnest()
    first, second, third = (part.cast(pl.Int64, strict=False) for part in parts)
    if lower.is_in(["r15", "r17"]).any():  # then R16 is the 16th round, not the round of 16
        stage = first.fill_null(stage)
    step = stage.fill_null(first) * 10**10 + second.fill_null(0) * 10**5 + third.fill_null(0)
    return labels.replace_strict(distinct, step, default=None, return_dtype=pl.Int64)


def shown_ids(matches: pl.DataFrame) -> pl.Series:
    """Each id as written where that is unique, and else its key."""
    ids, keys = matches["match"], matches["key"]
    while (repeated := ids.is_duplicated() & (ids != keys)).any():
        ids = keys.zip_with(repeated, ids)
    return ids
