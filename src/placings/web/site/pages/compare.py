"""The page on which a reader compares players, and what it needs for any two's head to head."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from placings.forecast.pairs import LOGISTIC_DOUBT
from placings.ratings.answers.lineups import Lineups
from placings.web.site.context import SiteContext, grouped

_SHARD = 200  # matches in one file, so that a few meetings load little


def write_compare(site: SiteContext) -> None:
    links = site.matches.select("date", "title", link=pl.format("{}.html#{}", "slug", "anchor"))
    for number, part in enumerate(links.iter_slices(_SHARD)):
        site.script(f"matches-{number}", part.rows())
    model = site.model.noise_model
    site.page(
        "compare.html",
        "compare.html",
        shard=_SHARD,
        normal=bool(model and model.normal),
        draw_propensity=site.snapshot.state.draw_propensity,
    )


def head_to_head_data(site: SiteContext) -> Iterator[dict[str, Any]]:
    """By player: their matches with the team, place and win in each, and their `_strengths`."""
    team = pl.col("team") - pl.col("team").min().over("match")
    results = site.results.select("number", "match", team, "place", pl.col("won").cast(pl.Int8))
    lists = grouped(results.group_by("number").agg(pl.all()), "number", site.people.height)
    for own, strength in zip(lists, _strengths(site), strict=True):
        yield {"matches": own[0][1:] if own else [[]], "strength": strength}


def _strengths(site: SiteContext) -> list[list[float] | None]:
    """For each player alone, a mean and a variance. versus.js makes a chance from two of those."""
    model, rated = site.model.noise_model, site.current.table.drop_nulls("rating")["player"]
    if model is None or rated.is_empty():
        return [None] * site.people.height
    strength, doubt, noise, _ = Lineups(site.snapshot, rated.to_list()).alone()
    variance = noise + doubt * (1 if model.normal else LOGISTIC_DOUBT)
    pairs = np.column_stack([strength * model.sharpness, variance]).round(4)
    known = dict(zip(rated, pairs.tolist(), strict=True))
    return [known.get(player) for player in site.people["player"]]
