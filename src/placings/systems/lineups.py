"""Forecasts for teams that have not played yet: their chances, and the fairest split."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np
import polars as pl

from placings.errors import PlacingsError, count, did_you_mean, note
from placings.forecast.outlook import Outlook
from placings.kernels import Floats, Ints, read_only
from placings.log.match_log import offsets
from placings.systems.ratings import Ratings, Teams
from placings.systems.replay import NOTHING, Columns, Trace
from placings.systems.rosters import check_home, check_rosters, player_id, rosters_of
from placings.systems.settings import check_whole
from placings.systems.state import State

MOST_TEAMS = 2_000
_NO_EVENT = -(2**62) + 2**51 + 1  # a key that no day has, and no event in all likelihood
_SUGGESTIONS = 10  # how many unknown names get a search for near matches


def find_player(ratings: Ratings, name: str) -> int | None:
    """A player's index in the pool: by id, or else by a display name that only they have."""
    players = ratings._state.players
    for column in ("player", "name"):
        if column in players and len(found := (players[column] == name).arg_true()) == 1:
            return int(found[0])
    return None


def known_player(ratings: Ratings, name: str) -> str:
    """The id of the player who goes by `name`, who must have a rating."""
    if (found := find_player(ratings, player_id(name))) is None:
        raise PlacingsError(
            f"{name!r} is not in the log.{near_names(ratings, name)} Give an id as it is written."
        )
    return str(ratings._state.players["player"][found])


def near_names(ratings: Ratings, name: str) -> str:
    """A sentence that offers known names like `name`, if there are any."""
    players = ratings._state.players
    known = pl.concat([players[key] for key in ("player", "name") if key in players]).drop_nulls()
    if len(known) > 20_000:  # too many to compare one by one
        lower, wanted = known.str.to_lowercase(), name.lower()
        alike = lower.str.starts_with(wanted[:3]) | lower.str.ends_with(wanted[-3:])
        known = known.filter(alike)[:20_000]
    return did_you_mean(name, known)


def named_rosters(ratings: Ratings, teams: Teams) -> list[list[str]]:
    """`teams` as checked lists of ids, with a note on those that have no rating."""
    rosters = check_rosters(rosters_of(teams)[0])
    ids, unknown = ratings._state.players["player"], []
    names = [name for roster in rosters for name in roster if name]
    known = set(ids.filter(ids.is_in(names)))
    for roster in rosters:
        for seat, name in enumerate(roster):
            if name and name not in known:
                if (found := find_player(ratings, name)) is None:
                    unknown.append(name)
                else:
                    roster[seat] = ids[found]
    for name in unknown[:_SUGGESTIONS]:
        note(f"{name!r} has no rating, and counts as a newcomer.{near_names(ratings, name)}")
    if more := unknown[_SUGGESTIONS:]:
        note(f"So do {count(len(more), 'more player')}: {', '.join(more)}.")
    return check_rosters(rosters)


def _seated(ratings: Ratings, names: Sequence[str]) -> State:
    """A state whose pool is just `names`, in that order."""
    state, pool = ratings._state, ratings.system._newcomers(len(names))
    ids = state.players["player"]
    rows = ids.is_in(list(names)).arg_true()
    index = dict(zip(ids[rows], rows, strict=True))
    known = [seat for seat, name in enumerate(names) if name in index]
    pool[known] = state.pool[[index[names[seat]] for seat in known]]
    return replace(state, pool=pool, now=state.now.copy())


def _outlooks(ratings: Ratings, state: State, seats: Ints, sizes: Ints, home: Floats) -> Outlook:
    """The outlook of many possible matches: `seats` and team `sizes` have one row for each."""
    system, (matches, teams) = ratings.system, sizes.shape
    if system._model() is None:
        raise PlacingsError(
            f"{system.key} gives no chances, so it cannot predict. Use royale, for instance."
        )
    if system.duels_only and seats.shape[1] > 2:
        raise PlacingsError(f"{system.key} is for two solo players only. Use royale or whr.")
    day = ratings._as_of if ratings._as_of is not None else state.day + (not state.timed)
    columns = Columns(
        team_start=read_only(np.arange(matches + 1) * teams, np.int64),
        row_start=read_only(offsets(sizes.ravel()), np.int64),
        player=read_only(seats.ravel(), np.int32),
        day=read_only(np.full(matches, np.fmax(np.nan_to_num(day), state.day)), np.float64),
        event=read_only(np.full(matches, _NO_EVENT), np.int64),
        finish=read_only([], np.int32),
        home=read_only(home, np.float64),
    )
    trace = Trace.blank(teams=sizes.size)
    system._replay(state, columns, (teams, seats.shape[1]), trace)
    return system._outlook(trace)


