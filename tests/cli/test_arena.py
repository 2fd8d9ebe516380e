import pytest

import placings


def test_the_command_gives_the_librarys_table(cli):
    found = cli(
        *("arena", "--players", 12, "--skills", "normal", "--no-shrink", "--squad", 2),
        *("--games", 40, "--seed", 3, "--format", "json"),
    )
    arena = placings.Arena(12, "normal", shrink=False, squad=2)
    assert found.json() == arena.simulate(40, seed=3).table().to_dicts()


def test_options_change_the_extended_design(cli):
    found = cli(
        "arena", "--extended", "--no-terrain", "--penalty", 0, "--games", 9, "--format", "json"
    )
    assert (
        found.json()
        == placings.Arena.extended(terrain=False, penalty=0).simulate(9).table().to_dicts()
    )
    assert "--penalty-rule changes nothing" in found.err


@pytest.mark.parametrize("text", [None, "0\n\n0.5\n", "\ufeffplayer,Skill\nana,0\nbo,0.5\n"])
def test_own_skills_come_from_the_line_or_a_file(cli, tmp_path, text):
    path = tmp_path / "skills.csv"
    path.write_text(text or "", encoding="utf-8")
    skills = path if text else "0,0.5"
    table = cli("arena", "--skills", skills, "--games", 1, "--per-player", "--format", "csv").csv()
    assert table.select("skill", "rank", "kills").rows() == [(0, 2, 0), (0.5, 1, 1)]


def test_skills_on_another_scale_get_a_note_where_the_scale_matters(cli):
    ratings = ("arena", "--skills", "1400,1600", "--games", 1)
    assert "from 0 to 1" not in cli(*ratings).err
    assert "from 0 to 1" in cli(*ratings, "--loot", "random").err


def test_a_bad_skill_in_a_file_is_named_by_its_row(cli, tmp_path):
    (path := tmp_path / "skills.csv").write_text("skill\n0.5\nhigh\n")
    refused = cli("arena", "--skills", path)
    assert refused.code == 2
    assert "skills.csv, row 3: found 'high'" in refused.err


def test_a_sweep_gives_one_table_and_a_chart(cli, tmp_path):
    sweeps = ("--sweep", "skill-weight=0.5,1", "--sweep", "shrink=on,off", "--sweep", "loot=off")
    chart = tmp_path / "sweep.svg"
    table = cli("arena", *sweeps, "--games", 20, "--chart", chart, "--format", "csv").csv()
    assert table[:, :3].rows() == [(w, on, "off") for w in (0.5, 1) for on in (True, False)]
    assert "false, off" in chart.read_text()


def test_repeated_games_are_drawn_on_an_offline_page(cli, tmp_path, page):
    chart = tmp_path / "series.html"
    found = cli(
        *("arena", "--repeat", "--skills", "0.2,0.6", "--games", 2, "--runs", 500),
        *("--certainty", 0.6, "--certainty", 0.99, "--chart", chart, "--format", "json"),
    )
    assert [row["games_needed"] for row in found.json()] == [1, None]
    assert "more than 2 games" in found.err
    page.goto(chart.as_uri())
    page.get_by_text("leads at the end").wait_for()
    assert page.problems == []


@pytest.mark.parametrize("name", ["season.csv", "season.parquet"])
def test_a_season_can_be_read_back(cli, tmp_path, name):
    options = ("--players", 6, "--squad", 2, "--games", 30, "--pool", 8, "--newcomers", 0)
    assert cli("arena", "--log", tmp_path / name, *options).code == 0
    log = placings.read(tmp_path / name)
    assert (len(log), log.players.height, log.largest) == (30, 8, (3, 6))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--players 1", "from 2 to 10,000"),
        ("--skill-weight 2", "from 0 to 1"),
        ("--skills unifrom", "Did you mean 'uniform'"),
        ("--games 0", "games is 0"),
        ("--sweep players", "Write it like"),
        ("--sweep players=2,x", "players is 'x'"),
        ("--sweep players=2 --sweep players=3", "swept twice"),
        ("--sweep players=2 --chart a.gif", ".svg"),
        ("--sweep players=2 --repeat", "do not go together"),
        ("--chart a.svg", "--chart needs --sweep or --repeat"),
        ("--newcomers 0", "--newcomers needs --log"),
        ("--repeat --certainty 90", "certainty is 90"),
        ("--log absent/a.csv --games 1", "cannot be written"),
        ("--log a.csv --newcomers 2", "newcomers is 2"),
    ],
)
def test_bad_options_are_refused_and_write_nothing(cli, tmp_path, monkeypatch, line, message):
    monkeypatch.chdir(tmp_path)
    refused = cli("arena", *line.split())
    assert (refused.code, refused.out) == (2, "")
    assert message in refused.err
    assert list(tmp_path.iterdir()) == []
