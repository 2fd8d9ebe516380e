import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from placings.cli.application import COMMANDS
from placings.cli.compiling import plan
from placings.cli.compiling.plan import later_tasks_for, tasks_for
from placings.cli.compiling.tasks import every_task

LINES = """
check season.csv --tidy tidy.parquet
rate tidy.parquet --peaks
rate season.csv --explain ana --plot history.svg
rate season.csv --annotate
rate games.csv --system whr --history
rate modes.csv --system hindsight:context=mode,stats=shots --context a
rate modes.csv --system royale:group=mode --groups
compare season.csv --tune --report report.html
compare games.csv --system glicko2 --system rif-elo --system hindsight
tune season.csv --system trueskill
predict season.csv --team ana,bo --team cy,di --team ed,fay
balance season.csv --players ana,bo,cy,di,ed,fay
matchmake season.csv --queue queue.csv --teams 2 --squad 3
versus season.csv ana bo
systems
arena --extended --squad 2 --games 20 --log simulated.csv
arena --sweep mode=battle-royale,knockout,round-robin --games 20
arena --repeat --games 5 --runs 20
tournament algs-match-point algs-championship --runs 20 --report formats.html
tournament algs --field season.csv --team ana,bo --team cy,di --titles --runs 20
standings algs-match-point season.csv --after 3 --runs 20 --report fans.html
standings chess games.csv --games 30 --runs 20
standings algs season.csv --season 2025
league init club.league
league add club.league season.csv
league tiers club.league Bronze Gold=1500
league season club.league Spring --date 2025-02-01 --pull 0.3
league tune club.league
rate club.league
site club.league --out site --points algs
site games.csv --out games
""".strip().splitlines()
RUN = """import shlex, sys
from placings.cli import run
sys.exit(any(run(shlex.split(line)) for line in sys.argv[1:]))"""


@pytest.mark.slow
def test_after_compile_no_command_compiles_anything(tmp_path):
    assert {*COMMANDS} - {line.split()[0] for line in LINES} == {"compile", "serve", "service"}
    work = shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path / "work")
    mode = pl.col("match").rank("dense").mod(2).replace_strict([0, 1], ["a", "b"])
    rows = pl.read_csv(work / "season.csv").with_columns(mode=mode, shots=pl.col("kills") * 3)
    rows.write_csv(work / "modes.csv")

    def run(folder, *lines):
        variables = os.environ | {"NUMBA_CACHE_DIR": str(folder), "TMPDIR": str(tmp_path)}
        command = [sys.executable, "-c", RUN, *lines]
        done = subprocess.run(command, cwd=work, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stderr, {path.name for path in folder.rglob("*.kernel")}

    _, kernels = run(tmp_path / "built", "compile")
    errors, later = run(shutil.copytree(tmp_path / "built", tmp_path / "copied"), *LINES)
    assert later - kernels == set()
    assert "Compiling" not in errors


@pytest.mark.parametrize("line", LINES)
def test_what_is_compiled_ahead_of_a_command_is_a_known_task(line):
    arguments = shlex.split(line)
    assert {*tasks_for(arguments), *later_tasks_for(arguments)} <= {*every_task()}


@pytest.mark.parametrize(
    ("line", "plays"),
    [
        ("tournament algs --field season.csv", True),
        ("standings algs season.csv --after 3", True),
        ("tournament algs", False),
        ("standings algs season.csv", False),
    ],
)
def test_a_tournament_is_compiled_ahead_if_it_is_played_on_ratings(line, plays):
    tasks = tasks_for(line.split())
    assert {"replay royale", "runs"} <= {*tasks} if plays else tasks == []


@pytest.mark.parametrize(
    ("tasks", "expected"),
    [
        (["replay royale", "sweeps"], ["replay royale", "update royale"]),
        (["replay royale:group=club"], ["replay royale:group=club", "update royale:group=club"]),
        (["replay royale", "replay elo"], ["replay royale", "replay elo"]),
        (["runs", "replay royale"], ["runs", "replay royale"]),
        (["replay elo"], ["replay elo"]),
        (["replay whr", "log_loss"], ["log_loss"]),
    ],
)
def test_only_a_lone_long_replay_that_is_missing_is_split(monkeypatch, tasks, expected):
    monkeypatch.setattr(plan, "is_done", {"replay whr", "sweeps"}.__contains__)
    assert plan.still_to_do(tasks) == expected


@pytest.mark.slow
@pytest.mark.parametrize("system", ["hindsight", "royale:group=club"])
def test_a_replay_takes_the_update_that_another_process_compiled(tmp_path, system):
    def updates_after(task):
        code = f"from placings.cli.compiling.tasks import run; run('{task} {system}')"
        variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        subprocess.run([sys.executable, "-c", code], env=variables, check=True)
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("update.*.kernel")}

    compiled = updates_after("update")
    assert len(compiled) == 1
    assert updates_after("replay") == compiled


@pytest.mark.slow
def test_the_tasks_for_a_tournament_leave_it_nothing_to_compile(tmp_path):
    season = str(Path(__file__).parents[2] / "examples/season.csv")
    arguments = ["tournament", "algs", "--field", season, "--runs", "20"]
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    code = f"from placings.cli.compiling.tasks import run; [*map(run, {tasks_for(arguments)})]"
    subprocess.run([sys.executable, "-c", code], env=variables, check=True)
    command = [sys.executable, "-c", RUN, shlex.join(arguments)]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=True)
    assert "Compiling" not in done.stderr
