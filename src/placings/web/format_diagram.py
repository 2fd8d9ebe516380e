"""A format in words, and as boxes and arrows for a template to draw."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import Any, NamedTuple

from placings.errors import count
from placings.tournament.bracket import Place, as_ranges, entries
from placings.tournament.stage import Stage

_WIDTH, _HEIGHT = 160, 68  # of a box
_COLUMN, _LANE, _ROW = 172, 44, 120  # the room of a box, of a passing arrow, and of a row
_LETTERS = 18  # of a name, that fit in a box


class Box(NamedTuple):
    x: float
    y: float
    lines: list[str]
    stage: int  # its number; 0 for the seeds


class Arrow(NamedTuple):
    path: str
    x: float  # of its label
    y: float
    label: str


class Diagram(NamedTuple):
    width: int
    height: int
    boxes: list[Box]
    arrows: list[Arrow]
    box: tuple[int, int] = (_WIDTH, _HEIGHT)


def diagram(stages: Sequence[Stage], teams: int) -> Diagram:
    """Stages in rows, each below all that feed it. An arrow that skips a row has a slot in it."""
    entering = entries(stages, teams)
    links = _links(entering)
    if sum(not source for source, _ in links) == 1:  # all start in one stage, so seeds need no box
        links = {link: places for link, places in links.items() if link[0]}
    depth = {0: 0} if any(not source for source, _ in links) else {}
    for stage in stages:
        above = [depth[source] for source, target in links if target == stage.number]
        depth[stage.number] = max(above, default=-1) + 1
    slots = _slots(links, depth)
    rooms = [[_COLUMN if item in depth else _LANE for item in items] for items in slots]
    width = max(map(sum, rooms))
    middle = {
        (item, row): (width - sum(room) + room[at]) / 2 + sum(room[:at])
        for row, (items, room) in enumerate(zip(slots, rooms, strict=True))
        for at, item in enumerate(items)
    }
    lines = {0: ["Seeds", count(teams, "team")]}
    lines |= {s.number: _lines(s, len(each)) for s, each in zip(stages, entering, strict=True)}
    boxes = [Box(middle[n, row], row * _ROW + 1, lines[n], n) for n, row in depth.items()]
    arrows = [_arrow(link, links, depth, middle) for link in links]
    return Diagram(width, (len(slots) - 1) * _ROW + _HEIGHT + 2, boxes, arrows)


Links = Mapping[tuple[int, int], list[int]]  # the places that go from one stage to another


def _links(entering: list[list[Place]]) -> Links:
    links = defaultdict(list)
    for target, places in enumerate(entering, 1):
        for source, place in places:
            links[source, target].append(place)
    return links


def _slots(links: Links, depth: dict[int, int]) -> list[list[Any]]:
    """Each row's stages and passing arrows: under where they come from, better places first."""
    slots: list[list[Any]] = [[stage for stage, row in depth.items() if not row]]
    for row in range(1, max(depth.values()) + 1):
        pulls = defaultdict(list)
        for link, places in links.items():
            source, target = link
            if depth[source] < row <= depth[target]:
                above = slots[-1].index(source if depth[source] == row - 1 else link)
                pulls[target if depth[target] == row else link].append(above + min(places) / 1e4)
        slots.append(sorted(pulls, key=lambda item: sum(pulls[item]) / len(pulls[item])))
    return slots


def _arrow(link: tuple[int, int], links: Links, depth: dict[int, int], middle: Any) -> Arrow:
    def across(one: tuple[int, int], row: int, end: int) -> float:
        return float(middle[one[end] if depth[one[end]] == row else one, row])

    def port(end: int) -> float:
        """Arrows share the edge of a box in the order of where they lead."""
        row = depth[link[end]]
        rivals = [other for other in links if other[end] == link[end]]
        rivals.sort(key=lambda other: across(other, row + (-1 if end else 1), 1 - end))
        return across(link, row, end) + _WIDTH * ((rivals.index(link) + 0.5) / len(rivals) - 0.5)

    first, last = depth[link[0]], depth[link[1]]
    xs = [port(0), *(middle[link, row] for row in range(first + 1, last)), port(1)]
    path = f"M{xs[0]:g} {first * _ROW + _HEIGHT + 1}"
    for row, start, stop in zip(range(first + 1, last + 1), xs, xs[1:], strict=False):
        top = row * _ROW
        path += f"V{top - 34}C{start:g} {top - 18} {stop:g} {top - 26} {stop:g} {top - 8}"
    label = shorten(as_ranges(links[link]), 12, placeholder="…")
    return Arrow(f"{path}V{last * _ROW}", xs[0], first * _ROW + _HEIGHT + 16, label)


