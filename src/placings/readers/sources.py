"""Open what a user names as a stream of bytes: a file, a pipe or standard input, packed or not."""

import io
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from placings.errors import PlacingsError, did_you_mean
from placings.progress import progress
from placings.readers import limits
from placings.readers.diagnostics import Diagnostics
from placings.readers.options import Options

# The bytes that are read at a time. A judgement: the cost of a call to Polars is small beside
# that of parsing them, and a few blocks take little memory.
BLOCK = 8 << 20
# The bytes by which a format is told. A judgement: they leave room for a long opening comment.
_HEAD = 1 << 16
# How far past a block its last line end is looked for. A judgement: few lines are longer.
_LINE_END_WITHIN = 1 << 16

_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
# The signature with which each kind of packed file begins, and the module that unpacks it.
_PACKERS = {
    rb"\x1f\x8b": "gzip",
    rb"BZh\d1AY&SY": "bz2",
    rb"\xfd7zXZ\x00": "lzma",
    rb"\x28\xb5\x2f\xfd": _ZSTD,
    rb"[P-_]\x2a\x4d\x18": _ZSTD,  # a skippable frame, with which the files of Lichess begin
}
_LONGEST_SIGNATURE = 10  # bytes, which is that of bzip2


class Source:
    """The unpacked bytes of one file, to be read once. `head` is their start."""

    def __init__(
        self,
        name: str,
        raw: BinaryIO,
        path: Path | None,
        stack: ExitStack,
        options: Options,
        diagnostics: Diagnostics,
    ) -> None:
        self.name = name
        self.options = options
        self.diagnostics = diagnostics
        self.path = path  # None unless the bytes can be read from there as they are
        self._raw = raw
        self.size = raw.seek(0, os.SEEK_END)  # in bytes, before any unpacking
        self._advance = stack.enter_context(progress("Reading", self.size))
        self._unpacked = raw
        packer = _packer_of(raw)
        if packer:
            self._unpacked = stack.enter_context(import_module(packer).open(raw))
            self.path = None
        self.head = self._read(_HEAD)
        self._unpacked.seek(0)

    @cached_property
    def start(self) -> str:
        """The head as text, decoded roughly but well enough to tell the format."""
        text = self.head.replace(b"\0", b"").decode(errors="ignore").lstrip("\ufeff")
        return re.sub(r"\A```\w*", "", text).lstrip()

    def blocks(self) -> Iterator[bytes]:
        """Yield all the bytes, about `BLOCK` at a time."""
        unpacked_size = 0
        reported = 0
        while block := self._read(self._next_size()):
            unpacked_size += len(block)
            limits.check_unpacked(self.name, self.size, unpacked_size)
            self._advance(self._raw.tell() - reported)
            reported = self._raw.tell()
            yield block

    def whole(self, blocks: Iterator[bytes] | None = None) -> bytes:
        """Return all the bytes, or all of `blocks`, which are made from them."""
        limits.check_document(self.name, self.size)
        data = io.BytesIO()
        for block in blocks or self.blocks():
            data.write(block)
            limits.check_document(self.name, data.tell())
        return data.getvalue()

    def _next_size(self) -> int:
        """Return the size of the next block.

        A file that is not packed is read up to a line end, which saves copying the block later.
        """
        if self._unpacked is not self._raw:
            return BLOCK
        start = self._raw.tell()
        self._raw.seek(start + BLOCK)
        rest_of_line = self._raw.readline(_LINE_END_WITHIN)
        self._raw.seek(start)
        return min(BLOCK + len(rest_of_line), self.size - start)

    def _read(self, size: int) -> bytes:
        try:
            return self._unpacked.read(size)
        except Exception as error:  # each packer has errors of its own
            if self._unpacked is self._raw or isinstance(error, MemoryError):
                raise
            raise PlacingsError(
                f"{self.name}: is compressed, but damaged or cut short ({error}). "
                "Copy or pack it again."
            ) from error


def _packer_of(file: BinaryIO) -> str | None:
    """Return the module that unpacks `file`, if it is packed. The file is left at its start."""
    file.seek(0)
    start = file.read(_LONGEST_SIGNATURE)
    file.seek(0)
    for signature, module in _PACKERS.items():
        if re.match(signature, start):
            return module
    return None


class Pipe(NamedTuple):
    """A copy of input that cannot be rewound. It is on disk, since it may be larger than memory."""

    name: str
    copy: BinaryIO


@contextmanager
def opened(source: str | Pipe, options: Options, diagnostics: Diagnostics) -> Iterator[Source]:
    """Open a path, `-` for standard input, or a pipe's copy."""
    with ExitStack() as stack:
        if isinstance(source, str):
            source = rewindable(source, stack)
        if isinstance(source, Pipe):
            yield Source(source.name, source.copy, None, stack, options, diagnostics)
            return
        with _file_errors_explained(source):
            file = stack.enter_context(Path(source).open("rb"))
            yield Source(source, file, Path(source), stack, options, diagnostics)


def rewindable(source: str, stack: ExitStack) -> str | Pipe:
    """Return a file's path as it is, and for anything else a copy that lasts as long as `stack`."""
    if source != "-" and os.path.isfile(source):  # noqa: PTH113
        return source
    if source == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise PlacingsError("Nothing is piped to standard input. Name a file in place of -.")
    name = "standard input" if source == "-" else source
    copy: Any = stack.enter_context(tempfile.SpooledTemporaryFile(BLOCK))  # noqa: SIM115
    with _file_errors_explained(name):
        if "\0" in source:  # `open` would raise a ValueError
            raise FileNotFoundError(source)
        if source != "-":
            with Path(source).open("rb") as pipe:
                shutil.copyfileobj(pipe, copy)
        elif hasattr(sys.stdin, "buffer"):
            shutil.copyfileobj(sys.stdin.buffer, copy)
        else:  # a program has put a stream of text in the place of standard input
            copy.write(sys.stdin.read().encode())
    return Pipe(name, copy)


@contextmanager
def _file_errors_explained(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        folder = Path(name).parent
        near = [path.name for path in folder.glob("*")] if folder.is_dir() else []
        raise PlacingsError(
            f"{name}: there is no such file. Check the path.{did_you_mean(Path(name).name, near)}"
        ) from None
    except OSError as error:
        raise PlacingsError(
            f"{name}: cannot be read ({error.strerror or error}). Check the path and its rights."
        ) from error
