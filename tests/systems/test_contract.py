"""What must hold for every system in the registry."""

import pickle
from dataclasses import FrozenInstanceError, replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from placings.engine import engine_of
from placings.engine.settings import declared, values_of
from placings.ratings.ratings import snapshot_of
from placings.systems.registry import SYSTEMS, parse_system
from tests.logs import by_player, log_of, rows_of, season
from tests.systems import documented

EVERY = [parse_system("column:name=mmr" if name == "column" else name) for name in SYSTEMS]
EVERY.append(documented.Surprise())
# Calibration looks at the whole log, so royale takes part with its settings fixed.
EVERY = [replace(system, **values_of(system)) for system in EVERY]
LEARNERS = [system for system in EVERY if system.key != "column"]
LOBBIES = [system for system in LEARNERS if not system.duels_only]
FORECASTERS = [system for system in LEARNERS if engine_of(system).model.noise_model]


def over(systems):
    return pytest.mark.parametrize("system", systems, ids=lambda system: system.key)


def rows_for(system, **options):
    shape = {"teams": 2, "size": 1, "pool": 6, "matches": 150} if system.duels_only else {}
    rows = season(**{"stats": True} | shape | options)
    return rows.with_columns(mmr=pl.col("player").str.slice(1).cast(pl.Float64))


def read(rows):
    return placings.read(rows, keep=["mmr"])


def assert_close(left, right, system):
    tolerance = 1e-8 if engine_of(system).model.online else 1e-2
    assert_frame_equal(left, right, abs_tol=tolerance, rel_tol=0)


@over(EVERY)
def test_tables_have_the_promised_columns(system):
    log = read(rows_for(system))
    ratings = system.fit(log)
    table = ratings.table()
    assert " ".join(table.columns) == "rank player rating deviation matches last_played status"
    assert table["rating"].drop_nulls().is_sorted(descending=True)
    assert table["matches"].sum() == len(log.player)
    assert table["last_played"].max() == log.matches["time"].max()
    history = ratings.history()
    assert history.columns == ["player", "time", "rating", "deviation"]
    last = dict(history.group_by("player").last().select("player", "rating").iter_rows())
    assert last == pytest.approx(by_player(ratings))
    before = system.before_each_match(log)
    assert before.columns == ["match", "player", "rating", "deviation"]
    assert before.height == len(log.player)


@over(EVERY)
def test_it_predicts_better_than_chance(system):
    rows = rows_for(system, matches=400, spread=2)
    if not system.duels_only:
        rows = rows_for(system, matches=400, spread=2, ties=False)
    table = placings.compare(read(rows), [system], start=0.5).table()
    assert table["pairwise_low"][0] > 0.55


@over(EVERY)
def test_row_order_within_a_match_changes_nothing(system):
    rows = rows_for(system)
    shuffled = rows.sample(fraction=1, shuffle=True, seed=1)
    assert_frame_equal(system.fit(read(rows)).table(), system.fit(read(shuffled)).table())


@over(EVERY)
def test_names_change_nothing(system):
    rows = rows_for(system)
    names = {name: f"q{999 - int(name[1:])}" for name in rows["player"]}
    renamed = read(rows.with_columns(pl.col("player").replace(names)))
    expected = {names[name]: value for name, value in by_player(system.fit(read(rows))).items()}
    assert by_player(system.fit(renamed)) == pytest.approx(expected, abs=1e-3)
    scores = [placings.compare(log, [system]).per_match() for log in (read(rows), renamed)]
    assert_frame_equal(*scores, abs_tol=1e-6)


@over([*EVERY, placings.Royale(), placings.Hindsight()])
@pytest.mark.parametrize("tune", [False, True])
def test_changing_a_result_changes_no_prediction_up_to_it(system, tune):
    rows = rows_for(system, matches=80)
    later = pl.col("match").str.slice(1).cast(int) >= 60
    changed = rows.with_columns(
        pl.when(later).then(pl.col(name).max() + 1 - pl.col(name)).otherwise(name).alias(name)
        for name in ("rank", "kills", "damage")
    )
    fresh = parse_system(system.key) if tune and system.key != "column" else system
    forecasts = []
    for log in read(rows), read(changed):
        comparison = placings.compare(log, [fresh], start=0.5, tune=tune)
        forecasts.append(np.array(next(iter(comparison._backtests.values())).forecast[:3]))
    known = log.team_start[61]  # the changed match's own prediction too
    np.testing.assert_array_equal(forecasts[0][:, :known], forecasts[1][:, :known])
    if system.key != "column":
        assert not np.array_equal(forecasts[0][0], forecasts[1][0])


@over(EVERY)
def test_ratings_before_a_match_do_not_depend_on_what_follows(system):
    log = read(rows_for(system))
    early = system.before_each_match(log.between(0, 35))
    assert_frame_equal(early, system.before_each_match(log)[: early.height])


