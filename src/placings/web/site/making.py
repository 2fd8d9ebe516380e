"""Make what a site's pages share: from ratings, or from the site as it was a few matches ago."""

from dataclasses import replace
from typing import Any

from placings.engine.state import State
from placings.log import MatchLog
from placings.ratings.ratings import Ratings, snapshot_of
from placings.ratings.system import System
from placings.systems.registry import system_for
from placings.tournament.format import Format, as_format
from placings.tournament.stage import blaming
from placings.web.site.context import SiteContext
from placings.web.site.tables.lists import past_lists
from placings.web.site.tables.official import official_lists
from placings.web.site.tables.results import results_after, results_of


def site_of(
    ratings: Ratings, given: System, title: str, points: Format | None, started: bool = False
) -> SiteContext:
    """`given` is the system before it learned from the log. `started`: from starting ratings."""
    snapshot, past = snapshot_of(ratings), past_lists(ratings)
    official = official_lists(snapshot)
    # Only ratings that were made as the league makes its own can be set against an official list.
    as_league = not started and given == system_for(ratings.log)
    follows = as_league and bool(official) and official[-1].published_under == given.key
    results = results_of(snapshot)
    return SiteContext(title, points, given, started, ratings, results, past, official, follows)


def site_after(earlier: SiteContext, log: MatchLog, checkpoint: State) -> SiteContext:
    """The site of `log` under an online system, at a cost that follows its last matches.

    Up to `checkpoint`, which comes after all soft resets, it has the matches of `earlier`.
    """
    kept = checkpoint.matches
    latest = log.between(kept, len(log))
    state = earlier.snapshot.engine.advance(checkpoint, latest) if len(latest) else checkpoint
    whole = replace(earlier.snapshot, state=state, logs=(log,))
    ratings: Ratings = Ratings(whole)
    results = results_after(
        earlier.results, whole, replace(whole, start=checkpoint, logs=(latest,))
    )
    past = past_lists(ratings, earlier.past, kept)
    return replace(earlier, ratings=ratings, results=results, past=past)


def stored_points(rules: dict[str, Any]) -> Format | None:
    """The format that a league's rules name for its season tables."""
    with blaming("The league's points, which --points changes"):
        return as_format(rules["points"]) if rules.get("points") else None
