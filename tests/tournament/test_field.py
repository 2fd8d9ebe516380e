import numpy as np
import polars as pl
import pytest

import placings
from placings import Arena, Field, Format, PlacingsError, compare_formats
from placings.tournament.fields.doubt import doubt_factor
from placings.tournament.fields.kills import fit_kills
from studies.tournament_formats import split_halves
from tests import logs
from tests.logs import forecast
from tests.tournament import made_up

pytestmark = pytest.mark.slow

TEAMS = [["p000", "p001"], ["p006", "p009"], ["p007", "p008"], ["p014", "p015"]]


def test_the_real_split_half_correlations(real_log):
    found = split_halves(
        Field(placings.Royale().fit(real_log("apex_scrims"))).simulate(games=6, runs=4000)
    )
    assert found == pytest.approx([0.246, 0.357, 0.421], abs=0.04)


@pytest.mark.parametrize("system", ["royale", "trueskill", "plackett-luce"])
def test_simulated_wins_are_those_that_the_ratings_predict(system):
    ratings = placings.systems.registry.parse_system(system).fit(placings.read(logs.season(30)))
    games = Field(ratings, TEAMS).simulate(games=1, runs=40_000)
    wins = games.group_by("team", maintain_order=True).agg(win=(pl.col("rank") == 1).mean())
    expected = ratings.predict(TEAMS)
    assert wins["team"].equals(expected["team"])
    assert wins["win"].to_list() == pytest.approx(expected["win"].to_list(), abs=0.015)


@pytest.mark.parametrize("system", ["royale", "trueskill"])
def test_two_sides_draw_as_the_ratings_predict(system):
    log, sides = placings.read(logs.drawn_games(100)), ["p09", "p03"]
    ratings = placings.systems.registry.parse_system(system).fit(log)
    ranks = Field(ratings, sides).simulate(games=1, runs=40_000)["rank"].to_numpy().reshape(-1, 2)
    found = [(ranks == result).all(axis=1).mean() for result in ([1, 2], [1, 1], [2, 1])]
    table = ratings.predict(sides)
    assert found == pytest.approx([table["win"][0], table["draw"][0], table["win"][1]], abs=0.015)
    three = Field(ratings, [*sides, "p05"]).simulate(games=1, runs=100)
    assert three["rank"].sum() == 100 * (1 + 2 + 3)


def test_a_drawn_final_goes_by_lot():
    """At 9 to 1, after one draw, a game goes 9 : 2 : 1. Half of the draws make 10 titles in 12."""
    initial = pl.DataFrame({"player": ["ana", "bo"], "rating": [1500 + 400 * np.log(9), 1500]})
    ratings = placings.Elo(k=0).fit(logs.log_of({"ana": 1, "bo": 1}), initial=initial)
    final = Format(lobby=2, points=[1], games=1)
    titles = compare_formats([final], Field(ratings, ["ana", "bo"]), runs=20_000).titles()
    assert titles["title"].to_list() == pytest.approx([10 / 12, 2 / 12], abs=0.01)


@pytest.mark.parametrize("inflation", [0.5, 1, 3])
def test_doubt_is_brought_to_the_scale_of_the_real_errors(inflation):
    # Lineups of new players, six games each, drawn from the very model that rates them.
    chance = np.random.default_rng(0)
    shown = chance.normal(0, 2, (1000, 1, 8)) + chance.normal(0, 4, (1000, 6, 8))
    lobby, game, seat = np.indices(shown.shape).reshape(3, -1)
    rows = {"match": 6 * lobby + game, "player": 8 * lobby + seat, "score": shown.ravel()}
    log = placings.read(pl.DataFrame(rows))
    past = forecast(placings.TrueSkill(sigma=2, beta=4, tau=0, draw=0), log)
    factor = doubt_factor(past._replace(doubt=past.doubt * inflation), log)
    assert factor * inflation == pytest.approx(1, abs=0.1)


def test_doubt_is_left_alone_where_no_line_up_plays_twice():
    log = made_up.event("a b", "c d")
    assert doubt_factor(forecast(placings.TrueSkill(), log), log) == 1


def test_the_kill_model_recovers_a_known_law():
    log, propensity = made_up.with_propensities(matches=1500, dispersion=1.5)
    model = fit_kills(log, np.zeros(log.teams.height))
    assert model.settings.dispersion == pytest.approx(1.5, rel=0.15)
    assert model.settings.scale == pytest.approx(2, rel=0.1)
    assert model.settings.power == pytest.approx(1, rel=0.1)
    assert np.corrcoef(model.propensity, propensity)[0, 1] > 0.93


