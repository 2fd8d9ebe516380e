"""The usual names of columns, and the words that headers are made of."""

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
    "gamedate racedate playdate dateplayed playedon utcdate datum fecha | day when played created "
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
    "result": "result | outcome ftr res matchresult gameresult ergebnis resultat resultado "
    "risultato uitslag | winner winnerid winnername winningteam wonby",
    "status": "positiontext classifiedposition",
    "season": "season | saison temporada seasonid seasonname seasonno",
    "division": "division | div fleet divisionname",
    "penalty": "penalty penalties penaltypoints deduction deductions pointsdeducted",
    "draw": "draw drawn isdraw tie tied istie remis unentschieden empate",
    "neutral": "neutral neutralvenue neutralsite neutralground",
}
NAMES = {role: [step.split() for step in names.split("|")] for role, names in _NAMES.items()}

# These pairs of words tell the two sides of a game apart in headers.
SIDES = (
    ("home", "away"),
    ("white", "black"),
    ("1", "2"),
    ("a", "b"),
    ("red", "blue"),
    ("winner", "loser"),
)
# For each role, what a header may say beside the side, in steps as in NAMES.
OF_A_SIDE = {
    "player": [["id"], [""], ["name"], ["s", "names", "roster", "lineup"]],
    "name": [["name"], [""]],
    "rank": [["place", "position", "placement", "finish"]],
    "score": [["score", "goals", "points"], ["sets", "games", "legs", "wins"]],
    "country": [["country", "ioc", "nation", "nationality", "fed"]],
    "kills": [["kills", "elims"]],
    "damage": [["damage", "dmg"]],
}
WINNING = ("winner", "win", "wins", "won", "victory", "result", "outcome")
SCORING = (*WINNING, "score", "goals", "points", "sets", "games", "frames", "legs", "racks", "runs")
# With one of these words in its header, a column is no result, whatever it holds.
_NO_RESULT = (
    "toss serve server serves first start starts starter started break broke breaker host by "
    "reporter submitter mvp venue country favourite favorite pick predicted prediction expected "
    "challenger colour color ht half halftime set elo rating mmr rank ranking seed odds age "
    "before after change delta year season week round number no time duration length date record"
)
NUMERALS = ("1", "2", "a", "b")
AGAIN = "again"  # with its column's number, the last word of a header that is written twice

# Each of these words of a header stands for its synonyms, in English and other languages.
_SYNONYMS = {
    "player": "member racer spieler joueur jugador jogador giocatore speler",
    "team": "side pair mannschaft equipe equipo pareja squadra",
    "opponent": "opp opponents gegner adversaire rival",
    "winner": "winners winning victor sieger gewinner gagnant gagnants vainqueur ganador "
    "ganadores vencedor vincitore winnaar",
    "loser": "losers victim losing looser verlierer perdant perdants perdedor perdedores perdente "
    "verliezer",
    "home": "heim domicile casa thuis",
    "away": "visitor gast exterieur visitante uit",
    "white": "weiss blanc blancs blancas",
    "black": "schwarz noir noirs negras",
    "red": "rot rouge",
    "blue": "blau bleu",
    "1": "one",
    "2": "two",
    "score": "scores resultat resultado punteggio marcador placar",
    "time": "zeit temps tiempo tempo tijd",
    "goals": "tore buts goles gols",
    "points": "pts punkte puntos pontos punti punten",
}
_MEANING = {word: meant for meant, words in _SYNONYMS.items() for word in (meant, *words.split())}
# Words that headers run together, as in `hometeam` or `scoreb`.
_JOINED = [*_MEANING, *(name for steps in OF_A_SIDE.values() for step in steps for name in step)]
_PIECE = "|".join(sorted((word for word in _JOINED if len(word) > 1), key=len, reverse=True))
_PIECES = re.compile(
    rf"({_PIECE})({_PIECE})?([abs])?({_PIECE})?|([abwl])({_PIECE})({_PIECE})?"
    r"|(home|away|white|black|winner|loser)(.+)"
)
# FTHG and FTAG are the full-time home and away goals in tables of football results.
_SPELLED_OUT = {"fthg": "home goals", "ftag": "away goals"}
USUAL = {name for steps in NAMES.values() for step in steps for name in step} | {"rating"}
_CACHED = 1 << 15  # headers, which is more than the widest table has: see limits.COLUMNS


