import pickle
import re

import pytest

from placings import Format, PlacingsError
from placings.tournament.format import stages_of

BASE = "points = [3, 1]\ngames = 2\n"
GROUPS = BASE + "lobby = 4\n[[stages]]\ngroups = 2\nadvance = 2\n[[stages]]\n"
BRACKET = (
    BASE
    + """lobby = 4
[[stages]]
name = "pools"
groups = 4
groups_per_lobby = 2
[[stages]]
name = "lower"
from = { pools = "3-6" }
[[stages]]
name = "final"
from = { pools = "1-2", lower = "1-2" }
"""
)
ALGS = (12, 9, 7, 5, 4, 3, 3, 2, 2, 2, 1, 1, 1, 1, 1)
PUBG = (10, 6, 5, 4, 3, 2, 1, 1)
PRESETS = {
    "algs": (20, 3, ALGS, 6, None, None, None),
    "algs-championship": (20, 3, ALGS, None, None, None, None),
    "algs-match-point": (20, 3, ALGS, None, 50, None, None),
    "chess": (2, 1, (1, 0), 1, None, None, None),
    "football": (2, 1, (3, 0), 2, None, None, None),
    "knockout": (2, 1, (1, 0), None, 0, None, None),
    "fortnite-world-cup": (100, 1, (10, *[7] * 4, *[5] * 10, *[3] * 10), 6, None, None, None),
    "free-fire-champion-rush": (12, 4, (12, 9, 8, 7, 6, 5, 4, 3, 2, 1), 10, 80, None, None),
    "pubg": (16, 4, PUBG, 12, None, None, None),
    "pubg-mobile-smash": (16, 4, PUBG, 18, None, 12, 10),
}