def test_simulated_kills_go_with_places_as_in_the_log():
    log, _ = made_up.with_propensities(matches=6000)
    simulated = Field(placings.TrueSkill().fit(log)).simulate(games=1, runs=20_000)
    real, found = (
        games.group_by("rank").agg(mean=pl.mean("kills"), spread=pl.std("kills")).sort("rank")
        for games in (log.table(), simulated)
    )
    for name in ("mean", "spread"):
        assert found[name].to_list() == pytest.approx(real[name].to_list(), rel=0.1, abs=0.06)


def test_a_player_who_hunts_keeps_getting_more_kills():
    log, propensity = made_up.with_propensities()
    hunter, hider = f"{propensity.argmax():02}", f"{propensity.argmin():02}"
    games = Field(placings.TrueSkill().fit(log), [hunter, hider, "05", "06"]).simulate(runs=2000)
    kills = dict(games.group_by("team").agg(pl.mean("kills")).rows())
    assert kills[hunter] > 2 * kills[hider]


def test_a_log_without_kills_scores_places_and_says_so(caplog):
    field = Field(placings.TrueSkill().fit(placings.read(logs.season())))
    table = compare_formats("algs", field, sweep={"kill_points": [1, 5]}, runs=500).table()
    assert table["gain"].to_list() == [0, 0]
    assert caplog.text.count("the log has no kills") == 1


@pytest.mark.parametrize("kills", [0, None, 1, 10**9])
def test_odd_kill_counts_still_give_a_field(kills):
    rows = logs.season(12).with_columns(kills=pl.lit(kills, pl.Int64))
    games = Field(placings.TrueSkill().fit(placings.read(rows))).simulate(runs=200)
    assert games["kills"].mean() == pytest.approx(1.9 * (kills or 0), rel=0.2)


@pytest.mark.parametrize(
    ("lobby", "said"),
    [(4, "loses teams at random"), (12, "filled from several matches"), (500, "play as copies")],
)
def test_a_lobby_of_another_size_is_noted(caplog, lobby, said):
    format = Format(lobby=lobby, points=[1], games=1)
    assert compare_formats(format, Field(made_up.ratings()), runs=20).table()["teams"][0] == lobby
    assert said in caplog.text


def test_nobody_plays_twice_in_a_lobby_filled_from_several_matches():
    fitted = Field(made_up.ratings())._kind
    rosters = [roster for match in fitted.matches for roster in match]
    for row in fitted.entrants(14, 14, None)[0].lineups.teams:
        assert len({player for team in row for player in rosters[team]}) == 28


def test_named_teams_play_whatever_the_lobby_and_a_stranger_is_a_newcomer(caplog):
    ratings = placings.TrueSkill().fit(placings.read(logs.season()))
    field = Field(ratings, {"Weak": TEAMS[0], "Strong": TEAMS[3], "New": ["p015x", "p002"]})
    titles = dict(compare_formats("algs", field, runs=500).titles().select("team", "title").rows())
    assert titles["Strong"] > 0.8
    assert sum(titles.values()) == pytest.approx(1)
    assert "it is for 20 teams, and the 3 teams given" in caplog.text
    assert "'p015x' has no rating" in caplog.text


def test_games_in_the_arena_hand_out_every_place_and_kill():
    games = Field(Arena(players=12, squad=3)).simulate(games=2, runs=5)
    totals = games.group_by("run", "game").agg(pl.col("rank").sort(), pl.sum("kills"))
    assert totals.select("rank", "kills").rows() == [([1, 2, 3, 4], 9)] * 10


def test_what_cannot_be_a_field():
    with pytest.raises(PlacingsError, match="cannot be made from a str"):
        Field("season.csv")
    with pytest.raises(PlacingsError, match="Named teams need a log"):
        Field(Arena(), TEAMS)
    with pytest.raises(PlacingsError, match="gives no chances"):
        Field(placings.PreviousRank().fit(made_up.season()))
    with pytest.raises(PlacingsError, match="twice"):
        Field(made_up.ratings(), [["a"], ["a"]])


def test_a_size_of_arena_that_the_format_overrules_is_noted(caplog):
    for arena in (Arena(), Arena(players=60, squad=3)):
        compare_formats("algs", Field(arena), runs=1)
    assert "in place of" not in caplog.text
    compare_formats("algs", Field(Arena(players=30, squad=2)), runs=1)
    assert "algs: it has players=60, in place of the arena's 30." in caplog.text
    assert "algs: it has squad=3, in place of the arena's 2." in caplog.text


@pytest.mark.parametrize(("settings", "noted"), [({}, True), ({"beta": 9.0}, False)])
def test_a_field_from_untuned_settings_is_noted(caplog, settings, noted):
    Field(placings.TrueSkill(**settings).fit(made_up.season()))
    assert ("placings tune" in caplog.text) == noted
