"""From what a user names to streams of bytes: folders, standard input and compression."""

import io
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from placings.errors import PlacingsError, count, did_you_mean
from placings.progress import progress
from placings.readers import limits
from placings.readers.findings import Findings, some

BLOCK = 8 << 20  # bytes read at a time
_HEAD = 1 << 16
_PACKERS = {rb"\x1f\x8b": "gzip", rb"BZh\d1AY&SY": "bz2", rb"\xfd7zXZ\x00": "lzma"}
_ENDINGS = r"\.(csv|tsv|xls[xmb]?|ods|parquet|pq|json|jsonl|ndjson|pgn|xml|rif)(\.(gz|bz2|xz))?$"


class Stream:
    """The unpacked bytes of one file, to be read once. `head` is their start."""

    def __init__(self, name: str, raw: BinaryIO, path: Path | None, stack: ExitStack) -> None:
        self.name = name
        self.path = path  # only if the bytes can be read from there as they are
        self._raw, self._size = raw, raw.seek(0, os.SEEK_END)
        self._advance = stack.enter_context(progress("Reading", self._size))
        raw.seek(0)
        magic = raw.read(10)
        raw.seek(0)
        self._file = raw
        for pattern, packer in _PACKERS.items():
            if re.match(pattern, magic):
                self._file, self.path = stack.enter_context(import_module(packer).open(raw)), None
        self.head = self._read(_HEAD)
        self._file.seek(0)

    def blocks(self) -> Iterator[bytes]:
        size = done = 0
        while block := self._read(self._next_size()):
            size += len(block)
            limits.check_unpacked(self.name, self._size, size)
            self._advance(self._raw.tell() - done)
            done = self._raw.tell()
            yield block

    def _next_size(self) -> int:
        """Up to a line end where that is cheap to find, which saves copying the block later."""
        start = self._raw.tell()
        if self._file is not self._raw:
            return BLOCK
        if start + BLOCK >= self._size:
            return -1
        self._raw.seek(start + BLOCK)
        tail = self._raw.readline(_HEAD)
        self._raw.seek(start)
        return BLOCK + len(tail)

    def _read(self, size: int) -> bytes:
        try:
            return self._file.read(size)
        except Exception as error:  # each packer has errors of its own
            if self._file is self._raw or isinstance(error, MemoryError):
                raise
            raise PlacingsError(
                f"{self.name}: is compressed, but damaged or cut short ({error}). "
                "Copy or pack it again."
            ) from error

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
    try:
        with ExitStack() as stack:
            yield Stream(name, *_open(source, stack), stack)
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
        pipe = stack.enter_context(Path(source).open("rb"))  # noqa: SIM115
        if Path(source).is_file():
            return pipe, Path(source)
    # A pipe cannot be rewound, and may be larger than memory.
    copy = stack.enter_context(tempfile.SpooledTemporaryFile(BLOCK))  # noqa: SIM115
    shutil.copyfileobj(pipe, copy)
    return copy, None  # type: ignore[return-value]


def files_of(source: str, findings: Findings) -> list[str]:
    """A file as it is; for a folder, the result files at any depth, `week2` before `week10`."""
    if source != "-":
        source = os.path.expanduser(source)  # noqa: PTH111
    if source == "-" or not os.path.isdir(source):  # noqa: PTH112
        return [source]
    visible = [
        path
        for path in Path(source).rglob("*")
        if path.is_file()
        and not any(p.startswith((".", "~$", "__MACOSX")) for p in path.relative_to(source).parts)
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
