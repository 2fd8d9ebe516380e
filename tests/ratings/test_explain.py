"""`explain` as a table for programs, and as a page that is shown to a player."""

import re
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest
from rich.cells import cell_len

import placings
from placings.cli.rate_explain import show_explanation
from placings.log.league.rules import Reset
from placings.ratings.changes.results import team_results
from placings.systems.registry import SYSTEMS, parse_system
from placings.web.names import slug
from tests.logs import START, by_player, drawn_games, log_of, rows_of, season
from tests.web.site.pages import checked_pages, number

CHESS = placings.Elo(k=20, d=173.7178)  # 400 points are odds of 10 to 1
DUELS = placings.read(season(50, teams=2, size=1, pool=5))
RESETS = (Reset("Spring", START + timedelta(6), 0.4), Reset("Autumn", START + timedelta(99), 0.3))


@pytest.fixture
def page(capfd):
    def printed(ratings, player):
        capfd.readouterr()
        show_explanation(ratings, player, None, None)
        return capfd.readouterr().out

    return printed


def dated(text):
    """The cells of the rows of a printed table."""
    return [re.split(r"  +", line) for line in text.splitlines() if re.match(r"\d{4}-|#", line)]


def prose(text):
    return " ".join(text.split())


def initial(**ratings):
    return pl.DataFrame({"player": list(ratings), "rating": list(ratings.values())})


def test_a_game_has_its_opponent_side_score_and_chance_on_the_local_date(page):
    games = pl.DataFrame(
        {
            "time": ["2025-03-02T01:00Z", "2025-03-04T01:00Z", "2025-03-06T01:00Z"],
            "home_id": ["7", "8", "7"],
            "away_id": ["8", "7", "8"],
            "home_name": ["Owls", "Elks", "Owls"],
            "away_name": ["Elks", "Owls", "Elks"],
            "home_score": [2, 3, 1],
            "away_score": [0, 1, 1],
            "neutral": [False, False, True],
        }
    )
    log = placings.read(games, timezone="America/Chicago")
    ratings = CHESS.fit(log, initial=initial(**{"7": 1900, "8": 1500}))
    text = page(ratings, "Owls")
    rows = dated(text)
    assert rows[0][:5] == ["2025-03-01", "Elks", "home", "91%", "won 2-0"]
    assert [(row[2], row[4]) for row in rows[1:]] == [("away", "lost 1-3"), ("neutral", "drew 1-1")]
    assert "Owls has played 3 matches: 1 won, 1 drawn and 1 lost." in prose(text)
    first = ratings.explain("7").row(0, named=True)
    assert (first["opponents"], first["against"], first["result"]) == ("8", "Elks", "won")
    assert (first["score"], first["opponent_score"], first["side"]) == (2, 0, "home")
    assert (first["win"], first["change"]) == pytest.approx((10 / 11, 20 / 11), rel=1e-6)


def test_the_chances_are_those_that_predict_gave_before_the_game():
    log = placings.read(drawn_games(40, players=4).drop("true_win", "true_draw"))
    last = log.between(39, 40).players["player"].to_list()
    forecast = placings.Glicko().fit(log.between(0, 39)).predict(last)
    explained = placings.Glicko().fit(log).explain(last[0])
    assert explained["win", "draw"].row(-1) == pytest.approx(forecast["win", "draw"].row(0))


def test_a_lobby_has_places_in_words_and_ties_as_ties():
    def lobby(place, sharing=1):
        others = [place] * (sharing - 1) + [n for n in range(1, 26) if n != place][: 25 - sharing]
        return {"ana bo": place} | {f"p{seat}": rank for seat, rank in enumerate(others)}

    places = [lobby(place) for place in (1, 2, 3, 11, 13, 22)]
    log = log_of(*places, lobby(3, sharing=2), lobby(24, sharing=2), {"ana": 1, "bo": 2, "cy": 3})
    explained = placings.Elo().fit(log).explain("ana")
    words = ["1st", "2nd", "3rd", "11th", "13th", "22nd", "tied 3rd", "tied last"]
    assert explained["result"].to_list() == [*(f"{word} of 25" for word in words), "1st of 3"]
    assert explained["with", "against", "place"].row(6) == ("bo", None, 3.5)
    assert explained["with", "against", "win"].row(-1) == (None, "bo, cy", None)


