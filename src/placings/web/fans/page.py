"""Put the fans' page together."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from placings.errors import count, in_words, without_notes
from placings.files import PathLike
from placings.ratings.labels import labels, printable
from placings.tournament.format import stages_of
from placings.tournament.outlook.chances import TITLE, Chances, Playing
from placings.tournament.outlook.history import History, title_history
from placings.tournament.outlook.standing import Standing
from placings.tournament.tables.games import Caveat
from placings.tournament.tables.knockout import Knockout
from placings.tournament.tables.ranking import Figures
from placings.tournament.tables.scorer import Scorer
from placings.web.fans import words
from placings.web.fans.leaders import Leader, leaders_of
from placings.web.fans.race_chart import RaceChart, race_chart
from placings.web.fans.stages import (
    ABBREVIATIONS,
    AHEAD,
    DONE,
    LIVE,
    StageView,
    plain_table,
    stage_views,
)
from placings.web.format_diagram import Diagram, diagram, short_name
from placings.web.pages import write_text_page

_FAVOURITES = 8
_NOTICEABLE = 0.01  # a smaller move may be the noise of the runs


class Prospect(NamedTuple):
    """A team's chances."""

    team: int
    title: str
    bar: float  # its title chance, as a share of the favourite's
    moved: int  # percentage points, since the point before
    stages: list[str]  # beside the page's `goals`
    is_out: bool


class FansPage(NamedTuple):
    title: str
    subtitle: str
    headline: tuple[str, str]  # and a line that follows it
    caveats: list[Caveat]
    names: list[str]  # by team
    ids: list[str]  # what the log calls them
    who: str  # Team or Player
    stages: list[StageView]
    scoring: str
    bracket: Diagram | None = None
    prospects: tuple[Prospect, ...] = ()  # the favourite first
    goals: tuple[str, ...] = ()  # the stages that are still open to some, the last first
    leaders: tuple[Leader, ...] = ()
    chart: RaceChart | None = None
    since: str = ""  # what `moved` is counted from
    method: str = ""
    favourites: int = _FAVOURITES

    @property
    def states(self) -> dict[int, str]:
        return {view.stage.number: view.state for view in self.stages}

    @property
    def latest_first(self) -> list[StageView]:
        """The stages under way, then those that have teams, those played, and those far off."""

        def key(view: StageView) -> tuple[int, int]:
            if view.state == DONE:
                return 2, -view.stage.number
            return (0 if view.state == LIVE else 1 if view.waiting else 3), view.stage.number

        return sorted(self.stages, key=key)

    @property
    def title_chances(self) -> dict[int, str]:
        return {prospect.team: prospect.title for prospect in self.prospects}

    @property
    def key(self) -> str:
        """What the tables' short headings stand for."""
        columns = (
            column for view in self.stages for each in view.tables for column in each.columns
        )
        short = {heading: meaning for heading, meaning, _ in columns if heading in ABBREVIATIONS}
        parts = [f"{heading} is {meaning.lower()}" for heading, meaning in short.items()]
        return f"In the tables, {in_words(parts)}." if parts else ""


def write_fans_page(
    path: PathLike, standing: Standing, chances: Chances | None, playing: Playing
) -> None:
    players = standing.log.players.drop_nulls("player")
    known_as = dict(zip(players["player"], labels(players), strict=True))
    page = fans_page(standing, chances, title_history(standing, chances, playing), known_as)
    write_text_page(path, "fans/page.html", title=page.title, page=page)


def fans_page(
    standing: Standing,
    chances: Chances | None,
    history: History | None,
    known_as: Mapping[str, str],
) -> FansPage:
    """`known_as` has what to call each player."""
    progress, stages = standing.progress, stages_of(standing.format)
    ids = progress.teams.names if progress else standing.table["team"].to_list()
    shown = pl.select(printable(pl.lit(pl.Series(ids, dtype=pl.String)))).to_series()
    names = [known_as.get(id, text) for id, text in zip(ids, shown, strict=True)]
    if progress:
        with without_notes():
            views = stage_views(standing, chances)
    else:
        plain = plain_table(standing.table, range(len(ids)))
        views = [StageView(stages[0], "Table", LIVE, "", "", [plain])]
    is_knockout, figures = isinstance(progress, Knockout), Figures.shown_in(standing.table)
    page = FansPage(
        title=title_of(standing),
        subtitle=state_in_words(standing),
        headline=_headline(standing, chances, names),
        caveats=standing.caveats,
        names=names,
        ids=ids,
        who="Player" if standing.of_players else "Team",
        stages=views,
        scoring="" if is_knockout else words.scoring(stages[0], figures),
        bracket=_bracket(progress, views) if isinstance(progress, Scorer) and stages[1:] else None,
        chart=history and race_chart(history, _stage_starts(standing)),
        method=_method(standing, chances, history),
    )
    if chances is None or progress is None:
        return page
    goals = [goal for goal in range(len(stages))[::-1] if chances.is_open(goal)]
    return page._replace(
        prospects=_prospects(standing, chances, history, goals),
        goals=tuple(words.abbreviated(views[goal].title) for goal in goals),
        leaders=tuple(leaders_of(standing, chances, names)),
        since=_since(history),
    )


