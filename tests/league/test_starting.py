"""Starting ratings that a league stores."""

import math

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from placings import League, PlacingsError
from placings.league import states
from placings.league.running import RunningLeague
from tests.league.sheets import duels, pieces, season, unchanged
from tests.league.test_tuning import listed, posts, sheets

LAST_YEAR = pl.DataFrame(
    {
        "player": ["p0", "p1", "p2", "master"],
        "rating": [2100.0, 1900, 1700, 2400],
        "matches": [40, 3, None, 500],
    }
)
STUDIO = pl.DataFrame({"player": list("abcd"), "mu": [31.0, 24, 27, 22], "sigma": [1.0, 2, 6, 3]})


def rating_of(ratings, player):
    return ratings.table().row(by_predicate=pl.col("player") == player, named=True)


@pytest.mark.parametrize(
    "system", ["royale", "hindsight", "elo", "glicko", "whr", "whr:offset=1900"]
)
def test_a_league_gives_what_a_fit_from_the_same_ratings_gives(system, address):
    league = League.init(address("a.league"), system, initial=LAST_YEAR)
    moved = league.add(table := season(30))
    expected = placings.systems.registry.parse_system(system).fit(
        placings.read(table), initial=LAST_YEAR
    )
    assert_frame_equal(league.ratings().table(), expected.table())
    assert moved.filter(player="p0")["before"].item() == 2100
    assert "master" not in moved["player"]


def test_the_list_is_there_before_any_match(cli, tmp_path):
    LAST_YEAR.write_csv(ratings := tmp_path / "last_year.csv")
    cli("league", "init", path := tmp_path / "a.league", "--initial", ratings)
    ratings.unlink()
    table = pl.read_csv(cli("rate", path, "--format", "csv").out.encode())
    assert table["player", "rating", "matches"].rows()[:2] == [
        ("master", 2400, 500),
        ("p0", 2100, 40),
    ]
    assert cli("check", path, "--format", "csv").out.splitlines()[1].startswith("0,")
    with RunningLeague(path) as running:
        assert running.player("master")["matches"] == 500
        assert running.ratings().predict(["master", "p2"])["win"][0] > 0.9


def test_carried_matches_count_and_steady_a_rating(tmp_path):
    league = League.init(tmp_path / "a.league", initial=LAST_YEAR)
    moved = league.add(duels(("1", "2025-01-06", "p1", "p0")))
    assert moved["player", "matches"].rows() == [("p1", 4), ("p0", 41)]
    league.ratings().save(tmp_path / "a.ratings")
    for ratings in league.ratings(), placings.load(tmp_path / "a.ratings"):
        veteran, novice = rating_of(ratings, "p0"), rating_of(ratings, "p1")
        assert (veteran["matches"], novice["matches"]) == (41, 4)
        assert 0 < 2100 - veteran["rating"] < (novice["rating"] - 1900) / 2


@pytest.mark.parametrize("spacing", [100_000, 60])
def test_later_arrivals_move_nobody_until_they_play(address, monkeypatch, caplog, spacing):
    monkeypatch.setattr(states, "SPACING", spacing)
    league = League.init(address("a.league"), initial=LAST_YEAR)
    for sheet in sheets(15, 15):
        league.add(sheet)
    league.season("Two", date="2025-01-02")
    before = listed(league.ratings())
    league.set(initial=pl.DataFrame({"player": ["p0", "guest"], "rating": [900, 2222]}))
    assert "keep their ratings: 'p0'" in caplog.text
    assert listed(league.ratings()).filter(pl.col("player") != "guest").equals(before)

    moved = league.add(duels(("x", "2025-02-01", "guest", "p1")))
    assert moved.filter(player="guest")["before"].item() == 2222
    before = listed(league.ratings())
    league.set(initial=pl.DataFrame({"player": ["master", "other"], "rating": [2000, 2000]}))
    changed = pl.col("player").is_in(["master", "other"])
    assert listed(league.ratings()).filter(~changed).equals(before.filter(~changed))
    assert rating_of(league.ratings(), "master")["rating"] == 2000
    with RunningLeague(league.path) as running:
        assert_frame_equal(listed(running.ratings()), listed(league.ratings()))


def test_a_later_arrival_is_in_no_earlier_list(address):
    league = League.init(address("a.league"))
    league.add(duels(("1", "2024-06-01", "ana", "bo"), ("2", "2025-06-01", "ana", "bo")))
    league.add(duels(("3", "2025-06-02", "ana", "bo")))
    league.set(initial=LAST_YEAR[3:])
    league.void("3")
    log = placings.read(league.path)
    assert "master" not in league.system.fit(log, as_of="2024-12-31").table()["player"]
    with RunningLeague(league.path) as running:
        for ratings in league.ratings(), running.ratings():
            assert ratings.table()["player", "status"].row(0) == ("master", "active")


def test_one_who_never_plays_turns_inactive(address):
    retired = LAST_YEAR.with_columns(last_played=pl.Series([None, None, "2019-05-01", None]))
    league = League.init(address("a.league"), initial=retired, rules={"min_matches": 0})
    league.add(duels(("1", "2024-06-01", "p0", "p1")))
    statuses = [rating_of(league.ratings(), name)["status"] for name in ("master", "p2")]
    assert statuses == ["active", "inactive"]
    league.add(duels(("2", "2025-06-02", "p0", "p1")))
    assert rating_of(league.ratings(), "master")["status"] == "inactive"


