"""A forgotten person is in no byte of a league, and everybody else is as they were."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from placings import League, PlacingsError
from placings.addresses import DatabaseUrl
from placings.league import states
from placings.league.database import StorageError, store_at, transaction
from placings.league.editing import editing
from placings.league.forgetting import arrivals
from placings.league.forgetting.mentions import Mentions
from placings.league.ledger import record_changes
from placings.league.lists import encode_list, read_list, store_list
from placings.league.running import RunningLeague
from tests.league.sheets import duels, pieces, season, unchanged
from tests.postgres import table_files

GONE = "(forgotten 1)"
DAY = "2025-01-06"
TESTS = Path(__file__).parents[1]
NAMES = ("zorblax", "quuxie", "Zörb Láxington", "zorb-laxington", "Zed Formerly", "Wakanda")


def files_of(place):
    """The name and the bytes of each file in a folder, beside a league, or under its tables."""
    if isinstance(place, League) and isinstance(place.path, DatabaseUrl):
        return table_files(place.path.whole)
    folder = place.path.parent if isinstance(place, League) else place
    files = (path for path in folder.rglob("*") if path.is_file())
    return [(str(path.relative_to(folder)), path.read_bytes()) for path in files]


def traces(place, *names):
    """Those of `names` that are in the bytes or the name of any file, however they are written."""
    found = set()
    for file, content in files_of(place):
        content = (file.encode() + content).lower()
        for name in names:
            spellings = name.encode(), json.dumps(name)[1:-1].encode()
            if any(spelling.lower() in content for spelling in spellings):
                found.add((file, name))
    return found


def others(league, *without):
    table = league.ratings().table().filter(~pl.col("player").is_in([GONE, *without]))
    return table.select("player", "rating", "deviation", "matches").sort("player")


def forget_and_compare(league, player):
    before = others(league, player)
    league.forget(player)
    assert before.height
    assert_frame_equal(others(league), before, rel_tol=1e-9)


def post(match, *players, time=None, **more):
    teams = [{"rank": rank, "players": [player]} for rank, player in enumerate(players, 1)]
    return {"match": match, "teams": teams, **({"time": time} if time else {}), **more}


@pytest.fixture
def sheets():
    """One person under two ids and two names, in every place that can hold text."""
    first = duels(
        ("quuxie-vs-bo", DAY, "quuxie", "bo"),
        ("2", DAY, "bo", "cy"),
        name=["Zed Formerly", "Bo", "Bo", "Cy"],
        country=["Wakanda", "PT", "PT", "SE"],
        team=["Zed Formerly", "Bears", "Bears", "Cats"],
        event=["The zorb-laxington cup"] * 4,
    )
    second = duels(
        ("zorblax-vs-bo", "2025-01-13", "zorblax", "bo"),
        ("ZORBLAX-vs-bo", "2025-01-13", "bo", "zorblax"),
        ("3", "2025-01-13", "cy", "zorblax"),
        name=["Zörb Láxington", "Bo", "Bo", "Zörb Láxington", "Cy", "Zörb Láxington"],
        country=["Wakanda", "PT", "PT", "Wakanda", "SE", "Wakanda"],
        passport=["Wakanda", "PT", "PT", "Wakanda", "SE", "Wakanda"],
        remark=[None, 'lost to\n"Zörb Láxington"', None, None, None, None],
    )
    corrected = second.with_columns(rank=pl.Series([2, 1, 1, 2, 1, 2]))
    keep = ["passport", "remark"]
    return [placings.read(first), *(placings.read(each, keep=keep) for each in (second, corrected))]


@pytest.fixture
def club(league, sheets, monkeypatch):
    monkeypatch.setattr(states, "SPACING", 5)
    for sheet in sheets:
        league.add(sheet, replace=True)
    league.merge("quuxie", "zorblax")
    league.void("3", reason="Zörb Láxington left early")
    league.season("After zorblax won", date="2025-01-10")
    league.set(title="Friends of Zed Formerly")
    return league


def test_no_byte_is_left_and_nobody_moves(club):
    assert {name for _, name in traces(club, *NAMES)} == set(NAMES)
    forget_and_compare(club, "zorblax")
    assert not traces(club, *NAMES)
    export = club.export()
    stand_ins = GONE, "(forgotten 1.2)", "(forgotten 1.3)"  # three ids, which stay three
    assert set(export["match"]) == {"2", *(f"{each}-vs-bo" for each in stand_ins)}
    assert set(export.filter(player=GONE).select("name", "country").rows()) == {(None, None)}
    assert set(export.filter(player="bo")["passport"]) == {None, "PT"}
    record = club.corrections().select("action", "subject", "detail").rows()
    assert ("void", "2025-01-13/3", f"{GONE} left early") in record
    assert record[-1] == ("forget", GONE, "a player of 4 matches")
    assert record[0][2] == f"rank of bo 2 → 1, rank of {GONE} 1 → 2"
    club.void("3", undo=True)
    club.void(record[0][1])  # the index has the new id, and the record the new key
    club.rebuild()


@pytest.mark.parametrize("asked", ["quuxie", "Zed Formerly", "Zörb Láxington"])
def test_any_id_or_name_will_do(club, asked):
    club.forget(asked)
    assert not traces(club, *NAMES)


@pytest.mark.parametrize("replace", [False, True])
def test_old_sheets_again_change_nothing(club, sheets, replace):
    club.forget("zorblax")
    with unchanged(club):
        for sheet in (sheets[0], sheets[2]) if replace else sheets:
            club.add(sheet, replace=replace)


def test_an_old_sheet_can_still_correct(club, sheets):
    club.forget("zorblax")
    club.add(sheets[1], replace=True)
    assert club.export().filter(player=GONE)["rank"].to_list().count(1) == 2
    assert not traces(club, *NAMES)


def test_two_people_of_one_match(club, sheets):
    club.merge("bo", "bobbington")
    export = club.export()
    club.forget("zorblax")
    between = club.export()
    club.forget("bobbington")
    assert not traces(club, *NAMES, "bobbington", "-vs-bo")
    with unchanged(club):
        for sheet in (*sheets, export, between, club.export()):
            club.add(sheet)


@pytest.mark.parametrize(
    "system",
    [
        "elo",
        "trueskill",
        "whr",
        "hindsight",
        "royale:context=mode,group=party",
        "royale:group=team",
        "royale:group=country",
    ],
)
def test_nobody_moves_with_teams_and_ties(tmp_path, system):
    player = pl.col("player")
    table = season(matches=15).with_columns(player.replace("p7", "zorblax"))
    table = table.with_columns(
        rank=(pl.col("rank") + 1) // 2,
        team=player.max().over("match", "team"),
        party=player.max().over("match", "team") + "'s party",
        mode=pl.col("match").str.tail(1).replace({"1": "Zorblax mode", "2": "zorblax mode"}),
        country=player.replace_strict({"zorblax": "Wakanda", "p1": "PT"}, default="SE"),
    )
    league = League.init(tmp_path / "club.league", system)
    league.add(placings.read(table, keep=["mode", "party"]))
    forget_and_compare(league, "zorblax")
    assert not traces(tmp_path, *NAMES)


def test_a_country_stays_if_others_are_rated_by_it(tmp_path, caplog):
    league = League.init(tmp_path / "club.league", "royale:group=country")
    games = ("1", DAY, "ana", "bo"), ("2", DAY, "cy", "bo")
    league.add(duels(*games, country=["PT", "SE", "PT", "SE"]))
    forget_and_compare(league, "ana")
    assert "The country 'PT' stays with the pseudonym" in caplog.text


def test_other_people_and_words_stay(league):
    league.add(
        duels(
            ("ana-vs-anastasia", DAY, "ana", "anastasia"),
            ("banana", DAY, "a2", "ana b"),
            ("ana b-vs-a2", DAY, "ana b", "a2"),
            ("4", DAY, "ana", "a2"),
            name=["Ana L.", "Anastasia", "Ana", None, None, "Ana", "Ana L.", "Ana"],
            team=["Ana L.", "Banana", "Ana", "ana b", "x", "Ana", "y", "Ana"],
        )
    )
    before = league.export()
    league.forget("ana")
    after = league.export()
    assert set(after["match"]) == {f"{GONE}-vs-anastasia", "banana", "ana b-vs-a2", "4"}
    for column in "player", "name", "team":
        assert sorted(after.filter(pl.col("player") != GONE)[column], key=str) == sorted(
            before.filter(pl.col("player") != "ana")[column], key=str
        )


def test_a_short_number_is_erased_only_as_a_player(league):
    games = ("7", DAY, "7", "1"), ("7-vs-1", DAY, "7", "1"), ("8", DAY, "17", "1")
    sheet = duels(*games, event=["week 7"] * 6, team=["1", "7", "a", "b", "7", "1"])
    league.add(sheet)
    league.add(sheet.with_columns(rank=pl.Series([7, 1, 1, 2, 1, 2])), replace=True)
    league.void("8", reason="7 minutes late")
    league.forget("7")
    export = league.export()
    assert set(export["match"]) == {"7", f"{GONE}-vs-1"}
    assert set(export["event"]) == {"week 7"}
    assert set(export.filter(match="7").select("player", "team").rows()) == {
        (GONE, "1"),
        ("1", "7"),
    }
    assert league.corrections()["detail"][:2].to_list() == [
        f"rank of 1 2 → 1, rank of {GONE} 1 → 7",
        "7 minutes late",
    ]


def test_a_long_number_goes_from_their_matches(league):
    games = ("1", DAY, "8675309", "bo"), ("2", DAY, "cy", "bo")
    sheet = placings.read(duels(*games, licence=[8675309, 5, 6, 5]), keep=["licence"])
    league.add(sheet)
    league.forget("8675309")
    assert not traces(league, "8675309")
    with unchanged(league):
        league.add(sheet, replace=True)


def test_teams_that_a_reader_called_after_a_player(league):
    sheet = pl.DataFrame({"match": "1", "players": ["7, 8", "9, 91"], "rank": [1, 2]})
    league.add(sheet)
    league.forget("7")
    assert set(league.export()["team"]) == {GONE, "9"}
    with unchanged(league):
        league.add(sheet, replace=True)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("ana", "Ana's cup, ana_vs_bo, banana, ana2", "X's cup, X_vs_bo, banana, ana2"),
        ("Núñez, Ana", "ana.nunez@example.org", "X@example.org"),
        ("李样本", "李样本杯", "X杯"),
        ("[a+b] (c)", "[a+b] (c) won", "X won"),
        ("A", "Group A", "Group A"),
        ("forgotten", "(forgotten 2) was forgotten", "(forgotten 2) was X"),
    ],
)
def test_what_counts_as_a_mention(name, text, expected):
    assert Mentions([name], []).erased(text, "X", in_their_match=True) == expected


def test_merges_that_were_taken_back(league, caplog):
    league.add(duels(("1", DAY, "quuxie", "bo"), ("2", DAY, "cy", "bo")))
    for old, new, undo in [
        ("quuxie", "Zed Formerly", False),
        ("quuxie", "Zed Formerly", True),
        ("cy", "quuxie", False),
        ("cy", "quuxie", True),
        ("quuxie", "Wakanda", False),
        ("Wakanda", "zorblax", False),
        ("bo", "bob", False),
    ]:
        league.merge(old, new, undo=undo)
    forget_and_compare(league, "zorblax")
    assert not traces(league, *NAMES)
    assert set(league.export()["player"]) == {GONE, "bob", "cy"}
    assert "A merge with 'cy' was taken back" in caplog.text


def test_two_of_their_ids_in_a_void_match_cannot_count(league):
    league.add(duels(("1", DAY, "ana", "annie"), ("2", DAY, "ana", "bo")))
    league.void("1")
    league.merge("annie", "ana")
    league.forget("ana")
    with unchanged(league, "are both in match"):
        league.void("1", undo=True)


@pytest.mark.parametrize("dated", [True, False])
def test_games_with_no_ids(league, dated):
    def games(*pairs):
        table = pl.DataFrame(pairs, ["winner", "loser"], orient="row")
        return table.with_columns(date=pl.lit(DAY)) if dated else table

    sheet = games(("quuxie", "bo"), ("quuxie", "bo"), ("bo", "cy"))
    league.add(sheet)
    hashes = league.export().filter(player="quuxie")["match"]
    league.merge("quuxie", "zorblax")
    league.forget("zorblax")
    assert not traces(league, *NAMES, *hashes)
    with unchanged(league):
        league.add(sheet)
        league.add(sheet, replace=True)
        league.add(games(("zorblax", "bo")), allow="copies")
    league.add(games(("di", "bo")))  # a newcomer's game, which is otherwise just like theirs
    assert league.export()["match"].n_unique() == 4


def test_pgn_again(league, tmp_path):
    league.add(TESTS / "league/club.pgn")
    forget_and_compare(league, "Ana")
    with unchanged(league):
        league.add(TESTS / "league/club.pgn", replace=True)


@pytest.mark.parametrize("few", [1, 1000])
def test_a_growing_sheet(league, caplog, monkeypatch, few):
    """A late result goes to the pseudonym. From the erasure on, the id is a newcomer's."""
    monkeypatch.setattr(arrivals, "_FEW", few)
    games = [("1", DAY, "zorblax", "bo")]
    league.add(duels(*games))
    league.forget("zorblax")

    games.append(("zorb-laxington-vs-cy", "2025-01-07", "zorblax", "cy"))
    sheet = duels(*games, name=["Zörb Láxington", "Bo", "Zörb Láxington", "Cy"])
    league.add(sheet)
    assert "A forgotten player is in 1 match of those stored" in caplog.text
    assert not traces(league, *NAMES)
    with unchanged(league):
        league.add(sheet)

    sheet = duels(games[0], ("3", "2999-01-01", "zorblax", "bo"))
    league.add(sheet, allow="far-dates")
    assert "starts as a newcomer: 'zorblax'" in caplog.text
    with unchanged(league):
        league.add(sheet)
    league.forget("zorblax")
    with unchanged(league):
        league.add(sheet)
    played = dict(league.export()["player"].value_counts().rows())
    assert played == {GONE: 2, "(forgotten 2)": 1, "bo": 2, "cy": 1}


