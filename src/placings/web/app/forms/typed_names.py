"""Check the names that somebody has typed or picked."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from placings.errors import PlacingsError
from placings.log.names import is_pseudonym, player_id
from placings.web.app import limits
from placings.web.app.live.process import SiteProcess
from placings.web.app.views.roster import Found, find


class Doubt(NamedTuple):
    """Something that may be a slip. A form asks, and stores nothing until it is answered."""

    question: str
    sure: str  # the value of the field `sure` that says that it is right
    confirmation: str  # the words on that button
    others: tuple[str, ...] = ()  # names that may have been meant


@dataclass
class Objections:
    """Why a form is not taken, by field."""

    errors: dict[str, str] = field(default_factory=dict)
    doubts: dict[str, Doubt] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.errors or self.doubts)


async def check_names(
    site: SiteProcess, typed: Mapping[str, str], sure: Collection[str], objections: Objections
) -> dict[str, Found]:
    """By field, whom each name stands for. A field whose name is unfit is left out."""
    names = {}
    for name_field, text in typed.items():
        try:
            names[name_field] = player_id(text)
        except PlacingsError as error:
            objections.errors[name_field] = str(error)
    people = dict(zip(names, await site.ask(find, list(names.values())), strict=True))
    seen = set[str]()
    for name_field, person in people.items():
        identity = person.player or person.label.casefold()
        if identity in seen:
            objections.errors[name_field] = f"{person.label} is here twice. Name each player once."
        elif person.player is None and (fault := fault_of_new(person.label)):
            objections.errors[name_field] = fault
        elif person.near and (answer := f"new {person.label}") not in sure:
            question = f"Nobody is called {person.label} yet. Did you mean:"
            objections.doubts[name_field] = Doubt(question, answer, "No, a new player", person.near)
        seen.add(identity)
    return people


def fault_of_new(name: str) -> str | None:
    if not name:
        return "Give a name."
    if len(name) > limits.NAME_LENGTH:
        return f"A name can have up to {limits.NAME_LENGTH} characters. Shorten it."
    if is_pseudonym(name) or any(letter < " " for letter in name):
        return "That cannot be a player’s name. Give another."
    return None


def with_answer(typed: dict[str, str]) -> dict[str, str]:
    """The fields, once the button `meant` has put a known name in the place of a doubtful one."""
    name_field, _, name = typed.get("meant", "").partition(" ")
    return typed | {name_field: name} if name_field in typed else typed