def test_places_and_ties_agree_with_counting_the_teams_ahead():
    log = placings.read(season(80, teams=5, size=1, spread=0.3))
    for teams in team_results(log).partition_by("match"):
        ranks = teams["mean_place"].to_list()
        for own, team in zip(ranks, teams.iter_rows(named=True), strict=True):
            assert team["place"] == 1 + sum(rank < own for rank in ranks)
            assert team["tied"] == (ranks.count(own) > 1)
            assert team["won"] == (own == min(ranks) < max(ranks))
            assert team["last"] == (own == max(ranks) > min(ranks))


def test_a_game_of_go_has_its_colour_and_handicap(page):
    games = {"black": ["ana", "bo", "ana"], "white": ["bo", "ana", "bo"], "result": ["B+R"] * 3}
    games |= {"handicap": [3, 0, 0], "komi": [0.5, 6.5, 0.5]}
    ratings = placings.WHR().fit(placings.read(pl.DataFrame(games)))
    assert ratings.explain("bo")["side", "handicap", "komi"].row(0) == ("white", 3, 0.5)
    assert dated(page(ratings, "bo"))[0][:4] == ["#1", "ana", "white", "gave 3 stones"]
    rows = dated(page(ratings, "ana"))
    assert [row[2] for row in rows[:3]] == ["black", "white", "black"]
    assert (rows[0][3], rows[1][3][-1], rows[2][3]) == ("got 3 stones", "%", "komi 0.5")


@pytest.mark.parametrize("name", sorted(set(SYSTEMS) - {"column"}))
def test_the_rows_add_up_as_printed_and_end_at_the_list(page, name):
    system = parse_system(name)
    start = {"trueskill": 31.5, "plackett-luce": 31.5, "previous-rank": -1.0, "whr": 99.5}
    given = initial(p001=start.get(name, 1710.5))
    if name == "rif-elo":  # under which so few games establish nobody
        given = initial(p001=1710.5, p000=1650, p002=1800, p003=1900, p004=2000)
    ratings = system.fit(replace(DUELS, resets=RESETS), initial=given)
    revised = []
    for player, listed in by_player(ratings).items():
        text = page(ratings, player)
        steps = [[Decimal(cell) for cell in row[-3:]] for row in dated(text)]
        assert all(before + change == rating for before, change, rating in steps)
        assert [step[0] for step in steps[1:]] == [step[2] for step in steps[:-1]]
        assert steps[-1][2] == Decimal(listed).quantize(steps[-1][2])
        assert text.count("Soft reset: ") == (0 if name in ("hindsight", "whr") else 2)
        revised.append("Revised since" in text)

        table = ratings.explain(player)
        assert (table["rating"] + table["adjustment"]).to_list() == pytest.approx(
            [*table["before"][1:], listed], abs=1e-9
        )
    assert any(revised) == (name == "whr")
    assert ratings.explain("p001")["before"][0] == pytest.approx(given["rating"][0])


def test_the_ratings_of_an_earlier_model_end_at_their_list_too(page):
    ratings = placings.load(Path(__file__).parents[1] / "stored/2_royale.ratings")
    player, listed = ratings.table()["player", "rating"].row(-1)
    *_, before, last = dated(page(ratings, player))
    assert (last[1], last[2]) == ("As saved", before[-1])
    assert float(last[-1]) == pytest.approx(listed, abs=0.5)


def test_a_starting_rating_is_explained_before_any_match(page):
    ratings = CHESS.fit(log_of({"ana": 1, "bo": 2}), initial=initial(cy=1800))
    assert ratings.explain("cy").is_empty()
    assert page(ratings, "cy") == "cy is rated 1800, and has played no match yet.\n"


@pytest.mark.parametrize("system", ["royale", "whr:offset=1500"])
def test_a_league_with_starting_ratings_alone_explains_them(cli, tmp_path, system):
    placings.League.init(path := tmp_path / "a.league", system, initial=initial(ana=1800, bo=1400))
    told = cli("rate", path, "--explain", "ana").out
    assert told == "ana is rated 1800, and has played no match yet.\n"
    assert cli("rate", path, "--explain", "ana", "--format", "json").json() == []


