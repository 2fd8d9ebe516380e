"""The rules of one stage."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from placings.errors import PlacingsError
from placings.tournament.keys import MAX_GAMES, MAX_TEAMS, SCORE_TIE_BREAKS


@contextmanager
def blaming(source: str) -> Iterator[None]:
    """Put the name of a file, a format or a stage before any error."""
    try:
        yield
    except PlacingsError as error:
        raise PlacingsError(f"{source}: {error}") from None


@dataclass(frozen=True, kw_only=True, eq=False)
class Stage:
    """A stage with every rule filled in. `Format` says what the rules mean."""

    number: int  # from 1
    prefix: str  # what leads the name of each key in an error
    name: str  # by default its number
    lobby: int | None
    points: tuple[float, ...]
    kill_points: float
    kill_cap: float | None
    games: int | None
    tie_breaks: tuple[str, ...]
    multiplier: float | tuple[float, ...]
    best_games: int | None
    use_score: bool
    draw: float | None
    min_games: int | None
    match_point: float | None = None
    match_point_after: int | None = None
    match_point_lead: float | None = None
    sources: Mapping[str, object] | None = None  # the key `from`
    groups: int = 1
    groups_per_lobby: int = 1
    seeded: bool
    advance: int | None = None  # from each table
    carry: float = 0.0  # the share of their points that teams bring along
    head_start: tuple[float, ...] | Mapping[str, tuple[float, ...]] = ()

    @property
    def named(self) -> bool:
        return self.name != str(self.number)

    @property
    def title(self) -> str:
        return f"stage {self.name!r}" if self.named else f"stage {self.number}"

    @property
    def round_robin(self) -> bool:
        return self.groups_per_lobby > 1

    @property
    def tables(self) -> int:
        """Groups that play apart have one each, and those that meet share one."""
        return 1 if self.round_robin else self.groups

    @property
    def lobbies(self) -> int:
        return math.comb(self.groups, self.groups_per_lobby)

    @property
    def rounds(self) -> int:
        """In how many of the lobbies each team plays."""
        return math.comb(self.groups - 1, self.groups_per_lobby - 1)

    @property
    def factors(self) -> tuple[float, ...]:
        """The multiplier of each game in turn. The last holds for any further games."""
        return self.multiplier if isinstance(self.multiplier, tuple) else (self.multiplier,)

    @property
    def awards_points(self) -> bool:
        """Whether places or kills earn anything."""
        return any(self.points) or bool(self.kill_points and self.kill_cap != 0)

    @property
    def breaks_ties_by_score(self) -> bool:
        return not set(self.tie_breaks).isdisjoint(SCORE_TIE_BREAKS)

    @property
    def draw_points(self) -> float:
        """What each of two sides gets for a draw."""
        return sum(self.points[:2]) / 2 if self.draw is None else self.draw

    @property
    def points_range(self) -> tuple[float, float]:
        """No game gives a team fewer points than the first, or more than the second."""
        by_place, factor = (0, *self.points, self.draw_points), max(self.factors)
        for_kills = math.inf if self.kill_cap is None else self.kill_cap
        most = math.inf if self.use_score else max(by_place) + (self.kill_points and for_kills)
        return min(by_place) * factor, most * factor

    @property
    def fixed(self) -> bool:
        """Whether the number of games is known beforehand."""
        return self.match_point is None and self.match_point_after is None

    @property
    def ends_before_mark(self) -> bool:
        return self.games is not None and self.games <= (self.match_point_after or 0)

    def refusal(self, message: str) -> PlacingsError:
        """An error about the key that `message` begins with."""
        return PlacingsError(f"{self.title}: " * self.named + self.prefix + message)

    def check(self, last: bool) -> None:
        """Refuse rules that do not go together."""
        together, groups = self.groups_per_lobby, self.groups
        if together > groups:
            raise self.refusal(f"groups_per_lobby is {together}, but groups is {groups}. Raise it.")
        after, lead = self.match_point_after is not None, self.match_point_lead is not None
        mistakes = {
            "points gives nothing, and nor do kills. Give points by place, like [10, 6, 5], "
            "or kill_points.": not (self.awards_points or self.use_score),
            "games is missing. Give the number of games, or a match_point.": (
                self.fixed and not lead and self.games is None
            ),
            "match_point_lead is missing. Give what is added to the leader's points to set the "
            "mark.": after and not lead,
            "match_point_after is missing. Give the number of games after which the mark is "
            "set.": lead and not after,
            "match_point sets the mark, and so does match_point_after. Keep one of them.": (
                after and self.match_point is not None
            ),
            "advance is given, but this is the last stage. Add a stage, or leave advance out.": (
                last and self.advance is not None
            ),
            f"groups is {self.groups}, but the last stage must have one table. Add a final, "
            "or let the groups meet with groups_per_lobby.": (last and self.tables > 1),
            "carry is given, but no stage comes before. Put it in the stage that the points are "
            "carried into.": self.number == 1 and self.carry,
            "match_point cannot end a stage whose groups meet in turn. Put it in a final.": (
                self.round_robin and not self.fixed
            ),
            f"groups_per_lobby is {together}, which with {groups} groups makes more than "
            f"{MAX_TEAMS:,} lobbies, or {MAX_GAMES:,} games a team. Give fewer groups or games.": (
                self.lobbies > MAX_TEAMS or self.rounds * (self.games or 1) > MAX_GAMES
            ),
            "multiplier is 0, so nothing scores. Give a number above 0.": not any(self.factors),
        }
        for message, made in mistakes.items():
            if made:
                raise self.refusal(message)
