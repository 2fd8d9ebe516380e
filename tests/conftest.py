import io
import itertools
import json
import os
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import polars as pl
import pytest
from hypothesis import settings

import placings
from placings import cli as command_line
from placings.addresses import address_of
from tests.postgres import Server, as_typed, available

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "shared", "postgres"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
    # The browser's driver keeps an event loop running, which other tests must not meet.
    items.sort(key=lambda item: "browser" in item.fixturenames)


@pytest.fixture(scope="session")
def cases():
    """The folder of made-up inputs whose answers were worked out apart from this project."""
    return Path(__file__).with_name("cases")


@pytest.fixture(scope="session")
def shared():
    """The path of a reference file kept beside the project; the test skips without it."""

    def find(name):
        if not (SHARED / name).exists():
            pytest.skip(f"../shared/{name} is absent")
        return SHARED / name

    return find


@pytest.fixture(scope="session")
def real_log(shared):
    return cache(lambda name: placings.read(shared(f"data/logs/{name}.csv.gz")))


@pytest.fixture(scope="session")
def postgres():
    """One real PostgreSQL server for all the tests of a process."""
    if not available():
        if os.environ.get("PLACINGS_NEED_POSTGRES"):
            pytest.fail("no PostgreSQL is installed")
        pytest.skip("no PostgreSQL is installed, so leagues are tested only in files")
    with Server() as server:
        yield server


@pytest.fixture(scope="session")
def new_url(postgres):
    """Gives a new place for a league each time: a schema, which is made sooner than a database."""
    numbers = itertools.count(1)
    return lambda: f"{postgres.url()}?options=-csearch_path%3Dleague_{next(numbers)}"


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def address(request, tmp_path):
    """Gives the address for a league of some name. A test that uses it runs on both stores."""
    if request.param == "sqlite":
        return lambda name: tmp_path / name
    new_url = request.getfixturevalue("new_url")
    return cache(lambda name: address_of(new_url()))


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    def csv(self):
        assert self.code == 0, self.err
        return pl.read_csv(io.StringIO(self.out))


@pytest.fixture
def cli(capfd):
    """Run the command line in this process: cli("rate", path, "--format", "json").json()."""

    def run(*arguments):
        capfd.readouterr()
        code = command_line.run([as_typed(argument) for argument in arguments])
        return Outcome(code, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def browser():
    """One real Chromium for all the tests of a process."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        if os.environ.get("PLACINGS_NEED_CHROMIUM"):
            pytest.fail("no chromium on PATH")
        pytest.skip("no chromium on PATH, so the pages are not tested in a browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A tab with its own cache. `page.problems` collects console errors and outside requests."""
    tab = browser.new_page()
    problems = tab.problems = []
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")
    tab.on("console", lambda line: line.type == "error" and problems.append(line.text))
    tab.on("pageerror", lambda error: problems.append(str(error)))
    tab.on("request", lambda call: call.url.startswith(local) or problems.append(call.url))
    yield tab
    tab.close()