def test_an_export_goes_into_the_same_league_or_a_new_one(club, tmp_path):
    club.season("After zorblax won", undo=True)
    club.forget("zorblax")
    club.export().write_csv(tmp_path / "export.csv")
    with unchanged(club):
        club.add(tmp_path / "export.csv")
    new = League.init(tmp_path / "new.league", club.system)
    new.add(tmp_path / "export.csv")
    assert_frame_equal(others(new), others(club))
    new.forget("cy")
    assert set(new.export()["player"]) == {GONE, "(forgotten 2)", "bo"}


def test_lists_keep_the_row(league):
    """Also of somebody who never played."""
    league.add(duels(("1", DAY, "ana", "bo")))
    table = pl.DataFrame(
        {
            "player": ["ana", "zorblax"],
            "name": ["Ana", "Zörb Láxington"],
            "country": ["PT", "Wakanda"],
            "rating": [1500.0, 1700.0],
        }
    )
    with editing(league.path) as database:
        content = encode_list(table)
        store_list(database, content)
        change = {"action": "publish", "date": DAY, "list": store_list(database, content)}
        record_changes(database, [change])
    league.forget("Zörb Láxington")
    assert not traces(league, *NAMES)
    with transaction(league.path) as database:
        for number in 1, 2:
            rows = read_list(database, number).rows()
            assert rows == [("ana", "Ana", "PT", 1500), (GONE, None, None, 1700)]


