"""A served league's histories and matches are those of a plain replay, wherever they are kept."""

import itertools
import math

import pytest

from placings import League, PlacingsError
from placings.league.database import DamageError, transaction
from placings.league.history import stored
from placings.league.history.pages import NotStoredError, Pages
from placings.league.running import RunningLeague
from tests.league.sheets import duels, season
from tests.league.test_running import NOON, STUDIO, duel, lobbies


class PatientPages(Pages):
    """Makes the history where it is lacking, as the service does."""

    def _read(self, *arguments):
        while True:
            try:
                return super()._read(*arguments)
            except NotStoredError as error:
                stored.extend(self._path, error.until, lambda: None)


def pages_of(running):
    return PatientPages(running.path, running.recent)


def assert_as_explained(league, pages, players):
    ratings = league.ratings()
    for player in players:
        expected = (
            ratings.explain(player).reverse().select("match", "change", "rating", "deviation")
        )
        rows, total = pages.of_player(player, 0, 1000)
        assert total == expected.height
        served = [{name: row[name] for name in expected.columns} for row in rows]
        assert served == [pytest.approx(row, abs=1e-8) for row in expected.to_dicts()]
        assert pages.of_player(player, 3, 4) == (rows[3:7], total)
        for row in rows[::9]:
            moves = {move.pop("player"): move for move in pages.of_match(row["match"])["players"]}
            assert moves[player] == pytest.approx({name: row[name] for name in moves[player]})


def stretches(league):
    with transaction(league.path) as database:
        return database.run("SELECT time, serial, stamp FROM history WHERE bucket = 0 ORDER BY 1")


@pytest.mark.slow
@pytest.mark.parametrize("system", [STUDIO, "elo"])
def test_it_is_the_replay_after_every_kind_of_change(system, address, cramped):
    league = League.init(address("a.league"), system)
    matches = list(lobbies(80))
    with RunningLeague(league.path) as running:
        pages = pages_of(running)
        for change in (
            lambda: running.post(matches[:3]),
            lambda: [running.post([match]) for match in matches[3:50]],
            lambda: running.void("m4"),
            lambda: league.season("two", date="2025-03-04", pull=0.3),
            lambda: running.post(matches[50:]),
            lambda: running.post([matches[0] | {"match": "long ago"}]),
            lambda: league.merge("p4", "renamed"),
            lambda: league.forget("p8"),
            league.rebuild,
        ):
            change()
            assert_as_explained(league, pages, ["p5", "p7"])
        assert_as_explained(league, pages, ["renamed"])
        assert len(stretches(league)) > 5
        void = pages.of_match("m4")
        assert (void["void"], void["players"]) == (True, [])


def test_sheets_have_a_history_and_what_is_stored_of_it_is_made_once(league, cramped):
    league.add(season(40))
    assert not stretches(league)
    with RunningLeague(league.path) as running:
        assert_as_explained(league, pages_of(running), ["p0", "p11"])
        made = stretches(league)
        running.post([duel("new", "p0", "p11")])
        assert_as_explained(league, pages_of(running), ["p0"])
    assert made and stretches(league) == made


def test_elo_by_hand(league):
    """With k = 32: a win between equals is worth 16, and a loss at 16 ahead costs 16.32."""
    with RunningLeague(league.path) as running:
        running.post([duel("a"), duel("b", {"player": "cy", "kills": 3}, "ana", 1, event="cup")])
        rows, total = pages_of(running).of_player("ana", 0, 20)
        match = pages_of(running).of_match("b")
    loss = 32 / (1 + math.exp(-16 / 400))
    assert total == 2 and rows[1]["time"] == NOON
    assert [(row["match"], row["place"], row["teams"]) for row in rows] == [
        ("b", 2, 2),
        ("a", 1, 2),
    ]
    assert [row["change"] for row in rows] == pytest.approx([-loss, 16])
    assert [row["rating"] for row in rows] == pytest.approx([1516 - loss, 1516])
    assert match["event"] == "cup" and match["teams"] == [
        {"rank": 1, "players": [{"player": "cy", "kills": 3}]},
        {"rank": 2, "players": [{"player": "ana"}]},
    ]
    assert [move["player"] for move in match["players"]] == ["cy", "ana"]


def test_an_id_that_sheets_repeat_goes_by_its_day(league):
    for day in "2025-01-06", "2025-01-13":
        league.add(duels(("1", day, "ana", "bo")))
    with RunningLeague(league.path) as running:
        pages = pages_of(running)
        names = [row["match"] for row in pages.of_player("bo", 0, 20)[0]]
        assert names == ["2025-01-13/1", "2025-01-06/1"]
        assert pages.of_match(names[1])["players"][0]["change"] == 16
        assert pages.of_match("2") is None
        with pytest.raises(PlacingsError, match="Name one of '2025-01-06/1'"):
            pages.of_match("1")


def test_a_damaged_history_is_refused_and_rebuild_mends_it(league, cramped):
    league.add(season(40))
    with RunningLeague(league.path) as running:
        before = pages_of(running).of_player("p0", 0, 100)
        with transaction(league.path, write=True) as database:
            database.run("UPDATE history SET content = ?", bytes(44))
        with pytest.raises(DamageError, match=r"its history .*league rebuild"):
            pages_of(running).of_player("p0", 0, 100)
        league.rebuild()
        assert pages_of(running).of_player("p0", 0, 100) == before


def test_a_change_while_it_is_made_leaves_nothing_outdated(league, cramped):
    league.add(season(40))
    changes = {2: lambda: league.void("m1"), 4: lambda: league.forget("p3")}
    steps = itertools.count()

    def before_a_stretch():
        if change := changes.get(next(steps)):
            change()

    with RunningLeague(league.path) as running:
        for _ in range(2):
            stored.extend(league.path, running.recent([]).start, before_a_stretch)
        assert not stretches(league), "it went on with a forgotten id"
        assert_as_explained(league, pages_of(running), ["p0"])
