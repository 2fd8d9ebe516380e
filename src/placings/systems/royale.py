"""royale."""

import math
from dataclasses import dataclass

from placings.forecast.outlook import Model
from placings.kernels import inline
from placings.systems.lobby import Lobby, Record, Records, members, tie_end
from placings.systems.settings import setting
from placings.systems.system import System

CENTRE = 1500.0
SCALE = 400 / math.log(10)


@inline
def _age(settings: Record, player: Record, days: float) -> None:
    if days > 0:
        lost = -math.expm1(-days / settings.form_days)
        fresh = settings.form**2 * lost * (2 - lost)
        player.rating -= lost * player.form
        player.variance += lost * (lost * player.form_variance - 2 * player.link) + fresh
        player.link = (1 - lost) * (player.link - lost * player.form_variance) + fresh
        player.form_variance = (1 - lost) ** 2 * player.form_variance + fresh
        player.form *= 1 - lost
        rust = settings.rust * (-math.expm1(-days / settings.rust_days))
        player.rating -= rust
        player.promise += rust * settings.regain
        player.variance += settings.drift**2 * days / 365
        player.rating -= (player.rating - player.form - CENTRE) * -math.expm1(
            -settings.revert * days / 365
        )
    player.variance += settings.churn**2


@inline
def expect(settings: Record, lobby: Lobby) -> None:
    total, known, largest = 0.0, 0, 0
    for player in lobby.players:
        if player.matches:
            _age(settings, player, lobby.now.day - player.day if lobby.now.timed else 1.0)
        if not math.isnan(player.rating):
            total, known = total + player.rating - CENTRE, known + 1
    for team in lobby.teams:
        largest = max(largest, team.stop - team.start)
    if known < len(lobby.players):
        level = total / max(known, 1)
        for team in lobby.teams:
            mates, number = 0.0, 0
            for player in members(lobby, team):
                if not math.isnan(player.rating):
                    mates, number = mates + player.rating - CENTRE - level, number + 1
            for player in members(lobby, team):
                if math.isnan(player.rating):
                    player.rating = (
                        CENTRE + settings.lobby * level + settings.mates * mates / max(number, 1)
                    ) - settings.handicap * (known > 0)
                    player.variance = settings.deviation**2 + settings.form**2
                    player.link = player.form_variance = settings.form**2
                    player.promise = settings.growth
    for team in lobby.teams:
        players = members(lobby, team)
        if len(players) == 1:
            players[0].share = 1.0
            team.strength, team.doubt = players[0].rating, players[0].variance
        else:
            star = settings.star / SCALE
            origin = players[0].rating
            total = 0.0
            for player in players:
                player.share = math.exp(star * (player.rating - origin))
                total += player.share
            team.strength = team.doubt = 0.0
            for player in players:
                player.share /= total
                team.strength += player.share * player.rating
                team.doubt += player.share**2 * player.variance
        if len(players) < largest:
            team.strength += settings.short * math.log(len(players) / largest)
        team.strength += settings.home * team.home
        team.noise = SCALE**2 / 2


@inline
def _picks(teams: Records, sign: int, share: float) -> None:
    size = len(teams)
    if sign < 0:
        teams = teams[::-1]
    else:
        teams = teams[::1]
    still_in = 0.0
    for position in range(size - 1, -1, -1):
        team = teams[position]
        team.pick = team.odds if sign > 0 else 1 / team.odds
        team.behind = still_in
        still_in += team.pick
    earlier = earlier_squared = 0.0
    first = 0
    while first < size:
        stop = tie_end(teams, first)
        tied = 0.0
        for position in range(first, stop):
            tied += teams[position].pick
        own, own_squared = earlier, earlier_squared
        picks = min(stop, size - 1) - first
        each = 1.0 if stop == first + 1 else 1 / (stop - first)
        for pick in range(picks):
            remaining = 1 - pick * each
            inverse = 1 / (teams[stop - 1].behind + remaining * tied)
            earlier += inverse
            earlier_squared += inverse**2
            own += remaining * inverse
            own_squared += (remaining * inverse) ** 2
        for position in range(first, stop):
            team = teams[position]
            expected = team.pick * own
            team.slope += sign * share * (picks * each - expected)
            team.curve += share * (expected - team.pick**2 * own_squared)
        first = stop


@inline
def _learn(player: Record, slope: float, curve: float) -> None:
    variance, link = player.variance, player.link
    player.rating += variance * slope
    player.form += link * slope
    player.variance -= variance * variance * curve
    player.link -= variance * link * curve
    player.form_variance -= link * link * curve


