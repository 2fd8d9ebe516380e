"""A tournament's rules, from Python, TOML or a preset."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

from placings import checks
from placings.errors import PlacingsError, count, did_you_mean
from placings.files import PathLike
from placings.tournament.bracket import check_links, check_sizes, teams_needed
from placings.tournament.keys import (
    ENDING,
    FORMAT_KEYS,
    MAX_STAGES,
    MAX_TEAMS,
    RULES,
    STAGE_KEYS,
    refuse_unknown,
)
from placings.tournament.pairing import USUAL_TEAMS, paired_stages
from placings.tournament.stage import Stage, blaming

_LOG_ENDINGS = (".csv", ".tsv", ".gz", ".parquet", ".xlsx", ".json", ".league")


@dataclass(frozen=True, kw_only=True)
class Format:
    """How a tournament is scored and how it ends. The arguments are the keys of its TOML file.

    Args:
        name: What tables and reports call it.
        about: A line that describes it.
        dated: When its rules were written down.
        lobby: Teams in a lobby. By default as many as in the field's own.
        squad: Players in a team, for the arena. By default the arena's own.
        points: By place, from first. Further places get none.
        kill_points: For each kill.
        kill_cap: The most points that a team's kills earn in one game.
        games: The games of each lobby. With a match point, the most that are played.
        tie_breaks: Tried in turn, out of `wins`, `kills`, `mean_kills`, `place_points`,
            `best_game`, `best_place`, `mean_place`, `last_place`, and for games of two sides
            `score_difference` and `score_for`.
        match_point: A team that starts a game on this many points, and wins it, is champion.
        match_point_after: Or that mark is set after this many games,
        match_point_lead: at the leader's points plus this.
        stages: A dict for each stage, in the order of play. It may hold its own value of any rule
            but `squad`, and `name`, `from`, `groups`, `groups_per_lobby`, `seeded`, `advance`,
            `carry` and `head_start`, as docs/reference/tournaments.md describes.
        multiplier: A factor on each game's points, or a list with one for each game.
        best_games: Only a team's best so many games of a stage count.
        use_score: In `standings`, a played game's points are the log's `score`.
        draw: The points of each of two sides that draw. By default they share those of first and
            second place.
        min_games: After a match point is won, the others play on until this many games.
        pairing: In place of stages, `"round-robin"` or `"knockout"`, for games of two sides.
            `games` and a match point are then for each pair that meets.
        teams: The names of a real event's teams, in the order of their seeds. Or how many play a
            `pairing` in a simulation.
        table: Whether `standings` ranks `"teams"` or `"players"`. By default teams, unless
            partners keep changing.

    Raises:
        PlacingsError: If the format cannot be played. It names the stage and the key.
    """

    name: str = "custom"
    about: str = ""
    dated: str = ""
    lobby: int | None = None
    squad: int | None = None
    points: Sequence[float] = ()
    kill_points: float = 0.0
    kill_cap: float | None = None
    games: int | None = None
    tie_breaks: Sequence[str] = ("wins", "kills", "last_place")
    match_point: float | None = None
    match_point_after: int | None = None
    match_point_lead: float | None = None
    stages: Sequence[Mapping[str, Any]] = field(default=(), hash=False)
    multiplier: float | Sequence[float] = 1.0
    best_games: int | None = None
    use_score: bool = False
    draw: float | None = None
    min_games: int | None = None
    pairing: str | None = None
    teams: int | Sequence[str] | None = None
    table: str | None = None

    def __post_init__(self) -> None:
        for key, check in FORMAT_KEYS.items():
            value = getattr(self, key)
            if value is not None or getattr(Format, key) is not None:
                object.__setattr__(self, key, check(key, value))
        object.__setattr__(self, "stages", _checked_stages(self.stages))
        _check_pairing(self)
        stages = stages_of(self)
        if self.min_games and all(stage.fixed for stage in stages):
            raise PlacingsError("min_games is for a match point, and there is none. Give games.")
        for stage in stages:
            stage.check(last=stage is stages[-1])
        check_links(stages)
        check_sizes(stages, teams_needed(stages))

    @staticmethod
    def presets() -> dict[str, str]:
        """The TOML text of each preset, by name."""
        shipped = (files("placings.tournament") / "presets").iterdir()
        texts = {file.name.removesuffix(".toml"): file.read_text("utf-8") for file in shipped}
        return dict(sorted(texts.items()))

    @classmethod
    def preset(cls, name: str) -> Self:
        """One of the formats that come with placings. It never reads a user's file.

        Args:
            name: One of `Format.presets()`, such as `"algs"`.
        """
        return cls.parse(preset_text(name), name)

    @classmethod
    def parse(cls, text: str, name: str = "custom") -> Self:
        """A format from TOML.

        Args:
            text: The TOML itself.
            name: The format's name, unless the text gives one.
        """
        try:
            keys = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise PlacingsError(f"This is not TOML: {error}. Write lines of key = value.") from None
        refuse_unknown(keys, [*FORMAT_KEYS, "stages"])
        parsed = cls(**{"name": name, **keys})
        # Only a file is held to these: a sweep of `games` may well break them.
        for stage in stages_of(parsed):
            if stage.ends_before_mark:
                raise stage.refusal(
                    f"match_point_after is {stage.match_point_after}, but games is {stage.games}, "
                    "so the mark would never count. Give more games."
                )
            if not stage.fixed and stage.games and (stage.min_games or 0) > stage.games:
                raise stage.refusal(
                    f"min_games is {stage.min_games}, but games, which is the most, is "
                    f"{stage.games}. Give more games."
                )
            if len(stage.factors) > 1 and len(stage.factors) != (stage.games or len(stage.factors)):
                raise stage.refusal(
                    f"multiplier has {len(stage.factors)} numbers, but games is {stage.games}. "
                    "Give one for each game, or a single number."
                )
        return parsed

    @classmethod
    def load(cls, source: PathLike) -> Self:
        """A preset, or the format in a file.

        Args:
            source: A preset's name, or else the path of a TOML file.
        """
        if isinstance(source, str) and source in cls.presets():
            return cls.preset(source)
        path = Path(source)
        with blaming(str(path)):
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
        """A copy with other rules.

        Args:
            rules: New values by key, such as `{"kill_points": 2, "points.1": 15}`. A rule is
                changed in every stage that has it. `stages.2.games` or `stages.final.games`
                changes one stage.
        """
        keys = {key: getattr(self, key) for key in FORMAT_KEYS}
        stages = [dict(stage) for stage in self.stages]
        with blaming(self.name):
            for path, value in rules.items():
                key = path.replace("-", "_")
                if key.startswith("stages."):
                    _, name, rest = (*path.split(".", 2), "")[:3]
                    found = [s for n, s in enumerate(stages, 1) if name in (s.get("name"), str(n))]
                    if not (found and rest):
                        raise PlacingsError(
                            f"{path} names no rule: there are {count(len(stages), 'stage')}. "
                            "Write it like stages.1.games, with a stage's number or name."
                        )
                    _assign(found[0], rest.replace("-", "_"), value, keys["points"])
                    continue
                rule = key.partition(".")[0]
                refuse_unknown([rule], FORMAT_KEYS)
                for table in (keys, *(each for each in stages if rule in each and rule in RULES)):
                    _assign(table, key, value, keys["points"])
            return replace(self, **keys, stages=stages)


def stages_of(format: Format) -> list[Stage]:
    """Each stage in full. Stages take the rules at the top; only the last takes the ending."""
    shared = {key: getattr(format, key) for key in RULES if key not in ENDING}
    ending = {key: getattr(format, key) for key in ENDING}
    given = format.stages or [{}]
    if format.pairing:  # all its rounds end alike
        teams = format.teams or USUAL_TEAMS
        paired = paired_stages(format.pairing, teams if isinstance(teams, int) else len(teams))
        given = [ending | stage for stage in paired]
    *early, final = given
    if any(key in final for key in ENDING):
        ending = {key: value for key, value in ending.items() if key in final}
    stages = []
    for number, own in enumerate((*early, {**ending, **final}), 1):
        rules = {"name": str(number), "seeded": number > 1, **shared, **own}
        prefix, sources = f"stages.{number}." * bool(format.stages), rules.pop("from", None)
        stages.append(Stage(number=number, prefix=prefix, sources=sources, **rules))
    return stages


def sized(format: Format, teams: int) -> Format:
    """A format with a `pairing` fits any number of teams. Others stay as they are."""
    return format.changed({"teams": teams}) if format.pairing else format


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


def _check_pairing(format: Format) -> None:
    if format.pairing and format.stages:
        raise PlacingsError("pairing makes the stages, and [[stages]] gives others. Keep one.")
    if format.pairing and format.lobby not in (None, 2):
        raise PlacingsError(
            f"lobby is {format.lobby}, but pairing is for games of two sides. Leave one out."
        )
    if isinstance(format.teams, int) and not format.pairing:
        raise PlacingsError("A number of teams is for a pairing. Give one, or lobby and groups.")


def _checked_stages(given: object) -> tuple[dict[str, Any], ...]:
    stages = checks.listed("stages", given, "tables headed [[stages]]")
    if len(stages) > MAX_STAGES:
        raise PlacingsError(f"stages has {len(stages)} stages. Give at most {MAX_STAGES}.")
    checked = []
    for number, stage in enumerate(stages, 1):
        prefix = f"stages.{number}."
        if not isinstance(stage, Mapping):
            raise PlacingsError(f"stages.{number} is {stage!r}. Give a table headed [[stages]].")
        prefix = f"stage {stage['name']!r}: {prefix}" if "name" in stage else prefix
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
