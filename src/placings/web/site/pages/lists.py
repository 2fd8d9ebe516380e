"""The front page, the other lists and their downloads, and the page of the top players."""

import io
from dataclasses import replace
from typing import Any

import polars as pl

from placings.engine.offsets import labels_of
from placings.log.moments import DAY
from placings.ratings.answers.ranking import ACTIVE, PROVISIONAL, ranked
from placings.spreadsheet import write_csv
from placings.web.names import labels, printable, slug
from placings.web.pages import COLOURS
from placings.web.site.context import SiteContext, records
from placings.web.site.formatting import NumberFormat, coloured, when
from placings.web.site.lists import RECENT_DAYS, RatingList, leaders, recent_matches

_FIRST = 100  # rows in the page itself; the others load when a reader searches, sorts or asks
_MEMBERS = 4  # named beside a group


def shown(site: SiteContext, listed: RatingList) -> pl.DataFrame:
    """A list as the text that list.js shows, with `rated` and `moved` as HTML for templates."""
    table, change, numbers = listed.table, pl.lit(""), site.numbers
    if listed.published_under not in (None, site.ratings.system.key):  # so on another scale
        numbers = NumberFormat.to_suit(table.select("rating", change=0.0))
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
        rated=numbers.rated(),
        moved=coloured(change),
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


def write_lists(site: SiteContext, fitted: bool) -> None:
    """`fitted` says whether the system learned its settings from the whole log."""
    common = {
        "contexts": [(context_path(*key), *key) for key in site.contexts],
        "recent": recent_span(site),
        "fitted": fitted,
    }

    def write(path: str, kind: str, listed: RatingList, **values: Any) -> None:
        stem = "current" if kind == "current" else path.removesuffix(".html").split("/")[-1]
        table, data = shown(site, listed), f"list-{stem}"
        text = table.drop("rated", "moved")
        site.script(data, {"columns": text.columns, "rows": text.rows()})
        download = "ratings.csv" if kind == "current" else path.replace(".html", ".csv")
        stored = listed.table.drop("new", strict=False)
        write_csv(
            stored.rename({"last_played": "time"} if kind == "peaks" else {}), file := io.BytesIO()
        )
        site.write(download, file.getvalue())
        values |= {"kind": kind, "listed": listed, "data": data, "download": download}
        values["countries"] = [name for name in table["country"].unique().sort() if name]
        site.page(path, "list.html", rows=list(records(table.head(_FIRST))), **values, **common)

    write("index.html", "current", site.current)
    for listed in site.year_ends:
        write(f"years/{listed.year}.html", "official" if listed.official else "year", listed)
    for listed in site.official:
        write(f"published/{listed.date}.html", "official", listed)
    if site.official:
        podiums = _podiums(site, site.official[::-1])
        site.page("published/index.html", "published.html", podiums=podiums, **common)
    for key, listed in site.contexts.items():
        write(context_path(*key), "context", listed, context=key)
    write("peaks.html", "peaks", _peaks(site))
    if site.columns("group"):
        site.page("groups.html", "groups.html", lists=_groups(site), **common)
    _write_history(site)


def _peaks(site: SiteContext) -> RatingList:
    """The peaks as a list, in which `last_played` is the time of the peak."""
    status = pl.col("status").replace(PROVISIONAL, ACTIVE)  # no peak is provisional
    now = site.current.table.select("player", "matches", pl.col("^(name|country)$"), status)
    table = site.peaks.select(
        rank=pl.col("rating").rank("min", descending=True),
        player=site.people["player"][site.peaks["number"]],
        rating="rating",
        deviation="deviation",
        last_played="time",
    )
    return RatingList(table.join(now, "player", maintain_order="left"))


def _groups(site: SiteContext) -> dict[str, list[Any]]:
    """For each column of groups, its list, with the players who were in each last."""
    ratings, lists = site.ratings.groups(), {}
    people = list(records(site.people))
    with_page = site.people.filter("listed")["number"].implode()
    for column in (each for each in site.model.offset_columns if each.kind == "group"):
        members = pl.col("number").filter(pl.col("number").is_in(with_page))
        played = site.results.group_by(group=pl.lit(labels_of(site.log, column).series())).agg(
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
        lists[column.name] = [(row, [people[n] for n in row.members]) for row in records(table)]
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


def _write_history(site: SiteContext) -> None:
    lists = [site.current, *reversed(site.year_ends)]
    top = leaders(lists, len(COLOURS), site.former_names)
    top = top or site.current.table["player"].head(len(COLOURS)).to_list()
    lines = pl.DataFrame({"player": top}, {"player": pl.String})
    lines = lines.join(site.current.table, on="player", maintain_order="left")
    drawn = list(records(shown(site, RatingList(lines))))
    site.page("history.html", "history.html", lines=drawn, podiums=_podiums(site, lists))