@inline
def _stat(
    settings: Record, lobby: Lobby, which: int, worth: float, own: float, gain: float
) -> None:
    total = 0.0
    for seat, player in enumerate(lobby.players):
        stats = lobby.stats[seat]
        x = stats.kills if which == 0 else stats.damage if which == 1 else stats.score
        if which < 2:
            x = abs(x) ** settings.power
        player.seen = x
        total += x
    if math.isnan(total):
        return
    size = len(lobby.players)
    squares = 0.0
    for player in lobby.players:
        player.seen -= total / size
        squares += player.seen**2 / size
    now = lobby.now
    rate = max(1 / (now.matches + 1), 0.002)
    if which == 0:
        now.kills += rate * (squares - now.kills)
        spread = now.kills
    elif which == 1:
        now.damage += rate * (squares - now.damage)
        spread = now.damage
    else:
        now.score += rate * (squares - now.score)
        spread = now.score
    if spread <= 0:
        return
    level = 0.0
    for team in lobby.teams:
        level += team.strength / len(lobby.teams)
    for team in lobby.teams:
        players = members(lobby, team)
        mean = rating = 0.0
        for player in players:
            player.seen /= math.sqrt(spread)
            mean += player.seen / len(players)
            rating += player.rating / len(players)
        miss = mean * gain - (team.strength - level) / SCALE
        team.slope += worth * miss / math.sqrt(1 + (settings.robust * miss / gain) ** 2)
        team.curve += worth * (1 - 1 / len(lobby.teams))
        for player in players:
            player.slope += own * (
                (player.seen - mean) * settings.own_gain - (player.rating - rating) / SCALE
            )
            player.curve += own * (1 - 1 / len(players))


@inline
def update(settings: Record, lobby: Lobby) -> None:
    teams, size = lobby.teams, len(lobby.teams)
    level = doubt = 0.0
    for team in teams:
        level += team.strength / size
        doubt += team.doubt / size
    unit = settings.contrast / math.sqrt(SCALE**2 + settings.blur * doubt)
    for team in teams:
        team.odds = math.exp(min(max((team.strength - level) * unit, -100.0), 100.0))
        team.slope = team.curve = 0.0
    _picks(teams, 1, (1 - settings.pairs) * settings.race)
    _picks(teams, -1, (1 - settings.pairs) * (1 - settings.race))
    share = settings.pairs * 3 / (size + 1)
    for team in teams:
        wins, curve = -0.5, -0.25
        for other in teams:
            chance = team.odds / (team.odds + other.odds)
            wins += chance
            curve += chance * (1 - chance)
        team.slope += share * (size - team.place - wins)
        team.curve += share * curve
    for team in teams:
        team.slope *= settings.place * unit * SCALE
        team.curve *= settings.place * (unit * SCALE) ** 2
    for player in lobby.players:
        player.slope = player.curve = 0.0
    _stat(settings, lobby, 0, settings.kills, settings.own_kills, settings.gain)
    _stat(settings, lobby, 1, settings.damage, settings.own_damage, settings.gain)
    _stat(settings, lobby, 2, settings.score, 0.0, settings.gain)
    weight = lobby.now.weight
    for team in teams:
        slope, curve = weight * team.slope / SCALE, weight * team.curve / SCALE**2
        damp = 1 / (1 + team.doubt * curve)
        for player in members(lobby, team):
            _learn(player, player.share * slope * damp, player.share**2 * curve * damp)
            if player.curve > 0:
                own = weight / (1 + player.variance * weight * player.curve / SCALE**2)
                _learn(player, own * player.slope / SCALE, own * player.curve / SCALE**2)
            gained = player.promise / settings.growth_matches
            player.rating += gained
            player.promise -= gained


def learned(usual: float, low: float, high: float) -> float:
    return setting(usual, "", tune=(low, high), learned=True)  # type: ignore[no-any-return]


@dataclass(frozen=True, kw_only=True)
class Royale(System):
    """A Gaussian filter that learns from the log what kind of game it is rating."""

    deviation: float = learned(150, 20, 800)
    drift: float = learned(50, 5, 500)
    churn: float = learned(3, 0.3, 60)
    form: float = learned(40, 5, 300)
    form_days: float = learned(60, 1, 2000)
    rust: float = learned(10, -100, 200)
    rust_days: float = learned(200, 10, 4000)
    regain: float = learned(0.5, 0, 1)
    revert: float = learned(0.02, 0.001, 1)
    lobby: float = learned(0.7, 0, 1.2)
    mates: float = learned(0.5, 0, 1.2)
    handicap: float = learned(50, -200, 400)
    growth: float = learned(50, -200, 400)
    growth_matches: float = learned(15, 1.5, 200)
    star: float = learned(0.1, -1, 1)
    short: float = learned(200, -400, 1000)
    home: float = learned(40, -200, 300)
    race: float = learned(0.5, 0, 1)
    pairs: float = learned(0.4, 0, 1)
    place: float = learned(1, 0.1, 4)
    contrast: float = learned(1, 0.3, 3)
    blur: float = learned(0.4, 0, 2)
    kills: float = learned(0.2, 0, 3)
    damage: float = learned(0.2, 0, 3)
    score: float = learned(0.2, 0, 3)
    own_kills: float = learned(0.2, 0, 3)
    own_damage: float = learned(0.2, 0, 3)
    gain: float = learned(1, 0.2, 5)
    own_gain: float = learned(1, 0.2, 5)
    robust: float = learned(0.3, 0, 2)
    power: float = learned(0.7, 0.1, 1.2)

    key = "royale"
    uses = ("weight", "home", "kills", "damage", "score")
    player_fields = ("form", "form_variance", "link", "promise", "share", "seen", "slope", "curve")
    team_fields = ("odds", "pick", "behind", "slope", "curve")
    pool_fields = ("kills", "damage", "score")
    firmness = 6.0
    expect, update = expect, update

    def newcomer(self) -> tuple[float, float]:
        return math.nan, self._values["deviation"]

    def model(self) -> Model:
        race, picks = self._values["race"], 1 - self._values["pairs"]
        return Model(race=picks * race, elimination=picks * (1 - race))
