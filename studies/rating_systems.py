"""The experiment of "The Evaluation of Rating Systems in Team-based Battle Royale Games".

    python studies/rating_systems.py agg_match_stats_0.csv --party-size 2

It takes any log in the Kaggle PUBG layout or the tidy one, runs the paper's four systems with the
paper's settings, prints the six metrics for each cohort, and writes the paper's figure to a page.
"""

import argparse
import sys

import polars as pl

import placings

# The paper prints τ as ten times the official value; this is its experiment, so that is used.
SYSTEMS = ["elo:k=10,d=400", "glicko", "trueskill:beta=4.16,tau=0.833", "previous-rank"]
METRICS = ["accuracy", "mae", "tau", "mrr", "ap", "ndcg"]
PUBLISHED = "The paper, on PUBG duos: accuracy 0.025, mae 14.5, mrr 0.14, ap 0.0055."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("logs", nargs="+", metavar="LOG")
    parser.add_argument("--party-size", help="2 for the paper's duos, in the Kaggle layout")
    parser.add_argument("--out", default="rating_systems.html")
    given = parser.parse_args()
    where = {"party_size": given.party_size} if given.party_size else None
    log = placings.read(given.logs, where=where)
    comparison = placings.compare(log, SYSTEMS)
    curves, matches = comparison.curves(), pl.col("matches")
    means = [((pl.col(name) * matches).sum() / matches.sum()).round(4) for name in METRICS]
    with pl.Config(tbl_rows=-1, tbl_width_chars=120, tbl_hide_dataframe_shape=True):
        print(curves.group_by("cohort", "system", maintain_order=True).agg(means))
    for cohort in sorted({"best", "frequent"} - set(curves["cohort"])):
        print(f"No player of this log has enough matches for the cohort {cohort!r}.")
    print(comparison.verdict(), PUBLISHED, sep="\n")
    placings.write_report(comparison, given.out)
    print(f"The figure is in {given.out}.")


if __name__ == "__main__":
    try:
        main()
    except placings.PlacingsError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
