"""The ratings file: a ZIP of JSON, Parquet tables and NumPy arrays. docs/leagues.md states it."""

import io
import json
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np
import polars as pl
from numpy.typing import NDArray

from placings.errors import PlacingsError
from placings.files import PathLike, replacing
from placings.log import MatchLog
from placings.systems.lobby import Records
from placings.systems.ratings import Ratings
from placings.systems.state import State
from placings.systems.stored import describe, restore
from placings.systems.system import System

FORMAT = "placings ratings"
VERSION = 1
_INDEX = "ratings.json"
_LOG_TABLES = ("matches", "teams", "rows", "players")
_LOG_ARRAYS = ("team_start", "row_start", "player")
# What zipfile, NumPy and Polars raise between them when bytes are not what they should be.
_DAMAGE = (BadZipFile, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError)


def save(ratings: Ratings, path: PathLike) -> None:
    """Write `ratings` to `path`, whole or not at all."""
    index: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "system": describe(ratings.system),
        "uncalibrated": ratings.system._learned(),
        "as_of": ratings._as_of,
    }
    with replacing(path) as file, ZipFile(file, "w") as archive:
        index["state"] = _write_state(archive, "state", ratings._state)
        if ratings._logs:
            index["start"] = _write_state(archive, "start", ratings._start)
            index["log"] = _write_log(archive, ratings.log)
        archive.writestr(ZipInfo(_INDEX), json.dumps(index, indent=1))


def load(path: PathLike) -> Ratings:
    """The ratings that `save` wrote. Nothing in the file is ever run as code."""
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


def _foreign() -> PlacingsError:
    return PlacingsError(
        "this is not a ratings file. `placings.load` opens what `ratings.save` wrote; "
        "for results or a league file, use `placings.read`."
    )


def _read_ratings(archive: ZipFile) -> Ratings:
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
    system = _with_blanks(restore(index["system"]), index["uncalibrated"])
    state = _read_state(archive, "state", index["state"], system)
    if "log" not in index:
        return Ratings(system, state, state, (), index["as_of"])
    start = _read_state(archive, "start", index["start"], system)
    return Ratings(system, state, start, (_read_log(archive, index["log"]),), index["as_of"])


def _with_blanks(system: System, names: list[str]) -> System:
    """Leave settings uncalibrated again, where the value that stands in is still the same."""
    usual = {name: setting.usual for name, setting in system._settings().items()}
    blanks = [name for name in names if getattr(system, name) == usual[name]]
    blanked = replace(system, **dict.fromkeys(blanks))
    vars(blanked)["_given"] = vars(system)["_given"]
    return blanked


def _write_state(archive: ZipFile, folder: str, state: State) -> dict[str, list[str]]:
    _write_table(archive, f"{folder}/players", state.players)
    parts = {"pool": _by_field(state.pool), "now": _by_field(state.now), "extra": state.extra}
    for part, arrays in parts.items():
        for name, values in arrays.items():
            _write_array(archive, f"{folder}/{part}/{name}", values)
    return {part: list(arrays) for part, arrays in parts.items()}


def _read_state(
    archive: ZipFile, folder: str, parts: dict[str, list[str]], system: System
) -> State:
    def records(part: str, like: Records, length: int) -> Records:
        if odd := sorted(set(parts[part]) ^ set(like.dtype.names)):
            raise PlacingsError(
                f"it was saved by a version of {system.key} that keeps other fields "
                f"({', '.join(odd)}). Load it with that version, or fit the log again."
            )
        filled = np.zeros(length, like.dtype)
        for name in parts[part]:
            filled[name] = _read_array(archive, f"{folder}/{part}/{name}")
        return filled

    blank, players = system._start(), _read_table(archive, f"{folder}/players")
    extra = {name: _read_array(archive, f"{folder}/extra/{name}") for name in parts["extra"]}
    pool, now = records("pool", blank.pool, players.height), records("now", blank.now, 1)
    return State(players, pool, now, extra)


def _write_log(archive: ZipFile, log: MatchLog) -> dict[str, Any]:
    for name in _LOG_TABLES:
        _write_table(archive, f"log/{name}", getattr(log, name))
    for name in _LOG_ARRAYS:
        _write_array(archive, f"log/{name}", getattr(log, name))
    return {"notes": log.notes}


def _read_log(archive: ZipFile, about: dict[str, Any]) -> MatchLog:
    parts: dict[str, Any] = {name: _read_table(archive, f"log/{name}") for name in _LOG_TABLES}
    parts |= {name: _read_array(archive, f"log/{name}") for name in _LOG_ARRAYS}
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
