"""Knockouts of any size, as they are played and as they are simulated."""

import random
from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import placings
from placings import Field, Format, PlacingsError, compare_formats
from tests.tournament.made_up import ANIMALS, duels

EQUAL = "elo:k=0,d=400"
QUARTERS = ["Owls 2-0 Ants", "Cats 1-0 Bees", "Elks 3-1 Rams", "Yaks 1-0 Gnus"]


def standings(*games, format="knockout", **options):
    log = placings.read(games[0] if isinstance(games[0], pl.DataFrame) else duels(*games))
    return placings.standings(format, log, **{"system": EQUAL, "runs": 20_000} | options)


def titles(*games, **options):
    table = standings(*games, **options)
    return dict(table.filter(pl.col("title") > 0).select("team", "title").rows())


def test_a_finished_cup_ranks_by_the_round_reached(caplog):
    later = "Owls 1-0 Cats", "Yaks 2-1 Elks", "Cats 4-0 Elks", "Yaks 1-0 Owls"
    table = standings(*QUARTERS, *later)
    assert table.select("rank", "team", "stage", "games").rows()[:2] == [
        (1, "Yaks", "final", 3),
        (2, "Owls", "final", 3),
    ]
    assert table["rank"].to_list() == [1, 2, 3, 3, 5, 5, 5, 5]
    assert "title" not in table
    assert "is for third place" in caplog.text
    semis = standings(*QUARTERS, *later, stage="semi-finals")
    assert set(semis.select("rank", "team", "games").rows()) == {
        *[(1, "Yaks", 1), (1, "Owls", 1), (3, "Cats", 1), (3, "Elks", 1)]
    }


def test_a_later_round_may_begin_before_an_earlier_one_ends():
    games = [*QUARTERS[:2], "Owls 1-0 Cats", QUARTERS[2]]
    found = titles(*games, teams=["Owls", "Cats", "Elks", "Yaks", "Gnus", "Rams", "Bees", "Ants"])
    assert found == pytest.approx(
        {"Owls": 0.5, "Elks": 0.25, "Yaks": 0.125, "Gnus": 0.125}, abs=0.01
    )


def test_after_a_draw_whoever_plays_on_has_won_and_until_then_the_two_meet_again(caplog):
    drawn = [*QUARTERS[:3], "Yaks 1-1 Gnus"]
    expected = dict.fromkeys(["Owls", "Cats", "Elks"], 0.25)
    assert titles(*drawn) == pytest.approx(expected | {"Yaks": 0.125, "Gnus": 0.125}, abs=0.01)
    assert "drew, and the results do not say yet" in caplog.text
    assert titles(*drawn, "Yaks 0-1 Gnus") == pytest.approx(expected | {"Gnus": 0.25}, abs=0.01)
    on_penalties = titles(*drawn, "Gnus 1-0 Owls")
    assert on_penalties == pytest.approx({"Gnus": 0.5, "Cats": 0.25, "Elks": 0.25}, abs=0.01)


@pytest.mark.parametrize("semi_final", ["Yaks 2-1 Elks", "Yaks 1-1 Elks"])
def test_a_game_for_third_place_after_penalties_is_no_final(semi_final):
    games = [*QUARTERS, "Owls 0-0 Cats", semi_final, "Cats 4-0 Elks", "Owls 1-0 Yaks"]
    assert standings(*games)["team"].to_list()[:2] == ["Owls", "Yaks"]


def test_two_cups_of_different_people_are_not_the_halves_of_one():
    men = duels(*QUARTERS[:2], "Owls 1-0 Cats", event="Men")
    women = duels(*QUARTERS[2:], "Elks 1-0 Yaks", event="Women", first_day=date(2025, 10, 1))
    table = standings(pl.concat([men, women]))
    assert (len(table), table["team"][0], "title" in table) == (4, "Elks", False)


def test_best_of_three():
    games = "Owls 1-0 Cats", "Owls 1-0 Cats", "Elks 1-0 Rams"
    with pytest.raises(PlacingsError, match="match_point = 1"):
        standings(*games)
    format = Format.preset("knockout").changed({"match_point": 1})
    found = titles(*games, format=format)
    assert found == pytest.approx({"Owls": 0.5, "Elks": 0.375, "Rams": 0.125}, abs=0.01)


