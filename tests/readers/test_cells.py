from datetime import UTC, datetime

import pytest

from tests.readers.samples import results, said


def race(*ranks, header="rank"):
    return f"match;player;{header}\n" + "".join(f"1;p{i};{r}\n" for i, r in enumerate(ranks))


def dated(*dates):
    rows = (f"m{i};{date};a;1\nm{i};{date};b;2\n" for i, date in enumerate(dates))
    return "match;date;player;rank\n" + "".join(rows)


def days(log):
    return log.matches["time"].dt.strftime("%F").to_list()


@pytest.mark.parametrize(
    "third",
    ["3rd", "#3", "T3", "t-3", "=3", "3=", "3.0", "3,0", "3.", "P3", "３", "3e0", "3rd place"],
)
def test_ranks_as_people_write_them(read, third):
    assert read(race("1st", third)).teams["rank"].to_list() == [1, 3]


def test_the_unfinished_tie_for_last_and_the_absent_are_left_out(read):
    log = read(race(1, "DNF", 5, "dsq", "DNS"))
    assert results(log) == [[(1, ["p0"]), (5, ["p2"]), (6, ["p1"]), (6, ["p3"])]]
    assert said(log, "1 row marked DNS", "row 6") and said(log, "tied for last", "2 rows")


@pytest.mark.parametrize("rank", ["abc", "", "nan", "inf", "-1", "0", "1-2", "#REF!", "about 2"])
def test_a_rank_that_is_no_place_is_refused(refusal, rank):
    assert "results.csv, row 3: " in refusal(race(1, rank) + "2;a;1\n2;b;2\n")


def test_ranks_that_all_count_from_zero(read):
    log = read(race(0, 1, 1))
    assert log.teams["rank"].to_list() == [1, 2, 2] and said(log, "rank 0")


def test_score_gives_the_order_without_a_rank(read):
    log = read(race(9, 10, "DNF", 9, "-2,5", header="Points"))
    assert log.teams["rank"].to_list() == [2, 1, 5, 2, 4]
    assert log.rows["score"].to_list() == [9, 10, None, 9, -2.5]


def test_a_team_score_counts_once_and_players_scores_add_up(read):
    text = "match,team,player,score\n1,x,a,5\n1,x,b,{}\n1,y,c,7\n"
    assert results(read(text.format(5)))[0][0] == (1, ["c"])
    log = read(text.format(4))
    assert results(log)[0][0] == (1, ["a", "b"]) and said(log, "sums")


def test_a_number_that_reads_two_ways_needs_the_option(read, refusal):
    log = read(race("1.250", 900, header="score"))
    assert log.rows["score"].to_list() == [1250, 900] and said(log, "thousands", "--decimal point")
    text = race("1.250", 9, header="score")
    assert "--decimal" in refusal(text)
    assert read(text, decimal="comma").rows["score"].to_list() == [1250, 9]
    assert read(text, decimal="point").rows["score"].to_list() == [1.25, 9]


def test_an_optional_number_may_be_missing_but_not_wrong(read, refusal):
    text = "match,player,rank,kills\n1,a,1,2\n1,b,2,{}\n"
    assert read(text.format("n/a")).rows["kills"].to_list() == [2, None]
    assert read(text.format("DNF")).rows["kills"].to_list() == [2, None]
    assert "row 3: the kills 'lots' is not a number" in refusal(text.format("lots"))


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("2024-01-31T18:30:00Z", (2024, 1, 31, 18, 30)),
        ("2024-01-31 18:30", (2024, 1, 31, 18, 30)),
        ("2024-02-01T00:00:00+05:30", (2024, 1, 31, 18, 30)),
        ("2024-01-31T13:30:00.25-0500", (2024, 1, 31, 18, 30, 0, 250_000)),
        ("2024-01-31 18:30:00 UTC", (2024, 1, 31, 18, 30)),
        ("31/01/2024 18:30", (2024, 1, 31, 18, 30)),
        ("1/31/2024 6:30 PM", (2024, 1, 31, 18, 30)),
        ("1/31/2024 12:05:00 am", (2024, 1, 31, 0, 5)),
        ("31.1.24", (2024, 1, 31)),
        ("03.04.2025", (2025, 4, 3)),
        ("2024/1/31", (2024, 1, 31)),
        ("2024年1月31日", (2024, 1, 31)),
        ("3 April 2025", (2025, 4, 3)),
        ("03-Apr-25", (2025, 4, 3)),
        ("Thursday, April 3rd, 2025", (2025, 4, 3)),
        ("3. März 2025", (2025, 3, 3)),
        ("Wed, 31 Jan 2024 18:30:00 GMT", (2024, 1, 31, 18, 30)),
        ("Wed Jan 31 18:30:00 2024", (2024, 1, 31, 18, 30)),
        ("20240131", (2024, 1, 31)),
        ("20240131T183000Z", (2024, 1, 31, 18, 30)),
        ("202401311830", (2024, 1, 31, 18, 30)),
        ("1706725800", (2024, 1, 31, 18, 30)),
        ("1706725800000", (2024, 1, 31, 18, 30)),
        ("1706725800000000000", (2024, 1, 31, 18, 30)),
        ("1701010000", (2023, 11, 26, 14, 46, 40)),
        ("-619747200", (1950, 5, 13)),
        ("45322", (2024, 1, 31)),
        ("45322,75", (2024, 1, 31, 18)),
        ("18396", (1950, 5, 13)),
        ("1872-11-30", (1872, 11, 30)),
        ("18721130", (1872, 11, 30)),
        ("30/11/1872", (1872, 11, 30)),
        ("1998", (1998, 1, 1)),
    ],
)
def test_dates_as_they_are_written(read, written, moment):
    assert read(dated(written)).matches["time"][0] == datetime(*moment, tzinfo=UTC)


@pytest.mark.parametrize("date", ["2024-02-30", "2024-01-31 25:00", "soon", "", "13/13/2024", "7"])
def test_a_wrong_date_is_refused(refusal, date):
    assert "results.csv, row 4: " in refusal(dated("2024-01-01", date, "2024-01-02"))


def test_day_or_month_first_is_never_guessed(read, refusal):
    text = dated("03/04/2025", "05/04/2025")
    assert "'03/04/2025'" in refusal(text) and "--dates day-first" in refusal(text)
    assert days(read(text, dates="day-first")) == ["2025-04-03", "2025-04-05"]
    assert days(read(text, dates="month-first")) == ["2025-03-04", "2025-05-04"]
    assert days(read(dated("03/04/2025", "04/13/2025"))) == ["2025-03-04", "2025-04-13"]
    assert "row 4" in refusal(dated("13/04/2025", "04/13/2025"))


def test_a_time_of_day_joins_the_date_but_a_finishing_time_does_not(read):
    text = "race,date,time,runner,place\n1,2024-01-31,{},a,1\n1,2024-01-31,{},b,2\n"
    assert read(text.format("18:30", "18:30")).matches["time"][0].hour == 18
    assert read(text.format("2:10:05", "2:11:40")).matches["time"][0].hour == 0
    assert not read("race,time,runner,place\n1,59.3,a,1\n1,61.0,b,2\n").timed
