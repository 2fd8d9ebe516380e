import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

import placings
from placings.league.database import entries, transaction
from placings.league.forgetting.stored import overwrite
from placings.league.running import RunningLeague
from tests.service.process import Service
from tests.web.app.people import invitation, keeper_of, member_of, reason, seats, stored, words

CHESS = "elo:k=32,d=173.72"


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """The service and its keeper, for tests that store nothing."""
    path = tmp_path_factory.mktemp("club") / "club.league"
    games = {"winner": ["Anna", "Søren Ås"], "loser": ["Bo", "player 12"], "date": "2026-01-05"}
    placings.League.init(path).add(pl.DataFrame(games))
    with Service(path) as service:
        yield service, keeper_of(service)
        assert len(stored(service)) == 2 and "Traceback" not in service.log()


@pytest.mark.parametrize(
    ("fields", "field", "said"),
    [
        ({"name-1-0": ""}, "name-1-0", "Pick or type a name"),
        ({"name-1-0": "Anna"}, "name-1-0", "here twice"),
        ({"name-1-0": "x" * 61}, "name-1-0", "up to 60"),
        ({"name-1-0": "x" * 2000}, "name-1-0", "Shorten it"),
        ({"name-1-0": "(forgotten 1)"}, "name-1-0", "cannot be"),
        ({"name-1-0": "\u200b"}, "name-1-0", "Give a name"),
        ({"name-1-0": "Annna"}, "name-1-0", "Did you mean"),
        ({"name-1-0": "bo"}, "name-1-0", "Did you mean"),
        ({"name-1-0": "soren"}, "name-1-0", "Did you mean"),
        ({"winner": ""}, "winner", "Say who won"),
        ({"score-0": "11"}, "score-1", "every side"),
        ({"score-0": "nan", "score-1": "1"}, "score-0", "as a number"),
        ({"score-0": "1,000", "score-1": "1"}, "score-0", "as a number"),
        ({"score-0": "7", "score-1": "11"}, "winner", "do not seem to fit"),
        ({"score-0": "7", "score-1": "5", "winner": "draw"}, "winner", "do not seem to fit"),
        ({"name-0-1": "Søren Ås"}, "sides", "differ in size"),
        ({"kind": "order", "place-0": "first"}, "place-0", "Give a place"),
        ({"played": "yesterday"}, "played", "Give a date"),
        ({"played": "2999-01-01T10:00"}, "played", "still to come"),
        ({"played": "1970-01-01T10:00"}, "played", "far from"),
    ],
)
def test_a_bad_form_comes_back_filled_in_with_its_reason(club, fields, field, said):
    _, keeper = club
    form = keeper.form("Anna", "Bo") | fields
    answer = keeper.post("enter", form)
    assert answer.status_code == 422 and said in reason(answer, field)
    assert "placings league" not in words(answer)
    for name, value in form.items():
        if name != "winner":
            assert re.search(f'name="{name}"[^>]* value="{re.escape(value)}"', answer.text), name


def test_the_recent_are_offered_first_and_buttons_work_without_scripts(club):
    _, keeper = club
    offered = re.findall(r'name="pick" value="([^"]+)"', keeper.get("enter").text)
    assert set(offered[:2]) == {"Søren Ås", "player 12"}
    answer = keeper.post("enter", keeper.form("Anna", "Bo", kind="order", pick="Søren Ås"))
    assert answer.status_code == 200 and 'name="name-2-0" value="Søren Ås"' in answer.text
    assert 'name="name-1-1"' in keeper.post("enter", keeper.form("Anna", "Bo", add="seats")).text


