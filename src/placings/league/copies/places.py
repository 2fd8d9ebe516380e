"""The files that a backup or a restore names, and the draft that takes the place of one."""

import errno
import glob
import os
import stat
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from placings.addresses import DatabaseUrl
from placings.errors import PlacingsError
from placings.files import PathLike
from placings.league.database import StorageError
from placings.league.database.sqlite.connection import connect
from placings.league.database.sqlite.dialect import FileDatabase
from placings.league.database.sqlite.errors import SIDE_FILES, is_busy, side_file
from placings.league.database.sqlite.header import read_header

_OWNER = stat.S_IRUSR | stat.S_IWUSR
_GROUP = stat.S_IRGRP | stat.S_IWGRP
_OTHERS = stat.S_IROTH | stat.S_IWOTH


class InUseError(StorageError):
    """A service or a command has the file open."""


def check_names(league: Path | DatabaseUrl, copy: Path | DatabaseUrl) -> None:
    """Refuse two names that cannot be those of a league and its copy."""
    files = [path for path in (league, copy) if isinstance(path, Path)]
    for path in files:
        if Path(path).resolve().name.casefold().endswith(SIDE_FILES):
            raise PlacingsError(
                f"{path}: a name that ends so is that of a file which SQLite keeps beside a "
                "league. Nothing was changed. Give another name."
            )
        if Path(path).exists() and not Path(path).is_file():
            raise PlacingsError(
                f"{path} is {'a folder' if Path(path).is_dir() else 'not a plain file'}. "
                "Nothing was changed. Name the file itself."
            )
    if len(files) == 2 and all(map(Path.exists, files)) and files[0].samefile(files[1]):
        raise PlacingsError(
            f"{copy} is the league {league} itself. Nothing was changed. Name two different files."
        )


def is_unused_backup(path: PathLike | DatabaseUrl) -> bool:
    """A backup is written in one go, and a league that has had any change is not."""
    return not isinstance(path, DatabaseUrl) and read_header(path).writes == 1


def connect_alone(path: PathLike) -> FileDatabase:
    """Nobody else can read or write the file until this connection is closed."""
    if not os.access(path, os.W_OK):  # SQLite would open it for reading, and shut nobody out
        raise PermissionError(errno.EACCES, "it is read-only")
    try:
        return connect(path, alone=True)
    except StorageError as error:
        if is_busy(error.__cause__):
            raise InUseError(
                f"{path} is in use, by a service or a command. Nothing was changed. Stop the "
                "service, or let the command finish, and try again."
            ) from error
        raise


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Turn the system's errors into one about `path`."""
    try:
        yield
    except OSError as error:
        raise cannot_write(path, error.strerror or str(error)) from error


def cannot_write(path: PathLike, cause: str) -> StorageError:
    return StorageError(
        f"{path}: cannot be written ({cause}). "
        "See that its folder exists and has room, and that you may write to both."
    )


@contextmanager
def draft_of(target: PathLike) -> Iterator[Path]:
    """An empty, private file beside `target`. It is removed unless it has been put in place."""
    real = Path(target).resolve()
    _remove_abandoned_drafts(real)
    draft = real.with_name(f".{real.name}.{uuid.uuid4().hex}.tmp")
    draft.touch(_OWNER, exist_ok=False)
    try:
        yield draft
    finally:
        _remove(draft)


def put_in_place(draft: Path, target: PathLike, like: list[PathLike]) -> None:
    """Rename the draft, durably. It gets the owner of the first file of `like` where that is
    allowed, and is open to nobody else whom one of those files shuts out.
    """
    models = [Path(path).stat() for path in like]
    with draft.open("r+b") as file:
        if sys.platform != "win32":  # where a file takes its permissions from its folder
            _copy_access(file.fileno(), models)
        _flush(file.fileno())
    real = Path(target).resolve()
    remove_side_files(real)
    draft.replace(real)
    with suppress(OSError):  # Windows cannot open a folder, and some drives cannot flush one
        folder = os.open(real.parent, os.O_RDONLY)
        try:
            _flush(folder)
        finally:
            os.close(folder)


def remove_side_files(path: PathLike) -> None:
    for ending in SIDE_FILES:
        side_file(path, ending).unlink(missing_ok=True)


def _remove(draft: Path) -> None:
    remove_side_files(draft)
    draft.unlink(missing_ok=True)


def _remove_abandoned_drafts(real: Path) -> None:
    """A killed backup leaves its draft, which is large and holds names."""
    any_id = "[0-9a-f]" * len(uuid.uuid4().hex)
    for draft in real.parent.glob(f".{glob.escape(real.name)}.{any_id}.tmp"):
        with suppress(OSError):
            if _is_abandoned(draft):
                _remove(draft)


def _is_abandoned(draft: Path) -> bool:
    try:
        connect_alone(draft).close()
    except StorageError as error:
        return not isinstance(error, InUseError)
    return True


def _copy_access(file: int, models: list[os.stat_result]) -> None:
    with suppress(OSError):  # anybody may choose among their own groups
        os.fchown(file, -1, models[0].st_gid)
    with suppress(OSError):  # but only root can give a file away
        os.fchown(file, models[0].st_uid, -1)
    group, shared = os.fstat(file).st_gid, _GROUP | _OTHERS
    for model in models:
        shared &= model.st_mode if model.st_gid == group else model.st_mode & _OTHERS
    with suppress(OSError):  # a memory stick or a share may have no permissions to set
        os.fchmod(file, _OWNER | shared)


def _flush(file: int) -> None:
    os.fsync(file)
    if sys.platform == "darwin":  # where that leaves the data in the drive's cache
        import fcntl

        with suppress(OSError):  # network drives do not have this
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)
