"""The check before every command's work: each output can be written, and replaces no input."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any, get_args, get_type_hints

from typer.core import TyperCommand

from placings.addresses import is_database_url
from placings.errors import PlacingsError, note
from placings.files import check_writable

# Any other option that takes a Path names an output, so one that is forgotten here loses nothing.
_READ = ("initial", "teams", "queue")
_CHOOSE = ("event", "date", "sheet", "season", "division", "initial")  # which results count
FileId = tuple[int, int] | Path


class GuardedCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Of an option that is given twice the last would count, and the first be lost unseen."""
        flags = Counter(each.partition("=")[0] for each in takewhile("--".__ne__, args))
        for parameter in self.params:
            flag = parameter.opts[0]
            if (
                flags[flag] > 1
                and not parameter.multiple
                and not getattr(parameter, "is_flag", True)
            ):
                if parameter.name in _CHOOSE:
                    raise PlacingsError(
                        f"{flag} is given twice, and takes one value. Give it once."
                    )
                note(f"{flag} is given twice, and only the last counts.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        inputs: list[tuple[str, str]] = []
        outputs: dict[FileId, str] = {}
        # On Python 3.14 Typer's wrapper lacks the annotations that `option_groups` has set.
        types = get_type_hints(getattr(self.callback, "__wrapped__", self.callback))
        for parameter in self.params:
            given, option = ctx.params.get(parameter.name), parameter.param_type_name == "option"
            label = parameter.opts[0] if option else parameter.metavar or "FILE"
            kind = types[parameter.name]
            is_path = Path in (kind, *get_args(kind))
            for value in filter(None, given if isinstance(given, list | tuple) else [given]):
                if is_path and is_database_url(str(value).replace(":/", "://", 1)):  # Path took a /
                    raise PlacingsError(f"{label} takes no database's URL. Name a file or folder.")
                if is_path and option and parameter.name not in _READ:
                    _add_output(outputs, Path(value), label, parameter.metavar == "FOLDER")
                elif is_path or not option or parameter.metavar in ("LOG", "FILE", "FORMAT"):
                    inputs.append(
                        (str(value), "the log" if "LOG" in str(parameter.metavar) else label)
                    )
                elif isinstance(value, str):  # a file within a setting: skills=mine.txt
                    inputs += [(part, label) for part in re.split("[,=]", value) if "." in part]
        for source, label in inputs if outputs else ():
            for name, file in _files(source):
                if file in outputs:
                    raise PlacingsError(
                        f"{name}: is {label} itself, which {outputs[file]} would overwrite. "
                        "Name a new file."
                    )
        _check_table_output(ctx.params)
        return super().invoke(ctx)


def _check_table_output(given: dict[str, Any]) -> None:
    """A table's `--out` writes text, which a browser would show as one run-on line."""
    out = Path(given.get("out") or "")
    if "style" in given and out.suffix.lower() in (".html", ".htm"):
        page = f" For a page, give --report {out}." if "report" in given else ""
        raise PlacingsError(
            f"{out}: --out writes a table, and not a page. Name a .txt, .csv or .json file.{page}"
        )


def _add_output(outputs: dict[FileId, str], path: Path, flag: str, folder: bool) -> None:
    if folder:
        outputs |= dict.fromkeys(map(_identity, _replaced_in(path)), flag)
    elif not _is_device(path):  # opening a pipe would wait for its reader
        if outputs.setdefault(_identity(path), flag) != flag:
            other = outputs[_identity(path)]
            raise PlacingsError(f"{path}: both {other} and {flag} would write it. Name two files.")
        check_writable(path)


def _is_device(path: Path) -> bool:
    with suppress(OSError):
        return path.exists() and not (path.is_file() or path.is_dir())
    return False


def _replaced_in(folder: Path) -> list[Path]:
    """The files that a folder of output may lose: those of the last site, and charts."""
    from placings.web.site.folder import MANIFEST

    with suppress(OSError):
        return [folder / line for line in (folder / MANIFEST).read_text("utf-8").splitlines()]
    return [*folder.glob("*.svg"), *folder.glob("*.png")]


def _files(source: str) -> Iterator[tuple[str, FileId]]:
    with suppress(OSError, ValueError, AttributeError):  # what is wrong is said when it is read
        if source == "-":
            status = os.fstat(sys.stdin.fileno())
            yield "standard input", (status.st_dev, status.st_ino)
        elif (path := Path(source).expanduser()).is_dir():
            from placings.readers.formats import ENDING

            yield from ((str(p), _identity(p)) for p in path.rglob("*") if ENDING.search(p.name))
        elif path.exists():
            yield source, _identity(path)


def _identity(path: Path) -> FileId:
    """The same for every name of a file, links included."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return path.absolute()
    return status.st_dev, status.st_ino