def outlook(ratings: Ratings, rosters: Sequence[Sequence[str]], home: int | None = None) -> Outlook:
    """What the ratings expect of one match between `rosters`."""
    names = [name for roster in rosters for name in roster]
    sizes = np.array([[len(roster) for roster in rosters]])
    sides = check_home(home, len(rosters))
    return _outlooks(ratings, _seated(ratings, names), np.arange(len(names))[None], sizes, sides)


def predict(ratings: Ratings, teams: Teams, home: int | None, top: int) -> pl.DataFrame:
    from placings.forecast.chances import expected_places, top_chances

    check_whole("top", top, 1)
    rosters = named_rosters(ratings, teams)
    if (size := len(rosters)) > MOST_TEAMS:
        raise PlacingsError(f"{size:,} teams are too many to predict. Give {MOST_TEAMS:,} at most.")
    expected = outlook(ratings, rosters, home)
    if home is not None and "home" not in ratings.system.uses:
        note(f"{ratings.system.key} has no side advantage, so `home` changes nothing.")
    lobby = np.arange(size), np.zeros(size, int), np.full(size, size)
    return pl.DataFrame(
        {
            "team": [as_row(roster) for roster in rosters],
            "win": top_chances(expected, 1),
            "expected_rank": expected_places(expected, *lobby),
            f"top_{top}": top_chances(expected, top),
        }
    )


def balance(
    ratings: Ratings, players: Sequence[str], teams: int, parties: Teams, seed: int
) -> pl.DataFrame:
    from placings.forecast.chances import top_chances
    from placings.forecast.splits import fairest

    check_whole("seed", seed, 0)
    given = [player_id(name) for name in rosters_of(players)[1]]
    if not isinstance(teams, Integral) or not 2 <= teams <= len(given) <= MOST_TEAMS:
        raise PlacingsError(
            f"{count(len(given), 'player')} cannot make {teams} teams. Ask for 2 teams or more, "
            f"and give at least as many players and at most {MOST_TEAMS:,}."
        )
    if "" in given:
        raise PlacingsError("One of the players has an empty name. Give each a name.")
    ids = dict(zip(given, (name for (name,) in named_rosters(ratings, given)), strict=True))
    groups = [[ids[name] for name in party] for party in _parties(given, parties)]
    groups = sorted(map(sorted, groups), key=lambda group: (-len(group), group))
    names = [name for group in groups for name in group]
    state, sizes = _seated(ratings, names), np.array([len(group) for group in groups])

    def unevenness(splits: Ints) -> Floats:
        sides = np.repeat(splits, sizes, axis=1)
        slots = sides + teams * np.arange(len(sides))[:, None]
        filled = np.bincount(slots.ravel(), minlength=teams * len(sides)).reshape(-1, teams)
        seats = np.argsort(sides, axis=1, kind="stable")
        strength = _outlooks(ratings, state, seats, filled, NOTHING).strength
        return np.asarray(strength.reshape(-1, teams).var(axis=1))

    split, exact = fairest(sizes, teams, unevenness, seed)
    if not exact:
        note("There are too many splits to try them all; this is the most even one found.")
    side = dict(zip(names, np.repeat(split, sizes).tolist(), strict=True))
    rosters: dict[int, list[str]] = {}
    for name in ids.values():
        rosters.setdefault(side[name], []).append(name)
    return pl.DataFrame(
        {
            "team": np.arange(1, teams + 1),
            "players": [as_row(roster) for roster in rosters.values()],
            "win": top_chances(outlook(ratings, list(rosters.values())), 1),
        }
    )


def _parties(players: Sequence[str], parties: Teams) -> list[list[str]]:
    """The given parties, and everybody else as a party of one."""
    groups = [[player_id(name) for name in party] for party in rosters_of(parties)[0] if party]
    taken = Counter(name for group in groups for name in group)
    for name, times in taken.items():
        if name not in players:
            raise PlacingsError(
                f"{name!r} is in a party but not among the players.{did_you_mean(name, players)} "
                "List every player."
            )
        if times > 1:
            raise PlacingsError(f"{name!r} is in a party twice. Join those parties into one.")
    return groups + [[name] for name in players if name not in taken]


def as_row(names: Sequence[str]) -> str:
    """Names as one CSV row, which is how the command line takes a team."""
    text = io.StringIO()
    csv.writer(text).writerow(names)
    return text.getvalue().removesuffix("\r\n")
