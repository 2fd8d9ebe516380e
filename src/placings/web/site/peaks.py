"""Each player's peak, as the site shows it."""

import numpy as np
import polars as pl

from placings.ratings.answers.peaks import Standard, counted_history, standard_of
from placings.web.site.context import SiteContext, once_for_each_site


@once_for_each_site
def peaks_of(site: SiteContext) -> pl.DataFrame:
    """`number rank rating deviation time`, highest first. A lucky start is no peak."""
    rows, number = site.results.rows, site.number
    rating, deviation, played = (
        rows[name].to_numpy() for name in ("rating", "deviation", "played")
    )
    is_provisional = site.rules.provisional(rating, deviation, played)
    if site.drifts:  # within one year there is nothing to shift, and no history to go through
        rating = rating + np.repeat(
            standard_of_peaks(site.studied).shift(site.log.day), site.match_sizes
        )
    rating = np.where(is_provisional, -np.inf, rating)
    has_page = np.append(site.people["listed"].to_numpy(), [False, False])
    highest = np.full(len(has_page), -np.inf)
    np.maximum.at(highest, number, rating)
    highest[~has_page | np.isinf(highest)] = np.nan
    at_peak = np.flatnonzero(rating == highest[number])
    best = rows["deviation", "time"][at_peak].with_columns(
        number=number[at_peak], rating=rating[at_peak]
    )
    best = best.unique("number", keep="first", maintain_order=True)
    best = best.sort("rating", descending=True, maintain_order=True)
    return best.with_columns(rank=pl.col("rating").rank("min", descending=True))


@once_for_each_site
def standard_of_peaks(site: SiteContext) -> Standard:
    return standard_of(counted_history(site.snapshot), site.log)
