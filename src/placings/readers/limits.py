"""Limits on input, so that a broken file is refused at once.

Each is a judgement: it is far above real use, and below what would exhaust a computer's memory.
"""

from placings.errors import PlacingsError
from placings.log import limits as of_a_match

TEAMS = of_a_match.TEAMS
PLAYERS = of_a_match.PLAYERS
FIELD = of_a_match.FIELD
ROSTER_FIELDS = 100  # a cell that lists a team's players may be this many times as long as FIELD
LINE = 1 << 20  # bytes in a line of a table
COLUMNS = 20_000
SEATS = 100  # players in one row
NESTING = 32  # levels of JSON or XML
DOCUMENT = 2 << 30  # bytes of a file that is read in one piece: all but CSV, PGN and Parquet
CELLS = 100_000_000  # rows times columns of a worksheet
UNPACKED = 256 << 20  # bytes to which any packed file may unpack
RATIO = 200  # a large one may unpack to this many times its own size


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(UNPACKED, RATIO * packed):
        raise PlacingsError(
            f"{name}: unpacks to over {UNPACKED >> 20} MB and over {RATIO} times its size, which "
            "is past the limit. If it really holds results, unpack it and save it as CSV."
        )


def check_document(name: str, size: int) -> None:
    if size > DOCUMENT:
        raise PlacingsError(
            f"{name}: is past the limit of {DOCUMENT >> 30} GB for this format. "
            "Split it, or save it as CSV or Parquet."
        )


def too_deep(name: str) -> PlacingsError:
    return PlacingsError(
        f"{name}: is nested past the limit of {NESTING} levels. Export the results as plain rows."
    )
