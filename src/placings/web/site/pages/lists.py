"""The front page, the other lists and their downloads, and the page of the top players."""

import io
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from placings.engine.offsets import labels_of
from placings.engine.settings import unlearned
from placings.log.moments import DAY
from placings.ratings.answers.ranking import ACTIVE, PROVISIONAL, ranked
from placings.spreadsheet import write_csv
from placings.web.names import labels, printable, slug
from placings.web.pages import COLOURS
from placings.web.site.context import SiteContext, once_for_each_site, records
from placings.web.site.files import Data, File, Files, Page
from placings.web.site.formatting import NumberFormat, coloured, when
from placings.web.site.pages.title_race import title_races
from placings.web.site.peaks import peaks_of
from placings.web.site.tables.lists import RECENT_DAYS, RatingList, leaders, recent_matches
from placings.web.site.tables.search import people_called

_FIRST = 100  # rows in the page itself; the others load when a reader searches, sorts or asks
_MEMBERS = 4  # named beside a group
_END = "\0"  # of a row of CSV that is to be cut out, since no name can hold it


def shown(site: SiteContext, listed: RatingList) -> pl.DataFrame:
    """A list as text, with `rated` and `moved` as HTML for templates."""
    rated = listed.table.select(rated=_numbers_for(site, listed).rated())
    return _as_text(site, listed).with_columns(*rated, moved=coloured(pl.col("change")))


def _numbers_for(site: SiteContext, listed: RatingList) -> NumberFormat:
    if listed.published_under in (None, site.ratings.system.key):
        return site.numbers
    return NumberFormat.to_suit(listed.table.select("rating", change=0.0))  # on another scale


def _as_text(site: SiteContext, listed: RatingList) -> pl.DataFrame:
    """What list.js shows of a list."""
    table, change, numbers = listed.table, pl.lit(""), _numbers_for(site, listed)
    if "change" in table:
        change = pl.when("new").then(pl.lit("new")).otherwise(numbers.change(small=False))
    tiers = []
    if "tier" in table:
        tiers = [numbers.rating("shown"), printable(pl.col("tier")).fill_null("")]
    people = _as_published(site, table) if listed.official else site.people
    people = people.select("player", "slug", "label", "country", "alias")
    return people.join(table, on="player", maintain_order="right").select(
        "slug",
        "label",
        "country",
        pl.col("rank").cast(pl.String).fill_null(""),
        numbers.rating("rating"),
        numbers.rating("deviation"),
        change.alias("change"),
        "matches",
        when("last_played", site.log),
        "status",
        *tiers,
        "alias",
    )


def _as_published(site: SiteContext, table: pl.DataFrame) -> pl.DataFrame:
    """The people of an official list, with the names and countries of then and today's pages.

    One whose matches have all been voided has no page, and so an empty `slug`.
    """
    today = site.people.select("slug", "alias", id_today="player", label_today="label")
    then = table.select(
        "player",
        labels(table),
        country=printable(pl.lit(table.get_column("country", default=None), pl.String)),
        id_today=pl.col("player").replace(site.former_names),
    )
    other_label = pl.when(pl.col("label_today") != pl.col("label")).then("label_today")
    return then.join(today, on="id_today", how="left", maintain_order="left").with_columns(
        pl.col("slug", "country").fill_null(""),
        alias=pl.concat_str(other_label, "alias", separator=" ", ignore_nulls=True),
    )


def recent_span(site: SiteContext) -> str:
    """The time that a change in today's list covers."""
    if since := site.current.since:
        return f"since the official list of {since.day} {since:%B %Y}"
    if site.timed:
        return f"in the last {RECENT_DAYS} days"
    matches = recent_matches(site.ratings)
    return "in the last match" if matches == 1 else f"in the last {matches:,} matches"


def context_path(column: str, value: str) -> str:
    return f"lists/{slug(f'{column}={value}')}.html"


def list_files(site: SiteContext, wanted: str | None) -> Files:
    yield from _files_of(site, "index.html", "current", site.current)
    for listed in site.year_ends:
        kind = "official" if listed.official else "year"
        yield from _files_of(site, f"years/{listed.year}.html", kind, listed)
    for listed in site.official:
        path = f"published/{listed.date}.html"
        yield from _files_of(site, path, "official", listed)
    for key, listed in site.contexts.items():
        path = context_path(*key)
        yield from _files_of(site, path, "context", listed, context=key)
    if peaks_of(site).height:
        yield from _files_of(site, "peaks.html", "peaks", _peaks(site))
    if site.official:
        yield File("published/index.html", partial(_archive, site))
    if site.columns("group"):
        yield File("groups.html", lambda: _page(site, "groups.html", lists=_groups(site)))
    yield File("history.html", partial(_history, site))


def search_page(site: SiteContext, query: str) -> Page:
    """The front page with those whom a search finds, for a browser that runs no scripts."""
    found = site.current.table.join(
        people_called(site.people, query), "player", "semi", maintain_order="left"
    )
    return _list_page(site, "index.html", "current", site.current, found, query=query)


def _files_of(site: SiteContext, path: str, kind: str, listed: RatingList, **values: Any) -> Files:
    """A list's page, the data that list.js searches, and the download as a file and by row."""
    data, download = _data_name(path), _download_path(path)
    yield File(path, partial(_list_page, site, path, kind, listed, **values))
    yield File(f"data/{data}.js", lambda: _list_data(site, listed))
    yield File(download, lambda: _csv(site, kind, listed))
    yield File(
        f"data/{data}-csv.js", lambda: Data.of(_csv(site, kind, listed, _END).decode().split(_END))
    )