def _lines(stage: Stage, teams: int) -> list[str]:
    name = stage.name if stage.named else f"Stage {stage.number}" if stage.prefix else "One table"
    in_groups = stage.groups > 1 and stage.lobby != 2
    size = count(teams, "team") + f" in {stage.groups} groups" * in_groups
    length = count((stage.games or 0) * stage.rounds, "game") + " each" * (stage.groups > 1)
    if not stage.fixed:
        length = "until one wins" if stage.match_point == 0 else "to match point"
    return [short_name(name), size, length]


def short_name(name: str) -> str:
    """As much of it as fits in a box."""
    return name if len(name) <= _LETTERS else name[: _LETTERS - 1] + "…"


def in_words(stages: Sequence[Stage], teams: int) -> list[str]:
    """A sentence for each stage. Its scoring is given only where that differs from the last's."""
    sentences, before = [], ""
    for stage, places in zip(stages, entries(stages, teams), strict=True):
        links = _links([places]).items()
        sources = [_places(stages, source, own) for (source, _), own in links]
        parts = [f"from {' and '.join(sources)}"] * bool(stage.sources or stage.number > 1)
        parts += _play(stage) + [_scoring(stage)] * (_scoring(stage) != before)
        sentences.append("; ".join(parts))
        before = _scoring(stage)
    return sentences


def _places(stages: Sequence[Stage], source: int, places: list[int]) -> str:
    if not source:
        return f"seeds {as_ranges(places)}"
    whose = stages[source - 1].name if stages[source - 1].named else f"stage {source}"
    return f"place{'s' * (len(places) > 1)} {as_ranges(places)} of {whose}"


def _numbers(values: Sequence[float]) -> str:
    return " ".join(f"{each:g}" for each in values) or "none"


def _play(stage: Stage) -> list[str]:
    in_pairs = stage.lobby == 2 and stage.round_robin
    groups = count(stage.groups, "tie" if stage.lobby == 2 else "group")
    parts = [f"{groups}, by {'seed' if stage.seeded else 'lot'}"] * (
        stage.groups > 1 and not in_pairs
    )
    parts += [f"{stage.carry:.0%} of points carried in"] * bool(stage.carry)
    if isinstance(stage.head_start, Mapping):
        parts += [f"head start by place in {k}: {_numbers(v)}" for k, v in stage.head_start.items()]
    elif stage.head_start:
        parts.append(f"head start {_numbers(stage.head_start)}")
    if stage.match_point == 0:
        parts.append("the first win decides")
    elif stage.match_point is not None:
        parts.append(f"match point at {stage.match_point:g}")
    if stage.match_point_after:
        lead, after = stage.match_point_lead, stage.match_point_after
        parts.append(f"match point at the leader's points + {lead:g} after game {after}")
    if stage.games:
        who = "two teams" if in_pairs else f"{stage.groups_per_lobby} groups"
        meeting = f" for every {who}, in one table" * stage.round_robin
        parts.append("at most " * (not stage.fixed) + count(stage.games, "game") + meeting)
    if stage.min_games and not stage.fixed:
        parts.append(f"at least {count(stage.min_games, 'game')}")
    parts += [f"points × {_numbers(stage.factors)}"] * (set(stage.factors) != {1})
    return parts + [f"a team's best {stage.best_games} count"] * bool(stage.best_games)


def _scoring(stage: Stage) -> str:
    cap = "" if stage.kill_cap is None else f", up to {stage.kill_cap:g} a game"
    draw = f"; {stage.draw_points:g} a draw" * (stage.lobby == 2 or stage.draw is not None)
    kills = f"; {stage.kill_points:g} a kill{cap}" * bool(stage.kill_points)
    return (
        f"points by place {_numbers(stage.points)}{draw}{kills}; "
        f"ties by {', '.join([*stage.tie_breaks, 'lot']).replace('_', ' ')}"
    )
