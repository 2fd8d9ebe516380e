"""The ratings file: a ZIP of JSON, Parquet tables and NumPy arrays. docs/leagues.md states it."""

import io
import json
import zlib
from dataclasses import astuple
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np
import polars as pl
from numpy.typing import NDArray

from placings.engine import Engine, engine_of
from placings.engine.offsets import Offsets
from placings.engine.settings import declared, unlearned, values_of, with_values
from placings.engine.state import State
from placings.engine.stored import describe, restore
from placings.errors import PlacingsError
from placings.files import PathLike, replacing
from placings.kernels import Records
from placings.log import MatchLog
from placings.log.league_rules import Reset, Tiers
from placings.log.moments import to_datetime
from placings.log.statistics import STATISTICS
from placings.ratings.snapshot import Snapshot

FORMAT = "placings ratings"
VERSION = 2
_INDEX = "ratings.json"
_LOG_TABLES = ("matches", "teams", "rows", "players")
_LOG_ARRAYS = ("team_start", "row_start", "player")
_LOG_FACTS = ("system", "timezone", "offline_only")
# What zipfile, NumPy and Polars raise between them when bytes are not what they should be.
_DAMAGE = (BadZipFile, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError)


def save(snapshot: Snapshot, path: PathLike) -> None:
    """Write `snapshot` to `path`, whole or not at all."""
    index: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "system": describe(snapshot.engine.system),
        "uncalibrated": unlearned(snapshot.engine.system),
        "as_of": snapshot.as_of,
    }
    with replacing(path) as file, ZipFile(file, "w") as archive:
        index["state"] = _write_state(archive, "state", snapshot.state)
        if snapshot.logs:
            index["start"] = _write_state(archive, "start", snapshot.start)
            index["log"] = _write_log(archive, snapshot.log)
        archive.writestr(ZipInfo(_INDEX), json.dumps(index, indent=1))


