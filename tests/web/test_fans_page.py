"""The page for an event's fans: on its own, in a site and in the live site."""

import random
import re

import polars as pl
import pytest

import placings
from placings import Format, PlacingsError
from tests.service.process import Service
from tests.tournament import made_up, twin
from tests.tournament.made_up import SYSTEM, duels, event
from tests.web.app.people import keeper_of, words
from tests.web.site.pages import Page, build

CUP = Format.parse(made_up.CHAMPIONSHIP, "cup")
WHOLE, FINAL_ORDER = made_up.championship()
EQUAL = "elo:k=0,d=400"


def so_far(games):
    return WHOLE.filter(pl.col("match") <= games).drop("part")


@pytest.fixture
def report(tmp_path):
    def write(format, log, **options):
        log = placings.read(log) if isinstance(log, pl.DataFrame) else log
        options = {"system": SYSTEM, "runs": 1000, "report": tmp_path / "fans.html"} | options
        return placings.standings(format, log, **options), Page(tmp_path / "fans.html")

    return write


def body(page):
    """Without the styles."""
    return page.text.rpartition("}")[2]


def between(page, start, end):
    return page.text.partition(start)[2].partition(end)[0]


def test_half_way_it_has_the_tables_the_chances_and_who_is_out(report):
    table, page = report(CUP, so_far(15))
    lower = WHOLE.filter(part="lower")["player"]
    out = set(lower) - set(WHOLE.filter(part="final")["player"])
    assert set(re.findall("[A-Z][a-z]+", between(page, "Out 6 of 16", "Upper"))) == out
    chances = {row[0]: row[1:] for row in page.table(3)[-16:]}
    for team, title in table.select("team", "title").rows():
        if team in out:
            assert chances[team] == ["out", "out"]
        else:
            assert float(chances[team][0].strip("<%")) == pytest.approx(100 * title, abs=0.5)
            assert (chances[team][1] == "through") == (team in lower)
    assert "Upper 1 of 2 games played" in page.text
    assert "script" not in page.tags
    assert not re.search(r"reach_|--|±|\b(nan|None|inf)\b", body(page))


def test_a_finished_event_names_its_champion(report, cli, tmp_path):
    _, page = report(CUP, so_far(99))
    assert f"Champion: {FINAL_ORDER[0]}." in page.text
    assert "The title race" in page.text
    assert "Who will win?" not in page.text
    so_far(99).write_csv(log := tmp_path / "cup.csv")
    (rules := tmp_path / "cup.toml").write_text(made_up.CHAMPIONSHIP)
    assert cli("standings", rules, log).out.endswith(f"Champion: '{FINAL_ORDER[0]}'.\n")
    as_json = cli("standings", rules, log, "--format", "json")
    assert as_json.json()[0]["team"] == FINAL_ORDER[0]
    assert "Champion" in as_json.err


def test_the_printed_table_tells_out_from_nearly_out(cli, tmp_path):
    # b needs to win every game that is left, and c cannot get there even so.
    games = ["a b c"] * 11 + ["b a c"]
    made_up.rows(*games).write_csv(log := tmp_path / "night.csv")
    (rules := tmp_path / "rules.toml").write_text("points = [1]\ngames = 22")
    rows = cli("standings", rules, log, "--system", EQUAL).out.splitlines()[2:]
    assert [row.split()[-1] for row in rows] == [">99.9%", "<0.1%", "out"]


def test_a_table_is_not_written_into_a_page(cli, tmp_path):
    made_up.rows("a b").write_csv(log := tmp_path / "night.csv")
    refused = cli("standings", "algs", log, "--out", path := tmp_path / "fans.html")
    assert (refused.code, path.exists()) == (2, False)
    assert f"--report {path}" in refused.err
    assert "--report" not in cli("rate", log, "--out", path).err
    assert not path.exists()
    assert cli("standings", "algs", log, "--report", path, "--runs", 50).code == 0
    assert path.read_text().lstrip().startswith("<!doctype html>")


FOUR = ["a 1-0 b", "c 1-0 d", "a 1-0 c", "b 1-1 d"]
MATCH_POINT = Format(points=[5, 3, 1], kill_points=1, match_point=10)
ONCE_EACH = Format.preset("football").changed({"games": 1})
BEST_OF_THREE = Format.preset("knockout").changed({"match_point": 1})
TWO_GO_ON = Format(points=[5, 3, 1], games=3, stages=[{"advance": 2}, {}])


