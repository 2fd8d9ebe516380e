"""Refuse by name the formats that results often come in, and that cannot be read."""

import re

from placings.errors import PlacingsError
from placings.readers.raw_table import RawTable
from placings.readers.sources import Source

ENDINGS = ()
_TABLE = "Copy its table into a spreadsheet, and save that"
_UNPACK = "Unpack it, and name the files"
# Each format has what it is called and what to do, under its signature or its files' endings.
_BY_START = {
    rb"%PDF-": ("a PDF document", _TABLE),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP": (
        "a picture, not text",
        "Type it into a sheet",
    ),
    rb"(?i)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|table)\b": (
        "a web page, not a RIF database",
        _TABLE,
    ),
    rb"\{\\rtf|PK\x03\x04.*?word/document": ("a word processor's document", _TABLE),
    rb"PK\x03\x04.*?Index/[\w/-]+\.iwa": ("an Apple Numbers file", "Export it as xlsx or CSV"),
    rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar|\x04\x22\x4d\x18": ("an archive", _UNPACK),
    rb"ARROW1|FEA1\0": ("an Arrow or Feather file", "Save it as Parquet"),
    rb"\x89HDF": ("an HDF5 file", "Save its table as Parquet"),
    rb"version https://git-lfs": ("a Git LFS pointer, not the data", "Fetch it with git lfs pull"),
}
_BY_ENDING = {
    "cbh|cbv|cbg|2cbh|si[45]": ("a chess database", "Export its games as PGN"),
    "tu[nmrt]x": ("a Swiss-Manager file", "Export it as TRF"),
    "blw": ("a Sailwave file", "Export the series summary as CSV"),
    "gib|ngf|ugf|ugi": ("a Go record that is not SGF", "Convert it to SGF"),
}


def _known(source: Source) -> list[tuple[str, str]]:
    """Return the kind and the cure of each format that the file could have."""
    found = []
    for signature, kind_and_cure in _BY_START.items():
        if re.match(signature, source.head, re.DOTALL):
            found.append(kind_and_cure)
    for endings, kind_and_cure in _BY_ENDING.items():
        if re.search(rf"(?i)\.({endings})$", source.name):
            found.append(kind_and_cure)
    return found


def recognises(source: Source) -> bool:
    return bool(_known(source))


def read(source: Source) -> list[RawTable]:
    kind, cure = _known(source)[0]
    raise PlacingsError(f"{source.name}: is {kind}. That format cannot be read. {cure}.")
