from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

import placings
from placings.log.league.rules import Reset, Tiers
from tests.logs import START, by_player, log_of, season

TIERS = Tiers(("Bronze", "Silver", "Gold"), (1450, 1550), placement=3)
DUELS = placings.read(season(120, teams=2, size=1, pool=6))
SQUADS = placings.read(season(120, stats=True))
ROYALE = placings.tune(SQUADS.between(0, 10), "royale")


def tier_of(shown, matches):
    reached = sum(shown >= threshold for threshold in TIERS.thresholds)
    return TIERS.names[reached] if matches >= TIERS.placement else None


def reset_on(day, log, pull=0.3):
    return replace(log, resets=(*log.resets, Reset(f"S{day}", START + timedelta(day), pull)))


@pytest.mark.parametrize(
    "system",
    [placings.Elo(), placings.Glicko(), placings.Glicko2(), placings.TrueSkill(), ROYALE],
    ids=lambda system: system.key,
)
def test_a_reset_pulls_ratings_to_their_mean_and_widens_deviations(system):
    old, new = (system.fit(log).table().sort("player") for log in (DUELS, reset_on(99, DUELS)))
    mean = old["rating"].mean()
    assert new["rating"].to_list() == pytest.approx(list(mean + 0.7 * (old["rating"] - mean)))
    assert new["matches", "last_played"].equals(old["matches", "last_played"])
    if system.key != "elo":
        widened = 0.49 * old["deviation"] ** 2 + 0.51 * system.newcomer()[1] ** 2
        assert new["deviation"].to_list() == pytest.approx(list(widened.sqrt()))


def test_play_goes_on_from_the_pulled_ratings():
    pulled = placings.Elo().fit(reset_on(20, DUELS), as_of=START + timedelta(20)).table()
    later = DUELS.between(int(np.searchsorted(DUELS.day, DUELS.day[0] + 20)), len(DUELS))
    expected = by_player(placings.Elo().fit(later, initial=pulled.select("player", "rating")))
    assert by_player(placings.Elo().fit(reset_on(20, DUELS))) == pytest.approx(expected)


@pytest.mark.parametrize("system", [placings.Glicko2(period=90), placings.RifElo()], ids=str)
def test_a_reset_inside_a_rating_period_is_not_undone_by_the_next_game(system):
    log = placings.read(season(120, teams=2, size=1, pool=6).with_columns(event=pl.lit("one")))
    flattened = system.fit(reset_on(44.5, log, 1)).table()["rating"]  # one game follows
    opening = pl.DataFrame({"player": log.players["player"], "rating": flattened.median()})
    expected = system.fit(log.between(119, 120), initial=opening).table()["rating"]
    assert flattened.to_list() == pytest.approx(expected.to_list(), abs=0.1)


@pytest.mark.parametrize("cut", [10, 53, 54, 55, 119])
def test_a_reset_happens_once_wherever_the_log_is_cut(cut):
    log = reset_on(60, reset_on(20, SQUADS))
    stepwise = ROYALE.fit(log.between(0, cut)).update(log.between(cut, len(log)))
    assert by_player(stepwise) == pytest.approx(by_player(ROYALE.fit(log)))


def test_a_reset_keeps_the_history_before_it_and_shows_in_it(caplog):
    plain, ratings = ROYALE.fit(SQUADS).history(), ROYALE.fit(reset_on(60, SQUADS))
    history = ratings.history()
    assert history.filter(pl.col("time") < START + timedelta(60)).equals(plain)
    last = dict(history.group_by("player").last()["player", "rating"].rows())
    assert last == pytest.approx(by_player(ratings))
    ratings.explain("p003")
    assert "soft reset for S60 took p003" in caplog.text


def test_a_whole_history_system_says_that_it_has_no_resets(caplog):
    assert by_player(placings.WHR().fit(reset_on(20, DUELS))) == by_player(
        placings.WHR().fit(DUELS)
    )
    assert "no soft resets" in caplog.text


def test_shown_by_hand():
    """Elo's k is 10. Both start a tenth below 1500, at 1350, and close a fifth of the gap."""
    log = replace(log_of({"ana": 1, "bo": 2}), tiers=replace(TIERS, placement=1))
    table = placings.Elo(k=10).fit(log).table()
    assert table["player", "shown", "tier"].rows() == [
        ("ana", pytest.approx(1355 + 150 / 5), "Bronze"),
        ("bo", 1350, "Bronze"),
    ]


def test_shown_never_falls_after_a_first_place_nor_rises_after_a_last():
    log, last, overruled = replace(SQUADS, tiers=TIERS), {}, 0
    for stop in range(1, len(log) + 1):
        table = ROYALE.fit(log.between(0, stop)).table()
        match, shown = log.between(stop - 1, stop).table(), dict(table["player", "shown"].rows())
        best, worst = match["rank"].min(), match["rank"].max()
        for player, rank in match["player", "rank"].rows():
            if player in last and best < worst:
                assert rank > best or shown[player] >= last[player]
                assert rank < worst or shown[player] <= last[player]
                overruled += shown[player] == last[player]
        last = shown
        assert table["tier"].to_list() == [
            tier_of(*row) for row in table["shown", "matches"].rows()
        ]
        if stop == 1:
            assert (table["shown"] < table["rating"] - 100).all()
    assert overruled > 0
    assert (table["shown"] - table["rating"]).abs().max() < 15


def test_a_reset_moves_shown_ratings_too_and_all_is_saved(tmp_path):
    log = replace(SQUADS, tiers=TIERS)
    plain, ratings = ROYALE.fit(log).table().sort("player"), ROYALE.fit(reset_on(60, log))
    table = ratings.table().sort("player")
    assert list(table["shown"] - table["rating"]) == pytest.approx(
        list(plain["shown"] - plain["rating"])
    )
    ratings.save(tmp_path / "r")
    assert placings.load(tmp_path / "r").table().equals(ratings.table())


def test_another_system_than_the_leagues_has_no_tiers():
    log = replace(DUELS, tiers=TIERS, system="elo:k=10")
    assert "tier" in placings.Elo().fit(log).table()
    assert "tier" not in placings.TrueSkill().fit(log).table()


@pytest.mark.parametrize(
    ("names", "thresholds"),
    [("a", ()), ("aa", (1,)), ("a ", (1,)), ("ab", ()), ("abc", (2, 1)), ("ab", (np.nan,))],
)
def test_tiers_that_cannot_be(names, thresholds):
    with pytest.raises(placings.PlacingsError, match="Bronze Silver=1400"):
        Tiers(tuple(names), thresholds)
