"""What a keeper can say about a sheet."""

from dataclasses import dataclass

from placings.log.moments import Moment
from placings.readers.options import Options


@dataclass(frozen=True)
class Wishes(Options):
    """The options of `league add`: those of reading, and its own."""

    replace: bool = False
    date: Moment | None = None
    event: str | None = None
    is_served: bool = False  # whether the league must have times, as its own site tells it
