"""A far date, a label in another case or a name in two pieces does not get into a league."""

from datetime import UTC, datetime

import polars as pl
import pytest

import placings
from placings.league.running import RunningLeague
from tests.league.sheets import duels, unchanged

DAY = "2025-01-06"


def post(league, *times):
    teams = [{"rank": 1, "players": ["ana"]}, {"rank": 2, "players": ["bo"]}]
    with RunningLeague(league.path) as running:
        return running.post([{"match": str(time), "time": time, "teams": teams} for time in times])


@pytest.mark.parametrize("date", ["2202-01-13", "1970-01-01", "2015-01-13"])
def test_a_far_date_is_refused_unless_it_is_allowed(league, date):
    league.add(duels(("1", DAY, "ana", "bo")))
    many = duels(*((str(number), date, "ana", "bo") for number in range(5)))
    with unchanged(league, f"(?s){date} is far from the league's matches, of {DAY}.*far-dates"):
        league.add(many)
    with unchanged(league, "is far from"):
        league.add(many.drop("time"), date=date)
    league.add(many, allow="far-dates")
    assert len(placings.read(league.path)) == 6


def test_a_correction_cannot_bring_a_far_date(league):
    league.add(duels(("1", DAY, "ana", "bo")), event="cup")
    with unchanged(league, "2052-01-06 is far"):
        league.add(duels(("1", "2052-01-06", "ana", "bo")), event="cup", replace=True)


def test_pauses_are_judged_by_those_that_the_league_has_had(league):
    league.add(duels(*((str(year), f"{year}-06-01", "ana", "bo") for year in (1930, 1934, 1938))))
    league.add(duels(("1950", "1950-06-01", "ana", "bo")))
    with unchanged(league, "1594-06-01 is far"):
        league.add(duels(("1954", "1594-06-01", "ana", "bo")))


def test_a_sheet_may_bridge_a_pause(league):
    league.add(duels(("now", DAY, "ana", "bo")))
    league.add(duels(*((str(year), f"{year}-06-01", "ana", "bo") for year in range(2010, 2025))))
    assert len(placings.read(league.path)) == 16


@pytest.mark.parametrize("others", [[], [("0", DAY, "cy", "di")]])
def test_a_league_that_holds_a_far_date_goes_on_and_can_be_corrected(league, others):
    slip = duels(*others, ("1", "2202-01-06", "ana", "bo"))
    league.add(placings.read(slip, allow="far-dates"), event="cup")
    league.add(duels(("1", "2202-01-06", "bo", "ana")), event="cup", replace=True)
    league.add(duels(("2", DAY, "ana", "bo")), event="cup")
    assert post(league, "2025-01-07")[0].status == "stored"
    with unchanged(league, "is far"):
        league.add(duels(("3", "2202-01-07", "ana", "bo")))
    league.add(duels(("1", DAY, "bo", "ana")), event="cup", replace=True)
    assert placings.read(league.path).dates().dt.year().unique().to_list() == [2025]


def test_a_far_post_is_refused_and_the_others_are_stored(league):
    first, slip, late = post(league, DAY, "1970-01-01", "2023-01-01")
    assert (first.status, slip.status, late.status) == ("stored", "refused", "stored")
    assert "1970-01-01 is far" in slip.reason and "--allow far-dates" in slip.reason
    assert post(league, "1970-01-01")[0].status == "refused"


@pytest.mark.parametrize("today", [None, datetime.now(UTC).isoformat()], ids=["arrival", "given"])
def test_a_served_league_resumes_after_many_years(league, today):
    league.add(duels(("1", "1990-01-01", "ana", "bo")))
    assert post(league, "2005-01-01")[0].status == "refused"
    league.add(duels(("2", "2005-01-01", "ana", "bo")), allow="far-dates")
    assert [each.status for each in post(league, "2005-01-02", today)] == ["stored"] * 2


