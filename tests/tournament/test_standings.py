"""Scoring, tie-breaks, endings and stages, on tournaments small enough to work out by hand."""

from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import placings
from placings import Format, PlacingsError
from tests.tournament import twin
from tests.tournament.made_up import SYSTEM, event, rows


def standings(format, log, **options):
    return placings.standings(format, log, **{"system": SYSTEM, "runs": 2000} | options)


def table(games, /, **rules):
    rules = {"points": [3, 1], "games": len(games)} | rules
    return standings(Format(**rules), event(*games)).select("rank", "team", "points").rows()


def titles(format, log, **options):
    return dict(standings(format, log, **options).select("team", "title").rows())


def test_points_by_place_and_for_kills():
    # a: 3 + 2×2, then 0. b: 1, then 3 + 2. c: 0 + 2×3, then 1 + 2.
    games = ["a:2 b c:3", "b:1 c:1 a"]
    assert table(games, kill_points=2) == [(1, "c", 9), (2, "a", 7), (3, "b", 6)]


def test_the_cap_is_on_the_points_for_kills_in_each_game():
    # a: 3 + 3, then 0. b: 1, then 3 + 2. c: 3, then 1 + 2.
    games = ["a:2 b c:3", "b:1 c:1 a"]
    assert table(games, kill_points=2, kill_cap=3) == [(1, "a", 6), (2, "b", 6), (3, "c", 6)]


def test_tenths_tie_exactly():
    games = ["a:1 b:3", "a:2 b"]
    assert table(games, points=[], kill_points=0.1, tie_breaks=[]) == [(1, "a", 0.3), (1, "b", 0.3)]


# Both have 9 points. a: places 1 4 4, with 5, 2 and 2 points. b: places 2 2 2, with 2, 3 and 4.
TIED = ["a:1 b x y", "x b:1 y a:2", "y b:2 x a:2"]


@pytest.mark.parametrize(
    ("tie_breaks", "first"),
    [
        (["wins"], "a"),
        (["kills"], "a"),
        (["mean_kills"], "a"),
        (["place_points"], "b"),
        (["best_game"], "a"),
        (["best_place"], "a"),
        (["mean_place"], "b"),
        (["last_place", "wins"], "b"),
    ],
)
def test_each_tie_break(tie_breaks, first):
    found = table(TIED, points=[4, 2], kill_points=1, tie_breaks=tie_breaks)
    assert found[:2] == [(1, first, 9), (2, "ab".replace(first, ""), 9)]


def test_a_later_tie_break_counts_only_when_the_earlier_are_level():
    assert [row[1] for row in table(["a b:1", "b a:2"])] == ["a", "b"]  # wins level; kills
    assert [row[1] for row in table(["a b:1", "b a:1"])] == ["b", "a"]  # then the last game
    assert [row[0] for row in table(["a b c", "b a c"], tie_breaks=["wins"])] == [1, 1, 3]


def test_mean_kills_counts_only_the_games_played(caplog):
    games = ["x a:2 b:3", "x a:2"]
    assert table(games, points=[1], tie_breaks=["kills"])[1][1] == "a"
    assert table(games, points=[1], tie_breaks=["mean_kills"])[1][1] == "b"
    assert "1 team missed a game" in caplog.text


def test_a_fixed_length_leaves_out_later_games_and_says_so(caplog):
    games = ["a b", "b a", "b a"]
    assert table(games, games=1) == [(1, "a", 3), (2, "b", 1)]
    assert "leaves out 2 later matches. Raise --games" in caplog.text
    assert standings(Format(points=[1], games=1), event(*games), games=3)["team"][0] == "b"


def test_match_point_needs_the_mark_before_the_game_and_beats_more_points(caplog):
    # The mark is 4. a passes it by winning game 2, which is not enough. c wins game 4 from 3, one
    # short. a wins game 5 from 4 exactly, with b far ahead. Game 6 does not count.
    games = ["b:9 a c", "a b c", "c b a", "c b a", "a b c", "b a c"]
    found = table(games, kill_points=1, match_point=4, games=None)
    assert found == [(1, "a", 7), (2, "b", 16), (3, "c", 6)]
    assert "leaves out 1 later match." in caplog.text
    assert "write min_games in the format" in caplog.text


# a converts in game 3. Were the match point still open, b would convert in game 5.
PLAYED_ON = ["a b c", "a b c", "a b c", "b c a", "b c a", "c b a"]


@pytest.mark.parametrize(
    ("rules", "options", "expected"),
    [
        ({}, {}, [("a", 9), ("b", 3), ("c", 0)]),
        ({"min_games": 2}, {}, [("a", 9), ("b", 3), ("c", 0)]),
        ({"min_games": 6}, {}, [("a", 9), ("b", 10), ("c", 5)]),
        ({}, {"games": 5}, [("a", 9), ("b", 9), ("c", 2)]),
        ({}, {"games": 9}, [("a", 9), ("b", 10), ("c", 5)]),
    ],
)
def test_the_others_may_play_on_after_the_match_point(rules, options, expected):
    format = Format(points=[3, 1], match_point=6, **rules)
    found = standings(format, event(*PLAYED_ON), **options)
    assert found.select("team", "points").rows() == expected
    assert "title" not in found


