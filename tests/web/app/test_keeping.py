import re
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

import placings
from placings.league.changes.replacing import replace_result
from placings.web.app.forms.wording import for_a_page
from placings.web.names import slug
from tests.league.test_forgetting import files_of
from tests.web.app.people import invitation, keeper_of, member_of, reason, seats, stored, words

DAY = datetime.now(UTC).date() - timedelta(days=3)


def record(*teams):
    return {"teams": [{"rank": rank, "players": players} for rank, players in teams]}


def test_a_correction_keeps_what_the_form_does_not_ask(path):
    sheet = {"match": 1, "date": str(DAY), "event": "Cup", "player": ["ana", "Bob", "cy", None]}
    sheet |= {"team": ["Red", "Red", "Blue", "Blue"], "rank": [1, 1, 2, 2], "kills": [4, 3, 2, 1]}
    league = placings.League(path)
    league.add(pl.DataFrame(sheet))
    league.merge("Bob", "bo")
    assert not replace_result(path, 1, record((1, ["ana", "bo"]), (2, ["cy", None])), ())
    assert replace_result(path, 1, record((2, ["ana", "bo"]), (1, ["di", None])), ())
    league.merge("Bob", "bo", undo=True)
    assert set(league.export()["event", "team", "player", "rank", "kills"].rows()) == {
        ("Cup", "Red", "ana", 2, 4),
        ("Cup", "Red", "Bob", 2, 3),
        ("Cup", "Blue", "di", 1, 2),
        ("Cup", "Blue", None, 1, 1),
    }
    assert "cy out" in league.corrections().filter(action="replace")["detail"].item()
    league.add(pl.DataFrame(sheet))  # the old sheet again does not undo it
    assert "di" in league.export()["player"]
    with pytest.raises(placings.PlacingsError, match="twice"):
        replace_result(path, 1, record((1, ["ana"]), (2, ["ana"])), ())


def test_void_correct_and_merge(serve, path):
    service = serve(path)
    keeper = keeper_of(service)
    member = member_of(service, invitation(keeper), "Ana")
    member.enter("Ana", "Bo", **{"score-0": "11", "score-1": "7"})
    member.enter("Cy", "Robert")

    form = keeper.get("results/1/correct").text
    played = {"played": re.search(r'name="played"[^>]* value="([^"]+)"', form)[1]}
    same = seats("Ana", "Bo") | played | {"winner": "1", "score-0": "11", "score-1": "7"}
    assert "Nothing was changed" in words(keeper.post("results/1/correct", same))
    said = words(keeper.post("results/1/correct", seats("Ana", "Bo") | played | {"winner": "2"}))
    assert re.search(r"Bo beat Ana \d+ \w+ \d{4}.* entered by Ana · corrected", said)
    assert member.post("results/1/take-back").status_code == 403
    keeper.post("results/2/void", {"reason": "a test"})
    assert stored(service) == [{"Ana": 2, "Bo": 1}]
    keeper.post("results/2/restore")

    assert "Did you mean Robert" in reason(
        keeper.post("keeper/merge", {"old": "Robet", "new": "Bo"}), "old"
    )
    assert "both in match" in reason(
        keeper.post("keeper/merge", {"old": "Ana", "new": "Bo"}), "new"
    )
    keeper.post("keeper/merge", {"old": "Robert", "new": "Bo"})
    keeper.post("keeper/merge", {"old": "Ana", "new": "Ana Lopez"})
    assert stored(service) == [{"Ana Lopez": 2, "Bo": 1}, {"Cy": 1, "Bo": 2}]
    assert "You are Ana Lopez" in member.get().text
    old_page = f"players/{slug('Robert')}.html"
    assert member.get(old_page).url.path == f"/site/players/{slug('Bo')}.html"
    keeper.post("keeper/merge", {"undo": "Robert", "of": "Bo"})
    assert "<h1>Robert" in member.get(old_page).text


def test_a_forgotten_member_is_nowhere_and_does_not_come_back(serve, path):
    service = serve(path)
    keeper = keeper_of(service)
    link = invitation(keeper)
    zelda, yorick = (member_of(service, link, name) for name in ("Zelda", "Yorick"))
    zelda.enter("Zelda", "Bo")
    zelda.enter("Cy", "Bo")
    yorick.enter("Bo", "Cy")  # who never plays
    unticked = keeper.post("keeper/forget", {"player": "Zelda"})
    assert "Tick" in reason(unticked, "for_good") and "Zelda" in keeper.get().text
    for name in "Zelda", "Yorick":
        assert "is forgotten" in words(
            keeper.post("keeper/forget", {"player": name, "for_good": "on"})
        )

    assert zelda.post("enter", seats("Bo", "Cy") | {"winner": "1"}).url.path == "/site/who"
    pages = ["", "enter", "teams", "results", "results/1", "results/3", "keeper", "keeper/backup"]
    everything = [keeper.get(page).content for page in [*pages, "data/list-current.js"]]
    everything += [content for _, content in files_of(placings.League(path))]
    assert not any(re.search(b"zelda|yorick", content, re.IGNORECASE) for content in everything)
    assert "forgotten player beat Bo" in words(keeper.get("results/1"))
    assert keeper.get(f"players/{slug('Zelda')}.html").status_code == 404
    keeper.post("results/1/correct", seats("(forgotten 1)", "Bo") | {"winner": "2"})
    assert stored(service)[0] == {"(forgotten 1)": 2, "Bo": 1}


