import random
from dataclasses import replace
from itertools import product
from math import comb, prod

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from placings import Arena, Field, Format, PlacingsError, compare_formats
from placings.forecast.pairs import NoiseModel
from placings.kernels import kernel
from placings.tournament import runs
from placings.tournament.keys import MAX_GAMES, MAX_STAGES, MAX_TEAMS
from tests.tournament import made_up, twin

pytestmark = pytest.mark.slow

CUP = Format(
    name="cup",
    lobby=6,
    points=[5, 3, 1],
    kill_points=1,
    games=3,
    stages=[{"groups": 2, "advance": 3}, {"carry": 0.5, "match_point": 20, "games": 9}],
)
# With two players there is one fight, which the better wins with a chance of 0.6 / (0.6 + 0.4).
DUEL = Field(Arena(skills=[0.4, 0.6]))


def row(format, field, **options):
    return compare_formats(format, field, **options).table().row(0, named=True)


def majority(games, chance=0.6):
    wins = range(games // 2 + 1, games + 1)
    return sum(comb(games, k) * chance**k * (1 - chance) ** (games - k) for k in wins)


def test_a_fixed_series_of_duels_is_binomial():
    found = row(Format(points=[1], games=5), DUEL, runs=20_000)
    assert found["best_wins"] == pytest.approx(majority(5), abs=0.012)
    assert found["best_wins_se"] == pytest.approx((0.6826 * 0.3174 / 20_000) ** 0.5, rel=0.02)
    assert found["spearman"] == pytest.approx(2 * found["best_wins"] - 1)
    assert (found["games"], found["games_se"], found["games_min"]) == (5, 0, 5)


def test_match_point_in_duels_is_first_to_three():
    result = compare_formats(Format(points=[1], match_point=2), DUEL, runs=20_000)
    assert result.table()["best_wins"][0] == pytest.approx(majority(5), abs=0.012)
    lengths = dict(result.lengths().select("length", "share").rows())
    assert lengths == pytest.approx({3: 0.28, 4: 0.3744, 5: 0.3456}, abs=0.012)
    assert result.titles().select("team", "title").row(1) == ("2", result.table()["best_wins"][0])


def test_games_needed_for_a_certainty():
    # 3 duels give 0.648, and 5 give 0.683. An even number is no better than the odd one below.
    found = row(Format(points=[1], games=1, tie_breaks=[]), DUEL, certainty=0.665, runs=10_000)
    assert found["games_needed"] == 5


def test_a_certainty_met_at_the_end_of_a_search_still_has_an_error():
    format = Format(points=[1], games=1, tie_breaks=[])
    leads = compare_formats(format, DUEL, certainty=0.6, runs=400).leads()["best_leads"]
    assert len(leads) == 20
    result = compare_formats(format, DUEL, certainty=leads.max(), runs=400)
    assert result.leads()["best_leads"].max() > leads.max() + 0.02
    assert result.table()["games_needed_se"][0] > 0


def test_a_certainty_out_of_reach_is_empty_and_noted(caplog):
    result = compare_formats(
        Format(points=[1], games=1), Field(Arena(skills=[1, 1])), certainty=0.9, runs=200
    )
    assert result.table()["games_needed"].to_list() == [None]
    assert "500 games are not enough" in caplog.text
    assert result.leads()["games"].max() == 500


def test_ties_that_nothing_breaks_and_groups_go_by_lot():
    format = Format(
        points=[1] * 4, games=1, tie_breaks=[], stages=[{"groups": 2, "advance": 1}, {}]
    )
    titles = compare_formats(format, Field(Arena(skills=[1, 2, 3, 4])), runs=8000).titles()
    assert titles["title"].to_list() == pytest.approx([0.25] * 4, abs=0.02)


def test_groups_then_a_final_where_skill_always_tells():
    # The best two share a group in one draw of three; the worst two then meet in the other.
    field = Field(Arena(skills=[1, 1e4, 1e8, 1e12]))
    found = row(
        Format(points=[1], games=2, stages=[{"groups": 2, "advance": 1}, {"games": 3}]), field
    )
    assert (found["games"], found["top"]) == (5, 2)
    assert found["best_wins"] > 0.999
    assert found["all_qualify"] == pytest.approx(2 / 3, abs=0.02)
    assert found["top_qualify"] == pytest.approx(5 / 6, abs=0.01)


def test_uneven_groups_leave_nobody_out():
    format = Format(points=[1], games=1, stages=[{"groups": 3, "advance": 1}, {}])
    titles = compare_formats(format, Field(Arena(skills=[1] * 7)), runs=7000).titles()
    assert titles["title"].to_list() == pytest.approx([1 / 7] * 7, abs=0.02)


def test_one_game_for_the_title_is_the_arena_itself():
    arena = Arena(players=10)
    found = row(Format(points=range(10, 0, -1), games=1), Field(arena), runs=20_000)
    assert (found["spearman"], found["best_wins"]) == pytest.approx((0.386, 0.376), abs=0.012)


@pytest.mark.parametrize(
    ("ending", "model"),
    [
        ({"games": 4}, NoiseModel(normal=True)),
        ({"match_point": 25}, NoiseModel(race=0.1, elimination=0.6)),
    ],
)
def test_a_fitted_field_agrees_with_the_twin(ending, model):
    format = Format(lobby=10, points=[6, 4, 2, 1], kill_points=1, **ending)
    field, chance = Field(made_up.ratings()), random.Random(1)
    field._kind = replace(field._kind, model=model)
    slow = twin.Field(field, format)
    expected = np.array([slow.tournament(chance) for _ in range(4000)])
    found = row(format, field, runs=100_000)
    for name, values in zip(("best_wins", "spearman", "games"), expected.T, strict=True):
        assert found[name] == pytest.approx(values.mean(), abs=4 * values.std() / 4000**0.5)


@pytest.mark.parametrize("name", ["algs-championship", *made_up.BRACKETS])
def test_whole_events_agree_with_the_twin(name):
    format = (
        Format.parse(made_up.BRACKETS[name]) if name in made_up.BRACKETS else Format.preset(name)
    )
    field, chance, runs = Field(made_up.ratings()), random.Random(1), 300 if format.squad else 3000
    slow = twin.Field(field, format)
    expected = np.array([slow.tournament(chance) for _ in range(runs)])
    found = row(format, field, runs=20 * runs)
    for name, values in zip(("best_wins", "spearman", "games"), expected.T, strict=True):
        assert found[name] == pytest.approx(values.mean(), abs=4 * values.std() / runs**0.5)


# Skill always tells: each player all but surely beats the one before.
LADDER = Field(Arena(skills=[1, 1e4, 1e8, 1e12]))


def test_seeded_groups_keep_the_best_apart():
    format = Format(points=[1], games=1, stages=[{"groups": 2, "advance": 1, "seeded": True}, {}])
    assert row(format, LADDER, runs=500)["all_qualify"] > 0.99


def test_a_later_stage_may_draw_its_groups_by_lot():
    # All tie in the first stage, so it passes the seeds on in their order.
    first = {"advance": 4, "points": [1] * 4, "tie_breaks": [], "seeded": True}
    for seeded, both in [(True, 1), (False, 2 / 3)]:
        stages = [first, {"groups": 2, "advance": 1, "seeded": seeded}, {}]
        found = row(Format(points=[1], games=1, stages=stages), LADDER, runs=4000)
        assert found["all_qualify"] == pytest.approx(both, abs=0.03)


def test_a_bye_and_a_head_start_go_to_the_named_teams_in_their_order(caplog):
    # Four equal teams. The first sits out a game that sends one of the others to a duel.
    ratings = placings.Elo(k=1e-9).fit(made_up.event("a b", "c d"))
    final = {"from": {"seeds": 1, "1": 1}}
    for head_start, expected in [([], [1 / 6, 1 / 6, 1 / 6, 1 / 2]), ([2], [0, 0, 0, 1])]:
        format = Format(points=[1], games=1, stages=[{}, final | {"head_start": head_start}])
        titles = compare_formats(format, Field(ratings, list("dcba")), runs=8000).titles()
        assert titles.sort("team")["title"].to_list() == pytest.approx(expected, abs=0.02)
    assert "seeded in the order given" in caplog.text


def test_rules_that_change_a_series_of_duels():
    # With a last game worth 3, it alone decides. With only the best game counting, one win ties.
    last = Format(points=[1], games=3, multiplier=[1, 1, 3])
    assert row(last, DUEL, runs=20_000)["best_wins"] == pytest.approx(0.6, abs=0.012)
    best = Format(points=[1], games=3, best_games=1, tie_breaks=[])
    expected = 0.6**3 + (1 - 0.6**3 - 0.4**3) / 2
    assert row(best, DUEL, runs=20_000)["best_wins"] == pytest.approx(expected, abs=0.012)


def test_each_of_many_stages_has_its_own_luck():
    days = [{"advance": 2, "carry": day > 0} for day in range(10)] + [{"carry": True}]
    found = row(Format(points=[1], games=1, stages=days), DUEL, runs=20_000)
    assert (found["games"], found["best_wins"]) == pytest.approx((11, majority(11)), abs=0.012)


def test_no_two_games_share_a_stream_even_at_the_limits():
    limits = runs.MAX_RUNS, MAX_STAGES, MAX_TEAMS, MAX_GAMES
    games = list(product(*((0, 1, limit - 2, limit - 1) for limit in limits)))
    compiled = kernel(runs.game_number)  # in the 64 bits that simulations use
    numbers = [compiled(*game) for game in games]
    assert numbers == sorted(set(numbers))
    assert (numbers[0], numbers[-1]) == (0, prod(limits) - 1)


def test_formats_meet_the_same_teams_and_the_same_luck():
    doubled = Format.preset("algs").changed({"points": [24, 18], "kill_points": 2})
    halved = doubled.changed({"points": [12, 9], "kill_points": 1})
    table = compare_formats([doubled, halved], Field(made_up.ratings()), runs=500).table()
    assert table["format"].to_list() == ["algs", "algs (2)"]
    assert table.select("gain", "gain_se").row(1) == (0, 0)


def test_a_sweep_is_each_value_on_its_own():
    swept = compare_formats(["pubg", CUP], sweep={"kill-points": [0, 2.5]}, runs=200).table()
    assert swept.select("format", "kill_points").rows() == [
        ("pubg", 0),
        ("pubg", 2.5),
        ("cup", 0),
        ("cup", 2.5),
    ]
    alone = row(CUP.changed({"kill_points": 2.5}), None, runs=200)
    assert swept["spearman"][3] == alone["spearman"]
    assert compare_formats("algs", sweep={"games": [1, 3, 3]}, runs=5).table()[
        "games"
    ].to_list() == [
        1,
        3,
    ]


def test_too_few_games_for_the_mark_are_noted(caplog):
    assert row("pubg-mobile-smash", None, games=3, runs=10)["games"] == 3
    assert "ends before its match point is set" in caplog.text


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as started:
        yield started.scheduler_address


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # Dask leaves sockets to be collected
@pytest.mark.parametrize("source", [Arena, made_up.ratings])
def test_a_seed_gives_one_result_however_the_runs_are_shared_out(source, cluster, monkeypatch):
    field = Field(source())

    def tables(seed=3, **where):
        result = compare_formats(["algs", CUP], field, runs=300, certainty=0.2, seed=seed, **where)
        return pl.concat([result.table(), result.titles()], how="diagonal")

    expected = tables(threads=1)
    monkeypatch.setattr(runs, "_JOB_SECONDS", field._kind.entrants(20, 20, 3)[0].seconds * 20_000)
    assert_frame_equal(tables(threads=2), expected, check_exact=True)
    assert_frame_equal(tables(cluster=cluster), expected, check_exact=True)
    assert not tables(seed=4).equals(expected)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_title_chances_are_the_same_on_a_cluster(cluster):
    log, options = made_up.event("a:1 b c:2", "b a:3 c"), {"system": made_up.SYSTEM, "runs": 500}
    here = placings.standings("algs", log, threads=1, **options)
    assert_frame_equal(placings.standings("algs", log, cluster=cluster, **options), here)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"runs": 0}, "runs is 0"),
        ({"seed": -1}, "seed is -1"),
        ({"games": 0}, "algs: games is 0"),
        ({"top": 21}, "top is 21"),
        ({"certainty": 90}, "certainty is 90"),
        ({"sweep": {"kill_points": []}}, "Give numbers"),
        ({"sweep": {"kill_points": [1], "games": [2]}}, "Give one rule"),
        ({"sweep": {"kills": [1]}}, "kills is not a key"),
        ({"formats": "algs-championship", "field": DUEL}, "stage 'groups': .*do not make 2 teams"),
        ({"formats": Format(use_score=True, games=1)}, "no `score` to use"),
        ({"formats": Format.parse(made_up.BRACKETS["league"]), "certainty": 0.5}, "round robin"),
        ({"formats": []}, "no format"),
        ({"formats": [3]}, "3 is not a format"),
        ({"formats": CUP, "field": DUEL}, "cup: stages.1.advance is 3, but 2 teams"),
        ({"formats": Format(lobby=1000, squad=11, points=[1], games=1)}, "11,000 players"),
    ],
)
def test_bad_questions(options, said):
    with pytest.raises(PlacingsError, match=said):
        compare_formats(**{"formats": "algs"} | options)
