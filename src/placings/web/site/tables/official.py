"""A league's official lists as the site shows them, and the changes from one list to the next."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise

import polars as pl

from placings.log.names import is_listed
from placings.ratings.snapshot import Snapshot
from placings.web.site.tables.lists import RatingList, date_of

_ROUNDING = 1e-6  # points. A rename changes the order of sums, and so a rating's last digits


def official_lists(snapshot: Snapshot) -> list[RatingList]:
    """Those up to the site's date, the earliest first, each with its change from the one before."""
    log, until = snapshot.log, None if snapshot.as_of is None else date_of(snapshot, snapshot.today)
    todays_system = (log.system or "").partition(":")[0]
    lists = [
        RatingList(
            table.filter(is_listed(pl.col("player"))),
            date=date.fromisoformat(day),
            published_under=log.about.get("published_under", {}).get(day, todays_system),
        )
        for day, table in log.about.get("published", {}).items()
        if until is None or day <= until.isoformat()
    ]
    # A change is left out where the league has taken another system, and so another scale.
    return lists[:1] + [
        with_change(later, earlier, log.about["former_names"])
        if later.published_under == earlier.published_under
        else later
        for earlier, later in pairwise(lists)
    ]


def with_change(
    listed: RatingList, earlier: RatingList, former_names: Mapping[str, str]
) -> RatingList:
    """`listed` with everyone's change since an official list, in which they may have another id.

    A player is compared with the row under their own id. Failing that, they are compared with an
    id that has since become theirs: of several, the one with the most matches.
    """
    table = listed.table.drop("change", "new", strict=False)
    id_today = pl.col("player").replace(former_names).alias("id_today")
    before = earlier.table.select("player", id_today, was="rating", had="matches")
    given_up = before.join(table, on="player", how="anti").sort("had", maintain_order=True)
    given_up = given_up.unique("id_today", keep="last")
    renamed = table.join(before, on="player", how="anti").select("player", id_today)
    before = pl.concat([before, renamed.join(given_up.drop("player"), on="id_today")])

    table = table.join(before.drop("id_today"), on="player", how="left", maintain_order="left")
    change, played = pl.col("rating") - pl.col("was"), pl.col("matches") != pl.col("had")
    table = table.with_columns(
        change=pl.when(played | (change.abs() > _ROUNDING)).then(change),
        new=pl.col("was").is_null() & pl.col("rating").is_not_null(),
    )
    return replace(listed, table=table.drop("was", "had"), since=earlier.date)


def preferring_official(
    year_ends: Sequence[RatingList], official: Sequence[RatingList]
) -> list[RatingList]:
    """An official list of 31 December is that year's list, so that no date has two."""
    by_date = {listed.date: listed for listed in official}
    return [replace(by_date.get(listed.date, listed), year=listed.year) for listed in year_ends]
