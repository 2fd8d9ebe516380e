"""A page for each player, the pages of all their matches, and the data behind their charts."""

from collections.abc import Callable
from typing import Any

import polars as pl

from placings.web.history_chart import chart_points
from placings.web.names import slug
from placings.web.site import formatting
from placings.web.site.addresses import write_redirects
from placings.web.site.context import SiteContext, grouped, records
from placings.web.site.match_rows import MatchRows
from placings.web.site.meetings import most_met
from placings.web.site.pages.compare import head_to_head_data
from placings.web.site.pages.lists import context_path, recent_span, shown
from placings.web.site.results import numbered, record

_RECENT = 20
_PAGE = 500  # matches


def write_players(
    site: SiteContext, seasons: pl.DataFrame, advance: Callable[[float], None]
) -> None:
    """`seasons` has a row, with their `number`, for each table that a player is in."""
    size, number = site.people.height, site.results["number"].to_numpy()
    teammates, opponents = (
        most_met(site.log, site.teams, number, size, together=together)
        for together in (True, False)
    )
    tables = (teammates, opponents, seasons, _contexts(site), _histories(site))
    columns, slugs = MatchRows(site), site.people["slug"].to_list()
    span, ranked = recent_span(site), site.current.ranked.height
    for player, (rows, dates), versus, mates, rivals, standings, contexts, history in zip(
        records(_careers(site)),
        columns.by_player(),
        head_to_head_data(site),
        *(grouped(table, "number", size) for table in tables),
        strict=True,
    ):
        advance(1)
        if not player.listed:
            continue
        site.script(player.slug, {"history": history[0][1:] if history else [[]], **versus})
        site.page(
            f"players/{player.slug}.html",
            "player.html",
            player=player,
            charted=bool(history),
            rows=rows[:_RECENT],
            more=len(rows) > _RECENT,
            columns=columns,
            teammates=mates,
            opponents=rivals,
            seasons=standings,
            contexts=contexts,
            slugs=slugs,
            recent=span,
            ranked=ranked,
        )
        if len(rows) > _RECENT:
            _write_matches(site, player, rows, dates, columns)
    with_page = site.people.filter("listed")["player", "slug", "label"]
    now = {player: (own, label) for player, own, label in with_page.rows()}
    moves = [(slug(old), *now[new]) for old, new in site.former_names.items() if new in now]
    write_redirects(site, "players", moves)


def _write_matches(
    site: SiteContext, player: Any, rows: list[str], dates: pl.Series, columns: MatchRows
) -> None:
    parts = [slice(first, first + _PAGE) for first in range(0, len(rows), _PAGE)]
    names = [player.slug, *(f"{player.slug}-{number + 1}" for number in range(1, len(parts)))]
    pages = [
        (name, dates[part][-1], dates[part][0]) for name, part in zip(names, parts, strict=True)
    ]
    for name, part in zip(names, parts, strict=True):
        values = {
            "player": player,
            "rows": rows[part],
            "columns": columns,
            "pages": pages,
            "page": name,
        }
        site.page(f"matches/{name}.html", "matches.html", **values)


def _careers(site: SiteContext) -> pl.DataFrame:
    """Everyone's line in the list, record and peak, by number."""
    # Those who share last place, such as all who retired, are on no podium however few finish.
    podium = (pl.col("place") <= 3) & ~(pl.col("tied") & (pl.col("last") | pl.col("drew")))
    totals = site.results.group_by("number").agg(
        podiums=podium.sum(),
        teams=pl.col("teams").mean(),
        since=pl.col("time").first(),
        until=pl.col("time").last(),
        **record(),
    )
    peaks = site.peaks.select(
        "number",
        peak=site.numbers.rated(),
        peak_rank=pl.col("rating").rank("min", descending=True),
        peak_time=formatting.when("time", site.log),
    )
    groups = [
        pl.format("{}: {}", pl.lit(name), pl.col(name)).alias(name)
        for name in site.columns("group")
    ]
    players = site.snapshot.state.players.drop_nulls("player")
    at_home = pl.col("rank").cast(pl.Int64, strict=False).rank("min").over("country")
    return (
        site.people.select("number", "slug", "listed")
        .with_columns(
            players.select(groups=pl.concat_list(groups).list.drop_nulls()) if groups else [],
        )
        .join(shown(site, site.current), on="slug", how="left")
        .join(totals, on="number", how="left")
        .join(peaks, on="number", how="left")
        .sort("number")
        .with_columns(
            formatting.when("since", site.log),
            formatting.when("until", site.log),
            formatting.fixed(pl.col("mean_place"), 1),
            formatting.fixed(pl.col("teams"), 0),
            country_rank=at_home,
        )
    )


def _contexts(site: SiteContext) -> pl.DataFrame:
    """Each player's line in the list of each mode, map or surface that they have played."""
    lines = [
        shown(site, listed).with_columns(path=pl.lit(context_path(*key)), context=pl.lit(key[1]))
        for key, listed in site.contexts.items()
    ]
    people = site.people.select("number", "slug")
    return pl.concat(lines).join(people, "slug", maintain_order="left") if lines else people.clear()


def _histories(site: SiteContext) -> pl.DataFrame:
    """`number time rating deviation day`, and `running` if that differs; a list in each cell."""
    if site.online:
        history, drawn = site.ratings.history(), ["rating", "deviation"]
    else:
        drawn = ["rating", "deviation", "running"]
        history = site.results.join(site.people, "number", maintain_order="left")
    points = chart_points(site.ratings, history.select("player", "time", *drawn))
    points = numbered(site.snapshot, points).with_columns(
        pl.col(drawn).round(site.numbers.decimals + 1)
    )
    return points.group_by("number").agg("time", *drawn[:2], "day", *drawn[2:])
