"""All the files of a site, and the one at an address."""

import re

from placings.web.site.assets import asset_files
from placings.web.site.context import SiteContext
from placings.web.site.files import File, Files
from placings.web.site.pages.about import about_files
from placings.web.site.pages.compare import compare_files
from placings.web.site.pages.events import event_files
from placings.web.site.pages.lists import list_files
from placings.web.site.pages.players import player_files
from placings.web.site.pages.seasons import season_files
from placings.web.site.pages.title_race import title_race_files

# How each section's paths begin. Told of a wanted path, a section may leave out its other files.
_SECTIONS = (
    ("assets/|data/chart", asset_files),
    ("compare|data/matches-|data/moved", compare_files),
    ("seasons/", season_files),
    ("race/", title_race_files),
    ("players/|matches/|data/player-", player_files),
    ("events/|data/anchors", event_files),
    ("about", about_files),  # late, as on a first run another core is compiling its kernels
    ("", list_files),
)


def all_files(site: SiteContext) -> Files:
    for _, section in _SECTIONS:
        yield from section(site, None)


def file_at(site: SiteContext, path: str) -> File | None:
    section = next(section for start, section in _SECTIONS if re.match(start, path))
    return next((file for file in section(site, path) if file.path == path), None)
