import pytest

import placings
from placings.systems.registry import parse_system


def test_settings_are_read_from_text():
    assert parse_system(" elo: k=32 , d=173.72") == placings.Elo(k=32, d=173.72)
    assert str(placings.Elo(k=32)) == "elo:k=32"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("elo2", "Did you mean 'elo'"),
        ("trueskill:bta=3", "Did you mean 'beta'"),
        ("elo:k", "as k=VALUE"),
        ("elo:k=1,k=2", "give k once"),
        ("elo:k=big", "Give a number"),
        ("elo:k=-1", "at least 0"),
        ("elo:d=0", "above 0"),
        ("trueskill:draw=1", "at most"),
        ("column", "column:name=VALUE"),
    ],
)
def test_a_bad_system_is_refused_with_the_cure(text, words):
    with pytest.raises(placings.PlacingsError, match=words):
        parse_system(text)