def test_settings_a_season_a_list_and_a_backup(serve, tmp_path):
    placings.League.init(path := tmp_path / "club.league", "elo:k=32,d=173.72")
    keeper = keeper_of(serve(path))
    assert "no matches" in reason(keeper.post("keeper/publish"), "date")
    keeper.enter("Ana", "Bo")
    assert "Europe/Paris" in reason(
        keeper.post("keeper/settings", {"timezone": "Europe/Pariss"}), "timezone"
    )
    keeper.post(
        "keeper/settings", {"title": "<b>Pong", "timezone": "Europe/Paris", "min_matches": "1"}
    )
    assert "&lt;b&gt;Pong" in keeper.get().text

    published = keeper.post("keeper/publish")
    official = re.search(r"published/[\d-]+", published.text)[0]
    assert "published already" in reason(keeper.post("keeper/publish"), "date")
    assert "0 to 100" in reason(
        keeper.post("keeper/seasons", {"name": "Spring", "pull": "101"}), "pull"
    )
    keeper.post("keeper/seasons", {"name": "Spring", "pull": "50"})
    assert pl.read_csv(keeper.get("ratings.csv").content)["rating"].to_list() == [1508, 1492]
    assert pl.read_csv(keeper.get(f"{official}.csv").content)["rating"].to_list() == [1516, 1484]
    keeper.enter("Bo", "Ana")
    assert placings.read(path).matches["season"].to_list() == [None, "Spring"]

    (copy := tmp_path / "copy.league").write_bytes(keeper.get("keeper/backup").content)
    restored = placings.League.restore(copy, tmp_path / "other.league")
    assert restored.ratings().table().equals(placings.League(path).ratings().table())


def test_an_upload_is_shown_before_it_is_stored(serve, path):
    keeper = keeper_of(service := serve(path))

    def upload(text, name="../week 1.csv"):
        return keeper.post("keeper/upload", files={"sheet": (name, text.encode())})

    def add(preview):
        reading = re.search(r'name="reading" value="(\d+)"', preview.text)[1]
        return keeper.post(
            f"keeper/upload/{preview.url.path.rpartition('/')[2]}", {"reading": reading}
        )

    assert "Choose a file" in reason(upload(""), "sheet")
    preview = upload(f"date,winner,loser\n{DAY},<i>Ana,Bo\n")
    assert "That adds 1 match" in words(preview) and "<i>Ana beat Bo" in words(preview)
    assert re.search(r"Who would move most .*<i>Ana new \d+ \+\d+", words(preview))
    assert stored(service) == []
    assert "Added 1 match" in words(add(preview)) and "no longer waiting" in words(add(preview))

    refused = upload(f"d,x,y,p,q\n{DAY},Cy,Di,3,1\n{DAY},Di,Bo,0,3\n")
    assert refused.status_code == 422 and "placings-" not in words(refused)
    assert "'Cy' beat 'Di'" in words(refused) and "--" not in words(refused)
    roles = "time", "player1", "player2", "score1", "score2"
    told = {f"column-{number}": role for number, role in enumerate(roles)}
    preview = keeper.post(str(refused.url), told | {"low_wins": "on", "told": ""})
    assert "Di beat Cy" in words(preview) and len(stored(service)) == 1
    add(preview)
    assert stored(service)[1:] == [{"Cy": 2, "Di": 1}, {"Di": 1, "Bo": 2}]
    assert upload("\0\1\2" * 50, "photo.png").status_code == 422


def test_messages_lose_their_commands():
    message = "a.league is unchanged. It has no list. Use `placings league add a.league`. Or not."
    assert for_a_page(message, "a.league") == "It has no list. Or not."


def test_a_new_time_zone_after_a_correction_moves_no_result(path):
    league = placings.League(path)
    sheet = pl.DataFrame({"date": ["2026-01-05", "2026-02-06", "2026-03-07"], "match": [1, 2, 3]})
    games = sheet.with_columns(winner=pl.Series([*"ace"]), loser=pl.Series([*"bdf"]))
    league.add(games)
    league.add(games.head(1).rename({"winner": "loser", "loser": "winner"}), replace=True)
    league.set(timezone="America/Chicago")
    winners = league.export().filter(rank=1).select("match", pl.col("time").dt.month(), "player")
    assert winners.rows() == [("1", 1, "b"), ("2", 2, "c"), ("3", 3, "e")]


def test_a_clubs_first_sheet_has_no_dates_and_names_beside_ids(serve, path):
    placings.League(path).set(rules={"points": "a file that has moved.toml"})
    keeper = keeper_of(service := serve(path))
    assert "no season tables" in words(keeper.get("keeper"))
    sheet = "match,player,name,rank\n1,101,Kim Lee,1\n1,102,Kim Lee,2\n1,103,Pat Doe,3\n"
    refused = keeper.post("keeper/upload", files={"sheet": ("a.csv", sheet.encode())})
    assert "has no time" in words(refused) and "played today" in words(refused)
    assert keeper.post(str(refused.url), {"reading": "0"}).status_code == 422
    assert stored(service) == []
    keeper.post(str(refused.url), {"reading": "1"})

    asked = keeper.post("enter", keeper.form("Kim Lee", "Pat Doe"))
    assert asked.status_code == 422 and "Kim Lee (102)" in words(asked)
    keeper.post("keeper/merge", {"old": "Pat Doe", "new": "Pat Roe"})
    assert "Pat Roe beat Kim Lee (101)" in words(keeper.enter("Pat Roe", "101"))
    assert stored(service)[1] == {"103": 1, "101": 2}

    keeper.post("keeper/settings", {"points": "algs"})
    assert "Pat Roe" in words(keeper.get("seasons/"))
    official = re.search(r"published/[\d-]+\.html", keeper.post("keeper/publish").text)[0]
    for serial in 1, 2:
        keeper.post(f"results/{serial}/void")
    assert "No results yet" in words(keeper.get("events/"))
    assert "Pat Roe" in words(keeper.get(official))
