import re

from placings.tournament.keys import FORMAT_KEYS, STAGE_KEYS
from tests.test_docs import PROJECT


def test_the_manual_has_a_row_for_every_key():
    page = (PROJECT / "docs/reference/tournaments.md").read_text()
    rows = re.findall(r"^\| (`.*?`) \|", page, re.MULTILINE)
    assert {*FORMAT_KEYS, *STAGE_KEYS} <= set(re.findall(r"\w+", " ".join(rows)))
