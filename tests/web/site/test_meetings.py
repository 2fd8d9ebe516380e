from collections import defaultdict
from itertools import permutations

import polars as pl
import pytest

import placings
from placings.web.site.making import site_of
from placings.web.site.tables.meetings import most_met


def meetings(rows, together):
    """(player, other) -> [played, wins, draws], by looking at every pair of every match."""
    counts = defaultdict(lambda: [0, 0, 0])
    for match in rows.partition_by("match"):
        for a, b in permutations(match.drop_nulls("player").to_dicts(), 2):
            if (a["team"] == b["team"]) == together:
                won = a["rank"] == 1 < match["rank"].max() if together else a["rank"] < b["rank"]
                tally = counts[a["player"], b["player"]]
                tally[0] += 1
                tally[1] += won
                tally[2] += not together and a["rank"] == b["rank"]
    return counts


@pytest.mark.parametrize("together", [True, False])
def test_agrees_with_counting_every_pair(season, together):
    rows = season(players=20, teams=3, size=3).with_columns(pl.col("player").replace("p007", None))
    ratings = placings.Elo().fit(log := placings.read(rows))
    names, site = log.players["player"].drop_nulls(), site_of(ratings, placings.Elo(), "", None)
    results = site.results_in(site.rows_of_players(range(len(names))))
    found = most_met(log, site.number, len(names), results, together=together)
    expected = meetings(rows, together)
    for index, name in enumerate(names):
        own = found.filter(number=index)
        most = sorted((tally[0] for (a, _), tally in expected.items() if a == name), reverse=True)
        assert own["played"].to_list() == most[:8]
        for other, *tally in own.select("other", "played", "wins", "draws").rows():
            assert tally == expected[name, names[other]]
