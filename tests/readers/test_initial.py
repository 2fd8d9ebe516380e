import polars as pl
import pytest

from placings import PlacingsError
from placings.readers.initial import read_initial


@pytest.mark.parametrize(
    "content",
    [
        "rank,player,rating,deviation\n1,007,1500.125,30\n2,'=bo,-3,\n,cy,,\n",
        "List\n\nName;Elo;RD\n007;1500,125;30\n=bo;-3;\ncy;;\n".encode("utf-16"),
        '[{"player":"007","rating":1500.125,"deviation":30},{"player":"=bo","rating":-3},'
        '{"player":"cy","rating":null}]',
    ],
)
def test_tables_as_saved(save, caplog, content):
    assert read_initial(save(content)).rows() == [("007", 1500.125, 30), ("=bo", -3, None)]
    assert "Left out 1 player with no rating" in caplog.text


def test_a_frame_with_no_deviations():
    assert read_initial(pl.DataFrame({"player": [7], "rating": [1]})).rows() == [("7", 1, None)]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("player,rating\na,1\nb,high\n", "row 3: the rating 'high' is not a number"),
        ("player,rating\na,1\na,2\n", "row 3: 'a' is listed twice"),
        ("player,rating\na,1\n,2\n", "row 3: '2' has no player"),
        ("player,rating,deviation\na,1,-1\n", "row 2: the deviation '-1' is below 0"),
        ("player,level\na,1\n", "has no rating column"),
        ("player,rating\n", "holds no ratings"),
    ],
)
def test_bad_tables(save, content, words):
    with pytest.raises(PlacingsError, match=r"results\.csv") as caught:
        read_initial(save(content))
    assert words in str(caught.value)


def test_a_row_of_totals_is_no_player(cases, caplog, save):
    assert read_initial(cases / "faults/initial_total.csv")["player"].to_list() == ["ana", "bo"]
    assert "Left out 1 row of totals" in caplog.text
    assert read_initial(save("player,rating\nSum,1500\nbo,1400\n")).height == 2


def test_a_volatility_is_passed_on(save):
    ratings = read_initial(save("player,rating,RD,Volatility\na,1500,30,0.05\nb,1400,,\n"))
    assert ratings.rows() == [("a", 1500, 30, 0.05), ("b", 1400, None, None)]


def test_mu_goes_with_sigma_beside_a_rating_that_was_shown(save):
    ratings = read_initial(save("player,rating,mu,sigma,games\na,1900,31,2,40\n"))
    assert ratings.to_dicts() == [{"player": "a", "mu": 31, "sigma": 2, "matches": 40}]


@pytest.mark.parametrize(
    "date", ["1970-01-31", "31.01.1970", "31 Jan 1970", "1970-01-31T20:00:00Z"]
)
def test_the_last_day_played_is_read_as_other_dates_are(save, date):
    ratings = read_initial(save(f"player,rating,last_played\na,1900,{date}\nb,1800,\n"))
    assert ratings["last_played"].to_list() == [30.5, None]


def test_a_last_day_that_is_no_date_gets_a_note(save, caplog):
    ratings = read_initial(save("player,rating,last_played\na,1900,long ago\n"))
    assert ratings["last_played"].to_list() == [None]
    assert "Write the dates like 2025-01-31" in caplog.text
