"""Every route knows a match again by one rule, and spells names by one."""

from unicodedata import normalize

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import placings
from placings import PlacingsError
from placings.league.running import RunningLeague
from placings.log.names import are_tidy, tidy, tidy_column

NOON = "2025-03-01T12:00Z"
FIRST = {"teams": [["ana", "bo"], ["cy"], ["di"]], "ranks": [1, 2, 3]}


def as_log(teams, ranks, match="m1", time=NOON):
    return placings.read(
        pl.DataFrame(
            {"match": match, "time": time, "team": min(team), "player": name, "rank": rank}
            for team, rank in zip(teams, ranks, strict=True)
            for name in team
        )
    )


def as_posted(teams, ranks, match="m1"):
    ranked = [{"rank": rank, "players": team} for team, rank in zip(teams, ranks, strict=True)]
    return {"match": match, "time": NOON, "teams": ranked}


# Each route rates FIRST and then a second match, and returns its ratings.


def by_update(second, folder):
    return placings.Elo().fit(as_log(**FIRST)).update(as_log(**second))


def by_live(second, folder):
    live = placings.Elo().live()
    for match in FIRST, second:
        live.add(**{"match": "m1", "time": NOON} | match)
    return live.ratings()


def by_sheet(second, folder):
    league = placings.League.init(folder / "a.league", "elo")
    for match in FIRST, second:
        league.add(as_log(**match))
    return league.ratings()


def by_post(second, folder):
    with RunningLeague(placings.League.init(folder / "a.league", "elo").path) as running:
        for match in FIRST, second:
            if reason := running.post([as_posted(**match)])[0].reason:
                raise PlacingsError(reason)
        return running.ratings()


every_route = pytest.mark.parametrize("route", [by_update, by_live, by_sheet, by_post])


@every_route
@pytest.mark.parametrize(
    ("second", "matches"),
    [
        (FIRST, 1),
        ({"teams": [["di"], ["bo", "ana"], ["cy"]], "ranks": [3, 1, 2]}, 1),
        (FIRST | {"teams": [[" ana", "bo\u200f"], ["cy"], ["di"]], "match": "m1 "}, 1),
        (FIRST | {"match": "m2"}, 2),
    ],
)
def test_the_same_match_counts_once_and_a_rematch_counts(route, second, matches, tmp_path):
    assert route(second, tmp_path).table()["matches"].to_list() == [matches] * 4


@every_route
@pytest.mark.parametrize(
    "other",
    [{"ranks": [2, 1, 3]}, {"ranks": [1, 1, 3]}, {"teams": [["ana", "ed"], ["cy"], ["di"]]}],
)
def test_another_result_under_a_known_id_is_refused(route, other, tmp_path):
    with pytest.raises(PlacingsError, match=r"m1.* other .*another id"):
        route(FIRST | other, tmp_path)


def test_sheets_may_start_at_game_1_each_day_or_with_no_dates(caplog):
    other = FIRST | {"ranks": [3, 2, 1]}
    ratings = placings.Elo().fit(as_log(**FIRST)).update(as_log(**other, time="2025-03-02"))
    assert len(ratings.log) == 2
    undated = [placings.read(as_log(**match).table().drop("time")) for match in (FIRST, other)]
    assert len(placings.Elo().fit(undated[0]).update(undated[1]).log) == 2
    assert "other results under the ids 'm1'" in caplog.text


@pytest.mark.parametrize("typed", ["Ana\xa0L", "Ana  L", "Ana L\u200f", "\ufeff Ana L"])
def test_a_player_is_found_however_the_name_was_typed(typed, caplog):
    ratings = placings.Royale().fit(as_log([[typed], ["bo"]], [1, 2]))
    caplog.clear()
    for asked in ratings, ratings.live():
        assert asked.predict([typed, "bo"]).equals(ratings.predict(["Ana L", "bo"]))
        assert asked.balance([typed, "bo"])["players"].to_list() == ["Ana L", "bo"]
    assert "newcomer" not in caplog.text
    assert ratings.explain(typed).height == ratings.versus(typed, "bo")["ahead"].item() == 1
    assert list(ratings.live().add([typed, "bo"], [1, 2])) == ["Ana L", "bo"]


@given(st.lists(st.text("a é\u0301\xa0\t\u200f\u3000李", max_size=5), min_size=1, max_size=4))
def test_one_name_is_spelled_as_a_column_is(names):
    def slow_twin(name):
        name = name.strip(" \xa0\t\u200f\u3000").replace("\xa0", " ")
        return normalize("NFC", " ".join(filter(None, name.split(" "))))

    expected = list(map(slow_twin, names))
    assert list(map(tidy, names)) == expected
    assert tidy_column(pl.Series(names)).fill_null("").to_list() == expected
    assert not are_tidy(names) or (names == expected and all(names))
