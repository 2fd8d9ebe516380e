"""A tournament's rules, from Python, TOML or a preset."""

import os
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

from placings.arena import checks
from placings.errors import PlacingsError, count, did_you_mean
from placings.files import PathLike
from placings.tournament.stage import (
    ENDING,
    FORMAT_KEYS,
    MAX_STAGES,
    MAX_TEAMS,
    RULES,
    STAGE_KEYS,
    Stage,
    refuse_unknown,
)

_LOG_ENDINGS = (".csv", ".tsv", ".gz", ".parquet", ".xlsx", ".json", ".league")


@dataclass(frozen=True, kw_only=True)
class Format:
    """How a tournament is scored and how it ends. The fields are the keys of its TOML file."""

    name: str = "custom"
    about: str = ""
    dated: str = ""
    lobby: int | None = None  # teams in a lobby; by default as many as the field's own
    squad: int | None = None  # players in a team, for the arena; by default the arena's own
    points: Sequence[float] = ()  # by place, from first; further places get none
    kill_points: float = 0.0
    kill_cap: float | None = None  # the most points that a team's kills earn in one game
    games: int | None = None  # with a match point, the most that are played
    tie_breaks: Sequence[str] = ("wins", "kills", "last_place")
    match_point: float | None = None  # a team that starts a game on this mark and wins it, wins
    match_point_after: int | None = None  # or the mark is set after this many games,
    match_point_lead: float | None = None  # at the leader's points plus this
    stages: Sequence[Mapping[str, Any]] = field(default=(), hash=False)

    def __post_init__(self) -> None:
        for key, check in FORMAT_KEYS.items():
            value = getattr(self, key)
            if value is not None or getattr(Format, key) is not None:
                object.__setattr__(self, key, check(key, value))
        object.__setattr__(self, "stages", _checked_stages(self.stages))
        stages = self._stages()
        for number, stage in enumerate(stages, 1):
            prefix = f"stages.{number}." if self.stages else ""
            stage.check(prefix, number == 1, number == len(stages))
        self._check_sizes(self._entrants(), self.lobby)

    @staticmethod
    def presets() -> dict[str, str]:
        """The TOML text of each preset, by name."""
        shipped = (files("placings.tournament") / "presets").iterdir()
        texts = {file.name.removesuffix(".toml"): file.read_text("utf-8") for file in shipped}
        return dict(sorted(texts.items()))

    @classmethod
    def preset(cls, name: str) -> Self:
        """One of the formats that come with placings. It never reads a user's file."""
        return cls.parse(preset_text(name), name)

    @classmethod
    def parse(cls, text: str, name: str = "custom") -> Self:
        """A format from TOML text. `name` is used unless the text gives one."""
        try:
            keys = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise PlacingsError(f"This is not TOML: {error}. Write lines of key = value.") from None
        refuse_unknown(keys, [*FORMAT_KEYS, "stages"])
        parsed = cls(**{"name": name, **keys})
        # Only a file is held to this: a sweep of `games` may well stop short of the mark.
        for stage in parsed._stages():
            if stage.ends_before_mark:
                raise PlacingsError(
                    f"match_point_after is {stage.match_point_after}, but games is {stage.games}, "
                    "so the mark would never count. Give more games."
                )
        return parsed

    @classmethod
    def load(cls, source: PathLike) -> Self:
        """The preset of this name, or else the format in this TOML file."""
        if isinstance(source, str) and source in cls.presets():
            return cls.preset(source)
        path = Path(source)
        with _blaming(str(path)):
            if path.suffix.lower() in _LOG_ENDINGS:
                raise PlacingsError(
                    "this is a log, where a preset or a TOML file should be. Write "
                    "`standings FORMAT LOG`, or `tournament FORMAT --field LOG`."
                )
            try:
                return cls.parse(path.read_text("utf-8-sig"), path.stem)
            except FileNotFoundError:
                raise PlacingsError("no such file or preset." + _offer(str(source))) from None
            except (OSError, UnicodeError) as error:
                reason = getattr(error, "strerror", "it is not UTF-8 text")
                raise PlacingsError(f"cannot be read ({reason}). Give a TOML file.") from None

    def changed(self, rules: Mapping[str, Any]) -> Self:
        """A copy with other rules, such as `{"kill_points": 2, "points.1": 15}`.

        A rule is changed in every stage that has it; `stages.2.games` changes one stage.
        """
        keys = {key: getattr(self, key) for key in FORMAT_KEYS}
        stages = [dict(stage) for stage in self.stages]
        with _blaming(self.name):
            for path, value in rules.items():
                key = path.replace("-", "_")
                if key.startswith("stages."):
                    _, number, rest = (*key.split(".", 2), "")[:3]
                    if not (number.isdecimal() and 1 <= int(number) <= len(stages) and rest):
                        raise PlacingsError(
                            f"{path} names no rule: there are {count(len(stages), 'stage')}. "
                            "Write it like stages.1.games."
                        )
                    _assign(stages[int(number) - 1], rest, value, keys["points"])
                    continue
                rule = key.partition(".")[0]
                refuse_unknown([rule], FORMAT_KEYS)
                for table in (keys, *(stage for stage in stages if rule in stage)):
                    _assign(table, key, value, keys["points"])
            return replace(self, **keys, stages=stages)

    def _stages(self) -> list[Stage]:
        """Each stage in full. Stages take the rules at the top; only the last takes the ending."""
        shared = {key: getattr(self, key) for key in RULES if key not in ENDING}
        ending = {key: getattr(self, key) for key in ENDING}
        *early, final = self.stages or [{}]
        if any(key in final for key in ENDING):
            ending = {key: value for key, value in ending.items() if key in final}
        return [Stage(**{**shared, **stage}) for stage in (*early, {**ending, **final})]

    def _entrants(self) -> int | None:
        """How many teams start, if the format says."""
        return self.lobby and self.lobby * self._stages()[0].groups

    def _check_sizes(self, teams: int | None, lobby: int | None = None) -> None:
        """Refuse stages that `teams` entrants cannot fill, or that overflow a `lobby`."""
        if teams and teams > MAX_TEAMS:
            raise PlacingsError(
                f"There are {teams:,} teams, and at most {MAX_TEAMS:,} can play. "
                "Give a smaller lobby, fewer groups or fewer teams."
            )
        for number, (stage, following) in enumerate(pairwise(self._stages()), 1):
            advance = stage.advance or 0
            if teams and max(advance, 2) > teams // stage.groups:
                raise PlacingsError(
                    f"stages.{number}.advance is {advance}, but {count(teams, 'team')} in "
                    f"{count(stage.groups, 'group')} leave {teams // stage.groups} in a group. "
                    "Give more teams, fewer groups or a smaller advance."
                )
            teams = advance * stage.groups
            if not 2 * following.groups <= teams <= (lobby or MAX_TEAMS) * following.groups:
                raise PlacingsError(
                    f"stages.{number}.advance is {advance}, which sends {count(teams, 'team')} on "
                    f"to {count(following.groups, 'lobby', 'lobbies')}. A lobby holds from 2 to "
                    f"{lobby or MAX_TEAMS:,}: change advance or groups."
                )


