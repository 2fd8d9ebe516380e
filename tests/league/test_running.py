"""What a running league serves is what a replay of its file gives, whatever was posted."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from placings import League, PlacingsError
from placings.league.running import RunningLeague
from tests.league.sheets import duels, season, unchanged

NOON = datetime(2025, 3, 1, 12, tzinfo=UTC)
STUDIO = "royale:context=mode,group=club,stats=deaths,played=minutes,quit=left,bots=bot"


def duel(match, winner="ana", loser="bo", minute=0, **more):
    teams = [{"rank": 1, "players": [winner]}, {"rank": 2, "players": [loser]}]
    time = {} if minute is None else {"time": (NOON + timedelta(minutes=minute)).isoformat()}
    return {"match": match, **time, "teams": teams, **more}


def lobbies(number, teams=4, size=2, seed=0):
    """Three hours apart or at one time, with every kind of column, and often out of order."""
    chance = np.random.default_rng(seed)

    def player(name):
        values = {"kills": int(chance.integers(5)), "deaths": int(chance.integers(3))}
        values |= {"minutes": chance.uniform(1, 20), "left": bool(chance.random() < 0.2)}
        values |= {"club": chance.choice(["north", "south", None]), "bot": "easy" * (name == 3)}
        values |= {"country": chance.choice(["PT", "PT", "PT", "SE"]), "name": f"Sample {name}"}
        anonymous = size > 1 and name < 3
        return {"player": None if anonymous else f"p{name}"} | {
            k: v for k, v in values.items() if chance.random() < 0.8
        }

    for n in range(number):
        names = chance.permutation(12 + n // 4)[: teams * size].reshape(teams, size)
        hours = 3 * (n - int(chance.choice([0, 0, 0, 1, 2, 5, 30])))
        yield {
            "match": f"m{n}",
            "time": (NOON + timedelta(hours=hours)).isoformat(),
            "mode": str(chance.choice(["duo", "ranked"])),
            "weight": float(chance.choice([1, 1, 2])),
            "event": chance.choice(["cup", None, None]),
            "teams": [
                {"rank": int(chance.integers(1, teams + 1)), "home": seat == 0}
                | {"players": [player(name) for name in roster.tolist()]}
                for seat, roster in enumerate(names)
            ],
        }


def assert_serves_its_file(running, **options):
    expected = League(running.path).ratings().table(**options)
    assert_frame_equal(running.ratings().table(**options), expected, rel_tol=1e-9)
    return expected


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


@pytest.mark.slow
@pytest.mark.parametrize(
    "system",
    ["royale", STUDIO, "royale:group=country", "trueskill", "elo", "glicko2", "rif-elo"],
)
def test_it_serves_the_replay_of_its_file_at_every_moment(system, address, cramped):
    league = League.init(address("a.league"), system, timezone="Asia/Tokyo")
    shape = {"teams": 2, "size": 1} if league.system.duels_only else {}
    matches = list(lobbies(70, **shape))
    running = RunningLeague(league.path)
    for first in range(0, 70, 2):
        assert statuses(running.post(matches[first : first + 2])) == ["stored"] * 2
        if first == 4:
            league.tiers({"low": None, "high": 1200}, placement=2)
            league.season("two", date="2025-03-04", pull=0.3)
        if first == 30:
            assert running.void("m28")
        if first == 50:
            running.close()
            running = RunningLeague(league.path)
        if first % 6 == 2:
            expected = assert_serves_its_file(running)
    assert running.matches == 69
    assert_serves_its_file(running, active_days=0)
    for row in expected.drop("rank").to_dicts()[::5]:
        served = running.player(row["player"])
        assert served.pop("last_played") == row.pop("last_played")
        assert {name: served.get(name) for name in row} == pytest.approx(row)
    if system == STUDIO:
        assert_serves_its_file(running, context="duo")
        teams = [["p5", "p6"], ["p7", "new"]]
        assert_frame_equal(running.ratings().predict(teams), league.ratings().predict(teams))
    running.close()


def test_one_player_has_the_status_of_the_list_while_a_league_grows(tmp_path):
    league = placings.League.init(tmp_path / "a.league", "elo")
    chance, seen = np.random.default_rng(0), set()
    with RunningLeague(league.path) as running:
        for number in range(60):
            pair = chance.choice(12, 2, replace=False, p=np.arange(1, 13) / 78)
            teams = [{"rank": rank, "players": [f"p{n}"]} for rank, n in enumerate(pair)]
            running.post([{"match": number, "teams": teams}])
            for player, status in running.ratings().table()["player", "status"].rows():
                assert running.player(player)["status"] == status
                seen.add(status)
    assert seen == {"active", "provisional"}


@pytest.mark.slow
@pytest.mark.parametrize("system", ["royale", "elo"])
def test_the_answer_is_what_league_add_says(system, tmp_path, cramped):
    served, added = (League.init(tmp_path / name, system) for name in "ab")
    with RunningLeague(served.path) as running:
        for match in lobbies(16, teams=6):
            (outcome,) = running.post([match])
            moved = added.add(placings.read(served.path, where={"match": match["match"]}))
            answer = pl.DataFrame(outcome.players, schema_overrides=moved.schema, strict=False)
            moved = moved.join(answer, "player", "semi").select(answer.columns)
            assert_frame_equal(answer, moved, check_row_order=False, abs_tol=1e-8)


def test_the_changes_of_one_commit_follow_on_from_each_other(league, tmp_path):
    matches = [duel("a"), duel("b", "cy", "ana", 1), duel("c", "bo", "ana", 2)]
    with RunningLeague(League.init(tmp_path / "b", league.system).path) as running:
        singly = [running.post([match])[0] for match in matches]
    with RunningLeague(league.path) as running:
        assert running.post(matches[::-1]) == singly[::-1]


@pytest.mark.parametrize(("system", "newcomer"), [("elo:start=1200", 1200), ("trueskill", 25)])
def test_on_launch_day_everybody_is_a_stranger(tmp_path, system, newcomer):
    with RunningLeague(League.init(tmp_path / "a.league", system).path) as running:
        rows = running.profiles(["bo", 7]).table()["player", "rating", "matches"].rows()
    assert rows == [("bo", newcomer, 0), ("7", newcomer, 0)]


def test_the_id_alone_names_a_match(league):
    with RunningLeague(league.path) as running:
        outcomes = running.post([duel("a", minute=None), duel("a", minute=None)])
        outcomes += running.post([duel("b")])
        assert statuses(outcomes) == ["stored", "repeat", "stored"]
        assert outcomes[0].players[0] == {
            "player": "ana", "before": None, "rating": 1516, "deviation": None, "change": 16,
        }  # fmt: skip
    before = league.export()
    with RunningLeague(league.path) as running:
        turned = duel("b") | {"teams": duel("b")["teams"][::-1], "weight": 1}
        again = running.post([duel("a", minute=None), turned, duel("b", minute=None)])
        assert statuses(again) == ["repeat"] * 3
        assert again[0].players == outcomes[1].players == outcomes[0].players
        assert again[1].players[::-1] == again[2].players == outcomes[2].players
        others = [
            duel("b", minute=5000),
            duel("b", "bo", "ana"),
            duel("b", "cy"),
            duel("b", map="x"),
        ]
        for outcome, why in zip(
            running.post(others), ["time", "rank of ana", "ana out, cy in", "map"], strict=True
        ):
            assert outcome.status == "conflict" and why in outcome.reason
    assert_frame_equal(league.export(), before)


def test_a_match_from_a_sheet_is_known_and_a_void_one_stays_void(league):
    league.add(duels(("a", NOON, "ana", "bo"), ("b", NOON, "ana", "bo")))
    with RunningLeague(league.path) as running:
        assert [running.void(name) for name in "aax"] == [True, True, False]
        again = running.post([duel("a"), duel("b")])
        assert statuses(again) == ["repeat"] * 2
        assert [(move["rating"], move["change"]) for move in again[1].players] == [
            (1516, 0),
            (1484, 0),
        ]
        assert "no change" in again[1].notes[0]
        assert running.player("ana")["matches"] == 1


def team(*players, **more):
    return {"teams": [{"rank": 1, "players": list(players), **more}, {"rank": 2, "players": ["z"]}]}


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ({"time": "2999-01-01"}, "over a day ahead"),
        ({"time": "0001-01-01"}, "year"),
        ({"time": "soon"}, "not a date"),
        ({"match": " "}, "no id"),
        ({"match": "\udc80"}, "not text"),
        ({"weight": -1}, "weight is"),
        ({"teams": []}, "teams is 0 teams"),
        ({"^.*$": 1}, "cannot name a column"),
        ({f"c{n}": 1 for n in range(120)}, "100 columns"),
        ({"map": [1]}, "Give text or a number"),
        (team(), "players is 0 players"),
        (team("z"), "twice"),
        (team({"name": "a"}), "player has no id"),
        (team("a" * 1001), "past the limit"),
        (team("a", rank=None), "no rank"),
        (team("a", event="cup"), "Put it on the match"),
        (team("a", home=3), "home"),
        (team({"player": "a", "kills": "many"}), "kills is 'many'"),
        (team({"player": "a", "kills": float("inf")}), "kills is 'inf'"),
        (team({"player": "a", "damage": 10**400}), "damage is"),
    ],
)
def test_a_bad_match_stores_nothing_and_spoils_no_other(league, bad, reason):
    with RunningLeague(league.path) as running:
        outcomes = running.post([duel("a"), duel("b", fine=1) | bad, duel("c")])
    assert statuses(outcomes) == ["stored", "refused", "stored"]
    assert reason in outcomes[1].reason
    expected = placings.read(duels(("a", NOON, "ana", "bo"), ("c", NOON, "ana", "bo")))
    assert_frame_equal(league.export(), expected.table())


def test_columns_mean_what_they_mean_in_a_sheet(tmp_path):
    league = League.init(tmp_path / "a.league", timezone="America/Chicago")
    first = {"Place": 0, "name": "Red", "elims": 3, "score": 9, "penalty": -2}
    first["players"] = [" ana ", {"player": 7, "Nationality": "PT"}]
    second = {"Place": 1, "players": ["Zoe\u0308  L", {"player": "di", "dmg": "80"}]}
    with RunningLeague(league.path) as running:
        running.post([{"id": 1, "date": "2025-01-31 20:00", "season": 2, "teams": [first, second]}])
    sheet = {"match": "1", "time": "2025-02-01T02:00Z", "season": "2"}
    sheet |= {"team": ["Red"] * 2 + ["2"] * 2, "player": ["ana", "7", "Zoë L", "di"]}
    sheet |= {"rank": [1, 1, 2, 2], "penalty": [2, 2, 0, 0], "country": [None, "PT", None, None]}
    sheet |= {"kills": [1.5, 1.5, None, None], "score": [9, 9, None, None]}
    sheet["damage"] = [None, None, None, 80]
    expected = placings.read(pl.DataFrame(sheet)).table()
    assert_frame_equal(league.export(), expected, check_column_order=False)
    assert league.add(pl.DataFrame(sheet)).is_empty()


def test_it_notices_what_others_do_to_the_league(league, tmp_path):
    with RunningLeague(league.path) as running:
        running.post([duel("a"), duel("b", "Ana", "cy", 1)])
        seen = [running.refresh()]
        for change in (
            lambda: league.void("a"),
            lambda: league.merge("Ana", "ana"),
            lambda: league.add(season()),
            lambda: league.tune("glicko"),
            lambda: running.post([duel("c", "Ana", "bo", 2)]),
        ):
            assert running.refresh() == seen[-1]
            change()
            assert_serves_its_file(running)
            seen.append(running.refresh())
        assert seen == sorted(set(seen))
        assert running.player("Ana") == running.player("ana") and running.player("x") is None
        assert "former name" in running.post([duel("d", "Ana", "ana")])[0].reason
    assert {path.name for path in tmp_path.iterdir()} <= {"club.league"}


def test_it_refuses_a_league_that_it_cannot_serve(tmp_path, league):
    whole = League.init(tmp_path / "whole.league", "hindsight")
    with unchanged(whole, "online system"):
        RunningLeague(whole.path)
    league.add(duels(("1", None, "ana", "bo")))
    with unchanged(league, "have no times"):
        RunningLeague(league.path)


def test_it_stops_if_its_file_is_taken_away(file_league):
    league = file_league
    with RunningLeague(league.path) as running:
        league.path.rename(league.path.with_name("moved"))
        with pytest.raises(PlacingsError, match="moved or replaced"):
            running.post([duel("a")])
