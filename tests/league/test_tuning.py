"""A league chooses its settings again at each doubling, and no rating moves for that."""

import json
import sqlite3
import threading
from contextlib import closing

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from placings import League
from placings.engine import engine_of
from placings.engine.stored import restore
from placings.league import states
from placings.league.changes import tuning
from placings.league.running import RunningLeague, tuner
from placings.league.sheets import adding
from tests.league.sheets import duels, pieces, season

# In a pool of 40, most sit out most matches.
TABLE = season(100, teams=4, size=2, pool=40)
FIGURES = ["player", "rating", "deviation"]


@pytest.fixture
def league(tmp_path):
    return League.init(tmp_path / "a.league")


def sheets(*sizes, table=TABLE):
    labels = np.repeat(np.arange(len(sizes) + 1), [*sizes, table["match"].n_unique() - sum(sizes)])
    return pieces(table, labels.tolist())[: len(sizes)]


def posts(sheet):
    for (match, time), rows in sheet.group_by("match", "time", maintain_order=True):
        teams = [
            {"rank": rank, "players": team["player", "kills"].to_dicts()}
            for (rank,), team in rows.group_by("rank")
        ]
        yield {"match": match, "time": time.isoformat(), "teams": teams}


def choices(league):
    """The stored entries, read apart from the code that wrote them."""
    with closing(sqlite3.connect(league.path)) as database:
        changes = [json.loads(text) for (text,) in database.execute("SELECT content FROM changes")]
    return [change for change in changes if change["action"] == "retune"]


def listed(ratings):
    return ratings.table().select(FIGURES).sort("player")


def stretch_by_stretch(log, stretches):
    """The slow twin: each `(end, system)` goes on from the state that the last one left."""
    state, start = engine_of(placings.Royale()).start(), 0
    for end, system in stretches:
        state, start = engine_of(system).advance(state, log.between(start, end)), end
    figures = {"rating": state.pool["rating"], "deviation": np.sqrt(state.pool["variance"])}
    return state.players.with_columns(**figures)


def test_a_first_import_is_tuned_whole(league):
    league.add(TABLE)
    assert "100 matches" in league.corrections().filter(action="retune")["detail"].item()
    expected = placings.Royale().fit(placings.read(TABLE))
    assert league.system == expected.system != placings.Royale().live().system
    assert_frame_equal(listed(league.ratings()), listed(expected))


def test_settings_are_chosen_at_each_doubling_and_hold_for_later_matches(league):
    defaults = league.system
    for sheet in sheets(10, 9, 3, 21, 1, 43, 13):
        league.add(sheet)
    assert [choice["matches"] for choice in choices(league)] == [22, 44, 100]

    log, tuned = placings.read(TABLE), [restore(choice["system"]) for choice in choices(league)]
    for system, matches in zip(tuned, (22, 44, 100), strict=True):
        assert system == placings.tune(log.between(0, matches), "royale:start=1500")
    expected = stretch_by_stretch(log, zip((19, 43, 87, 100), (defaults, *tuned), strict=True))
    assert_frame_equal(listed(league.ratings()), expected)
    assert league.corrections()["detail"][0].startswith("on 22 matches, for later ones: ")


@pytest.mark.parametrize("spacing", [100_000, 60])
def test_nobody_moves_without_playing(league, monkeypatch, spacing):
    monkeypatch.setattr(states, "SPACING", spacing)
    first, *others = sheets(18, 2, 19, 1, 39, 1)
    league.add(first)
    for number, sheet in enumerate(others):
        if number == 2:  # its deviations depend on the settings too
            league.season("Two", date=sheet["time"][0])
        before, moved = listed(league.ratings()), league.add(sheet)
        idle = ~pl.col("player").is_in(sheet["player"].implode())
        after = listed(league.ratings())
        assert before.filter(idle).equals(after.filter(idle))
        assert_frame_equal(moved.select(FIGURES).sort("player"), after.filter(~idle))
    assert len(choices(league)) == 3


def test_matches_of_one_time_stay_on_their_side_of_a_choice(league):
    one_day = TABLE.with_columns(pl.col("time").dt.truncate("1y"))
    untimed = League.init(league.path.with_name("untimed.league"))
    for each, table in (league, one_day), (untimed, TABLE.drop("time")):
        defaults = each.system
        for sheet in sheets(15, 10, table=table):
            each.add(sheet)
        each.void("m3")
        log = placings.read(each.export())
        expected = stretch_by_stretch(log, [(14, defaults), (24, each.system)])
        assert_frame_equal(listed(each.ratings()), expected)


def test_a_late_result_is_rated_by_the_settings_of_its_time(league):
    defaults, (first, late, second, third) = league.system, sheets(5, 1, 10, 10)
    for sheet in first, second, third, late:
        league.add(sheet)
    expected = stretch_by_stretch(placings.read(TABLE), [(16, defaults), (26, league.system)])
    assert_frame_equal(listed(league.ratings()), expected)