def test_starting_ratings(tmp_path, caplog):
    """The one that stood still does, and the same file again does not bring the name back."""
    given = pl.DataFrame({"player": ["quuxie", "zorblax", "bo"], "rating": [1200, 1800, 1500]})
    league = League.init(tmp_path / "club.league", "elo", initial=given)
    league.add(duels(("1", DAY, "quuxie", "bo")))
    league.merge("quuxie", "zorblax")
    forget_and_compare(league, "zorblax")
    with unchanged(league, "were forgotten: 'quuxie', 'zorblax'"):
        league.set(initial=given)
    league.set(initial=given.with_columns(pl.col("player").replace("bo", "cy")))
    assert "Left out, as they were forgotten" in caplog.text
    assert set(others(league)["player"]) == {"bo", "cy"}
    assert not traces(tmp_path, *NAMES)


def test_nobody_moves_in_a_league_that_has_chosen_its_settings(tmp_path):
    league = League.init(tmp_path / "club.league")
    for sheet in pieces(season(matches=30), [0] * 10 + [1] * 12 + [2] * 8):
        league.add(sheet)
    assert "retune" in league.corrections()["action"]
    forget_and_compare(league, "p7")


def test_refusals(league):
    league.add(duels(("1", DAY, "zorblax", "bo"), name=["Sam", "Sam"]))
    with unchanged(league, "no player 'zorblux' in the league. Did you mean 'zorblax'"):
        league.forget("zorblux")
    with unchanged(league, "2 players are or were called 'Sam'. Give an id: 'bo', 'zorblax'"):
        league.forget("Sam")
    with unchanged(league, "no player ''"):
        league.forget("")


