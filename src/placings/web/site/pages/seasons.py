"""Each division's table of a season, and that table after each week."""

from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from markupsafe import Markup

from placings.log.names import natural_order
from placings.ratings.rosters import as_row
from placings.tournament.format import stages_of
from placings.tournament.tables.ranking import Figures
from placings.tournament.tables.seasons import SeasonTable, Week, season_tables
from placings.web.fans.words import scoring
from placings.web.names import printable, slug
from placings.web.site.context import SiteContext, once_for_each_site, records
from placings.web.site.files import File, Files, Page
from placings.web.site.pages.title_race import title_races
from placings.web.site.tables.events import section_title

_ROSTER = 6  # players named beside a team
_COLUMNS = 10  # weeks whose points fit beside the table
_PLAYERS: dict[str, Any] = dict.fromkeys(("player", "slug", "title", "team", "points"), pl.String)
_PLAYERS |= dict.fromkeys(("rank", "teams"), pl.Int64)


class _Link(NamedTuple):
    slug: str
    title: str


class Seasons(NamedTuple):
    files: list[File]
    lines: pl.DataFrame  # a row for each table that a `player` is in, the latest first
    after_event: dict[str, str]  # by the slug of an event, that of the table after it


def season_files(site: SiteContext, wanted: str | None) -> Files:
    yield from seasons_of(site.studied).files


@once_for_each_site
def seasons_of(site: SiteContext) -> Seasons:
    seasons = season_tables(site.points, site.log) if site.points and len(site.log) else []
    number = dict(site.people.select("player", "number").iter_rows()) if seasons else {}
    links = [_link(season) for season in seasons]
    files, lines, after = list[File](), [], dict[str, str]()
    for season, link in zip(seasons, links, strict=True):
        teams = {name: _team(site, name, own, number) for name, own in season.players.items()}
        pairs = list(zip(seasons, links, strict=True))
        divisions = [each for other, each in pairs if other.season == season.season]
        # Another season opens at the same division, if it has one.
        others = {other.season: each for other, each in pairs[::-1]}
        others |= {other.season: each for other, each in pairs if other.division == season.division}
        weeks = [_week(site, link, week) for week in season.weeks]
        common = {
            "scoring": scoring(stages_of(season.format)[0], Figures.shown_in(season.table)),
            "figures": Figures.shown_in(season.table),
            "who": "Player" if site.solo or season.of_players else "Team",
            "races": title_races(site) if season.season == seasons[-1].season else [],
            "link": link,
            "teams": teams,
            "divisions": _named(divisions, seasons, links, "division"),
            "seasons": _named(list(others.values()), seasons, links, "season"),
            "weeks": weeks,
            "kills": season.table["kills"].sum() > 0,
            "penalties": "penalty" in season.table,
        }
        for index, (week, about) in enumerate(zip(season.weeks, weeks, strict=True)):
            values = {"index": index, "by_week": [], **common}
            files.append(File(f"seasons/{about['slug']}.html", partial(_page, week.table, values)))
            events = site.events.table["slug"][np.unique(site.events.of_match[week.matches])]
            after |= dict.fromkeys(events, about["slug"])
        latest = season.weeks[-1].table.select("team", "event_points", "moved")
        table = season.table.join(latest, "team", "left", maintain_order="left")
        by_week = [
            dict(week.table.select("team", _number("event_points")).iter_rows())
            for week in (season.weeks if 1 < len(weeks) <= _COLUMNS else [])
        ]
        make = partial(_page, table, {"index": None, "by_week": by_week, **common})
        files.append(File(f"seasons/{link.slug}.html", make))
        if link == min(divisions, key=_natural_order) and season.season == seasons[-1].season:
            files.append(File("seasons/index.html", make))
        lines += [
            (player, *link, teams[row.team][0], row.points, row.rank, table.height)
            for row in _rows(table)
            for player in season.players[row.team]
        ]
    return Seasons(files, pl.DataFrame(lines, _PLAYERS, orient="row").reverse(), after)


def _page(table: pl.DataFrame, values: dict[str, Any]) -> Page:
    return Page("site/season.html", {"rows": _rows(table), **values})


def _natural_order(link: _Link) -> list[str]:
    return natural_order(link.title)


@cache
def _title(season: str | None, division: str | None) -> str:
    names = pl.DataFrame(
        [(season, division)], dict.fromkeys(("season", "division"), pl.String), orient="row"
    )
    return names.select(section_title()).item() or "All matches"


def _link(season: SeasonTable) -> _Link:
    name = "/".join(part or "" for part in (season.season, season.division))
    return _Link(slug(name), _title(season.season, season.division))


def _named(
    chosen: list[_Link], seasons: list[SeasonTable], links: list[_Link], by: str
) -> list[_Link]:
    """Links under the name of their season alone, or of their division."""
    own = [seasons[links.index(link)] for link in chosen]
    titles = [_title(s.season, None) if by == "season" else _title(None, s.division) for s in own]
    named = [_Link(link.slug, title) for link, title in zip(chosen, titles, strict=True)]
    return named if by == "season" else sorted(named, key=_natural_order)


def _week(site: SiteContext, season: _Link, week: Week) -> dict[str, Any]:
    name, page = week.event or str(week.date or "Walkovers"), None
    if week.matches:  # a week of nothing but walkovers has no page of results
        event = site.events.table.row(int(site.events.of_match[week.matches[0]]), named=True)
        name = event["name"] if event["named"] or not week.date else str(week.date)
        page = event["slug"]
    best = week.table.filter(pl.col("event_points") == pl.col("event_points").max())
    return {
        "slug": slug(f"{season.slug[:-13]} {week.event or week.date}\n{season.slug}"),
        "name": name,
        "date": week.date,
        "event": page,
        "best": best["team"].to_list(),
        "points": best.select(_number("event_points")).item(0, 0),
        "left_out": week.teams - week.table.height,
        "leader": week.table["team"][0],
    }


def _team(
    site: SiteContext, name: str, players: list[str], number: dict[str, int]
) -> tuple[str, Markup]:
    """A team's name, empty if it is known by its players; and links to those."""
    sizes = range(min(len(players), 2 * _ROSTER), 0, -1)
    size = next(
        (n for n in sizes if as_row(sorted(players[:n])) in (name, name.rpartition(" (")[0])), 0
    )
    named = players[: size or _ROSTER]
    # Somebody who has had only walkovers and byes is not rated, and has no page.
    links = Markup(", ").join(
        site.links[number[each]] if each in number else each for each in named
    )
    if size:
        return "", links
    more = len(players) - len(named)
    return pl.select(printable(pl.lit(name))).item(), links + f" and {more} more" * bool(more)


def _number(column: str) -> pl.Expr:
    text = pl.col(column).cast(pl.Float64).round(2).cast(pl.String).str.strip_suffix(".0")
    return text.str.replace("-", "−", literal=True).fill_null("")


def _rows(table: pl.DataFrame) -> list[Any]:
    moved = pl.col("moved")
    arrow = pl.when(moved > 0).then(pl.lit('up">▴')).when(moved < 0).then(pl.lit('down">▾'))
    table = table.with_columns(
        *(
            _number(name)
            for name in ("points", "event_points", "kills", "penalty", "score_difference")
            if name in table
        ),
        moved=pl.format('<span class="{}{}</span>', arrow, moved.abs()).fill_null(""),
    )
    return list(records(table))
