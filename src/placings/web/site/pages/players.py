"""A page for each player, the pages of all their matches, and the data behind their charts."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from placings.web.history_chart import chart_points
from placings.web.names import slug
from placings.web.site import formatting
from placings.web.site.context import SiteContext, batches, grouped, once_for_each_site, records
from placings.web.site.files import Data, File, Files, gone, moved, page
from placings.web.site.match_rows import MatchRows
from placings.web.site.pages.compare import head_to_head_data
from placings.web.site.pages.lists import context_path, recent_span, shown
from placings.web.site.pages.seasons import seasons_of
from placings.web.site.peaks import peaks_of
from placings.web.site.tables.lists import RatingList
from placings.web.site.tables.meetings import most_met
from placings.web.site.tables.results import record

_RECENT = 20
_PAGE = 500  # matches
_BATCH = 500  # players whose rows are held as text at once

match_rows_of = once_for_each_site(MatchRows)


def player_files(site: SiteContext, wanted: str | None) -> Files:
    for players in batches(site.people["slug"], wanted and _slug_in(wanted), _BATCH):
        results = site.results_in(site.rows_of_players(players))
        if not wanted or wanted.startswith("data/"):
            yield from _data_files(site, players, results)
        yield from _pages(site, players, results)
    yield from _old_addresses(site)


def _slug_in(path: str) -> str:
    """A further page of matches has its number after the slug, whose digest is longer."""
    name = path.removeprefix("data/player-").rpartition("/")[2].partition(".")[0]
    return re.sub(r"-\d{1,6}$", "", name)


def _data_files(site: SiteContext, players: range, results: pl.DataFrame) -> Files:
    for player, history, versus in zip(
        records(site.people[players.start : players.stop]),
        grouped(_histories(site, players, results), "number", players),
        head_to_head_data(site, players, results),
        strict=True,
    ):
        if player.listed:
            value = {"history": history[0][1:] if history else [[]], **versus}
            yield File(f"data/player-{player.slug}.js", partial(Data.of, value))


def _pages(site: SiteContext, players: range, results: pl.DataFrame) -> Files:
    teammates, opponents = (
        most_met(site.log, site.number, site.people.height, results, together=together)
        for together in (True, False)
    )
    seasons = site.numbered(seasons_of(site.studied).lines, players)
    tables = teammates, opponents, seasons, _contexts(site, players)
    columns, span = match_rows_of(site), recent_span(site)
    for player, (rows, dates), mates, rivals, standings, contexts in zip(
        records(_careers(site, players, results)),
        columns.by_player(players, results),
        *(grouped(table, "number", players) for table in tables),
        strict=True,
    ):
        if not player.listed:
            continue
        has_more = (player.played or 0) > _RECENT
        yield page(
            f"players/{player.slug}.html",
            "player.html",
            player=player,
            charted=bool(player.has_history),
            rows=rows[:_RECENT] if has_more else rows,
            more=has_more,
            columns=columns,
            teammates=mates,
            opponents=rivals,
            seasons=standings,
            contexts=contexts,
            slugs=site.people["slug"],
            recent=span,
            ranked=site.current.table["rank"].count(),
        )
        if has_more:
            yield from _match_pages(player, rows, dates, columns)


def _match_pages(player: Any, rows: list[str], dates: pl.Series, columns: MatchRows) -> Files:
    parts = [slice(first, first + _PAGE) for first in range(0, len(rows), _PAGE)]
    names = [player.slug, *(f"{player.slug}-{number + 1}" for number in range(1, len(parts)))]
    pages = [
        (name, dates[part][-1], dates[part][0]) for name, part in zip(names, parts, strict=True)
    ]
    for name, part in zip(names, parts, strict=True):
        values = {"player": player, "rows": rows[part], "columns": columns, "pages": pages}
        yield page(f"matches/{name}.html", "matches.html", page=name, **values)


def _old_addresses(site: SiteContext) -> Files:
    """Those that a league's merges and voids have left without a page."""
    merged, void = site.former_names, site.log.about.get("void_players", ())
    asked = pl.col("player").is_in([*merged, *merged.values(), *void])
    now = {player.player: player for player in records(site.people.filter(asked, "listed"))}
    for old, new in merged.items():
        if old not in now and new in now:
            for folder in "players", "matches":
                yield moved(f"{folder}/{slug(old)}.html", f"{now[new].slug}.html", now[new].label)
    for name in void:
        if name not in now:
            for folder in "players", "matches":
                yield gone(f"{folder}/{slug(name)}.html", "player")
    # A player with few matches has them all on their own page.
    played = np.bincount(site.number, minlength=site.people.height)
    for player in now.values():
        if played[player.number] <= _RECENT:
            yield moved(
                f"matches/{player.slug}.html", f"../players/{player.slug}.html", player.label
            )