NEEDS = [
    (MATCH_POINT, ["a:5 b c"], "a", "On match point: a win in the next game takes the title."),
    (MATCH_POINT, ["a:5 b c"], "b", "Needs 7 points to reach match point"),
    (MATCH_POINT, ["a:5 b c"], "b", "A win with 2 kills in the next game gets there."),
    (MATCH_POINT, ["a:2 b c"], "a", "2nd or better in the next game gets there."),
    (ONCE_EACH, FOUR, "a", "Now 1st, 3 points ahead of c, with 1 game left."),
    (ONCE_EACH, FOUR, "a", "A draw in the next game is enough."),  # c can get to 6
    ("football", ["a 1-0 b", "a 2-0 c"], "a", "2 more wins make it certain."),  # b can get to 9
    (TWO_GO_ON, ["a b c d", "a b d c"], "a", "Already sure of a place in the final."),
    (
        TWO_GO_ON,
        ["a b c d", "a c d b"],
        "c",
        "Needs a top-2 finish in Stage 1 to go on to the final.",
    ),
    (TWO_GO_ON, ["a b c d", "a c d b"], "c", "Now 2nd, 1 point ahead of b in 3rd"),
    (TWO_GO_ON, ["a b c d", "a c d b"], "c", "A win in the next game makes it certain."),
    ("knockout", FOUR[:2], "a", "Must win the tie in the final, for the title."),
    (BEST_OF_THREE, [*FOUR[:1] * 2, *FOUR[1:2] * 2, FOUR[2]], "a", "One more win does it."),
]


@pytest.mark.parametrize(("format", "games", "team", "need"), NEEDS)
def test_what_a_leader_needs(report, tmp_path, format, games, team, need):
    report(format, duels(*games) if "-" in games[0] else event(*games), system=EQUAL)
    card = re.search(f"<h3>{team}</h3>\n<p>(.*)</p>", (tmp_path / "fans.html").read_text())
    assert need in card[1]


def test_groups_that_play_apart_have_a_table_each(report):
    format = Format(lobby=3, points=[3, 1], games=2, stages=[{"groups": 2, "advance": 1}, {}])
    _, page = report(format, event("a b c", "e d f", "a c b"))
    first, second = between(page, "Group 1", "Group 2"), between(page, "Group 2", "Final to come")
    assert re.findall(r"(\d) ([a-f]) ", first) == [("1", "a"), ("2", "c"), ("3", "b")]
    assert re.findall(r"(\d) ([a-f]) ", second) == [("1", "e"), ("2", "d"), ("3", "f")]
    assert "The winner of each group goes to the final." in page.text


def test_ties_that_have_not_begun_are_not_made_up(report):
    format = Format(points=[1], games=1, stages=[{"groups": 3, "advance": 1}, {}])
    _, page = report(format, event("a b"), teams=list("abcdef"))
    assert "Tie 2" not in page.text
    assert sorted(between(page, "Still to play:", "Final to come").replace(" ", "")) == [*"cdef"]


def test_few_runs_leave_out_what_they_cannot_tell(report):
    _, page = report(ONCE_EACH, duels(*FOUR), runs=130)
    assert "A draw in the next game is enough." in page.text
    assert "Chance after" not in page.text


def test_a_doubt_about_the_sheet_stands_on_the_page(report):
    _, page = report(CUP, so_far(16).filter(pl.col("match") != 15))
    assert "A game seems to be missing" in page.text


def test_a_table_with_no_chances_and_a_season_of_several_divisions(report, cases):
    _, page = report("football", placings.read(cases / "faults/changing_partners.csv"))
    assert "Top of the table: Fatima." in page.text
    both = pl.concat([duels("a 1-0 b", division="A"), duels("c 1-0 d", division="B")])
    with pytest.raises(PlacingsError, match="Give --division 'A' or 'B'"):
        report("football", both)
    assert "division B" in report("football", both, division="B")[1].text