@over(EVERY)
def test_update_equals_one_fit_and_leaves_the_old_ratings_alone(system):
    log = read(rows_for(system))
    first = system.fit(log.between(0, 7))
    kept = first.table()
    both, whole = first.update(log.between(7, len(log))), system.fit(log)
    assert_close(both.table(), whole.table(), system)
    assert_close(both.history(), whole.history(), system)
    assert_frame_equal(first.table(), kept)


@over(EVERY)
def test_a_log_without_times_goes_on_step_by_step(system):
    log = read(rows_for(system).drop("time"))
    both = system.fit(log.between(0, 20)).update(log.between(20, len(log)))
    assert_close(both.table(), system.fit(log).table(), system)
    with pytest.raises(placings.PlacingsError, match="no times"):
        system.fit(log, as_of="2025-01-10")


@over(EVERY)
def test_as_of_cuts_the_log_and_never_narrows_a_deviation(system):
    log = read(rows_for(system))
    cut, dated = system.fit(log.until("2025-01-10")), system.fit(log, as_of="2025-01-10")
    assert snapshot_of(cut).state.matches == 27
    assert by_player(dated, "matches") == by_player(cut, "matches")
    now, later = system.fit(log).table(), system.fit(log, as_of="2030-01-01").table()
    both = now.join(later, on="player").drop_nulls("deviation")
    assert (both["deviation_right"] >= both["deviation"]).all()


@over([system for system in LEARNERS if engine_of(system).model.online])
def test_live_equals_fit(system):
    rows, live = rows_for(system), system.live()
    for match in rows.partition_by("match", maintain_order=True):
        teams = match.group_by("team", maintain_order=True).all()
        live.add(
            teams["player"].to_list(),
            teams["rank"].list.first().to_list(),
            time=match["time"][0],
            kills=teams["kills"].to_list(),
            damage=teams["damage"].to_list(),
        )
    assert_close(live.table(), system.fit(read(rows)).table(), system)


@over([system for system in EVERY if engine_of(system).model.online])
def test_an_online_system_refuses_an_older_match(system):
    log = read(rows_for(system))
    with pytest.raises(placings.PlacingsError, match="league"):
        system.fit(log.between(10, 20)).update(log.between(0, 10))


@over(LEARNERS)
def test_two_new_players_who_draw_stay_level(system):
    ratings = by_player(system.fit(log_of({"ana": 1, "bo": 1})))
    assert ratings["ana"] == pytest.approx(ratings["bo"], abs=1e-9)


@over(LEARNERS)
def test_starting_ratings_count(system):
    level = system.fit(log_of({"ana": 1, "bo": 1})).table()["rating"][0]
    initial = pl.DataFrame({"player": ["ana", "bo", "idle"], "rating": level + np.r_[9.0, 0, 4]})
    log = log_of({"ana": 1, "bo": 1})
    before = system.before_each_match(log, initial=initial)
    assert before["rating"].to_list() == pytest.approx([level + 9, level], abs=1e-6)
    assert by_player(system.fit(log, initial=initial))["idle"] == pytest.approx(level + 4)


@over(LOBBIES)
def test_equal_teams_that_tie_get_equal_ratings(system):
    ratings = by_player(system.fit(log_of({"a": 1, "b": 2, "c": 2, "d": 2, "e": 2, "f": 6})))
    assert [ratings[name] for name in "cde"] == pytest.approx([ratings["b"]] * 3, abs=1e-7)
    assert ratings["a"] > ratings["b"] > ratings["f"]


@over(LOBBIES)
def test_gaps_in_ranks_mean_nothing(system):
    close, apart = (
        log_of({"a": 1, "b": 2, "c": 2, "d": 3}),
        log_of({"a": 3, "b": 9, "c": 9, "d": 70}),
    )
    assert_frame_equal(system.fit(close).table(), system.fit(apart).table())


@over(LOBBIES)
def test_a_thousand_new_players_end_in_finishing_order(system):
    table = system.fit(log_of({f"p{place}": place for place in range(1, 1001)})).table()
    assert table["rating"].is_finite().all()
    assert table["player"].to_list() == [f"p{place}" for place in range(1, 1001)]


@over(LOBBIES)
@pytest.mark.parametrize("seed", range(3))
def test_a_better_place_never_gains_less(system, seed):
    past = rows_for(system, seed=seed).select("match", "time", "team", "player", "rank")
    rivals = {f"p{2 * i:03} p{2 * i + 1:03}": 2 * i for i in range(1, 7)}
    ends = []
    for rank in range(1, 14):  # even ranks tie with a rival
        last = rows_of(rivals | {"p000 p015": rank}, first_day=400)
        ends.append(by_player(system.fit(placings.read(pl.concat([past, last]))))["p015"])
    assert (np.diff(ends) <= 1e-6).all()


@over(LEARNERS)
def test_an_extreme_upset_stays_finite(system):
    initial = pl.DataFrame({"player": ["ana", "bo"], "rating": [-4000.0, 9000.0]})
    table = system.fit(log_of({"ana": 1, "bo": 2}, {"ana": 1, "bo": 1}), initial=initial).table()
    assert table["rating"].is_finite().all()
    assert table["deviation"].null_count() == 2 or (table["deviation"] > 0).all()


