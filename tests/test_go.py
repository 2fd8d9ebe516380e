"""Go's handicap and komi, from a game to the ratings and the chances."""

import polars as pl
import pytest

import placings
from benchmarks.simulated import handicap_go
from placings.league.running import RunningLeague
from placings.systems.registry import parse_system
from tests.league.sheets import unchanged

GAME = {"date": "2025-03-01", "black": "ana", "white": "bo", "result": "B+R"}


def test_the_amount_stands_in_place_of_the_side_advantage():
    def ratings(home, **terms):
        sides = {"player1": "black", "player2": "white"}  # which gives Black the side advantage
        log = placings.read(pl.DataFrame(GAME | terms), columns=sides)
        return placings.Royale(home=home).fit(log).table().sort("player")["rating"].to_list()

    assert ratings(77, handicap=3) == pytest.approx(ratings(250))
    assert ratings(77, komi=6.5) == pytest.approx(ratings(0))


@pytest.mark.parametrize("system", ["royale", "hindsight:deviation=700", "whr"])
def test_ratings_go_on_with_their_stones_after_being_saved(system, tmp_path):
    log = handicap_go(seed=2, games=60).log()
    first = parse_system(system).fit(log.between(0, 30))
    first.save(tmp_path / "club.ratings")
    updated = placings.load(tmp_path / "club.ratings").update(log)
    assert updated.log.teams["komi"].count() == 60
    whole = first.system.fit(log).table().sort("player")["rating"]
    assert updated.table().sort("player")["rating"].to_list() == pytest.approx(whole, abs=1)


@pytest.mark.parametrize(("black", "white"), [("ana", "bo"), ("ana & cy", "bo & di")])
def test_under_whr_a_drawn_game_leaves_its_sides_apart_by_the_handicap(black, white):
    """With next to no prior, 3 stones are 250 points between the players or the pairs' means."""
    game = GAME | {"black": black, "white": white, "result": "jigo", "handicap": 3}
    ratings = placings.WHR(virtual_games=0.001).fit(placings.read(pl.DataFrame(game)))
    rating = dict(ratings.table()["player", "rating"].rows())
    assert rating["bo"] - rating["ana"] == pytest.approx(250, abs=2)


def test_the_right_handicap_makes_an_even_chance():
    initial = pl.DataFrame({"player": ["weak", "strong"], "rating": [0, 250], "deviation": 50})
    ratings = placings.WHR().fit(placings.read(pl.DataFrame(GAME)), initial=initial)

    def chance(teams=("weak", "strong"), **terms):
        return ratings.predict(teams, **terms)["win"][0]

    assert chance(handicap=3) == pytest.approx(0.5)
    assert chance(komi=-23.5) == pytest.approx(0.5)
    assert chance(("strong", "weak"), home=2, handicap=3, komi=0.5) == pytest.approx(0.5)
    assert chance(komi=6.5) == pytest.approx(chance())
    with pytest.raises(placings.PlacingsError, match="two sides"):
        chance(("weak", "strong", "ana"), handicap=3)
    with pytest.raises(placings.PlacingsError, match="whole number"):
        chance(handicap=2.5)


def test_a_system_that_has_no_stones_says_so(caplog):
    placings.Elo().fit(placings.read(pl.DataFrame(GAME | {"komi": 6.5})))
    assert "cannot use" not in caplog.text
    placings.Elo().fit(placings.read(pl.DataFrame(GAME | {"handicap": 2})))
    assert "elo cannot use `handicap` and `komi`" in caplog.text


@pytest.fixture
def league(tmp_path):
    return placings.League.init(tmp_path / "club.league", "elo")


def terms_in(league):
    log = placings.read(league.path)
    return log.table().drop_nulls("komi")["player", "handicap", "komi"].rows()


def test_a_leagues_export_reads_back_and_a_handicap_can_be_corrected(league, tmp_path):
    league.add(pl.DataFrame(GAME | {"handicap": 3}))
    league.export().write_csv(tmp_path / "export.csv")
    with unchanged(league):
        league.add(tmp_path / "export.csv", replace=True)
    corrected = pl.DataFrame(GAME | {"handicap": 4})
    with pytest.raises(placings.PlacingsError, match="handicap of ana 3 → 4"):
        league.add(corrected)
    league.add(corrected, replace=True)
    assert terms_in(league) == [("ana", 4, 0.5)]


def test_a_system_may_name_the_handicap_as_a_column_too(tmp_path):
    league = placings.League.init(tmp_path / "club.league", "column:name=handicap")
    league.add(pl.DataFrame(GAME | {"handicap": 3}))
    assert terms_in(league) == [("ana", 3, 0.5)]
    assert placings.read(league.path).rows["handicap"].to_list() == [3, 3]


def posted(match="1", bo=(), ana=(), **of_match):
    teams = [
        {"rank": 1, "players": ["bo"], **dict(bo)},
        {"rank": 2, "players": ["ana"], **dict(ana)},
    ]
    return {"match": match, "time": "2025-03-01", "teams": teams, **of_match}


@pytest.mark.parametrize(
    ("match", "terms"),
    [
        (posted(handicap=3), ("bo", 3, 0.5)),
        (posted(komi=-5.5), ("bo", 0, -5.5)),
        (posted(handicap=2, komi=0, ana={"home": True}), ("ana", 2, 0)),
        (posted(ana={"handicap": 2, "komi": 0.5}), ("ana", 2, 0.5)),
    ],
)
def test_posted_terms(league, match, terms):
    with RunningLeague(league.path) as running:
        assert [outcome.status for outcome in running.post([match] * 2)] == ["stored", "repeat"]
    assert terms_in(league) == [terms]


def test_posted_terms_are_checked_and_a_golfers_handicap_is_none(league):
    bad = [posted(handicap=2.5), posted(komi=650), posted(komi=3.75), posted(komi="much")]
    with RunningLeague(league.path) as running:
        assert {outcome.status for outcome in running.post(bad)} == {"refused"}
        running.post([posted(bo={"handicap": 18.2}, ana={"handicap": 4}), posted("2", handicap=7)])
    log = placings.read(league.path)
    assert "handicap" not in log.teams and log.rows["handicap"].to_list() == [4, 18.2, 7, 7]
