"""From what a user names to streams of bytes: folders, standard input and compression."""

import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from placings.errors import PlacingsError, count, did_you_mean
from placings.readers import limits
from placings.readers.findings import Findings, some

BLOCK = 16 << 20  # bytes read at a time
_HEAD = 1 << 16
_PACKERS = {rb"\x1f\x8b": "gzip", rb"BZh\d1AY&SY": "bz2", rb"\xfd7zXZ\x00": "lzma"}
_ENDINGS = r"\.(csv|tsv|xls[xmb]?|ods|parquet|pq|json|jsonl|ndjson|pgn|xml|rif)(\.(gz|bz2|xz))?$"


class Stream:
    """The unpacked bytes of one file, to be read once. `head` is their start."""

    def __init__(self, name: str, file: BinaryIO, packed: int | None, path: Path | None) -> None:
        self.name = name
        self.path = path  # only if the bytes can be read from there as they are
        self._file, self._packed = file, packed
        self.head = file.read(_HEAD)

    def blocks(self) -> Iterator[bytes]:
        block, size = self.head + self._file.read(BLOCK - _HEAD), 0
        while block:
            size += len(block)
            if self._packed is not None:
                limits.check_unpacked(self.name, self._packed, size)
            yield block
            block = self._file.read(BLOCK)

    def whole(self) -> bytes:
        if self.path:
            limits.check_document(self.name, self.path.stat().st_size)
        data = io.BytesIO()
        for block in self.blocks():
            data.write(block)
            limits.check_document(self.name, data.tell())
        return data.getvalue()


@contextmanager
def opened(source: str) -> Iterator[Stream]:
    """A path, or `-` for standard input."""
    name = "standard input" if source == "-" else source
    faults: tuple[type[Exception], ...] = (EOFError, zlib.error)
    try:
        with ExitStack() as stack:
            file, path = _open(source, stack)
            size = file.seek(0, os.SEEK_END)
            file.seek(0)
            magic = file.read(10)
            file.seek(0)
            for pattern, packer in _PACKERS.items():
                if re.match(pattern, magic):
                    module = import_module(packer)
                    faults += (getattr(module, "LZMAError", OSError),)
                    yield Stream(name, stack.enter_context(module.open(file)), size, None)
                    return
            yield Stream(name, file, None, path)
    except faults as error:
        raise PlacingsError(
            f"{name}: is compressed, but damaged or cut short ({error}). Copy or pack it again."
        ) from error
    except FileNotFoundError:
        folder = Path(source).parent
        near = [path.name for path in folder.glob("*")] if folder.is_dir() else []
        raise PlacingsError(
            f"{name}: there is no such file. Check the path.{did_you_mean(Path(source).name, near)}"
        ) from None
    except OSError as error:
        raise PlacingsError(
            f"{name}: cannot be read ({error.strerror or error}). Check the path and its rights."
        ) from error


def _open(source: str, stack: ExitStack) -> tuple[BinaryIO, Path | None]:
    if "\0" in source:
        raise FileNotFoundError(source)
    if source == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise PlacingsError("Nothing is piped to standard input. Name a file in place of -.")
        if not hasattr(sys.stdin, "buffer"):
            return io.BytesIO(sys.stdin.read().encode()), None
        pipe = sys.stdin.buffer
    else:
        pipe = stack.enter_context(Path(source).expanduser().open("rb"))
        if os.path.isfile(pipe.fileno()):  # noqa: PTH113
            return pipe, Path(source).expanduser()
    # A pipe cannot be rewound, and may be larger than memory.
    import shutil
    import tempfile

    copy = stack.enter_context(tempfile.SpooledTemporaryFile(BLOCK))  # noqa: SIM115
    shutil.copyfileobj(pipe, copy)
    return copy, None  # type: ignore[return-value]


def files_of(source: str, findings: Findings) -> list[str]:
    """A file as it is; for a folder, the result files at any depth, `week2` before `week10`."""
    if source in ("", "-") or not os.path.isdir(folder := os.path.expanduser(source)):  # noqa: PTH111, PTH112
        return [source]
    visible = [
        path
        for path in Path(folder).rglob("*")
        if path.is_file()
        and not any(p.startswith((".", "~$", "__MACOSX")) for p in path.relative_to(folder).parts)
    ]
    names = sorted(map(str, visible), key=_natural)
    known = [name for name in names if re.search(_ENDINGS, name, re.IGNORECASE)]
    if not known:
        raise PlacingsError(
            f"{source}: the folder holds no CSV, Excel, Parquet, JSON, PGN or XML file. "
            "Name the files themselves if their endings are others."
        )
    if others := sorted(set(names) - set(known)):
        findings.note(f"Left out {count(len(others), 'file')} of other kinds: {some(others)}.")
    return known


def _natural(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


def stem(name: str) -> str:
    """`week 1` for `results/week 1.csv.gz`."""
    return re.sub(_ENDINGS, "", Path(name).name, flags=re.IGNORECASE)
