"""Sheets that do not fit their format get a message with the cause, and never other chances."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from placings import Format, PlacingsError
from tests.tournament import made_up
from tests.tournament.made_up import SYSTEM, event, rows

FORMAT = Format.parse(made_up.CHAMPIONSHIP, "cup")
WHOLE, FINAL_ORDER = made_up.championship()
MATCH = pl.col("match")


def standings(sheet, format=FORMAT, **options):
    log = placings.read(sheet.drop("part", strict=False))
    return placings.standings(format, log, **{"system": SYSTEM, "runs": 200} | options)


def renamed(match, new=None):
    """One team of that match goes by another name in it."""
    old = WHOLE.filter(match=match)["player"][3]
    new = new or old[:-2] + old[-1] + old[-2]
    slip = pl.when(match=match, player=old).then(pl.lit(new)).otherwise("player")
    return WHOLE.with_columns(player=slip), old, new


@pytest.mark.parametrize("match", range(1, 18))
@pytest.mark.parametrize("since", [0, 3])
def test_a_misspelt_team_is_refused_with_its_near_match(match, since):
    sheet, old, new = renamed(match)
    spelt_right = sheet.filter(player=old)["match"][0]  # until then, no slip can be seen
    with pytest.raises(PlacingsError) as refusal:
        standings(sheet.filter(MATCH.le(max(match + since, spelt_right))))
    assert repr(old) in str(refusal.value)
    assert repr(new) in str(refusal.value)


def test_a_team_too_many_is_refused_though_its_name_is_like_no_other():
    sheet, old, _ = renamed(8, "Zebras")
    with pytest.raises(
        PlacingsError, match=f"is for 16 teams.* 17. 'Zebras' .* match '8'.*'{old}'"
    ):
        standings(sheet.filter(MATCH <= 10))


def test_a_name_that_differs_from_the_list_is_refused():
    listed = [name.replace("Otters", "Oters") for name in made_up.ANIMALS]
    with pytest.raises(PlacingsError, match=r"'Otters' plays only .* Did you mean 'Oters'"):
        standings(WHOLE.filter(MATCH <= 8), teams=listed)


def test_in_one_lobby_two_real_teams_of_like_names_can_be_listed():
    sheet = rows("Anna Bo Cy Di", "Bo Hanna Cy Di")
    with pytest.raises(PlacingsError, match="list all the teams, with --teams"):
        standings(sheet, "algs")
    assert len(standings(sheet, "algs", teams=["Anna", "Hanna", "Bo", "Cy", "Di"])) == 5
    assert len(standings(rows("t11 Bo Cy Di", "Bo t12 Cy Di"), "algs")) == 5  # numbers differ


@pytest.mark.parametrize("missing", range(1, 17))
def test_a_missing_game_is_named_once_the_next_stage_begins(missing):
    with pytest.raises(PlacingsError, match=r"has had 1 of its 2 games.* missing from the log"):
        standings(WHOLE.filter(missing != MATCH))


def test_a_missing_game_is_named_while_its_stage_lasts(caplog):
    sheet = WHOLE.filter(MATCH != 2, MATCH <= 8).with_columns(match=MATCH.rank("dense"))
    standings(sheet)
    assert (
        "began with match '1' has had 1 of its 2 games, and its teams have gone on" in caplog.text
    )
    standings(WHOLE.filter(MATCH != 15, MATCH <= 16))
    assert "The results skip match 15" in caplog.text


def test_a_whole_sheet_has_nothing_missing_at_any_point(caplog):
    for after in range(WHOLE["match"].max() + 1):
        standings(WHOLE, after=after, runs=1)
    assert "missing" not in caplog.text
    assert "missed" not in caplog.text


def test_a_team_that_is_renamed_for_a_whole_lobby_is_named():
    old = WHOLE.filter(match=3)["player"][0]
    slip = pl.when(MATCH.is_in([3, 4]), player=old).then(pl.lit("Zebras")).otherwise("player")
    with pytest.raises(PlacingsError, match=r"is for 16 teams.*'Zebras'"):
        standings(WHOLE.with_columns(player=slip).filter(MATCH.le(12)))


def test_the_name_of_a_team_from_another_group_is_refused():
    stages = [{"groups": 3, "groups_per_lobby": 2}]
    sheet = rows("a b c d e f", "a b c d e g", "a b c d e f", "a b c g h i")
    with pytest.raises(PlacingsError, match=r"'g2' has 'g', which plays in .* Did you mean 'f'"):
        standings(sheet, Format(lobby=6, points=[3, 1], games=3, stages=stages))


def test_a_game_that_is_there_twice_is_named(caplog):
    again = WHOLE.filter(match=15).with_columns(match=MATCH + 1)
    standings(pl.concat([WHOLE.filter(MATCH.le(15)), again]))
    assert "Match '16' has the same results as match '15'" in caplog.text


def test_a_mistyped_score_is_named(caplog):
    slip = pl.when(MATCH.eq(5), pl.col("score") == pl.max("score").over("match")).then(150)
    standings(as_scores(WHOLE.filter(MATCH.le(12))).with_columns(score=slip.otherwise("score")))
    assert "The scores of match '5' do not add up" in caplog.text


def test_a_missing_row_is_named(caplog):
    absent = WHOLE.filter(match=4, rank=8)["player"][0]
    standings(WHOLE.filter((MATCH != 4) | (pl.col("player") != absent), MATCH <= 9))
    assert f"missed a game, and scored nothing in it: '{absent}' (match '4')" in caplog.text


def test_a_team_that_is_counted_out_is_named_where_lobbies_take_turns(caplog):
    standings(rows("a b c", "d e f"), Format(points=[3, 1], games=4), teams=list("abcdefg"))
    assert "No game holds more than 3" in caplog.text
    assert "counted out: 'g'" in caplog.text


def test_a_final_is_not_taken_for_the_game_that_its_first_stage_lacks():
    format = Format(points=[3, 1], games=3, stages=[{"advance": 2}, {}])
    with pytest.raises(PlacingsError, match="has had 2 of its 3 games"):
        placings.standings(format, event("a b c d", "a b d c", "b a"))


@pytest.mark.parametrize(
    "names",
    [
        pl.col("part"),
        pl.format("The {} round", "part"),
        pl.format("Series {}", (MATCH + 1) // 2),
        pl.format("Day {}", MATCH // 5),
    ],
    ids=["stages", "other words", "lobbies", "days"],
)
@pytest.mark.parametrize("games", [7, 13, 15, 18, 99])
def test_events_that_are_the_parts_of_a_championship_are_read_as_one(names, games):
    so_far = WHOLE.filter(games >= MATCH)
    found, expected = standings(so_far.with_columns(event=names)), standings(so_far)
    figures = pl.exclude("^(title|reach).*$")  # form is taken to change more between events
    assert_frame_equal(found.select(figures), expected.select(figures))
    assert found.columns == expected.columns


def test_a_championship_in_parts_is_told_from_the_one_before_and_its_faults_are_not_hidden():
    def in_parts(sheet, year):
        return sheet.with_columns(event=pl.format(f"{year} {{}}", "part"), match=MATCH + 100 * year)

    before, now = in_parts(made_up.championship(1)[0], 1), in_parts(WHOLE.filter(MATCH <= 15), 2)
    assert standings(pl.concat([before, now]))["games"].sum() == 2 * 8 + 8
    assert (
        standings(pl.concat([before, now]), event="1 final")["team"][0]
        == made_up.championship(1)[1][0]
    )
    with pytest.raises(PlacingsError, match="has had 1 of its 2 games"):
        standings(now.filter(MATCH != 204))


def as_scores(sheet):
    """With each game's points, and no places."""
    for_place = pl.col("rank").replace_strict(dict(enumerate(FORMAT.points, 1)), default=0)
    return sheet.with_columns(score=for_place + pl.col("kills")).drop("rank")