def test_part_of_a_first_round_does_not_show_the_size_of_the_cup(caplog):
    assert "title" not in standings(*QUARTERS[:3])
    assert "--teams" in caplog.text
    assert standings(QUARTERS[0])["stage"].to_list() == ["final", "semi-finals"]  # no champion yet
    assert len(titles(*QUARTERS, after=3)) == 5  # who is in the cup was known before it


@pytest.mark.parametrize(
    ("games", "said"),
    [
        (["Ants 1-0 Cats"], "'Ants' went out in match"),
        (["Owsl 1-0 Cats"], "Did you mean 'Owls'"),
        (["Owls 1-0 Cats", "Owls 1-0 Elks"], "'Elks' has reached the semi-finals"),
    ],
)
def test_games_that_no_knockout_can_have(games, said):
    with pytest.raises(PlacingsError, match=said):
        standings(*QUARTERS, *games)


def test_rounds_that_are_events_are_one_cup():
    games = duels(*QUARTERS, "Owls 1-0 Cats")
    named = games.with_columns(event=pl.Series(["Last eight"] * 4 + ["Last four"]))
    assert standings(named).equals(standings(games))


@settings(max_examples=25)
@given(st.integers(3, 16), st.integers(0, 10**6), st.booleans())
def test_between_equals_a_title_takes_a_coin_for_each_round_left(size, seed, listed):
    chance, teams, rounds = random.Random(seed), ANIMALS[:size], (size - 1).bit_length()
    byes = 2**rounds - size
    left = {team: rounds - (seat < byes) for seat, team in enumerate(teams)}
    games, states = [], []
    while len(left) > 1:  # any two teams that are equally far may meet next
        states.append(dict(left))
        pairs = [(a, b) for a in left for b in left if a != b and left[a] == left[b]]
        winner, loser = chance.choice(
            pairs if listed else [p for p in pairs if left[p[0]] == max(left.values())]
        )
        games.append(f"{winner} 1-0 {loser}")
        left[winner] -= 1
        del left[loser]
    after = chance.randrange(len(games))
    found = titles(*games, after=after, runs=8000, teams=teams if listed else None)
    assert found == pytest.approx({team: 2.0**-n for team, n in states[after].items()}, abs=0.025)
    assert standings(*games)["team"][0] in left


def test_a_simulated_bracket_keeps_the_best_seeds_apart_and_gives_them_the_byes():
    """At 3 to 1 for each step of a seed; the third seed meets the second, and the first waits."""
    ratings = pl.DataFrame({"player": ANIMALS[:3], "rating": 400 * np.log(3) * np.arange(3)[::-1]})
    rated = placings.Elo(k=0, d=400).fit(
        placings.read(duels("Adders 1-0 Badgers")), initial=ratings
    )
    found = compare_formats("knockout", Field(rated, ANIMALS[:3]), runs=40_000).titles()["title"]
    assert found.to_list() == pytest.approx([3 / 4 * 3 / 4 + 0.9 / 4, 3 / 16, 0.1 / 4], abs=0.01)


def test_a_real_world_cup_with_its_penalties(real_log):
    rows = real_log("football").table()
    day = pl.col("time").dt.date().cast(pl.String)
    last_16 = "Netherlands,United States,Argentina,Australia,France,Poland,England,Senegal,Japan,"
    last_16 += "Croatia,Brazil,South Korea,Morocco,Spain,Portugal,Switzerland"
    in_cup = pl.col("player").is_in(last_16.split(",")).all().over("match")
    log = placings.read(rows.filter(in_cup, day >= "2022-12-03", day <= "2022-12-18"))
    table = placings.standings("knockout", log, system=EQUAL, runs=200)
    # The final was drawn, and the log does not have its penalties.
    assert set(table.filter(pl.col("title") > 0)["team"]) == {"Argentina", "France"}
    assert set(table.filter(stage="semi-finals")["team"]) == {"Croatia", "Morocco"}