@lru_cache(maxsize=_CACHED)
def key(header: str) -> str:
    """Return a header without its case, accents, spaces, punctuation, or a unit in brackets."""
    text = unicodedata.normalize("NFKD", header).casefold()
    text = re.sub(r"(?<=.)[(\[].*", "", text)
    return re.sub(r"[\W_]", "", text.replace("#", "no"))


def names_of(*roles: str) -> list[str]:
    """Return the keys of all the usual headers of `roles`, the surest of each first."""
    return [name for role in roles for step in NAMES[role] for name in step]


def names_a_seat(header: str) -> bool:
    """Return whether a header is that of a numbered player, such as `P1` or `Player 2 ID`."""
    return bool(re.fullmatch(r"(player|team|member|side|spieler|p)\d+(id|name)?", key(header)))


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


@lru_cache(maxsize=_CACHED)
def meaning(header: str) -> tuple[str, ...]:
    """Return a header's words, each in its usual form: `team`, `a`, `goals` for `equipeA_buts`."""
    repeat = re.search(r" \((\d+)\)$", header)
    text = unicodedata.normalize("NFKD", header[: repeat.start()] if repeat else header)
    text = "".join(letter for letter in text if not unicodedata.combining(letter))
    text = _SPELLED_OUT.get(key(text), text)
    if re.fullmatch("[WL][A-Z]", text):  # as in WO for the winners' offence
        text = " ".join(text)
    found: list[str] = []
    for word in words(text):
        pieces = None if word in _JOINED else _PIECES.fullmatch(word)
        found += filter(None, pieces.groups()) if pieces else [word]
    usual = " ".join(_MEANING.get(word, word) for word in found)
    usual = re.sub(r"\bp (?=\d)", "player ", re.sub(r"(?!^t \d+$)\bt (?=\d)", "team ", usual))
    return (*usual.split(), f"{AGAIN}{repeat[1]}") if repeat else tuple(usual.split())


def differences(one: str, two: str) -> list[tuple[str, str]]:
    """Return the words in which two headers differ."""
    return [pair for pair in zip(meaning(one), meaning(two), strict=False) if pair[0] != pair[1]]


def says(header: str, *any_of: str) -> bool:
    """Return whether a header has one of these words, or a synonym."""
    return not set(any_of).isdisjoint(meaning(header))


def is_no_result(header: str, *but: str) -> bool:
    """Return whether a header says that its column is something else, by a word not in `but`."""
    is_an_id = says(header, "id") and not says(header, "winner", "loser")
    but += ("time",) if says(header, "full") else ()
    return is_an_id or says(header, *(word for word in _NO_RESULT.split() if word not in but))


def beside(header: str, side: str) -> list[str] | None:
    """Return a header's words without `side`, `player` and `team`; None if it lacks that side."""
    found = list(meaning(header))
    if side not in found or (side.isdigit() and len(found) == 1):  # a bare number is a game's
        return None
    at = found.index(side)
    if side.isdigit() or side in NUMERALS:
        # Of two numerals, the side is the one after `team`, or else the first.
        numerals = [at for at, word in enumerate(found) if word.isdigit() or word in NUMERALS]
        at = next((at for at in numerals if at and found[at - 1] == "team"), numerals[0])
    if found.pop(at) != side:
        return None
    return [word for word in found if word not in ("player", "team")]


@lru_cache(maxsize=_CACHED)
def about_side(header: str, side: str) -> str | None:
    """Return what a header says about `side`, or None if it is not about that side.

    `Home Team Score (FT)` gives `score` for `home`, and `player_1` an empty text for `1`.
    """
    rest = beside(re.sub(r"(?<=.)[(\[].*", "", header), side)
    return None if rest is None else "".join(rest)


@lru_cache(maxsize=_CACHED)
def is_usual(header: str) -> bool:
    """Return whether `header` is a name that some layout knows."""
    if key(header) in USUAL or key(header) == "opponent":
        return True
    sides = [side for pair in SIDES for side in pair if len(header) > 1]
    return any(about_side(header, side) in ("", "id", "name", "score") for side in sides)