def test_a_long_past_that_comes_second_is_tuned_too(league):
    past, recent = sheets(90, 10)
    league.add(recent)
    league.add(past)
    expected = placings.Royale(start=1500).fit(placings.read(TABLE))
    assert_frame_equal(listed(league.ratings()), listed(expected))


def test_a_date_in_the_far_future_does_not_hold_up_later_choices(league):
    first, second, third = sheets(16, 9, 35)
    league.add(first)
    league.add(duels(("slip", "2062-01-01", "p1", "p2")), allow="far-dates")
    defaults = league.system
    league.add(second)
    league.void("slip")
    league.add(third)
    expected = stretch_by_stretch(placings.read(TABLE), [(25, defaults), (60, league.system)])
    assert_frame_equal(listed(league.ratings()), expected)


def test_a_new_time_zone_moves_no_match_into_other_settings(league):
    daily = TABLE.with_columns(
        time=pl.date(2025, 1, 1) + pl.duration(days=pl.col("match").rle_id())
    )
    for sheet in sheets(15, 10, table=daily):
        league.add(sheet)
    before = listed(league.ratings())
    league.set(timezone="America/Bogota")
    assert_frame_equal(listed(league.ratings()), before)


def test_given_settings_stay_and_other_systems_are_left_alone(league):
    given = League.init(league.path.with_name("given.league"), "royale:drift=77,start=1000")
    elo = League.init(league.path.with_name("elo.league"), "elo")
    for sheet in sheets(25, 30):
        given.add(sheet)
        elo.add(sheet)
    assert (given.system.drift, given.system.start, len(choices(given))) == (77, 1000, 2)
    assert (elo.system, choices(elo)) == (placings.Elo(), [])


def test_hindsight_revises_the_past_under_its_new_settings(league):
    league = League.init(league.path.with_name("whole.league"), "hindsight")
    for sheet in sheets(10, 15):
        league.add(sheet)
    expected = placings.Hindsight(start=1500).fit(placings.read(league.export()))
    assert_frame_equal(listed(league.ratings()), listed(expected))


def test_the_past_of_a_league_is_as_it_was_seen(league, tmp_path):
    seen = {}
    for sheet in sheets(15, 15, 40):
        league.add(sheet)
        seen[sheet["time"].max()] = listed(league.ratings())
    league.ratings().save(tmp_path / "a.ratings")
    log, history = placings.read(league.path), placings.load(tmp_path / "a.ratings").history()
    for time, expected in seen.items():
        assert_frame_equal(listed(league.system.fit(log.until(time))), expected)
        then = history.filter(pl.col("time") <= time).unique("player", keep="last")
        assert_frame_equal(then.select(FIGURES).sort("player"), expected)


def test_another_system_on_a_league_goes_without_its_schedule(league):
    for sheet in sheets(15, 15):
        league.add(sheet)
    found = placings.Royale(start=1500).fit(placings.read(league.path))
    assert found.system == league.system  # the same settings, but now for the whole past
    expected = placings.Royale(start=1500).fit(placings.read(league.export()))
    assert_frame_equal(listed(found), listed(expected))


def test_what_predicts_a_leagues_matches_has_not_seen_them(league):
    league.add(TABLE)
    log, plain = placings.read(league.path), placings.read(TABLE)
    expected = placings.Royale().before_each_match(plain)
    assert_frame_equal(league.system.before_each_match(log), expected)

    def losses(log):
        scores = placings.compare(log).per_match()
        return scores.filter(system="royale")["log_loss"]

    other = League.init(league.path.with_name("other.league"))
    other.add(sheets(50)[0])
    assert other.system != league.system
    assert losses(placings.read(other.path)).to_list() == pytest.approx(losses(log)[:50].to_list())


@pytest.mark.parametrize("system", ["elo", "whr"])
def test_settings_tuned_by_hand_have_not_seen_the_matches_that_they_predict(system, tmp_path):
    def tuned_on(name, sheet):
        league = League.init(tmp_path / name, system)
        league.add(sheet)
        league.tune()
        log = placings.read(league.path)
        losses = placings.compare(log).per_match().filter(system=system)["log_loss"]
        return league.system, losses.to_list(), league.system.before_each_match(log)["rating"]

    whole, whole_losses, whole_ratings = tuned_on("whole.league", TABLE)
    half, half_losses, half_ratings = tuned_on("half.league", sheets(50)[0])
    assert whole != half
    assert half_losses == pytest.approx(whole_losses[:50])
    assert half_ratings.to_list() == pytest.approx(whole_ratings[: len(half_ratings)].to_list())


