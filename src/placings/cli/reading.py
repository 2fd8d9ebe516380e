"""The options that say how to read a log, shared by every command that takes one."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from placings.cli.compiling.workers import catch_up
from placings.cli.help import RARE
from placings.errors import PlacingsError

if TYPE_CHECKING:
    from placings.log import MatchLog
    from placings.readers.options import Options

LogArgument = Annotated[
    list[str],
    Argument(metavar="LOG...", help="Files, a folder, a league, or - for standard input."),
]


def _option(
    flag: str, text: str, metavar: str | None = None, panel: str = "Reading the log"
) -> Any:
    return Option(flag, metavar=metavar, help=text, rich_help_panel=panel)


@dataclass(frozen=True)
class Reader:
    """Reads logs with the user's options. Each field is an option."""

    where: Annotated[
        list[str] | None,
        _option("--where", "Keep only these rows. Repeat it for more values.", "COLUMN=VALUE"),
    ] = None
    columns: Annotated[
        list[str] | None,
        _option("--column", "Say what a column holds, as in rank=Finish.", "ROLE=HEADER"),
    ] = None
    results: Annotated[
        list[str] | None,
        _option(
            "--result", "What a result column's words mean: V=win,D=loss,N=draw.", "WORDS", RARE
        ),
    ] = None
    low_wins: Annotated[bool, _option("--low-wins", "The lowest score wins, as in golf.")] = False
    allow: Annotated[
        list[str] | None,
        _option(
            "--allow", "Accept what a refusal or a note doubts, such as far-dates.", "WHAT", RARE
        ),
    ] = None
    dates: Annotated[
        str | None, _option("--dates", "day-first, month-first, unix or excel.", "STYLE")
    ] = None
    decimal: Annotated[str | None, _option("--decimal", "point or comma.", "MARK", RARE)] = None
    encoding: Annotated[
        str | None, _option("--encoding", "If not UTF-8, UTF-16 or Windows-1252.", "NAME", RARE)
    ] = None
    sheet: Annotated[
        str | None, _option("--sheet", "Read only this sheet of a workbook.", "NAME")
    ] = None
    event_per_file: Annotated[
        bool,
        _option(
            "--event-per-file", "Each file or sheet is an event with its own match ids.", panel=RARE
        ),
    ] = False
    skip_bad: Annotated[
        bool, _option("--skip-bad", "Go on without the matches that have bad rows.")
    ] = False
    no_header: Annotated[
        bool,
        _option(
            "--no-header", "The table has none. Its columns are then 1, 2 and so on.", panel=RARE
        ),
    ] = False
    timezone: Annotated[
        str | None, _option("--timezone", "Such as America/Chicago. By default UTC.", "ZONE")
    ] = None

    def read(
        self,
        sources: Sequence[str],
        keep: Sequence[str] = (),
        explain: bool = False,
        keep_numbers: bool = False,
    ) -> "MatchLog":
        """With `explain`, also note what is usual: which column became what."""
        from placings.readers.diagnostics import Diagnostics
        from placings.readers.reading import read_with
        from placings.reading import read_league

        options = self.options(keep, keep_numbers)
        log = read_with(sources, options, Diagnostics(explain), read_league)
        catch_up()
        return log

    def options(self, keep: Sequence[str] = (), keep_numbers: bool = False) -> "Options":
        from placings.readers.options import Options

        pairs: dict[str, Any] = {
            "where": _pairs(self.where, "--where", "party_size=2"),
            "columns": _pairs(self.columns, "--column", "rank=Finish"),
            "results": _meanings(self.results),
            "allow": tuple(self.allow or ()),
        }
        given = asdict(self)
        given["header"] = not given.pop("no_header")
        return Options(**given | pairs, keep=tuple(keep), keep_numbers=keep_numbers)


def _pairs(given: list[str] | None, flag: str, example: str) -> dict[str, tuple[str, ...]]:
    pairs: dict[str, tuple[str, ...]] = {}
    for pair in given or ():
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not name or not equals:
            raise PlacingsError(f"{flag} cannot be {pair!r}. Write it like {flag} {example}.")
        pairs[name] = (*pairs.get(name, ()), value)
    return pairs


def _meanings(given: list[str] | None) -> dict[str, str]:
    """Read `V=win,D=loss`. A word may itself hold a comma or an equals sign, as `0,5` does."""
    meanings: dict[str, str] = {}
    for text in given or ():
        pairs = re.findall(r"\s*(.+?)\s*=\s*(\w+)\s*(?:,|$)", text)
        if not pairs or not text.strip(" ,").endswith(pairs[-1][1]):
            raise PlacingsError(
                f"--result cannot be {text!r}. Write it like --result V=win,D=loss,N=draw."
            )
        meanings |= {word: outcome.lower() for word, outcome in pairs}
    return meanings
