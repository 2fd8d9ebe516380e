"""A difference is called only when it is larger than the noise."""

import numpy as np
import polars as pl
import pytest

import placings
from placings import Arena, Field, Format, PlacingsError, compare_formats
from placings.tournament import summary
from tests.tournament import made_up

pytestmark = pytest.mark.slow

DUEL = Field(Arena(skills=[0.4, 0.6]))
SERIES = Format(points=[1], games=1)


def test_one_format_against_itself_is_too_close_to_call():
    assert summary.verdict(compare_formats(["algs", "algs"], runs=50)).startswith("Too close")


def test_a_real_difference_is_called_and_a_nil_one_is_not():
    # Of duels, 21 give 0.83 and 1 gives 0.6. 22 are no better than 21.
    called = summary.verdict(compare_formats(SERIES, DUEL, sweep={"games": [1, 21]}, runs=1000))
    assert called.endswith("It does best under games=21.")
    near = summary.verdict(compare_formats(SERIES, DUEL, sweep={"games": [1, 21, 22]}, runs=1000))
    assert not near.startswith("Too close")
    assert near.endswith("it is too close to call.")


def changing_log(turn):
    """Solos whose kills follow their skill until match `turn`, and run against it after."""
    chance, frames, skill = np.random.default_rng(0), [], np.linspace(-0.6, 0.6, 8)
    for match in range(400):
        rank = np.argsort(np.argsort(-skill - chance.normal(size=8))) + 1
        kills = chance.poisson(4 * np.exp((2 if match < turn else -2) * skill))
        frames.append({"match": match, "player": list("abcdefgh"), "rank": rank, "kills": kills})
    return placings.read(pl.concat(map(pl.DataFrame, frames)))


@pytest.mark.parametrize(("turn", "called"), [(400, True), (100, False)])
def test_an_answer_that_changes_with_the_period_is_not_called(turn, called):
    field = Field(placings.TrueSkill(beta=12).fit(changing_log(turn)))
    format = Format(points=[3, 2, 1], games=4)
    result = compare_formats(format, field, sweep={"kill_points": [0, 1]}, runs=4000)
    gain, gains = result.table().row(1, named=True), result.periods().filter(kill_points=1)["gain"]
    assert abs(gain["gain"]) > 5 * gain["gain_se"]
    assert (gains.min() > 0) == called
    assert gain["gain_field_se"] == pytest.approx(gains.std(), abs=0.012)
    assert summary.verdict(result).startswith("Too close") != called


def test_a_log_too_short_for_periods_calls_nothing():
    field = Field(placings.TrueSkill().fit(made_up.event("a b c", "a c b")))
    result = compare_formats(SERIES, field, sweep={"games": [1, 50]}, runs=2000)
    assert "the log is too short" in summary.verdict(result)
    with pytest.raises(PlacingsError, match="eight or more matches"):
        result.periods()


def test_the_real_sweep_of_kill_points_shows_its_periods(real_log):
    field = Field(placings.Royale().fit(real_log("apex_scrims")))
    result = compare_formats("algs", field, sweep={"kill_points": [0, 1]})
    gains = result.periods().filter(kill_points=1)
    assert gains["period"][-1].startswith("2026-05")
    assert gains["gain"][-1] < 0 < result.table()["gain"][1]
    assert "kill_points=0 is ahead" in summary.verdict(result)
