"""Labels that differ only in case, and cells that may hold two names."""

import pytest

import placings
from tests.readers.samples import results, said

ORDINARY = "Peru,Chile\nChile,Wales\nWales,Japan\nJapan,Peru\n"
WHOLE = (
    "Trinidad and Tobago",
    "Bodø/Glimt",
    "Brighton & Hove Albion",
    "Texas A&M",
    "Bosnia & Herzegovina",
)


def test_a_fleet_in_two_cases_is_one_fleet(cases):
    log = placings.read(cases / "faults/sailing_fleet_case.csv")
    assert log.matches["division"].sort().to_list() == ["Fast"] * 3 + ["Slow"] * 3
    assert results(log)[0] == [(1, ["ana"]), (2, ["bo"]), (3, ["cy"])]
    assert said(log, "one division", "'FAST' was read as 'Fast'", "row 2")


@pytest.mark.parametrize("label", ["season", "division", "event"])
@pytest.mark.parametrize("result", ["rank", "score"])
def test_a_label_is_spelled_as_in_most_rows(read, label, result):
    log = read(f"{label},match,player,{result}\nCUP,1,a,1\nCup,1,b,2\nCup,1,c,3\n")
    assert log.matches[label].to_list() == ["Cup"] and len(log.players) == 3


def test_case_tells_events_apart_if_each_has_its_own_winner(read):
    log = read("event,match,player,rank\naB3,1,a,1\naB3,1,b,2\nAb3,1,c,1\nAb3,1,d,2\n")
    assert log.matches["event"].to_list() == ["aB3", "Ab3"] and said(log, "different events")


@pytest.mark.parametrize(
    "rows",
    [
        "Ana & Cy,Bo\n",
        "Ana + Cy,Bo\n",
        "Ana & Cy,Bo\nBo,Ana & Cy\n",
        "Ana & Cy,Bo\nAna,Bo\n",
        "Ana & Cy,Bo\nAna,Di\nCy,Ed\nBo,Di\nEd,Bo\n",
        "Ana/Cy,Bo\nAna,Di\nCy,Ed\n",
        "Ana and Cy,Bo\nAna and Bo,Di\nCy,Ed\nBo,Di\n",
    ],
)
def test_two_against_one(read, rows):
    log = read(f"winner,loser\n{rows}")
    assert results(log)[0] == [(1, ["Ana", "Cy"]), (2, ["Bo"])] and said(log, "were split")


@pytest.mark.parametrize(
    "rows",
    [
        *(f"{name},Peru\n{ORDINARY}" for name in WHOLE),
        *(f"{name},Peru\nChile,{name}\n{name},Wales\n" for name in WHOLE),
        *(f"{name},Peru\n" for name in WHOLE[:4]),
        "".join(f"{name},Peru\n" for name in WHOLE) + ORDINARY,
        f"Trinidad and Tobago,Antigua and Barbuda\n{ORDINARY}",
        f"Brighton & Hove Albion,Dagenham & Redbridge\n{ORDINARY}",
        f"Texas A&M,Florida A&M\n{ORDINARY}",
        f"Serbia and Montenegro,Peru\nSerbia,Montenegro\n{ORDINARY}",
    ],
)
def test_a_teams_name_stays_whole(read, rows):
    names = set(rows.strip().replace("\n", ",").split(","))
    assert set(read(f"winner,loser\n{rows}").players["player"]) == names
