"""Which rating systems recover true skill, and which metrics rank systems as true skill does.

Run as `python studies/true_skill.py`. Each season is played in the arena, so every player's true
skill is known. Systems are judged on the second half; only `royale` calibrates, on the first.
A game has 60 players from a pool of 600.

`recovery` is the Spearman correlation within a lobby between the ratings that players bring to it
and their true skills. A metric's `agreement` is Kendall's tau between its order of the systems and
their order by recovery, in one season. `picks_best` is how often its first choice is the same.
"""

import argparse

import polars as pl
from scipy.stats import kendalltau

import placings

ARENAS = {
    "solos": placings.Arena(players=60),
    "duos": placings.Arena(players=60, squad=2),
    "fours": placings.Arena(players=60, squad=4),
}
SYSTEMS = ["royale", "whr", "elo", "glicko", "trueskill", "plackett-luce", "previous-rank"]
# The six of the paper on evaluating ratings, then `pairwise`; −1 where lower is better.
METRICS = {"accuracy": 1, "mae": -1, "tau": 1, "mrr": 1, "ap": 1, "ndcg": 1, "pairwise": 1}


def recovery(system, log, season):
    scored = season.filter(pl.col("match") > len(log) // 2).cast({"match": pl.String})
    # A system may have no rating at all for a newcomer, who then counts as the lobby's mean.
    rating = pl.col("rating").fill_null(pl.mean("rating"))
    lobbies = scored.join(system.before_each_match(log), on=["match", "player"]).group_by("match")
    return lobbies.agg(pl.corr(rating, "skill", method="spearman"))["rating"].fill_nan(0).mean()


def judge(season, systems):
    """A row for each system: its recovery and its metrics."""
    log = placings.read(season)
    compared = placings.compare(log, systems, start=0.5)
    found = [(name, recovery(system, log, season)) for name, system in compared.systems.items()]
    truth = pl.DataFrame(found, ["system", "recovery"], orient="row")
    return truth.join(compared.table().select("system", *METRICS), on="system")


def judge_all(season):
    """Only `royale` reads kills, so it also takes part without them."""
    blind = judge(season.drop("kills"), ["royale"]).with_columns(system=pl.lit("royale, no kills"))
    return pl.concat([judge(season, SYSTEMS), blind])


def agreement(judged):
    """A row for each metric in one season."""
    truth = judged["recovery"]
    return pl.DataFrame(
        {
            "metric": metric,
            "agreement": kendalltau(sign * judged[metric], truth).statistic,
            "picks_best": float((sign * judged[metric]).arg_max() == truth.arg_max()),
        }
        for metric, sign in METRICS.items()
    )


def show(title, seasons, by, value):
    """The mean of `value` over seasons, with its standard error, in a column for each arena."""
    error = pl.col(value).std() / pl.len().sqrt()
    table = pl.concat(seasons).group_by(by, "arena", maintain_order=True)
    cells = table.agg(mean=pl.mean(value), error=error.fill_null(float("nan")))
    cells = cells.sort(pl.mean("mean").over(by), descending=True, maintain_order=True)
    print(f"\n{title}\n\n| {by} | {' | '.join(ARENAS)} |\n|---|{'--:|' * len(ARENAS)}")
    for (name,), row in cells.group_by(by, maintain_order=True):
        texts = [f"{mean:.2f} ± {error:.2f}" for mean, error in row["mean", "error"].iter_rows()]
        print(f"| {name} | {' | '.join(texts)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=600, help="in a season")
    parser.add_argument("--seasons", type=int, default=6, help="for each size of squad")
    asked = parser.parse_args()
    systems, metrics = [], []
    for name, arena in ARENAS.items():
        for seed in range(asked.seasons):
            judged = judge_all(arena.season(asked.games, seed, pool=600, newcomers=0.02))
            systems.append(judged.with_columns(arena=pl.lit(name)))
            metrics.append(agreement(judged).with_columns(arena=pl.lit(name)))
    show("Recovery of true skill", systems, "system", "recovery")
    show("Agreement with true skill on the order of systems", metrics, "metric", "agreement")
    show("Picks the system that recovers skill best", metrics, "metric", "picks_best")


if __name__ == "__main__":
    main()
