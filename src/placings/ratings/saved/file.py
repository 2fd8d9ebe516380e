"""Save ratings and load them, and word what can be wrong with the file."""

import io
import json
import zlib
from dataclasses import astuple
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import polars as pl

from placings.engine import Engine, engine_of
from placings.engine.settings import declared, unlearned, values_of, with_values
from placings.engine.state import State
from placings.engine.stored import describe, restore
from placings.errors import PlacingsError, note
from placings.files import PathLike, replacing
from placings.ratings.saved import earlier_model, members, migration
from placings.ratings.snapshot import Snapshot

FORMAT = "placings ratings"
VERSION = 3
_INDEX = "ratings.json"
_ZIP = b"PK\x03\x04"  # how every ZIP archive begins
# What zipfile, NumPy and Polars raise between them when bytes are not what they should be.
_DAMAGE = (BadZipFile, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError)
_UNREADABLE = (*_DAMAGE, zlib.error, pl.exceptions.PolarsError)


def save(snapshot: Snapshot, path: PathLike) -> None:
    """Write `snapshot` to `path`, whole or not at all."""
    index: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "system": describe(snapshot.engine.system),
        "uncalibrated": unlearned(snapshot.engine.system),
        "as_of": snapshot.as_of,
        "timezone": snapshot.timezone,
        "tiers": snapshot.tiers and astuple(snapshot.tiers),
        "rules": dict(snapshot.rules),
        "carried": snapshot.carried is not None,
    }
    with replacing(path) as file, ZipFile(file, "w") as archive:
        index["state"] = members.write_state(archive, "state", snapshot.state)
        if snapshot.carried is not None:
            members.write_table(archive, "carried", snapshot.carried)
        if snapshot.logs:
            index["start"] = members.write_state(archive, "start", snapshot.start)
            index["log"] = members.write_log(archive, snapshot.log)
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
        try:
            if file.read(len(_ZIP)) != _ZIP:
                raise _foreign()
            with ZipFile(file) as archive:
                return _read_ratings(archive)
        except PlacingsError as error:
            raise PlacingsError(f"{path}: {error}") from None
        except _UNREADABLE as error:
            raise PlacingsError(
                f"{path}: this ratings file is damaged ({error}). "
                "Load an earlier copy, or fit the log again."
            ) from error


def state_to_bytes(state: State) -> bytes:
    """A state alone, as a ratings file holds it."""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        names = members.write_state(archive, "state", state)
        archive.writestr(ZipInfo(_INDEX), json.dumps(names))
    return buffer.getvalue()


def state_from_bytes(content: bytes, engine: Engine) -> State | None:
    """What `state_to_bytes` was given; None if it is damaged."""
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            names = json.loads(archive.read(_INDEX))
            return members.state_of(members.read_state(archive, "state", names), engine)
    except _UNREADABLE:
        return None


def _read_ratings(archive: ZipFile) -> Snapshot:
    index = migration.migrated_index(_read_index(archive))
    earlier = earlier_model.is_earlier(index["system"])
    if earlier:
        now = members.read_state(archive, "state", {"now": index["state"]["now"]}).parts["now"]
        index = earlier_model.todays_index(index, now)
    engine = engine_of(_with_blanks(restore(index["system"]), index["uncalibrated"]))

    def state_in(folder: str) -> State:
        stored = members.read_state(archive, folder, index[folder])
        stored = migration.migrated_state(stored, index["version"], engine)
        if earlier:
            stored = earlier_model.with_todays_fields(stored, engine)
        return members.state_of(stored, engine)

    state, has_log = state_in("state"), "log" in index
    snapshot = Snapshot(
        engine,
        state,
        start=state_in("start") if has_log else state,
        logs=(members.read_log(archive, index["log"]),) if has_log else (),
        as_of=index["as_of"],
        timezone=index["timezone"],
        tiers=members.tiers_of(index["tiers"]),
        rules=index["rules"],
        carried=members.read_table(archive, "carried") if index["carried"] else None,
    )
    if earlier:
        snapshot = earlier_model.going_on(snapshot)
    if earlier and has_log:
        note(
            f"These ratings are as they were saved, but {engine.system.key}'s model has been "
            "corrected since. Whatever goes through their matches again, as `explain` does, "
            "gives somewhat other figures. For one consistent list, fit `ratings.log` anew."
        )
    return migration.migrated_snapshot(snapshot, index["version"])


def _read_index(archive: ZipFile) -> dict[str, Any]:
    names = archive.namelist()
    if _INDEX not in names and "state/players.parquet" not in names:  # with one, it is damaged
        raise _foreign()
    index = json.loads(archive.read(_INDEX))
    if not isinstance(index, dict) or index.get("format") != FORMAT:
        raise _foreign()
    if index["version"] > VERSION:
        raise PlacingsError(
            f"this ratings file has format version {index['version']}, and this placings reads "
            f"up to version {VERSION}. Upgrade placings to load it."
        )
    return index


def _foreign() -> PlacingsError:
    return PlacingsError(
        "this is not a ratings file. `placings.load` opens what `ratings.save` wrote; "
        "for results or a league file, use `placings.read`."
    )


def _with_blanks(system: Any, names: list[str]) -> Any:
    """Leave settings uncalibrated again, where the value that stands in is still the same."""
    blanks = [name for name in names if values_of(system)[name] == declared(system)[name].default]
    return with_values(system, dict.fromkeys(blanks))
