import random

import pytest

import placings
from placings.log.identity import match_keys
from placings.readers import limits
from tests.readers.samples import CLEAN, ids, results, said, winners

BAD = """match,time,team,player,rank
1,2025-01-01,x,a,1
1,2025-01-01,y,a,2
2,2025-01-02,x,a,1
2,2025-01-02,x,b,2
2,2025-01-02,y,c,3
3,2025-01-03,x,a,first-ish
3,2025-01-03,y,b,2
4,2025-01-04,x,a,1
4,2025-01-04,y,b,2
4,2025-01-44,z,c,3
5,2025-01-05,x,a,1
5,2025-01-05,y,b,2
"""


def games(header, *matches):
    """Each match is (its cells, the winner, the loser)."""
    rows = (f"{cells},{won},1\n{cells},{lost},2\n" for cells, won, lost in matches)
    return f"{header},player,rank\n" + "".join(rows)


def test_all_bad_rows_are_listed_at_once(refusal):
    lines = refusal(BAD).splitlines()
    assert lines[0] == "4 bad rows:" and len(lines) == 5
    assert "results.csv, row 3: 'a' is in match '1' twice (also in row 2)" in lines[1]
    assert "row 5: team 'x' of match '2' has two ranks, 2 here and 1 in row 4" in lines[2]
    assert "row 7: the rank 'first-ish' is not a number" in lines[3]
    assert "row 11: the time '2025-01-44' is not a date" in lines[4]


def test_the_list_has_a_limit(refusal):
    message = refusal("match,player,rank\n" + "".join(f"1,p{i},x\n" for i in range(50)))
    assert "50 bad rows" in message and "and 30 more" in message and "row 22" not in message


def test_skip_bad_drops_whole_matches_and_counts_them(read):
    log = read(BAD, skip_bad=True)
    assert ids(log) == ["5"] and log.players["player"].to_list() == ["a", "b"]
    assert said(log, "Left out 4 bad matches")


def test_a_bad_date_takes_its_own_week_with_it(read):
    text = games("game,date", *((f"{n},2025-01-{day}", "a", "b") for day in (14, 21) for n in "12"))
    log = read(text.replace("1,2025-01-21", "1,someday,c,3\n1,2025-01-21", 1), skip_bad=True)
    assert list(match_keys(log.matches)) == ["2025-01-14/1", "2025-01-14/2", "2025-01-21/2"]


def test_a_match_with_one_team_is_left_out(read, refusal, caplog):
    alone = "3,2025-02-04,x,di,1,0,0\n3,2025-02-04,x,ed,1,0,0\n"
    log = read(CLEAN + alone)
    assert log.table().equals(read(CLEAN).table())
    assert said(log, "1 match with only one team", "row 9") and caplog.messages == [*log.notes]
    assert "two teams or more" in refusal(CLEAN.splitlines(keepends=True)[0] + alone)


def test_home_and_weight(read, refusal):
    text = "match,team,player,rank,home,weight\n1,x,a,1,yes,{}\n1,x,b,1,{},2\n1,y,c,2,,\n"
    log = read(text.format(2, "TRUE"))
    assert log.teams["home"].to_list() == [1, 0] and log.matches["weight"].to_list() == [2]
    assert "row 3: team 'x' of match '1' is both home and not" in refusal(text.format(2, 0))
    assert "row 3: match '1' has the weights 3 and 2" in refusal(text.format(3, 1))
    assert "row 2: the weight -1 is negative" in refusal(text.format(-1, 1))


@pytest.mark.parametrize("weight", ["1.125", "1,125"])
def test_a_weight_has_no_thousands(read, weight):
    log = read(f"match;player;rank;weight\n1;a;1;{weight}\n1;b;2;\n2;a;1;1\n2;b;2;1\n")
    assert log.matches["weight"].to_list() == [1.125, 1]


def test_too_many_teams(refusal):
    rows = "".join(f"1,p{i},{i + 1}\n" for i in range(limits.TEAMS + 1))
    assert "past the limit of 10,000 teams" in refusal("match,player,rank\n" + rows)


def test_each_empty_name_is_another_player(read):
    log = read("match,player,rank\n1,,1\n1, ,2\n1,a,3\n2,,1\n2,a,2\n")
    assert log.players["player"].to_list() == ["a", None, None, None]
    assert sorted(log.player) == [0, 0, 1, 2, 3] and said(log, "anonymous", "3 rows")


def test_case_makes_two_players_and_normal_form_does_not(read):
    log = read(games("match", (1, "Zo\u00eb", "ana"), (2, "Zoe\u0308", "Ana")))
    assert log.players["player"].to_list() == ["Ana", "Zoë", "ana"]
    assert said(log, "only in case", "'Ana' and 'ana'")


def test_a_team_spelled_in_two_cases_gets_a_note(read):
    assert said(read(CLEAN.replace("red", "Red", 1)), "different teams", "'Red' and 'red'")