def _lines(site: SiteContext, listed: RatingList, players: range) -> pl.DataFrame:
    """Those of some players in a list, as it shows them, with their `number`."""
    own = site.numbered(listed.table, players)
    return shown(site, replace(listed, table=own.drop("number"))).with_columns(own["number"])


def _careers(site: SiteContext, players: range, results: pl.DataFrame) -> pl.DataFrame:
    """Some players' line in the list, record and peak, by number."""
    # Those who share last place, such as all who retired, are on no podium however few finish.
    podium = (pl.col("place") <= 3) & ~(pl.col("tied") & (pl.col("last") | pl.col("drew")))
    totals = results.group_by("number").agg(
        podiums=podium.sum(),
        has_history=pl.col("rating").count() > 0,
        teams=pl.col("teams").mean(),
        since=pl.col("time").first(),
        until=pl.col("time").last(),
        **record(),
    )
    is_asked = pl.col("number").is_between(players.start, players.stop - 1)
    peaks = (
        peaks_of(site)
        .filter(is_asked)
        .select(
            "number",
            peak=site.numbers.rated(),
            peak_rank="rank",
            peak_time=formatting.when("time", site.log),
        )
    )
    groups = [
        pl.format("{}: {}", pl.lit(name), pl.col(name)).alias(name)
        for name in site.columns("group")
    ]
    details = site.snapshot.state.players[players.start : players.stop]
    at_home = site.numbered(_ranks_at_home(site), players).drop("player")
    return (
        site.people["number", "slug", "listed"][players.start : players.stop]
        .with_columns(
            details.select(groups=pl.concat_list(groups).list.drop_nulls()) if groups else [],
        )
        .join(_lines(site, site.current, players).drop("slug"), on="number", how="left")
        .join(at_home, on="number", how="left")
        .join(totals, on="number", how="left")
        .join(peaks, on="number", how="left")
        .sort("number")
        .with_columns(
            formatting.when("since", site.log),
            formatting.when("until", site.log),
            formatting.fixed(pl.col("mean_place"), 1),
            formatting.fixed(pl.col("teams"), 0),
        )
    )


@once_for_each_site
def _ranks_at_home(site: SiteContext) -> pl.DataFrame:
    table = site.current.table
    rank = pl.col("rank").rank("min").over("country") if "country" in table else pl.col("rank")
    return table.select("player", country_rank=rank)


def _contexts(site: SiteContext, players: range) -> pl.DataFrame:
    """Each player's line in the list of each mode, map or surface that they have played."""
    lines = [
        _lines(site, listed, players).with_columns(
            path=pl.lit(context_path(*key)), context=pl.lit(key[1])
        )
        for key, listed in site.contexts.items()
    ]
    return pl.concat(lines) if lines else site.people.clear()


def _histories(site: SiteContext, players: range, results: pl.DataFrame) -> pl.DataFrame:
    """`number time rating deviation day`, and `running` if that differs; a list in each cell."""
    drawn = ["rating", "deviation"] if site.online else ["rating", "deviation", "running"]
    history = results.select("number", "match", "time", *drawn)
    if site.online:  # with the soft resets, each before the match that it precedes
        resets = site.moves_of(players).rename({"running": "rating"}).select(history.columns)
        history = pl.concat([resets, history], how="vertical_relaxed")
    history = history.sort("number", "match", maintain_order=True).rename({"number": "player"})
    points = chart_points(site.ratings, history).rename({"player": "number"})
    points = points.with_columns(pl.col(drawn).round(site.numbers.decimals + 1))
    return points.group_by("number").agg("time", *drawn[:2], "day", *drawn[2:])
