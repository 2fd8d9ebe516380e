"""Match a table to a layout. Where its headers do not settle that, propose readings by contents.

A reading is a set of options. So one that is inferred is exactly what the command that names it
would do, and goes through the same checks.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from placings.errors import PlacingsError
from placings.readers.diagnostics import CurableError, Cure
from placings.readers.layouts import LAYOUTS, Need
from placings.readers.options import Options
from placings.readers.raw_table import RawTable
from placings.readers.schema.draft import Draft, NoLayoutError
from placings.readers.schema.further import keep_further
from placings.readers.schema.handicaps import find_terms
from placings.readers.schema.sample import Sample
from placings.readers.schema.schema import Schema

Attempt = tuple[Draft, Need | None]
# Given proposals, a trial returns those with which a table's first rows pass the checks.
Trial = Callable[[list[Cure]], list[Cure]]

_MOST_PROPOSALS = 12  # of one layout. A judgement: later ones are seldom right, and take time
_EXAMPLE = """
No option was found that reads it. Write a row for each player in each match:
  match,player,score
  1,ana,50
  1,bo,41
A rank, where 1 is best, may stand in place of the score."""


def schema_of(raw: RawTable, options: Options, trial: Trial | None = None) -> Schema:
    """Return a table's reading by its headers, or else the one that its contents bear out."""
    attempts = list(_attempts(raw, Sample(raw.sample), options))
    draft, lacking = attempts[-1]
    if lacking is None:
        return _finished(draft)
    stuck = [(draft, lacking) for draft, lacking in attempts if lacking]
    # Layouts in which the headers have shown who plays come first, and leave no room for others.
    stuck.sort(key=lambda attempt: attempt[1].role == "player")
    proposals: list[Cure] = []
    for draft, lacking in stuck:
        proposals += islice(_proposals(draft, lacking), _MOST_PROPOSALS)
        if lacking.role != "player" and not all(each.last_resort for each in proposals):
            break
    draft, lacking = stuck[0]
    sure = [each for each in proposals if each.sure]
    # Where nothing else could say who won a game, the faults of that reading are what to tell.
    is_only_way = len(sure) == 1 and lacking.role == "result" and "player" not in sure[0].columns
    passing = [] if trial is None else sure if is_only_way else trial(sure)
    if len(passing) == 1:
        schema = schema_of(raw, passing[0].applied_to(options))
        schema.guesses.insert(0, f"going by its contents, it was read with {passing[0].flags()}")
        return schema
    fault = "can be read in several ways" if passing else f"has no {lacking.role} column"
    raise NoLayoutError(
        f"{raw.name}: {fault}. Its header is: {draft.shown_header()}.",
        passing or sorted(proposals, key=lambda each: not each.sure),
        _EXAMPLE,
    )


def _attempts(raw: RawTable, sample: Sample, options: Options) -> Iterator[Attempt]:
    """Yield each layout's draft with the first need that it lacks, until one lacks none."""
    for shape, layout in LAYOUTS.items():
        draft = Draft(raw, sample, options, shape)
        lacking = next((need for need in layout.needs if not need.find(draft)), None)
        yield draft, lacking
        if lacking is None or (shape == "game" and options.names("player1")):
            return


def _finished(draft: Draft) -> Schema:
    layout = LAYOUTS[draft.schema.shape]
    draft.refuse(*layout.has_no)
    if "player#1" not in draft.raw.roles:  # a format of games knows all its columns
        draft.take(*layout.may_have)
    find_terms(draft)
    keep_further(draft)
    return draft.finished()


def _proposals(draft: Draft, lacking: Need) -> Iterator[Cure]:
    """Yield each set of options with which the draft's layout would have all that it needs."""
    for proposal in lacking.propose(draft):
        options = proposal.applied_to(draft.options)
        try:
            attempts = list(_attempts(draft.raw, draft.sample, options))
        except CurableError as choice:
            yield from (proposal + cure for cure in choice.cures)
            continue
        except PlacingsError:
            continue
        for further, still_lacking in attempts:
            if further.schema.shape != draft.schema.shape or still_lacking == lacking:
                continue
            if still_lacking is None:
                yield proposal
            elif attempts[-1][1]:  # and no other layout takes these options
                yield from (proposal + rest for rest in _proposals(further, still_lacking))
