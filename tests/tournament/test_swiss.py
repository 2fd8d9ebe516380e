"""A Swiss has a table, and none of the title chances of a round robin."""

import numpy as np
import polars as pl
import pytest

import placings

EQUAL = "elo:k=0,d=400"


def by_score(waiting, met):
    """Pairs from the top down, with no rematch; None if there are none."""
    if not waiting:
        return []
    first, *others = waiting
    for other in others:
        if frozenset((first, other)) not in met:
            rest = by_score([each for each in others if each != other], met)
            if rest is not None:
                return [(first, other), *rest]
    return None


def by_berger_table(players, number):
    circle = [players - 1, *np.roll(range(players - 1), number * players // 2).tolist()]
    return [(circle[board], circle[-1 - board]) for board in range(players // 2)]


def tournament(players, rounds, swiss, seed=0):
    """The log, and each player's points. Players are numbered from the strongest down."""
    random = np.random.default_rng(seed)
    skill, points, rows, met = -np.sort(random.normal(size=players)), np.zeros(players), [], set()
    for number in range(rounds):
        order = np.argsort(-points, kind="stable").tolist()
        for white, black in by_score(order, met) if swiss else by_berger_table(players, number):
            lead = skill[white] - skill[black] + random.logistic()
            score = 0.5 if abs(lead) < 0.5 else float(lead > 0)
            points[[white, black]] += score, 1 - score
            met.add(frozenset((white, black)))
            rows.append((f"p{white}", f"p{black}", {1: "1-0", 0.5: "1/2-1/2", 0: "0-1"}[score]))
    log = placings.read(pl.DataFrame(rows, ["white", "black", "result"], orient="row"))
    return log, {f"p{player}": own for player, own in enumerate(points)}


def standings(log, **options):
    return placings.standings("chess", log, system=EQUAL, runs=20, **options)


@pytest.mark.parametrize(("players", "rounds"), [(12, 4), (16, 5), (30, 2), (40, 9), (60, 7)])
def test_a_swiss_has_its_table_and_no_chances(players, rounds, caplog):
    log, points = tournament(players, rounds, swiss=True)
    table = standings(log)
    assert dict(table["team", "points"].rows()) == points
    assert "title" not in table and "title" not in standings(log, after=players // 2)
    assert "as in a Swiss" in caplog.text


@pytest.mark.parametrize(("players", "rounds"), [(6, 3), (12, 4), (16, 5), (20, 2), (20, 18)])
def test_a_round_robin_under_way_keeps_its_chances(players, rounds):
    log, _ = tournament(players, rounds, swiss=False)
    assert standings(log)["title"].sum() == pytest.approx(1)


def test_listed_teams_play_a_round_robin_however_they_were_paired():
    log, points = tournament(16, 5, swiss=True)
    assert standings(log, teams=list(points))["title"].sum() == pytest.approx(1)