def test_games_that_are_played_on_change_no_title():
    format = Format(points=[3, 1], match_point=6, min_games=6)
    assert titles(format, event(*PLAYED_ON), after=4) == {"a": 1, "b": 0, "c": 0}
    played = placings.compare_formats(format.changed({"lobby": 3}), runs=300).table()
    assert played["games_min"][0] == 6


def test_when_nobody_converts_by_the_last_game_the_leader_wins():
    games = ["b:9 a c", "a b c", "c b a"]
    assert table(games, kill_points=1, match_point=4) == [(1, "b", 14), (2, "a", 4), (3, "c", 3)]


def test_a_mark_set_from_the_leader():
    # After 2 games a leads on 6, so the mark is 8. a wins game 3 from 6, which is short of it, and
    # b gets there in game 3 by kills, then wins game 4.
    games = ["a b", "a b", "a b:5", "b a:9", "a b"]
    rules = {"kill_points": 1, "match_point_after": 2, "games": 9}
    assert table(games, match_point_lead=2, **rules) == [(1, "b", 11), (2, "a", 19)]
    # With a mark of 9, b is one short in game 4, and a converts game 5.
    assert table(games, match_point_lead=3, **rules) == [(1, "a", 22), (2, "b", 12)]


def cup(**final):
    stages = [{"groups": 2, "advance": 2, "games": 2}, {"games": 1, **final}]
    return Format(lobby=4, points=[5, 3, 1], stages=stages)


# Group one ends a 10, b 4, c 3, d 1; group two ends e 8, f 6, g 4, h 0. Their games alternate.
CUP = ["a b d c", "e g f h", "a c b d", "f e g h", "b f e a"]


@pytest.mark.parametrize(
    ("carry", "final"),
    [
        (False, [("b", 5), ("f", 3), ("e", 1), ("a", 0)]),
        (True, [("a", 10), ("b", 9), ("f", 9), ("e", 9)]),  # one win each; then the last game
        (0.5, [("b", 7), ("f", 6), ("a", 5), ("e", 5)]),  # a has two wins to e's one
    ],
)
def test_groups_then_a_final(carry, final):
    found = standings(cup(carry=carry), event(*CUP))
    assert found.select("team", "points").rows() == [*final, ("g", 4), ("c", 3), ("d", 1), ("h", 0)]
    assert found["rank"].to_list() == list(range(1, 9))
    assert found["stage"].to_list() == [2] * 4 + [1] * 4


def test_a_game_across_groups_is_refused():
    with pytest.raises(PlacingsError, match="Match 'g3' does not fit stage 1"):
        standings(cup(), event(*CUP[:2], "a b e f"))


def test_the_log_has_the_last_word_on_who_plays_the_final(caplog):
    found = standings(cup(), event(*CUP[:4], "c f e a"))
    assert found["team"].to_list()[:5] == ["c", "f", "e", "a", "b"]
    assert "'c' did not qualify" in caplog.text


def test_only_those_still_in_can_take_the_title(caplog):
    chances = titles(cup(), event(*CUP), after=4)
    assert {team for team, chance in chances.items() if chance} == set("abef")
    chances = titles(cup(), event(*CUP), after=3)  # group two has a game left
    assert {team for team, chance in chances.items() if chance} == set("abefgh")
    assert sum(chances.values()) == pytest.approx(1)
    assert "title" not in standings(cup(), event(*CUP), after=1)
    assert "Some groups have not played" in caplog.text


def test_an_event_with_fewer_teams_than_the_final_takes():
    wide = Format(points=[1], games=2, stages=[{"advance": 10}, {}])
    assert sum(titles(wide, event("a b c")).values()) == pytest.approx(1)


def test_a_lead_that_cannot_be_caught_and_an_event_that_is_over():
    log = event("a b c", "a b c", "b a c")
    assert titles(Format(points=[1], games=3), log, after=2) == {"a": 1, "b": 0, "c": 0}
    assert "title" not in standings(Format(points=[1], games=3), log)


def test_chances_on_match_point_between_equal_teams():
    # Ratings that never move. First to 3 wins, a leads 2 to 1: b needs both of the next games.
    format, equal = Format(points=[1], match_point=2), placings.Elo(k=1e-9)
    found = standings(format, event("a b", "b a", "a b"), system=equal, runs=40_000)
    assert found["title"].to_list() == pytest.approx([0.75, 0.25], abs=0.01)
    assert found["title_se"][0] == pytest.approx((0.75 * 0.25 / 40_000) ** 0.5, rel=0.02)
    assert found["match_point"].to_list() == [True, False]


def test_chances_never_see_a_later_match():
    games = ["a:1 b c:2", "b a:3 c", "c:5 b a", "c:4 a b"]
    format = Format(points=[3, 1], kill_points=1, games=4)
    assert_frame_equal(
        standings(format, event(*games), after=2), standings(format, event(*games[:2]))
    )


