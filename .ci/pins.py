"""Turn the output of `pip list --format freeze` into constraints.txt."""

import sys

# An Intel Mac has an older numba (see pyproject.toml), which chooses its own llvmlite and NumPy.
NOT_ON_INTEL_MAC = ("llvmlite", "numba", "numpy")
ELSEWHERE = "; sys_platform != 'darwin' or platform_machine != 'x86_64'"

for pin in sys.stdin.read().splitlines():
    print(pin + ELSEWHERE if pin.partition("==")[0] in NOT_ON_INTEL_MAC else pin)
