"""Choose the tables of a file that hold its results, such as some sheets of a workbook."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import permutations

from placings.errors import PlacingsError
from placings.log import MatchLog
from placings.readers.advice.cures import tried
from placings.readers.checks.sense import is_derived
from placings.readers.diagnostics import Cure, Diagnostics
from placings.readers.layouts.matcher import schema_of
from placings.readers.options import ALLOWANCES, Options
from placings.readers.raw_table import RawTable
from placings.readers.schema.draft import NoLayoutError
from placings.readers.schema.schema import Schema

ReadSample = Callable[[RawTable, Options, Diagnostics], MatchLog]
Understood = list[tuple[RawTable, Schema]]


def tables_of_results(
    raws: Sequence[RawTable], options: Options, diagnostics: Diagnostics, read: ReadSample
) -> Understood:
    """Return the tables with their schemas. Others are left out with a note, unless all are."""
    understood: Understood = []
    refused: list[tuple[RawTable, NoLayoutError]] = []
    for raw in raws:
        try:
            understood.append((raw, schema_of(raw, options, partial(_passing, raw, options, read))))
        except NoLayoutError as error:
            refused.append((raw, error))
    if not understood:
        # The table with the most known headers is the likeliest to hold the results.
        _, reason = max(refused, key=lambda pair: sum(map(options.knows, pair[0].header)))
        raise reason
    left_out = _why_left_out(understood, options, read)
    for why in [*(str(error) for _, error in refused), *left_out.values()]:
        diagnostics.note(f"Left out {why}")
    return [(raw, schema) for raw, schema in understood if raw.name not in left_out]


def _passing(
    raw: RawTable, options: Options, read: ReadSample, proposals: list[Cure]
) -> list[Cure]:
    """Return the proposals with which the first rows of a table pass the checks."""
    offers = tried(proposals, options, partial(read, raw))
    return [each for each in proposals if any(each is offer.begun_as for offer in offers)]


def _why_left_out(tables: Understood, options: Options, read: ReadSample) -> dict[str, str]:
    """Return by name the tables that were made from the results, each with a note on why."""
    left_out = {
        games: f"{games}: its games are just the pairs of {source}."
        for games, source in _derived(tables, read)
    }
    rest = [(raw, schema) for raw, schema in tables if raw.name not in left_out]
    # Beside a sheet that is headed as one of results, another may be of weekly standings.
    inferred = [raw.name for raw, schema in rest if schema.options != options]
    for name in inferred if len(inferred) < len(rest) else ():
        left_out[name] = f"{name}: is not headed like results. To read it, give --sheet."
    return left_out


def _derived(tables: Understood, read: ReadSample) -> list[tuple[str, str]]:
    """Return the name of each table of games that comes from another's larger matches, with it."""
    if len({schema.shape == "game" for _, schema in tables}) < 2:
        return []
    logs = {}
    for raw, schema in tables:
        with suppress(PlacingsError):
            options = replace(schema.options, allow=ALLOWANCES, skip_bad=True)
            logs[raw.name] = read(raw, options, Diagnostics(quiet=True))
    return [(one, two) for one, two in permutations(logs, 2) if is_derived(logs[one], logs[two])]
