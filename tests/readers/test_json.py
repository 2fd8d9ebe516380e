"""JSON as apps and sites export it: lists that refer to each other, and other ordinary shapes."""

import json

import pytest

import placings
from tests.readers.samples import ids, results, said, winners

PLAYERS = [{"id": number, "name": name} for number, name in enumerate(["ana", "bo", "cy", "di"], 1)]
DAY = {"date": "2025-03-10"}
ORDER = [(1, ["bo"]), (2, ["ana"]), (3, ["cy"])]
DOUBLES = [(1, ["cy", "di"]), (2, ["ana", "bo"])]
DUEL = [(1, ["bo"]), (2, ["ana"])]


@pytest.fixture
def load(read):
    return lambda document, **options: read(json.dumps(document), "export.json", **options)


def play(*seats, game=1, **about):
    """Each seat is a player's id, a score, whether they won, and perhaps further keys."""
    scores = [
        {"playerRefId": player, "score": score, "winner": won, "rank": 0, "team": "0"} | dict(more)
        for player, score, won, *more in seats
    ]
    extras = [{"gameRefId": 2}]
    return {"gameRefId": game, "expansionPlays": extras, "playerScores": scores} | DAY | about


def export(*plays, players=PLAYERS):
    games = [
        {"id": 1, "name": "Harbour", "highestWins": True, "cooperative": False},
        {"id": 2, "name": "Golf", "highestWins": False, "cooperative": False},
        {"id": 3, "name": "Rescue", "highestWins": True, "cooperative": True},
    ]
    places = [{"id": 1, "name": "Home"}]
    return {"games": games, "locations": places, "players": players, "plays": list(plays)}


USUAL = play((1, "40", False), (2, "50", True), (3, "30", False))


@pytest.mark.parametrize(
    "name",
    [
        "layouts/plays_and_catalogue",
        "shapes/list_in_finishing_order",
        "shapes/players_and_scores_in_two_lists",
        "shapes/schedule_beside_standings",
    ],
)
def test_the_known_cases(cases, name):
    log, expected = (placings.read(cases / (name + end)) for end in (".json", ".expected.csv"))
    assert results(log) == results(expected)
    assert log.dates().to_list() == expected.dates().to_list()


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (USUAL, ORDER),
        (play((1, "70", False), (2, "68", True), (3, "75", False), game=2), ORDER),
        (play((1, "70", False), (2, "68", False), (3, "75", False), game=2), ORDER),
        (play((1, "50", False), (2, "50", True), (3, "30", False)), ORDER),
        (play((1, "60", False), (2, "10", True), (3, "30", False)), ORDER),
        (play((1, "30+15-2", False), (2, "50", True), (3, "42", False)), ORDER),
        (play((1, "", False), (2, None, True), (3, "9", False)), [*DUEL, (2, ["cy"])]),
        (play(*[(n, "", False, ("rank", r)) for n, r in [(1, 2), (2, 1), (3, 3)]]), ORDER),
        (play(*[(n, "", n > 2, ("team", str(int(n > 2)))) for n in (1, 2, 3, 4)]), DOUBLES),
    ],
    ids=["usual", "low", "low, no flag", "tie-break", "sudden", "sum", "flag", "ranks", "teams"],
)
def test_who_won_a_play(load, record, expected):
    assert results(load(export(USUAL, record))) == [ORDER, expected]


@pytest.mark.parametrize(
    ("record", "why"),
    [
        (USUAL | {"ignored": True}, "marked as ignored"),
        (USUAL | {"gameRefId": 3}, "of cooperative games"),
        (play((1, "", False), (2, "7", False)), "with no winner"),
        (play(), "with no winner"),
    ],
)
def test_a_play_that_does_not_count(load, record, why):
    log = load(export(USUAL, record))
    assert results(log) == [ORDER] and said(log, f"Left out 1 match {why}", "record 2")


def test_namesakes_the_anonymous_and_the_unknown(load):
    players = [*PLAYERS, {"id": 5, "name": "ana"}, {"id": 6, "name": "Guest", "isAnonymous": True}]
    seats = [(player, str(-place), False) for place, player in enumerate([5, 1, 6, 6, 9, 2])]
    log = load(export(play(*seats), players=players))
    assert [name for _, (name,) in results(log)[0]] == ["ana (5)", "ana (1)", "?", "?", "9", "bo"]
    assert said(log, "not among the players", "9")