def test_tuning_by_hand_rates_the_past_anew_and_says_who_moved(league, caplog):
    for sheet in sheets(15, 15, 40):
        league.add(sheet)
    before = listed(league.ratings())
    league.tune()
    after = listed(league.ratings())
    assert_frame_equal(after, listed(placings.Royale().fit(placings.read(league.export()))))
    changes = after["rating"] - before["rating"]
    most = changes.abs().arg_max()
    assert f"Most: {after['player'][most]} {changes[most]:+.1f} to" in caplog.text


def test_others_can_write_while_a_sheet_waits_for_its_settings(league, monkeypatch):
    first, meanwhile, second = sheets(15, 1, 10)
    league.add(first)
    choose_again = adding.choose_again

    def interrupted(ledger):
        league.add(meanwhile)
        return choose_again(ledger)

    defaults = league.system
    monkeypatch.setattr(adding, "choose_again", interrupted)
    league.add(second)
    expected = stretch_by_stretch(placings.read(TABLE), [(16, defaults), (26, league.system)])
    assert_frame_equal(listed(league.ratings()), expected)


def test_a_large_league_reads_only_its_last_matches_to_choose(league, monkeypatch):
    monkeypatch.setattr(states, "SPACING", 60)
    monkeypatch.setattr(tuning, "BUDGET", 100)
    first, second, third = sheets(40, 39, 1)
    league.add(first)
    league.tiers({"Low": None, "High": 1500})
    league.add(second)
    before, seen, calibrate = league.system, [], tuning.calibrate

    def watched(system, names, log, start, executor):
        seen.append((log, start))
        return calibrate(system, names, log, start, executor)

    monkeypatch.setattr(tuning, "calibrate", watched)
    league.add(third)
    ((log, start),) = seen
    assert 100 <= len(log.player) <= 400 and log.matches["match"][-1] == "m79"
    assert start.matches + len(log) == choices(league)[-1]["matches"] == 80
    expected = stretch_by_stretch(placings.read(TABLE), [(start.matches, before)])
    assert start.pool["rating"] == pytest.approx(expected["rating"].to_numpy())
    assert league.system.start == before.start != 1500


@pytest.fixture
def held_search(monkeypatch):
    """The running league's search ends only when this event is set."""
    go, choose_again = threading.Event(), tuner.choose_again

    def held(*arguments):
        choice = choose_again(*arguments)
        assert go.wait(60)
        return choice

    monkeypatch.setattr(tuner, "choose_again", held)
    yield go
    go.set()


def test_a_running_league_takes_posts_while_it_chooses(league, held_search):
    defaults, (first, late, second, meanwhile, after) = league.system, sheets(5, 1, 15, 4, 6)
    with RunningLeague(league.path) as running:
        for sheet in first, second, meanwhile:
            assert {outcome.status for outcome in running.post(posts(sheet))} == {"stored"}
        assert running.system == defaults
        seen = listed(running.ratings())
        held_search.set()
        running.tuner.wait()
        running.take_new_settings()
        assert running.system != defaults
        assert listed(running.ratings()).equals(seen)
        for sheet in after, late:
            running.post(posts(sheet))
        expected = stretch_by_stretch(placings.read(TABLE), [(25, defaults), (31, running.system)])
        assert_frame_equal(listed(running.ratings()), expected)
    with RunningLeague(league.path) as again:
        for ratings in again.ratings(), league.ratings():
            assert_frame_equal(listed(ratings), expected)


def test_a_search_that_was_cut_short_begins_again_at_the_next_start(league):
    with RunningLeague(league.path) as running:
        running.post(posts(sheets(30)[0]))
    assert choices(league) == []
    with RunningLeague(league.path) as running:
        running.tuner.wait()
        running.post(posts(sheets(30, 1)[1]))
    assert [choice["matches"] for choice in choices(league)] == [30]


def test_a_choice_is_dropped_if_the_keeper_has_tuned_meanwhile(league, held_search):
    with RunningLeague(league.path) as running:
        running.post(posts(sheets(30)[0]))
        by_hand = league.tune("royale:drift=5")
        held_search.set()
        running.tuner.wait()
        running.take_new_settings()
        assert (running.system, choices(league)) == (by_hand, [])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["f1", "football"])
def test_fed_by_seasons_it_predicts_as_well_as_settings_tuned_on_the_first_half(
    name, tmp_path, shared
):
    from benchmarks.self_tuning import fed_by_seasons

    log = placings.read(shared(f"data/logs/{name}.csv.gz"))
    fed = fed_by_seasons(log, tmp_path / "a.league")
    tuned = placings.compare(log, ["royale"], start=0.5).table()["log_loss"][0]
    assert fed.log_loss < tuned + 0.003
    assert fed.idle_moves == 0
