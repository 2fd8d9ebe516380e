"""Try the options that might mend an error, and offer only those with which the input reads."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from placings.errors import PlacingsError
from placings.log import MatchLog
from placings.readers.diagnostics import CurableError, Cure, Diagnostics, listing
from placings.readers.options import Options
from placings.readers.schema.matcher import option

Read = Callable[[Options, Diagnostics], MatchLog]

# How hard cures are looked for. These are judgements of how long a user will wait for an error.
_PATIENCE = 15.0  # seconds of processor time, which include those of the reading that failed
_MOST_TRIALS = 80
_MOST_COMBINED = 3  # cures at once, as for a table that lacks its match, player and rank
_SHOWN = 16  # ways to read the input, which with the error fill a screen

# A wrong column often reads too, but into nonsense. These limits on that are judgements, which
# allow for a few matches that are incomplete.
_MOST_ALONE = 0.1  # the share of matches with only one team
_LEAST_WON = 0.8  # the share of matches with a first place


def with_cures(error: CurableError, options: Options, read: Read, cost: float) -> PlacingsError:
    """Return `error` as the user is to see it. `cost` is the seconds that it took to get to it."""
    search = _Search(read, deadline=time.process_time() + _PATIENCE - cost)
    found = search.working(error, options, depth=1)
    if not found:
        return PlacingsError(f"{error}{error.otherwise}")
    lines = [_as_advice(cures) for cures in found]
    gap = "\n" if "\n" in str(error) else " "
    start = f"{error}{gap}It reads with"
    if len(lines) == 1:
        return PlacingsError(f"{start} {lines[0]}.")
    return PlacingsError(listing(f"{start} any one of these:", lines[:_SHOWN], len(lines)))


@dataclass
class _Search:
    """A depth-first search for cures, which ends when its time or its trials run out."""

    read: Read
    deadline: float
    trials_left: int = _MOST_TRIALS

    def working(self, error: CurableError, options: Options, depth: int) -> list[list[Cure]]:
        """Return each combination of cures with which the input reads."""
        found = []
        for cure in error.cures:
            if "skip_bad" in cure.options:
                # This is known to work, but on top of another guess it would only hide a bad one.
                if depth == 1:
                    found.append([cure])
            elif time.process_time() < self.deadline and self.trials_left > 0:
                self.trials_left -= 1
                found += self._try(cure, error, options, depth)
        return found

    def _try(
        self, cure: Cure, error: CurableError, options: Options, depth: int
    ) -> list[list[Cure]]:
        """Return the working combinations that begin with `cure`."""
        columns = {**options.columns, **cure.columns}
        tried = replace(options, columns=columns, first_batch=error.early, **cure.options)
        diagnostics = Diagnostics(quiet=True)
        try:
            log = self.read(tried, diagnostics)
        except CurableError as further:
            if depth >= _MOST_COMBINED or not error.early or str(further) == str(error):
                return []
            return [[cure, *rest] for rest in self.working(further, tried, depth + 1)]
        except PlacingsError:
            return []
        return [[cure]] if _makes_sense(log, diagnostics, cure) else []


def _makes_sense(log: MatchLog, diagnostics: Diagnostics, cure: Cure) -> bool:
    """Return whether nearly all rows found opponents and, under new ids, a winner among them."""
    if diagnostics.alone > _MOST_ALONE:
        return False
    if "match" not in cure.columns and "event_per_file" not in cure.options:
        return True
    best_rank = np.minimum.reduceat(log.teams["rank"].to_numpy(), log.team_start[:-1])
    return bool((best_rank == 1).mean() >= _LEAST_WON)


def _as_advice(cures: list[Cure]) -> str:
    """Return the options to paste, and in brackets when they are right."""
    flags = []
    for cure in cures:
        flags += [option(role, names[0] if names else "") for role, names in cure.columns.items()]
        flags += [f"--{name.replace('_', '-')}" for name in cure.options]
    return f"{' '.join(flags)} ({'; '.join(cure.why for cure in cures)})"
