"""Find the order of play, and the ids under which a log shows its matches."""

import numpy as np
import polars as pl

from placings.kernels import Ints
from placings.log.identity import SECTIONS, bare_id, section

# A round such as `3.1.2` has up to three numbers, which become the digits of one in this base.
_DIGITS = 5
_BASE = 10**_DIGITS
_NUMBER = rf"(\d{{1,{_DIGITS}}})"
_NUMBERED_ROUND = (
    rf"^(?:round|runde|rd|r|heat|leg|week)?[ .#]*{_NUMBER}(?:[.-]{_NUMBER})?(?:[.-]{_NUMBER})?"
    r"(?:(?:st|nd|rd|th)? round)?$"
)
# Qualifying rounds come before any numbered round, and the stages of a knock-out after all of them.
_QUALIFYING = {"q1": -4, "q2": -3, "q3": -2, "q4": -1}
_KNOCK_OUT = (
    "er|rr roundrobin group groups groupstage|r256|r128 roundof128|"
    "r64 roundof64 last64|r32 roundof32 last32|r16 roundof16 last16|qf quarterfinal quarterfinals|"
    "sf semifinal semifinals|br thirdplace 3rdplace bronze|f final finals thefinal|gf grandfinal"
)
_STAGES = _QUALIFYING | {
    name: number
    for number, names in enumerate(_KNOCK_OUT.split("|"), _BASE)
    for name in names.split()
}
_MATCH_NUMBER = r"(?i)^(?:(?:game|match|race|round|heat|map)[ _-]?)?#?([0-9]{1,9})$"


def playing_order(matches: pl.DataFrame, timezone: str = "UTC") -> Ints:
    """Return the rows of `matches` by time.

    Matches at one time keep their order, unless an event's rounds or numbers say otherwise.
    """
    if "time" not in matches:
        return _by_season(matches)
    time = matches["time"].to_physical().to_numpy()
    order = np.argsort(time, kind="stable")
    like_next = np.diff(time[order]) == 0
    slots = np.flatnonzero(np.append(like_next, False) | np.append(False, like_next))
    if not len(slots):
        return order
    tied = matches[order[slots]]  # each in its slot, which is a position in `order`
    steps = _steps(tied, timezone)
    if not steps:
        return order
    together = [name for name in ("time", "event") if name in tied]
    table = tied.select(together).with_columns(**steps, slot=slots)
    # A step counts only where every match of the event at that time has it.
    known = [
        pl.when(pl.col(step).null_count().over(together) == 0).then(step).alias(step)
        for step in steps
    ]
    table = table.with_columns(*known, group=pl.col("slot").min().over(together))
    # Each event keeps the slots that it has, so events stay interleaved as in the file.
    targets = table.sort("group", "slot")["slot"].to_numpy()
    sources = table.sort("group", *steps, "slot")["slot"].to_numpy()
    order[targets] = order[sources]
    return order


def _by_season(matches: pl.DataFrame) -> Ints:
    """Return the file's order, unless numbered seasons each count their matches anew."""
    file_order = np.arange(matches.height)
    if "season" not in matches or matches["season"].n_unique() < 2 or "event" in matches:
        return file_order
    numbers = matches.select(
        season=pl.col("season").str.extract(r"^\D*(\d{1,9})").cast(pl.Int64),
        match=bare_id(matches).str.extract(_MATCH_NUMBER).cast(pl.Int64),
    )
    all_numbered = not numbers["season"].has_nulls() and not numbers["match"].has_nulls()
    if not all_numbered or not numbers["match"].is_duplicated().any():
        return file_order
    order = numbers.select(pl.arg_sort_by("season", "match", maintain_order=True))
    return order.to_series().to_numpy()


def _steps(matches: pl.DataFrame, timezone: str) -> dict[str, pl.Series]:
    """Return the numbers that rise through an event, the most telling first."""
    steps = {}
    if "round" in matches:
        steps["round"] = round_numbers(matches["round"])
    written = pl.col("match_number" if "match_number" in matches else "match")
    if "match_number" not in matches and matches["match"].str.contains("/", literal=True).any():
        written = bare_id(matches, timezone)  # which takes long, since it writes out each date
    number = matches.select(written.str.extract(_MATCH_NUMBER).cast(pl.Int64)).to_series()
    if number.count():
        steps["number"] = number
    return steps


def round_numbers(labels: pl.Series) -> pl.Series:
    """Return numbers that put labels such as `2`, `3.1`, `R16` and `Final` in order."""
    distinct = labels.unique().drop_nulls()
    lower = distinct.str.to_lowercase()
    stage = lower.str.replace_all(r"[\W_]", "").replace_strict(_STAGES, default=None)
    parts = lower.str.extract_groups(_NUMBERED_ROUND).struct.unnest()
    first, second, third = (part.cast(pl.Int64, strict=False) for part in parts)
    r16_is_numbered = lower.is_in(["r15", "r17"]).any()  # it is then not the round of 16
    major = first.fill_null(stage) if r16_is_numbered else stage.fill_null(first)
    step = (major * _BASE + second.fill_null(0)) * _BASE + third.fill_null(0)
    return labels.replace_strict(distinct, step, default=None, return_dtype=pl.Int64)


def shown_ids(matches: pl.DataFrame) -> pl.Series:
    """Return each id as written if it is unique, or else with its event or day, or as its key."""
    ids = matches["match"]
    if "key" not in matches or ids.hash().n_unique() == len(ids):
        return ids
    with_scope = matches.select(pl.col("key").str.strip_prefix(section(matches))).to_series()
    ids = _lengthened(ids, with_scope)
    if any(name in matches for name in SECTIONS):
        ids = _lengthened(ids, matches["key"])
    return ids


def _lengthened(ids: pl.Series, longer: pl.Series) -> pl.Series:
    """Replace the ids that repeat with their `longer` forms, which may in turn repeat others."""
    while True:
        repeated = ids.is_duplicated() & (ids != longer)
        if not repeated.any():
            return ids
        ids = longer.zip_with(repeated, ids)
