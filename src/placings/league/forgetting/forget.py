"""`league forget`: rewrite the entries, and then scrub the store."""

import json

from placings.addresses import Address
from placings.errors import PlacingsError, note
from placings.league.database import StorageError, entries, store_at, transaction
from placings.league.decisions import Change
from placings.league.editing import editing
from placings.league.forgetting.person import Register
from placings.league.forgetting.rewriting import UNFINISHED, erase
from placings.league.forgetting.stored import overwrite
from placings.league.ledger import Ledger
from placings.league.settings import system_of
from placings.log.names import player_id


def forget(path: Address, player: str) -> None:
    """Rewrite the league without the person, and then clear the space that their names took."""
    store_at(path).check_may_scrub()
    name, cut_short = player_id(player), _unfinished(path)
    with editing(path) as database:
        ledger = Ledger.read(database, [])
        system = system_of(ledger, path)
        register = Register(database, ledger)
        if pseudonym := register.forgotten_as(name):
            notes = [f"{name!r} is forgotten already, and their matches are under {pseudonym!r}."]
        elif person := register.person(name):
            notes = erase(database, ledger, system, person)
        elif cut_short:  # which may have erased this very name
            notes = [f"There is no player {name!r} in the league now."]
        else:
            raise PlacingsError(
                f"There is no player {name!r} in the league.{register.near_names(name)} "
                "Give a player's id, a former one, or their name."
            )
    _finish(path)
    if cut_short:
        notes.append("An earlier `league forget` was cut short, and is now finished.")
    for line in notes:
        note(line)


def has_had_id(path: Address, player: str) -> bool:
    """Whether anybody has or had this id, even if forgotten since. No writer waits for this."""
    with transaction(path) as database:
        register = Register(database, Ledger.read(database, []))
    return register.has_id(player) or register.forgotten_as(player) is not None


def _unfinished(path: Address) -> dict[int, Change]:
    """By number, the changes that erased a person whose names may still lie in unused space."""
    with transaction(path) as database:
        changes = enumerate(map(json.loads, entries(database, "changes")), 1)
        return {number: change for number, change in changes if UNFINISHED in change}


def _finish(path: Address) -> None:
    numbers = list(_unfinished(path))
    if not numbers:
        return
    try:
        store_at(path).scrub()
    except PlacingsError as error:
        raise StorageError(
            f"The person is gone from the league's entries, but their name may still lie in unused "
            f"space of {path}. Run the same command again to clear that, which failed thus: {error}"
        ) from error
    with transaction(path, write=True) as database:
        for number, content in zip(numbers, entries(database, "changes", numbers), strict=True):
            change = json.loads(content)
            change.pop(UNFINISHED, None)
            overwrite(database, "changes", number, json.dumps(change))
