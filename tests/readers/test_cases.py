"""Each case gives the log that its keeper meant, as it is or by a command that is offered."""

import csv
import io
import json
import random
import shlex
import string
from pathlib import Path

import fastexcel
import polars as pl
import pytest

from tests.readers.samples import commands
from tests.readers.test_formats import workbook

CASES = Path(__file__).parents[1] / "cases"
# The keeper alone knows these. Each has the right command first, and then another.
TWO_READINGS = ("black_first.csv",)
# No layout has these, or rows that lack a date must be left out.
NOT_READ = ("count_then_names_no_header.csv", "three_boards_a_row_no_header.csv")
PARTLY_DATED = "winner_names_a_key.json"
MEANINGLESS = {
    "numbered": lambda number: f"c{number + 1}",
    "lettered": lambda number: string.ascii_uppercase[number % 26] * (1 + number // 26),
    "gibberish": lambda number: "".join(random.Random(number).choices("qzxjvk", k=6)),
}


def files(folder):
    paths = sorted((CASES / folder).iterdir())
    return [path for path in paths if path.with_suffix(".expected.csv").exists()]


def name_of(path):
    return path.name


def matches(table, who="player"):
    """For each match in order, its time, its teams from the best on, and any kills."""
    found = []
    for match in table.partition_by("match"):
        match = match.with_columns(pl.col("rank").cast(pl.Float64).rank("dense"))
        teams = match.group_by("team", "rank").agg(pl.col(who).sort())
        time = (match.get_column("time", default=[None])[0] or "").removesuffix("T00:00:00Z")
        found.append((time, sorted(teams.select("rank", who).rows())))
    return found


@pytest.fixture
def readings(cli, tmp_path):
    """The table that `check` makes of a file, or else that of each command which it offers."""
    tidy = tmp_path / "tidy.csv"

    def table(*arguments):
        outcome = cli(*arguments)
        return outcome, None if outcome.code else pl.read_csv(tidy, infer_schema=False)

    def read(path):
        outcome, unasked = table("check", path, "--tidy", tidy)
        assert outcome.code in (0, 2)
        return unasked, [table(*shlex.split(line)[1:])[1] for line in commands(outcome)]

    return read


def is_meant(table, path, times=True):
    """Whether a table is a case's log. Players may go by their ids or by their names."""
    meant = pl.read_csv(path.with_suffix(".expected.csv"), infer_schema=False)
    if not times:
        table, meant = (each.drop("time", strict=False) for each in (table, meant))
    if "kills" in meant and times:
        kills = (
            sorted(t.select("player", pl.col("kills").cast(float)).rows()) for t in (table, meant)
        )
        assert next(kills) == next(kills)
    found = [matches(table, who) for who in ("player", "name") if who in table]
    return any(sorted(each) == sorted(matches(meant)) for each in found) and any(
        [time for time, _ in each] == [time for time, _ in matches(meant)] for each in found
    )


@pytest.mark.parametrize("path", files("layouts") + files("shapes"), ids=name_of)
def test_a_case_is_read_right_and_no_offered_command_misreads_it(readings, path):
    unasked, offered = readings(path)
    if path.name in NOT_READ:
        assert unasked is None and not offered
    elif path.name == PARTLY_DATED:
        meant = pl.read_csv(path.with_suffix(".expected.csv"), infer_schema=False)
        assert matches(offered[0]) == matches(meant.drop_nulls("time"))
    elif path.name in TWO_READINGS:
        assert [is_meant(table, path) for table in offered] == [True, False]
    else:
        tables = offered if unasked is None else [unasked]
        assert tables and all(is_meant(table, path) for table in tables)


def renamed(path, header):
    """The bytes of a case whose every header, or key, is `header` of its number."""
    names = {}

    def rename(name):
        return names.setdefault(name, header(len(names)))

    def within(value):
        if isinstance(value, dict):
            return {rename(name): within(item) for name, item in value.items()}
        return [within(item) for item in value] if isinstance(value, list) else value

    if path.suffix == ".xlsx":
        book = fastexcel.read_excel(path)
        sheets = {tab: book.load_sheet(tab).to_polars() for tab in book.sheet_names}
        return workbook(
            **{tab: [[*map(rename, t.columns)], *t.rows()] for tab, t in sheets.items()}
        )
    text = path.read_text("utf-8-sig")
    if path.suffix in (".json", ".jsonl"):
        documents = text.splitlines() if path.suffix == ".jsonl" else [text]
        return "\n".join(json.dumps(within(json.loads(each))) for each in documents).encode()
    first, rest = text.split("\n", 1)
    separator = max(",;\t", key=first.count)
    columns = len(next(csv.reader(io.StringIO(first), delimiter=separator)))
    body = text if "no_header" in path.name else rest
    return f"{separator.join(map(header, range(columns)))}\n{body}".encode()


TABLES = [
    path
    for path in files("layouts") + files("shapes")
    if path.suffix in (".csv", ".tsv", ".json", ".jsonl", ".xlsx")
]


@pytest.mark.parametrize("scheme", MEANINGLESS)
@pytest.mark.parametrize("path", TABLES, ids=name_of)
def test_under_meaningless_headers_a_case_is_read_right_or_refused(cli, tmp_path, path, scheme):
    copy, tidy = tmp_path / path.name, tmp_path / "tidy.csv"
    copy.write_bytes(renamed(path, MEANINGLESS[scheme]))
    outcome = cli("check", copy, "--tidy", tidy)
    assert outcome.code in (0, 2)
    if outcome.code == 0:
        table = pl.read_csv(tidy, infer_schema=False)
        assert is_meant(table, path), outcome.err