def title_of(standing: Standing) -> str:
    """The name of the event, or else what its format says that it is."""
    what, colon, _ = standing.format.about.partition(":")
    text = standing.name or (what if colon else standing.format.name)
    return str(pl.select(printable(pl.lit(text))).item())


def state_in_words(standing: Standing) -> str:
    if standing.is_over:
        return f"Finished after {count(standing.games, 'game')}"
    if not standing.games:
        return "Before the first game"
    due = f" of {standing.games_due:,}" * standing.is_round_robin
    return f"After {standing.games:,}{due} game{'s' * (standing.games != 1 or bool(due))}"


def _headline(standing: Standing, chances: Chances | None, names: list[str]) -> tuple[str, str]:
    if standing.champions[1:]:
        level = in_words([names[team] for team in standing.champions])
        return f"{level} share first place.", "No tie-break separates them."
    if standing.champions:
        return f"Champion: {names[standing.champions[0]]}.", ""
    if chances is None:
        has_a_table = standing.games and not isinstance(standing.progress, Knockout)
        top = [names[team] for team in standing.at_the_top] if has_a_table else []
        return (f"Top of the table: {in_words(top)}." if 0 < len(top) <= 3 else ""), ""
    first, second = np.argsort(-chances.shares[TITLE], kind="stable")[:2].tolist()
    if chances.certain[TITLE, first]:
        return f"Champion: {names[first]}.", "Games remain, but nobody can take the title away."
    ahead, behind = (words.chance(chances, TITLE, team) for team in (first, second))
    alive = int(chances.possible[TITLE].sum())
    still_in = f" Only {alive} of the {len(names)} can still win." * (alive < len(names))
    if chances.shares[TITLE, first] - chances.shares[TITLE, second] < _NOTICEABLE:
        level = f"Best placed are {names[first]} at {ahead} and {names[second]} at {behind}."
        return "No clear favourite.", level + still_in
    return (
        f"Favourite for the title: {names[first]}, at {ahead}.",
        f"Next is {names[second]}, at {behind}.{still_in}",
    )


def _prospects(
    standing: Standing, chances: Chances, history: History | None, goals: list[int]
) -> tuple[Prospect, ...]:
    titles = chances.shares[TITLE]
    moves = titles - history.titles[-2] if history else np.zeros_like(titles)
    order = sorted(standing.order, key=lambda t: (-titles[t], not chances.possible[TITLE, t]))
    order += [team for team in range(len(titles)) if team not in standing.order]
    return tuple(
        Prospect(
            team,
            words.chance(chances, TITLE, team),
            titles[team] / titles.max(),
            round(100 * moves[team]) if abs(moves[team]) >= _NOTICEABLE else 0,
            [words.chance(chances, goal, team) for goal in goals],
            not chances.possible[TITLE, team],
        )
        for team in order
    )


def _since(history: History | None) -> str:
    if history is None:
        return ""
    games = history.games[-1] - history.games[-2]
    return "the last game" if games == 1 else f"the last {games} games"


def _bracket(scorer: Scorer, views: list[StageView]) -> Diagram:
    drawing = diagram(scorer.stages, len(scorer.teams.names))
    boxes = []
    for box in drawing.boxes:
        if box.stage:
            view = views[box.stage - 1]
            status = box.lines[2] if view.state == AHEAD else view.status
            box = box._replace(lines=[short_name(view.title), box.lines[1], status])
        boxes.append(box)
    return drawing._replace(boxes=boxes)


def _stage_starts(standing: Standing) -> dict[int, str]:
    scorer = standing.progress
    if not isinstance(scorer, Scorer) or len(scorer.stages) == 1:
        return {}
    played_in = [venue.stage for venue in scorer.venues]
    return {
        played_in.index(stage): words.stage_title(stage, scorer.stages)
        for stage in dict.fromkeys(played_in)
    }


def _method(standing: Standing, chances: Chances | None, history: History | None) -> str:
    sentences = []
    if chances:
        sentences.append(
            f"A computer played the rest {count(chances.runs, 'time')}, with everybody as strong "
            "as the results so far suggest. A chance is how often it happened. “Through” and “out” "
            "are certain, whatever the results to come. A long shot that is still alive has a "
            "figure, however small."
        )
    if chances and isinstance(standing.progress, Knockout):
        sentences.append("Ties that have not begun are drawn by lot each time.")
    if chances and standing.is_round_robin:
        sentences.append("The next game is any of those left, and none has a home advantage.")
    if chances and "draws" not in standing.table:
        sentences.append("“Top half” is a place there other than first.")
    if history:
        sentences.append("Each point of the title race knows only the games before it.")
    return " ".join(sentences)
