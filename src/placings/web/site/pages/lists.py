"""The front page, the other lists and their downloads, and the page of the top players."""

import io
from typing import Any

import polars as pl

from placings.engine.offsets import labels_of
from placings.log.moments import DAY
from placings.ratings.answers.ranking import ACTIVE, PROVISIONAL, ranked
from placings.spreadsheet import write_csv
from placings.web.names import printable, slug
from placings.web.pages import COLOURS
from placings.web.site.context import SiteContext, records
from placings.web.site.formatting import coloured, when
from placings.web.site.lists import RECENT_DAYS, RatingList, leaders, recent_matches

_FIRST = 100  # rows in the page itself; the others load when a reader searches, sorts or asks
_MEMBERS = 4  # named beside a group


def shown(site: SiteContext, listed: RatingList) -> pl.DataFrame:
    """A list as the text that list.js shows, with `rated` and `moved` as HTML for templates."""
    table, change = listed.table, pl.lit("")
    if "change" in table:
        change = pl.when("new").then(pl.lit("new")).otherwise(site.numbers.change(small=False))
    tiers = []
    if site.tiers and "tier" in table:
        tiers = [site.numbers.rating("shown"), printable(pl.col("tier")).fill_null("")]
    people = site.people.select("player", "slug", "label", "country", "alias")
    return people.join(table, on="player", maintain_order="right").select(
        "slug",
        "label",
        "country",
        pl.col("rank").cast(pl.String).fill_null(""),
        site.numbers.rating("rating"),
        site.numbers.rating("deviation"),
        change.alias("change"),
        "matches",
        when("last_played", site.log),
        "status",
        *tiers,
        "alias",
        rated=site.numbers.rated(),
        moved=coloured(change),
    )


def recent_span(site: SiteContext) -> str:
    if site.timed:
        return f"last {RECENT_DAYS} days"
    matches = recent_matches(site.ratings)
    return "last match" if matches == 1 else f"last {matches:,} matches"


def context_path(column: str, value: str) -> str:
    return f"lists/{slug(f'{column}={value}')}.html"


def write_lists(site: SiteContext, fitted: bool) -> None:
    """`fitted` says whether the system learned its settings from the whole log."""
    common = {
        "countries": [name for name in site.people["country"].unique().sort() if name],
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
        site.page(path, "list.html", rows=list(records(table.head(_FIRST))), **values, **common)

    write("index.html", "current", site.current)
    for listed in site.year_ends:
        write(f"years/{listed.year}.html", "year", listed)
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


def _write_history(site: SiteContext) -> None:
    lists = [site.current, *reversed(site.year_ends)]
    top = leaders(lists, len(COLOURS)) or site.current.table["player"].head(len(COLOURS)).to_list()
    podiums = [
        (listed, list(records(shown(site, RatingList(listed.ranked.head(3)))))) for listed in lists
    ]
    lines = pl.DataFrame({"player": top}, {"player": pl.String})
    lines = lines.join(site.current.table, on="player", maintain_order="left")
    drawn = list(records(shown(site, RatingList(lines))))
    site.page("history.html", "history.html", lines=drawn, podiums=podiums)
