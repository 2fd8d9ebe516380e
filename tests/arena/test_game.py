import math
from collections import namedtuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placings import Arena
from placings.arena import crowd
from placings.arena.game import CROWDED, play_games
from placings.arena.replay import replay
from placings.arena.settings import LOOT, MAX_PLAYERS, PENALTY_RULES
from placings.arena.skills import draw_skills
from placings.arena.state import new_game
from placings.kernels import kernel
from placings.random_numbers import stream_key
from tests.arena import twin

Results = namedtuple("Results", "places kills")


@st.composite
def arenas(draw):
    squad, shares = draw(st.sampled_from([1, 1, 2, 3])), st.sampled_from([0, 0.33, 0.66, 1])
    return Arena(
        players=squad * draw(st.sampled_from([2, 5, 20, 64, 65, 130])),
        skills=draw(st.sampled_from(["uniform", "normal", "exponential"])),
        squad=squad,
        shrink=draw(st.booleans()),
        shrink_rate=draw(st.sampled_from([0.5, 0.25, 3])),
        terrain=draw(st.booleans()),
        skill_weight=draw(shares),
        skilful_movement=draw(st.booleans()),
        skilful_terrain=draw(st.booleans()),
        loot=draw(st.sampled_from(LOOT)),
        penalty=draw(shares),
        penalty_rule=draw(st.sampled_from(PENALTY_RULES)),
    )


def played(arena, games, seed=0):
    skills = draw_skills(arena, games, seed)
    return skills, Results(*play_games(new_game(arena), skills, stream_key(seed)))


def check_against_twin(arena, games, seed):
    """Returns how many ticks each game took."""
    skills, record, ticks = draw_skills(arena, games, seed), new_game(arena), []
    for number in range(games):
        random = twin.SplitMix(stream_key(seed), number).random
        game = twin.Game(arena, skills[number].tolist(), random)
        places, kills = play_games(record, skills[[number]], stream_key(seed), number)
        assert game.play() == (places[0].tolist(), kills[0].tolist())
        assert game.tick == record.tick
        ticks.append(game.tick)
    return ticks


@given(arenas(), st.integers(0, 2**70))
def test_the_kernel_plays_the_same_games_as_its_twin(arena, seed):
    check_against_twin(arena, 2, seed)


@pytest.mark.parametrize("arena", [Arena(), Arena.extended(), Arena.extended(players=60, squad=3)])
def test_the_usual_designs_match_the_twin(arena):
    check_against_twin(arena, 10, seed=1)


@pytest.mark.parametrize(
    "arena",
    [
        Arena(players=CROWDED + 1),
        Arena(players=2 * CROWDED + 2, squad=2, shrink=False),
        Arena.extended(players=2500, shrink_rate=20),
    ],
)
def test_crowded_games_match_the_twin(arena):
    check_against_twin(arena, 2, seed=1)


def test_a_crowd_finds_all_within_reach_even_where_squares_overflow():
    enter, leave = kernel(crowd.enter), kernel(crowd.leave)
    within_reach, in_order = kernel(crowd.within_reach), kernel(crowd.in_order)
    game, random = new_game(Arena()), np.random.default_rng(0)
    # Points half a reach apart, up to a corner of the walls: 25 agents on each, some just in reach.
    spots = 16.5 - 0.75 * random.integers(4, size=(400, 2))
    agents = random.choice(MAX_PLAYERS, len(spots), replace=False)
    game.x[agents], game.y[agents] = spots.T
    standing = dict(zip(agents.tolist(), spots.tolist(), strict=True))
    for agent in standing:
        enter(game, agent)
    for agent in random.permutation(agents).tolist():
        leave(game, agent)
        spot = standing.pop(agent)
        near = sorted(other for other, at in standing.items() if math.dist(spot, at) <= 1.5)
        assert within_reach(game, *spot) == len(near)
        assert sorted(game.found[: len(near)]) == near
        if near:
            index = random.integers(len(near))
            assert in_order(game, len(near), index) == near[index]


def test_the_twins_generator_is_splitmix64():
    generator = twin.SplitMix(0, 0)
    assert generator.random() == (0xE220A8397B1DCDAF >> 11) / 2**53


def test_a_game_ends_when_no_one_moves():
    frozen = Arena(skills=[1] * 6, shrink=False, terrain=True, skilful_movement=True)
    assert min(check_against_twin(frozen, 2, seed=0)) > 3000


def test_zero_against_zero_is_a_coin_flip():
    check_against_twin(Arena(skills=[0] * 8, squad=2), 3, seed=0)
    _, results = played(Arena(skills=[0] * 4, squad=2, penalty=1), 4000)
    assert (results.places[:, 0] == 1).mean() == pytest.approx(0.5, abs=0.03)
    assert results.kills.mean(axis=0) == pytest.approx(0.5, abs=0.04)


def test_a_duel_is_won_in_proportion_to_skill():
    _, results = played(Arena(skills=[0.2, 0.6]), 10_000)
    assert (results.places[:, 1] == 1).mean() == pytest.approx(0.75, abs=0.015)


def test_a_squad_has_its_mean_skill_and_shares_kills_by_skill():
    _, results = played(Arena(skills=[0.1, 0.3, 0.6, 0.6], squad=2), 10_000)
    assert results.kills.mean(axis=0) == pytest.approx([0.125, 0.375, 0.75, 0.75], abs=0.025)


@pytest.mark.parametrize(("players", "squad"), [(2, 1), (99, 3), (MAX_PLAYERS, 1)])
def test_every_place_is_taken_once_and_every_death_is_a_kill(players, squad):
    _, results = played(Arena(players=players, squad=squad), 3)
    assert (np.sort(results.places) == np.arange(1, players // squad + 1)).all()
    assert (results.kills.sum(axis=1) == players - squad).all()


def test_a_game_depends_only_on_the_seed_and_its_number():
    arena = Arena.extended()
    skills, whole = played(arena, 10, seed=4)
    assert (draw_skills(arena, 3, 4, first=7) == skills[7:]).all()
    tail, _ = play_games(new_game(arena), skills[7:], stream_key(4), first=7)
    assert (tail == whole.places[7:]).all()
    assert (played(arena, 10, seed=5)[1].places != whole.places).any()


def test_more_players_than_the_record_holds_are_refused():
    with pytest.raises(ValueError, match="do not make a game"):
        play_games(new_game(Arena()), np.ones((1, MAX_PLAYERS + 1)), stream_key(0))


@pytest.mark.parametrize("arena", [Arena.extended(), Arena(players=20, squad=2, shrink=False)])
def test_a_replay_shows_the_first_simulated_game(arena):
    film, (_, results) = replay(arena, seed=3), played(arena, 1, seed=3)
    assert film["places"] == results.places[0].tolist()
    assert film["frames"][-1]["tick"] == check_against_twin(arena, 1, seed=3)[0]
    fallen = [agent for frame in film["frames"] for agent in frame["fallen"]]
    assert sorted([*fallen, film["places"].index(1)]) == list(range(len(film["places"])))
