"""Which event each match belongs to, and the addresses of both."""

from typing import NamedTuple

import numpy as np
import polars as pl

from placings.kernels import Ints
from placings.log import MatchLog
from placings.log.identity import ANY_MADE_UP_ID, SECTIONS, bare_id, local_date, match_keys
from placings.log.identity import section as section_path
from placings.log.runs import run_starts
from placings.web.names import printable, slugs
from placings.web.site.formatting import local

_ROWS = 3_000  # results on one page; a larger event goes on in parts
_BREAK = 60  # days; after a shorter one, an event goes on into the new year
_MADE_UP_ID = f"^{ANY_MADE_UP_ID}"
_NAMES = (*SECTIONS, "event")


class Events(NamedTuple):
    """The pages over which matches are spread. Each is called an event."""

    of_match: Ints
    # For each event in the order of their first matches: `event slug name section title`; `named`,
    # if the name is more than a date; its `first` and `last` match, and its `matches` and `rows`.
    table: pl.DataFrame
    by_name: Ints  # for each match, a number that those share whose event has the same name
    names: pl.Series  # by that number


def events_of(matches: pl.DataFrame, sizes: Ints, zone: str, two_sided: bool) -> Events:
    """`matches` are as in a log, and `sizes` are their numbers of rows.

    Matches with no event are gathered by day, or by month if they have only two sides.
    """
    stretches, stretch = _stretches(matches, zone, two_sided)
    stretches = _with_pages(stretches)
    page = _numbered(stretches["page"])[stretch]
    part = _parts(page, sizes)
    event = _numbered(pl.Series(page.astype(np.int64) * (part.max(initial=0) + 1) + part))
    table = (
        pl.DataFrame({"event": event, "size": sizes})
        .with_row_index("match")
        .group_by("event")
        .agg(
            first=pl.col("match").min(),
            last=pl.col("match").max(),
            matches=pl.len(),
            rows=pl.col("size").sum(),
        )
        .sort("event")
    )
    first = table["first"].to_numpy()
    about = stretches[stretch[first]].rename({"event": "given"})
    table = table.with_columns(*about, id=matches[first].select(bare_id(matches, zone)).to_series())
    ending = pl.lit(_endings(part[first]))
    # A race that has its day to itself is better known by its own id.
    alone = pl.col("given").is_null() & (pl.col("matches") == 1)
    alone &= pl.col("id").str.contains(r"\p{L}{3}") & ~pl.col("id").str.contains(_MADE_UP_ID)
    alone &= "time" in matches and not two_sided
    name = printable(pl.when(alone).then("id").otherwise(pl.col("title") + ending))
    table = table.select(
        *("event", "first", "last", "matches", "rows"),
        slug=slugs(table.select(pl.col("page") + ending).to_series()),
        name=name,
        section=section_title(),
        title=pl.concat_str(name, section_title(), separator=" · ", ignore_nulls=True),
        named=alone | pl.col("given").is_not_null(),
    )
    names = stretches["name"]
    return Events(event, table, _numbered(names)[stretch], names.unique(maintain_order=True))


def described(log: MatchLog, events: Events, numbers: Ints) -> pl.DataFrame:
    """For some matches: `match id round date clock anchor`, and `event slug title named`."""
    matches, zone = log.matches[numbers], log.timezone
    year = local_date(zone).dt.year() if log.timed else pl.lit(None)
    keys = matches.select(
        pl.concat_str(pl.lit(match_keys(matches, zone)), year, separator=" ", ignore_nulls=True)
    )
    round = pl.col("round") if "round" in matches else pl.lit(None, pl.String)
    return matches.select(
        *events.table["event", "slug", "title", "named"][events.of_match[numbers]],
        match=pl.Series(numbers, dtype=pl.Int32),
        id=printable(bare_id(matches, zone).str.replace(_MADE_UP_ID + ".*", "")),
        round=printable(round).fill_null(""),
        date=dates(log, numbers),
        clock=local("time", zone).dt.strftime("%R") if log.timed else pl.lit("00:00"),
        anchor="g" + slugs(keys.to_series()).str.tail(8),
    )


def dates(log: MatchLog, numbers: Ints) -> pl.Series:
    """Those of some matches, as text. Without times, they are the matches' numbers."""
    if not log.timed:
        return "#" + pl.Series(numbers + 1).cast(pl.String)
    return log.matches[numbers].select(local_date(log.timezone).cast(pl.String)).to_series()


