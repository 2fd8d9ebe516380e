"""How two versions of one match differ.

A match's content is its time, event and weight, who played with whom, and the values in their rows.
The order of the rows is no part of it.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from placings.log.cells import comparable
from placings.log.handicaps import HANDICAP, KOMI, has_terms
from placings.log.identity import SECTIONS, gains_time_of_day
from placings.log.match import Match
from placings.log.statistics import STATISTICS

# Leaving one of these out changes the result. A further column may be left out.
_RESULT_COLUMNS = ("home", HANDICAP, KOMI, *STATISTICS)
_ZERO_IF_ABSENT = ("home", "penalty")
NEW_TERMS = "the handicap and komi"  # among the additions


class Differences(NamedTuple):
    """What a new version says that an old one does not, each in a few words."""

    contradictions: list[str]  # such as `rank of ana 1 → 2`
    additions: list[str]  # what the old one does not tell, such as a season or a further column
    team_names: bool  # whether they differ, which changes no result


def differences(old: Match, new: Match, timezone: str) -> Differences:
    """Compare two versions of a match. `timezone` decides what a bare date is."""
    contradictions, additions = [], []
    for fact in ("time", *SECTIONS, "event", "weight"):
        before, after = getattr(old, fact), getattr(new, fact)
        if before == after or (fact in SECTIONS and after is None):
            continue
        words = f"{fact} {_shown(before)} → {_shown(after)}"
        newly_told = fact in SECTIONS and before is None
        if newly_told or (fact == "time" and gains_time_of_day(old, new, timezone)):
            additions.append(words)
        else:
            contradictions.append(words)

    compared = [name for name in _RESULT_COLUMNS if name in old.columns or name in new.columns]
    if has_terms(new) and not has_terms(old):
        # Read without its terms, a game of Go may have had no `home`, or White's as in chess.
        compared = [name for name in compared if name not in ("home", HANDICAP, KOMI)]
        additions.append(NEW_TERMS)
    for name in new.columns:
        if name in ("team", *_RESULT_COLUMNS):
            continue
        if _has_values(old, name):
            compared.append(name)
        elif _has_values(new, name):
            additions.append(f"the column {name.strip()}")
    if not _same_rows(old, new, compared):
        contradictions += _changed_rows(old, new, compared) or ["the rows of anonymous players"]
    return Differences(contradictions, additions, not _same_rows(old, new, ["team"]))


def differences_where_both_tell(old: Match, new: Match, timezone: str) -> Differences:
    """Compare two accounts of a match that have the same places, and were written independently.

    What only `old` tells is no difference, and what only `new` tells is an addition.
    """
    told = [
        {name for name in match.columns if name != "team" and _has_values(match, name)}
        for match in (old, new)
    ]
    additions = [f"the column {name.strip()}" for name in sorted(told[1] - told[0])]
    if new.event and not old.event:
        additions.append(f"the event {new.event}")

    def shared_part(match: Match) -> Match:
        places = sorted(set(match.ranks))
        return match._replace(
            ranks=[places.index(rank) for rank in match.ranks],
            columns={name: match.columns[name] for name in sorted(told[0] & told[1])},
            event=match.event if old.event and new.event else None,
            weight=old.weight,
        )

    found = differences(shared_part(old), shared_part(new), timezone)
    if new.weight not in (1, old.weight):
        additions.append(f"the weight {_shown(new.weight)}")
    return Differences(found.contradictions, found.additions + additions, team_names=False)


def _values(match: Match, name: str) -> Sequence[Any]:
    values = match.columns.get(name) or (None,) * len(match.players)
    if name.strip() in _ZERO_IF_ABSENT:
        return tuple(value or 0 for value in values)
    return values if name == "team" else comparable(values)


def _has_values(match: Match, name: str) -> bool:
    absent = 0 if name.strip() in _ZERO_IF_ABSENT else None
    return any(value != absent for value in _values(match, name))


def _same_rows(old: Match, new: Match, columns: Sequence[str]) -> bool:
    """Whether both have the same teams, with the same ranks and values of `columns`."""

    def as_listed(match: Match) -> list[Sequence[Any]]:
        return [match.sizes, match.ranks, match.players, *(_values(match, c) for c in columns)]

    def in_any_order(match: Match) -> Counter[Any]:
        rows = list(zip(*as_listed(match)[2:], strict=True))
        teams = (Counter(rows[team.start : team.stop]) for team in match.teams())
        return Counter(zip(match.ranks, (frozenset(team.items()) for team in teams), strict=True))

    return as_listed(old) == as_listed(new) or in_any_order(old) == in_any_order(new)


def _changed_rows(old: Match, new: Match, columns: Sequence[str]) -> list[str]:
    """What changed for each named player."""
    before, after = _by_player(old, columns), _by_player(new, columns)
    swaps = [f"{player} out" for player in before if player not in after]
    swaps += [f"{player} in" for player in after if player not in before]
    changes = []
    for player in before.keys() & after.keys():
        for name, was in before[player].items():
            now = after[player][name]
            if was == now:
                continue
            if name != _TEAMMATES:
                changes.append(
                    (player, f"{name.strip()} of {player} {_shown(was)} → {_shown(now)}")
                )
            elif not swaps:  # which would explain it
                changes.append((player, f"teammates of {player}"))
    return swaps + [words for _, words in sorted(changes, key=lambda change: change[0])]


_TEAMMATES = " teammates"  # names are trimmed, so no column is called this


def _by_player(match: Match, columns: Sequence[str]) -> dict[str, dict[str, Any]]:
    values = {name: _values(match, name) for name in columns}
    found = {}
    for team, rank in zip(match.teams(), match.ranks, strict=True):
        members = sorted(match.players[team.start : team.stop])
        for row in team:
            own = {name: column[row] for name, column in values.items()}
            found[match.players[row]] = {_TEAMMATES: members, "rank": rank, **own}
    found.pop("", None)
    return found


def _shown(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z").removesuffix("T00:00:00Z")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "none" if value is None else str(value)
