"""The cache of compiled kernels, on real processes."""

import os
import re
import subprocess
import sys

import numba
import numpy as np
import pytest

from placings.forecast.log_loss import _logistic
from placings.kernels import exponential

pytestmark = pytest.mark.slow

CALLEE = "from placings.kernels import inline\nSTEP = {}\n@inline\ndef step(): return STEP * {}\n"
CALLER = """
from callee import step
from placings.kernels import kernel
@kernel
def total(x): return x + step()
print(total(1))
"""


def run(folder):
    variables = os.environ | {"NUMBA_CACHE_DIR": str(folder)}
    command = [sys.executable, "-B", folder / "caller.py"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=variables)
    return int(done.stdout), "Compiling" in done.stderr


def test_a_kernel_is_kept_until_its_callee_changes_or_its_file_is_damaged(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(2, 3))
    assert run(tmp_path) == (7, True)
    assert run(tmp_path) == (7, False)
    (tmp_path / "callee.py").write_text(CALLEE.format(2, 4))
    assert run(tmp_path) == (9, True)
    for stored in tmp_path.rglob("*.kernel"):
        stored.write_bytes(b"damaged")
    assert run(tmp_path) == (9, True)


def test_if_numbas_internals_change_it_runs_without_the_cache_and_says_so(tmp_path):
    renamed = "from numba.core.compiler import CompileResult\ndel CompileResult._rebuild, "
    (tmp_path / "callee.py").write_text(CALLEE.format(2, 3))
    command = [sys.executable, "-c", renamed + "CompileResult._reduce" + CALLER]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path)
    assert done.stdout == "7\n"
    assert done.stderr.count("compiles them on every run") == 1


COMMANDS = """
import sys, warnings
from placings.cli import run
warnings.simplefilter("error")
for line in sys.argv[1:]:
    assert run(line.split()) == 0, line
"""


def test_kernels_run_as_plain_python_with_the_same_results(cli, cases, monkeypatch):
    monkeypatch.chdir(cases)
    lines = [
        "compare games.csv",
        "compare duos_tied.csv",
        "rate duos_tied.csv --system royale",
        "predict duos.csv --team a --team b --team c",
        "arena --games 5 --players 12 --extended",
        "tournament algs --runs 2 --games 2",
        "tournament algs --runs 3 --field duos.csv --system trueskill",
    ]
    variables = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    command = [sys.executable, "-c", COMMANDS, *lines]
    done = subprocess.run(command, capture_output=True, text=True, env=variables)
    assert done.returncode == 0, done.stderr
    assert done.stdout == "".join(cli(*line.split()).out for line in lines)


def test_the_quick_exponential_is_the_exponential():
    x = np.concatenate([np.linspace(-700, 700, 2001), np.linspace(-1, 1, 201)])
    found = numba.njit(lambda values: [exponential.exp(value) for value in values])(x)
    np.testing.assert_allclose(found, np.exp(x), rtol=2e-15)


def test_the_loop_over_pairs_uses_vector_instructions():
    caller = numba.njit(lambda a, b, c, d: _logistic(a, b, c, d), error_model="numpy")
    caller(1.0, 1.0, np.ones(9), np.ones(9))
    assert re.search(r"fdiv [a-z ]*<\d+ x double>", caller.inspect_llvm(caller.signatures[0]))
