"""Build the whole site from a log."""

import html
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from placings import checks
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
from placings.web.site.addresses import checked_url, sitemaps
from placings.web.site.contents import all_files
from placings.web.site.context import SiteContext
from placings.web.site.files import encoded
from placings.web.site.folder import Write, publishing
from placings.web.site.making import site_of, stored_points
from placings.web.site.pages.seasons import seasons_of
from placings.web.site.pages.title_race import title_races
from placings.web.vega import note_missing_charts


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
    which stand unless others are given. Nothing is stored in the league.

    The day of the build plays no part, so the same log gives the same files.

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
    format = stored_points(stored) if points is None else as_format(points)
    address, given = None if url is None else checked_url(url), system_for(log, system)
    _note_log(log, format)
    with publishing(out) as write:
        fitted = snapshot_of(given.fit(log, initial=initial, as_of=as_of))
        ratings: Ratings = Ratings(replace(fitted, rules=rules))
        with without_notes():
            site = site_of(ratings, given, title, format, started=initial is not None)
        seasons_of(site)  # for their notes
        title_races(site)
        with without_notes():
            pages = _write_files(site, write)
        for name, content in sitemaps(pages, address) if address else ():
            write(name, content)
    _note_idle_rules(site)
    note_missing_charts()
    return Path(out) / "index.html"


def _write_files(site: SiteContext, write: Write) -> list[str]:
    """Returns the paths that belong in a sitemap."""
    pages = []
    with progress("Writing pages", site.people.height + site.events.table.height) as advance:
        for file in all_files(site):
            write(file.path, encoded(site, file.path, file.make()))
            if file.in_sitemap and file.path.endswith(".html"):
                pages.append(file.path)
                advance(file.path.startswith(("players/", "events/")))
    return pages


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


def _note_log(log: MatchLog, format: Format | None) -> None:
    if log.offline_only:
        note(
            "The RIF database says that it is for offline use, and forbids putting it on a website."
        )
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
