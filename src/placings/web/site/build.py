"""Build the whole site from a log."""

import html
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from placings import checks
from placings.engine.settings import unlearned
from placings.errors import PlacingsError, count, note, without_notes
from placings.files import PathLike
from placings.log import MatchLog
from placings.log.limits import LARGEST
from placings.log.match_log import check_log
from placings.log.moments import Moment
from placings.progress import progress
from placings.ratings.ratings import Ratings, snapshot_of
from placings.ratings.system import System
from placings.systems.registry import system_for
from placings.tournament.format import Format, as_format
from placings.tournament.stage import blaming
from placings.tournament.tables.seasons import season_tables
from placings.web.site.addresses import checked_url, write_sitemap
from placings.web.site.assets import write_assets
from placings.web.site.context import SiteContext
from placings.web.site.folder import publishing
from placings.web.site.lists import RatingList, context_lists, rating_lists
from placings.web.site.official import official_lists, preferring_official, with_change
from placings.web.site.pages.about import write_about
from placings.web.site.pages.compare import write_compare
from placings.web.site.pages.events import write_events
from placings.web.site.pages.lists import write_lists
from placings.web.site.pages.players import write_players
from placings.web.site.pages.seasons import write_seasons

_MANY = 50_000  # players


def build_site(
    log: MatchLog,
    out: PathLike,
    *,
    system: System | str | None = None,
    title: str | None = None,
    min_matches: int | None = None,
    inactive_days: int | None = None,
    max_deviation: float | None = None,
    initial: Any = None,
    as_of: Moment | None = None,
    points: Format | PathLike | None = None,
    url: str | None = None,
) -> Path:
    """Write a static rating site, and return the path of its front page.

    A league's log brings its official lists. It also brings its own `title`, `points` and rules,
    which stand unless others are given.

    Args:
        log: The matches, from `placings.read`.
        out: A new or empty folder, or the site to replace.
        system: By default `hindsight`, or a league's own.
        title: The name on every page. By default that of the site in `out`, or else "Ratings".
        min_matches: With fewer, a player is provisional and has no rank. By default 10, or
            fewer in a young league.
        inactive_days: After longer away, a player is inactive and has no rank. By default 365.
        max_deviation: With a larger one, a player is provisional.
        initial: Starting ratings, as in `System.fit`.
        as_of: The site's date. Later matches are left out.
        points: A `Format`, a preset's name or a TOML file, under whose points seasons get tables.
        url: The address at which the site will stand, for `sitemap.xml`.
    """
    check_log(log, "build_site")
    if not len(log):
        raise PlacingsError("There are no matches to publish yet. Add some results first.")
    stored = log.about.get("rules", {})
    rules = stored | _given_rules(
        min_matches=min_matches, inactive_days=inactive_days, max_deviation=max_deviation
    )
    if title is None:
        title = log.about.get("title") or _last_title(out)
    format = _stored_format(stored) if points is None else as_format(points)
    address, given = None if url is None else checked_url(url), system_for(log, system)
    _note_log(log, format)
    with publishing(out) as write:
        fitted = snapshot_of(given.fit(log, initial=initial, as_of=as_of))
        ratings: Ratings = Ratings(replace(fitted, rules=rules))
        seasons = season_tables(format, ratings.log) if format else []
        with without_notes():
            lists = _lists(ratings, as_league=initial is None and given == system_for(log))
            site = SiteContext(title, format, ratings, *lists, context_lists(ratings), write)
            write_about(site, given, started=initial is not None)
            write_assets(site)
            write_lists(site, fitted=bool(unlearned(given)))
            write_compare(site)
            standings, tables = write_seasons(site, seasons)
            pages = site.people.height + site.matches["event"].n_unique()
            with progress("Writing pages", pages) as advance:
                write_players(site, standings, advance)
                write_events(site, tables, advance)
            if address:
                write_sitemap(site, address)
    _note_idle_rules(site)
    return Path(out) / "index.html"


def _lists(
    ratings: Ratings, as_league: bool
) -> tuple[RatingList, list[RatingList], list[RatingList]]:
    """Today's list, the year-end lists and the official ones.

    Only ratings that were made `as_league` makes its own can be set against an official list.
    """
    current, year_ends = rating_lists(ratings)
    is_backdated = snapshot_of(ratings).as_of is not None
    official = official_lists(ratings.log, until=current.date if is_backdated else None)
    if official and as_league and official[-1].published_under == ratings.system.key:
        current = with_change(current, official[-1], ratings.log.about["former_names"])
    return current, preferring_official(year_ends, official), official


def _given_rules(**rules: float | None) -> dict[str, float]:
    """Those that are not None, checked."""
    given = {name: value for name, value in rules.items() if value is not None}
    for name, value in given.items():
        checks.number(name, value, 0, LARGEST)
    return given


def _last_title(out: PathLike) -> str:
    with suppress(OSError, ValueError):
        front = Path(out, "index.html").read_text("utf-8")
        if found := re.search(r'<a class="brand"[^>]*>([^<]*)</a>', front):
            return html.unescape(found[1])
    return "Ratings"


def _stored_format(stored: dict[str, Any]) -> Format | None:
    with blaming("The league's points, which --points changes"):
        return as_format(stored["points"]) if stored.get("points") else None


def _note_log(log: MatchLog, format: Format | None) -> None:
    if log.offline_only:
        note(
            "The RIF database says that it is for offline use, and forbids putting it on a website."
        )
    if (players := log.players["player"].count()) > _MANY:
        note(f"Each of {count(players, 'player')} gets two files or more, so this site is large.")
    if format is None and "season" in log.matches:
        note("The log has seasons. For their tables, give --points with a format, such as algs.")


def _note_idle_rules(site: SiteContext) -> None:
    if site.rules.max_deviation is not None and not site.has_deviations:
        note(f"{site.ratings.system.key} has no deviations, so --max-deviation does nothing.")
    if site.current.ranked.is_empty():
        most = count(max(site.current.table["matches"], default=0), "match")
        note(
            f"Nobody is ranked yet, and no player has more than {most}. "
            "--min-matches, --inactive-days and --max-deviation set the rules."
        )