def test_one_game_of_the_catalogue_can_be_chosen(load):
    document = export(USUAL, play((1, "70", True), (2, "80", False), game=2))
    assert said(load(document), "'Golf', 'Harbour'", "--where game.name=")
    assert winners(load(document, where={"game.name": "golf"})) == ["ana"]


def test_a_challonge_tournament(load):
    people = [
        {"participant": {"id": 70 + n, "name": name, "seed": n, "group_player_ids": [90 + n]}}
        for n, name in enumerate(["ana", "bo", "cy"], 1)
    ]
    matches = [
        {"match": {"id": 7, "player1_id": one, "player2_id": two, "winner_id": won, "round": 1}}
        for one, two, won in [(91, 92, 92), (71, 73, 71), (72, 71, None)]
    ]
    log = load({"tournament": {"id": 5, "name": "Cup", "participants": people, "matches": matches}})
    assert winners(log) == ["bo", "ana"] and said(log, "1 game with no result")


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"winnerId": 2, "loserId": 1}, DUEL),
        ({"player1": 3, "player2": 4, "winner": 1}, [(1, ["cy"]), (2, ["di"])]),
        ({"player1": 2, "player2": 1, "winner": 2}, DUEL),
        ({"home_id": 1, "away_id": 2, "home_score": 1, "away_score": 3}, DUEL),
        ({"winners": [3, 4], "losers": [1, 2]}, DOUBLES),
        ({"team1": [1, 2], "team2": [3, 4], "score": [1, 2]}, DOUBLES),
        ({"players": [1, 2], "winnerId": 2}, DUEL),
        ({"players": [1, 2, 3], "winners": [1, 3]}, [(1, ["ana"]), (1, ["cy"]), (3, ["bo"])]),
        ({"players": [1, 2, 3], "scores": [2, 3, 1]}, ORDER),
        ({"results": [{"player_id": 1, "place": 2}, {"player_id": 2, "place": 1}]}, DUEL),
    ],
    ids=range(10),
)
@pytest.mark.parametrize("by_id", [False, True])
def test_keys_that_refer_to_players(load, record, expected, by_id):
    players = {str(each["id"]): {"name": each["name"]} for each in PLAYERS} if by_id else PLAYERS
    assert results(load({"players": players, "history": [record | DAY]})) == [expected]


def test_results_that_refer_to_both_matches_and_players(load):
    rows = [{"match_id": 8, "player_id": n, "score": n} for n in (1, 2)]
    log = load({"matches": [{"id": 8} | DAY], "players": PLAYERS, "scores": rows})
    assert results(log) == [DUEL] and ids(log) == ["8"] and str(log.dates()[0]) == DAY["date"]


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"scores": {"ana": 3, "bo": 5, "cy": 1}}, ORDER),
        ({"game": "Harbour", "winner": "bo", "scores": {"ana": 5, "bo": 5, "cy": 1}}, ORDER),
        ({"highestWins": False, "scores": {"ana": 3, "bo": 1, "cy": 5}}, ORDER),
        ({"name": "Harbour", "players": ["ana", "bo"], "points": [1, 2]}, DUEL),
        ({"players": {"ana": {"rank": 2}, "bo": {"rank": 1}}}, DUEL),
        ({"players": [{"name": "ana", "score": 1}, {"name": "bo", "score": 2}]}, DUEL),
        ({"round": 1, "players": ["ana", "bo"], "winner": "bo"}, DUEL),
        ({"players": ["ana", "bo", "cy"], "ranks": [2, 1, 3]}, ORDER),
        ({"players": ["ana", "bo", "cy"], "ranking": ["bo", "ana", "cy"]}, ORDER),
        ({"teams": [["ana", "bo"], ["cy", "di"]], "score": [7, 10]}, DOUBLES),
        ({"home": {"name": "ana", "score": 1}, "away": {"name": "bo", "score": 2}}, DUEL),
        ({"home": "ana", "away": "bo", "score": {"home": 1, "away": 2}}, DUEL),
        ({"winners": PLAYERS[2:], "losers": PLAYERS[:2], "tags": []}, DOUBLES),
        (
            {
                "home": {"players": PLAYERS[:2], "score": 0},
                "away": {"players": PLAYERS[2:], "score": 1},
            },
            DOUBLES,
        ),
    ],
    ids=range(14),
)
def test_a_record_is_a_match_wherever_it_stands(load, record, expected):
    dated = record | DAY
    for document in [
        [dated, dated],
        {"-Nx1": dated, "-Nx2": dated},
        {"club": "Owls", "games": {"first": dated, "second": dated}},
        {"2025-03-10": [record], "2025-03-11": [record]},
    ]:
        log = load(document)
        assert results(log) == [expected] * 2 and str(log.dates()[0]) == DAY["date"]


