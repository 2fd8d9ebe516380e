"""rate, compare, tune, predict, balance and systems."""

from pathlib import Path

import polars as pl
import pytest

import placings
from placings.systems.registry import SYSTEMS, parse_system
from tests.logs import rows_of
from tests.systems.documented import Surprise

SEASON = Path(__file__).parents[2] / "examples/season.csv"
ELO = ("--system", "elo")
JSON = ("--format", "json")


@pytest.fixture
def games(tmp_path):
    rows = rows_of({"ana": 1, "=1+1": 2}, {"ana": 1, "007": 2}, {"007": 1, "comma": 2})
    rows.with_columns(pl.col("player").replace("comma", "Doe, J")).write_csv(tmp_path / "games.csv")
    return tmp_path / "games.csv"


def test_rate_prints_what_the_library_gives(cli):
    rows = cli("rate", SEASON, *JSON).json()
    table = placings.Hindsight().fit(placings.read(SEASON)).table()
    assert " ".join(rows[0]) == "rank player rating deviation matches last_played status"
    assert [(row["player"], row["rating"]) for row in rows] == table["player", "rating"].rows()
    assert rows[0]["last_played"].endswith("Z")


def test_top_min_matches_and_player_narrow_the_list_and_the_history(cli, games):
    def players(*options):
        return [row["player"] for row in cli("rate", games, *ELO, *JSON, *options).json()]

    assert players("--top", 1) == ["ana"]
    assert players("--min-matches", 2) == ["ana", "007"]
    assert players("--history", "--player", "007") == ["007", "007"]
    assert players("--before-each-match", "--top", 1) == ["ana", "ana"]
    assert players("--as-of", "2025-01-01") == ["ana", "=1+1"]


def test_its_own_output_serves_as_starting_ratings(cli, games, tmp_path):
    assert cli("rate", games, *ELO, "--out", tmp_path / "list.csv").code == 0
    assert "'=1+1" in (tmp_path / "list.csv").read_text()
    options = ("--initial", tmp_path / "list.csv", "--before-each-match")
    first = cli("rate", games, *ELO, *JSON, *options).json()[0]
    assert first == {"match": "m0", "player": "=1+1", "rating": 1495.0, "deviation": None}


def test_explain_and_plot(cli, games, tmp_path):
    options = ("--explain", "ana", "--plot", tmp_path / "a.svg")
    rows = cli("rate", games, *ELO, *JSON, *options).json()
    assert (rows[0]["expected_rank"], rows[0]["place"], rows[0]["change"]) == (1.5, 1, 5)
    assert "ana" in (tmp_path / "a.svg").read_text()


def test_compare_leaves_out_what_cannot_rate_lobbies(cli):
    outcome = cli("compare", SEASON, *JSON)
    rows = outcome.json()
    lobbies = set(SYSTEMS) - {"column", "glicko2", "rif-elo"}
    assert {row["system"] for row in rows} == lobbies | {"chance"}
    assert " ".join(list(rows[0])[:10]) == (
        "system matches pairwise log_loss accuracy mae tau mrr ap ndcg"
    )
    assert "predicts best" in outcome.err
    assert len(cli("compare", SEASON, *ELO, "--per-match", "--start", 0.5, *JSON).json()) == 120


def test_tune_prints_a_system_to_paste(cli):
    pasted = cli("tune", SEASON, *ELO).out.strip()
    assert parse_system(pasted) == placings.tune(placings.read(SEASON), "elo") != placings.Elo()
    assert cli("rate", SEASON, "--system", pasted).code == 0


def test_a_league_is_compared_with_its_own_settings_and_can_still_be_tuned(cli, tmp_path):
    placings.League.init(tmp_path / "a.league", "elo:k=77").add(placings.read(SEASON))
    outcome = cli("compare", tmp_path / "a.league", *JSON)
    assert "elo:k=77" in [row["settings"] for row in outcome.json()]
    assert cli("tune", tmp_path / "a.league").out == cli("tune", SEASON, *ELO).out
    kept = (tmp_path / "a.league").read_bytes()
    assert cli("rate", SEASON, *ELO, "--out", tmp_path / "a.league").code == 2
    assert (tmp_path / "a.league").read_bytes() == kept


def test_predict_takes_names_with_commas(cli, games):
    outcome = cli("predict", games, *ELO, *JSON, "--team", "Doe, J", "--team", "ana")
    assert [row["win"] < 0.5 for row in outcome.json()] == [True, False]
    assert "newcomer" not in outcome.err
    quoted = cli("predict", games, *ELO, *JSON, "--team", '"Doe, J",007', "--team", "ana,anna")
    assert quoted.json()[0]["team"] == '"Doe, J",007'
    assert quoted.err.count("newcomer") == 1


def test_balance_keeps_a_party(cli):
    options = ("--players", "ana,bo,cy,di,ed,fay", "--teams", 3, "--party", "ana,fay")
    rows = cli("balance", SEASON, *JSON, *options).json()
    assert (rows[0]["team"], rows[0]["players"]) == (1, "ana,fay")
    assert sum(row["win"] for row in rows) == pytest.approx(1)