def test_a_player_with_no_rating_yet_is_told_so(page):
    ratings = placings.RifElo().fit(DUELS, initial=initial(p001=1700))
    assert "not yet enough for a rating" in prose(page(ratings, "p000"))


def test_a_change_against_the_result_has_its_reason(page):
    rows = season(80, teams=2).with_columns(kills=pl.int_range(pl.len()) * 7 % 11)
    ratings = placings.Royale(kills=3, growth=300).fit(placings.read(rows))
    table = pl.concat(ratings.explain(player) for player in rows["player"].unique())
    direction = table["result"].replace_strict({"won": 1, "drew": 0, "lost": -1})
    assert (table["why"].is_not_null() == (direction * table["change"] < 0)).all()
    text = "".join(page(ratings, player) for player in rows["player"].unique())
    assert "In kills, this match was worse" in text and "fading form" in text


def test_long_and_wide_names_fit_the_page_and_none_is_lost(page):
    names = [f"{'棋士' * 4}{seat} van der Langenamen-Zonderlinge" for seat in range(10)]
    rows = pl.DataFrame({"player": names * 2, "match": [1] * 10 + [2] * 10}).with_columns(
        team=pl.int_range(20) % 2, rank=pl.int_range(20) % 2, kills=3, damage=1234.5, score=100
    )
    text = page(placings.Elo().fit(placings.read(rows)), names[0])
    assert max(map(cell_len, text.splitlines())) <= 100
    assert all(text.count(f"棋士{seat}") == 2 for seat in range(1, 10))
    assert "damage 1234.5" in prose(text)


def test_a_forgotten_player_is_neither_named_nor_explained(page):
    gone = {"x": "(forgotten 3)", "y": "(forgotten 4)"}
    rows = rows_of({"ana x": 1, "bo y": 2}).with_columns(pl.col("player").replace(gone))
    ratings = placings.Elo().fit(placings.read(rows))
    assert dated(page(ratings, "ana"))[0][1:3] == ["forgotten player, bo", "forgotten player"]
    assert "(forgotten" not in ratings.explain("ana").write_csv()
    with pytest.raises(placings.PlacingsError, match="has been forgotten"):
        ratings.explain("(forgotten 3)")


def test_a_systems_own_column_keeps_its_name():
    rows = season(6, teams=2, size=1, pool=2).with_columns(result=pl.lit("ranked"))
    log = placings.read(rows, keep=["result"])
    explained = placings.Royale(context="result").fit(log).explain("p000")
    assert set(explained["result"]) == {"ranked"}
    assert set(explained["explained_result"]) <= {"won", "drew", "lost"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["royale:kills=3,growth=300", "hindsight:kills=3", "whr"])
def test_the_site_shows_the_same_figures_and_reasons(page, tmp_path, name):
    rows = season(40, teams=2, size=1, pool=4).with_columns(kills=pl.int_range(pl.len()) * 7 % 11)
    log = replace(placings.read(rows), resets=RESETS[:1])
    placings.build_site(log, tmp_path, system=name)
    pages, ratings = checked_pages(tmp_path), parse_system(name).fit(log)
    every_reason = []
    for player in rows["player"].unique():
        own = pages.get(f"matches/{slug(player)}.html") or pages[f"players/{slug(player)}.html"]
        on_site = [row for row in own.rows if len(row) > 3 and row[0][:2] == "20"][::-1]
        text = page(ratings, player)
        for shown, printed in zip(on_site, dated(text), strict=True):
            assert (shown[0], number(shown[-1])) == (printed[0], float(printed[-2]))
            assert number(shown[-2]) == pytest.approx(float(printed[-1]), abs=0.5)
            if len(printed) > 5:  # a match
                assert " draw ".join(printed[2:-5]) in shown
                assert (shown[1].lower(), shown[2].split()[0]) == (printed[-5], printed[1])
        reasons = [row[0].replace("−", "-") for row in own.rows if len(row) == 1]
        assert all(reason in prose(text) for reason in reasons)
        every_reason += reasons
    assert every_reason
