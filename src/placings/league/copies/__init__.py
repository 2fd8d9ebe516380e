"""Back a league up, and restore it. Each is safe at any moment, or refuses."""

from placings.addresses import Address, DatabaseUrl, address_of
from placings.league.copies import backing_up, restoring, to_database


def backup(league: Address, copy: Address) -> None:
    league, copy = address_of(league), address_of(copy)
    if isinstance(copy, DatabaseUrl):
        to_database.backup(league, copy)
    else:
        backing_up.backup(league, copy)


def restore(copy: Address, league: Address) -> None:
    copy, league = address_of(copy), address_of(league)
    if isinstance(league, DatabaseUrl):
        to_database.restore(copy, league)
    else:
        restoring.restore(copy, league)
