"""Getting in: the keeper by the token, and a member by the invitation and then their name."""

import segno
from markupsafe import Markup
from starlette.responses import Response

from placings.league.changes.members import add_player, renew_invitation
from placings.service.gate import is_local, is_loopback
from placings.web.app.addresses import site_address
from placings.web.app.door import KEEPER, MEMBER
from placings.web.app.forms.typed_names import Objections, check_names, with_answer
from placings.web.app.views.roster import Found, recent_names
from placings.web.app.visit import Visit, plain_page

_NO_STORE = "no-store"  # for a page with a secret


async def sign_in(visit: Visit) -> Response:
    club, client = visit.club, visit.request.client
    if visit.visitor.is_keeper:
        return visit.redirect("keeper")
    if not visit.is_post:
        return plain_page("sign_in.html", 200)
    token, address = (await visit.text()).get("token", ""), client and client.host
    if not club.wrong_tokens.allows(address):
        return plain_page("sign_in.html", 429, errors={"token": "Too many tries. Wait a minute."})
    if not club.door.is_token(token):
        club.wrong_tokens.count(address)
        return plain_page("sign_in.html", 403, errors={"token": "That is not the token."})
    response = visit.redirect("")
    club.door.admit(response, KEEPER, visit.is_secure)
    return response


async def sign_out(visit: Visit) -> Response:
    response = visit.redirect("")
    visit.club.door.dismiss(response, KEEPER if visit.visitor.is_keeper else MEMBER)
    return response


async def join(visit: Visit) -> Response:
    """No page ever stands at this address, so no `Referer` can tell it."""
    await visit.club.look_at_invitation()
    door = visit.club.door
    if not door.is_code(visit.request.path_params["code"]):
        return visit.redirect("join")
    known = door.read(visit.request.cookies, MEMBER) or {}
    response = visit.redirect("" if known.get("player") else "who")
    door.admit(response, MEMBER, visit.is_secure, **known)
    return response


async def old_link(visit: Visit) -> Response:
    reason = "This invitation does not work, or has been replaced. Ask the keeper for the new one."
    return plain_page("refusal.html", 403, reason=reason)


async def pick_name(visit: Visit) -> Response:
    if not visit.visitor.is_member:
        return visit.redirect("keeper")
    person = await _named(visit, "who.html", may_be_known=True)
    if isinstance(person, Response):
        return person
    response = visit.redirect("")
    visit.club.door.admit(response, MEMBER, visit.is_secure, player=person.id)
    return response


async def new_player(visit: Visit) -> Response:
    person = await _named(visit, "new_player.html", may_be_known=False)
    if isinstance(person, Response):
        return person
    return visit.redirect("new-player", [f"{person.label} can now be picked for a game."])


async def _named(visit: Visit, template: str, may_be_known: bool) -> Found | Response:
    """The player whom a form names, who is added if they are new; or else the form."""
    club, objections, status = visit.club, Objections(), 200
    typed = with_answer(await visit.text()) if visit.is_post else {}
    if visit.is_post:
        typed["name"] = typed.get("pick") or typed.get("name", "")
        sure = [typed.get("sure", "")]
        person = (await check_names(club.site, {"name": typed["name"]}, sure, objections)).get(
            "name"
        )
        status = 422
        if person and person.player and not may_be_known:
            objections.errors["name"] = f"{person.label} is in the league already."
        elif person and not person.player and (reason := visit.check_pace()):
            objections.errors["name"], status = reason, 429
        if person and not objections:
            if not person.player:
                club.entries.count(visit.visitor.player or ("joining", person.label))
                await club.change(lambda league: add_player(league.path, person.label))
            return person
    names = await club.site.ask(recent_names)
    return await visit.page(template, status, typed=typed, names=names, **vars(objections))


async def invitation(visit: Visit) -> Response:
    club, link = visit.club, None
    await club.look_at_invitation()
    if club.hosting.token and (visit.is_post or not club.door.invitation):
        club.door.invitation, _ = await club.change(lambda league: renew_invitation(league.path))
    if visit.is_post:
        said = "This is a new link. Those who came by the old one need it to get in again."
        return visit.redirect("keeper/invitation", [said])
    is_here = is_local(visit.request.headers)
    if club.door.code:
        scheme, host = "https" if visit.is_secure else "http", visit.request.headers.get("host")
        site = site_address(club.hosting) if is_here else f"{scheme}://{host}/site/"
        link = f"{site}join/{club.door.code}"
    response = await visit.page(
        "keeper/invitation.html",
        link=link,
        code=link and Markup(segno.make_qr(link).svg_inline(omitsize=True, light="#fff")),
        is_out_of_reach=is_here and is_loopback(club.hosting.host),
    )
    response.headers["Cache-Control"] = _NO_STORE
    return response
