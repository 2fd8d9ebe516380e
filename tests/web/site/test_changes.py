"""What a match did to a rating, as a player's pages tell it."""

from dataclasses import replace
from datetime import UTC, datetime

import polars as pl
import pytest

import placings
from placings.log.league.rules import Reset, Tiers
from placings.web.names import slug
from tests.web.site.pages import build, checked_pages, number

pytestmark = pytest.mark.slow


def matches_of(pages, player):
    """The rows of a player's matches and resets, the earliest first."""
    page = pages.get(f"matches/{slug(player)}.html") or pages[f"players/{slug(player)}.html"]
    return [row for row in page.rows if row and row[0][:2] == "20" and len(row) > 3][::-1]


@pytest.mark.parametrize("system", ["royale", "hindsight", "glicko2", "trueskill"])
def test_every_match_is_listed_and_the_changes_lead_to_todays_rating(season, tmp_path, system):
    rows = season(players=4, matches=60, teams=2, size=1) if "2" in system else season(matches=60)
    pages, listed = build(rows, tmp_path, system), pl.read_csv(tmp_path / "ratings.csv")
    for player, rating in listed["player", "rating"].rows():
        own = matches_of(pages, player)
        assert [row[0] for row in own] == [
            str(time.date()) for time in rows.filter(player=player)["time"]
        ]
        held, changes = ([number(row[column]) for row in own] for column in (-2, -1))
        step = 0.05 if system == "trueskill" else 0.5  # of rounding
        assert held[-1] == pytest.approx(rating, abs=step)
        assert held[0] + sum(changes[1:]) == pytest.approx(rating, abs=2 * step)


def test_a_sheets_changes_add_up_to_what_league_add_prints(season, tmp_path, cli):
    rows, league = season(players=8, matches=18), tmp_path / "club.league"
    last = pl.col("match").str.strip_prefix("m").cast(int) >= 12
    rows.filter(~last).write_csv(tmp_path / "first.csv")
    newcomer = pl.col("player").replace("p003", "new")
    rows.filter(last).with_columns(newcomer, event=pl.lit("Cup")).write_csv(tmp_path / "cup.csv")
    cli("league", "init", league)
    cli("league", "add", league, tmp_path / "first.csv")
    movers = cli("league", "add", league, tmp_path / "cup.csv", "--format", "csv").csv()
    assert cli("site", league, "--out", tmp_path / "site").code == 0
    pages = checked_pages(tmp_path / "site")
    totals = {row[0]: number(row[-1]) for row in pages[f"events/{slug('Cup')}.html"].table(5)}
    assert "new" in totals and totals == pytest.approx(
        dict(movers["player", "change"].rows()), abs=1
    )
    for player, total in totals.items():
        own = [number(row[-1]) for row in matches_of(pages, player) if row[1] == "Cup"]
        assert sum(own) == pytest.approx(total)


@pytest.mark.parametrize("system", ["royale:kills=3,growth=300", "hindsight:kills=3"])
def test_a_change_against_the_result_has_its_reason_beside_it(season, tmp_path, system):
    rows = season(teams=2, size=2, matches=80)
    rows = rows.with_columns(kills=pl.int_range(pl.len()) * 7 % 11)
    pages, reasons = build(rows, tmp_path, system), []
    for player in rows["player"].unique():
        table = [row for row in pages[f"matches/{slug(player)}.html"].rows if row]
        kills = [int(row[3]) for row in table if len(row) > 1][::-1]
        assert kills == rows.filter(player=player)["kills"].to_list()
        for row, below in zip(table, [*table[1:], []], strict=True):
            if len(row) > 1:
                against = number(row[-1]) * {"Won": 1, "Drew": 0, "Lost": -1}[row[1]] < 0
                assert against == (len(below) == 1)
                reasons += below * against
    assert any("In kills" in reason for reason in reasons)
    assert any("Practice and fading form" in reason for reason in reasons)
    assert "a win can lower a rating" in pages["about.html"].text
    assert ("revise past ratings" in pages["about.html"].text) == ("hindsight" in system)


