"""Keep further columns, which have no role but which a rating system may use."""

import re
from collections.abc import Sequence

from placings.log.build import KEPT, OF_MATCH, OF_PLAYER, OF_TEAM
from placings.readers.schema.draft import Draft
from placings.readers.schema.handicaps import COLOUR_HEADERS
from placings.readers.schema.headers import OF_A_SIDE, about_side, find, key, names_a_seat, names_of
from placings.readers.schema.sample import NUMBER
from placings.readers.table import LOG_ROLES, kind_of

# The columns that are looked at, to be kept unasked. A judgement: exports of results have fewer,
# and a table with thousands would fill the memory.
_MOST_SPARE = 100
# A blank header gets one of these names, here or in pandas. Its column is often a row number.
_UNNAMED = r"(column|Unnamed:) \d"
_FIRST_TWO_SEATS = ("12", "ab")  # a table that has both of a kind has a row for each team


def keep_further(draft: Draft) -> None:
    """Keep the columns that `keep` names, and the numeric ones unless that is turned off."""
    for name in draft.options.keep:
        _keep_named(draft, name)
    if draft.schema.shape == "player" and draft.options.keep_numbers:
        _keep_numbers(draft)


def _keep_named(draft: Draft, name: str) -> None:
    kinds = {kind_of(role) for role in draft.roles} - {"result"}  # which no log has
    if KEPT + name in kinds:  # the layout has found it, perhaps once for each side
        return
    renamed = other_name(name, [])  # as in a league's export
    if renamed in draft.raw.header and not find(name, draft.raw.header):
        draft.roles[KEPT + name] = (renamed,)
        return
    if name in (*OF_MATCH, *OF_TEAM, *OF_PLAYER):
        # With no column of that name, a system that asks for `event` gets the role.
        if not find(name, draft.raw.header):
            return
    elif name in kinds:  # a role such as `kills` is among the rows already
        return
    draft.roles[KEPT + name] = (draft.named(name, "the rating system"),)


def _keep_numbers(draft: Draft) -> None:
    # A column that marks the winners is also a number, which a system may ask for.
    headers = {*draft.free()[:_MOST_SPARE], *draft.roles.get("result", ())}
    for header in filter(headers.__contains__, draft.raw.header):
        if re.match(_UNNAMED, header) or "#" in header:  # in a role, `#` would mark a seat
            continue
        name = _name_in_log(header, draft)
        if name in draft.options.stored and draft.sample.cells(header):
            draft.roles[KEPT + name] = (header,)
            if draft.options.stored[name] == "text":
                draft.schema.texts.append(KEPT + name)
        elif draft.sample.mostly(header, NUMBER):
            draft.roles[KEPT + name] = (header,)
            draft.schema.spare.append(KEPT + name)


def _name_in_log(header: str, draft: Draft) -> str:
    """Return the name under which a column with no role is kept.

    A log's table is read again, from a tidy file or beside other files. Under its own header, a
    `weight` that the user turned off would then be the weight, and `position` a second rank.
    """
    if _is_called_like_a_role(header, draft.schema.is_go):
        return other_name(header, draft.raw.header)
    return header


def _is_called_like_a_role(header: str, is_go: bool) -> bool:
    # Only beside the komi that a log of Go has would a handicap be taken for stones.
    roles = [role for role in LOG_ROLES if is_go or role != "handicap"]
    return key(header) in names_of(*roles) or names_a_seat(header)


def misleading(further: Sequence[str], *, is_go: bool, timed: bool) -> list[str]:
    """Return those further columns of a log's table that a reader could take for something else."""
    keys = names_of("status")  # which can say that a player did not start
    if is_go:
        keys += COLOUR_HEADERS
    if not timed:
        keys.append("year")  # which is then the season
    seats = []
    for labels in _FIRST_TWO_SEATS:
        of_each = [[header for header in further if _is_seat(header, seat)] for seat in labels]
        if all(of_each):
            seats += [header for headers in of_each for header in headers]
    return [
        header
        for header in further
        if key(header) in keys or header in seats or _is_called_like_a_role(header, is_go)
    ]


def _is_seat(header: str, seat: str) -> bool:
    return any(about_side(header, seat) in step for step in OF_A_SIDE["player"])


def other_name(header: str, taken: list[str]) -> str:
    """Return a name such as `other_weight`, which no role has."""
    name = f"other_{header}"
    while name in taken:
        name = f"other_{name}"
    return name
