"""Random queues against a slow twin of the rules, written from docs/reference/matchmaking.md."""

import math
import random
from functools import cache
from itertools import combinations
from typing import NamedTuple

import polars as pl
import pytest

from tests.queues import crowd

MAX_WAIT, GAP, MAX_PING = 120, 50, 60
LUCK = 400  # in Elo


class Ticket(NamedTuple):
    size: int
    rating: int
    waited: float
    pings: dict


def widened(at_once, by_half_time, waited):
    return math.inf if waited >= MAX_WAIT else at_once + by_half_time * waited / (MAX_WAIT - waited)


def regions(ticket):
    limit = widened(MAX_PING, MAX_PING, ticket.waited)
    return {region for region, ping in ticket.pings.items() if ping is not None and ping <= limit}


def fewest_teams(waited, teams, min_teams):
    spare = teams - (min_teams or teams)
    lost_after = [60 + 60 * step / (spare + 1) for step in range(1, spare + 1)]
    return teams - sum(waited >= seconds for seconds in lost_after)


def is_acceptable(tickets, leads):
    waited, ratings = max(t.waited for t in tickets), [t.rating for t in tickets]
    return (
        max(ratings) - min(ratings) <= widened(GAP, 3 * LUCK, waited)
        and max(leads) - min(leads) <= widened(0, 4, waited)
        and bool(set.intersection(*map(regions, tickets)))
    )


@cache
def packings(sizes, squad):
    """The teams' largest parties in every way to make full teams of all `sizes`, which descend."""
    if not sizes:
        return {()}
    found, others = set(), range(1, len(sizes))
    for number in range(squad):
        for mates in combinations(others, number):
            if sizes[0] + sum(sizes[at] for at in mates) == squad:
                rest = tuple(sizes[at] for at in others if at not in mates)
                found |= {(sizes[0], *leads) for leads in packings(rest, squad)}
    return found


def random_case(seed):
    chance = random.Random(seed)
    teams, squad, longest = (
        chance.randint(2, 4),
        chance.randint(1, 5),
        chance.choice([50, 110, 150]),
    )
    tickets = []
    for _ in range(chance.randint(5, 12)):
        pings = {"eu": 30, "us": None}
        if seed % 2:
            pings = {"eu": chance.randint(10, 120), "us": chance.choice([None, 20, 50, 200])}
        size = chance.choice([1, chance.randint(1, squad)])
        tickets.append(Ticket(size, chance.randint(1300, 1700), chance.uniform(0, longest), pings))
    return tickets, teams, squad, chance.choice([None, chance.randint(2, teams)])


def check(seed):
    tickets, teams, squad, min_teams = random_case(seed)
    ratings, queue = crowd([ticket[:3] for ticket in tickets])
    named = {f"t{number}": ticket for number, ticket in enumerate(tickets)}
    queue = queue.drop("rating").with_columns(
        pl.Series(f"ping_{region}", [named[t].pings[region] for t in queue["ticket"]], pl.Int64)
        for region in ("eu", "us")
    )
    settings = {"teams": teams, "squad": squad, "min_teams": min_teams}
    table = ratings.matchmake(queue, gap=GAP, max_ping=MAX_PING, **settings)
    assert sorted(table["player"]) == sorted(queue["player"])
    assert table.select("ticket", "lobby", "team").n_unique() == len(tickets)
    assert ((table["reason"] == "") == table["lobby"].is_not_null()).all()

    for _, lobby in table.drop_nulls("lobby").group_by("lobby"):
        playing = [named[name] for name in lobby["ticket"].unique()]
        sides = [
            [named[name].size for name in side["ticket"]] for _, side in lobby.group_by("team")
        ]
        waited = max(ticket.waited for ticket in playing)
        assert is_acceptable(playing, [max(side) for side in sides])
        assert all(lobby["region"][0] in regions(ticket) for ticket in playing)
        assert set(lobby["team"]) == set(range(1, len(sides) + 1))
        assert fewest_teams(waited, teams, min_teams) <= len(sides) <= teams
        smallest = 1 if min_teams and waited >= MAX_WAIT else squad
        assert all(smallest <= len(side) <= squad for side in sides)

    left = [named[name] for name in table.filter(pl.col("lobby").is_null())["ticket"].unique()]
    for number in range(2, len(left) + 1):
        for some in combinations(left, number):
            waited = max(ticket.waited for ticket in some)
            if number == min_teams and waited >= MAX_WAIT:
                assert not is_acceptable(some, [1])
            if sum(ticket.size for ticket in some) % squad == 0:
                sizes = tuple(sorted((ticket.size for ticket in some), reverse=True))
                for leads in packings(sizes, squad):
                    if fewest_teams(waited, teams, min_teams) <= len(leads) <= teams:
                        assert not is_acceptable(some, leads)


@pytest.mark.slow
def test_lobbies_are_acceptable_and_no_further_one_could_be_made():
    for seed in range(200):
        check(seed)


def test_a_tight_fit_is_found_around_the_longest_wait():
    ratings, queue = crowd([(3, 1500, 200), (2, 1500, 1), (2, 1500, 2), (4, 1500, 3), (3, 1500, 4)])
    assert ratings.matchmake(queue, squad=7)["lobby"].null_count() == 0
