import math
from datetime import timedelta

import polars as pl
import pytest
from scipy.optimize import brentq

import placings
from placings import Glicko2
from placings.ratings.ratings import snapshot_of
from tests.logs import START, by_player, log_of, rows_of, season
from tests.systems.pools import lobbies

SCALE = 400 / math.log(10)


def one_period(mu, phi, sigma, games, tau):
    """Steps 3 to 7 of Glickman's note, for games of (μ, φ, score)."""
    information = surprise = 0
    for mu_j, phi_j, score in games:
        g = 1 / math.sqrt(1 + 3 * phi_j**2 / math.pi**2)
        e = 1 / (1 + math.exp(-g * (mu - mu_j)))
        information, surprise = information + g**2 * e * (1 - e), surprise + g * (score - e)
    v, a = 1 / information, math.log(sigma**2)

    def f(x):
        spread = phi**2 + v + math.exp(x)
        return math.exp(x) * ((v * surprise) ** 2 - spread) / (2 * spread**2) - (x - a) / tau**2

    sigma = math.exp(brentq(f, a - 2, a + 2, xtol=1e-12) / 2)
    phi = 1 / math.sqrt(1 / (phi**2 + sigma**2) + 1 / v)
    return mu + phi**2 * surprise, phi, sigma


def twin(rows, period, tau, periods):
    """Every player's (μ, φ, σ) after `periods` whole periods."""
    players, games = {}, rows.to_dicts()
    for number in range(periods):
        results = {}
        for a, b in zip(games[::2], games[1::2], strict=True):
            if (a["time"] - START).days // period == number:
                for own, other in (a, b), (b, a):
                    mu, phi, _ = players.setdefault(other["player"], (0, 350 / SCALE, 0.06))
                    score = 0.5 + (other["rank"] - own["rank"]) / 2
                    results.setdefault(own["player"], []).append((mu, phi, score))
        players = {
            name: one_period(mu, phi, sigma, results[name], tau)
            if name in results
            else (mu, math.hypot(phi, sigma), sigma)
            for name, (mu, phi, sigma) in players.items()
        }
    return players


def test_glickmans_example():
    initial = pl.DataFrame(
        {"player": [*"abcd"], "rating": [1500, 1400, 1550, 1700], "deviation": [200, 30, 100, 300]}
    )
    log = log_of({"a": 1, "b": 2}, {"a": 2, "c": 1}, {"a": 2, "d": 1})
    ratings = Glicko2().fit(log, initial=initial)
    assert by_player(ratings)["a"] == pytest.approx(1464.06, abs=0.01)
    assert by_player(ratings, "deviation")["a"] == pytest.approx(151.52, abs=0.01)
    assert snapshot_of(ratings).state.pool["volatility"][0] == pytest.approx(0.05999, abs=1e-5)


