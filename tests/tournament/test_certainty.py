"""The words "out" and "through" are never wrong, and are said as soon as the points show them."""

import random
from itertools import combinations, product

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import placings
from placings import Format
from placings.jobs import workers
from placings.tournament.outlook.asking import standings_of
from placings.tournament.outlook.chances import TITLE, Playing, chances_of
from placings.tournament.outlook.history import title_history
from placings.tournament.outlook.reading_out import percent
from placings.tournament.outlook.standing import Question
from placings.tournament.runs import MIDDLING, POOR, WIN
from tests.tournament import made_up, twin
from tests.tournament.made_up import duels, event

EQUAL = placings.Elo(k=0, d=400)


def outlook(format, log, runs=400, system=EQUAL, **options):
    [standing] = standings_of(format, log, Question(**options))
    with workers() as executor:
        playing = Playing(system, runs, 0, executor)
        return standing, chances_of(standing, playing)


def those(standing, flags):
    return {name for name, flag in zip(standing.progress.teams.names, flags, strict=True) if flag}


@pytest.mark.slow
@settings(max_examples=6)
@given(st.integers(0, 10**6), st.booleans())
@pytest.mark.parametrize("name", [*made_up.BRACKETS, "cup"])
def test_no_run_and_no_real_ending_contradicts_what_is_called_certain(name, seed, with_kills):
    cup = "lobby = 4\npoints = [5, 3, 1]\ngames = 4\nstages = [{ groups = 2, advance = 2 }, {}]"
    format = Format.parse(made_up.BRACKETS.get(name, cup))
    format = format.changed(
        {"kill_points": int(with_kills), "kill_cap": 1, "tie_breaks": ["kills"]}
    )
    chance, games = random.Random(seed), []
    seeds = list("abcdefghijkl"[: 12 if name == "byes" else 8])

    def game(teams):
        order = sorted(teams, key=lambda team: seeds.index(team) + chance.gauss(0, 3))
        kills = {team: chance.randrange(10**5) for team in teams}  # so that no two tie
        games.append(" ".join(f"{team}:{kills[team]}" for team in order))
        return [(order.index(team) + 1, kills[team]) for team in teams]

    final, _, orders, _ = twin.tournament(twin.stages(format), seeds, game, chance)
    really = [*map(set, list(orders.values())[1:]), {final[0]}]
    log, listed = event(*games), {team: [team] for team in seeds}
    for after in range(1, len(games), 2):
        standing, chances = outlook(format, log, after=after, teams=listed)
        assert not chances.shares[~chances.possible].any()
        assert (chances.shares[chances.certain] == 1).all()
        for goal, teams in enumerate(really):
            assert those(standing, chances.certain[goal]) <= teams
            assert teams <= those(standing, chances.possible[goal])


@settings(max_examples=25)
@given(
    st.permutations(list(combinations("abcd", 2))),
    st.lists(st.integers(0, 2), min_size=3, max_size=5),
)
def test_in_a_season_by_every_way_that_the_rest_can_go(fixtures, results):
    format, earned = Format.preset("football").changed({"games": 1}), [(3, 0), (1, 1), (0, 3)]
    played = [f"{a} {2 - r}-1 {b}" for (a, b), r in zip(fixtures, results, strict=False)]
    listed = {team: [team] for team in "abcd"}
    standing, chances = outlook(format, placings.read(duels(*played)), teams=listed)

    def points(team, outcome):
        pairs = zip(fixtures, outcome, strict=False)
        return sum(earned[result][pair.index(team)] for pair, result in pairs if team in pair)

    endings = [(*results, *rest) for rest in product(range(3), repeat=6 - len(results))]
    totals = [{team: points(team, ending) for team in "abcd"} for ending in endings]
    may_win_alone = {t for each in totals for t in each if sorted(each.values())[-2] < each[t]}
    out_of_reach = {
        team
        for team in "abcd"
        if max(each[team] for each in totals) < max(points(other, results) for other in "abcd")
    }
    possible = those(standing, chances.possible[TITLE])
    assert may_win_alone <= possible
    assert not possible & out_of_reach
    for team in those(standing, chances.certain[TITLE]):
        assert all(each[team] == max(each.values()) for each in totals)


def test_an_event_stands_the_same_whether_it_is_scored_at_once_or_game_by_game():
    sheet = made_up.championship()[0].drop("part")
    late = sheet.filter(match=13)["player"][0]  # misses the first game of its stage
    log = placings.read(sheet.filter((pl.col("match") != 13) | (pl.col("player") != late)))
    [standing] = standings_of(Format.parse(made_up.CHAMPIONSHIP), log, Question())
    for games, stepped in enumerate(standing.contest.step_by_step(range(standing.games))):
        at_once = standing.contest.after(games).board
        for part in "teams", "lobbies", "progress", "bounds":
            assert (getattr(stepped.board, part) == getattr(at_once, part)).all()


def test_kills_with_no_cap_keep_everybody_in_until_the_last_game():
    log, rules = event("a:9 b c", "a:9 b c"), {"points": [3, 1], "kill_points": 1, "games": 3}
    assert outlook(Format(**rules), log)[1].possible[TITLE].all()
    standing, capped = outlook(Format(**rules, kill_cap=1), log)
    assert those(standing, capped.certain[TITLE]) == {"a"}


@pytest.mark.parametrize(
    ("share", "runs", "text"),
    [(0, 10_000, "<0.1%"), (0.0012, 10_000, "0.1%"), (1, 10_000, ">99.9%"), (0, 200, "<0.5%")],
)
def test_what_no_run_showed_is_not_called_impossible(share, runs, text):
    assert percent(share, runs) == text


def test_chances_after_each_result_of_the_next_game():
    # First to three wins, at 1-1. After a win it is 3 in 4, and after a defeat 1 in 4.
    format = Format(points=[1], match_point=2)
    _, chances = outlook(format, event("a b", "b a"), runs=30_000)
    assert chances.after_next[[WIN, POOR], TITLE, 0] == pytest.approx([0.75, 0.25], abs=0.015)
    assert np.isnan(chances.after_next[MIDDLING, TITLE]).all()


def test_the_history_has_the_chances_of_each_point_and_knows_no_later_game():
    format, games = Format(points=[1], match_point=2), ["a b", "b a", "a b", "b a", "b a"]

    def history(log, system):
        standing, chances = outlook(format, log, 20_000, system)
        with workers() as executor:
            return title_history(standing, chances, Playing(system, 20_000, 0, executor))

    even = history(event(*games), EQUAL)
    assert even.games == [0, 1, 2, 3, 4, 5]
    assert even.titles[:, 0] == pytest.approx([0.5, 11 / 16, 0.5, 0.75, 0.5, 0], abs=0.035)
    one, other = (history(event(*games[:3], last), placings.Hindsight()) for last in ("b a", "a b"))
    assert (one.titles[:4] == other.titles[:4]).all()
