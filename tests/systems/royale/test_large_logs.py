"""What only long logs get (halves, threads, single precision, a sampled mix), on short ones.

Each is set beside the plain solver, which `test_twins.py` sets beside a slow twin.
"""

import numpy as np
import polars as pl
import pytest

import placings
from benchmarks.simulated import turnover
from placings import Hindsight
from placings.engine.settings import values_of, with_values
from placings.systems.royale.smoother import anderson, engine, solver, sweeps
from tests.logs import by_player, season
from tests.systems.pools import lobbies


def fixed(**settings):
    system = Hindsight(**settings)
    return with_values(system, values_of(system))


def constant_teams(size=5, teams=12, games=400):
    """Teammates who are never seen apart, whose sites overshoot if all are made at once."""
    chance = np.random.default_rng(0)
    sides = np.array([chance.choice(teams, 2, replace=False) for _ in range(games)])
    places = (-(sides / 4 + chance.logistic(size=sides.shape))).argsort().argsort() + 1
    rows = [
        (str(game), str(team), f"{team}.{member}", place)
        for game in range(games)
        for team, place in zip(sides[game], places[game], strict=True)
        for member in range(size)
    ]
    return pl.DataFrame(rows, ["match", "team", "player", "rank"], orient="row")


def with_clubs():
    return season(matches=200).with_columns(club=pl.col("player").str.tail(1))


ANCHORS = pl.DataFrame({"player": ["p001", "p002"], "rating": [1900, 1400], "deviation": [0, 80]})
CASES = {
    "statistics": (lambda: season(matches=200, stats=True), {}, None),
    "turnover": (
        lambda: turnover(2, 1, 600, years=3, players=60).drop("truth"),
        {"lobby": 0.4, "growth": 200},
        None,
    ),
    "constant teams": (constant_teams, {}, None),
    "groups": (with_clubs, {"group": "club"}, None),
    "anchors": (lambda: season(matches=200), {}, ANCHORS),
}


@pytest.fixture
def as_if_long(monkeypatch):
    def switch(cores=2):
        monkeypatch.setattr(engine, "ROWS_FOR_THREADS", 0)
        monkeypatch.setattr(engine, "cores", lambda: cores)
        monkeypatch.setattr(sweeps, "_BLOCK_ROWS", 100)
        monkeypatch.setattr(sweeps, "_LISTED_ROWS", 70)

    return switch


def fitted(case):
    rows, settings, initial = CASES[case]
    keep = ["club"] if "group" in settings else []
    return fixed(**settings).fit(placings.read(rows(), keep=keep), initial=initial)


@pytest.mark.parametrize("case", CASES)
def test_halves_lead_to_the_same_ratings(case, as_if_long, caplog):
    whole = fitted(case)
    as_if_long()
    halves = fitted(case)
    assert "converge" not in caplog.text
    for table in (lambda ratings: ratings.table().sort("player")), placings.Ratings.history:
        for column in "rating", "deviation":
            expected = table(whole)[column].to_numpy()
            assert table(halves)[column].to_numpy() == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("case", CASES)
def test_any_number_of_threads_gives_the_same_bits(case, as_if_long):
    histories = []
    for cores in 1, 2, 5:
        as_if_long(cores)
        histories.append(fitted(case).history())
    assert histories[0].equals(histories[1])
    assert histories[0].equals(histories[2])


def test_an_anchor_stays_exactly_where_it_is(as_if_long):
    as_if_long()
    assert by_player(fitted("anchors"))["p001"] == 1900


def test_the_history_ends_at_the_listed_rating_of_those_who_left_early(as_if_long, monkeypatch):
    as_if_long()
    monkeypatch.setattr(engine, "_LEAST_TOLERANCE", 3.0)  # so that a sweep's delay would show
    ratings = fitted("turnover")
    last = ratings.history().group_by("player").agg(pl.last("rating"))
    assert dict(last.rows()) == pytest.approx(by_player(ratings), abs=1e-6)


@pytest.mark.parametrize("known", [30, 100, 170])  # before, at and after the middle
def test_an_update_in_halves_is_the_fit_of_the_whole(as_if_long, known):
    log = placings.read(season(matches=200))
    expected = by_player(fixed().fit(log))
    as_if_long()
    updated = fixed().fit(log.between(0, known)).update(log.between(known, 200))
    assert by_player(updated) == pytest.approx(expected, abs=0.05)


def test_single_precision_and_a_sampled_mix_change_no_rating(as_if_long, monkeypatch, caplog):
    log = placings.read(lobbies(1500, 8, 1, 600))
    expected = by_player(fixed().fit(log))
    as_if_long()
    monkeypatch.setattr(solver, "SINGLE_PRECISION_ROWS", 0)
    monkeypatch.setattr(anderson, "_SAMPLE", 5000)
    monkeypatch.setattr(anderson, "_HISTORY_BYTES", 0)
    assert by_player(fixed().fit(log)) == pytest.approx(expected, abs=0.05)
    assert "converge" not in caplog.text


@pytest.mark.parametrize("case", CASES)
def test_single_precision_moves_no_rating_and_can_be_saved(case, monkeypatch, tmp_path):
    monkeypatch.setattr(engine, "_LEAST_TOLERANCE", 0.002)
    expected = by_player(fitted(case))
    monkeypatch.setattr(solver, "SINGLE_PRECISION_ROWS", 0)
    ratings = fitted(case)
    assert by_player(ratings) == pytest.approx(expected, abs=0.01)
    ratings.save(tmp_path / "long.ratings")
    assert placings.load(tmp_path / "long.ratings").history().equals(ratings.history())


def test_the_mixer_solves_a_linear_system_and_takes_its_followers_along():
    """With as deep a history as there are unknowns, Anderson's method is exact, as GMRES is."""
    chance = np.random.default_rng(0)
    turn, _ = np.linalg.qr(chance.normal(size=(6, 6)))
    matrix, constant = turn @ np.diag(np.linspace(0.5, 0.95, 6)) @ turn.T, chance.normal(0, 0.01, 6)
    lead, follower = anderson.Track(np.zeros(6)), anderson.Track(np.zeros(6), unit=3)
    with placings.jobs.Threads(2) as threads:
        mixer = anderson.Anderson(lead, [follower], 14, threads)
        for _ in range(14):
            lead.move_to(matrix @ lead.point + constant)
            follower.move_to(3 * lead.point)
            mixer.step()
    solution = np.linalg.solve(np.eye(6) - matrix, constant)
    assert lead.point == pytest.approx(solution, abs=1e-5)  # plain rounds would be half way
    assert follower.point == pytest.approx(3 * solution, abs=1e-4)