@given(
    st.lists(
        st.tuples(st.permutations("abcd"), st.lists(st.integers(0, 3), min_size=4, max_size=4)),
        min_size=5,
        max_size=5,
    ),
    st.lists(st.sampled_from(list(twin.TIE_BREAKS)), max_size=3),
    st.sampled_from([{}, {"match_point": 5}, {"match_point_after": 2, "match_point_lead": 1}]),
    st.sampled_from([None, 1]),
)
def test_scoring_agrees_with_the_twin(games, tie_breaks, ending, cap):
    rules = {"tie_breaks": tie_breaks, "kill_cap": cap, **ending}
    format = Format(points=[2, 1], kill_points=0.5, games=5, **rules)
    results = [
        [(order.index(t) + 1, kills[order.index(t)]) for t in "abcd"] for order, kills in games
    ]
    twin.score(format, records := [twin.Record() for _ in range(4)], results)
    keys = [twin.standing(format, record) for record in records]
    expected = [
        (1 + sum(k > key for k in keys), t, key[1]) for t, key in zip("abcd", keys, strict=True)
    ]
    written = [" ".join(map("{}:{}".format, order, kills)) for order, kills in games]
    found = standings(format, event(*written)).select("rank", "team", "points").rows()
    assert sorted(found) == sorted(expected)


ONE_GAME = Format(points=[3, 1], games=1)


@pytest.mark.parametrize(
    ("column", "values", "last"),
    [
        ("event", ["spring", "summer"], "summer"),
        ("time", [date(2025, 1, 1), date(2025, 1, 8)], "2025-01-08"),
    ],
)
def test_the_last_event_or_day_is_taken_unless_one_is_named(caplog, column, values, last):
    parts = [
        rows(game, **{column: value}) for game, value in zip(["a b", "b a"], values, strict=True)
    ]
    log = placings.read(pl.concat([parts[0], parts[1].with_columns(match=pl.lit("g2"))]))
    assert standings(ONE_GAME, log)["team"][0] == "b"
    assert f"this is the last, {last!r}" in caplog.text
    assert standings(ONE_GAME, log, event=str(values[0]))["team"][0] == "a"
    with pytest.raises(PlacingsError, match="no event 'winter'"):
        standings(ONE_GAME, log, event="winter")


def duos(*games):
    """Games written as {"red": "a b", "blue": "c d"}, in finishing order."""
    return placings.read(
        pl.DataFrame(
            {"match": number, "team": team, "player": player, "rank": rank}
            for number, game in enumerate(games)
            for rank, (team, players) in enumerate(game.items(), 1)
            for player in players.split()
        )
    )


def test_a_team_keeps_its_points_through_a_substitution(caplog):
    log = duos({"red": "a b", "blue": "c d"}, {"red": "x y", "blue": "c d"})
    found = standings("algs", log, games=2)
    assert found.select("team", "points").rows() == [("red", 24), ("blue", 18)]
    assert "no kills" in caplog.text


def test_teams_are_known_by_their_players_where_labels_do_not_last(caplog):
    log = duos({"1": "a b", "2": "c d"}, {"1": "c d", "2": "a b"}, {"1": "c x", "2": "a b"})
    found = standings(ONE_GAME, log, games=3)
    assert found.select("team", "points").rows() == [("c,d", 7), ("a,b", 5)]
    assert "known by their players" in caplog.text


def test_a_label_that_strangers_take_over_is_not_one_team():
    log = duos({"1": "a b", "2": "c d"}, {"1": "e f", "2": "g h"})
    assert standings(ONE_GAME, log, games=2)["points"].to_list() == [3, 3, 1, 1]


def test_an_event_may_take_several_days():
    days = pl.Series([date(2025, 1, day) for day in (1, 1, 2, 2, 3, 3)])
    log = placings.read(rows("a b", "a b", "b a").with_columns(time=days))
    assert standings(ONE_GAME, log, games=3)["points"].to_list() == [7, 5]


def test_places_count_as_written_with_their_ties_and_gaps(caplog):
    log = placings.read(rows("a b c d").with_columns(rank=pl.Series([1, 3, 3, 5000])))
    assert standings("algs", log, games=1)["points"].to_list() == [12, 7, 7, 0]
    assert "share a place" in caplog.text


def test_a_real_event(real_log, shared):
    raw = pl.read_csv(shared("data/logs/apex_scrims.csv.gz")).filter(event="e300")
    by_place = dict(enumerate([12, 9, 7, 5, 4, 3, 3, 2, 2, 2, 1, 1, 1, 1, 1], 1))
    points = pl.col("rank").first().replace_strict(by_place, default=0) + pl.col("kills").sum()
    expected = raw.group_by("match", "team").agg(p=points).group_by("team").agg(pl.sum("p"))
    found = standings("algs", real_log("apex_scrims"), event="e300")
    assert dict(found.select("team", "points").rows()) == dict(expected.rows())
    assert found["points"].is_sorted(descending=True)
