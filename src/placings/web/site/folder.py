"""Replace a site with a new one, and touch nothing that the last build did not write."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from placings.errors import PlacingsError
from placings.files import PathLike, replacing

MANIFEST = ".placings-site"  # the files of the last build, one a line
_DRAFT = ".placings-draft-"
_DELETERS = 8
Write = Callable[[str, str | bytes], None]


@contextmanager
def publishing(out: PathLike) -> Iterator[Write]:
    """Yield a function that takes a file's path and content. Nothing shows until all are written.

    The folder itself stays, as do files that were put there by hand, such as .git or CNAME.
    """
    folder, written, made = Path(out), set[str](), set[str]()

    def write(name: str, content: str | bytes) -> None:
        parent = name.rpartition("/")[0]
        if parent and parent not in made:
            (draft / parent).mkdir()
            made.add(parent)
        (draft / name).write_bytes(content.encode() if isinstance(content, str) else content)
        written.add(name)

    try:
        old, fresh = _last_build(folder), not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        for abandoned in folder.glob(f"{_DRAFT}*"):
            _discard(abandoned)
        draft = Path(tempfile.mkdtemp(prefix=_DRAFT, dir=folder))
        try:
            yield write
            _check_room(folder, old, written)
            # On its own thread, so that Ctrl-C cannot stop it half way.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(_swap, draft, folder, old, written).result()
        finally:
            _discard(draft)
            if fresh and not any(folder.iterdir()):
                folder.rmdir()
    except OSError as error:
        raise PlacingsError(
            f"{out}: the site cannot be written ({error.strerror or error}). "
            "Name a folder that can be written to and has room."
        ) from error


def _last_build(folder: Path) -> set[str]:
    """The files in `folder` that the last build wrote. Refuses a folder that is something else."""
    if not folder.exists():
        return set()
    if not folder.is_dir():
        raise PlacingsError(f"{folder} is a file. Name a new or empty folder for the site.")
    if not (folder / MANIFEST).is_file():
        if found := sorted(path.name for path in folder.iterdir() if path.name[0] != "."):
            raise PlacingsError(
                f"{folder} holds {found[0]!r} and is not a site that placings made, "
                "so it was left as it is. Name a new or empty folder."
            )
        return set()
    listed = set((folder / MANIFEST).read_text("utf-8", "replace").splitlines())
    # Only what is really in the folder counts, so an edited list cannot reach outside it.
    present = set()
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink() and path.name[0] != ".":
            present |= {
                f"{path.name}/{entry.name}" for entry in os.scandir(path) if entry.is_file()
            }
        elif path.is_file():
            present.add(path.name)
    return listed & present


def _check_room(folder: Path, old: set[str], new: set[str]) -> None:
    """Refuse to write over, or through, anything that was put there by hand."""
    parents = [folder / name for name in _folders(new)]
    taken = [path for path in parents if path.is_symlink() or path.is_file()]
    taken += [folder / name for name in new - old if os.path.lexists(f"{folder}/{name}")]
    if taken:
        raise PlacingsError(
            f"{min(taken)} was not made by placings, and the site needs that name. "
            "Move it away and build again. The old site is unchanged."
        )


def _swap(draft: Path, folder: Path, old: set[str], new: set[str]) -> None:
    # Listing both builds first lets the next one clear up if this one is killed.
    _list(folder, old | new)
    for name in _folders(old | new):
        place = folder / name
        inside = {f"{name}/{entry.name}" for entry in place.iterdir()} if place.exists() else set()
        if inside <= old:
            if place.exists():
                place.rename(draft / f"{name}.old")
            if name in _folders(new):
                (draft / name).rename(place)
            continue
        # Somebody keeps a file of their own here, so the folder stays.
        for file in inside & old:
            (folder / file).unlink()
        for path in draft.glob(f"{name}/*"):
            path.rename(place / path.name)
    for name in old | new:
        if "/" not in name and name in new:
            (draft / name).replace(folder / name)
        elif "/" not in name:
            (folder / name).unlink()
    _list(folder, new)


def _discard(draft: Path) -> None:
    if draft.is_symlink():
        return
    files = [f"{parent}/{name}" for parent, _, names in os.walk(draft) for name in names]
    # Some disks wait on every deletion, and many threads can wait at once.
    with ThreadPoolExecutor(_DELETERS) as threads:
        for file in files:
            threads.submit(os.unlink, file)
    shutil.rmtree(draft, ignore_errors=True)


def _folders(names: set[str]) -> set[str]:
    return {name.partition("/")[0] for name in names if "/" in name}


def _list(folder: Path, names: set[str]) -> None:
    with replacing(folder / MANIFEST) as file:
        file.write("".join(f"{name}\n" for name in sorted(names)).encode())
