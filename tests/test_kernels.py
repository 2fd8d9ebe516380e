"""The cache of compiled kernels, on real processes."""

import os
import subprocess
import sys

CALLEE = "from placings.kernels import inline\nSTEP = {}\n@inline\ndef step(): return STEP * {}\n"
CALLER = """
from callee import step
from placings.kernels import kernel
@kernel
def total(x): return x + step()
print(total(1))
"""


def run(folder):
    variables = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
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
    for stored in tmp_path.rglob("*.nbc"):
        stored.write_bytes(b"damaged")
    assert run(tmp_path) == (9, True)