def test_every_kind_of_game_and_what_it_changed(serve, tmp_path):
    placings.League.init(path := tmp_path / "club.league", CHESS)
    service = serve(path)
    ana = member_of(service, invitation(keeper_of(service)), "Ana")
    # Chess Elo: 16 points between equals.
    said = words(ana.enter("Ana", "Bo", winner="2", **{"score-0": "9", "score-1": "11,5"}))
    assert "Bo beat Ana, 11.5–9" in said and "entered by Ana" in said
    assert re.search(r"Bo .*1516 \+16 Ana .*1484 −16", said)
    ana.enter(["Ana", "Bo"], ["Cy", "Dee"], winner="draw")
    ana.enter("Dee", "", "Cy", "Bo", "player 13", **{"place-3": "3"})
    ana.enter("Boo", "Cy", sure="new Boo")
    ana.enter("Ana", "Deee", meant="name-1-0 Dee")
    assert stored(service) == [
        {"Ana": 2, "Bo": 1},
        {"Ana": 1, "Bo": 1, "Cy": 1, "Dee": 1},
        {"Dee": 1, "Cy": 2, "Bo": 2, "player 13": 4},
        {"Boo": 1, "Cy": 2},
        {"Ana": 1, "Dee": 2},
    ]
    listed = pl.read_csv(ana.get("ratings.csv").content)
    rated = placings.League(path).ratings().table()
    assert (
        listed["player", "rating"].rows() == rated.select("player", pl.col("rating").round()).rows()
    )


def test_one_game_is_stored_once_and_a_rematch_twice(serve, path):
    service = serve(path)
    link = invitation(keeper_of(service))
    ana, bo = (member_of(service, link, name) for name in ("Ana", "Bo"))
    form = ana.form("Ana", "Bo")
    with ThreadPoolExecutor(4) as threads:
        taps = list(threads.map(lambda _: ana.post("enter", form), range(4)))
    assert {tap.url.path for tap in taps} == {"/site/results/1"} and len(stored(service)) == 1
    ana.enter("Ana", "Bo")
    assert len(stored(service)) == 2

    forms = {ana: ana.form("Bo", "Ana"), bo: bo.form("Ana", "Bo", winner="2")}
    with ThreadPoolExecutor(2) as threads:
        answers = dict(
            zip(forms, threads.map(lambda who: who.post("enter", forms[who]), forms), strict=True)
        )
    (late,) = [who for who, answer in answers.items() if answer.status_code == 422]
    assert "has just entered this same result" in reason(answers[late], "form")
    assert len(stored(service)) == 3
    late.post("enter", forms[late] | {"sure": "rematch of 3"})
    assert len(stored(service)) == 4


def test_a_game_in_a_sheet_and_in_the_form_counts_once_whichever_comes_first(serve, path):
    keeper, played = keeper_of(service := serve(path)), {"played": "2026-01-05T19:30"}
    keeper.enter("Ana", "Bo", **played, **{"score-0": "11", "score-1": "7"})
    sheet = b"date,player1,player2,score1,score2\n2026-01-05,Ana,Bo,11,9\n2026-01-05,Ana,Bo,2,11\n"
    asked = keeper.post("keeper/upload", files={"sheet": ("a.csv", sheet)})
    assert asked.status_code == 422 and "score of Bo 7 → 9" in words(asked)
    offers = re.findall(r'href="\?reading=(\d+)"><b>([^<]*)', asked.text)
    assert len(offers) == 3 and "keep the entries" in offers[0][1]
    added = keeper.post(str(asked.url), {"reading": offers[0][0]})
    assert "Left out 1 game" in words(added)
    assert stored(service) == [{"Ana": 2, "Bo": 1}, {"Ana": 1, "Bo": 2}]

    form = keeper.form("Bo", "Ana", **played)
    assert "same result for that day" in reason(keeper.post("enter", form), "form")
    assert len(stored(service)) == 2
    keeper.post("enter", form | {"sure": "rematch of 2"})
    keeper.enter("Bo", "Ana", played="2026-01-06T19:30")
    assert len(stored(service)) == 4


