"""What pyproject.toml and constraints.txt ask of pip, on platforms that lack some wheels."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = Path(__file__).parents[1]
PINS = (PROJECT / "constraints.txt").read_text()
PLATFORMS = {
    "Linux": ("linux", "x86_64"),
    "Apple silicon": ("darwin", "arm64"),
    "Intel Mac": ("darwin", "x86_64"),
    "Windows": ("win32", "AMD64"),
    "Windows on Arm": ("win32", "ARM64"),
}


def on(platform, lines):
    facts = dict(zip(("sys_platform", "platform_machine"), PLATFORMS[platform], strict=True))
    return [
        each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate(facts)
    ]


def required(platform):
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    return on(platform, [*project["dependencies"], *extras["serve"], *extras["postgres"]])


@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_requirement_allows_its_pin(platform):
    pins = {canonicalize_name(pin.name): pin for pin in on(platform, PINS.splitlines())}
    free = set()
    for requirement in required(platform):
        if pin := pins.get(canonicalize_name(requirement.name)):
            assert str(pin.specifier).removeprefix("==") in requirement.specifier, requirement
        else:
            free.add(requirement.name)
    free.discard("backports.zstd")  # unpinned if the pins were made on Python 3.14
    assert free == ({"llvmlite", "numba", "numpy"} if platform == "Intel Mac" else set())


@pytest.mark.parametrize("platform", PLATFORMS)
def test_only_windows_on_arm_goes_without_charts_and_libpq(platform):
    asked = {(each.name, *each.extras) for each in required(platform)}
    assert ("psycopg",) in asked
    for wheel in ("vl-convert-python",), ("psycopg", "binary"):
        assert (wheel in asked) == (platform != "Windows on Arm")


def test_new_pins_keep_their_markers():
    frozen = "".join(line.partition(";")[0] + "\n" for line in PINS.splitlines())
    script = [sys.executable, PROJECT / ".ci/pins.py"]
    assert subprocess.check_output(script, input=frozen, text=True) == PINS
