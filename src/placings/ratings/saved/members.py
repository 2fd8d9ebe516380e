"""Write a state or a log into a ZIP archive, a member for each table and array; read it back."""

import io
from dataclasses import astuple
from typing import Any, NamedTuple
from zipfile import ZipFile, ZipInfo

import numpy as np
import polars as pl
from numpy.typing import NDArray

from placings.engine import Engine
from placings.engine.offsets import Offsets
from placings.engine.state import State
from placings.errors import PlacingsError
from placings.kernels import Records
from placings.log import MatchLog
from placings.log.league.rules import Reset, StartingRatings, Tiers
from placings.log.league.schedule import Period, Schedule
from placings.log.moments import to_datetime

Arrays = dict[str, NDArray[Any]]
_LOG_TABLES = ("matches", "teams", "rows", "players")
_LOG_ARRAYS = ("team_start", "row_start", "player")
_LOG_FACTS = ("system", "timezone", "offline_only", "advantage")


class StoredState(NamedTuple):
    """A state as an archive has it, which a migration may change before it becomes a `State`."""

    players: pl.DataFrame
    parts: dict[str, Arrays]  # `pool`, `now`, `extra` and maybe `offsets`, each by field
    offset_keys: pl.DataFrame | None
    memory: NDArray[Any] | None
    shown: NDArray[Any] | None


def write_state(archive: ZipFile, folder: str, state: State) -> dict[str, list[str]]:
    """Returns the names of the arrays in each part, which the index must keep."""
    write_table(archive, f"{folder}/players", state.players)
    _write_array(archive, f"{folder}/memory", state.memory)
    if state.shown is not None:
        _write_array(archive, f"{folder}/shown", state.shown)
    parts = {"pool": _by_field(state.pool), "now": _by_field(state.now), "extra": state.extra}
    if state.offsets.keys.height:
        write_table(archive, f"{folder}/offsets", state.offsets.keys)
        parts["offsets"] = _by_field(state.offsets.records)
    for part, arrays in parts.items():
        for name, values in arrays.items():
            _write_array(archive, f"{folder}/{part}/{name}", values)
    return {part: list(arrays) for part, arrays in parts.items()}


def read_state(archive: ZipFile, folder: str, names: dict[str, list[str]]) -> StoredState:
    """`names` are what `write_state` returned."""

    def if_there(name: str) -> NDArray[Any] | None:
        there = f"{folder}/{name}.npy" in archive.namelist()
        return _read_array(archive, f"{folder}/{name}") if there else None

    parts = {
        part: {name: _read_array(archive, f"{folder}/{part}/{name}") for name in arrays}
        for part, arrays in names.items()
    }
    offset_keys = read_table(archive, f"{folder}/offsets") if "offsets" in parts else None
    players = read_table(archive, f"{folder}/players")
    return StoredState(players, parts, offset_keys, if_there("memory"), if_there("shown"))


def state_of(stored: StoredState, engine: Engine) -> State:
    """The state, if it has the fields that `engine`'s system keeps."""

    def records(part: str, like: Records, length: int) -> Records:
        if odd := sorted(stored.parts[part].keys() ^ set(like.dtype.names)):
            raise PlacingsError(
                f"it was saved by a version of {engine.system.key} that keeps other fields "
                f"({', '.join(odd)}). Load it with that version, or fit the log again."
            )
        filled = np.zeros(length, like.dtype)
        for name, values in stored.parts[part].items():
            filled[name] = values
        return filled

    blank = engine.start()
    if stored.memory is None:
        raise KeyError("memory")
    offsets, keys = blank.offsets, stored.offset_keys
    if keys is not None:
        offsets = Offsets(keys, records("offsets", offsets.records, keys.height))
    pool = records("pool", blank.pool, stored.players.height)
    now = records("now", blank.now, 1)
    extra = stored.parts["extra"]
    return State(stored.players, pool, now, extra, stored.memory, offsets, stored.shown)


def write_log(archive: ZipFile, log: MatchLog) -> dict[str, Any]:
    """Returns all else that is known of the log, which the index must keep."""
    for name in _LOG_TABLES:
        write_table(archive, f"log/{name}", getattr(log, name))
    for name in _LOG_ARRAYS:
        _write_array(archive, f"log/{name}", getattr(log, name))
    for number, each in enumerate(log.initial):
        write_table(archive, f"log/initial/{number}", each.table)
    return {name: getattr(log, name) for name in ("notes", *_LOG_FACTS)} | {
        "resets": [(reset.name, reset.time.isoformat(), reset.pull) for reset in log.resets],
        "tiers": log.tiers and astuple(log.tiers),
        "schedule": log.schedule and astuple(log.schedule),
        "initial": [(each.later, each.day, each.team_size) for each in log.initial],
    }


def read_log(archive: ZipFile, about: dict[str, Any]) -> MatchLog:
    """`about` is what `write_log` returned."""
    parts: dict[str, Any] = {name: read_table(archive, f"log/{name}") for name in _LOG_TABLES}
    parts |= {name: _read_array(archive, f"log/{name}") for name in _LOG_ARRAYS}
    parts |= {name: about[name] for name in _LOG_FACTS}
    resets = tuple(Reset(name, to_datetime(time), pull) for name, time, pull in about["resets"])
    initial = tuple(
        StartingRatings(read_table(archive, f"log/initial/{number}"), later, day, size)
        for number, (later, day, size) in enumerate(about["initial"])
    )
    return MatchLog(
        **parts,
        notes=tuple(about["notes"]),
        resets=resets,
        tiers=tiers_of(about["tiers"]),
        schedule=about["schedule"] and _schedule_of(*about["schedule"]),
        initial=initial,
    )


def _schedule_of(
    system: str, settings: dict[str, float], chosen: list[str], earlier: list[Any]
) -> Schedule:
    return Schedule(system, settings, tuple(chosen), tuple(map(Period._make, earlier)))


def tiers_of(stored: list[Any] | None) -> Tiers | None:
    if stored is None:
        return None
    names, thresholds, placement = stored
    return Tiers(tuple(names), tuple(thresholds), placement)


def _by_field(records: Records) -> Arrays:
    return {name: records[name] for name in records.dtype.names}


def write_table(archive: ZipFile, name: str, table: pl.DataFrame) -> None:
    buffer = io.BytesIO()
    table.write_parquet(buffer, statistics=False)
    archive.writestr(ZipInfo(f"{name}.parquet"), buffer.getbuffer())


def _write_array(archive: ZipFile, name: str, values: NDArray[Any]) -> None:
    if values.dtype.hasobject:
        raise PlacingsError(f"{name} holds Python objects, which cannot be saved. Keep numbers.")
    with archive.open(ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
        np.save(member, np.asarray(values, order="C"), allow_pickle=False)


# A member is read whole, so that its CRC is checked before anything parses it.
def read_table(archive: ZipFile, name: str) -> pl.DataFrame:
    return pl.read_parquet(archive.read(f"{name}.parquet")).rechunk()


def _read_array(archive: ZipFile, name: str) -> NDArray[Any]:
    return np.lib.format.read_array(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
