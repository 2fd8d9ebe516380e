"""Dates so far from all others that they are likely to be slips, such as 2202 for 2022.

One such date would make everybody else look long idle. Long pauses part the days of play into
eras, and an era that is small beside the main one is taken for a slip.
"""

import numpy as np
from numpy.typing import NDArray

from placings.kernels import Ints
from placings.log.encoded import Mask
from placings.log.moments import DAY

# A pause of up to five years is always believed: it is more than a four-yearly event needs.
ORDINARY_PAUSE = 5 * 366 * DAY
# So is one of up to ten times the longest ordinary pause. The World Cup's for the war was three.
_LONGER_THAN_USUAL = 10
UNTELLING_PAUSE = ORDINARY_PAUSE // _LONGER_THAN_USUAL  # shorter ones make no difference
_FEW_DAYS = 3  # a weekend's play, whose dates one slip can spoil
# A handful of games may well be a collection, with an old one among them. That one, unlike a late
# one, makes nobody else look idle. The number is a judgement.
_FEWEST_BESIDE_AN_EARLY_SLIP = 10


def far_dates(times: NDArray[np.int64]) -> Mask:
    """For the times of matches, in microseconds and in any order, which are far from the others."""
    none = np.zeros(len(times), dtype=np.bool_)
    if not len(times) or times.max() - times.min() <= ORDINARY_PAUSE:
        return none
    day_of_match = times // DAY
    day_of_match -= day_of_match.min()
    matches_on_day = np.bincount(day_of_match)
    days = np.flatnonzero(matches_on_day)
    era_of_day = _eras(days * DAY, _longest_pause(days * DAY))
    era_days = np.bincount(era_of_day)
    era_matches = np.bincount(era_of_day, matches_on_day[days]).astype(np.int64)
    is_slip = _small_eras(era_days, era_matches)
    if len(times) < _FEWEST_BESIDE_AN_EARLY_SLIP:
        is_slip[: np.argmin(is_slip)] = False
    if not is_slip.any():
        return none
    return np.isin(day_of_match, days[is_slip[era_of_day]], kind="table")


def far_from(known: NDArray[np.int64], times: NDArray[np.int64]) -> Mask:
    """Which of `times` are far from those that are `known`, which are in order and are believed.

    However many they are, they are far if no chain of believable pauses leads to a known time.
    """
    if not len(known):
        return np.zeros(len(times), dtype=np.bool_)
    every = np.union1d(known, times)
    era = _eras(every, _longest_pause(known))
    return ~np.isin(era[np.searchsorted(every, times)], era[np.searchsorted(every, known)])


def _longest_pause(times: NDArray[np.int64]) -> int:
    """The longest pause that is believed of those who play at these times, which are in order."""
    pauses = np.diff(times)
    era = _eras(times, ORDINARY_PAUSE)
    in_main_era = era == np.bincount(era).argmax()
    usual = pauses[in_main_era[:-1] & in_main_era[1:]].max(initial=0)
    return max(ORDINARY_PAUSE, _LONGER_THAN_USUAL * int(usual))


def _eras(times: NDArray[np.int64], pause: int) -> Ints:
    """For times in order, the number of each one's era. A longer pause than `pause` ends an era."""
    return np.cumsum(np.diff(times, prepend=times[0]) > pause)


def _small_eras(days: Ints, matches: Ints) -> Mask:
    """Which eras are small beside the main one, which has most days, and then most matches."""
    main = np.lexsort((matches, days))[-1]
    # Slips here and there in a long log. A club that has taken up play again soon has more.
    is_trace = 100 * matches <= matches[main]
    # One slip in as few as three matches, or one evening's sheet among three.
    is_brief = (days <= _FEW_DAYS) & (2 * matches <= matches[main])
    is_small = is_trace | is_brief
    if matches[is_small].sum() >= matches[~is_small].sum():
        is_small[:] = False  # they are the rule, as in an event that is held once a decade
    # A program that writes 1970 for an unknown time may do so for most of its matches.
    is_lone_day = (days == 1) & (days[main] >= 10)
    return np.asarray(is_small | is_lone_day)
