"""Which dates are taken for slips."""

import numpy as np
import pytest

from placings.log.far_dates import far_dates


def weekly(first: str, weeks: int, games: int = 1) -> list[str]:
    days = np.datetime64(first) + 7 * np.arange(weeks)
    return [str(day) for day in days for _ in range(games)]


def finals(*years: int, games: int = 1) -> list[str]:
    return [f"{year}-07-01" for year in years for _ in range(games)]


CLUB = weekly("2022-01-03", 100, games=6)
OLYMPICS = finals(*range(1896, 1913, 4), *range(1920, 1937, 4), *range(1948, 2025, 4))
CASES = {
    "no matches": ([], []),
    "one match": (["2202-01-03"], []),
    "two matches, of which either may be right": (["2022-01-03", "2202-01-03"], []),
    "a late slip": (CLUB, ["2202-03-07"]),
    "an early slip": (CLUB, ["0222-03-07"]),
    "a wrong decade": (CLUB, ["2012-03-07"]),
    "several slips": (CLUB, ["2202-03-07", "2202-09-05", "1970-01-01", "2052-03-07", "9998-01-01"]),
    "one slip on many days": (CLUB, weekly("2202-01-03", 6)),
    "one of three games": (weekly("2022-01-03", 2), ["2202-01-17"]),
    "one of three evenings": (weekly("2022-01-03", 2, 6), weekly("2202-01-17", 1, 6)),
    "one game of one evening": (weekly("2022-01-03", 1, 5), ["2202-01-03"]),
    "most times unknown": (CLUB, ["1970-01-01"] * 1000),
    "a pause of four years": ([*CLUB, "2027-12-01"], []),
    "a club that took up play again": (CLUB + weekly("2040-01-02", 8, 6), []),
    "a slip beside two eras": (CLUB + weekly("1990-01-01", 50, 6), ["2202-03-07"]),
    "every four years, but for wars": (OLYMPICS, []),
    "one final after a war": (finals(1928, 1932, 1936, 1948), []),
    "a slip in a four-yearly event": (OLYMPICS, ["2204-07-01"]),
    "once a decade": (finals(1980, 1990, 2000, 2010, games=4) + finals(2020, games=10), []),
    "two reunions": (finals(2010, games=10) + finals(2020, games=12), []),
}


@pytest.mark.parametrize(("right", "slips"), CASES.values(), ids=CASES)
def test_only_slips_are_far(right: list[str], slips: list[str]) -> None:
    times = np.array(right + slips, dtype="datetime64[us]").astype(np.int64)
    order = np.random.default_rng(0).permutation(len(times))
    assert far_dates(times[order]).tolist() == (order >= len(right)).tolist()
