"""`fit`, `update`, `live.add`, `league add` and a POST give the same ratings and changes.

A made-up story says which matches were played, in what order they arrived, which were voided, and
when seasons started. The slow twin of every step is a `fit` of all that counted by then.
"""

import math
import tempfile
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import placings
from placings.engine import model_of
from placings.engine.settings import values_of, with_values
from placings.league.running import RunningLeague
from placings.log.league.rules import Reset, Tiers
from placings.ratings.ratings import snapshot_of
from placings.systems.registry import SYSTEMS, parse_system

STUDIO = "royale:context=mode,group=club,stats=deaths,stats_weights=-0.2,quit=left,bots=bot"
ONLINE = [name for name in SYSTEMS if name != "column" and model_of(parse_system(name)).online]
ZONES = ["UTC", "America/Chicago", "Asia/Kolkata", "Pacific/Kiritimati", "Australia/Lord_Howe"]
FURTHER = ["mode", "club", "deaths", "left", "bot", "mmr"]
NAMES = ["ana", "bo", "cy", "di", "ed", "fay", "Zoë L", "robot", ""]  # a bot, and nobody
TIERS = Tiers(("low", "high"), (20.0,), placement=2)
FIRST_DAY = datetime(2025, 3, 7)  # clocks change in Chicago two days later


@dataclass
class Story:
    system: placings.System
    zone: str
    matches: list  # in the order of play, each as it is posted
    steps: list  # in the order of arrival: ("add", match), ("void", match) or ("season", reset)


def story_of(written, zone, seed):
    system = parse_system(written)
    system, chance = with_values(system, values_of(system)), np.random.default_rng(seed)
    hours = np.cumsum(chance.choice([1, 2, 5, 30], 12))
    matches = [
        made_up_match(n, int(h), zone, system.duels_only, chance) for n, h in enumerate(hours)
    ]
    turns = np.arange(len(matches)) + chance.choice([0, 0, 1.5, 6.5], len(matches))
    steps = [(turn, "add", match) for turn, match in zip(turns, matches, strict=True)]
    steps.append((turns[4] + chance.uniform(0.1, 4), "void", matches[4]))
    for name, hour in ("two", int(hours[chance.integers(2, 10)])), ("three", int(hours[-1]) + 9):
        reset = Reset(name, instant(hour, zone), pull=0.3)  # the first at the very time of a match
        steps.append((chance.uniform(1, len(matches)), "season", reset))
    return Story(system, zone, matches, [step[1:] for step in sorted(steps, key=lambda s: s[0])])


def instant(hours, zone):
    return FIRST_DAY.replace(tzinfo=ZoneInfo(zone)).astimezone(UTC) + timedelta(hours=hours)


def made_up_match(number, hours, zone, duel, chance):
    sizes = [1, 1] if duel else chance.integers(1, 3, chance.integers(2, 5))
    names = iter(chance.permutation(NAMES[:4] if duel else NAMES))
    is_go = len(sizes) == 2 and number % 5 != 1

    def player():
        name = str(next(names))
        return {
            "player": name or None,
            "kills": int(chance.integers(4)),
            "deaths": int(chance.integers(3)),
            "mmr": int(chance.integers(1000, 2000)),
            "left": int(chance.random() < 0.2),
            "club": [None, "north", "south"][chance.integers(3)],
            "bot": "easy" if name == "robot" else None,
        }

    return {
        "match": f"m{number}",
        "time": instant(hours, zone).isoformat(),
        "event": "cup" if chance.random() < 0.2 else None,
        "weight": int(chance.choice([1, 1, 2])),
        "mode": str(chance.choice(["day", "night"])),
        "handicap": number % 4 if is_go else None,
        "komi": [6.5, -5.5, 0.5][number % 3] if is_go else None,
        "teams": [
            {
                "rank": int(chance.integers(1, 4)),
                "home": int(team == 0),
                "players": [player() for _ in range(size)],
            }
            for team, size in enumerate(sizes)
        ],
    }


def log_of(story, matches, resets=()):
    rows = [
        {key: value for key, value in match.items() if key != "teams"}
        | {"team": f"t{number}", "rank": team["rank"], "home": team["home"], **player}
        for match in matches
        for number, team in enumerate(match["teams"])
        for player in team["players"]
    ]
    text = dict.fromkeys(["event", "club", "bot", "player"], pl.String)
    log = placings.read(
        pl.DataFrame(rows, schema_overrides=text), keep=FURTHER, timezone=story.zone
    )
    return replace(log, resets=tuple(sorted(resets, key=lambda reset: reset.time)), tiers=TIERS)


def add_live(live, match):
    def of_players(key):
        return [[player[key] for player in team["players"]] for team in match["teams"]]

    further = {key: of_players(key) for key in ("club", "deaths", "left", "bot")}
    changes = live.add(
        of_players("player"),
        [team["rank"] for team in match["teams"]],
        home=1,
        kills=of_players("kills"),
        columns={"mode": match["mode"], **further},
        **{key: match[key] for key in ("match", "time", "event", "weight", "handicap", "komi")},
    )
    return {player: None if math.isnan(change) else change for player, change in changes.items()}


def listed(ratings, **options):
    table = ratings.table(**options).drop("rank")
    return {row.pop("player"): row for row in table.to_dicts()}


