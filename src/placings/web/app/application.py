"""The live site's addresses, each with who may use it."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from enum import Enum, auto

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from placings.league.ledger import read_head
from placings.service.server import Hosting
from placings.web.app.club import Club
from placings.web.app.door import KEEPER, MEMBER, Door
from placings.web.app.live.process import SiteProcess, UnavailableError
from placings.web.app.routes import entering, joining, keeping, pages, results, teams, uploading
from placings.web.app.shield import Shield
from placings.web.app.uploads import Uploads
from placings.web.app.views.roster import member
from placings.web.app.visit import Visit, plain_page
from placings.web.app.visitor import Visitor

Handler = Callable[[Visit], Awaitable[Response]]


class Who(Enum):
    ANYBODY = auto()
    READER = auto()  # anybody if the site is public, and otherwise as INVITED
    INVITED = auto()  # a member, even before they have picked their name, or the keeper
    MEMBER = auto()  # one who has picked it, or the keeper
    KEEPER = auto()


_GET, _POST, _BOTH = ["GET"], ["POST"], ["GET", "POST"]
ROUTES: list[tuple[str, list[str], Who, Handler]] = [
    ("assets/{name}.css", _GET, Who.ANYBODY, pages.asset),
    ("assets/{name}.js", _GET, Who.ANYBODY, pages.asset),
    ("sign-in", _BOTH, Who.ANYBODY, joining.sign_in),
    ("sign-out", _POST, Who.ANYBODY, joining.sign_out),
    ("join/{code}", _GET, Who.ANYBODY, joining.join),
    ("join", _GET, Who.ANYBODY, joining.old_link),
    ("who", _BOTH, Who.INVITED, joining.pick_name),
    ("new-player", _BOTH, Who.MEMBER, joining.new_player),
    ("enter", _BOTH, Who.MEMBER, entering.enter),
    ("teams", _GET, Who.READER, teams.fair_teams),
    ("results", _GET, Who.READER, results.latest),
    ("results/{serial:int}", _GET, Who.READER, results.show),
    ("results/{serial:int}/take-back", _POST, Who.MEMBER, results.take_back),
    ("results/{serial:int}/void", _POST, Who.KEEPER, results.void),
    ("results/{serial:int}/restore", _POST, Who.KEEPER, results.restore),
    ("results/{serial:int}/correct", _BOTH, Who.KEEPER, entering.correct),
    ("keeper", _GET, Who.KEEPER, keeping.home),
    ("keeper/invitation", _BOTH, Who.KEEPER, joining.invitation),
    ("keeper/merge", _BOTH, Who.KEEPER, keeping.merge),
    ("keeper/forget", _BOTH, Who.KEEPER, keeping.forget),
    ("keeper/seasons", _BOTH, Who.KEEPER, keeping.seasons),
    ("keeper/publish", _BOTH, Who.KEEPER, keeping.publish),
    ("keeper/settings", _BOTH, Who.KEEPER, keeping.settings),
    ("keeper/backup", _GET, Who.KEEPER, keeping.backup),
    ("keeper/upload", _BOTH, Who.KEEPER, uploading.upload),
    ("keeper/upload/{key}", _BOTH, Who.KEEPER, uploading.review),
    ("{path:path}", _GET, Who.READER, pages.file),
]


@contextmanager
def live_site(hosting: Hosting, public: bool) -> Iterator[ASGIApp]:
    door = Door(hosting.token, read_head(hosting.path))
    with closing(SiteProcess(hosting.path, public)) as process, closing(Uploads()) as uploads:
        club = Club(hosting, public, door, process, uploads)
        routes = [Route(start, _to_the_list) for start in ("/", "/site")]
        routes += [
            Route(f"/site/{path}", _guarded(club, who, handler), methods=methods)
            for path, methods, who, handler in ROUTES
        ]
        refusals = dict.fromkeys((HTTPException, Exception), _refuse)
        application = Starlette(routes=routes, exception_handlers=refusals)
        yield Shield(application, has_token=hosting.token is not None)


async def _to_the_list(request: Request) -> Response:
    return RedirectResponse("/site/")


def _guarded(club: Club, who: Who, handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        visitor = _by_cookies(club, request)
        try:
            if who is not Who.ANYBODY:
                if club.door.has_cookie(request.cookies, MEMBER):
                    await club.look_at_invitation()
                    visitor = _by_cookies(club, request)
                visitor = await _with_name(club, visitor)
            visit = Visit(request, club, visitor)
            return _turn_away(visit, who) or await handler(visit)
        except UnavailableError as error:
            reason = str(error) if visitor.is_keeper else "The keeper can see why."
            raise HTTPException(503, f"The site cannot be shown just now. {reason}") from error

    return endpoint


def _by_cookies(club: Club, request: Request) -> Visitor:
    has_token, as_member = club.hosting.token is not None, club.door.read(request.cookies, MEMBER)
    return Visitor(
        is_keeper=not has_token or club.door.read(request.cookies, KEEPER) is not None,
        is_member=as_member is not None,
        player=(as_member or {}).get("player"),
        signs_in=has_token,
    )


async def _with_name(club: Club, visitor: Visitor) -> Visitor:
    """A member may have been renamed or forgotten since they got their cookie."""
    if visitor.player is None:
        return visitor
    if (found := await club.site.ask(member, visitor.player)) is None:
        return visitor._replace(player=None)
    return visitor._replace(player=found.player, label=found.label)


def _turn_away(visit: Visit, who: Who) -> Response | None:
    """Before any of the request's body is read."""
    visitor = visit.visitor
    if visitor.is_keeper or who is Who.ANYBODY or (who is Who.READER and visit.club.is_public):
        return None
    if who is Who.KEEPER:
        return plain_page("sign_in.html", 403)
    if not visitor.is_member:
        return plain_page("closed.html", 403, may_read=visit.club.is_public)
    return visit.redirect("who") if who is Who.MEMBER and not visitor.player else None


async def _refuse(request: Request, error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        error = HTTPException(500, "The site failed, and the service's log says how.")
    return plain_page("refusal.html", error.status_code, reason=error.detail)
