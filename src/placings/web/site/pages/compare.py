"""The page on which a reader compares players, and what it needs for any two's head to head."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from placings.forecast.pairs import LOGISTIC_DOUBT
from placings.ratings.answers.lineups import Lineups
from placings.ratings.answers.ranking import INACTIVE
from placings.web.names import slug
from placings.web.site.context import SiteContext, grouped
from placings.web.site.files import Data, File, Files, page

_SHARD = 200  # matches in one file, so that a few meetings load little


def compare_files(site: SiteContext, wanted: str | None) -> Files:
    model = site.model.noise_model
    yield page(
        "compare.html",
        "compare.html",
        shard=_SHARD,
        normal=bool(model and model.normal),
        draw_propensity=site.snapshot.state.draw_propensity,
    )
    moves = site.former_names.items()
    yield File("data/moved.js", lambda: Data.of([(slug(old), slug(new)) for old, new in moves]))
    for first in range(0, len(site.log), _SHARD):
        yield File(f"data/matches-{first // _SHARD}.js", partial(_shard, site, first))


def _shard(site: SiteContext, first: int) -> Data:
    matches = site.matches(np.arange(first, min(first + _SHARD, len(site.log))))
    link = pl.format("{}.html#{}", "slug", "anchor")
    return Data.of(matches.select("date", "title", link=link).rows())


def head_to_head_data(
    site: SiteContext, players: range, results: pl.DataFrame
) -> Iterator[dict[str, Any]]:
    """By player: their matches with the team, place and win in each, and their `_strengths`."""
    team = pl.col("team") - site.log.team_start[results["match"].to_numpy()]
    results = results.select("number", "match", team, "place", pl.col("won").cast(pl.Int8))
    lists = grouped(results.group_by("number").agg(pl.all()), "number", players)
    ids = site.people["player"][players.start : players.stop]
    for own, strength in zip(lists, _strengths(site, ids), strict=True):
        yield {"matches": own[0][1:] if own else [[]], "strength": strength}


def _strengths(site: SiteContext, ids: pl.Series) -> list[list[float] | None]:
    """For each player alone, a mean and a variance. versus.js makes a chance from two of those.

    Those who no longer play have none, as they have no chance today.
    """
    model = site.model.noise_model
    playing = pl.col("player").is_in(ids.implode()), pl.col("status") != INACTIVE
    rated = site.current.table.filter(playing).drop_nulls("rating")["player"]
    if model is None or rated.is_empty():
        return [None] * len(ids)
    strength, doubt, noise, _ = Lineups(site.snapshot, rated.to_list()).alone()
    variance = noise + doubt * (1 if model.normal else LOGISTIC_DOUBT)
    pairs = np.column_stack([strength * model.sharpness, variance]).round(4)
    known = dict(zip(rated, pairs.tolist(), strict=True))
    return [known.get(player) for player in ids]
