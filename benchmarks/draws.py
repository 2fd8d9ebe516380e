"""Whether the chances of a win, a draw and a loss come true, on the second half of football.

Run `python -m benchmarks.draws`, or name systems. Settings are tuned on the first half, and each
forecast comes from `annotate`, which sees only earlier matches. The log is rated with its scores,
and then from wins, draws and losses alone.
"""

import logging
import sys

import polars as pl

import placings
from benchmarks.lobbies import REAL_LOGS, print_table

SYSTEMS = ["royale", "hindsight", "whr", "glicko2", "elo"]
BINS = 10


def forecasts(rows: pl.DataFrame, system: str) -> pl.DataFrame:
    """`win draw loss result` for each of `rows` in the second half. A row is one side."""
    log = placings.read(rows)
    half = len(log) // 2
    rank, best, worst = pl.col("rank"), pl.col("rank").min(), pl.col("rank").max()
    result = pl.when(best == worst).then(pl.lit("draw")).when(rank == best).then(pl.lit("win"))
    return (
        placings.tune(log.between(0, half), system)
        .annotate(rows)
        .filter(pl.col("match").is_in(log.matches["match"][half:].implode()))
        .select(
            "win",
            "draw",
            loss=1 - pl.col("win") - pl.col("draw"),
            result=result.otherwise(pl.lit("loss")).over("match"),
        )
    )


def three_way_log_loss(sides: pl.DataFrame) -> float:
    """The mean of −ln of the chance that was given to what happened."""
    given = [pl.when(result=outcome).then(outcome) for outcome in ("win", "draw", "loss")]
    return sides.select(-pl.coalesce(given).log().mean()).item()


def reliability(sides: pl.DataFrame) -> pl.DataFrame:
    """By the chance to win: how many `sides`, and each outcome's mean chance and real share."""
    columns = {"sides": pl.len()}
    for outcome in "win", "draw", "loss":
        columns[outcome] = pl.col(outcome).mean()
        columns[f"real_{outcome}"] = (pl.col("result") == outcome).mean()
    return sides.group_by(bin=(pl.col("win") * BINS).floor()).agg(**columns).sort("bin").drop("bin")


def print_tables(title: str, rows: pl.DataFrame, systems: list[str]) -> None:
    found = {system: forecasts(rows, system) for system in systems}
    scores = []
    for system, sides in found.items():
        draws = sides["draw"].mean(), (sides["result"] == "draw").mean()
        scores.append([system, f"{three_way_log_loss(sides):.4f}", *(f"{d:.1%}" for d in draws)])
    print_table([title, "log loss", "draws forecast", "real"], scores)
    for system, sides in found.items():
        table = reliability(sides)
        lines = [[f"{size:,}", *(f"{x:.1%}" for x in shares)] for size, *shares in table.rows()]
        print_table([f"{system}: sides", *table.columns[1:]], lines)


def main() -> None:
    logging.getLogger("placings").setLevel(logging.ERROR)
    rows, systems = pl.read_csv(REAL_LOGS / "football.csv.gz"), sys.argv[1:] or SYSTEMS
    print_tables("With scores", rows, systems)
    print_tables("Without scores", rows.drop("score"), systems)


if __name__ == "__main__":
    main()
