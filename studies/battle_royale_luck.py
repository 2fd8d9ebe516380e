"""The table and figures of Rosenbusch, Röttger and Rosenbusch's simulation of battle royales.

Run as `python studies/battle_royale_luck.py`. It writes one page that works offline.
"""

import argparse
from pathlib import Path

import altair as alt
import jinja2
import polars as pl
import vl_convert

from placings import Arena

SKILLS = ["uniform", "normal", "exponential"]
STAGE_3 = {
    "skills": SKILLS,
    "skill_weight": [1, 0.66],
    "terrain": [False, True],
    "skilful_movement": [False, True],
    "loot": ["random", "skilful"],
    "penalty": [0, 0.33],
}
COLOURS = alt.Scale(domain=SKILLS, range=["#0072b2", "#e69f00", "#009e73"])
BY_SKILLS = alt.Color("skills:N", scale=COLOURS, legend=alt.Legend(orient="top"))
SPEARMAN = alt.Y("spearman:Q", title="Spearman correlation of skill and place")


def stronger_half(played):
    """The mean correlation among the stronger half of each field."""
    strong = pl.col("skill") > pl.col("skill").median().over("match")
    games = played.per_player().filter(strong).group_by("match")
    return -games.agg(pl.corr("skill", "rank", method="spearman"))["skill"].mean()


def stage_1(games, seed):
    played = {skills: Arena(skills=skills, shrink=False).simulate(games, seed) for skills in SKILLS}
    return {
        skills: each.table().row(0, named=True) | {"stronger_half": stronger_half(each)}
        for skills, each in played.items()
    }


def figure_2(stage_2):
    base = alt.Chart(stage_2, width=620, height=320).encode(
        alt.X("players:O", title="Players").axis(labelAngle=0),
        alt.XOffset("skills:N", sort=SKILLS),
        BY_SKILLS,
    )
    return (
        base.mark_point(filled=True, size=70, opacity=1).encode(SPEARMAN)
        + base.mark_rule().encode(y="spearman_p20:Q", y2="spearman_p80:Q")
        + base.mark_text(align="left", dx=7).encode(
            SPEARMAN, text=alt.Text("best_wins:Q", format=".1%")
        )
    )


def figure_3(stage_3):
    shape = alt.Shape("skill_weight:N", title="weight of skill").legend(orient="top")
    best_wins = alt.X("best_wins:Q", title="The best player wins").axis(format="%")
    base = alt.Chart(stage_3, width=620, height=320).mark_point(size=50)
    return base.encode(best_wins, SPEARMAN, BY_SKILLS, shape)


def figure_4(stage_3):
    movement = pl.when("skilful_movement").then(pl.lit("skilful")).otherwise(pl.lit("random"))
    base = alt.Chart(stage_3.with_columns(movement=movement), width=270, height=300)
    panels = []
    for feature in ("movement", "loot"):
        across = base.encode(alt.X(f"{feature}:N").axis(labelAngle=0), BY_SKILLS)
        panels.append(
            across.mark_point(opacity=0.4).encode(SPEARMAN)
            + across.mark_line(point=True).encode(SPEARMAN.aggregate("mean"))
        )
    return alt.hconcat(*panels)


def series_figure(series):
    curves = pl.concat(
        each.leads().with_columns(design=pl.lit(name)) for name, each in series.items()
    ).rename({"best_has_led": "has led at some point", "best_leads": "leads at the end"})
    data = curves.unpivot(["has led at some point", "leads at the end"], index=["design", "games"])
    return (
        alt.Chart(data, width=620, height=320)
        .mark_line()
        .encode(
            alt.X("games:Q", title="Games in the series").scale(type="log", nice=False),
            alt.Y("value:Q", title="Chance").axis(format="%"),
            alt.Color("design:N").scale(range=["#009e73", "#e69f00"]).legend(orient="top"),
            alt.StrokeDash("variable:N", title="the best player").legend(orient="top"),
        )
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000, help="for each design")
    parser.add_argument("--runs", type=int, default=1_000, help="series for each repeated design")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("battle_royale_luck.html"))
    asked = parser.parse_args()
    games, seed = asked.games, asked.seed

    stage_2 = Arena().sweep({"players": [10, 100, 1000], "skills": SKILLS}, games, seed)
    stage_3 = Arena().sweep(STAGE_3, games, seed)
    repeated = {"Extended": Arena.extended(), "Stage 2, normal": Arena(skills="normal")}
    series = {name: arena.repeat(500, asked.runs, seed) for name, arena in repeated.items()}
    modes = {"skills": SKILLS, "mode": ["battle-royale", "knockout", "round-robin"]}
    charts = figure_2(stage_2), figure_3(stage_3), figure_4(stage_3), series_figure(series)

    source = Path(__file__).with_suffix(".jinja").read_text(encoding="utf-8")
    page = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined).render(
        asked=asked,
        stage_1=stage_1(games, seed),
        stage_2=stage_2.to_dicts(),
        stage_3=stage_3.sort("spearman", descending=True).to_dicts(),
        extended=Arena.extended().sweep({"penalty_rule": ["published", "skilful"]}, games, seed),
        series={name: each.table().to_dicts() for name, each in series.items()},
        modes=Arena().sweep(modes, games, seed).to_dicts(),
        figures=[vl_convert.vegalite_to_svg(chart.to_dict()) for chart in charts],
    )
    asked.out.write_text(page, encoding="utf-8")
    print(f"Wrote {asked.out}")


if __name__ == "__main__":
    main()
