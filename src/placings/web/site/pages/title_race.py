"""The fans' page of the latest event or season, in each division, where the format has an end."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import polars as pl

from placings.errors import PlacingsError, note, without_notes
from placings.jobs import workers
from placings.ratings.changes.story import FORGOTTEN
from placings.tournament.format import Format
from placings.tournament.outlook.asking import standings_of
from placings.tournament.outlook.chances import Playing, chances_of
from placings.tournament.outlook.history import title_history
from placings.tournament.outlook.standing import Question, Standing
from placings.tournament.tables.calendar import calendar
from placings.tournament.tables.walkovers import with_walkovers
from placings.web.fans.page import fans_page, state_in_words, title_of
from placings.web.names import slug
from placings.web.site.context import SiteContext, once_for_each_site
from placings.web.site.files import File, Files, Page

_RUNS = 10_000  # as in `standings`, so that the two agree


class TitleRace(NamedTuple):
    file: File
    title: str
    state: str  # in words
    is_under_way: bool


def title_race_files(site: SiteContext, wanted: str | None) -> Files:
    return (race.file for race in title_races(site.studied))


@once_for_each_site
def title_races(site: SiteContext) -> list[TitleRace]:
    """The tables are made at once. The chances take seconds, and wait until the page is made."""
    format = site.points
    if format is None or not (format.stages or format.pairing) or not len(site.log):
        return []
    return [race for division in _divisions(site, format) for race in _race(site, format, division)]


def _divisions(site: SiteContext, format: Format) -> list[str | None]:
    """Those of the latest season."""
    matches = calendar(with_walkovers(site.log, format), format)
    latest = matches.filter(matches["season"].eq_missing(matches["season"][-1]))
    return list(latest["division"].drop_nulls().unique(maintain_order=True)) or [None]


def _race(site: SiteContext, format: Format, division: str | None) -> Iterator[TitleRace]:
    path = f"race/{slug(division) if division else 'index'}.html"
    try:
        with without_notes():
            [standing] = standings_of(format, site.log, Question(division=division))
    except PlacingsError as error:  # the rest of the site does not hang on this page
        note(f"The site has no title chances. {error}")
        page = Page("site/title_race.html", {"page": None, "refusal": str(error)})
        yield TitleRace(File(path, lambda: page), division or "The event", "No chances", True)
        return
    if standing.progress is None:
        for caveat in standing.caveats:
            caveat.say()
        return
    title = title_of(standing)
    if division and standing.division is None:  # an event's name does not tell it
        title = f"{title}, division {division}"
    file = File(path, cache(partial(_page, site, standing, title)))
    yield TitleRace(file, title, state_in_words(standing), not standing.is_over)


def _page(site: SiteContext, standing: Standing, title: str) -> Page:
    with without_notes(), workers() as executor:
        playing = Playing(site.given, _RUNS, 0, executor)
        chances = chances_of(standing, playing, None if site.started else site.ratings)
        history = title_history(standing, chances, playing)
    people = site.people.filter(pl.col("player").is_in(standing.table["team"].to_list()))
    known_as = {
        id: label if listed else FORGOTTEN
        for id, label, listed in people["player", "label", "listed"].rows()
    }
    links = {id: site.links[number] for id, number in people["player", "number"].rows()}
    page = fans_page(standing, chances, history, known_as)._replace(title=title)
    return Page("site/title_race.html", {"page": page, "links": links})
