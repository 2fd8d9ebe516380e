"""What the keeper's pages show of a league."""

import datetime as dt
from functools import cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from placings.league.changes.corrections import record
from placings.tournament.format import Format
from placings.web.app.live.edition import Edition
from placings.web.app.views.roster import recent_names

_SHOWN = 50  # lines of the record, and merges


class Overview(NamedTuple):
    today: dt.date  # in the league's time zone
    chosen: dict[str, Any]  # its title, time zone and rules, as far as they have been set
    merges: list[tuple[str, str]]  # the latest first, as are the others
    seasons: list[tuple[str, dt.date]]
    published: list[dt.date]
    record: list[dict[str, Any]]
    names: list[str]
    zones: list[str]
    points: list[str]  # those that the keeper can choose for season tables
    lacks_points: bool


def overview(edition: Edition) -> Overview:
    league = edition.ledger
    zone, lines = ZoneInfo(league.timezone), record(league.changes).tail(_SHOWN).reverse()
    return Overview(
        today=dt.datetime.now(zone).date(),
        chosen=league.chosen,
        merges=list(league.merges.items())[::-1][:_SHOWN],
        seasons=[(reset.name, reset.time.astimezone(zone).date()) for reset in league.resets[::-1]],
        published=sorted(league.published_numbers, reverse=True),
        record=[line | {"time": line["time"].astimezone(zone)} for line in lines.to_dicts()],
        names=recent_names(edition),
        zones=_zones(),
        points=sorted({*Format.presets(), league.rules.get("points", "")} - {""}),
        lacks_points="points" in league.rules and edition.site.points is None,
    )


@cache
def _zones() -> list[str]:
    return sorted(available_timezones())
