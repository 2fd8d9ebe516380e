"""Tables with one row for each player in each match, as a log has them."""

from placings.readers.diagnostics import Cure
from placings.readers.schema.headers import key
from placings.readers.schema.matcher import TEXT, Matcher
from placings.readers.schema.roles import find_standings
from placings.readers.schema.schema import Schema
from placings.readers.table import Table

_DATE = r"\d+[-/.]\d+[-/.]\d.*"


def recognise(matcher: Matcher) -> bool:
    if not matcher.has_any("player"):
        raise matcher.missing("player", _cures_for_no_player(matcher))
    matcher.take("player")
    find_standings(matcher)
    return True


def _cures_for_no_player(matcher: Matcher) -> list[Cure]:
    """Offer as the player each column of names, and each of numbers that is an id or a team."""
    names = [header for header in matcher.could_be(TEXT) if not matcher.mostly(header, _DATE)]
    ids = [
        header
        for header in matcher.could_be(r"\d+")
        if key(header).endswith("id") or header in matcher.candidates("team")
    ]
    matches = matcher.candidates("match")
    return matcher.cures("player", [header for header in names + ids if header not in matches])


def expand(table: Table, schema: Schema) -> None:
    """Do nothing, since the rows are those of a log already."""
