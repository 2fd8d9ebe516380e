"""What the keeper does to the whole league. Each form does what its `league` command does."""

import datetime as dt
import tempfile
from collections.abc import Awaitable, Callable
from functools import wraps
from pathlib import Path
from typing import Any

from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response

from placings.errors import PlacingsError
from placings.league.changes.members import show_as
from placings.log.moments import time_zone
from placings.log.names import player_id
from placings.web.app.forms.typed_names import fault_of_new
from placings.web.app.forms.wording import for_a_page
from placings.web.app.views.keeping import Overview, overview
from placings.web.app.views.roster import find
from placings.web.app.visit import Visit

_LONGEST_TITLE = 80
_RULES = ("min_matches", "inactive_days")
Typed = dict[str, str]
Action = Callable[[Visit, Typed, Overview], Awaitable[list[str]]]  # returns what to say


class FieldError(Exception):
    def __init__(self, field: str, reason: str) -> None:
        self.errors = {field: reason}


def _form(template: str, field: str) -> Callable[[Action], Callable[[Visit], Awaitable[Response]]]:
    """Make a route of what a form does. What the league refuses is told beside `field`."""

    def route_of(action: Action) -> Callable[[Visit], Awaitable[Response]]:
        @wraps(action)
        async def route(visit: Visit) -> Response:
            league, typed, errors = await visit.club.site.ask(overview), {}, {}
            if visit.is_post:
                typed = await visit.text()
                try:
                    said = await action(visit, typed, league)
                    return visit.redirect(f"keeper/{action.__name__}", said)
                except FieldError as error:
                    errors = error.errors
                except PlacingsError as error:
                    errors = {field: for_a_page(str(error), visit.club.path)}
            values = {"league": league, "typed": typed, "errors": errors}
            return await visit.page(template, 422 if errors else 200, **values)

        return route

    return route_of


async def home(visit: Visit) -> Response:
    return await visit.page("keeper/home.html", league=await visit.club.site.ask(overview))


@_form("keeper/merge.html", "new")
async def merge(visit: Visit, typed: Typed, league: Overview) -> list[str]:
    if "undo" in typed:
        old, new = typed["undo"], typed.get("of", "")
        return (await visit.club.change(lambda league: league.merge(old, new, undo=True)))[1]
    names = [player_id(typed.get(name, "")) for name in ("old", "new")]
    given_up, kept = await visit.club.site.ask(find, names)
    if given_up.player is None:
        raise FieldError("old", _unknown(given_up.label, given_up.near))
    if kept.player is None and (fault := fault_of_new(kept.label)):
        raise FieldError("new", fault)
    if kept.player is None and given_up.label != given_up.player:  # sheets know them by an id
        player = given_up.player
        await visit.club.change(lambda league: show_as(league.path, player, kept.label))
        return [f"{given_up.label} is now shown as {kept.label}."]
    ids = given_up.player, kept.id
    if ids[0] == ids[1]:
        raise FieldError("new", "Both are one player. To bring back a former name, undo it below.")
    await visit.club.change(lambda league: league.merge(*ids))
    if kept.player:
        return [f"The matches of {given_up.label} now count for {kept.label}."]
    return [f"{given_up.label} is now {kept.label}."]


@_form("keeper/forget.html", "player")
async def forget(visit: Visit, typed: Typed, league: Overview) -> list[str]:
    (person,) = await visit.club.site.ask(find, [player_id(typed.get("player", ""))])
    if not person.label:
        raise FieldError("player", "Pick or type a name.")
    if not typed.get("for_good"):
        raise FieldError("for_good", "Tick this to go on.")
    _, notes = await visit.club.change(lambda league: league.forget(person.id))
    visit.club.uploads.clear()
    return notes


@_form("keeper/seasons.html", "date")
async def seasons(visit: Visit, typed: Typed, league: Overview) -> list[str]:
    if "undo" in typed:
        return (await visit.club.change(lambda league: league.season(typed["undo"], undo=True)))[1]
    if not 0 < len(name := typed.get("name", "")) <= _LONGEST_TITLE:
        raise FieldError("name", f"Give a name of up to {_LONGEST_TITLE} characters.")
    if name in dict(league.seasons):
        raise FieldError("name", "That season has been started already.")
    day, pull = _date(typed, league), _whole(typed, "pull", most=100)
    if pull is None:
        raise FieldError("pull", "Give a number from 0 to 100.")
    # Today's season starts now, so that the games of this morning stay in the last.
    start = dt.datetime.now(dt.UTC) if day == league.today else day
    await visit.club.change(lambda league: league.season(name, date=start, pull=pull / 100))
    return [f"{name} has started. Every rating went {pull}% of the way to the mean."]


@_form("keeper/publish.html", "date")
async def publish(visit: Visit, typed: Typed, league: Overview) -> list[str]:
    day = _date(typed, league)
    date = None if day == league.today else day
    return (await visit.club.change(lambda league: league.publish(date=date)))[1]


@_form("keeper/settings.html", "timezone")
async def settings(visit: Visit, typed: Typed, league: Overview) -> list[str]:
    if len(title := typed.get("title", "")) > _LONGEST_TITLE:
        raise FieldError("title", f"Give a name of up to {_LONGEST_TITLE} characters.")
    rules: dict[str, Any] = {name: _whole(typed, name, most=100_000) for name in _RULES}
    if typed.get("points", "") not in ("", *league.points):
        raise FieldError("points", "Choose one of the list.")
    rules["points"] = typed.get("points") or None
    zone = time_zone(typed.get("timezone") or "UTC")
    changed = None if zone == league.chosen.get("timezone", "UTC") else zone
    _, notes = await visit.club.change(
        lambda league: league.set(timezone=changed, title=title, rules=rules)
    )
    return ["Saved.", *notes]


async def backup(visit: Visit) -> Response:
    folder, today = tempfile.TemporaryDirectory(), (await visit.club.site.ask(overview)).today
    copy = Path(folder.name, "copy.league")
    try:
        await visit.club.change(lambda league: league.backup(copy))
    except PlacingsError as error:
        folder.cleanup()
        raise HTTPException(503, f"No backup could be made. {error}") from error
    return FileResponse(
        copy,
        filename=f"{visit.club.path.stem}-{today}.league",
        media_type="application/vnd.sqlite3",
        headers={"Cache-Control": "no-store"},
        background=BackgroundTask(folder.cleanup),
    )


def _unknown(name: str, near: tuple[str, ...]) -> str:
    if not name:
        return "Pick or type a name."
    return f"Nobody is called {name}." + (f" Did you mean {' or '.join(near)}?" if near else "")


def _date(typed: Typed, league: Overview) -> dt.date:
    try:
        day = dt.date.fromisoformat(typed.get("date") or str(league.today))
    except ValueError:
        raise FieldError("date", f"Give a date, such as {league.today}.") from None
    if day > league.today:
        raise FieldError("date", "That day is still to come. Give today, or an earlier one.")
    return day


def _whole(typed: Typed, field: str, most: int) -> int | None:
    """None if the field is empty."""
    if not (text := typed.get(field, "")):
        return None
    if not (text.isascii() and text.isdecimal() and len(text) < 10 and int(text) <= most):
        raise FieldError(field, f"Give a whole number from 0 to {most:,}.")
    return int(text)
