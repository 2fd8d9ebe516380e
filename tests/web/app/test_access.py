import re
import time

import pytest
from starlette.responses import Response

import placings
from placings.league.changes.members import renew_invitation
from placings.league.ledger import read_head
from placings.web.app import limits
from placings.web.app.application import ROUTES
from placings.web.app.door import KEEPER, MEMBER, Door
from placings.web.app.limits import MinuteLimit
from tests.service.matches import TOKEN
from tests.web.app.people import Person, invitation, keeper_of, member_of, reason, seats, stored

# From the table of who can do what, and not from the routes' own.
OF_READERS = ["", "index.html", "ratings.csv", "data/list-current.js", "assets/version.txt"]
OF_READERS += ["results", "results/1", "teams"]
OF_MEMBERS = ["who", "new-player", "enter", "results/1/take-back"]
OF_THE_KEEPER = [
    "keeper",
    "keeper/upload/1",
    *(f"results/1/{n}" for n in ("void", "restore", "correct")),
]
OF_THE_KEEPER += [
    f"keeper/{name}"
    for name in (
        "invitation",
        "merge",
        "forget",
        "seasons",
        "publish",
        "settings",
        "backup",
        "upload",
    )
]
OF_ANYBODY = ["sign-in", "sign-out", "join", "join/1", "assets/1.css", "assets/1.js"]


def is_shut_out(person, path):
    statuses = {person.get(path).status_code, person.post(path, seats("Ana", "Eve")).status_code}
    return 403 in statuses and statuses <= {403, 404, 405}


def test_these_tests_know_every_route():
    routes = {re.sub(r"\{.*?\}", "1", path) for path, *_ in ROUTES} - {"1"}
    assert routes <= {*OF_READERS, *OF_MEMBERS, *OF_THE_KEEPER, *OF_ANYBODY}


@pytest.mark.parametrize("public", [False, True])
def test_each_may_do_only_their_part(serve, path, public):
    service = serve(path, options=["--public"] * public)
    keeper, stranger = keeper_of(service), Person(service)
    link = invitation(keeper)
    member = member_of(service, link, "Ana")
    member.enter("Ana", "Bo")

    assert stranger.get(f"{service.address}/").url.path == "/site/"
    for page in OF_READERS:
        answer = stranger.get(page)
        assert answer.status_code == (200 if public else 403), page
        assert public or "Ana" not in answer.text
        assert member.get(page).status_code == 200
    assert all(is_shut_out(stranger, page) for page in OF_MEMBERS + OF_THE_KEEPER)
    assert all(is_shut_out(member, page) for page in OF_THE_KEEPER)
    for person in member, keeper:  # no cookie opens a JSON route
        cookies = "; ".join(f"{name}={value}" for name, value in person.http.cookies.items())
        answer = person.http.delete(f"{service.address}/matches/1", headers={"Cookie": cookies})
        assert answer.status_code == 401

    ((name, value),) = member.http.cookies.items()
    for forged in f"{name.replace('member', 'keeper')}={value}", f"{name}=x{value[1:]}":
        for page in "keeper", "enter":
            assert stranger.get(page, headers={"Cookie": forged}).status_code == 403

    keeper.post("keeper/invitation")
    assert is_shut_out(member, "enter")
    assert "has been replaced" in member.get(link).text and is_shut_out(member, "enter")
    member_of(service, invitation(keeper), "Ana")
    assert stored(service) == [{"Ana": 1, "Bo": 2}]


