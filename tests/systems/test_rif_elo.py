from dataclasses import replace

import polars as pl
import pytest

import placings
from placings import RifElo
from placings.engine.stored import restore
from placings.systems.registry import system_for
from tests.logs import by_player, log_of, rows_of

INITIAL = pl.DataFrame({"player": ["ana", "bo"], "rating": [2000, 1800]})


def events(*listed):
    """A log from lists of games, each list an event."""
    names = {
        f"m{n}": f"e{e}" for n, e in enumerate(e for e, games in enumerate(listed) for _ in games)
    }
    rows = rows_of(*[game for games in listed for game in games])
    return placings.read(rows.with_columns(event=pl.col("match").replace(names)))


def beats(winner, loser):
    return {winner: 1, loser: 2}


def test_an_event_is_rated_from_the_ratings_at_its_start():
    twice = [beats("bo", "ana")] * 2
    gain = 32 * (1 - 1 / (1 + 10 ** (200 / 400)))
    together = RifElo().fit(events(twice), initial=INITIAL)
    assert by_player(together) == pytest.approx({"ana": 2000 - 2 * gain, "bo": 1800 + 2 * gain})
    second = 32 * (1 - 1 / (1 + 10 ** ((200 - 2 * gain) / 400)))
    for apart in events(twice[:1], twice[1:]), log_of(*twice):  # with no events, by the day
        ratings = RifElo().fit(apart, initial=INITIAL)
        assert by_player(ratings)["bo"] == pytest.approx(1800 + gain + second)


def test_with_no_founding_only_the_first_event_is_established():
    log = events([beats("ana", "bo"), {"cy": 1, "di": 1}], [beats("ed", "ana")])
    expected = {"ana": 1916, "bo": 1884, "cy": 1900, "di": 1900, "ed": None}
    assert by_player(RifElo(founding=0).fit(log)) == expected
    assert by_player(RifElo().fit(log, initial=INITIAL))["cy"] is None


def draws(players, games):
    """Events of one drawn game each, which go round so many players in pairs."""
    return [[{f"p{2 * n % players}": 1, f"p{(2 * n + 1) % players}": 1}] for n in range(games)]


@pytest.mark.parametrize(("players", "games_due"), [(2, 100), (20, 100), (60, 300)])
def test_all_are_founders_until_they_average_ten_games_and_have_played_100(players, games_due):
    for games, expected in (games_due - 1, 1916), (games_due, None):
        log = events(*draws(players, games), [beats("new", "p0")])
        assert by_player(RifElo().fit(log))["new"] == expected


def test_the_event_in_which_the_founding_ends_admits_founders_to_its_end():
    last = [{"p0": 1, "p1": 1}] * 30 + [beats("late", "p0")]
    ratings = by_player(RifElo().fit(events(*draws(2, 99), last, [beats("new", "p0")])))
    assert ratings == {"p0": 1884, "p1": 1900, "late": 1916, "new": None}


def test_a_stored_system_without_founding_keeps_its_first_event():
    settings = {"k": 32.0, "start": 1900.0, "sharpness": 1.0}
    assert restore({"name": "rif-elo", "settings": settings, "given": []}) == RifElo(founding=0)
    log = log_of(beats("ana", "bo"))
    for text, founding in ("rif-elo:k=32.0", 0), ("rif-elo:k=32.0,founding=10.0", 10):
        assert system_for(replace(log, system=text)) == RifElo(founding=founding)


@pytest.mark.parametrize(
    ("wins", "draws", "losses", "expected"),
    [
        (9, 0, 0, None),
        (2, 1, 9, None),
        (2, 2, 6, 2000 - 160),
        (9, 1, 2, 2000 + 400 * 7 / 12),  # games past the tenth count, as the event is one step
    ],
)
def test_ten_games_and_three_points_establish_a_player(wins, draws, losses, expected):
    games = [beats("new", "ana")] * wins + [{"new": 1, "ana": 1}] * draws
    games += [beats("ana", "new")] * losses + [beats("new", "stranger")] * 5
    ratings = by_player(RifElo().fit(events(games), initial=INITIAL))
    assert ratings == pytest.approx({"ana": 2000, "bo": 1800, "new": expected, "stranger": None})


def test_a_newly_established_player_counts_from_the_next_event():
    trial = [[beats("new", "bo")] * 5, [beats("ana", "new")] * 5]
    assert by_player(RifElo().fit(events(*trial), initial=INITIAL))["new"] == 1900
    later = by_player(RifElo().fit(events(*trial, [beats("new", "ana")]), initial=INITIAL))
    gain = 32 * (1 - 1 / (1 + 10 ** (100 / 400)))
    assert (later["new"], later["ana"]) == pytest.approx((1900 + gain, 2000 - gain))


def test_a_game_with_a_provisional_player_is_a_toss_up():
    ratings = RifElo().fit(log_of(beats("new", "bo")), initial=INITIAL)
    assert ratings.predict(["ana", "new"])["win"].to_list() == pytest.approx([0.5, 0.5])
    assert ratings.predict(["ana", "bo"])["win"][0] == pytest.approx(1 / (1 + 10**-0.5), abs=1e-6)


def test_a_list_of_mostly_provisional_players_gets_a_note(caplog):
    RifElo(founding=0).fit(log_of(beats("a", "b"), beats("c", "d")))
    assert "no rating" not in caplog.text
    RifElo(founding=0).fit(log_of(beats("a", "b"), beats("c", "d"), beats("e", "a")))
    assert "no rating for 3 of 5 players" in caplog.text


def test_a_bare_compare_leaves_out_the_systems_for_duels_on_lobbies():
    def compared(match):
        return set(placings.compare(log_of(match, match)).table()["system"])

    assert compared({"a": 1, "b": 2}) - compared({"a": 1, "b": 2, "c": 3}) == {"rif-elo", "glicko2"}