def test_a_soft_reset_is_a_row_of_its_own_and_tiers_are_shown(season, tmp_path):
    log = replace(
        placings.read(season(matches=70)),
        resets=(Reset("Winter <b>", datetime(2022, 1, 1, tzinfo=UTC), 0.5),),
        tiers=Tiers(("Tin", "Gold"), (1500.0,)),
    )
    placings.build_site(log, tmp_path, system="glicko")
    pages, table = checked_pages(tmp_path), placings.Glicko().fit(log).table()
    before = placings.Glicko().fit(replace(log, resets=()).until("2021-12-31")).table()
    mean, ended = before["rating"].mean(), pl.read_csv(tmp_path / "years/2021.csv")
    assert ended["rating"].to_list() == before["rating"].round().to_list()
    for player, rating in before["player", "rating"].rows():
        own = matches_of(pages, player)
        (reset,) = (row for row in own if "Soft reset: Winter <b>" in row)
        assert number(reset[-1]) == pytest.approx((mean - rating) / 2, abs=1)
        total = number(own[0][-2]) + sum(number(row[-1]) for row in own[1:])
        assert total == pytest.approx(table.filter(player=player)["rating"][0], abs=1)
    assert "50% of the way to the mean" in pages["about.html"].text
    tiers = [f"{tier} {shown:.0f}" for tier, shown in table["tier", "shown"].rows()]
    assert [row[2] for row in pages["index.html"].table(8)] == tiers
    assert pages["about.html"].table(2) == [["Gold", "from 1500"], ["Tin", "below 1500"]]


@pytest.mark.parametrize("system", ["royale", "hindsight"])
def test_peaks_are_those_of_the_library(season, tmp_path, system):
    pages = build(rows := season(), tmp_path, system)
    expected = placings.systems.registry.parse_system(system).fit(placings.read(rows)).peaks()
    peaks = pl.read_csv(tmp_path / "peaks.csv", try_parse_dates=True)
    assert peaks["player", "time"].equals(expected["player", "time"])
    assert peaks["rating"].to_list() == expected["rating"].round().to_list()
    for name in ("peaks.html", "about.html", f"players/{slug('p000')}.html"):
        assert "today’s scale" in pages[name].text


def test_a_match_shows_its_round_and_side(tmp_path):
    game = '[Event "Open"]\n[Date "2024.05.0{}"]\n[Round "{}"]\n[White "{}"]\n[Black "{}"]\n'
    game += '[Result "1-0"]\n\n1. e4 1-0\n\n'
    (tmp_path / "g.pgn").write_text(game.format(1, 1, "ana", "bo") + game.format(2, 2, "bo", "ana"))
    own = matches_of(build(tmp_path / "g.pgn", tmp_path / "chess"), "ana")
    assert [row[1:5] for row in own] == [
        ["Open", "1", "white", "Won"],
        ["Open", "2", "black", "Lost"],
    ]
    games = {"date": ["2024-05-01", "2024-05-02", "2024-05-03"], "neutral": [False, False, True]}
    games |= {"home": [*"aba"], "away": [*"bab"], "home_score": [2, 0, 1], "away_score": [0, 0, 3]}
    own = matches_of(build(pl.DataFrame(games), tmp_path / "football"), "a")
    sides = [["home", "Won 2–0"], ["away", "Drew 0–0"], ["neutral", "Lost 1–3"]]
    assert [row[1:3] for row in own] == sides


def test_contexts_groups_and_statistics_are_shown_and_bots_are_in_no_list(season, tmp_path):
    order = pl.col("match").str.strip_prefix("m").cast(int)
    rows = season(matches=40).with_columns(
        mode=pl.when(order % 4 == 0).then(pl.lit("<i>duel")).otherwise(pl.lit("siege")),
        club="<i>club " + pl.col("player").str.tail(1),
        revives=pl.int_range(pl.len()) % 3,
        bot=(pl.col("player") == "p011").cast(int),
    )
    log = placings.read(rows, keep=["mode", "club", "revives", "bot"])
    system = placings.Royale(context="mode", group="club", stats=["revives"], bots="bot")
    placings.build_site(log, tmp_path, system=system, min_matches=0)
    pages = checked_pages(tmp_path)
    ratings = system.fit(replace(log, about={"rules": {"min_matches": 0}}))
    assert not any("p011" in page.text for page in pages.values())
    assert any("bot" in page.text.split() for name, page in pages.items() if "events/" in name)
    listed = pl.read_csv(tmp_path / f"lists/{slug('mode=<i>duel')}.csv")
    expected = ratings.table(context="<i>duel").join(listed, "player", maintain_order="left")
    assert expected["rating"].round().to_list() == listed["rating"].to_list()
    played = rows.filter(mode="<i>duel", bot=0)["player"].value_counts()
    assert dict(listed["player", "matches"].rows()) == dict(played.rows())
    groups = [number(row[2]) for row in pages["groups.html"].table(5)]
    assert groups == pytest.approx(ratings.groups()["rating"].to_list(), abs=0.5)
    own = rows.filter(player="p002").select("mode", "club", pl.col("revives").cast(str)).rows()
    shown = [tuple(row[3:6]) for row in matches_of(pages, "p002")]
    assert shown == own
