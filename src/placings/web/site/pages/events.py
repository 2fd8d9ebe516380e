"""A page for each event, and an index of them for each year."""

from functools import partial
from itertools import groupby
from operator import attrgetter

import numpy as np
import polars as pl

from placings.kernels import Ints
from placings.ratings.changes.reasons import surprising
from placings.web.site import formatting
from placings.web.site.context import SiteContext, batches, grouped, once_for_each_site, records
from placings.web.site.files import Data, File, Files, Page, gone, moved, page
from placings.web.site.pages.seasons import seasons_of
from placings.web.site.tables.events import dates, events_of, former_addresses
from placings.web.site.tables.results import record

# An index goes on in parts beyond so many events, or rows of results: it adds those up.
_INDEX_EVENTS, _INDEX_ROWS = 500, 200_000
_BATCH = 200  # events whose results are held as text at once
_SLOT = r"(?i)(\d|\b\w|^|^(red|blue|home|away|white|black|winners?|losers?))$"


def event_files(site: SiteContext, wanted: str | None) -> Files:
    # A void or an earlier result can push a match to the next part, where site.js then finds it.
    yield File("data/anchors.js", partial(_anchors, site))
    volumes = _volumes(site)
    for name in volumes:
        yield File(f"events/{name}.html", partial(_index, site, name))
    if volumes:
        yield File("events/index.html", partial(_index, site, next(iter(volumes))))

    slug = wanted and wanted.removeprefix("events/").removesuffix(".html")
    for batch in batches(site.events.table["slug"], slug, _BATCH):
        yield from _event_pages(site, batch)
    yield from _old_addresses(site)


@once_for_each_site
def _volumes(site: SiteContext) -> dict[str, pl.DataFrame]:
    """The events of each page of the index, the latest first. `2024-2` goes on from `2024`."""
    events = site.events.table
    rows_before = pl.col("rows").cum_sum() - pl.col("rows")
    filled = pl.int_range(pl.len()) // _INDEX_EVENTS + rows_before // _INDEX_ROWS
    if site.timed:
        events = events.with_columns(year=dates(site.log, events["first"].to_numpy()).str.head(4))
        part = filled.rank("dense").over("year")
        name = pl.when(part > 1).then(pl.format("{}-{}", "year", part)).otherwise("year")
    else:
        name = filled.rank("dense").cast(pl.String)
    volumes = events.with_columns(volume=name).reverse().partition_by("volume", as_dict=True)
    return {name: volume for (name,), volume in volumes.items()}


def _index(site: SiteContext, name: str) -> Page:
    volumes = _volumes(site)
    events = volumes[name]
    matches = _matches_in(site, range(events["event"][-1], events["event"][0] + 1))
    rows = site.rows_of_matches(matches)
    seats = site.results.rows["teams", "mean_place"][rows].with_columns(
        number=site.number[rows],
        event=np.repeat(site.events.of_match[matches], site.match_sizes[matches]),
    )
    players = seats.filter(pl.col("number") < site.people.height).group_by("event", "number")
    best = pl.col("number").filter(pl.col("beaten") == pl.col("beaten").max()).sort()
    totals = players.agg(beaten=_beaten()).group_by("event").agg(players=pl.len(), best=best)
    events = _dated(site, events).join(totals, on="event", how="left", maintain_order="left")
    events = events.with_columns(pl.col("players").fill_null(0))
    values = {"events": list(records(events)), "volume": name, "volumes": list(volumes)}
    return Page("site/events.html", values)


def _event_pages(site: SiteContext, batch: range) -> Files:
    numbers = _matches_in(site, batch)
    has_times = (pl.col("clock") != "00:00").any().over("event", "date")
    matches = site.matches(numbers).with_columns(clock=pl.when(has_times).then("clock"))
    results = site.results_in(site.rows_of_matches(numbers))
    results = results.with_columns(event=site.events.of_match[results["match"].to_numpy()])
    tables = matches, _performances(site, results), _sides(site, results)
    for event, own, players, teams in zip(
        records(_dated(site, site.events.table[batch.start : batch.stop])),
        *(grouped(table, "event", batch) for table in tables),
        strict=True,
    ):
        by_match = [list(group) for _, group in groupby(teams, attrgetter("match"))]
        yield page(
            f"events/{event.slug}.html",
            "event.html",
            event=event,
            table=seasons_of(site.studied).after_event.get(event.slug),
            kills="kills" in site.statistics,
            marked=any(team.marked for team in teams),
            players=players,
            matches=list(zip(own, by_match, strict=True)),
        )


def _matches_in(site: SiteContext, events: range) -> Ints:
    of_match = site.events.of_match
    return np.flatnonzero((of_match >= events.start) & (of_match < events.stop))