def test_row_order_leaves_no_trace(read):
    header, *rows = (CLEAN + "2,2025-02-03,,,4,0,0\n2,2025-02-03,,,5,1,0\n").splitlines()
    expected = read("\n".join([header, *rows])).table()
    for seed in range(5):
        random.Random(seed).shuffle(rows)
        assert read("\n".join([header, *rows])).table().equals(expected)


def test_anonymous_teams_are_not_listed_winner_first(read):
    log = read(games("match", *((number, "", "") for number in range(400))))
    assert 150 < (log.teams["rank"][::2] == 1).sum() < 250


def test_ids_repeat_across_days_or_events(read):
    one, two = ("1,2025-01-07", "a", "b"), ("2,2025-01-07", "a", "b")
    log = read(games("game,date", ("1,2025-01-14", "b", "a"), one, two))
    assert ids(log) == ["2025-01-07/1", "2", "2025-01-14/1"]
    assert ids(placings.read(log.table())) == ids(log)
    alone = read(games("game,date", one))
    assert ids(alone) == ["1"] and match_keys(alone.matches)[0] == match_keys(log.matches)[0]
    assert ids(read(games("game,event", ("1,x", "a", "b"), ("1,y", "b", "a")))) == ["x/1", "y/1"]


def test_a_match_of_an_event_has_one_day(refusal):
    text = games("game,event,date", ("1,x,2025-01-07", "a", "b"), ("1,x,2025-01-14", "c", "d"))
    assert "row 4: match '1' of 'x' is on both 2025-01-07 and 2025-01-14" in refusal(text)


def test_without_times_the_file_gives_the_order(read):
    log = read(games("match", (3, "a", "b"), (1, "a", "b"), (2, "a", "b")))
    assert ids(log) == ["3", "1", "2"] and not log.timed and said(log, "file order")


@pytest.mark.parametrize(
    ("header", "written", "played"),
    [
        ("match", ["z", "m2", "m1"], ["z", "m2", "m1"]),
        ("match", ["10", "9", "1"], ["1", "9", "10"]),
        ("match", ["Game 2", "Game 1"], ["Game 1", "Game 2"]),
        ("match,round", ["1,10", "2,9", "3,9"], ["2", "3", "1"]),
        ("match,round", ["a,Final", "b,SF", "c,R16", "d,R32", "e,Q1"], ["e", "d", "c", "b", "a"]),
        ("match,round", ["a,1.10", "b,1.2", "c,Round 1"], ["c", "b", "a"]),
        ("match,round", ["a,2", "b,replay", "c,1"], ["a", "b", "c"]),
        ("match,match_num", ["a,2", "b,1"], ["b", "a"]),
        ("match,event", ["4,x", "1,y", "3,x"], ["3", "1", "4"]),
    ],
)
def test_the_order_at_equal_times(read, header, written, played):
    log = read(games(f"time,{header}", *((f"2025-01-07,{cells}", "a", "b") for cells in written)))
    assert ids(log) == played == ids(placings.read(log.table()))


def test_a_folder_is_one_log_in_natural_order(save, tmp_path):
    save(games("match", ("c", "c", "a")), "week10.csv")
    save(games("Game", ("b", "b", "a")).replace(",", ";"), "week2.CSV")
    save("notes", "README.md"), save("junk", ".hidden.csv"), save("junk", "~$week.xlsx")
    log = placings.read(tmp_path)
    assert winners(log) == ["b", "c"] and said(log, "1 file of other kinds", "README.md")


def test_the_same_match_in_two_files_counts_once(save, read):
    header, *rows = CLEAN.replace("red", "team 1").splitlines()
    log = placings.read([save(CLEAN, "a.csv"), save("\n".join([header, *rows[::-1]]), "b.csv")])
    assert log.table().equals(read(CLEAN).table()) and said(log, "Left out 2 matches", "b.csv")


def test_weekly_sheets_that_each_start_at_game_one(save):
    paths = [save(games("game", (1, won, "z")), f"week {won}.csv") for won in "abc"]
    with pytest.raises(placings.PlacingsError, match=r"(?s)week b\.csv, row 2.*--event-per-file"):
        placings.read(paths)
    log = placings.read(paths, event_per_file=True)
    assert ids(log) == ["week a/1", "week b/1", "week c/1"] and winners(log) == ["a", "b", "c"]


def test_one_file_shows_the_date_order_for_another(save):
    first = save(games("game,date", ("1,03/04/2025", "a", "b")), "a.csv")
    second = save(games("game,date", ("1,17/04/2025", "a", "b")), "b.csv")
    assert ids(placings.read([first, second])) == ["2025-04-03/1", "2025-04-17/1"]


def test_files_with_and_without_times_do_not_mix(save):
    with pytest.raises(placings.PlacingsError, match=r"b\.csv: has no times"):
        placings.read([save(CLEAN, "a.csv"), save(games("match", (9, "a", "b")), "b.csv")])


def test_files_of_different_layouts_make_one_log(save):
    other = save("date,winner,loser\n2025-02-01,7,ana\n", "b.csv")
    log = placings.read([save(CLEAN, "a.csv"), other])
    assert [len(match) for match in results(log)] == [2, 2, 3]
    assert results(log)[1] == [(1, ["7"]), (2, ["ana"])]
