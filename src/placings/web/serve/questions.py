"""What the page may ask, and the answers."""

from abc import abstractmethod
from dataclasses import asdict
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, create_model
from pydantic import Field as Limit

from placings.arena import Arena, settings
from placings.arena.replay import replay
from placings.arena.skills import caveat
from placings.errors import PlacingsError
from placings.tournament import Field, Format, compare_formats
from placings.tournament.bracket import teams_needed
from placings.tournament.format import stages_of
from placings.tournament.summary import verdict
from placings.web.serve import limits
from placings.web.serve.limits import MAX_FORMAT_TEXT, MAX_GAMES, MAX_PLAYERS, MAX_RUNS, MAX_SEED

_BINS = 50

_CHECKED = ConfigDict(extra="forbid", strict=True)
# The settings of Arena, so that a new rule needs no change here.
_SETTINGS: dict[str, Any] = {name: (type(value), value) for name, value in asdict(Arena()).items()}
_SETTINGS["players"] = (int, Limit(Arena().players, le=MAX_PLAYERS))
ArenaRequest: Any = create_model("ArenaRequest", __config__=_CHECKED, **_SETTINGS)


def _checked_arena(rules: dict[str, Any]) -> Arena:
    for name, value in rules.items():
        limits.check(name, value)
    return Arena(**rules)


def _own_format(text: str) -> Format:
    # Its keys have the names of the page's settings, such as `games`, so say whose they are.
    try:
        return Format.parse(text, name="custom")
    except PlacingsError as error:
        raise limits.SettingError("custom", f"cannot be used: {error}") from error


def _check_size(format: Format, arena: Arena) -> None:
    teams = teams_needed(stages_of(format), arena.players // arena.squad)
    players = teams * (format.squad or arena.squad)
    if players > MAX_PLAYERS:
        cure = "Give fewer teams or smaller squads"
        if players <= settings.MAX_PLAYERS:
            cure += ", or run it with `placings tournament`"
        raise PlacingsError(
            f"{format.name} needs {players:,} players, and the simulator takes at most "
            f"{MAX_PLAYERS:,}. {cure}."
        )


class Question(BaseModel):
    model_config = _CHECKED

    arena: ArenaRequest = Limit(default_factory=ArenaRequest)
    seed: Annotated[int, Limit(ge=0, le=MAX_SEED)] = 0

    def _arena(self) -> Arena:
        return _checked_arena(self.arena.model_dump())

    @abstractmethod
    def answer(self) -> dict[str, Any]: ...


class Watch(Question):
    """One game, tick by tick."""

    def answer(self) -> dict[str, Any]:
        return replay(self._arena(), self.seed) | {"note": caveat(self._arena())}


class Simulate(Question):
    """The row of `placings arena`, and how the games' correlations spread from −1 to 1."""

    games: Annotated[int, Limit(ge=1, le=MAX_GAMES)] = 10_000

    def answer(self) -> dict[str, Any]:
        played = self._arena().simulate(self.games, self.seed)
        spearman = played.per_match()["spearman"].clip(-1, 1)
        note = {"note": text} if (text := caveat(played.arena)) else {}
        counts, _ = np.histogram(spearman, _BINS, (-1, 1))
        return played.table().row(0, named=True) | {"histogram": counts.tolist(), **note}


class Compare(Question):
    """The table of `placings tournament`, for presets and for one format given as TOML text."""

    presets: Annotated[list[str], Limit(max_length=len(Format.presets()))] = []
    custom: Annotated[str, Limit(max_length=MAX_FORMAT_TEXT)] = ""
    runs: Annotated[int, Limit(ge=1, le=MAX_RUNS)] = 2_000

    def answer(self) -> dict[str, Any]:
        # Never a bare name: compare_formats would take that for a file.
        formats = [Format.preset(name) for name in self.presets]
        formats += [_own_format(self.custom)] if self.custom.strip() else []
        if not formats:
            raise PlacingsError(
                "There is no format to compare. Choose a preset, or write a format of your own."
            )
        # A setting that every format overrules cannot be wrong.
        rules = self.arena.model_dump()
        if all(format.squad for format in formats):
            rules["squad"] = 1
        limits.check("squad", rules["squad"])  # before the number of players is made from it
        if all(stages_of(format)[0].lobby for format in formats):
            rules["players"] = Arena().players if rules["squad"] == 1 else 2 * rules["squad"]
        arena = _checked_arena(rules)
        for format in formats:
            _check_size(format, arena)
        compared = compare_formats(formats, Field(arena), runs=self.runs, seed=self.seed)
        return {"formats": compared.table().to_dicts(), "verdict": verdict(compared)}
