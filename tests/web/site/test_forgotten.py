"""A forgotten player's matches are on the site, and nothing else of theirs is."""

import re

import polars as pl
import pytest

from placings.web.names import slug
from tests.web.site.pages import build


@pytest.mark.parametrize(("teams", "size", "system"), [(2, 1, "whr"), (3, 2, "glicko")])
def test_they_have_no_page_and_no_link(season, tmp_path, teams, size, system):
    rows = season(players=6, matches=60, teams=teams, size=size).with_columns(
        pl.col("player").replace("p000", "(forgotten 3)")
    )
    pages = build(rows, tmp_path, system, points="algs")
    assert sorted(name for name in pages if name.startswith("players/")) == [
        f"players/{slug(f'p00{number}')}.html" for number in range(1, 6)
    ]
    for path in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        assert "forgotten-3" not in path.name
        assert not re.search("forgotten.3", path.read_text("utf-8")), path
    assert "forgotten player" in pages[f"players/{slug('p001')}.html"].text
    assert any("forgotten player" in pages[name].text for name in pages if "events/" in name)
    assert [row[0] for row in pages["index.html"].rows if row] == ["1", "2", "3", "4", "5"]