def test_a_member_takes_back_only_their_own_and_only_for_a_while(serve, path):
    long_ago = {"by": "Ana", "at": (datetime.now(UTC) - timedelta(hours=2)).isoformat()}
    teams = [{"rank": 1, "players": ["Ana"]}, {"rank": 2, "players": ["Bo"]}]
    with RunningLeague(path) as league:
        league.post([{"match": "old", "teams": teams}], long_ago)
    service = serve(path)
    link = invitation(keeper_of(service))
    ana, bo = (member_of(service, link, name) for name in ("Ana", "Bo"))
    before = ana.get("ratings.csv").text
    assert "Take it back" in ana.enter("Ana", "Cy").text
    assert "Take it back" not in bo.get("results/2").text
    assert bo.post("results/2/take-back").status_code == 403
    assert ana.post("results/1/take-back").status_code == 403
    for _ in range(2):
        assert "does not count" in words(ana.post("results/2/take-back"))
    assert ana.get("ratings.csv").text == before


def test_a_go_club_is_asked_for_the_handicap(serve, path):
    games = {"black": "Ana", "white": "Bo", "result": "B+R", "handicap": 2, "komi": 0.5}
    placings.League(path).add(pl.DataFrame([games | {"date": str(datetime.now(UTC).date())}]))
    keeper = keeper_of(serve(path))
    assert "Handicap stones" in words(keeper.get("enter"))
    refused = keeper.post("enter", keeper.form("Cy", "Ana", handicap="2.5"))
    assert "whole number" in reason(refused, "handicap")
    keeper.enter("Cy", "Ana", handicap="4")
    keeper.post(
        "results/2/correct", seats("Cy", "Ana") | {"winner": "2", "handicap": "5", "komi": "0.5"}
    )
    last = placings.read(path).between(1, 2).table()
    assert last["player", "rank", "handicap", "komi"].rows() == [
        ("Ana", 1, None, None),
        ("Cy", 2, 5, 0.5),
    ]


def test_fair_teams_lead_to_the_form(serve, tmp_path):
    start = pl.DataFrame({"player": [*"ABCD"], "rating": [1800.0, 1600, 1400, 1200]})
    placings.League.init(path := tmp_path / "club.league", CHESS, initial=start)
    keeper = keeper_of(service := serve(path))
    assert "Starting ratings" in words(keeper.get())
    assert "at least 2" in reason(keeper.get("teams?here=A&teams=2"), "here")
    answer = keeper.get("teams?here=A&here=B&here=C&name=D&teams=2")
    assert "50% to win A D 50% to win B C" in words(answer)
    form = keeper.get(re.search(r'href="(enter\?[^"]+)"', answer.text)[1].replace("&amp;", "&"))
    filled = dict(re.findall(r'name="(name-\d-\d|token)" value="(\w+)"', form.text))
    keeper.post("enter", filled | {"winner": "1"})
    assert stored(service) == [{"A": 1, "D": 1, "B": 2, "C": 2}]


def test_a_low_score_that_wins_is_not_rated_as_poor_play(serve, path):
    keeper = keeper_of(serve(path))
    form = keeper.form("Ana", "Bo", **{"score-0": "68", "score-1": "90"})
    sure = re.search(r'name="sure" value="([^"]+)"', keeper.post("enter", form).text)[1]
    assert "Ana beat Bo, 68–90" in words(keeper.post("enter", form | {"sure": sure}))
    keeper.enter("Ana", "Bo", **{"score-0": "70", "score-1": "95"})  # which is no longer questioned
    league = placings.League(path)
    without_scores = league.system.fit(
        placings.read(league.export()["match", "time", "player", "rank"])
    )
    assert league.ratings().table().equals(without_scores.table())


def test_an_old_form_sent_again_much_later_is_asked_about(serve, path):
    keeper = keeper_of(service := serve(path))
    form = keeper.form("Ana", "Bo")
    keeper.post("enter", form)
    with transaction(path, write=True) as database:  # as if ten minutes had passed
        entry = json.loads(entries(database, "results")[0])
        entry["entered"]["at"] = (datetime.now(UTC) - timedelta(minutes=10)).isoformat()
        overwrite(database, "results", 1, json.dumps(entry))
    asked = keeper.post("enter", form)
    assert "was saved with this same result" in reason(asked, "form") and len(stored(service)) == 1
    keeper.post("enter", form | {"token": re.search(r'name="token" value="(\w+)"', asked.text)[1]})
    assert len(stored(service)) == 2
