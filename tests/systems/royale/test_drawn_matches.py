"""Learning from draws, in a club whose true skills and chances are known."""

import math

import numpy as np
import polars as pl
import pytest
from scipy.optimize import brentq, minimize

import placings
from benchmarks import worlds
from benchmarks.simulated import SCALE
from placings import Hindsight, Royale
from placings.engine.settings import values_of, with_values
from placings.ratings.ratings import snapshot_of
from placings.systems.royale.model import RoyaleModel
from tests.logs import by_player, drawn_games, log_of, rows_of

BOTH = pytest.mark.parametrize("kind", [Royale, Hindsight])
NAMES = [f"p{number:02}" for number in range(12)]
SKILLS = SCALE * np.linspace(-1.2, 1.2, 12)  # those of `drawn_games`
CHESS = 1.3  # the propensity at which 36% of the club's games are drawn
# A federation's lead is an expected score, which among near equals is less by 1 + ν/2.
FEDERATION_LIST = pl.DataFrame({"player": NAMES, "rating": 1800 + SKILLS / (1 + CHESS / 2)})
DRAWN, WON = {"ana": 1, "bo": 1}, {"ana": 1, "bo": 2}


def listed(ratings):
    found = by_player(ratings)
    return np.array([found[name] for name in NAMES])


def with_defaults(kind, **settings):
    system = kind(**settings)
    return with_values(system, values_of(system))


@pytest.fixture
def ratings_as_if_learned(monkeypatch):
    """Lets starting ratings stand for those that earlier games would have given."""
    prepared = RoyaleModel.prepared

    def unseeded(model, start):
        start = prepared(model, start)
        start.now["seeded"] = 0
        return start

    monkeypatch.setattr(RoyaleModel, "prepared", unseeded)


@BOTH
@pytest.mark.parametrize("initial", [None, FEDERATION_LIST], ids=["from nothing", "from a list"])
def test_the_chances_of_a_clear_favourite_are_the_true_ones(kind, initial):
    """With a draw learned as half a win, a true 57% would be given as 48%."""
    games = drawn_games(4000, CHESS)
    tuned = placings.tune(placings.read(games[:4000]), kind())
    favourites = tuned.annotate(games, initial=initial)[4000:].filter(pl.col("true_win") > 0.5)
    for outcome in "win", "draw":
        true = favourites[f"true_{outcome}"].mean()
        assert favourites[outcome].mean() == pytest.approx(true, abs=0.025)


@BOTH
@pytest.mark.parametrize("propensity", [0.3, CHESS, 8])
def test_a_lead_is_the_odds_of_win_against_loss_however_many_draw(kind, propensity):
    ratings = kind().fit(placings.read(drawn_games(8000, propensity)))
    stretch = np.polyfit(SKILLS, listed(ratings), 1)[0]
    assert stretch == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("lead", [-1500, -300, 0, 300, 1500])
@pytest.mark.parametrize("result", [DRAWN, WON], ids=["drawn", "won"])
@pytest.mark.parametrize("draws", [1, 6, 100])
@pytest.mark.usefixtures("ratings_as_if_learned")
def test_the_most_probable_lead_is_found_among_unsure_players(lead, result, draws):
    """Beyond ν = 4, Newton's method would go round in circles if it started from even sides."""
    initial = pl.DataFrame({"player": ["ana", "bo"], "rating": [lead, 0], "deviation": 2000})
    system, earlier = with_defaults(Royale, drift=0, churn=0), [{"cy": 1, "di": 1}] * draws
    before = system.fit(log_of(*earlier), initial=initial)
    propensity = snapshot_of(before).state.draw_propensity

    def slope_of_log_posterior(x):
        expected = (math.exp(x / 2) + propensity / 2) / (2 * math.cosh(x / 2) + propensity)
        score = 0.5 if result is DRAWN else 1
        return score - expected - (x - lead / SCALE) / (2 * (2000 / SCALE) ** 2)

    after = by_player(system.fit(log_of(*earlier, result), initial=initial))
    likeliest = SCALE * brentq(slope_of_log_posterior, -100, 100)
    assert after["ana"] - after["bo"] == pytest.approx(likeliest, abs=0.1)


@BOTH
def test_sharpness_changes_the_chances_and_no_rating(kind):
    log = placings.read(drawn_games(300, CHESS))
    plain, sharp = (with_defaults(kind, sharpness=factor).fit(log) for factor in (1, 2))
    assert by_player(sharp) == by_player(plain)
    assert sharp.versus("p11", "p00")["win"][0] > plain.versus("p11", "p00")["win"][0]


def test_annotate_and_predict_count_draws_alike_at_any_sharpness():
    games, system = drawn_games(300, CHESS).drop("time"), with_defaults(Royale, sharpness=2)
    predicted = system.fit(placings.read(games[:-2])).predict(games["player"][-2:].to_list())
    annotated = system.annotate(games)[-2:]
    assert annotated["draw"][0] == pytest.approx(predicted["draw"][0], abs=1e-4)


def test_steady_players_get_the_bradley_terry_list_with_a_draw_as_half_a_win():
    games = drawn_games(2000, CHESS).drop("time")
    first, second = np.searchsorted(NAMES, games["player"]).reshape(-1, 2).T
    score = 0.5 + np.diff(games["rank"].to_numpy().reshape(-1, 2))[:, 0] / 2

    def loss(skills):
        lead = skills[first] - skills[second]
        return (np.logaddexp(0, lead) - score * lead).sum()

    best = minimize(loss, np.zeros(len(NAMES))).x
    one, other = (Hindsight(steady=1).fit(placings.read(rows)) for rows in (games, games.reverse()))
    assert listed(one) == pytest.approx(1500 + SCALE * (best - best.mean()), abs=0.5)
    assert listed(one) == pytest.approx(listed(other), abs=0.01)


@BOTH
def test_a_list_begun_from_a_federations_keeps_its_level_and_its_scale(kind):
    found = listed(kind().fit(placings.read(drawn_games(8000, CHESS)), initial=FEDERATION_LIST))
    assert found.mean() == pytest.approx(1800, abs=10)
    assert np.polyfit(FEDERATION_LIST["rating"], found, 1)[0] == pytest.approx(1, abs=0.15)


@BOTH
def test_the_first_draws_of_a_tiny_ladder_move_no_idle_player_far(kind):
    log = placings.read(drawn_games(20, propensity=0.4, players=8)).between(0, 16)
    assert 1 <= log.tied().sum() <= 3
    assert worlds.largest_idle_move(kind(), log) < 100


@pytest.mark.usefixtures("ratings_as_if_learned")
def test_an_underdog_who_quits_loses_what_staying_to_lose_would_cost():
    """Where draws are common an underdog expects more, so a loss costs more."""
    ratings = {"ana": 1800, "mate": 1800, "bo": 1400, "pal": 1400}
    initial = pl.DataFrame({"player": list(ratings), "rating": ratings.values(), "deviation": 40})
    rows = rows_of(*[{"cy": 1, "di": 1}] * 3, {"ana": 1, "mate": 1, "bo": 2, "pal": 2})
    rows = rows.with_columns(team=pl.col("player").replace({"mate": "ana", "pal": "bo"}))

    def loss_of_bo(left):
        log = placings.read(rows.with_columns(left=left), keep=["left"])
        return 1400 - by_player(with_defaults(Royale, quit="left").fit(log, initial=initial))["bo"]

    quitting = (pl.col("player") == "bo").cast(int)
    assert loss_of_bo(quitting) == pytest.approx(loss_of_bo(0), rel=0.05)
