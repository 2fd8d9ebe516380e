"""What a rating system declares: its settings, two kernels, and the fields that they use."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from placings.engine.replay import Step
from placings.engine.settings import Settings
from placings.engine.validation import check_class


@dataclass(frozen=True, kw_only=True)
class SystemSpec(Settings):
    """The side of a system that the engine reads. `lobby.py` describes the two kernels.

    A system that needs more than kernels names a subclass of `Model`: `class A(System, model=B)`.
    One that revises earlier ratings names a `RevisingEngine` too.
    """

    expect: ClassVar[Step]
    update: ClassVar[Step]
    uses: ClassVar[tuple[str, ...]] = ()  # weight, home, stones, event, and any columns of numbers
    player_fields: ClassVar[tuple[str, ...]] = ()  # kept for each player, from 0
    team_fields: ClassVar[tuple[str, ...]] = ()  # room to work in during a match
    seat_fields: ClassVar[tuple[str, ...]] = ()  # the same for each player, in `lobby.stats`
    pool_fields: ClassVar[tuple[str, ...]] = ()  # kept in `lobby.now`, from 0
    duels_only: ClassVar[bool] = False  # whether it needs two solo players in every match
    _model: ClassVar[Any] = None
    _engine: ClassVar[Any] = None

    def __init_subclass__(
        cls, model: type | None = None, engine: type | None = None, **others: Any
    ) -> None:
        super().__init_subclass__(**others)
        cls._model = model or cls._model
        cls._engine = engine or cls._engine

    def __post_init__(self) -> None:
        check_class(type(self))
        super().__post_init__()

    def newcomer(self) -> tuple[float, float]:
        """A new player's rating and deviation. NaN means none, or that `expect` will set it."""
        return math.nan, math.nan

    def constants(self) -> dict[str, float]:
        """Values worked out from the settings, which the kernels find beside them."""
        return {}


Kind = TypeVar("Kind", bound=SystemSpec)


def class_with_key(key: str) -> type[Any] | None:
    """The imported system of this name: ours if there is one, and else a user's latest."""
    kinds = SystemSpec.__subclasses__()
    for kind in kinds:  # the list grows as it is read, and so takes in every descendant
        kinds += kind.__subclasses__()
    latest_first = [kind for kind in reversed(kinds) if vars(kind).get("key") == key]
    ours = [kind for kind in latest_first if kind.__module__.startswith("placings.")]
    return next(iter(ours or latest_first), None)
