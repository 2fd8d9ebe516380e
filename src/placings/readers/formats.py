"""Tell a file's format from its first bytes. Each reader is imported when it is needed."""

import re

from placings.files import SQLITE
from placings.readers.decoding import opening
from placings.readers.findings import Findings
from placings.readers.options import Options
from placings.readers.sheet import Sheet
from placings.readers.sources import Stream


def is_league(stream: Stream) -> bool:
    return stream.head.startswith(SQLITE)


def sheets_of(stream: Stream, options: Options, findings: Findings) -> list[Sheet]:
    """The tables of a file, to be loaded while it is open."""
    if stream.head.startswith(b"PAR1"):
        from placings.readers.frames import read_parquet

        return [read_parquet(stream)]
    if stream.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from placings.readers.workbook import read_workbook

        return read_workbook(stream, options, findings)
    start = re.sub(r"\A```\w*", "", opening(stream)).lstrip()
    if re.match(r'\{\s*["}]|\[\s*[\[{\]"\d]', start) or _ends(stream, "json|jsonl|ndjson", start):
        from placings.readers.records import read_records

        return [read_records(stream, options, findings)]
    if re.search(r'(?m)(^|\r)\s*\[(Event|White|Black|Result)\s+"', start[:4096]):
        from placings.readers.pgn import read_pgn

        return [read_pgn(stream, options, findings)]
    if re.match(r"<[?!]|<\w+[^<>]*>\s*<", start):
        from placings.readers.rif import read_rif

        return [read_rif(stream, options, findings)]
    from placings.readers.delimited import read_delimited

    return [read_delimited(stream, options, findings)]


def _ends(stream: Stream, endings: str, start: str) -> bool:
    """Whether text that is too broken to tell by its start is named as this format."""
    named = re.search(rf"\.({endings})$", stream.name, re.IGNORECASE)
    return bool(named and start.startswith(("{", "[", "/")))
