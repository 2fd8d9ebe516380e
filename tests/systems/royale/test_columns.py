"""The settings that name columns, under both ways of solving the model."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import placings
from placings import Hindsight, PlacingsError, Royale
from placings.engine.settings import values_of, with_values
from placings.systems.registry import parse_system
from placings.systems.royale import model
from tests.logs import by_player, forecast, rows_of
from tests.systems.pools import lobbies
from tests.systems.royale import column_twin

pytestmark = pytest.mark.slow

BOTH = pytest.mark.parametrize("kind", [Royale, Hindsight])
COLUMNS = {"context": "mode", "group": "club", "stats": "deaths"}
COLUMNS |= {"played": "minutes", "quit": "left", "bots": "level"}


def fixed(kind, **settings):
    system = kind(**settings)
    return with_values(system, values_of(system))


def read(rows):
    keep = [name for name in COLUMNS.values() if name in rows]
    return placings.read(rows.drop("truth", strict=False), keep=keep)


def everything(matches=30, seed=0):
    def plant(rows, chance):
        size, first = rows.height, pl.int_range(pl.len()) % 2 == 0
        return rows.with_columns(
            mode=pl.Series(chance.choice(["land", "sea"], matches)).gather(rows["match"]),
            club=chance.choice(["red", "blue", "green", "gold"], size),
            deaths=chance.normal(5, 2, size),
            minutes=chance.uniform(3, 20, size),
            left=first & pl.Series(chance.random(size) < 0.2),
            level=pl.when(pl.col("player") < 2).then(pl.lit("easy")),
        )

    return lobbies(matches, teams=3, size=2, players=10, seed=seed, plant=plant)


@pytest.mark.parametrize("names", [*([name] for name in COLUMNS), list(COLUMNS)], ids="+".join)
def test_the_filter_agrees_with_its_twin(names, monkeypatch):
    monkeypatch.setattr(model, "_BOTS_SPREAD", column_twin.BOTS_SPREAD)
    settings = {name: COLUMNS[name] for name in names} | column_twin.PLAIN
    settings |= {f"{name}_days": 1e12 for name in ("context", "group") if name in names}
    system = fixed(Royale, **settings, **({"stats_weights": -0.3} if "stats" in names else {}))
    rows = everything().drop("time")
    ratings, expected = system.fit(read(rows)), column_twin.rate(system, rows)
    found = ratings.table().select(pl.col("player").cast(int), "rating", "deviation").rows()
    assert len(found) == (8 if "bots" in names else 10)
    if "group" in names:
        found += [((group,), *values) for group, *values in ratings.groups().rows()]
    for key, rating, deviation in found:
        assert [rating, deviation**2] == pytest.approx(expected[key], rel=1e-5, abs=1e-3)
    if "context" in names:
        for player, rating in by_player(ratings.live()).items():
            offset = expected.get((int(player), "sea"), [0])[0]
            at_sea = ratings.table(context="sea").filter(player=player)["rating"][0]
            assert at_sea == pytest.approx(rating + offset, abs=1e-3)


@BOTH
def test_it_recovers_planted_offsets_for_contexts(kind):
    offsets = np.random.default_rng(5).normal(0, 120, (40, 2))

    def plant(rows, chance):
        mode = rows["match"].to_numpy() % 2
        return rows.with_columns(pl.col("truth") + offsets[rows["player"], mode], mode=mode)

    ratings = kind(context="mode").fit(read(lobbies(1500, teams=6, plant=plant)))
    one, other = (ratings.table(context=mode).sort(pl.col("player").cast(int)) for mode in (0, "1"))
    gaps = (one["rating"] - other["rating"]).to_numpy()
    assert np.corrcoef(gaps, offsets[:, 0] - offsets[:, 1])[0, 1] > 0.9
    assert ratings.system.context_spread[0] == pytest.approx(120, rel=0.4)
    teams = [str(gaps.argmax()), str(gaps.argmin())]
    chances = [ratings.predict(teams, context=mode)["win"][0] for mode in (0, None, 1)]
    assert chances[0] > chances[1] > chances[2]


@BOTH
def test_it_recovers_planted_groups_and_keeps_them_apart_from_players(kind):
    worth = np.linspace(-250, 250, 6)

    def plant(rows, chance):
        club = (rows["player"] + rows["match"] // 50 * (1 + rows["player"] // 6)).to_numpy() % 6
        return rows.with_columns(pl.col("truth") + worth[club], club=club, own="truth")

    rows = lobbies(800, teams=6, plant=plant)
    ratings = kind(group="club").fit(read(rows.drop("own")))
    groups = ratings.groups().sort("group")
    assert groups.columns == ["group", "rating", "deviation"]
    np.testing.assert_allclose(groups["rating"] - groups["rating"].mean(), worth, atol=75)
    own = dict(rows.select(pl.col("player").cast(str), "own").rows())
    assert (
        np.corrcoef([(own[p], r) for p, r in by_player(ratings).items()], rowvar=False)[0, 1] > 0.9
    )


@BOTH
def test_a_statistic_gets_its_sign_and_a_useless_one_does_no_harm(kind):
    def plant(rows, chance):
        return rows.with_columns(
            deaths=-pl.col("truth") / 150 + chance.normal(size=rows.height),
            ping=pl.Series(chance.normal(size=400)).gather(rows["player"]),
        )

    rows = lobbies(2000, teams=2, size=2, players=400, plant=plant).drop("truth")
    systems = {"plain": kind(), "both": kind(stats=["deaths", "ping"]), "ping": kind(stats="ping")}
    comparison = placings.compare(placings.read(rows), systems, start=0.5)
    loss = dict(comparison.table()["system", "log_loss"].rows())
    assert loss["both"] < loss["plain"] - 0.01
    assert loss["ping"] < loss["plain"] + 0.004
    deaths, ping = comparison.systems["both"].stats_weights
    assert deaths < -0.3 and abs(ping) < 0.2


@BOTH
def test_an_empty_cell_is_no_evidence(kind):
    rows = everything().with_columns(deaths=pl.lit(None, pl.Float64))
    with_it = fixed(kind, stats="deaths", stats_weights=1).fit(read(rows))
    assert by_player(with_it) == pytest.approx(by_player(fixed(kind).fit(read(rows))))


@BOTH
def test_time_played_recovers_skill_better_and_credits_a_late_joiner_less(kind):
    def plant(rows, chance):
        minutes = pl.Series(np.where(chance.random(rows.height) < 0.5, 1.0, 20.0))
        share = pl.col("minutes") / pl.col("minutes").mean().over("match", "team")
        return rows.with_columns(minutes=minutes, own="truth").with_columns(pl.col("truth") * share)

    rows = lobbies(600, teams=4, size=3, players=150, spread=300, plant=plant)
    own, log = dict(rows.select(pl.col("player").cast(str), "own").rows()), read(rows.drop("own"))
    fits = [
        [(own[p], r) for p, r in by_player(kind(played=c).fit(log)).items()]
        for c in (None, "minutes")
    ]
    plain, timed = (np.corrcoef(fit, rowvar=False)[0, 1] for fit in fits)
    assert 1 - timed < 0.85 * (1 - plain)
    one = rows_of({"ana bo": 1, "cy di": 2}).with_columns(minutes=pl.Series([20, 5, 20, 20]))
    step = fixed(kind, played="minutes").fit(read(one)).explain
    assert step("bo")["change"][0] == pytest.approx(step("ana")["change"][0] / 4, rel=1e-3)


@BOTH
@pytest.mark.parametrize("rank", [1, 2.5, 4])
def test_a_quitter_comes_last_and_teammates_lose_no_more(kind, rank):
    def changes(rank, quit):
        rows = rows_of({"ana bo": rank, "c d": 2, "e f": 3, "g h": 3.5})
        system = fixed(kind, quit="left").live()
        teams = rows.group_by("team", maintain_order=True).all()
        left = [[quit, False], 0, 0, 0]
        return system.add(teams["player"].to_list(), [rank, 2, 3, 3.5], columns={"left": left})

    assert changes(rank, True)["ana"] == pytest.approx(changes(4, False)["ana"], rel=0.2)
    assert changes(rank, True)["bo"] > changes(rank, False)["bo"]


@BOTH
def test_a_solo_who_quits_is_last_and_quitting_is_learned(kind):
    system = fixed(kind, quit="left")
    quits = rows_of({"a": 1, "b": 2, "c": 3}).with_columns(left=pl.Series(["yes", "no", None]))
    last = rows_of({"a": 3, "b": 1, "c": 2}).with_columns(left=0)
    assert by_player(system.fit(read(quits))) == pytest.approx(by_player(system.fit(read(last))))

    def plant(rows, chance):
        left = chance.random(rows.height) < 0.15
        return rows.with_columns(pl.col("truth") - 1000 * left, left=left)

    log = read(lobbies(1500, teams=6, size=3, players=300, spread=250, plant=plant))
    assert kind(quit="left").fit(log).system.quit_cost[0] > 400


@BOTH
def test_bots_are_in_no_list_and_beating_them_gains_next_to_nothing(kind):
    farmed = rows_of(*({"ana": 1, f"bot{n}": 2} for n in range(50)))
    farmed = farmed.with_columns(level=pl.when(pl.col("player") != "ana").then(pl.lit("easy")))
    ratings = kind(bots="level").fit(read(farmed))
    steps = ratings.explain("ana")
    assert (
        ratings.table()["player"].to_list()
        == ratings.history()["player"].unique().to_list()
        == ["ana"]
    )
    assert 0 < steps["rating"][-1] - steps["before"][0] < 30
    assert abs(steps["rating"][-1] - steps["rating"][-26]) < 10


@BOTH
def test_it_learns_what_each_level_of_bots_is_worth(kind):
    def plant(rows, chance):
        level = pl.col("player").replace_strict([0, 1, 2, 3], [1, 1, 2, 2], default=0)
        worth = level.replace_strict([1, 2], [-400.0, 300.0], default=pl.col("truth"))
        return rows.with_columns(truth=worth, level=level)

    rows = lobbies(600, teams=6, players=20, spread=50, plant=plant)
    wins = (
        kind(bots="level")
        .annotate(rows.drop("truth"))
        .tail(1500)
        .group_by("level")
        .agg("win", "rank")
    )
    for _, chances, ranks in wins.rows():
        assert np.mean(chances) == pytest.approx(np.mean(np.array(ranks) == 1), abs=0.06)


@BOTH
def test_no_result_reaches_its_own_prediction_or_an_earlier_one(kind):
    rows, later = everything(60), pl.col("match") >= 40
    changed = rows.with_columns(
        *(
            pl.when(later).then(30 - pl.col(c)).otherwise(c).alias(c)
            for c in ("rank", "deaths", "minutes")
        ),
        left=pl.col("left") ^ later,
    )
    system = fixed(kind, **COLUMNS, stats_weights=0.4)
    one, other = (np.array(forecast(system, read(each))[:3]) for each in (rows, changed))
    np.testing.assert_array_equal(one[:, : 41 * 3], other[:, : 41 * 3])
    assert not np.array_equal(one, other)


def test_live_equals_fit_and_survives_saving(tmp_path):
    rows, system = everything(), fixed(Royale, **COLUMNS, stats_weights=-0.3)
    live = system.live()
    for match in rows.partition_by("match", maintain_order=True):
        teams = match.group_by("team", maintain_order=True).all()
        columns = {name: teams[name].to_list() for name in COLUMNS.values()}
        ranks = teams["rank"].list.first()
        live.add(teams["player"].to_list(), ranks, time=match["time"][0], columns=columns)
        if match["match"][0] == 12:
            live.save(tmp_path / "live.ratings")
            live = placings.load(tmp_path / "live.ratings").live()
    ratings = system.fit(read(rows))
    assert_frame_equal(live.table(context="sea"), ratings.table(context="sea"))
    assert_frame_equal(live.ratings().groups(), ratings.groups())
    teams = [["2", "3"], ["4", "new"], ["5"]]
    assert_frame_equal(live.predict(teams, context="sea"), ratings.predict(teams, context="sea"))


@BOTH
def test_saved_ratings_leagues_explain_and_sites_have_the_columns(kind, tmp_path):
    log, system = read(everything()), fixed(kind, **COLUMNS, stats_weights=-0.3)
    whole = system.fit(log)
    system.fit(log.between(0, 20)).save(tmp_path / "early.ratings")
    league = placings.League.init(tmp_path / "club.league", system)
    league.add(everything().drop("truth"))
    for ratings in (
        placings.load(tmp_path / "early.ratings").update(log.between(20, 30)),
        league.ratings(),
    ):
        assert ratings.system == system == parse_system(str(system))
        assert_frame_equal(ratings.table(context="sea"), whole.table(context="sea"), abs_tol=0.01)
    assert set(COLUMNS.values()) <= set(whole.explain("5").columns)
    assert placings.build_site(log, tmp_path / "site", system=system).exists()
    assert len(list((tmp_path / "site/players").glob("*.html"))) == 8


def test_a_league_tunes_the_weights_that_were_not_given(tmp_path):
    def plant(rows, chance):
        return rows.with_columns(deaths=-pl.col("truth") / 150 + chance.normal(size=rows.height))

    league = placings.League.init(tmp_path / "club.league", "royale:stats=deaths")
    league.add(lobbies(400, players=200, plant=plant).drop("truth"))
    assert league.tune().stats_weights[0] < 0
    assert placings.tune(placings.read(league.path)).stats == "deaths"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("context=map", r"no column 'map'.*keep=\['map'\]"),
        ("stats=club", r"club is '.*' for .* in match '0' \(on 2023-11-14\). Give a number"),
        ("quit=mode", "mode is '.*' for"),
        ("context=match", "30 values in 30 matches"),
        ("played=deaths+minutes", "Name one column"),
        ("context=kills", "meaning of its own"),
        ("context=minutes,played=minutes", "is in `played` too"),
        ("stats=deaths,stats_weights=1+2", "one number for each column"),
        ("context_spread=40", "one number for each column"),
    ],
)
def test_a_column_that_cannot_serve_is_refused(settings, words):
    with pytest.raises(PlacingsError, match=words):
        parse_system(f"royale:{settings}").fit(read(everything()))


def test_a_context_must_have_been_played():
    log = read(everything())
    with pytest.raises(PlacingsError, match="Did you mean 'sea'"):
        fixed(Royale, context="mode").fit(log).table(context="see")
    with pytest.raises(PlacingsError, match="no contexts"):
        fixed(Royale).fit(log).predict(["1", "2"], context="sea")


def test_the_command_line(cli, tmp_path):
    everything().drop("truth").write_csv(path := tmp_path / "log.csv")
    system = ("--system", "royale:context=mode,group=club")
    ratings = Royale(context="mode", group="club").fit(read(everything()))
    listed = cli("rate", path, *system, "--context", "sea", "--format", "csv").csv()
    assert listed["rating"].to_list() == pytest.approx(
        ratings.table(context="sea")["rating"].to_list()
    )
    assert_frame_equal(
        cli("rate", path, *system, "--groups", "--format", "csv").csv(), ratings.groups()
    )
    for command in "predict --team 1 --team 2", "balance --players 1,2,3,4":
        name, *options = command.split()
        assert (
            len({cli(name, path, *options, *system, "--context", c).out for c in ("sea", "land")})
            == 2
        )
    long = "royale:context=mode,stats=deaths+minutes"
    shown = cli(
        "compare",
        path,
        "--system",
        "royale",
        "--system",
        long,
        "--system",
        "club=royale:group=club",
    ).out
    assert {"royale", "royale+mode+deaths+minutes", "club"} <= {
        line.split(" ")[0] for line in shown.splitlines()
    }


@pytest.mark.parametrize(
    ("name", "setting", "most"),
    [
        ("tennis_atp", "context=surface", 0.597),
        ("f1_cars", "group=car", 0.552),
        ("cod_cwl", "context=mode", 0.655),
    ],
)
def test_real_logs(shared, name, setting, most):
    log = placings.read(shared(f"data/logs/{name}.csv.gz"), keep=[setting.partition("=")[2]])
    assert placings.compare(log, [f"royale:{setting}"], start=0.5).table()["log_loss"][0] <= most