def _data_name(path: str) -> str:
    return "list-" + ("current" if path == "index.html" else PurePosixPath(path).stem)


def _download_path(path: str) -> str:
    return "ratings.csv" if path == "index.html" else path.replace(".html", ".csv")


def _page(site: SiteContext, template: str, **values: Any) -> Page:
    """With what the links between lists need."""
    contexts = [(context_path(*key), *key) for key in site.contexts]
    common = {"contexts": contexts, "has_peaks": peaks_of(site).height > 0}
    return Page(f"site/{template}", common | values)


def _list_page(
    site: SiteContext,
    path: str,
    kind: str,
    listed: RatingList,
    found: pl.DataFrame | None = None,
    **values: Any,
) -> Page:
    """It shows the first rows of the list, or of those that a search has `found`."""
    first = (listed.table if found is None else found).head(_FIRST)
    countries = listed.table.get_column("country", default=pl.Series([], dtype=pl.String))
    countries = pl.select(printable(pl.lit(countries.unique().drop_nulls()))).to_series()
    return _page(
        site,
        "list.html",
        kind=kind,
        races=title_races(site.studied) if kind == "current" else [],
        listed=listed,
        rows=list(records(shown(site, replace(listed, table=first)))),
        data=_data_name(path),
        download=_download_path(path),
        countries=countries.unique().sort().to_list(),
        recent=recent_span(site),
        fitted=bool(unlearned(site.given)),  # whether the settings come from the whole log
        **values,
    )


def _list_data(site: SiteContext, listed: RatingList) -> Data:
    """A list of values for each column. Polars writes that many times as fast as rows."""
    return Data(_as_text(site, listed).select(pl.all().implode()).write_ndjson().rstrip())


def _csv(site: SiteContext, kind: str, listed: RatingList, line_end: str = "\n") -> bytes:
    """With the decimals that the page shows."""
    table, decimals = listed.table.drop("new", strict=False), _numbers_for(site, listed).decimals
    rounded = pl.col(pl.Float64).round(decimals)
    table = table.with_columns(rounded if decimals else rounded.cast(pl.Int64, strict=False))
    table = table.rename({"last_played": "time"} if kind == "peaks" else {})
    write_csv(table, file := io.BytesIO(), line_end)
    return file.getvalue()


def _archive(site: SiteContext) -> Page:
    return _page(site, "published.html", podiums=_podiums(site, site.official[::-1]))


@once_for_each_site
def _peaks(site: SiteContext) -> RatingList:
    """The peaks as a list, in which `last_played` is the time of the peak."""
    status = pl.col("status").replace(PROVISIONAL, ACTIVE)  # no peak is provisional
    now = site.current.table.select("player", "matches", pl.col("^(name|country)$"), status)
    peaks = peaks_of(site)
    table = peaks.select(
        "rank",
        player=site.people["player"][peaks["number"]],
        rating="rating",
        deviation="deviation",
        last_played="time",
    )
    return RatingList(table.join(now, "player", maintain_order="left"))


def _groups(site: SiteContext) -> dict[str, list[Any]]:
    """For each column of groups, its list, with the players who were in each last."""
    ratings, lists = site.ratings.groups(), {}
    with_page = site.people.filter("listed")["number"].implode()
    for column in (each for each in site.model.offset_columns if each.kind == "group"):
        members = pl.col("number").filter(pl.col("number").is_in(with_page))
        results = site.results.rows["match", "time"].with_columns(number=site.number)
        played = results.group_by(group=pl.lit(labels_of(site.log, column).series())).agg(
            matches=pl.col("match").n_unique(),
            last_played=pl.col("time").max(),
            members=members.reverse().unique(maintain_order=True).head(_MEMBERS),
        )
        own = ratings.filter(column=column.name) if "column" in ratings else ratings
        table = own.join(played, "group", maintain_order="left")
        table = _ranked_like_players(site, table).with_columns(
            printable(pl.col("group")),
            when("last_played", site.log),
            site.numbers.change("rating", small=False).alias("rating"),
            site.numbers.rating("deviation"),
        )
        lists[column.name] = [
            (row, list(records(site.people[row.members]))) for row in records(table)
        ]
    return lists


def _ranked_like_players(site: SiteContext, groups: pl.DataFrame) -> pl.DataFrame:
    figures = (groups[name].to_numpy() for name in ("rating", "deviation", "matches"))
    last_played = groups["last_played"].to_physical().to_numpy() / DAY
    inactive = site.rules.inactive(site.snapshot, last_played)
    return ranked(groups, site.rules.provisional(*figures), inactive)


def _podiums(site: SiteContext, lists: list[RatingList]) -> list[tuple[RatingList, list[Any]]]:
    """Each list with the rows of its first three."""
    tops = (shown(site, replace(listed, table=listed.ranked.head(3))) for listed in lists)
    return [(listed, list(records(top))) for listed, top in zip(lists, tops, strict=True)]


def _history(site: SiteContext) -> Page:
    lists = [site.current, *reversed(site.year_ends)]
    top = leaders(lists, len(COLOURS), site.former_names)
    top = top or site.current.table["player"].head(len(COLOURS)).to_list()
    lines = pl.DataFrame({"player": top}, {"player": pl.String})
    lines = lines.join(site.current.table, on="player", maintain_order="left")
    drawn = list(records(shown(site, RatingList(lines))))
    return _page(site, "history.html", lines=drawn, podiums=_podiums(site, lists))