@pytest.mark.parametrize(("period", "tau"), [(1, 0.5), (7, 0.5), (30, 1.2)])
def test_periods_and_idle_time_agree_with_the_twin(period, tau):
    rows = season(matches=250, teams=2, size=1, pool=20)
    log, as_of = placings.read(rows), START + timedelta(210)
    ratings = Glicko2(period=period, tau=tau).fit(log, as_of=as_of)
    expected = twin(rows, period, tau, 210 // period)
    for column, index, origin in ("rating", 0, 1500), ("deviation", 1, 0):
        wanted = {name: origin + SCALE * values[index] for name, values in expected.items()}
        assert by_player(ratings, column) == pytest.approx(wanted, abs=0.001)


@pytest.mark.parametrize("gap", [1_000, 10_000, 1_000_000])
@pytest.mark.parametrize("tau", [0.01, 0.5, 5])
def test_the_volatility_search_ends_after_extreme_upsets(gap, tau):
    initial = pl.DataFrame({"player": ["weak", "strong"], "rating": [0, gap], "deviation": [5, 5]})
    log = log_of(*[{"weak": 1, "strong": 2}] * 200, *[{"weak": 2, "strong": 1}] * 200)
    ratings = Glicko2(tau=tau, period=50).fit(log, initial=initial)
    history = ratings.history()
    assert history["rating"].is_finite().all() and (history["deviation"] > 0).all()
    assert history.filter(player="weak")["rating"][49] > 0
    assert (snapshot_of(ratings).state.pool["volatility"] <= 2).all()


def test_of_three_roots_it_takes_glickmans(cases):
    log, initial = (cases / f"faults/glicko2_upset{part}.csv" for part in ("", ".initial"))
    table = placings.Glicko2().fit(placings.read(log), initial=initial).table()
    assert table["rating"].to_list() == pytest.approx([1927, 1273], abs=1)


@pytest.mark.parametrize(("period", "wild"), [(7, True), (0.02, False)])
def test_ratings_that_run_away_get_a_note_that_names_the_period(period, wild, caplog):
    rows = lobbies(4000, players=2, spread=20).drop("truth")
    rows = rows.with_columns(time=pl.from_epoch(1_700_000_000 + pl.col("match") * 600))
    initial = pl.DataFrame({"player": ["0", "1"], "rating": [1900, 1100], "deviation": 100})
    table = placings.Glicko2(period=period).fit(placings.read(rows), initial=initial).table()
    assert (table["rating"][0] > 2500) == wild == ("`period`" in caplog.text)


@pytest.mark.parametrize("deviation", [30, 100, 350])
def test_with_no_period_given_a_thousand_games_a_week_do_not_run_away(deviation, caplog):
    """The two are level, and start 800 points apart."""
    winner = pl.Series(["ana", "bo", "bo", "ana"] * 1000)
    games = pl.DataFrame({"winner": winner, "loser": winner.replace({"ana": "bo", "bo": "ana"})})
    games = games.with_columns(time=pl.from_epoch(1_700_000_000 + pl.int_range(4000) * 600))
    initial = pl.DataFrame(
        {"player": ["ana", "bo"], "rating": [1900, 1100], "deviation": deviation}
    )
    ratings = Glicko2().fit(placings.read(games), initial=initial)
    assert by_player(ratings) == pytest.approx({"ana": 1500, "bo": 1500}, abs=50)
    second_week_on = ratings.history().filter(player="ana")["rating"][1008:]
    assert second_week_on.is_between(1400, 1600).all()
    assert not caplog.text


@pytest.mark.parametrize(("system", "periods"), [(Glicko2(), (30, 1)), (Glicko2(period=7), (31,))])
def test_only_the_default_period_ends_after_30_games_that_moved_a_rating_far(system, periods):
    scores = [1, 1, 0] * 10 + [0]
    games = [("ana", "bo") if score else ("bo", "ana") for score in scores]
    games = pl.DataFrame(games, ["winner", "loser"], orient="row")
    games = games.with_columns(time=pl.from_epoch(1_700_000_000 + pl.int_range(31)))
    mu, phi, sigma = 0, 350 / SCALE, 0.06
    for length in periods:  # bo's values mirror ana's
        results, scores = [(-mu, phi, score) for score in scores[:length]], scores[length:]
        mu, phi, sigma = one_period(mu, phi, sigma, results, tau=0.5)
    found = by_player(system.fit(placings.read(games)))["ana"]
    assert found == pytest.approx(1500 + SCALE * mu, abs=0.001)


def test_idle_years_leave_no_more_doubt_than_a_newcomers():
    system = placings.Glicko2(volatility=0.2)
    rows = pl.concat([rows_of({"ana": 1, "bo": 2}), rows_of({"ana": 1, "bo": 2}, first_day=9000)])
    log = placings.read(rows)
    assert system.before_each_match(log)["deviation"].to_list() == [350] * 4
    assert system.fit(log, as_of="2100-01-01").table()["deviation"].to_list() == [350] * 2


def test_a_volatility_is_read_and_written(cli, tmp_path):
    (initial := tmp_path / "start.csv").write_text(
        "player,rating,volatility\nana,1500,0.2\nbo,1500,\n"
    )
    rows_of({"ana": 1, "bo": 2}).write_csv(log := tmp_path / "log.csv")
    table = cli("rate", log, "--system", "glicko2", "--initial", initial, "--format", "csv").csv()
    assert table["volatility"].to_list() == pytest.approx([0.2, 0.06], abs=1e-3)