def assert_same_list(ratings, expected):
    in_context = (
        [{"context": "day"}] if "day" in snapshot_of(expected).state.offsets.keys["value"] else []
    )
    for options in {}, *in_context:
        assert listed(ratings, **options) == close(listed(expected, **options))
    assert snapshot_of(ratings).state.draw_propensity == close(
        snapshot_of(expected).state.draw_propensity
    )


def close(expected):
    if isinstance(expected, dict):
        return {key: close(value) for key, value in expected.items()}
    return pytest.approx(expected, rel=1e-9, abs=1e-9) if isinstance(expected, float) else expected


def changes_in(ratings):
    """By match and player."""
    changes = {match: {} for match in ratings.log.matches["match"]}
    for player in ratings.table()["player"]:
        for match, change in ratings.explain(player)["match", "change"].rows():
            changes[match][player] = change
    return changes


def for_each_story(test):
    test = given(zone=st.sampled_from(ZONES), seed=st.integers(0, 10_000))(test)
    systems = [*ONLINE, STUDIO, "column:name=mmr"]
    return pytest.mark.parametrize("system", systems)(
        settings(max_examples=3, phases=[Phase.generate])(test)
    )


@for_each_story
def test_a_players_changes_add_up_to_their_rating(system, zone, seed):
    story = story_of(system, zone, seed)
    resets = [what for step, what in story.steps if step == "season"]
    ratings = story.system.fit(log_of(story, story.matches, resets))
    for player, rating in ratings.table()["player", "rating"].drop_nulls().rows():
        rows = ratings.explain(player).drop_nulls("change")
        pulls = snapshot_of(ratings).reset_moves.filter(player=player)
        moved = rows["change"].sum() + (pulls["rating"] - pulls["before"]).sum()
        assert rows["before"][0] + moved == close(rating)


@for_each_story
def test_update_and_live_ratings_agree_with_fit(system, zone, seed):
    story = story_of(system, zone, seed)
    resets = [what for step, what in story.steps if step == "season"]
    log = log_of(story, story.matches, resets)
    whole, cut = story.system.fit(log), 1 + seed % 9
    updated = story.system.fit(log.between(0, cut)).update(log.between(cut - 1, 11)).update(log)
    assert_same_list(updated, whole)
    changes = changes_in(whole)
    for match, found in changes_in(updated).items():
        assert found == close(changes[match])
    if not model_of(story.system).live:
        return

    def after_resets(live, due):
        """Live ratings have no seasons, so a log with no match brings the soft resets."""
        return live.ratings().update(replace(log.between(0, 0), resets=tuple(due))).live()

    live = story.system.fit(log.between(0, 1)).live()
    with tempfile.TemporaryDirectory() as folder:
        for number, match in enumerate(story.matches[1:], 1):
            time = datetime.fromisoformat(match["time"])
            if due := [reset for reset in log.resets if reset.time == time]:
                live = after_resets(live, due)
            if number == cut:
                live.save(path := Path(folder, "live.ratings"))
                live = placings.load(path).live()
            assert add_live(live, match) == close(changes[match["match"]])
    assert_same_list(after_resets(live, log.resets).ratings(), whole)


@pytest.mark.slow
@for_each_story
def test_league_add_and_posts_agree_with_fit_at_every_step(system, zone, seed):
    story = story_of(system, zone, seed)
    with tempfile.TemporaryDirectory() as folder:
        added, served = (
            placings.League.init(Path(folder, name), story.system, timezone=zone) for name in "ab"
        )
        for league in added, served:
            league.tiers({"low": None, "high": 20}, placement=2)
        if model_of(story.system).live:
            with RunningLeague(served.path) as running:
                follow_story(story, added, running)
        else:
            follow_story(story, added, None)


def follow_story(story, league, running):
    counted, resets, before = [], [], {}
    for step, what in story.steps:
        if step == "add":
            counted.append(what)
            moved = league.add(log_of(story, [what]))
            (outcome,) = running.post([what]) if running else [None]
        elif step == "void":
            counted.remove(what)
            league.void(what["match"])
            assert not running or running.void(what["match"])
        else:
            resets.append(what)
            for each in [league, placings.League(running.path)] if running else [league]:
                each.season(what.name, date=what.time, pull=what.pull)
        if not counted:
            before = {}
            continue
        twin = story.system.fit(log_of(story, counted, resets))
        after = dict(twin.table()["player", "rating"].rows())
        if step == "add":
            changes = expected_changes(twin, before, after)
            played = set(twin.log.table().filter(match=what["match"])["player"].drop_nulls())
            reported = dict(moved["player", "change"].rows())
            assert played <= reported.keys()
            assert reported == close({player: changes[player] for player in reported})
            assert all(after[player] == close(before[player]) for player in after.keys() - reported)
            if running:
                answer = {move["player"]: move["change"] for move in outcome.players}
                assert answer == close({player: changes[player] for player in played})
        if running:
            assert_same_list(running.ratings(), twin)
        before = after
    assert_same_list(league.ratings(), twin)


def expected_changes(twin, before, after):
    """From one list to the next; for a newcomer, from the rating taken into their first match."""
    changes = {}
    for player, rating in after.items():
        origin = before.get(player)
        if origin is None:
            origin = twin.explain(player)["before"][0]
        changes[player] = None if None in (rating, origin) else rating - origin
    return changes