def load(path: PathLike) -> Snapshot:
    """The ratings that `save` wrote."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise PlacingsError(
            f"{path}: cannot be read ({error.strerror}). Name a file that `ratings.save` wrote."
        ) from error
    with file:
        if file.read(4) != b"PK\x03\x04":
            raise PlacingsError(f"{path}: {_foreign()}")
        try:
            with ZipFile(file) as archive:
                return _read_ratings(archive)
        except PlacingsError as error:
            raise PlacingsError(f"{path}: {error}") from None
        except (*_DAMAGE, zlib.error, pl.exceptions.PolarsError) as error:
            raise PlacingsError(
                f"{path}: this ratings file is damaged ({error}). "
                "Load an earlier copy, or fit the log again."
            ) from error


def state_to_bytes(state: State) -> bytes:
    """A state alone, as a ratings file holds it."""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr(ZipInfo(_INDEX), json.dumps(_write_state(archive, "state", state)))
    return buffer.getvalue()


def state_from_bytes(content: bytes, engine: Engine) -> State | None:
    """What `state_to_bytes` was given; None if it is damaged."""
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            return _read_state(archive, "state", json.loads(archive.read(_INDEX)), engine)
    except (*_DAMAGE, zlib.error, pl.exceptions.PolarsError):
        return None


def _foreign() -> PlacingsError:
    return PlacingsError(
        "this is not a ratings file. `placings.load` opens what `ratings.save` wrote; "
        "for results or a league file, use `placings.read`."
    )


def _read_ratings(archive: ZipFile) -> Snapshot:
    names = archive.namelist()
    if _INDEX not in names and "state/players.parquet" not in names:
        raise _foreign()
    index = json.loads(archive.read(_INDEX))
    if not isinstance(index, dict) or index.get("format") != FORMAT:
        raise _foreign()
    if index["version"] > VERSION:
        raise PlacingsError(
            f"this ratings file has format version {index['version']}, and this placings reads "
            f"up to version {VERSION}. Upgrade placings to load it."
        )
    engine = engine_of(_with_blanks(restore(index["system"]), index["uncalibrated"]))
    state = _read_state(archive, "state", index["state"], engine)
    if "log" not in index:
        return Snapshot(engine, state, state, (), index["as_of"])
    start = _read_state(archive, "start", index["start"], engine)
    return Snapshot(engine, state, start, (_read_log(archive, index["log"]),), index["as_of"])


def _with_blanks(system: Any, names: list[str]) -> Any:
    """Leave settings uncalibrated again, where the value that stands in is still the same."""
    blanks = [name for name in names if values_of(system)[name] == declared(system)[name].default]
    return with_values(system, dict.fromkeys(blanks))


def _write_state(archive: ZipFile, folder: str, state: State) -> dict[str, list[str]]:
    _write_table(archive, f"{folder}/players", state.players)
    _write_array(archive, f"{folder}/memory", state.memory)
    parts = {"pool": _by_field(state.pool), "now": _by_field(state.now), "extra": state.extra}
    if state.offsets.keys.height:
        _write_table(archive, f"{folder}/offsets", state.offsets.keys)
        parts["offsets"] = _by_field(state.offsets.records)
    for part, arrays in parts.items():
        for name, values in arrays.items():
            _write_array(archive, f"{folder}/{part}/{name}", values)
    return {part: list(arrays) for part, arrays in parts.items()}


def _read_state(
    archive: ZipFile, folder: str, parts: dict[str, list[str]], engine: Engine
) -> State:
    def records(part: str, like: Records, length: int) -> Records:
        if odd := sorted(set(parts[part]) ^ set(like.dtype.names)):
            raise PlacingsError(
                f"it was saved by a version of {engine.system.key} that keeps other fields "
                f"({', '.join(odd)}). Load it with that version, or fit the log again."
            )
        filled = np.zeros(length, like.dtype)
        for name in parts[part]:
            filled[name] = _read_array(archive, f"{folder}/{part}/{name}")
        return filled

    blank, players = engine.start(), _read_table(archive, f"{folder}/players")
    extra = {name: _read_array(archive, f"{folder}/extra/{name}") for name in parts["extra"]}
    if f"{folder}/memory.npy" in archive.namelist():
        memory = _read_array(archive, f"{folder}/memory")
    else:  # version 1 has royale's memory of each statistic among the fields of `now`
        memory = blank.memory
        for row, statistic in zip(memory, STATISTICS, strict=False):
            for cell, name in enumerate((f"{statistic}_spread", f"{statistic}_matches")):
                row[cell] = _read_array(archive, f"{folder}/now/{name}")[0]
                parts["now"].remove(name)
    offsets = blank.offsets
    if "offsets" in parts:
        keys = _read_table(archive, f"{folder}/offsets")
        offsets = Offsets(keys, records("offsets", offsets.records, keys.height))
    pool, now = records("pool", blank.pool, players.height), records("now", blank.now, 1)
    return State(players, pool, now, extra, memory, offsets)


def _write_log(archive: ZipFile, log: MatchLog) -> dict[str, Any]:
    for name in _LOG_TABLES:
        _write_table(archive, f"log/{name}", getattr(log, name))
    for name in _LOG_ARRAYS:
        _write_array(archive, f"log/{name}", getattr(log, name))
    return {name: getattr(log, name) for name in ("notes", *_LOG_FACTS)} | {
        "resets": [(reset.name, reset.time.isoformat(), reset.pull) for reset in log.resets],
        "tiers": log.tiers and astuple(log.tiers),
    }


def _read_log(archive: ZipFile, about: dict[str, Any]) -> MatchLog:
    parts: dict[str, Any] = {name: _read_table(archive, f"log/{name}") for name in _LOG_TABLES}
    parts |= {name: _read_array(archive, f"log/{name}") for name in _LOG_ARRAYS}
    parts |= {name: about[name] for name in _LOG_FACTS if name in about}
    resets = about.get("resets", ())
    parts["resets"] = tuple(Reset(name, to_datetime(time), pull) for name, time, pull in resets)
    if about.get("tiers"):
        names, thresholds, placement = about["tiers"]
        parts["tiers"] = Tiers(tuple(names), tuple(thresholds), placement)
    return MatchLog(**parts, notes=tuple(about["notes"]))


def _by_field(records: Records) -> dict[str, NDArray[Any]]:
    return {name: records[name] for name in records.dtype.names}


def _write_table(archive: ZipFile, name: str, table: pl.DataFrame) -> None:
    buffer = io.BytesIO()
    table.write_parquet(buffer, statistics=False)
    archive.writestr(ZipInfo(f"{name}.parquet"), buffer.getbuffer())


def _write_array(archive: ZipFile, name: str, values: NDArray[Any]) -> None:
    if values.dtype.hasobject:
        raise PlacingsError(f"{name} holds Python objects, which cannot be saved. Keep numbers.")
    with archive.open(ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
        np.save(member, np.asarray(values, order="C"), allow_pickle=False)


# A member is read whole, so that its CRC is checked before anything parses it.
def _read_table(archive: ZipFile, name: str) -> pl.DataFrame:
    return pl.read_parquet(archive.read(f"{name}.parquet")).rechunk()


def _read_array(archive: ZipFile, name: str) -> NDArray[Any]:
    return np.lib.format.read_array(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
