"""Try the options that might mend an error, and offer only those with which the input reads."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from placings.errors import PlacingsError
from placings.log import MatchLog
from placings.readers.advice.summary import opening
from placings.readers.checks.sense import likeness, makes_sense
from placings.readers.diagnostics import CurableError, Cure, Diagnostics
from placings.readers.options import Options

Read = Callable[[Options, Diagnostics], MatchLog]

# How hard cures are looked for. These are judgements of how long a user will wait for an error.
_PATIENCE = 15.0  # seconds of processor time, after which only a first cure is still looked for
_MOST_TRIALS = 80
MOST_COMBINED = 3  # cures at once, such as the columns, the order of dates and --skip-bad
# The share of matches that may be bad under a guess. A judgement: more are the guess's own fault.
_MOST_SPOILT = 0.2


class Offer(NamedTuple):
    """A cure that has been tried."""

    cure: Cure  # with all that it took besides
    begun_as: Cure
    example: str  # the first match that it gives, in words
    likeness: tuple[object, ...]


def tried(cures: Sequence[Cure], options: Options, read: Read) -> list[Offer]:
    """Return the ways in which `cures` make the input read, each result once."""
    search = _Search(options, read, deadline=time.process_time() + _PATIENCE)
    for cure in cures:
        search.follow(cure, cure, depth=1)
    # A guess that needs more than the file shows is no rival of one that does not.
    best = min(map(_weakness, search.found), default=0)
    offers: dict[object, Offer] = {}
    for offer in search.found:
        if _weakness(offer) == best:
            offers.setdefault(offer.likeness, offer)
    return list(offers.values())


def _weakness(offer: Offer) -> int:
    hides_bad_rows = "skip_bad" in offer.cure.options and "skip_bad" not in offer.begun_as.options
    return 2 if hides_bad_rows else int(offer.cure.last_resort)


@dataclass
class _Search:
    """A depth-first search for cures, which ends when its time or its trials run out."""

    options: Options
    read: Read
    deadline: float
    trials_left: int = _MOST_TRIALS
    found: list[Offer] = field(default_factory=list)

    def follow(self, cure: Cure, begun_as: Cure, depth: int) -> None:
        """Try a cure, and if it leads to another error, each cure for that as well."""
        overdue = time.process_time() - self.deadline
        if not self.trials_left or overdue > (0 if self.found else _PATIENCE):
            return
        self.trials_left -= 1
        diagnostics = Diagnostics(quiet=True)
        try:
            log = self.read(cure.applied_to(self.options), diagnostics)
        except CurableError as error:
            # An option that only ignores something would hide that the guess is a bad one.
            further = [each for each in error.cures if not _undoes(each, cure, diagnostics)]
        except PlacingsError:
            return
        else:
            if makes_sense(log, diagnostics, cure):
                self.found.append(Offer(cure, begun_as, opening(log, diagnostics), likeness(log)))
            return
        for rest in further if depth < MOST_COMBINED else ():
            self.follow(cure + rest, begun_as, depth + 1)


def _undoes(further: Cure, cure: Cure, diagnostics: Diagnostics) -> bool:
    if "skip_bad" in further.options:
        return diagnostics.spoilt > _MOST_SPOILT
    return any(
        headers == () and cure.columns.get(role) for role, headers in further.columns.items()
    )
