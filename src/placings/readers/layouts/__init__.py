"""The layouts of tables: what each needs, what else it may have, and how its rows become a log's.

`schema` has the functions that find each need. The modules here turn the rows, whose cells have
their types by then, into a row for each player in each match.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from placings.log.statistics import STATISTICS
from placings.readers.diagnostics import Cure
from placings.readers.layouts import (
    cross_table,
    game_columns,
    game_rows,
    match_rows,
    team_rows,
    wall_chart,
)
from placings.readers.schema import places, seats, standings
from placings.readers.schema.details import find_details
from placings.readers.schema.draft import Draft
from placings.readers.schema.schema import Schema
from placings.readers.schema.two_sides import guesses, results, sides
from placings.readers.table import Table


class Need(NamedTuple):
    """Something that a layout must find among a table's columns."""

    role: str  # as an error calls it
    find: Callable[[Draft], bool]  # by the options and the headers. It says whether it could
    propose: Callable[[Draft], Iterable[Cure]] = lambda _: ()  # by the contents, if it could not


class Layout(NamedTuple):
    needs: tuple[Need, ...]  # in the order in which they are looked for
    may_have: tuple[str, ...]  # further roles, which go by their headers
    has_no: tuple[str, ...]  # roles that the user may not give
    expand: Callable[[Table, Schema], None] = lambda table, schema: None


SEATS = Need("player", seats.find_seats, seats.propose_seats)
ENTRANTS = Need("player", seats.find_entrants, seats.propose_entrants)
ROUNDS = Need("player", wall_chart.recognise)
OPPONENTS = Need("player", cross_table.recognise)
SIDES = Need("player", sides.find_sides, sides.propose_sides)
OUTCOME = Need("result", results.find_outcome, guesses.propose_outcomes)
GAMES = Need("player", game_columns.recognise, game_columns.propose)
MEMBERS = Need("player", standings.find_members, standings.propose_members)
PLAYER = Need("player", standings.find_player, standings.propose_players)
MATCH = Need("match", standings.find_match, standings.propose_matches)
PLACE = Need("rank", places.find_place, places.propose_places)
RACES = Need("status", standings.find_what_races_have)
DETAILS = Need("time", find_details)

_STANDING = (DETAILS, MATCH, PLACE, RACES)
_OF_A_PLAYER = ("name", "country")
_OF_A_STANDING = ("team", *STATISTICS, "home", "penalty", *_OF_A_PLAYER)
_ONLY_IN_GAMES = ("score1", "score2", "draw", "neutral")
_ONLY_IN_STANDINGS = ("player", "players", "rank", "team")

# Layouts are named by what one row stands for. The first whose needs are all met is a table's.
LAYOUTS = {
    "match, and a column a player": Layout(
        (ENTRANTS, DETAILS), (), (*_ONLY_IN_STANDINGS, "score"), match_rows.expand
    ),
    "match": Layout((SEATS, DETAILS), (), _ONLY_IN_STANDINGS[:2], match_rows.expand),
    "player in a wall chart": Layout((ROUNDS, DETAILS), _OF_A_PLAYER, (), wall_chart.expand),
    "player in a cross table": Layout((OPPONENTS, DETAILS), ("country",), (), cross_table.expand),
    "game": Layout(
        (SIDES, DETAILS, OUTCOME),
        ("neutral", "draw", "score"),
        _ONLY_IN_STANDINGS,
        game_rows.expand,
    ),
    "player or team, and a column a game": Layout(
        (GAMES, DETAILS), (*_OF_A_PLAYER, "penalty"), (), game_columns.expand
    ),
    "team": Layout((MEMBERS, *_STANDING), _OF_A_STANDING, _ONLY_IN_GAMES, team_rows.split_teams),
    "player": Layout((PLAYER, *_STANDING), _OF_A_STANDING, _ONLY_IN_GAMES),
}
