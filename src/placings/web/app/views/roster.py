"""Everybody whose name can be picked, and whom a typed name stands for."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import polars as pl

from placings.log.names import is_listed
from placings.ratings.changes.story import FORGOTTEN
from placings.web.app.live.edition import Edition
from placings.web.names import labels
from placings.web.site.context import SiteContext
from placings.web.site.tables.search import folded

# These are judgements.
OFFERED = 300  # names that a form offers. In a larger league the others are typed
_NEAR = 0.75  # difflib's ratio for one wrong letter in four
_MOST_COMPARED = 2_000  # names. Among more, a near one must begin or end alike
_MOST_NEAR = 3
_ENDS = 3


class Found(NamedTuple):
    """What a typed name stands for."""

    player: str | None  # None if it is new
    label: str
    near: tuple[str, ...] = ()  # for a new one, the labels that it may be a slip for

    @property
    def id(self) -> str:
        """Their own, or the one that a new player gets."""
        return self.player or self.label


def roster_of(edition: Edition) -> pl.DataFrame:
    """`player label seen`: those with a rating, and those who have only joined.

    `seen` is the number of a player's last match, and is null before the first.
    """
    if roster_of not in edition.site.parts:
        rated = _rated(edition.site)
        joined = edition.ledger.renamed(edition.ledger.players.select("player")).unique()
        joined = joined.filter(is_listed(pl.col("player"))).join(rated, "player", "anti")
        everybody = [joined.with_columns(labels(joined)), rated]
        edition.site.parts[roster_of] = pl.concat(everybody, how="diagonal")
    roster: pl.DataFrame = edition.site.parts[roster_of]
    return roster


def _rated(site: SiteContext) -> pl.DataFrame:
    seen = np.full(len(site.links.html), -1)
    seen[site.number] = site.log.match_of_row()  # of several, the last one stays
    people = site.people.with_columns(seen=pl.Series(seen[: site.people.height]).replace(-1, None))
    return people.filter("listed").select("player", "label", "seen")


def recent_names(edition: Edition) -> list[str]:
    """The labels of those who played last, and then of those who have yet to."""
    recent = roster_of(edition).top_k(OFFERED, by="seen")
    recent = recent.sort("seen", "label", descending=[True, False], nulls_last=True)
    return recent["label"].to_list()


def member(edition: Edition, player: str) -> Found | None:
    """Who the id in a member's cookie is today; None if they have been forgotten."""
    found = roster_of(edition).filter(player=edition.ledger.name_of(player))
    return Found(found["player"][0], found["label"][0]) if found.height else None


def labels_by_id(edition: Edition, players: Iterable[str]) -> dict[str, str]:
    """What to call each of some ids. The anonymous are the empty one."""
    ids = pl.DataFrame({"player": list(set(players))}, {"player": pl.String})
    known = roster_of(edition).filter(pl.col("player").is_in(ids["player"].implode()))
    others = pl.when(is_listed(pl.col("player"))).then(labels(ids)).otherwise(pl.lit(FORGOTTEN))
    fallbacks = dict(ids.with_columns(label=others).rows())
    return fallbacks | dict(known["player", "label"].rows()) | {"": "anonymous"}


def find(edition: Edition, names: Sequence[str]) -> list[Found]:
    """By label, or else by id or former id."""
    roster, league = roster_of(edition), edition.ledger
    ids = [league.name_of(name) for name in names]
    rows = roster.filter(pl.col("label").is_in(list(names)) | pl.col("player").is_in(ids))
    by_id = {player: Found(player, label) for player, label in rows["player", "label"].rows()}
    by_label = {found.label: found for found in by_id.values()}
    found = [by_label.get(name) or by_id.get(id) for name, id in zip(names, ids, strict=True)]
    if all(found):
        return [each for each in found if each]
    known = roster.select("label", plain=folded(pl.col("label")))
    pairs = zip(found, names, strict=True)
    return [each or Found(None, name, _near(known, name)) for each, name in pairs]


def _near(known: pl.DataFrame, name: str) -> tuple[str, ...]:
    """Those that are spelled much alike, or that have `name` as some of their words."""
    wanted, plain = pl.select(folded(pl.lit(name))).item(), pl.col("plain")
    if not wanted:
        return ()
    if known.height > _MOST_COMPARED:
        alike = plain.str.starts_with(wanted[:_ENDS]) | plain.str.ends_with(wanted[-_ENDS:])
        known = known.filter(alike).sort(plain != wanted).head(_MOST_COMPARED)
    label_of, words = dict(known["plain", "label"].rows()), set(wanted.split())
    # `player 12` is no slip for `player 13`.
    digits = _digits(wanted)
    fits = [each for each in label_of if not digits or _digits(each) in ([], digits)]
    near = get_close_matches(wanted, fits, _MOST_NEAR, _NEAR)
    near += [each for each in fits if words < set(each.split()) or {each} < words]
    return tuple(label_of[each] for each in dict.fromkeys(near))[:_MOST_NEAR]


def _digits(text: str) -> list[str]:
    return re.findall(r"\d+", text)
