"""Build the whole site from a log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from placings.errors import PlacingsError, count, note
from placings.files import PathLike
from placings.log import MatchLog
from placings.log.moments import Moment
from placings.progress import progress
from placings.systems.registry import system_for
from placings.systems.system import System
from placings.web.site.about_page import write_about
from placings.web.site.assets import write_assets
from placings.web.site.edition import Edition
from placings.web.site.event_pages import match_events, write_events
from placings.web.site.folder import publishing
from placings.web.site.list_pages import write_lists
from placings.web.site.lists import rating_lists
from placings.web.site.player_pages import write_players
from placings.web.site.rules import Rules

_MANY = 50_000  # players


def build_site(
    log: MatchLog,
    out: PathLike,
    *,
    system: System | str | None = None,
    title: str = "Ratings",
    min_matches: int = 10,
    inactive_days: int = 365,
    max_deviation: float | None = None,
    initial: Any = None,
    as_of: Moment | None = None,
) -> Path:
    """Write a static rating site into the folder `out`, and return the path of its front page.

    A player is ranked who has `min_matches` matches, one of them in the last `inactive_days` days,
    and a deviation of at most `max_deviation`. `initial` and `as_of` are as in `System.fit`.
    """
    if not isinstance(log, MatchLog):
        raise PlacingsError(f"build_site takes a log, not {type(log).__name__}: use placings.read.")
    if not len(log):
        raise PlacingsError("There are no matches to publish yet. Add some results first.")
    rules = Rules(min_matches=min_matches, inactive_days=inactive_days, max_deviation=max_deviation)
    given = system_for(log, system)
    if (players := log.players["player"].count()) > _MANY:
        note(f"Each of {count(players, 'player')} gets two files, so this site will be large.")
    with publishing(out) as write:
        ratings = given.fit(log, initial=initial, as_of=as_of)
        with _without_notes():
            site = Edition(title, rules, ratings, *rating_lists(ratings, rules), write)
            write_about(site, given, started=initial is not None)
            write_assets(site)
            write_lists(site, fitted=bool(given._learned()))
            matches = match_events(site)
            pages = site.people.height + matches["event"].n_unique()
            with progress("Writing pages", pages) as advance:
                write_players(site, matches, advance)
                write_events(site, matches, advance)
    _note_idle_rules(site)
    return Path(out) / "index.html"


@contextmanager
def _without_notes() -> Iterator[None]:
    """Rating parts of the log again would repeat its notes, or make some that hold for a part."""

    def drop(_: logging.LogRecord) -> bool:
        return False

    logging.getLogger("placings").addFilter(drop)
    try:
        yield
    finally:
        logging.getLogger("placings").removeFilter(drop)


def _note_idle_rules(site: Edition) -> None:
    if site.rules.max_deviation is not None and not site.has_deviations:
        note(f"{site.ratings.system.key} has no deviations, so --max-deviation does nothing.")
    if site.current.ranked.is_empty():
        most = count(max(site.current.table["matches"], default=0), "match")
        note(
            f"Nobody is ranked yet, and no player has more than {most}. "
            "--min-matches, --inactive-days and --max-deviation set the rules."
        )
