"""Text in any usual encoding and with any line ends, as UTF-8 with line feeds."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from placings.errors import PlacingsError, quoted
from placings.readers import limits
from placings.readers.options import Options
from placings.readers.sources import Source

# The encodings that need no --encoding. A list of names is too little text to tell more apart.
_DETECTED = ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Programs declare the first of each pair, and write the second, which is a superset of it.
_SUPERSETS = {"gb2312": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
# Programs declare Unicode or Latin-1 by default, whatever they write.
_DEFAULT_CLAIM = r"(?i)utf|ucs|(iso.?8859.?|latin.?)1$"
_LONGEST_CHARACTER = 4  # bytes, in UTF-8, UTF-16 and UTF-32 alike
_END_OF_FILE = b"\x1a"  # Ctrl-Z, with which DOS programs end a file
_FENCE_WITHIN = 99  # characters. A judgement: only blank lines stand before a Markdown fence


def lines(source: Source, longest: int = limits.LINE) -> Iterator[bytes]:
    """Yield the text in blocks of whole lines. `longest` is the limit on a line, in bytes."""
    return _lines(source, source.options.encoding, longest)


def whole_text(source: Source, declared: str | None = None, part: bytes | None = None) -> str:
    """Return all the text of a file, or of a `part` of it, which may declare its encoding."""
    encoding = source.options.encoding or _trusted(declared, source.name)
    text = source.whole(_lines(source, encoding, limits.DOCUMENT, part)).decode()
    # Text copied from a chat or a README often comes with its Markdown fence.
    if "```" in text[:_FENCE_WITHIN]:
        return re.sub(r"\A\s*```\w*|```\s*\Z", "", text)
    return text


def _lines(
    source: Source, encoding: str | None, longest: int, part: bytes | None = None
) -> Iterator[bytes]:
    blocks = source.blocks() if part is None else iter([part])
    blocks = _recoded(blocks, encoding, source.name) if encoding else _detected(blocks, source)
    for block in _cut_at_line_ends(blocks, source.name, longest):
        if b"\0" in block:
            raise _not_text(source.name)
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        yield block


def _trusted(declared: str | None, name: str) -> str | None:
    """Return the encoding of a file that has `declared` one, or None if it is to be detected."""
    if not declared or re.match(_DEFAULT_CLAIM, declared):
        return None
    try:
        Options(encoding=declared)  # refuses all that --encoding refuses
    except PlacingsError:
        raise PlacingsError(
            f"{name}: declares the unknown encoding {quoted(declared)}. "
            "Name the right one with --encoding."
        ) from None
    encoding = codecs.lookup(declared).name
    return _SUPERSETS.get(encoding, encoding)


def long_line(name: str, longest: int = limits.LINE) -> PlacingsError:
    return PlacingsError(
        f"{name}: has a line past the limit of {longest >> 20:,} MB. Put each row on its own line."
    )


def _detected(blocks: Iterator[bytes], source: Source) -> Iterator[bytes]:
    """Yield the blocks in UTF-8, from the encoding that they show."""
    for block in blocks:
        if _is_plain_ascii(block):
            yield block  # plain ASCII is UTF-8 already, whatever comes after it
        else:
            # The block may end in the middle of a character, which the next block completes.
            following = next(blocks, b"")
            encoding = _detect(block + following[:_LONGEST_CHARACTER], source)
            yield from _recoded(chain([block, following], blocks), encoding, source.name)


def _is_plain_ascii(block: bytes) -> bool:
    """Return whether all bytes are from 1 to 127, three times as fast as `bytes` could."""
    return bool(np.frombuffer(block, np.int8).min(initial=1) > 0)


def _detect(data: bytes, source: Source) -> str:
    # charset-normalizer will not do: it takes some UTF-8 and Windows-1252 for UTF-16 with no mark.
    from chardet import detect

    # By default chardet looks at the first 200 kB, which may all be plain ASCII.
    found = detect(data, max_bytes=len(data), include_encodings=_DETECTED, compat_names=False)
    encoding = found["encoding"]
    if encoding is None:
        raise _not_text(source.name)
    if encoding == "cp1252":
        source.diagnostics.note(
            f"{source.name} is not UTF-8, and was read as Windows-1252. "
            "If names look wrong, name its encoding with --encoding."
        )
    return encoding


def _recoded(blocks: Iterable[bytes], encoding: str, name: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(blocks, encoding):
            yield text.encode()
    except UnicodeError as error:
        raise PlacingsError(
            f"{name}: is not text in {encoding} throughout ({error}). "
            "Save it again as UTF-8, or name its encoding with --encoding."
        ) from None


def _cut_at_line_ends(blocks: Iterator[bytes], name: str, longest: int) -> Iterator[bytes]:
    """Move each cut between blocks back to the end of a line."""
    open_line: list[bytes] = []  # the pieces of a line whose end has not come yet
    block = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    for following in blocks:
        cut = block.rfind(b"\n") + 1
        if cut == 0:
            # A carriage return in the last byte is passed over: it may be half of a line end.
            cut = block.rfind(b"\r", 0, -1) + 1
        if cut > 0:
            yield b"".join([*open_line, block[:cut]])
            open_line = []
        if cut < len(block):
            open_line.append(block[cut:])
        if sum(map(len, open_line)) > longest:
            raise long_line(name, longest)
        block = following
    yield b"".join([*open_line, block.rstrip(_END_OF_FILE)])


def _not_text(name: str) -> PlacingsError:
    return PlacingsError(
        f"{name}: is not text, nor any other format that can be read. Save the results as CSV, "
        "xlsx, Parquet or JSON. If it is text, name its encoding with --encoding."
    )
