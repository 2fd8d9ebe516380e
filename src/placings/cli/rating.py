"""What the commands that rate a log have in common."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from placings.cli.help import RARE
from placings.cli.reading import Reader
from placings.errors import PlacingsError

if TYPE_CHECKING:
    import polars as pl

    from placings.log import MatchLog
    from placings.ratings.ratings import Ratings
    from placings.ratings.system import System

AsOfOption = Annotated[
    str | None,
    Option(metavar="DATE", help="As things stood at the end of DATE."),
]
InitialOption = Annotated[
    Path | None, Option(metavar="FILE", help="Start from the player,rating,deviation in FILE.")
]


ContextOption = Annotated[
    str | None,
    Option(
        metavar="VALUE",
        help="In this mode, map or surface, for a system with context=.",
        rich_help_panel=RARE,
    ),
]


def columns_for(systems: Sequence["str | System"]) -> list[str]:
    """The columns that `systems` need. A bad system is refused before any log is read."""
    from placings.engine import model_of
    from placings.systems.registry import parse_system

    return [name for system in systems for name in model_of(parse_system(system)).extra_columns]


def read_for(reader: Reader, logs: Sequence[str], systems: Sequence[str]) -> "MatchLog":
    return reader.read(logs, keep=columns_for(systems))


def log_and_system(
    reader: Reader, logs: Sequence[str], system: str | None, default: str | None = None
) -> tuple["MatchLog", "System"]:
    from placings.systems.registry import DEFAULT, system_for

    log = read_for(reader, logs, [] if system is None else [system])
    return log, system_for(log, system, default or DEFAULT)


def names_in(text: str, ratings: "Ratings") -> list[str]:
    """The names in one CSV row. A whole known name needs no quotes, even with a comma in it."""
    from placings.log.names import player_id
    from placings.ratings.names import find_player
    from placings.ratings.ratings import snapshot_of

    if find_player(snapshot_of(ratings), player_id(text)) is not None:
        return [text]
    try:
        names = next(csv.reader([text], skipinitialspace=True, strict=True), [])
    except csv.Error as error:
        raise PlacingsError(f'{text!r} is not a list of names. Write it like a,"b, c".') from error
    if not all(name.strip() for name in names):
        raise PlacingsError(f"{text!r} holds an empty name. Remove the stray comma.")
    return names


def rating_decimals(table: "pl.DataFrame") -> dict[str, int]:
    """Whole points are enough on an Elo scale, but not on TrueSkill's."""
    ratings = table["rating"].drop_nulls().to_numpy()
    wide = len(ratings) and (abs(ratings).max() > 300)
    in_points = ("rating", "deviation", "before", "change", "shown", "lead")
    points = dict.fromkeys(in_points, 1 if wide else 2)
    return points | {"expected_rank": 1, "place": 1, "kills": 0, "damage": 0, "score": 1}
