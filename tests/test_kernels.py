"""The cache of compiled kernels, on real processes."""

import os
import re
import subprocess
import sys

import numba
import numpy as np
import pytest

from placings.forecast.log_loss import _logistic
from placings.kernels import exponential, kernel, record
from placings.kernels.cache import expect_on_disk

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


FINGERPRINT = """
import hashlib, pkgutil, sys
from importlib import import_module
import placings
from placings.kernels.cache import code_of
for found in pkgutil.walk_packages(placings.__path__, "placings."):
    if found.name.split(".")[1] in ("systems", "engine", "forecast", "arena", "tournament", "log"):
        for name, value in vars(import_module(found.name)).items():
            if hasattr(value, "py_func"):
                print(name, value.targetoptions, hashlib.sha256(code_of(value)).hexdigest())
"""


def test_every_process_gives_a_kernel_the_same_name_on_disk():
    def fingerprints(seed):
        variables = os.environ | {"PYTHONHASHSEED": str(seed)}
        command = [sys.executable, "-c", FINGERPRINT]
        return subprocess.run(command, capture_output=True, check=True, env=variables).stdout

    (same,) = {fingerprints(seed) for seed in range(4)}
    assert b"sweep_back" in same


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


PAIR = record([("count", "i4")], ["weight"])


def _shortcuts(values, grid, pairs, index):
    """Has each kind of expression that `kernels/pipeline/` writes in its own way."""
    if index > 0:
        last = values[-index]  # set in one place, which not every way passes
    total = 0.0
    for row in range(len(grid)):
        grid[row, -1] = min(values[row], index) ** 2 + grid[-1 - row, np.uint32(0)]
        values[row] = max(np.int32(row), values[-1])
        pairs[row] = pairs[-1]
        pairs[row].count += min(np.uint32(row), np.int8(-1))
        total += last if index > 0 else pairs[index].weight
    return total


@pytest.mark.parametrize("index", [-2, 0, 3])
def test_the_short_pipeline_computes_what_numbas_own_does(index):
    def outcome(compiled):
        values, grid = np.array([0.3, np.nan, -7.1, 2.5]), np.arange(9, dtype="f4").reshape(3, 3)
        pairs = np.array([(1, 0.5), (2, 1.5), (3, 2.5)], PAIR)
        return compiled(values, grid, pairs, index), values, grid, pairs.tolist()

    short, full = kernel(_shortcuts, allocates=False), numba.njit(_shortcuts, error_model="numpy")
    np.testing.assert_equal(outcome(short), outcome(full))


def test_an_inlined_function_can_print(tmp_path):
    callee = CALLEE.format(2, 3).replace("return", "print(STEP + 0.5); return")
    (tmp_path / "callee.py").write_text(callee)
    (tmp_path / "caller.py").write_text(CALLER)
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    for _ in "compiled", "from disk":
        command = [sys.executable, "-B", tmp_path / "caller.py"]
        done = subprocess.run(command, capture_output=True, text=True, env=variables)
        assert done.stdout.split() == ["2.5", "7"], done.stderr


def test_a_kernel_that_another_process_is_compiling_is_waited_for_once():
    compiled, waits = kernel(lambda x: x + 1), []
    expect_on_disk(compiled, lambda: waits.append(len(compiled.signatures)))
    assert (compiled(1), compiled(1.5), waits) == (2, 2.5, [0])
