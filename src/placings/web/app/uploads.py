"""Sheets that have been uploaded, and wait for the keeper's word."""

import re
import secrets
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from placings.league.sheets.wishes import Wishes

_KEPT = 4  # the last uploads, so that the keeper may have a few tabs open
_LONGEST_NAME = 50  # characters at the end of a file's name, which any file system takes


@dataclass
class Upload:
    key: str
    file: Path
    # Each way to read it that a page has shown or offered. A form names one by its number.
    readings: list[Wishes] = field(default_factory=lambda: [Wishes(is_served=True)])

    def number_of(self, wishes: Wishes) -> int:
        if wishes not in self.readings:
            self.readings.append(wishes)
        return self.readings.index(wishes)

    def without_folder(self, message: str) -> str:
        return message.replace(str(self.file), self.file.name)


class Uploads:
    def __init__(self) -> None:
        self._waiting: dict[str, Upload] = {}

    def add(self, name: str, content: BinaryIO) -> Upload:
        if len(self._waiting) >= _KEPT:
            self.remove(next(iter(self._waiting)))
        name = re.sub(r"[^\w.() -]", "_", name)[-_LONGEST_NAME:].strip(". ") or "sheet"
        upload = Upload(secrets.token_hex(8), Path(tempfile.mkdtemp(prefix="placings-"), name))
        self._waiting[upload.key] = upload
        with upload.file.open("wb") as file:
            shutil.copyfileobj(content, file)
        return upload

    def get(self, key: str) -> Upload | None:
        return self._waiting.get(key)

    def remove(self, key: str) -> None:
        if upload := self._waiting.pop(key, None):
            shutil.rmtree(upload.file.parent, ignore_errors=True)

    def clear(self) -> None:
        for key in list(self._waiting):
            self.remove(key)

    close = clear