def test_systems_lists_settings_and_defaults(cli):
    rows = {row["system"]: row["settings"] for row in cli("systems", *JSON).json()}
    assert list(rows) == list(SYSTEMS)
    assert rows["elo"].startswith("k=10,d=400")
    assert "w2=19.3" in cli("systems").out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("rate --system elo:kk=1", "no setting 'kk'"),
        ("rate --as-of yesterday", "not a date"),
        ("rate --as-of 1999-01-01", "No match was played"),
        ("rate --explain anna", "Did you mean 'ana'"),
        ("rate --history --explain ana", "only one of"),
        ("rate --history --context duo", "--history does not go with --context"),
        ("rate --annotate --as-of 2025-02-01", "--annotate does not go with --as-of"),
        ("rate --annotate --plot chart.svg", "--annotate does not go with --plot"),
        ("rate --annotate --top 3", "--annotate does not go with a choice of players"),
        ("rate --groups --active-days 0", "--groups does not go with a choice of players"),
        ("rate --plot chart.gif", ".svg"),
        ("rate --out no/such/folder.csv", "cannot be written"),
        ("rate --system glicko2", "two solo players"),
        ("compare --system column:name=mmr", "mmr"),
        ("predict --team ana", "two teams"),
        ("predict --team ana, --team bo", "stray comma"),
        ("predict --team ana --team bo --system previous-rank", "no chances"),
    ],
)
def test_bad_requests_exit_2_with_the_cure(cli, arguments, words):
    command, *options = arguments.split()
    outcome = cli(command, SEASON, *options)
    assert (outcome.code, outcome.out) == (2, "")
    assert words in outcome.err


def test_one_line_in_the_registry_gives_a_new_system_every_command(cli, monkeypatch, tmp_path):
    monkeypatch.setitem(SYSTEMS, "surprise", Surprise)
    monkeypatch.chdir(tmp_path)
    assert "the largest move" in cli("systems").out
    assert cli("tune", SEASON, "--system", "surprise:sharpness=3").out.startswith("surprise:step=")
    assert cli("league", "init", "a.league", "--system", "surprise:step=0.3").code == 0
    assert cli("league", "add", "a.league", SEASON).code == 0
    direct = cli("rate", SEASON, "--system", "surprise:step=0.3", *JSON).json()
    assert cli("rate", "a.league", *JSON).json() == direct
    assert cli("site", "a.league", "--out", "site").code == 0
    assert direct[0]["player"] in (tmp_path / "site/index.html").read_text()


def test_the_verdict_follows_a_text_table_and_stays_out_of_data(cli, tmp_path):
    text = cli("compare", SEASON, *ELO, "--tune")
    assert "pairs in the right order" in text.out
    assert "Tuned:\n  elo:k=" in text.out
    assert "right order" not in text.err
    data = cli("compare", SEASON, *ELO, "--format", "csv")
    assert (data.csv().height, "right order" in data.err) == (2, True)
    cli("compare", SEASON, *ELO, "--out", tmp_path / "scores.txt")
    assert "right order" in (tmp_path / "scores.txt").read_text()


@pytest.mark.parametrize(
    "arguments",
    [
        "compare --report",
        "compare --charts",
        "compare --out",
        "rate --plot",
        "rate --out",
        "tune --out",
        "predict --team a --team b --out",
        "balance --players a,b --out",
    ],
)
def test_a_bad_destination_is_refused_before_the_log_is_read(cli, games, arguments):
    command, *options = arguments.split()
    outcome = cli(command, "absent.csv", *options, games / "under-a-file.html")
    assert outcome.code == 2
    assert "under-a-file.html: cannot be" in outcome.err


def test_a_command_that_fails_leaves_its_destination_as_it_was(cli, tmp_path):
    (tmp_path / "old.html").write_text("kept")
    options = ("--report", tmp_path / "old.html", "--out", tmp_path / "new.csv")
    assert cli("compare", "absent.csv", *options).code == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.html", "kept")]


@pytest.mark.parametrize(
    ("name", "read"), [("list.parquet", pl.read_parquet), ("list.csv.gz", pl.read_csv)]
)
def test_a_file_is_of_the_kind_that_its_ending_names(cli, tmp_path, name, read):
    assert cli("rate", SEASON, *ELO, "--out", tmp_path / name).code == 0
    assert (tmp_path / name).read_bytes().startswith((b"PAR1", b"\x1f\x8b"))
    expected = placings.Elo().fit(placings.read(SEASON)).table()
    assert read(tmp_path / name)["player", "rating"].equals(expected["player", "rating"])


@pytest.mark.parametrize("command", ["rate", "rate --before-each-match", "compare", "tune"])
def test_an_empty_date_does_not_pass_for_none(cli, command):
    assert "not a date" in cli(*command.split(), SEASON, *ELO, "--as-of", "").err


@pytest.mark.parametrize(
    "arguments",
    [
        "check LOG --tidy LOG",
        "rate LOG --out LOG",
        "compare LOG --report LOG",
        "tune LOG --out LOG",
        "predict LOG --team ana --team 007 --out LOG",
        "standings algs LOG --out LOG",
        "tournament algs --field LOG --report LOG",
    ],
)
def test_no_command_writes_over_its_log(cli, games, arguments):
    kept = games.read_bytes()
    outcome = cli(*(games if word == "LOG" else word for word in arguments.split()))
    assert (outcome.code, games.read_bytes()) == (2, kept)
    assert "is the log itself" in outcome.err
