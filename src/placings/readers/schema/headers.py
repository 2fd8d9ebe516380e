"""The usual names of columns."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# Each role has its names in steps, from the surest to the least sure, with `|` between the steps.
# The names of one step are equally sure, so two of them in one table are rivals.
_NAMES = {
    "match": "match | matchid gameid raceid matchuuid gameuuid | game race matchname racename "
    "matchnum matchno matchnumber matchnr gamenum gameno gamenumber gamenr raceno racenumber "
    "spiel partie partida | heat lobby lobbyid",
    "player": "player | playerid accountid userid steamid puuid driverid athleteid participantid "
    "competitorid | playername username gamertag nickname nick ign handle driver drivername "
    "athlete competitor participant runner rider user member spieler joueur jugador | name",
    "rank": "positionorder | rank place placement placing position pos finish finishposition "
    "finishingposition finishplace finalrank finalplace finalposition finalplacement teamplace "
    "teamplacement teamrank teamposition squadplacement winplace standing ranking platz rang "
    "puesto",
    "team": "team | teamid squadid groupid rosterid | teamname squad squadname teamnumber teamno "
    "teamnum teamslot mannschaft equipe equipo | side duo trio",
    "time": "time | datetime timestamp playedat starttime startedat matchtime date matchdate "
    "gamedate racedate dateplayed playedon utcdate datum fecha | day when played created "
    "createdat tourneydate tournamentdate eventdate startdate",
    "event": "event | eventid tournamentid tourneyid | eventname tournament tournamentname tourney "
    "tourneyname competition | session week",
    "round": "round | roundno roundnum roundnumber runde",
    "match_number": "matchnumber | matchnum matchno matchnr gamenum gameno gamenumber gamenr",
    "kills": "kills | kill playerkills eliminations elims frags | teamkills totalkills",
    "damage": "damage | dmg playerdmg playerdamage damagedealt damagedone totaldamage",
    "score": "score | points pts goals totalpoints totalscore teamscore finalscore punkte",
    "home": "home | ishome athome homeaway",
    "handicap": "handicap | handicapstones stones hcp vorgabe",
    "komi": "komi",
    "weight": "weight | matchweight",
    "name": "name | playername displayname fullname | username nickname gamertag drivername",
    "country": "country | nationality nation federation fed ioc countrycode",
    "players": "players members roster lineup playernames teammembers",
    "result": "result | outcome ftr res matchresult gameresult ergebnis | winner winnerid "
    "winnername winningteam wonby",
    "status": "positiontext classifiedposition",
    "season": "season | saison temporada seasonid seasonname seasonno",
    "division": "division | div fleet divisionname",
    "penalty": "penalty penalties penaltypoints deduction deductions pointsdeducted",
    "draw": "draw drawn isdraw tie tied",
    "neutral": "neutral neutralvenue neutralsite neutralground",
}
NAMES = {role: [step.split() for step in names.split("|")] for role, names in _NAMES.items()}

# These pairs of words tell the two sides of a game apart in headers.
SIDES = (
    ("home", "away"),
    ("home", "visitor"),
    ("heim", "gast"),
    ("white", "black"),
    ("1", "2"),
    ("one", "two"),
    ("a", "b"),
    ("red", "blue"),
    ("winner", "loser"),
    ("winning", "losing"),
    ("winners", "losers"),
)
WITH_ADVANTAGE = ("home", "heim", "white", "black")
# For each role, what a header may say beside the side, in steps as in NAMES.
OF_A_SIDE = {
    "player": [["id"], [""], ["name"], ["s", "names", "roster", "lineup"]],
    "name": [["name"]],
    "rank": [["place", "position", "placement", "finish"]],
    "score": [["score", "goals", "points", "pts", "tore"], ["sets", "games", "legs", "wins"]],
    "country": [["country", "ioc", "nation", "nationality", "fed"]],
    "kills": [["kills", "elims"]],
    "damage": [["damage", "dmg"]],
}
# FTHG and FTAG are the full-time home and away goals in tables of football results.
_SPELLED_OUT = {"fthg": "homegoals", "ftag": "awaygoals", "opponent": "player2"}
_PERSON = "(?:player|team|member|side|spieler|p(?=[0-9]))"
_ALL = {name for steps in NAMES.values() for step in steps for name in step} | {"rating"}
_CACHED = 1 << 15  # headers, which is more than the widest table has: see limits.COLUMNS


@lru_cache(maxsize=_CACHED)
def key(header: str) -> str:
    """Return a header without its case, accents, spaces, punctuation, or a unit in brackets."""
    text = unicodedata.normalize("NFKD", header).casefold()
    text = re.sub(r"(?<=.)[(\[].*", "", text)
    text = re.sub(r"[\W_]", "", text.replace("#", "no"))
    return _SPELLED_OUT.get(text, text)


def names_of(*roles: str) -> list[str]:
    """Return the keys of all the usual headers of `roles`, the surest of each first."""
    return [name for role in roles for step in NAMES[role] for name in step]


def names_a_seat(header: str) -> bool:
    """Return whether a header is that of a numbered player, such as `P1` or `Player 2 ID`."""
    return bool(re.fullmatch(rf"{_PERSON}\d+(id|name)?", key(header)))


def words(header: str) -> list[str]:
    """Split a header into words: `TeamAPlayer2` gives `team`, `a`, `player` and `2`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", header)
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def find(name: str, header: Iterable[str]) -> str | None:
    """Return the column that a user means by `name`: as written, in any case, or by its key."""
    columns = list(header)
    if name in columns:
        return name
    for column in columns:
        if column.casefold() == name.strip().casefold():
            return column
    for column in columns:
        if key(name) and key(column) == key(name):
            return column
    return None


def about_side(header: str, side: str) -> str | None:
    """Return what a header says about `side`, or None if it is not about that side.

    `Home Team Score` gives `score` for `home`, and `player_1` an empty text for `1`.
    """
    name = key(header)
    if side.isdigit() and name == side:  # a bare number is a game's or an opponent's
        return None
    # A word may open a header by itself, but a number only after one such as `player`.
    opening = f"{_PERSON}?" if side.isalpha() else _PERSON
    side_first = f"{opening}{side}(?![0-9]){_PERSON}?(.*)"
    side_last = f"{_PERSON}?(.*?){_PERSON}?(?<![0-9]){side}"
    found = re.fullmatch(side_first, name) or re.fullmatch(side_last, name)
    return found[1] if found else None


@lru_cache(maxsize=_CACHED)
def is_usual(header: str) -> bool:
    """Return whether `header` is a name that some layout knows."""
    if key(header) in _ALL:
        return True
    if len(header) < 2:
        return False
    sides = [side for pair in SIDES for side in pair if side in key(header)]
    return any(about_side(header, side) in ("", "id", "name", "score") for side in sides)
