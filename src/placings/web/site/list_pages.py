"""The front page, the year-end lists, the page of the top players and the download."""

import io

import polars as pl

from placings.spreadsheet import write_csv
from placings.web.pages import COLOURS
from placings.web.site.edition import Edition, records
from placings.web.site.figures import coloured, when
from placings.web.site.lists import RECENT_DAYS, RatingList, leaders, recent_matches

_FIRST = 100  # rows in the page itself; the others load when a reader searches, sorts or asks


def shown(site: Edition, listed: RatingList) -> pl.DataFrame:
    """A list as the text that list.js shows, with `rated` and `moved` as HTML for templates."""
    table = listed.table.drop("country", strict=False)
    change = pl.when("new").then(pl.lit("new")).otherwise(site.figures.change(small=False))
    return table.join(site.people, on="player", maintain_order="left").select(
        "slug",
        "label",
        "country",
        pl.col("rank").cast(pl.String).fill_null(""),
        site.figures.rating("rating"),
        site.figures.rating("deviation"),
        change.alias("change"),
        "matches",
        when("last_played", timed=True),
        pl.col("provisional", "inactive").cast(pl.Int8),
        alias=pl.when(pl.col("player") != pl.col("label")).then("player").otherwise(pl.lit("")),
        rated=site.figures.rated(),
        moved=coloured(change),
    )


def recent_span(site: Edition) -> str:
    if site.timed:
        return f"last {RECENT_DAYS} days"
    matches = recent_matches(site.ratings)
    return "last match" if matches == 1 else f"last {matches:,} matches"


def write_lists(site: Edition, fitted: bool) -> None:
    """`fitted` says whether the system learned its settings from the whole log."""
    for listed in (site.current, *site.year_ends):
        table, data = shown(site, listed), f"list-{listed.year or 'current'}"
        text = table.drop("rated", "moved")
        site.script(data, {"columns": text.columns, "rows": text.rows()})
        site.page(
            f"years/{listed.year}.html" if listed.year else "index.html",
            "list.html",
            listed=listed,
            data=data,
            rows=list(records(table.head(_FIRST))),
            countries=[name for name in table["country"].unique().sort() if name],
            recent=recent_span(site),
            fitted=fitted,
        )
    _write_history(site)
    _write_download(site)
    site.page("compare.html", "compare.html")


def _write_history(site: Edition) -> None:
    lists = [site.current, *reversed(site.year_ends)]
    top = leaders(lists, len(COLOURS)) or site.current.table["player"].head(len(COLOURS)).to_list()
    lines = pl.DataFrame({"player": top}, {"player": pl.String})
    podiums = [
        (listed, list(records(shown(site, RatingList(listed.ranked.head(3), None)))))
        for listed in lists
    ]
    lines = lines.join(site.people, on="player", maintain_order="left")
    site.page("history.html", "history.html", lines=list(records(lines)), podiums=podiums)


def _write_download(site: Edition) -> None:
    file = io.BytesIO()
    write_csv(site.current.table.drop("new"), file)
    site.write("ratings.csv", file.getvalue())