@pytest.mark.parametrize("name", Format.presets())
def test_presets_hold_the_published_rules_and_a_date(name):
    f = Format.preset(name)
    ending = f.games, f.match_point, f.match_point_after, f.match_point_lead
    assert (f.lobby, f.squad, f.points, *ending) == PRESETS[name]
    draws = {"chess": 0.5, "football": 1, "knockout": 0}
    assert (f.name, f.kill_points, f.draw) == (name, int(name not in draws), draws.get(name))
    assert re.fullmatch(r"\d{4}-\d\d-\d\d", f.dated)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            BASE + "kill_point = 1",
            "kill_point is not a key of a format. Did you mean 'kill_points'",
        ),
        (BASE + "advance = 1", "advance is not a key of a format. It belongs under [[stages]]"),
        (BASE + "kill_points = '1'", "kill_points is '1'"),
        (BASE + "kill_points = nan", "kill_points is nan"),
        (BASE + "kill_cap = -1", "kill_cap is -1"),
        (BASE + "lobby = 1", "lobby is 1"),
        (BASE + "draw = 'half'", "draw is 'half'"),
        (BASE + "pairing = 'swiss'", "Give round-robin or knockout"),
        (BASE + "pairing = 'knockout'\nlobby = 3", "pairing is for games of two sides"),
        (BASE + "pairing = 'round-robin'\nteams = 46", "a round robin takes at most 45"),
        (BASE + "pairing = 'knockout'\n[[stages]]", "pairing makes the stages"),
        (BASE + "teams = 8", "A number of teams is for a pairing"),
        (BASE + "teams = ['Owls', 'Owls']", "each once"),
        (GROUPS + "pairing = 'knockout'", "a whole format that has no [[stages]]"),
        (BASE + "min_games = 2", "min_games is for a match point"),
        (BASE + "match_point = 5\nmin_games = 3", "min_games is 3, but games"),
        (BASE + "name = 3", "name is 3"),
        (BASE + "tie_breaks = 'wins'", "tie_breaks is 'wins'. Give a list"),
        (BASE + "tie_breaks = ['wins', 'kils']", "tie_breaks.2 is 'kils'"),
        (BASE + "match_point_after = 1", "match_point_lead is missing"),
        (BASE + "match_point_lead = 1", "match_point_after is missing"),
        (BASE + "match_point_after = 2\nmatch_point_lead = 1", "match_point_after is 2, but games"),
        (BASE + "match_point = 5\nmatch_point_after = 1\nmatch_point_lead = 1", "Keep one"),
        (BASE + "stages = [1]", "stages.1 is 1"),
        (BASE + "[stages]\ngroups = 2", "stages is {"),
        (BASE + "games 3", "line 3"),
        ("points = [3, 'x']\ngames = 2", "points.2 is 'x'"),
        ("points = [3]\ngames = 2.5", "games is 2.5"),
        ("points = [3]\ngames = true", "games is True"),
        ("points = [3]", "games is missing"),
        ("games = 3", "points gives nothing"),
        (GROUPS + "game = 3", "stages.2.game is not a key of a stage. Did you mean 'games'"),
        (GROUPS + "squad = 3", "stages.2.squad is not a key of a stage. Put it above"),
        (GROUPS + "carry = 2", "stages.2.carry is 2"),
        (GROUPS + "advance = 1", "stages.2.advance is given"),
        (GROUPS + "groups = 2", "stages.2.groups is 2"),
        (GROUPS.replace("advance = 2", ""), "stages.1.advance is missing"),
        (GROUPS.replace("advance = 2", "advance = 3"), "stages.1.advance is 3, which sends 6"),
        (GROUPS.replace("advance = 2", "advance = 5"), "stages.1.advance is 5, but 8 teams"),
        (GROUPS.replace("advance = 2", "advance = 2\ncarry = true"), "stages.1.carry is given"),
        (GROUPS.replace("lobby = 4", "lobby = 600"), "1,200 teams"),
        (BASE + "multiplier = [1, 1, 2]", "multiplier has 3 numbers, but games is 2"),
        (BASE + "multiplier = 0", "multiplier is 0"),
        (BASE + "best_games = 0", "best_games is 0"),
        ("points = 'score'\ngames = 2", "use_score = true"),
        (
            BRACKET.replace("3-6", "2-5"),
            "stage 'final': stages.3.from takes place 2 of stage 'pools', "
            "which already goes to stage 'lower'",
        ),
        (BRACKET.replace("3-6", "3-5, 5"), "stage 'lower': stages.2.from takes place 5"),
        (
            BRACKET.replace("3-6", "3-5"),
            "stage 'lower': stages.2.lobby is 4, so the stage needs 4 teams, but it gets 3. "
            "Change the teams that come to it, or give it lobby = 3",
        ),
        (BRACKET.replace("3-6", "3-7"), "needs 4 teams, but it gets 5"),
        (
            BRACKET.replace("3-6", "6-9"),
            "stage 'lower': stages.2.from takes place 9 of stage 'pools', which has 8",
        ),
        (BRACKET.replace("3-6", "6-3"), "stage 'lower': stages.2.from.pools is '6-3'"),
        (BRACKET.replace('"3-6"', "[3, 6]"), "stages.2.from.pools is [3, 6]. Give places"),
        (BRACKET.replace('{ pools = "3-6" }', '"pools"'), "stages.2.from is 'pools'"),
        (
            BRACKET.replace('pools = "3', 'pool = "3'),
            "names 'pool', which is not an earlier stage. Did you mean 'pools'",
        ),
        (BRACKET.replace('pools = "3', 'final = "3'), "names 'final', which is not an earlier"),
        (
            BRACKET.replace('1-2", lower = "1-2', "1-2, 7-8"),
            "stage 'lower': stages.2.from: no later stage",
        ),
        (
            BRACKET.replace('"lower"', '"pools"'),
            "stages.2.name is 'pools', which is empty or taken",
        ),
        (
            BRACKET.replace("groups = 4", "groups = 4\nadvance = 2"),
            "advance is given, but stage 'lower'",
        ),
        (BRACKET.replace("groups = 4", "groups = 1"), "groups_per_lobby is 2, but groups is 1"),
        (BRACKET.replace("groups = 4", "groups = 60"), "more than 1,000 lobbies"),
        (BRACKET.replace("lobby = 4", "lobby = 5"), "do not make a lobby of 5"),
        (BRACKET.replace("groups = 4", "groups = 4\nmatch_point = 5"), "match_point cannot end"),
        (
            BRACKET + "head_start = { pool = [1] }",
            "stage 'final': stages.3.head_start names 'pool'",
        ),
        (
            BRACKET.replace("groups = 4", "groups = 4\nfrom = { seeds = '2-9' }"),
            "leaves seeds 1 of the 9",
        ),
    ],
)
def test_a_mistake_names_the_file_and_the_key(tmp_path, text, said):
    (path := tmp_path / "cup.toml").write_text(text)
    with pytest.raises(PlacingsError, match=f"^{re.escape(str(path))}: .*{re.escape(said)}"):
        Format.load(path)