@over(LEARNERS)
def test_a_weight_is_used_or_noted(system, caplog):
    rows = rows_of({"ana": 1, "bo": 2})
    plain, heavy = (system.fit(placings.read(rows.with_columns(weight=w))) for w in (1.0, 3.0))
    assert (by_player(heavy)["ana"] > by_player(plain)["ana"]) != ("weight" in caplog.text)


@over([system for system in EVERY if system.duels_only])
def test_a_system_for_duels_refuses_lobbies(system):
    for match in {"a": 1, "b": 2, "c": 3}, {"a b": 1, "c": 2}:
        with pytest.raises(placings.PlacingsError, match="two solo players"):
            system.fit(log_of(match))


@over(FORECASTERS)
def test_equal_teams_have_equal_chances_and_predicting_changes_nothing(system):
    ratings = system.fit(read(rows_for(system)))
    kept, size = snapshot_of(ratings).state.pool.tobytes(), 2 if system.duels_only else 7
    table = ratings.predict([[f"new{team}"] for team in range(size)])
    draw = table["draw"][0] if size == 2 else 0
    assert table["win"].to_list() == pytest.approx([(1 - draw) / size] * size)
    assert table["expected_rank"].to_list() == pytest.approx([(size + 1) / 2] * size)
    ratings.predict([["p000"], ["p001"]])
    assert snapshot_of(ratings).state.pool.tobytes() == kept


@over([system for system in FORECASTERS if not system.duels_only])
def test_a_far_stronger_team_nearly_always_wins(system):
    names = [f"p{number}" for number in range(100)]
    initial = pl.DataFrame({"player": names, "rating": [9000.0] + [1000.0] * 99})
    table = system.fit(log_of({"a": 1, "b": 2}), initial=initial).predict(names)
    assert table["win"][0] > 0.999
    assert table["win"].sum() == pytest.approx(1)


@over([system for system in EVERY if not engine_of(system).model.noise_model])
def test_a_system_without_chances_refuses_to_predict(system):
    log = read(rows_for(system))
    assert placings.compare(log, [system]).table()["log_loss"][0] is None
    with pytest.raises(placings.PlacingsError, match="no chances"):
        system.fit(log).predict(["p000", "p001"])


@over(EVERY)
def test_settings_are_frozen_checked_and_travel_as_text(system):
    assert parse_system(str(system)) == system == pickle.loads(pickle.dumps(system))
    for name in declared(system):
        with pytest.raises(FrozenInstanceError):
            setattr(system, name, 1)
        for bad in float("nan"), float("inf"), "many":
            with pytest.raises(placings.PlacingsError, match=name):
                replace(system, **{name: bad})


@over([system for system in EVERY if "weight" in system.uses])
def test_a_weight_that_would_overflow_is_refused(system):
    log = placings.read(rows_of({"ana": 1, "bo": 2}).with_columns(weight=1e200))
    with pytest.raises(placings.PlacingsError, match=r"'m0' has the weight 1e\+200"):
        system.fit(log)


DUELS = rows_of({"a": 1, "b": 2}, {"b": 1, "c": 2}, {"a": 1, "c": 2})
EDGES = {
    "one match": DUELS[:2],
    "no times": DUELS.drop("time"),
    "all tie": DUELS.with_columns(rank=1),
    "anonymous": DUELS.with_columns(pl.col("player").replace("c", "")),
    "no weight": DUELS.with_columns(weight=0),
    "heavy": DUELS.with_columns(weight=1e9),
}


@over(LEARNERS)
@pytest.mark.parametrize("edge", EDGES)
def test_an_awkward_log_is_rated_tuned_and_scored(system, edge):
    log = placings.read(EDGES[edge])
    ratings = placings.tune(log, type(system)()).fit(log)
    ratings = ratings.update(placings.read(DUELS).between(0, 0))
    assert np.isfinite(by_player(ratings)["a"])
    assert by_player(ratings)["a"] == pytest.approx(
        ratings.history().filter(player="a")["rating"][-1]
    )
    assert ratings.explain("a").height == by_player(ratings, "matches")["a"]
    scores = placings.compare(log, [system]).per_match()
    assert scores.height == 2 * len(log)
    assert scores["pairwise"].null_count() == (scores.height if edge == "all tie" else 0)


def test_ratings_are_not_taken_for_a_table_of_starting_ratings():
    log = placings.read(DUELS)
    with pytest.raises(placings.PlacingsError, match=r"ratings\.table"):
        placings.Elo().fit(log, initial=placings.Elo().fit(log))


def test_settings_that_break_the_arithmetic_are_refused():
    with pytest.raises(placings.PlacingsError, match="milder settings"):
        placings.Royale(churn=1e12).fit(placings.read(season(stats=True)))
