"""Somebody who uses the live site through plain HTTP, as a browser without scripts would."""

import html
import re

import httpx

import placings
from tests.service.matches import TOKEN


class Person:
    def __init__(self, service):
        self.http = httpx.Client(
            base_url=f"{service.address}/site/", follow_redirects=True, timeout=120, trust_env=False
        )
        service.clients.callback(self.http.close)

    def get(self, path="", **options):
        return self.http.get(path, **options)

    def post(self, path, fields=(), **options):
        return self.http.post(path, data=dict(fields), **options)

    def form(self, *sides, **fields):
        """A new form for a result, filled in. The first of two sides wins unless told otherwise."""
        token = re.search(r'name="token" value="(\w+)"', self.get("enter").text)[1]
        return {"token": token, "winner": "1", **seats(*sides), **fields}

    def enter(self, *sides, **fields):
        answer = self.post("enter", self.form(*sides, **fields))
        assert "Saved." in answer.text, words(answer)
        return answer


def seats(*sides):
    teams = [[side] if isinstance(side, str) else side for side in sides]
    return {
        f"name-{n}-{seat}": name for n, team in enumerate(teams) for seat, name in enumerate(team)
    }


def keeper_of(service):
    keeper = Person(service)
    assert keeper.post("sign-in", {"token": TOKEN}).status_code == 200
    return keeper


def invitation(keeper):
    return re.search(r'id="link" value="([^"]+)"', keeper.get("keeper/invitation").text)[1]


def member_of(service, link, name):
    member = Person(service)
    assert member.get(link).url.path == "/site/who"
    assert member.post("who", {"name": name, "sure": f"new {name}"}).url.path == "/site/"
    return member


def words(answer):
    main = answer.text.partition("<main")[2].partition("</main>")[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", main)).split())


def reason(answer, field):
    """What a page says beside a field, which must point to it."""
    assert f'aria-describedby="{field}-why"' in answer.text or field in ("form", "sides", "order")
    return html.unescape(re.search(rf'id="{field}-why"[^>]*>(?:\s*<p>)?([^<]*)', answer.text)[1])


def stored(service):
    """Each match that counts, as its players with their ranks."""
    rows = placings.League(service.path).export()
    return [dict(match["player", "rank"].rows()) for match in rows.partition_by("match")]
