"""A column `weight`, which may say how much a match counts, or how heavy somebody is."""

import subprocess
import sys

import pytest

import placings
from tests.readers.samples import said

NAMED = {"weight": "weight"}


def bouts(*weights, header="weight"):
    rows = [f"2025-01-0{day},ana,bo,{weight}\n" for day, weight in enumerate(weights, 1)]
    return f"date,winner,loser,{header}\n" + "".join(rows)


@pytest.mark.parametrize(
    "weights",
    [(73, 81, 66), (-73, -81, "+100"), (10, 10, 20), (0, 0, 70), (1, 70, 70), (73, "open")],
)
def test_body_weights_and_k_factors_are_not_rated(read, weights):
    log = read(bouts(*weights))
    assert said(log, "is not used", "--column weight=weight")
    assert log.table().equals(read(bouts(*weights), columns={"weight": None}).table())


def test_each_rower_has_a_weight(read):
    log = read("race,crew,name,place,weight\n1,x,a,1,71\n1,x,b,1,84\n1,y,c,2,90\n1,y,d,2,77\n")
    assert len(log) == 1 and "weight" not in log.matches


def test_weights_that_are_meant_are_rated(read):
    assert read(bouts(20, 40), columns=NAMED).matches["weight"].to_list() == [20, 40]
    assert read(bouts(20, 40, header="Match weight")).matches["weight"].to_list() == [20, 40]
    assert read(bouts(1, 1, 20)).matches["weight"].to_list() == [1, 1, 20]
    assert read(bouts(10, 8)).matches["weight"].to_list() == [10, 8]


def test_a_log_keeps_its_weights_when_it_is_read_again(read, tmp_path):
    log = read(bouts(20, 40), columns=NAMED)
    league = placings.League.init(tmp_path / "club.league", "elo")
    league.add(log)
    for source in (log.table(), league.export(), [log, log]):
        assert placings.read(source).matches["weight"].to_list() == [20, 40]


@pytest.mark.parametrize("ending", ["csv", "json", "jsonl", "parquet"])
def test_a_tidy_file_keeps_its_weights(save, tmp_path, ending):
    tidy = tmp_path / f"tidy.{ending}"
    check = ["check", save(bouts(20, 40)), "--column", "weight=weight", "--tidy", tidy]
    subprocess.run([sys.executable, "-m", "placings", *check], check=True, capture_output=True)
    assert placings.read(tidy).matches["weight"].to_list() == [20, 40]
