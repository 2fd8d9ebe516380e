import pandas as pd
import polars as pl
import pytest

import placings
from placings.readers.diagnostics import Diagnostics
from placings.readers.options import Options
from placings.readers.origins import read_origins
from placings.reading import read_league
from tests.readers.samples import CLEAN


def traced(source, **options):
    found = read_origins(source, Options.of(**options), Diagnostics(), read_league)
    assert found.log.table().equals(placings.read(source, **options).table())
    players = found.log.table()["player"]
    return found.table, list(zip(players, found.row.tolist(), found.column, strict=True))


@pytest.mark.parametrize("kind", [pl.DataFrame, pd.DataFrame])
def test_rows_of_players_out_of_order(kind):
    days = ["2025-01-02", "2025-01-01", "2025-01-03", "2025-01-02", "2025-01-01"]
    cells = {"game": [1] * 5, "date": days, "player": [7, 8, 7, 8, 7], "rank": [1, 1, 1, 2, 2]}
    table, origins = traced(kind(cells))
    assert table.equals(pl.DataFrame(cells))
    assert origins == [("7", 4, None), ("8", 1, None), ("7", 0, None), ("8", 3, None)]


def test_rows_of_games_and_of_teams(save):
    table, origins = traced(pl.DataFrame({" Winner": ["b"], "loser": ["a"], "memo": [[1]]}))
    assert table.columns[0] == " Winner" and origins == [("a", 0, "loser"), ("b", 0, " Winner")]
    _, origins = traced(save("game,p1,p2,rank\n1,b,a,1\n\n1,,c,2\n"))
    assert origins == [("a", 0, "p2"), ("b", 0, "p1"), ("c", 2, "p2")]
    _, origins = traced(save("game,roster,rank\n1,c,1\n1,a & b,2\n"))
    assert origins == [("a", 1, "roster"), ("b", 1, "roster"), ("c", 0, "roster")]


def test_several_files_a_filter_and_a_log(save):
    other = '{"id":9,"date":"2025-03-01","players":[{"id":"x","rank":1},{"id":"y","rank":2}]}'
    paths = [save(CLEAN), save(other, "more.json")]
    table, origins = traced(paths, where={"rank": [1, 2]})
    assert table.height == 9 and origins[-2:] == [("x", 7, None), ("y", 8, None)]
    assert all(table["player"][row] == player for player, row, _ in origins[:-2])
    table, origins = traced(placings.read(paths[0]))
    assert [row for _, row, _ in origins] == list(range(table.height))


@pytest.mark.parametrize(
    ("text", "origins"),
    [
        ("W1,W2,L1,L2\nb,a,c,\n", [("a", 0, "W2"), ("b", 0, "W1"), ("c", 0, "L1")]),
        ("Winners,Losers\nb/a,c\n", [("a", 0, "Winners"), ("b", 0, "Winners"), ("c", 0, "Losers")]),
        ("1st,2nd\nb,a\n", [("a", 0, "2nd"), ("b", 0, "1st")]),
        ("Name,G1,G2\nb,,1\na,,2\n", [("a", 1, "G2"), ("b", 0, "G2")]),
        ("Name,R1\nb,2+\na,1-\n", [("a", 1, "R1"), ("b", 0, "R1")]),
    ],
)
def test_other_layouts(save, text, origins):
    assert traced(save(text))[1] == origins


def test_a_bad_row_is_named_as_in_plain_reading(save):
    path = save("match,player,rank\n1,ana,1\n1,bo,2,stray\n", "results.csv")
    with pytest.raises(placings.PlacingsError, match=r"results\.csv, row 3"):
        read_origins(path, Options(), Diagnostics(), read_league)