def test_a_merge_brings_a_misspelt_starting_rating_to_its_player(address, caplog):
    initial = pl.DataFrame({"player": ["Ana L.", "bo"], "rating": [1800, 1500]})
    league = League.init(address("a.league"), "elo:k=32,d=173.7178", initial=initial)
    league.add(duels(("1", "2025-01-06", "ana l", "bo")))
    assert "'Ana L.' (the log has 'ana l')" in caplog.text
    league.merge("Ana L.", "ana l")
    gain = 32 / (1 + 10 ** (300 / 400))
    assert league.ratings().table()["rating"].to_list() == pytest.approx([1800 + gain, 1500 - gain])


def trueskill_chance(first, second):
    """Herbrich et al. (2007), with the packages' β of 25/6."""
    rows = {player: (mu, sigma) for player, mu, sigma in STUDIO.rows()}
    lead = sum(rows[player][0] for player in first) - sum(rows[player][0] for player in second)
    variance = sum(rows[player][1] ** 2 + (25 / 6) ** 2 for player in first + second)
    return (1 + math.erf(lead / math.sqrt(2 * variance))) / 2


@pytest.mark.parametrize("system", ["royale", "hindsight", "glicko", "whr", "trueskill"])
@pytest.mark.parametrize("sides", [("a", "b"), ("c", "d"), ("ab", "cd"), ("ac", "bd")])
def test_mu_and_sigma_keep_their_win_chances(system, sides, address):
    league = League.init(address("a.league"), system, initial=STUDIO)
    league.add(season(1, teams=2, size=len(sides[0])))  # between others
    found = league.ratings().predict([list(side) for side in sides])["win"][0]
    assert found == pytest.approx(trueskill_chance(*sides), abs=0.025)


def test_the_first_post_shows_the_size_of_teams(tmp_path):
    initial = STUDIO.with_columns(player=pl.Series(["p0", "p1", "p2", "p3"]))
    table = season(3, teams=2, size=2, pool=5)
    posted, added = (League.init(tmp_path / name, initial=initial) for name in "ab")
    with RunningLeague(posted.path) as running:
        for sheet in pieces(table, [0, 1, 2]):
            (outcome,), moved = running.post(posts(sheet)), added.add(sheet)
            found = pl.DataFrame(outcome.players).sort("player")
            assert_frame_equal(found, moved.select(found.columns).sort("player"))
    assert_frame_equal(posted.ratings().table(), added.ratings().table())


@pytest.mark.parametrize(
    ("system", "content", "words"),
    [
        ("royale", "player,rating\na,27\nb,22\n", "call them mu and sigma"),
        ("elo", "player,rating\na,27\nb,22\n", "starts newcomers at 1500"),
        ("trueskill", "player,rating\na,1700\n", "starts newcomers at 25"),
        ("royale", "player,rating,matches\na,1700,2.5\n", "row 2: '2.5' is no number of matches"),
        ("royale", "player,rating\na,\n", "Nobody has a rating"),
    ],
)
def test_bad_ratings_change_nothing(system, content, words, tmp_path):
    (ratings := tmp_path / "old.csv").write_text(content)
    with pytest.raises(PlacingsError, match=rf"(?s)old\.csv.*{words}"):
        League.init(tmp_path / "a.league", system, initial=ratings)
    league = League.init(tmp_path / "a.league", system)
    with unchanged(league, words):
        league.set(title="Club", initial=ratings)


def test_ratings_come_too_late_for_those_who_have_played(league):
    league.add(duels(("1", "2025-01-06", "p0", "p1")))
    with unchanged(league, "have played here already: 'p0', 'p1'"):
        league.set(initial=LAST_YEAR[:2])


def test_a_system_on_another_scale_cannot_take_over(address, caplog):
    league = League.init(address("a.league"), initial=LAST_YEAR)
    league.add(table := season(5))
    with unchanged(league, "two scales"):
        league.tune("trueskill")
    on_trial = placings.TrueSkill().fit(placings.read(league.path))
    assert "goes without the league's starting ratings" in caplog.text
    assert_frame_equal(on_trial.table(), placings.TrueSkill().fit(placings.read(table)).table())


def test_systems_are_compared_on_equal_terms(address):
    league = League.init(address("a.league"), "elo", initial=LAST_YEAR)
    league.add(table := season(5))

    def loss(source, *systems):
        scores = placings.compare(placings.read(source), ["elo", *systems]).table()
        return scores.filter(system="elo")["log_loss"].item()

    assert loss(league.path, "trueskill") == loss(table) != loss(league.path, "glicko")


def test_an_anchor_that_arrives_later_is_held(address):
    league = League.init(address("a.league"))
    league.add(duels(("1", "2025-01-06", "ana", "bo")))
    league.set(initial=pl.DataFrame({"player": ["engine"], "rating": [1800], "deviation": [0]}))
    league.add(duels(("2", "2025-01-07", "ana", "engine")))
    assert np.isclose(rating_of(league.ratings(), "engine")["rating"], 1800)
