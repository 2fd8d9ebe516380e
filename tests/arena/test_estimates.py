import numpy as np
import pytest
from scipy.stats import sem

from placings.arena.estimates import games_to_reach, mean_error


def test_the_error_of_a_mean_is_scipys():
    values = np.random.default_rng(0).random((7, 3))
    assert mean_error(values) == pytest.approx(sem(values))
    assert np.isnan(mean_error(values[:1])).all()


@pytest.mark.parametrize(
    ("games", "expected"), [(6, (3, 2)), (4, (3, 1)), (2, (None, None))], ids=str
)
def test_games_to_reach_a_certainty(games, expected):
    # With 100 runs the error of a half is 0.05: 0.45 is reached at game 2, and 0.55 at game 6.
    shares = np.array([0.4, 0.46, 0.5, 0.52, 0.54, 0.56])
    assert games_to_reach(shares[:games], 0.5, 100) == expected
