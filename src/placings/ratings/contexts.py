"""The context that a user asks about, such as a mode or a surface."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from placings.engine import Model
from placings.errors import PlacingsError, did_you_mean, some
from placings.log.cells import label

Context = str | int | Sequence[str] | Mapping[str, object] | None
_LISTED = 12  # values that a message spells out, which fill about a line


def context_columns(model: Model) -> list[str]:
    """The columns of contexts, of which there must be one or more."""
    if columns := [column.name for column in model.offset_columns if column.kind == "context"]:
        return columns
    raise PlacingsError(
        f"{model.system.key} was given no contexts, so it has no ratings in one. Name their "
        f"column, as in --system {'royale' if model.online else 'hindsight'}:context=mode."
    )


def resolve(model: Model, played: Collection[tuple[str, str]], asked: Context) -> dict[str, str]:
    """Each column's value. `played` holds the pairs of column and value that have been seen."""
    columns = context_columns(model)
    known = sorted((column, value) for column, value in played if column in columns)
    values = [value for _, value in known]
    resolved: dict[str, str] = {}
    for named_column, given in _parts(asked, columns, values):
        text = label(given)
        found = [pair for pair in known if pair[1] == text and named_column in (None, pair[0])]
        if not found:
            raise PlacingsError(
                f"No match has the context {given!r}.{did_you_mean(str(given), values)} "
                f"Give one of those played: {some(values, _LISTED) or 'there are none yet'}."
            )
        column, value = found[0]
        if len(found) > 1:
            raise PlacingsError(f"{given!r} is in several columns. Give {column}={given}.")
        if column in resolved:
            raise PlacingsError(f"{asked!r} has two values of {column}. Give one.")
        resolved[column] = value
    return resolved


def _parts(
    asked: Context, columns: list[str], values: list[str]
) -> list[tuple[str | None, object]]:
    """Each value that was asked for, with its column if that was named, as in `duo+map=desert`."""
    if isinstance(asked, Mapping):
        return list(asked.items())
    if not isinstance(asked, str):
        return [(None, value) for value in (asked if isinstance(asked, Iterable) else [asked])]
    parts: list[tuple[str | None, object]] = []
    for part in [asked] if asked in values else asked.split("+"):  # a value may hold a plus
        column, equals, value = part.partition("=")
        parts.append((column, value) if equals and column in columns else (None, part))
    return parts
