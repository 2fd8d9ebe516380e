"""A page for each event, and an index of them for each year."""

from collections.abc import Callable
from itertools import groupby
from operator import attrgetter

import numpy as np
import polars as pl

from placings.web.names import printable, slug
from placings.web.site import figures
from placings.web.site.edition import Edition, grouped, records
from placings.web.site.results import record

_ROWS = 3_000  # results on one page; a larger event goes on in parts
_INDEX = 500  # events in one index, where there are no years to go by


def match_events(site: Edition) -> pl.DataFrame:
    """For each match: `id round date`, and the `event` (a number), `title` and `slug` of its page.

    Matches with no event are gathered by day, or by month if they have only two sides.
    """
    log = site.ratings.log
    matches = log.matches.with_row_index("step", 1).with_columns(
        size=np.diff(log.row_start[log.team_start]),
        **{name: pl.lit(None, pl.String) for name in ("event", "round") if name not in log.matches},
    )
    if site.timed:
        period = pl.col("time").dt.strftime("%B %Y" if site.two_sided else "%-d %B %Y")
    else:
        block = 100 if site.two_sided else 10
        first = (pl.col("step") - 1) // block * block
        period = pl.format("Matches {} to {}", first + 1, first + block)
    name, size = pl.col("name"), pl.col("size")
    part = ((size.cum_sum() - size) // _ROWS).rank("dense").over("name")
    matches = matches.with_columns(name=pl.coalesce("event", period)).with_columns(
        pl.when(part > 1).then(pl.format("{}, part {}", name, part)).otherwise(name).alias("name")
    )
    # A race that has its day to itself is better known by its own id.
    alone = pl.col("event").is_null() & name.is_unique() & (site.timed and not site.two_sided)
    alone &= pl.col("match").str.contains(r"\p{L}{3}")
    names = matches["name"].unique(maintain_order=True).to_list()
    return matches.select(
        id=printable(pl.col("match")),
        round=printable(pl.col("round")).fill_null(""),
        date=figures.when("time" if site.timed else "step", site.timed),
        event=name.replace_strict(names, range(len(names)), return_dtype=pl.Int32),
        title=printable(pl.when(alone).then("match").otherwise(name)),
        slug=name.replace_strict(names, [slug(text) for text in names], return_dtype=pl.String),
    ).with_row_index("match")


def write_events(site: Edition, matches: pl.DataFrame, advance: Callable[[float], None]) -> None:
    results = site.results.with_columns(event=matches["event"][site.results["match"]])
    performances = _performances(site, results)
    events = (
        matches.group_by("event", maintain_order=True)
        .agg(
            pl.col("title", "slug").first(),
            first=pl.col("date").first(),
            last=pl.col("date").last(),
            matches=pl.len(),
        )
        .join(
            performances.group_by("event").agg(
                players=pl.len(), best=pl.col("number").filter("best")
            ),
            on="event",
            how="left",
            maintain_order="left",
        )
        .with_columns(pl.col("players").fill_null(0))
        .with_columns(volume=pl.col("first").str.head(4) if site.timed else _volume())
    )
    sides = _sides(site, results)
    for event, own, players, teams in zip(
        records(events),
        *(grouped(table, "event", events.height) for table in (matches, performances, sides)),
        strict=True,
    ):
        by_match = [list(group) for _, group in groupby(teams, attrgetter("match"))]
        site.page(
            f"events/{event.slug}.html",
            "event.html",
            event=event,
            players=players,
            matches=list(zip(own, by_match, strict=True)),
        )
        advance(1)
    volumes = events.reverse().partition_by("volume", as_dict=True)
    names = [name for (name,) in volumes]
    for (name,), volume in volumes.items():
        values = {"events": list(records(volume)), "volume": name, "volumes": names}
        site.page(f"events/{name}.html", "events.html", **values)
        if name == names[0]:
            site.page("events/index.html", "events.html", **values)


def _volume() -> pl.Expr:
    return (pl.col("event") // _INDEX + 1).cast(pl.String)


def _performances(site: Edition, results: pl.DataFrame) -> pl.DataFrame:
    """How each player did in each event, best first."""
    totals = (
        results.filter(pl.col("number") < site.people.height)
        .group_by("event", "number")
        .agg(
            pl.col("rating", "deviation").last(),
            change=pl.when(pl.col("change").count() > 0).then(pl.col("change").sum()),
            # Unlike the mean place, this does not favour a stand-in with one good match.
            beaten=(pl.col("teams") - pl.col("mean_place")).sum(),
            **record(),
        )
    )
    merit = pl.col("wins") + pl.col("draws") / 2 if site.two_sided else pl.col("beaten")
    return totals.sort(-merit, "played", "number").with_columns(
        (merit == merit.max().over("event")).alias("best"),
        figures.fixed(pl.col("mean_place"), 1),
        rating=site.figures.rated(),
        change=figures.coloured(site.figures.change()),
    )


def _sides(site: Edition, results: pl.DataFrame) -> pl.DataFrame:
    """Each match's teams in finishing order, with their members' ratings and changes."""
    return (
        results.with_columns(change=figures.coloured(site.figures.change()))
        .group_by("team", maintain_order=True)
        .agg(
            pl.col("event", "match", "place", "tied", "drew", "score").first(),
            pl.col("rating", "deviation").first(),  # shown for solo players only
            members="number",
            changes="change",
        )
        .sort("match", "place", maintain_order=True)
        .with_columns(
            figures.score(),
            rating=site.figures.rated(),
            place=figures.place(),
        )
    )