@pytest.mark.slow
@pytest.mark.parametrize("name", made_up.BRACKETS)
def test_any_bracket_has_a_page_at_every_point(report, name):
    format, chance, games = Format.parse(made_up.BRACKETS[name]), random.Random(0), []
    teams = list("abcdefghijkl"[: 12 if name == "byes" else 8])

    def game(lobby):
        order = chance.sample(lobby, len(lobby))
        kills = {team: chance.randrange(30) for team in lobby}
        games.append(" ".join(f"{team}:{kills[team]}" for team in order))
        return [(order.index(team) + 1, kills[team]) for team in lobby]

    twin.tournament(twin.stages(format), teams, game, chance)
    for after in range(0, len(games) + 1, 2):
        table, page = report(format, event(*games), after=after, teams=list(teams), runs=120)
        assert "title" in table or "Champion" in page.text
        assert not re.search(r"\b(nan|None|inf)\b", body(page))


@pytest.mark.parametrize("games", [7, 15, 18])
def test_it_fits_a_phone_and_keeps_names_as_text(report, page, tmp_path, games):
    odd = {"Adders": "<img src=x onerror=alert(1)>", "Foxes": "W" * 60, "Cranes": "</title>丹頂鶴"}
    report(CUP, so_far(games).with_columns(pl.col("player").replace(odd)))
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto((tmp_path / "fans.html").as_uri())
    page.click("summary")
    assert all(name in page.inner_text("body") for name in odd.values())
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate(
        "[...document.querySelectorAll('.scroll')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    points = page.locator(".race polyline").first.get_attribute("points")
    assert len(points.split()) == games + 1
    assert not page.problems


def test_a_site_has_the_same_page(report, tmp_path):
    sheet = so_far(15)
    pages = build(sheet, tmp_path / "site", SYSTEM, points=CUP)
    _, alone = report(CUP, sheet, runs=10_000)
    assert (
        between(pages["race/index.html"], "After 15", "How it works")
        == between(alone, "After 15", "How it works")
        != ""
    )
    assert "race/index.html" in pages["index.html"].addresses
    finished = build(so_far(99), tmp_path / "site", SYSTEM, points=CUP)
    assert "race/index.html" not in finished["index.html"].addresses
    assert "../race/index.html" in finished["seasons/index.html"].addresses
    assert "race/index.html" not in build(sheet, tmp_path / "site", SYSTEM, points="algs")


def test_a_site_is_built_though_its_event_does_not_fit(tmp_path, caplog):
    pages = build(so_far(17).filter(pl.col("match") != 3), tmp_path, SYSTEM, points=CUP)
    assert "has had 1 of its 2 games" in pages["race/index.html"].text
    assert "The site has no title chances" in caplog.text


def test_a_sites_table_knows_draws_and_changing_partners(cases, tmp_path):
    pages = build(cases / "faults/drawn_season.csv", tmp_path, points="football")
    foxes = pages["seasons/index.html"].table(11)[0]
    assert foxes[2:] == ["Foxes", "1", "3", "2", "1", "1", "0", "+2", "4"]
    assert "A win is worth 3 points and a draw 1." in pages["seasons/index.html"].text
    assert "After 4 of 12 games" in pages["race/index.html"].text
    doubles = build(cases / "faults/changing_partners.csv", tmp_path, points="football")
    assert doubles["seasons/index.html"].table(13)[0][2] == "Fatima"


@pytest.mark.slow
def test_the_live_site_follows_each_result_and_keeps_the_forgotten_out(tmp_path):
    league = placings.League.init(tmp_path / "cup.league")
    league.set(rules={"points": "knockout"})
    league.add(duels("Ana 1-0 Bo", "Cyrus 1-0 Di"))
    with Service(league.path) as service:
        keeper = keeper_of(service)
        assert "race/index.html" in keeper.get().text
        assert "Only 2 of the 4 can still win." in words(keeper.get("race/index.html"))
        assert ".fans" in keeper.get("assets/fans.css").text
        keeper.enter("Cyrus", "Ana")
        assert "Champion: Cyrus." in words(keeper.get("race/index.html"))
        league.forget("Cyrus")
        after = keeper.get("race/index.html")
        assert "Champion: forgotten player." in words(after)
        assert "Cyrus" not in after.text


def test_the_real_championship(report, shared):
    log = placings.read(shared("data/formats/algs_championship.csv"))
    _, page = report("algs-championship", log, after=36)
    winners = between(page, "Winners to come", "Groups finished")
    assert all(team in winners for team in ("Alliance", "GREEN STEGO"))  # 1st and 20th
    assert "Envy" not in winners
    assert ["1", "Alliance", "18", "65", "162"] in page.table(5)