def test_scores_that_are_the_formats_points_count_as_they_stand(caplog):
    so_far = WHOLE.filter(MATCH <= 12)
    found = standings(as_scores(so_far))
    assert dict(found["team", "points"].rows()) == dict(standings(so_far)["team", "points"].rows())
    assert found["wins"].null_count() == 16
    assert "scores and no places" in caplog.text
    season = placings.standings(
        FORMAT, placings.read(as_scores(so_far).with_columns(season=1)), season=1
    )
    assert dict(season["team", "points"].rows()) == dict(found["team", "points"].rows())


def test_other_scores_are_refused_where_places_and_kills_give_the_points():
    damage = as_scores(WHOLE.filter(MATCH <= 12)).with_columns(pl.col("score") * 150)
    with pytest.raises(PlacingsError, match="has scores and no places, but cup gives points"):
        standings(damage)
    assert standings(damage, FORMAT.changed({"use_score": True}))["points"].min() >= 150


@pytest.mark.parametrize("rules", [{"points": [5, 2], "kill_points": 1}, {}])
def test_the_top_scorer_is_not_crowned_for_a_game_that_it_may_not_have_won(rules):
    format = Format(match_point=8, use_score=True, **rules)
    sheet = rows("a:4 b c", "b a:9 c").with_columns(score=pl.Series([9, 2, 0, 5, 11, 0]))
    with pytest.raises(
        PlacingsError, match=r"'a' is on match point in match 'g2'.* Add a column of"
    ):
        standings(sheet.drop("rank"), format)
    assert "title" in standings(sheet.drop("rank"), format, after=1)
    assert "title" in standings(sheet, format)  # the cure: b won that game


def test_where_the_highest_score_wins_a_match_point_needs_no_places():
    sheet = rows("a b c", "a c b").with_columns(score=pl.Series([90, 70, 60, 80, 75, 20]))
    assert "title" not in standings(sheet.drop("rank"), Format(points=[3, 1], match_point=3))


def test_the_real_championship_under_its_plain_preset(shared):
    raw = pl.read_csv(shared("data/formats/algs_championship.csv"))
    log = placings.read(raw.rename({"series": "event"}))
    table = placings.standings("algs-championship", log, stage="groups", system=SYSTEM, runs=50)
    assert table.select("team", "points").row(0) == ("Alliance", 162)
    assert table["reach_final"].sum() == 20
    slip = pl.when(match=20, player="AURORA").then(pl.lit("AUROR A")).otherwise("player")
    with pytest.raises(PlacingsError, match="Did you mean 'AURORA'"):
        standings(raw.with_columns(player=slip), "algs-championship")
