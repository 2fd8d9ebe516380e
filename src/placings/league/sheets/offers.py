"""Answer a sheet that is refused with the commands that would add it, each tried first."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from placings.errors import PlacingsError, count, in_words
from placings.league.sheets.addition import Addition
from placings.readers.advice.cures import MOST_COMBINED, Offer
from placings.readers.advice.refusal import Refusal, call, changed
from placings.readers.diagnostics import CurableError, Cure
from placings.readers.options import Options

Trial = Callable[[Cure], Addition]  # reads and checks the sheet with a cure, and stores nothing

_OWN = ("replace", "date", "event")  # the options that `League.add` has and `read` has not


class _SheetRefusal(Refusal):
    """In Python, its cures are calls of `League.add`."""

    def in_python(self, cure: Cure, sources: list[Any], given: Options) -> str:
        options = changed(cure.applied_to(given))
        own = {name: value for name, value in options.items() if name in (*_OWN, "allow")}
        source = "source"
        if options.keys() - own.keys() - {"timezone"}:  # `add` reads in the league's zone itself
            reading = {name: value for name, value in options.items() if name not in _OWN}
            reading |= {"keep": given.keep} if given.keep else {}
            source = call("placings.read", source, reading)
        return call("league.add", source, own)


def with_offers(error: CurableError | Refusal, given: Options, trial: Trial) -> PlacingsError:
    """The error to raise for one of reading or of the league."""
    obstacles: list[str] = []

    def follow(cure: Cure, example: str, depth: int) -> Iterator[Offer]:
        try:
            outcome = effect_of(trial(cure))
        except PlacingsError as further:
            obstacles.append(_fault(further))
            for rest, told in _cures(further) if depth < MOST_COMBINED else ():
                yield from follow(cure + rest, example or told, depth + 1)
        else:
            yield Offer(cure, cure, f"{example} {outcome}".strip(), likeness=())

    offers = [offer for cure, example in _cures(error) for offer in follow(cure, example, depth=1)]
    if offers:
        return _SheetRefusal(_fault(error), offers, [], given)
    if isinstance(error, Refusal):
        return PlacingsError(f"{error.fault}\nOptions can mend that, but then: {obstacles[0]}")
    return PlacingsError(f"{error}{error.otherwise}")


def _fault(error: PlacingsError) -> str:
    return error.fault if isinstance(error, Refusal) else str(error)


def _cures(error: PlacingsError) -> Sequence[tuple[Cure, str]]:
    """Each comes with the first match in words, if it is a way of reading."""
    if isinstance(error, Refusal):
        return [(offer.cure, offer.example) for offer in error.offers]
    return [(cure, "") for cure in error.cures] if isinstance(error, CurableError) else []


def effect_of(addition: Addition) -> str:
    """Such as `That adds 3 matches.`"""
    replaced = sum(change["action"] == "replace" for change in addition.changes)
    numbers = {"adds": addition.sheet.results.height - replaced, "replaces": replaced}
    done = [f"{verb} {count(number, 'match')}" for verb, number in numbers.items() if number]
    return f"That {in_words(done) or 'changes nothing'}."