def test_one_match_with_no_id_and_no_date(load):
    assert results(load({"teams": [["ana", "bo"], ["cy", "di"]], "score": [7, 10]})) == [DOUBLES]


def test_two_objects_that_both_count_their_records(load):
    matches = {"1": {"winner": 2, "loser": 1}, "2": {"winner": 1, "loser": 2}}
    assert winners(load({"players": {"1": "ana", "2": "bo"}, "matches": matches})) == ["bo", "ana"]


def test_ranks_of_none_that_are_written_with_a_point(load):
    seats = [(player, str(player), False, ("rank", 0.0), ("team", 0.0)) for player in (1, 2)]
    assert results(load(export(play(*seats)))) == [DUEL]


def test_a_play_has_the_day_on_which_it_was_played(load):
    days = {"entryDate": "2025-04-01 10:00:00", "playDate": "2025-03-10 19:00:00"}
    log = load([days | {"scores": {"ana": 3, "bo": 5}}])
    assert str(log.dates()[0]) == "2025-03-10"


def test_an_id_stays_as_the_file_grows(load):
    first, second = ({"scores": {"ana": 3, "bo": score}} | DAY for score in (1, 5))
    assert ids(load([second, first, first]))[1] == ids(load([first]))[0]


def test_a_records_own_id_comes_before_that_of_its_title(load):
    record = {"game_id": 13, "players": ["ana", "bo"], "winner": "bo"} | DAY
    log = load([record | {"id": "a"}, record | {"id": "b"}])
    assert results(log) == [DUEL] * 2 and ids(log) == ["a", "b"]


def test_each_play_has_the_direction_that_its_winner_shows(load):
    high, low = {"ana": 4, "bo": 5, "cy": 3}, {"ana": 4, "bo": 3, "cy": 5}
    log = load([{"winner": "bo", "scores": scores} | DAY for scores in (high, high, low)])
    assert results(log) == [ORDER] * 3


@pytest.mark.parametrize("ranks", [(1, 2, 3), (0, 1, 0), (2, 1, None)])
def test_ranks_that_leave_the_winner_or_the_order_in_doubt_are_refused(load, ranks):
    seats = [(n, "", n == 2, ("rank", rank)) for n, rank in enumerate(ranks, 1)]
    with pytest.raises(placings.PlacingsError, match="record 1"):
        load(export(play(*seats)))


def test_records_that_are_teams_stay_one_match(load):
    teams = [{"players": ["ana", "bo"], "score": 1}, {"players": ["cy", "di"], "score": 2}]
    assert results(load([{"game": "final"} | team for team in teams])) == [DOUBLES]


def test_a_list_for_each_match(load):
    rows = [{"player": "ana", "score": 1}, {"player": "bo", "score": 2}]
    log = load({"game 1": rows, "game 2": rows})
    assert results(log) == [DUEL] * 2 and ids(log) == ["game 1", "game 2"]


def test_the_results_are_told_by_their_contents(load):
    people = [{"id": "j1", "nombre": "ana"}, {"id": "j2", "nombre": "bo"}]
    games = [{"uno": "j1", "dos": "j2"}, {"uno": "j2", "dos": "j1"}]
    log = load({"jugadores": people, "partidas": games}, columns={"winner": "dos", "loser": "uno"})
    assert winners(log) == ["bo", "ana"]


def test_a_second_list_of_results_is_named(load):
    document = {
        "singles": [{"winner": "bo", "loser": "ana"}],
        "doubles": [{"winners": ["cy", "di"], "losers": ["ana", "bo"]}],
    }
    assert said(load(document), "'doubles' was left out", "--sheet doubles")
    assert results(load(document, sheet="doubles")) == [DOUBLES]


@pytest.mark.parametrize(
    "document",
    [
        {"standings": [{"player": "ana", "points": 9}, {"player": "bo", "points": 7}]},
        [{"players": [1, 2, 3], "ranking": [3, 1, 2]} | DAY],
        [{"players": ["ana", "bo", "cy"], "scores": [1, 2]} | DAY],
        [{"players": ["ana", "bo"]} | DAY],
        [{"teams": [["ana", "bo"], ["cy", "di"]], "winner": 1} | DAY],
    ],
    ids=range(5),
)
def test_what_does_not_say_who_won_a_match_is_refused(load, document):
    with pytest.raises(placings.PlacingsError):
        load(document)