def test_the_pubg_presets_break_ties_as_reported():
    assert Format.preset("pubg").tie_breaks[0] == "place_points"
    smash = Format.preset("pubg-mobile-smash").tie_breaks
    assert smash == ("wins", "place_points", "kills", "last_place")


def test_a_stage_is_changed_by_its_name_and_the_format_alone_is_renamed():
    changed = Format.preset("algs-championship").changed(
        {"stages.elimination-1.games": 3, "name": "x"}
    )
    assert [(s.name, s.games) for s in stages_of(changed)[:3]] == [
        ("groups", 6),
        ("elimination-1", 3),
        ("winners", 8),
    ]
    assert pickle.loads(pickle.dumps(changed)) == changed


def test_a_file_gives_its_name_and_may_start_with_a_byte_order_mark(tmp_path):
    (tmp_path / "cup.toml").write_text(GROUPS, "utf-8-sig")
    cup = Format.load(tmp_path / "cup.toml")
    stages = [{"groups": 2, "advance": 2}, {}]
    assert cup == Format(name="cup", points=[3, 1], games=2, lobby=4, stages=stages)
    assert {pickle.loads(pickle.dumps(cup))} == {cup}


def test_what_is_not_a_format_file(tmp_path):
    (tmp_path / "wide.toml").write_text(BASE, "utf-16")
    for source, said in [
        ("alg", "Did you mean 'algs'"),
        (tmp_path, "cannot be read"),
        (tmp_path / "wide.toml", "not UTF-8"),
    ]:
        with pytest.raises(PlacingsError, match=said):
            Format.load(source)


def test_a_preset_is_never_read_from_a_path(tmp_path):
    (tmp_path / "cup.toml").write_text(BASE)
    with pytest.raises(PlacingsError, match="no preset"):
        Format.preset(str(tmp_path / "cup.toml"))


def test_stages_take_the_rules_at_the_top_and_only_the_last_takes_the_ending():
    groups, final = stages_of(Format.parse("match_point = 9\n" + GROUPS + "games = 5"))
    assert (groups.games, groups.match_point, groups.points) == (2, None, (3, 1))
    assert (final.games, final.match_point, final.points) == (5, 9, (3, 1))


def test_a_rule_changes_in_every_stage_unless_one_is_named():
    cup = Format.parse(GROUPS + "games = 5")
    assert [s.games for s in stages_of(cup.changed({"games": 7}))] == [7, 7]
    assert [s.games for s in stages_of(cup.changed({"stages.1.games": 7}))] == [7, 5]
    assert cup.changed({"points.1": 9, "points.4": 2}).points == (9, 1, 0, 2)
    assert [s.points for s in stages_of(cup.changed({"stages.2.points.2": 2}))] == [(3, 1), (3, 2)]
    assert cup == Format.parse(GROUPS + "games = 5")


@pytest.mark.parametrize("key", ["kills", "stages.3.games", "stages.1", "points.0", "games.1"])
def test_a_change_must_name_a_rule(key):
    with pytest.raises(PlacingsError, match=re.escape(key)):
        Format.parse(GROUPS).changed({key: 1})
