"""A page for each player, and the history that their charts are drawn from."""

from collections.abc import Callable

import numpy as np
import polars as pl

from placings.web.history_chart import drawn_points
from placings.web.site import figures
from placings.web.site.company import usual_company
from placings.web.site.edition import Edition, grouped, records
from placings.web.site.list_pages import recent_span, shown
from placings.web.site.results import record

_RECENT = 20


def write_players(site: Edition, matches: pl.DataFrame, advance: Callable[[float], None]) -> None:
    size, number = site.people.height, site.results["number"].to_numpy()
    teammates, opponents = (
        usual_company(site.ratings.log, site.teams, number, size, together=together)
        for together in (True, False)
    )
    tables = (_recent(site, matches), teammates, opponents, _histories(site))
    span, ranked = recent_span(site), site.current.ranked.height
    for player, recent, mates, rivals, history in zip(
        records(_careers(site)), *(grouped(table, "number", size) for table in tables), strict=True
    ):
        site.script(player.slug, history[0][1:] if history else [[], [], []])
        site.page(
            f"players/{player.slug}.html",
            "player.html",
            player=player,
            charted=bool(history),
            matches=recent,
            teammates=mates,
            opponents=rivals,
            recent=span,
            ranked=ranked,
        )
        advance(1)


def _careers(site: Edition) -> pl.DataFrame:
    """Everyone's line in the list, record and peak, by number."""
    results = site.results.with_columns(
        pl.col("number").cast(pl.UInt32), matches=pl.int_range(1, pl.len() + 1).over("number")
    )
    # Those who share last place, such as all who retired, are on no podium however few finish.
    shares_last = pl.col("tied") & (2 * pl.col("mean_place") - pl.col("place") == pl.col("teams"))
    podium = (pl.col("place") <= 3) & ~shares_last
    totals = results.group_by("number").agg(
        podiums=podium.sum(), teams=pl.col("teams").mean(), since=pl.col("time").first(), **record()
    )
    # A lucky start is no peak.
    peaks = (
        results.filter(~site.rules.provisional())
        .group_by("number")
        .agg(pl.col("rating", "deviation", "time").get(pl.col("rating").arg_max()))
        .rename({"rating": "peak", "deviation": "peak_deviation", "time": "peak_time"})
    )
    return (
        site.people.select("number", "slug")
        .join(shown(site, site.current), on="slug")
        .join(totals, on="number", how="left")
        .join(peaks, on="number", how="left")
        .sort("number")
        .with_columns(
            site.figures.rated("peak", "peak_deviation").alias("peak"),
            figures.when("peak_time", site.timed),
            figures.when("since", site.timed),
            figures.fixed(pl.col("mean_place"), 1),
            figures.fixed(pl.col("teams"), 0),
        )
    )


def _recent(site: Edition, matches: pl.DataFrame) -> pl.DataFrame:
    """Everyone's last matches, latest first, with the other side or else the teammates."""
    log, results = site.ratings.log, site.results
    recent = results.reverse().filter(pl.int_range(pl.len()).over("number") < _RECENT)
    team = recent["team"].to_numpy()
    if site.two_sided:
        first = log.team_start[recent["match"].to_numpy()]
        team = np.where(team == first, first + 1, first)
    members = results.group_by("team", maintain_order=True).agg("number")["number"]
    other = results[log.row_start[team]].select(against="score", their_rating="rating")
    recent = pl.DataFrame(
        [*recent, *other, *matches[recent["match"]].select("date", "title", "slug")]
    ).with_columns(others=members[team])
    return recent.select(
        *("number", "match", "date", "title", "slug", "others", "teams", "won", "drew"),
        site.figures.rating("their_rating"),
        rating=site.figures.rated(),
        change=figures.coloured(site.figures.change()),
        place=figures.place(),
        score=figures.score() + "–" + figures.score("against"),
    )


def _histories(site: Edition) -> pl.DataFrame:
    """`number time rating deviation`, with a list in each cell."""
    points = drawn_points(site.history).join(site.people, on="player", maintain_order="left")
    values = pl.col("rating", "deviation").round(site.figures.change_decimals + 1)
    return points.with_columns(values).group_by("number").agg("time", "rating", "deviation")
