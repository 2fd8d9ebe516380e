"""Several running leagues on one store: each answers as if it were the only one."""

import numpy as np
import pytest

from placings import League
from placings.league.database import transaction
from placings.league.running import RunningLeague, memory
from placings.league.running.tuner import Tuner
from tests.league.test_running import STUDIO, assert_serves_its_file, duel, lobbies, statuses


@pytest.mark.slow
@pytest.mark.parametrize("system", [STUDIO, "royale:group=country", "glicko2"])
def test_posts_that_go_to_any_of_three_are_answered_as_by_one(
    system, address, tmp_path, cramped, monkeypatch
):
    monkeypatch.setattr(Tuner, "start", lambda *_: None)  # whose settings come when they come
    league = League.init(address("shared.league"), system)
    alone = League.init(tmp_path / "alone.league", system)
    shape = {"teams": 2, "size": 1} if league.system.duels_only else {}
    chance, first_answers = np.random.default_rng(1), []
    with (
        RunningLeague(league.path) as a,
        RunningLeague(league.path) as b,
        RunningLeague(league.path) as c,
        RunningLeague(alone.path) as twin,
    ):
        services = [a, b, c]
        for number, match in enumerate(matches := list(lobbies(60, **shape))):
            (outcome,), (expected,) = services[chance.integers(3)].post([match]), twin.post([match])
            assert outcome.status == "stored"
            assert outcome.players == [pytest.approx(move, abs=1e-8) for move in expected.players]
            first_answers.append(outcome.players)
            if number == 30:
                assert b.void("m25") and twin.void("m25")
            if number % 7 == 0:
                assert_serves_its_file(services[chance.integers(3)])
        for service in services:
            assert_serves_its_file(service)
            again = service.post(matches)
            assert statuses(again) == ["repeat"] * 60
            assert [outcome.players for outcome in again] == first_answers


def test_to_follow_posts_nothing_is_loaded_again(league, monkeypatch):
    with RunningLeague(league.path) as a, RunningLeague(league.path) as b:
        monkeypatch.setattr(memory.Memory, "__init__", lambda *_, **__: pytest.fail("it loaded"))
        a.post([duel("1", minute=5)])
        named = {"player": "cy", "name": "Cy", "kills": 2}
        b.post([duel("2", named, "ana", 6, map="dust")])
        a.post([duel("late", "bo", "cy", 1)])
        assert a.player("cy") == b.player("cy")
        assert (a.player("cy")["name"], a.player("cy")["matches"]) == ("Cy", 2)
        assert statuses(b.post([duel("late", "cy", "bo", 1)])) == ["conflict"]
        assert_serves_its_file(b)


@pytest.mark.slow
def test_of_two_that_tune_at_once_one_sets_the_settings_for_both(address):
    league = League.init(address("a.league"))
    matches = list(lobbies(24))
    with RunningLeague(league.path) as a, RunningLeague(league.path) as b:
        for service, some in (a, matches[:20]), (b, matches[20:21]):
            service.post(some)
            service.tuner.wait()
        assert a.tuner.choice and b.tuner.choice
        for service, match in zip((b, a, b), matches[21:], strict=True):
            service.post([match])
        assert league.corrections()["action"].to_list() == ["retune"]
        for service in a, b:
            assert_serves_its_file(service)


def test_states_are_saved_though_every_post_follows_anothers(league, cramped):
    with RunningLeague(league.path) as a, RunningLeague(league.path) as b:
        for number in range(120):
            (a, b)[number % 2].post([duel(number, minute=number)])
    with transaction(league.path) as database:
        assert database.run("SELECT max(rows) FROM states")[0][0] >= 240 - 2 * 80


def test_the_first_answer_outlasts_a_merge_an_erasure_and_a_rebuild(league):
    matches = [duel("1"), duel("2", "cy", "ana", 1), duel("3", "bo", "cy", 2)]
    with RunningLeague(league.path) as running:
        first = [running.post([match])[0].players for match in matches]
        league.merge("ana", "anna")
        league.forget("bo")
        league.rebuild()
        again = [outcome.players for outcome in running.post(matches)]
    assert again == [
        [first[0][0] | {"player": "anna"}],
        [first[1][0], first[1][1] | {"player": "anna"}],
        [first[2][1]],
    ]
