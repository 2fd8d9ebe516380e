"""Filter and smoother against the slow twin, and against the exact posterior."""

import numpy as np
import polars as pl
import pytest

import placings
from placings import Hindsight, Royale
from placings.engine.settings import values_of, with_values
from tests.systems.royale import twin

SHAPES = {"duels": [1, 1], "teams": [3, 3], "lobbies": [1] * 5, "uneven squads": [2, 2, 1, 2]}
EVERY_SHAPE = pytest.mark.parametrize("sizes", SHAPES.values(), ids=SHAPES)
# Every part of the prior is at work. The spread is narrow, so that no result is a great upset.
SETTINGS = {"deviation": 70, "drift": 300, "form_days": 3, "form": 40, "start": 1400, "short": 40}
SETTINGS |= {"intake": 60, "progress": 30, "lobby": 0.4, "mates": 0.3, "growth": 50, "race": 0.4}


def fixed(kind, **settings):
    system = kind(**settings)
    return with_values(system, values_of(system))


def matches_of(sizes, count=24, joining=0.4, draws=0.0):
    """Random results in a pool that grows, so that newcomers meet known players."""
    chance, matches = np.random.default_rng(2), []
    drawn = np.random.default_rng(3).random(count) < draws
    for number in range(count):
        pool = [f"p{at:02}" for at in range(sum(sizes) + 2 + int(joining * number))]
        seated = chance.choice(pool, sum(sizes), replace=False)
        teams = np.split(seated, np.cumsum(chance.permutation(sizes))[:-1])
        matches.append(
            ([team.tolist() for team in teams], chance.choice(["x", "y"]), drawn[number])
        )
    return matches


def log_of(matches):
    rows = [
        (number, place, player, 1 if drawn else place, mode)
        for number, (teams, mode, drawn) in enumerate(matches)
        for place, team in enumerate(teams, 1)
        for player in team
    ]
    header = ["match", "team", "player", "rank", "mode"]
    return placings.read(pl.DataFrame(rows, header, orient="row"), keep=["mode"])


def assert_history(ratings, players, rating, variance):
    history, order = ratings.history(), np.argsort(players, kind="stable")
    assert history["player"].to_list() == players[order].tolist()
    np.testing.assert_allclose(history["rating"], rating[order], atol=0.01)
    np.testing.assert_allclose(history["deviation"], np.sqrt(variance[order]), atol=0.01)


@EVERY_SHAPE
def test_the_filter_agrees_with_its_twin(sizes):
    system, matches = fixed(Royale, **SETTINGS), matches_of(sizes)
    assert_history(system.fit(log_of(matches)), *twin.filter_(system, matches))


@EVERY_SHAPE
@pytest.mark.parametrize("context", [None, "mode"])
def test_the_smoother_agrees_with_its_twin(sizes, context):
    offsets = {"context": context, "context_spread": 40, "context_days": 5} if context else {}
    system, matches = fixed(Hindsight, **SETTINGS, **offsets), matches_of(sizes)
    assert_history(system.fit(log_of(matches)), *twin.smooth(system, matches))


@pytest.mark.parametrize("sizes", [[1, 1], [2, 3]], ids=["duels", "teams"])
@pytest.mark.parametrize("draws", [0.35, 0.9])
@pytest.mark.parametrize(("kind", "slowly"), [(Royale, twin.filter_), (Hindsight, twin.smooth)])
def test_both_agree_with_their_twins_where_sides_draw(sizes, draws, kind, slowly):
    system, matches = fixed(kind, **SETTINGS), matches_of(sizes, draws=draws)
    assert_history(system.fit(log_of(matches)), *slowly(system, matches))


@EVERY_SHAPE
@pytest.mark.parametrize(("kind", "within"), [(Hindsight, 0.15), (Royale, 0.35)])
def test_both_come_near_the_exact_posterior(sizes, kind, within):
    """By importance sampling from the prior. The error is in the posterior's deviations."""
    system = kind(steady=True, deviation=120, short=0)
    matches = matches_of(sizes, count=12, joining=0)
    table = system.fit(log_of(matches)).table().sort("player")
    names = table["player"].to_list()
    skills = np.random.default_rng(0).normal(1500, 120, (200_000, len(names)))
    log_weight = np.zeros(len(skills))
    for teams, *_ in matches:
        strengths = [skills[:, list(map(names.index, team))].mean(axis=1) for team in teams]
        log_weight += twin.log_likelihood(system, np.stack(strengths, axis=1))
    weight = np.exp(log_weight - np.logaddexp.reduce(log_weight))
    mean = weight @ skills
    deviation = np.sqrt(weight @ (skills - mean) ** 2)
    assert np.abs((table["rating"].to_numpy() - mean) / deviation).max() < within
    np.testing.assert_allclose(table["deviation"], deviation, rtol=0.2)