def as_format(given: Format | PathLike) -> Format:
    """A format, from itself, a preset's name or a path."""
    if isinstance(given, Format):
        return given
    if not isinstance(given, str | os.PathLike):
        raise PlacingsError(f"{given!r} is not a format. Give a Format, a preset or a TOML file.")
    return Format.load(given)


def preset_text(name: str) -> str:
    presets = Format.presets()
    if name not in presets:
        raise PlacingsError(f"There is no preset {name!r}.{_offer(name)}")
    return presets[name]


def _offer(name: str) -> str:
    presets = Format.presets()
    return f"{did_you_mean(name, presets)} The presets are {', '.join(presets)}."


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    try:
        yield
    except PlacingsError as error:
        raise PlacingsError(f"{source}: {error}") from None


def _checked_stages(given: object) -> tuple[dict[str, Any], ...]:
    stages = checks.listed("stages", given, "tables headed [[stages]]")
    if len(stages) > MAX_STAGES:
        raise PlacingsError(f"stages has {len(stages)} stages. Give at most {MAX_STAGES}.")
    checked = []
    for number, stage in enumerate(stages, 1):
        prefix = f"stages.{number}."
        if not isinstance(stage, Mapping):
            raise PlacingsError(f"stages.{number} is {stage!r}. Give a table headed [[stages]].")
        refuse_unknown(stage, STAGE_KEYS, prefix)
        checked.append({key: STAGE_KEYS[key](prefix + key, value) for key, value in stage.items()})
    return tuple(checked)


def _assign(table: dict[str, Any], key: str, value: object, points: Sequence[float]) -> None:
    """Set `key`, which may be the points of one place. `points` are those that `table` inherits."""
    rule, dot, place = key.partition(".")
    if not dot:
        table[key] = value
    elif rule == "points" and place.isdecimal() and 1 <= int(place) <= MAX_TEAMS:
        by_place: list[object] = list(table.get("points", points))
        by_place += [0] * (int(place) - len(by_place))
        by_place[int(place) - 1] = value
        table["points"] = by_place
    else:
        raise PlacingsError(f"{key} names no rule. For the points of first place, write points.1.")
