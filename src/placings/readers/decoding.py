"""Text in any usual encoding and with any line ends, as UTF-8 with line feeds."""

import codecs
import re
from collections.abc import Iterator

from placings.errors import PlacingsError
from placings.readers import limits
from placings.readers.findings import Findings
from placings.readers.sources import Stream

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Bytes that are not UTF-8 decode to lone surrogates; this reads each as Windows-1252 would.
_WESTERN = {0xDC00 + b: bytes([b]).decode("cp1252", "ignore") or chr(b) for b in range(128, 256)}


def _wide_encoding(head: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[:200:2].count(0), head[1:200:2].count(0)
    if max(even, odd) > max(len(head[:200]) / 5, 4 * min(even, odd)):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def opening(stream: Stream) -> str:
    """The start of the text, good enough to tell the format."""
    return stream.head.decode(_wide_encoding(stream.head) or "utf-8", "replace").lstrip("\ufeff")


def lines(
    stream: Stream, encoding: str | None, findings: Findings, longest: int = limits.LINE
) -> Iterator[bytes]:
    """Blocks of whole lines."""
    encoding = _wide_encoding(stream.head) or encoding
    blocks = _recoded(stream, encoding) if encoding else stream.blocks()
    rest = b""
    block = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    for following in blocks:
        # A carriage return at the very end may be half of a line end.
        cut = (block.rfind(b"\n") + 1) or (block.rfind(b"\r", 0, -1) + 1)
        if cut:
            yield _clean(rest + block[:cut], stream.name, findings)
        rest = block[cut:] if cut else rest + block
        if len(rest) > longest:
            raise long_line(stream.name, longest)
        block = following
    yield _clean(rest + block.rstrip(b"\x1a"), stream.name, findings)


def whole_text(stream: Stream, encoding: str | None, findings: Findings) -> str:
    parts, size = [], 0
    for block in lines(stream, encoding, findings, limits.DOCUMENT):
        size += len(block)
        limits.check_document(stream.name, size)
        parts.append(block.decode())
    # Text copied from a chat or a README often comes with its fence.
    text = "".join(parts).strip()
    return re.sub(r"\A```\w*|```\Z", "", text) if text.startswith("```") else "".join(parts)


def long_line(name: str, longest: int = limits.LINE) -> PlacingsError:
    return PlacingsError(
        f"{name}: has a line past the limit of {longest >> 20:,} MB. Put each row on its own line."
    )


def _recoded(stream: Stream, encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for block in stream.blocks():
            yield decoder.decode(block).encode()
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        raise PlacingsError(
            f"{stream.name}: is not valid {encoding} ({error}). "
            "Save it again as UTF-8, or name its encoding with --encoding."
        ) from None


def _clean(block: bytes, name: str, findings: Findings) -> bytes:
    if b"\0" in block:
        raise PlacingsError(
            f"{name}: is not text, nor any other format that can be read. "
            "Save the results as CSV, xlsx, Parquet or JSON."
        )
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not block.isascii():
        try:
            block.decode()
        except UnicodeDecodeError:
            findings.note(
                f"{name} is not UTF-8, and was read as Windows-1252. "
                "If names look wrong, name its encoding with --encoding."
            )
            return block.decode(errors="surrogateescape").translate(_WESTERN).encode()
    return block
