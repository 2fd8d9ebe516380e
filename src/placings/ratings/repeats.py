"""Which matches ratings have had already. `log/identity.py` says when two are the same."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from placings.engine.rater.seating import text_key
from placings.engine.state import State
from placings.errors import PlacingsError, count, note, some
from placings.kernels import Ints
from placings.log import MatchLog
from placings.log.differences import differences
from placings.log.identity import MADE_UP_ID, bare_id, key_of, match_keys, occasion, pair_up
from placings.log.match import Match
from placings.log.match_log import join_logs, matches_in

_UNKNOWN = 0  # the key of a result that was not kept


class AddedIds:
    """The ids that live ratings were given, each with a key of its match's result."""

    def __init__(self, state: State) -> None:
        ids, results = (
            state.extra.get(name, np.zeros(0)) for name in ("match_ids", "match_results")
        )
        self._results = dict(zip(ids.tolist(), results.tolist(), strict=True))

    def has(self, match: Match) -> bool:
        """Whether `match` was added before. Its id with another result is refused."""
        known = self._results.get(text_key(str(match.id)))
        if known not in (None, _UNKNOWN) and known != _result_key(match):
            raise PlacingsError(
                f"Match {match.id!r} was added before, with other players or places. If this is "
                "another match, give it another id. To correct results, keep them in a league file."
            )
        return known is not None

    def add(self, match: Match) -> None:
        self._results[text_key(str(match.id))] = _result_key(match)

    def arrays(self) -> dict[str, Ints]:
        """For a state's `extra`."""
        if not self._results:
            return {}
        ids, results = np.array(sorted(self._results.items()), np.int64).T
        return {"match_ids": ids, "match_results": results}


def _result_key(match: Match) -> int:
    return text_key("\n".join(f"{place}\0" + "\0".join(team) for place, team in match.result()))


def without_repeats(log: MatchLog, rated: Sequence[MatchLog]) -> MatchLog:
    """`log` less the matches that `rated` have. One that they have otherwise is refused."""
    if not len(log) or (not log.timed and _has_only_made_up_ids(log)):
        return log  # with neither ids nor times, the same game again is a rematch
    earlier = [part for old in rated if len(part := _within_reach(old, log))]
    if not earlier:
        return log
    again = _repeats(join_logs(earlier), log)
    if not len(again):
        return log
    note(
        f"Skipped {count(len(again), 'match')} that these ratings already have, such as "
        f"{log.matches['match'][int(again[0])]!r}. To count one again, give it another id."
    )
    gaps = zip([-1, *again], [*again, len(log)], strict=True)
    parts = [log.between(before + 1, stop) for before, stop in gaps if stop > before + 1]
    return replace(join_logs(parts or [log.between(0, 0)]), resets=log.resets)


def _has_only_made_up_ids(log: MatchLog) -> bool:
    return bool(log.matches["match"].str.contains(f"{MADE_UP_ID}$").all())


def _within_reach(old: MatchLog, log: MatchLog) -> MatchLog:
    """The end of `old`, from its first match that can share a day or an event with one of `log`."""
    if not (old.timed and log.timed):
        return old
    near = old.day > log.day[0] - 2  # in any time zone, a day lasts less than two
    if "event" in old.matches and "event" in log.matches:
        events = log.matches["event"].drop_nulls().implode()
        near |= old.matches["event"].is_in(events).fill_null(False).to_numpy()
    return old.between(int(np.argmax(near)) if near.any() else len(old), len(old))


def _repeats(old: MatchLog, log: MatchLog) -> Ints:
    """The numbers of the matches of `log` that `old` has too."""
    theirs, ours = _outlines(old, log.timezone), _outlines(log, log.timezone)
    # Exact copies are the rule, and are found without making an object of each.
    exact = ["key", "time", "result"]
    again = ours.join(theirs, exact, "semi")["number"].to_list()
    theirs, ours = theirs.join(ours, exact, "anti"), ours.join(theirs, exact, "anti")

    olds = matches_in(old, _candidates(theirs, ours))
    numbers = _candidates(ours, theirs)
    news = matches_in(log, numbers)
    reused_ids = []
    for index, partner in sorted(pair_up([*enumerate(olds)], news, log.timezone).items()):
        was, new = olds[partner], news[index]
        contradictions = differences(_bare(was), _bare(new), log.timezone).contradictions
        if was.result() == new.result() and (was.time == new.time or not contradictions):
            again.append(numbers[index])
        elif occasion(new, log.timezone) is None:
            reused_ids.append(repr(new.id))
        else:
            raise PlacingsError(
                f"These ratings have match {key_of(new, log.timezone)!r} with other content "
                f"({some(contradictions)}). If it is another match, give it another id or event. "
                "If it is a correction, fit the whole log again, or keep results in a league file "
                "(`placings league`)."
            )
    if reused_ids:
        note(
            f"These ratings have other results under the ids {some(reused_ids)}. With no date or "
            "event to go by, the new ones count as further matches."
        )
    return np.sort(np.array(again, int))


def _outlines(log: MatchLog, timezone: str) -> pl.DataFrame:
    """`number id key time result` for each match, the last being a hash of players and places."""
    rows = pl.DataFrame(
        {"player": log.players["player"][log.player], "place": log.place[log.team_of_row()]}
    )
    return log.matches.select(
        number=pl.int_range(pl.len()),
        id=bare_id(log.matches, log.timezone),
        key=match_keys(log.matches, timezone),
        time=log.day if log.timed else 0.0,
        result=np.add.reduceat(rows.hash_rows().to_numpy(), log.row_start[log.team_start[:-1]]),
    )


def _candidates(outlines: pl.DataFrame, others: pl.DataFrame) -> Ints:
    """The matches that may be one of `others`: by id, or if they have none, by result."""
    same_id = pl.col("id").is_in(others["id"].implode())
    no_id = pl.col("id").str.contains(f"^{MADE_UP_ID}$")
    same_result = pl.col("result").is_in(others["result"].implode())
    return outlines.filter(same_id | (no_id & same_result))["number"].sort().to_numpy()


def _bare(match: Match) -> Match:
    """Ratings go by a match's time, players and places, whatever else was read with it."""
    return match._replace(columns={}, weight=1)