def test_cookies_headers_and_secrets(serve, path):
    service = serve(path)
    keeper = keeper_of(service)
    link, guest = invitation(keeper), Person(service)
    joined = guest.get(link, follow_redirects=False)
    assert joined.status_code == 303 and not joined.content
    cookie = joined.headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=lax" in cookie and "secure" not in cookie
    proxied = {"X-Forwarded-Proto": "https", "Host": "club.example"}
    assert (
        "Secure"
        in Person(service).get(link, follow_redirects=False, headers=proxied).headers["set-cookie"]
    )

    for page in "", "enter", "no-such-page", "assets/site.js":
        headers = keeper.get(page).headers
        assert "script-src 'self';" in headers["content-security-policy"]
        assert (
            headers["referrer-policy"] == headers["cross-origin-resource-policy"] == "same-origin"
        )
    backup = keeper.get("keeper/backup").content
    for secret in TOKEN, link.rpartition("/")[2]:
        assert secret not in service.log() and secret.encode() not in backup

    for foreign in (
        {"Origin": "http://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
        {"Referer": "http://evil.example/page"},
    ):
        assert keeper.post("enter", keeper.form("Ana", "Bo"), headers=foreign).status_code == 403
    assert stored(service) == []
    own = keeper.post("enter", keeper.form("Ana", "Bo"), headers={"Origin": service.address})
    assert own.status_code == 200

    keeper.post("sign-out")
    assert is_shut_out(keeper, "keeper")


def test_limits(serve, path):
    service = serve(path)
    keeper, guesser = keeper_of(service), Person(service)
    member = member_of(service, invitation(keeper), "Ana")
    forms = [member.form("Ana", "Bo") for _ in range(limits.ENTRIES[0] + 1)]
    began = time.monotonic()
    answers = [member.post("enter", form, follow_redirects=False) for form in forms]
    if time.monotonic() - began < 60:  # as on all but a very busy machine
        assert answers[-1].status_code == 429 and 'value="Bo"' in answers[-1].text
        assert len(stored(service)) == limits.ENTRIES[0]

    statuses = [guesser.post("sign-in", {"token": f"é{n}"}).status_code for n in range(6)]
    assert statuses == [403] * 5 + [429]
    assert guesser.post("sign-in", {"token": TOKEN}).status_code == 429

    assert keeper.post("enter", {"name-0-0": "x" * limits.FORM_BYTES}).status_code == 413
    unannounced = iter([b"name-0-0=", b"x" * limits.FORM_BYTES])
    form_type = {"Content-Type": "application/x-www-form-urlencoded"}
    assert keeper.http.post("enter", content=unannounced, headers=form_type).status_code == 413
    large = keeper.post("keeper/upload", files={"sheet": ("a.csv", b"x" * limits.UPLOAD_BYTES)})
    assert large.status_code == 413 and "20 MB" in reason(large, "sheet")


def test_a_limit_holds_for_each_and_for_all_and_ends_after_a_minute(monkeypatch):
    limit, now = MinuteLimit(each=2, together=3), time.monotonic()
    for key in "aab":
        assert limit.allows(key)
        limit.count(key)
    assert not limit.allows("a") and not limit.allows("c")
    monkeypatch.setattr(time, "monotonic", lambda: now + 70)
    assert limit.allows("a")


def test_with_no_token_whoever_is_there_is_the_keeper(serve, path):
    there = Person(serve(path, token=None))
    assert "Invite the members" in there.get().text
    assert "PLACINGS_TOKEN" in there.get("keeper/invitation").text
    assert "entered by the keeper" in there.enter("Ana", "Bo").text
    for elsewhere in {"Host": "evil.example"}, {"X-Forwarded-For": "10.0.0.1"}:
        assert there.get(headers=elsewhere).status_code == 403
    forged = there.post("results/1/void", headers={"Sec-Fetch-Site": "cross-site"})
    assert forged.status_code == 403


def test_a_new_token_or_another_league_has_other_keys(path, tmp_path):
    other = placings.League.init(tmp_path / "other.league").path
    for league in path, other:
        renew_invitation(league)
    door, response = Door("first", read_head(path)), Response()
    for role in KEEPER, MEMBER:
        door.admit(response, role, secure=False)
    cookies = dict(line.split(";")[0].split("=") for line in response.headers.getlist("set-cookie"))
    for token, league, opens in (
        ("first", path, True),
        ("new", path, False),
        ("first", other, False),
    ):
        tried = Door(token, read_head(league))
        assert tried.is_code(door.code) == opens
        assert [tried.read(cookies, role) is not None for role in (KEEPER, MEMBER)] == [opens] * 2


def test_two_services_share_results_and_the_invitation(serve, path):
    one, other = serve(path), serve(path)
    keeper = keeper_of(one)
    link = invitation(keeper)
    there = link.replace(one.address, other.address)
    assert invitation(keeper_of(other)) == there
    member = member_of(other, there, "Ana")
    member.enter("Ana", "Bo", sure="new Bo")
    assert "Bo" in keeper.get("results").text
    keeper.post("keeper/invitation")
    assert member.get("enter").status_code == 403
    assert Person(other).get(there).status_code == 403