@pytest.mark.parametrize("label", ["season", "division", "event"])
def test_a_match_is_known_under_a_label_in_another_case(league, label, caplog):
    league.add(duels(("1", DAY, "ana", "bo"), **{label: ["Fast"] * 2}))
    with unchanged(league):
        league.add(duels(("1", DAY, "ana", "bo"), **{label: ["FAST"] * 2}))
    assert f"The {label} 'FAST' was taken for the league's 'Fast'" in caplog.text


def test_a_new_match_joins_the_division_that_the_league_has(league):
    league.add(duels(("1", DAY, "ana", "bo"), division=["Fast"] * 2))
    league.add(duels(("2", DAY, "ana", "bo"), division=["FAST"] * 2))
    assert league.export()["division"].unique().to_list() == ["Fast"]


def test_labels_that_a_sheet_tells_apart_stay_apart(league):
    games = ("1", DAY, "ana", "bo"), ("1", DAY, "cy", "di")
    sheet = duels(*games, event=["aB3", "aB3", "Ab3", "Ab3"])
    league.add(sheet[:2])
    league.add(sheet)
    with unchanged(league):
        league.add(sheet[:2])
        league.add(sheet[2:])
    assert league.export()["event"].to_list() == sheet["event"].to_list()


def test_a_short_sheet_does_not_split_a_name_that_the_league_has(league):
    name = "Owls & Elks"
    league.add(pl.DataFrame({"winner": [name, "Foxes"], "loser": ["Crabs", "Newts"]}))
    short = pl.DataFrame({"winner": ["Foxes"], "loser": [name]})
    with unchanged(league, "(?s)'Owls & Elks' as one player.*columns={'players'"):
        league.add(short)
    league.add(placings.read(short, columns={"players": None}))
    assert league.ratings().table().filter(player=name)["matches"].item() == 2


@pytest.mark.parametrize("ids", [{}, {"match": ["1", "2", "3"]}])
@pytest.mark.parametrize("given", ["2025-01-01", DAY, "2025-06-30"])
def test_a_sheet_that_has_gained_dates_does_not_count_twice(league, ids, given):
    undated = pl.DataFrame(ids | {"winner": [*"aca"], "loser": [*"bdc"]})
    dated = undated.with_columns(date=pl.Series([DAY, "2025-01-07", "2025-01-08"]))
    league.add(undated, date=given)
    with unchanged(league, "(?s)added with --date.*copies.*replace=True.*repeats"):
        league.add(dated)
    league.add(dated, allow="copies", replace=True)
    assert placings.read(league.path).dates().dt.day().to_list() == [6, 7, 8]
    with unchanged(league):
        league.add(dated)


def test_the_same_results_on_other_dates_may_be_other_matches(league):
    undated = pl.DataFrame({"winner": [*"aca"], "loser": [*"bdc"]})
    league.add(undated, date=DAY)
    league.add(undated.with_columns(date=pl.lit("2025-01-13")), allow="repeats")
    assert len(placings.read(league.path)) == 6


def test_an_undated_league_takes_a_sheet_that_has_gained_dates_without_them(league):
    undated = pl.DataFrame({"winner": [*"aca"], "loser": [*"bdc"]})
    league.add(undated[:2])
    dated = undated.with_columns(date=pl.lit(DAY))
    with unchanged(league, "columns={'time'"):
        league.add(dated)
    league.add(placings.read(dated, columns={"time": None}))
    assert len(placings.read(league.path)) == 3


def test_two_spellings_in_one_sheet_get_a_cure_that_holds(file_league, caplog):
    sheet = pl.DataFrame({"date": "2025-03-14", "winner": ["Ana", "cy"], "loser": ["bo", "ana"]})
    file_league.add(sheet)
    assert caplog.text.count("'Ana' and 'ana'") == 1
    assert "`league merge`" in caplog.text and "spell them alike" not in caplog.text
    file_league.merge("Ana", "ana")
    caplog.clear()
    assert file_league.add(sheet).is_empty() and "differ only in case" not in caplog.text