def test_forgetting_again_never_takes_a_namesake(league, caplog):
    league.add(duels(("1", DAY, "Ana", "a2"), name=[None, "Ana"]))
    league.forget("Ana")
    with unchanged(league):
        league.forget("Ana")
        league.forget(GONE)
    assert caplog.text.count("is forgotten already") == 2


@pytest.mark.parametrize("asked", ["zorblax", "Zörb Láxington"])
def test_running_it_again_finishes_the_job(club, monkeypatch, asked):
    def fail(_):
        raise StorageError("the disk is full")

    with RunningLeague(club.path):  # whose log keeps the pages as they were
        club.set(title="zorblax")
        with monkeypatch.context() as patch:
            patch.setattr(type(store_at(club.path)), "scrub", fail)
            with pytest.raises(PlacingsError, match="Run the same command again"):
                club.forget(asked)
        assert traces(club, *NAMES)
        club.forget(asked)
        assert not traces(club, *NAMES)
    assert club.corrections()["action"].to_list().count("forget") == 1


def test_a_running_league_drops_the_person_and_takes_posts(league):
    named = {"player": "zorblax", "name": "Zörb Láxington", "country": "Wakanda"}
    posts = [
        post("1", named, "bo", time=DAY),
        post("2", "bo", named),
        post("zorblax-vs-cy", named, "cy", event="zorblax cup"),
    ]
    with RunningLeague(league.path) as running:
        running.post(posts)
        bo = running.player("bo")
        league.forget("zorblax")
        assert running.player("zorblax") is None
        assert running.player("bo") == bo

        late = post("4", named, "cy", time=DAY)
        outcomes = running.post([*posts, late, post("5", "bo", "cy")])
        assert [outcome.status for outcome in outcomes] == ["repeat"] * 3 + ["stored"] * 2
        assert "zorblax" not in repr(outcomes)
        assert not traces(league, *NAMES)

        back = post("6", "zorblax", "bo")
        assert [outcome.status for outcome in running.post([back, back])] == ["stored", "repeat"]
        assert [outcome.status for outcome in running.post([back, *posts])] == ["repeat"] * 4
        assert running.player("zorblax")["matches"] == 1


@pytest.mark.parametrize(
    "stored", [*sorted(TESTS.glob("*/[12]_*.league")), *sorted(TESTS.glob("*/version_1*.league"))]
)
def test_files_of_earlier_versions(tmp_path, stored):
    league = League(shutil.copy(stored, tmp_path))
    player = league.export()["player"].drop_nulls()[0]
    forget_and_compare(league, player)
    with transaction(league.path) as database:
        results = [json.loads(text) for (text,) in database.execute("SELECT content FROM results")]
    assert not any(player in entry["rows"]["player"] for entry in results)


@pytest.mark.slow
def test_a_site_has_no_trace(club, tmp_path):
    placings.build_site(placings.read(club.path), tmp_path / "old", min_matches=1)
    assert traces(tmp_path / "old", *NAMES)
    club.forget("zorblax")
    for folder in "old", "new":
        placings.build_site(placings.read(club.path), tmp_path / folder, min_matches=1)
    assert not traces(tmp_path, *NAMES, "laxington", "zed-formerly")
