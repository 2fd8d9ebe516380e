"""Fair teams from those who are present."""

from starlette.responses import Response

from placings.errors import count
from placings.web.app.forms.result_form import address_for
from placings.web.app.forms.typed_names import Objections, check_names, with_answer
from placings.web.app.forms.wording import for_a_page
from placings.web.app.views.roster import Found, recent_names
from placings.web.app.views.teams import Split, fair_split
from placings.web.app.visit import Visit, trimmed

# These are judgements.
_MOST_PRESENT = 60
_OFFERED = 40  # names with a box to tick. Others are typed


async def fair_teams(visit: Visit) -> Response:
    site, fields = visit.club.site, await visit.fields()
    typed, objections, split = with_answer(trimmed(fields)), Objections(), None
    ticked = list(dict.fromkeys(map(str, fields.getlist("here"))))
    sure = [str(each) for each in fields.getlist("sure")]
    if typed.get("name") in ticked:
        typed["name"] = ""

    if len(ticked) > _MOST_PRESENT:
        objections.errors["here"] = f"Tick up to {_MOST_PRESENT} players."
    elif ticked or "teams" in typed:
        names = {f"here {name}": name for name in ticked}
        names |= {"name": typed["name"]} if typed.get("name") else {}
        # A guest whose name has a box has been asked about already.
        answered = [*sure, *(f"new {name}" for name in ticked)]
        present = list((await check_names(site, names, answered, objections)).values())
        for name in set(objections.errors) - {"name"}:
            objections.errors["here"] = objections.errors.pop(name)
        if not objections:
            ticked, typed["name"] = [person.label for person in present], ""
            if "add" not in typed:
                split = await _split(visit, present, typed.get("teams", "2"), objections)

    names_offered = await site.ask(recent_names)
    return await visit.page(
        "teams.html",
        422 if objections else 200,
        typed=typed,
        ticked=ticked,
        boxes=list(dict.fromkeys([*names_offered[:_OFFERED], *ticked])),
        names=names_offered,
        split=split,
        enter=split and address_for(split.teams),
        **vars(objections),
    )


async def _split(
    visit: Visit, present: list[Found], teams: str, objections: Objections
) -> Split | None:
    number = int(teams) if teams in map(str, range(2, _MOST_PRESENT)) else 2
    if len(present) < number:
        objections.errors["here"] = f"Tick at least {count(number, 'player')}."
        return None
    split = await visit.club.site.ask(fair_split, present, number)
    if isinstance(split, str):
        objections.errors["here"] = for_a_page(split, visit.club.path)
        return None
    return split