def _dated(site: SiteContext, events: pl.DataFrame) -> pl.DataFrame:
    """With the dates of the `first` and `last` match in place of their numbers."""
    ends = {name: dates(site.log, events[name].to_numpy()) for name in ("first", "last")}
    return events.with_columns(**ends)


def _anchors(site: SiteContext) -> Data:
    matches = site.matches(np.arange(len(site.log)))
    anchors = matches.group_by("slug", maintain_order=True).agg(pl.col("anchor").str.join(" "))
    return Data.of(anchors.rows())


def _old_addresses(site: SiteContext) -> Files:
    taken = set(site.events.table["slug"])
    for former, slug, title in former_addresses(site.events, site.match_sizes).iter_rows():
        if former not in taken:
            taken.add(former)
            yield moved(f"events/{former}.html", f"{slug}.html", title)
    for slug in _slugs_with_void_matches(site):
        if slug not in taken:
            yield gone(f"events/{slug}.html", "event")


def _slugs_with_void_matches(site: SiteContext) -> list[str]:
    """The addresses that events would have if a league's matches had never been corrected."""
    void = site.log.about.get("void_matches")
    if void is None or void.is_empty():
        return []
    counted = site.log.matches.with_columns(size=site.match_sizes)
    known = void.select(column for column in void if column.count())
    matches = pl.concat([counted, known], how="diagonal_relaxed")
    if "time" in matches:
        matches = matches.sort("time", maintain_order=True)
    events = events_of(matches, matches["size"].to_numpy(), site.log.timezone, site.two_sided)
    return events.table["slug"].to_list()


def _beaten() -> pl.Expr:
    """Unlike the mean place, this does not favour a stand-in with one good match."""
    return (pl.col("teams") - pl.col("mean_place")).sum()


def _performances(site: SiteContext, results: pl.DataFrame) -> pl.DataFrame:
    """How each player did in each event, best first."""
    totals = (
        results.filter(pl.col("number") < site.people.height)
        .group_by("event", "number")
        .agg(
            pl.col("rating", "deviation").last(),
            change=pl.when(pl.col("change").count() > 0).then(pl.col("change").sum()),
            beaten=_beaten(),
            **record(),
        )
    )
    merit = pl.col("wins") + pl.col("draws") / 2 if site.two_sided else pl.col("beaten")
    totals = totals.sort(-merit, "played", "number")
    return totals.with_columns(
        formatting.fixed(pl.col("mean_place"), 1),
        link=site.links.html[totals["number"]],
        rating=site.numbers.rated(),
        change=formatting.coloured(site.numbers.change()),
    )


def _sides(site: SiteContext, results: pl.DataFrame) -> pl.DataFrame:
    """Each match's teams in finishing order, with their members' ratings and changes."""
    mark = pl.when(surprising()).then(pl.lit("*")).otherwise(pl.lit(""))
    of_rows = site.log.rows
    kills = of_rows["kills"][results["row"]].fill_nan(None) if "kills" in of_rows else None
    return (
        results.with_columns(
            link=site.links.html[results["number"]],
            marked=surprising(),
            change=formatting.coloured(site.numbers.change() + mark),
            kills=pl.lit(kills, pl.Float64),
        )
        .with_columns(member=pl.format('<span class="member">{} {}</span> ', "link", "change"))
        .group_by("team", maintain_order=True)
        .agg(
            pl.col("event", "match", "place", "tied", "drew", "last", "score").first(),
            pl.col("link", "rating", "deviation", "change").first(),  # shown for solo players only
            pl.col("marked").any(),
            kills=pl.when(pl.col("kills").count() > 0).then(pl.col("kills").sum()),
            members=pl.col("member").str.join(""),
        )
        .with_columns(name=_team_names(site, results["team"].unique(maintain_order=True)))
        .sort("match", "place", maintain_order=True)
        .with_columns(
            formatting.score(),
            formatting.score("kills").fill_null(""),
            rating=site.numbers.rated(),
            place=formatting.place(),
        )
    )


def _team_names(site: SiteContext, teams: pl.Series) -> pl.Series:
    """As HTML; empty if they say nothing."""
    names = site.log.teams["team"][teams].cast(pl.String).fill_null("")
    if not has_team_names(site.studied):
        return pl.repeat("", len(names), eager=True)
    return pl.select(formatting.cell(names)).to_series()


@once_for_each_site
def has_team_names(site: SiteContext) -> bool:
    """Not if most only number a slot or repeat a player."""
    if site.solo:
        return False
    log, names = site.log, site.log.teams["team"].cast(pl.String).fill_null("")
    first = log.players["player"][log.player[log.row_start[:-1]]]
    repeats = pl.lit(names).str.contains(pl.lit(first), literal=True).fill_null(False)
    idle = names.str.contains(_SLOT) | pl.select(repeats).to_series()
    return 2 * idle.sum() <= len(names)