def former_addresses(events: Events, sizes: Ints) -> pl.DataFrame:
    """`former slug title`: the address that an event's name alone gives, and where it leads."""
    parts = pl.DataFrame({"name": events.by_name, "part": _parts(events.by_name, sizes)})
    first = parts.with_columns(event=events.of_match).unique(["name", "part"], keep="first")
    former = events.names[first["name"]] + _endings(first["part"].to_numpy())
    return events.table["slug", "title"][first["event"]].select(slugs(former).alias("former"), "*")


def _stretches(matches: pl.DataFrame, zone: str, two_sided: bool) -> tuple[pl.DataFrame, Ints]:
    """A row for each run of matches with one event and day, and the row of each match.

    Names are worked out for those few, since a live site does this after every result.
    """
    block = 100 if two_sided else 10  # matches, where there are no days
    timed = "time" in matches
    when = local_date(zone) if timed else pl.int_range(pl.len()) // block * block
    keys = matches.select(*(name for name in _NAMES if name in matches), when=when)
    starts = keys.select(pl.any_horizontal(pl.all().ne_missing(pl.all().shift()))).to_series()
    when = pl.col("when")
    if timed:
        period = when.dt.strftime("%B %Y" if two_sided else "%-d %B %Y")
    else:
        period = pl.format("Matches {} to {}", when + 1, when + block)
    absent = {name: pl.lit(None, pl.String) for name in _NAMES if name not in keys}
    stretches = keys.filter(starts).with_columns(path=section_path(keys), **absent)
    stretches = stretches.with_columns(
        name=pl.coalesce("event", period), day=when if timed else pl.lit(None, pl.Date)
    )
    return stretches, np.cumsum(starts.to_numpy()) - 1


def _with_pages(stretches: pl.DataFrame) -> pl.DataFrame:
    """With the `page` from which an address is made, and the `title` that readers see."""
    name, year = pl.col("name"), pl.col("year")
    # The first to bear a name keeps its address when the name comes back.
    later = pl.when(year > year.min().over("path", "name")).then(pl.format("\n{}", year))
    recurs = (year.n_unique().over("path", "name") > 1) & ~name.str.contains(year.cast(pl.String))
    return _with_years(stretches).with_columns(
        page=pl.concat_str("path", name, later, ignore_nulls=True),
        title=pl.concat_str(
            _worded("event", name), pl.when(recurs).then(year), separator=" ", ignore_nulls=True
        ),
    )


def section_title() -> pl.Expr:
    """Such as `Season 2, Division A`; null with neither."""
    parts = (_worded(name, pl.col(name)) for name in SECTIONS)
    return printable(pl.concat_str(parts, separator=", ", ignore_nulls=True).replace("", None))


def _worded(kind: str, name: pl.Expr) -> pl.Expr:
    """A bare number or letter gets the word for what it is."""
    bare = name.str.contains(
        r"^(\d{1,3}|\p{L})$" if kind == "event" else r"^(\P{L}+|\p{L}|[IVX]+)$"
    )
    return pl.when(bare).then(f"{kind.title()} " + name).otherwise(name)


def _with_years(matches: pl.DataFrame) -> pl.DataFrame:
    """`year` tells apart events of one name, where no season does."""
    day, run = pl.col("day"), ("path", "name", "run")
    pause = (day.diff().dt.total_days() > _BREAK).fill_null(False)
    start = pl.when((day.max() - day.min()).dt.total_days() < 365).then(day.min()).otherwise(day)
    return matches.with_columns(run=pause.cum_sum().over("path", "name")).with_columns(
        year=pl.when(pl.col("season").is_null()).then(start.over(run).dt.year())
    )


def _numbered(values: pl.Series) -> Ints:
    """For each value a number from 0, which rises with its first appearance."""
    _, first, distinct = np.unique(values.rank("dense").to_numpy(), True, True)
    return np.asarray(np.argsort(np.argsort(first)).astype(np.int32)[distinct])


def _parts(page: Ints, sizes: Ints) -> Ints:
    """For each match, the part of its page that it is on, from 1."""
    order = np.argsort(page, kind="stable")
    lengths = np.bincount(page)
    first = np.repeat(run_starts(lengths)[:-1], lengths)  # of each match's page, in that order
    rows_before = run_starts(sizes[order])[:-1]
    fills = (rows_before - rows_before[first]) // _ROWS
    steps = np.cumsum(np.diff(fills, prepend=0) > 0)  # one match may fill several parts
    part = np.empty(len(page), np.int32)
    part[order] = steps - steps[first] + 1
    return part


def _endings(parts: Ints) -> pl.Series:
    part = pl.lit(pl.Series(parts))
    ending = pl.when(part > 1).then(pl.format(", part {}", part)).otherwise(pl.lit(""))
    return pl.select(ending).to_series()
