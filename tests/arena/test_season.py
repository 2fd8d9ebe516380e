import polars as pl
import pytest

import placings
from placings import Arena


def test_a_season_is_a_tidy_log_in_which_each_player_keeps_one_skill():
    season = Arena(players=12, squad=3).season(200, seed=1, pool=30, newcomers=0.1)
    assert season.columns == ["match", "time", "team", "player", "rank", "kills", "skill"]
    assert not season.select("match", "player").is_duplicated().any()
    assert season.select("player", "skill").n_unique() == season["player"].n_unique()
    assert season["player"].n_unique() == pytest.approx(30 + 0.1 * 12 * 200, rel=0.2)
    log = placings.read(season)
    assert (len(log), log.largest) == (200, (4, 12))


def test_a_closed_pool_shares_the_seats_evenly():
    seats = Arena(players=10).season(2000, pool=40, newcomers=0)["player"].value_counts()
    assert seats["count"].to_list() == pytest.approx([500] * 40, abs=80)


def test_given_skills_are_the_pool_and_decide_the_places():
    season = Arena(skills=[0, 0.5]).season(50, newcomers=0)
    assert season.select("player", "skill", "rank").unique().sort("player").rows() == [
        ("p1", 0, 2),
        ("p2", 0.5, 1),
    ]


def test_mean_place_follows_true_skill():
    players = Arena(players=20).season(3000, newcomers=0).group_by("player").mean()
    assert players.select(pl.corr("skill", "rank", method="spearman")).item() < -0.9
