"""`placings rate`: the list, or one of the views that take its place.

A view is one function, and one line of `Views`, which gives its flag and what it does not go with.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple, get_args

from typer import Option

from placings.cli.help import RARE
from placings.cli.options import FormatOption, OutOption, Style, SystemOption, option_groups
from placings.cli.rating import (
    AsOfOption,
    ContextOption,
    InitialOption,
    log_and_system,
    rating_decimals,
)
from placings.cli.reading import LogArgument, Reader
from placings.errors import PlacingsError, note

if TYPE_CHECKING:
    import polars as pl

    from placings.log import MatchLog
    from placings.ratings.ratings import Ratings
    from placings.ratings.system import System

_VIEWS = "In place of the list"  # a panel of the help
_SCREENFUL = 50  # rows
_LINES_IN_PLOT = 8  # unless the user chooses the players


@dataclass(frozen=True)
class Method:
    """How to rate."""

    system: SystemOption = None
    as_of: AsOfOption = None
    initial: InitialOption = None
    context: ContextOption = None


@dataclass(frozen=True)
class Choice:
    """Which players to show."""

    min_matches: Annotated[
        int, Option(min=0, metavar="N", help="Only players with this many matches.")
    ] = 0
    top: Annotated[
        int | None, Option(min=1, metavar="N", help="Only this many of the best players.")
    ] = None
    player: Annotated[
        list[str] | None,
        Option(metavar="PLAYER", help="Only this player, in the table and the plot; repeatable."),
    ] = None
    active_days: Annotated[
        int | None, Option(min=0, metavar="N", help="Only players with a match in the last N days.")
    ] = None

    @property
    def is_everybody(self) -> bool:
        return self == Choice()


@dataclass(frozen=True)
class Output:
    """Where the result goes."""

    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the history as .svg, .png or .html.")
    ] = None
    style: FormatOption = None
    out: OutOption = None

    @property
    def is_text(self) -> bool:
        from placings.cli.output import style_of

        return style_of(self.style, self.out) == Style.table


class Rated(NamedTuple):
    ratings: "Ratings"
    chosen: "pl.DataFrame"  # a row for each player whom the user chose, in the order of the list


@dataclass(frozen=True)
class Request:
    """All that the user gave, and the steps that the views share."""

    logs: list[str]
    reader: Reader
    method: Method
    choice: Choice
    views: "Views"
    output: Output

    def read(self, default_system: str | None = None) -> tuple["MatchLog", "System"]:
        return log_and_system(self.reader, self.logs, self.method.system, default_system)

    def fit(self, log: "MatchLog", system: "System") -> "Ratings":
        return system.fit(log, initial=self.method.initial, as_of=self.method.as_of)

    def eligible(self, ratings: "Ratings") -> "pl.DataFrame":
        """The list, narrowed by every choice but `--top`."""
        from placings.cli.rate_tables import player_list

        choice, context = self.choice, self.method.context
        return player_list(ratings, context, choice.min_matches, choice.active_days, choice.player)

    def rate(self, log: "MatchLog", system: "System") -> Rated:
        ratings = self.fit(log, system)
        return Rated(ratings, self.eligible(ratings)[: self.choice.top])

    def only_chosen(self, table: "pl.DataFrame", rated: Rated) -> "pl.DataFrame":
        return table if self.choice.is_everybody else _rows_about(rated.chosen, table)

    def plot_if_asked(self, rated: Rated) -> None:
        if not self.output.plot:
            return
        from placings.web.history_chart import history_chart
        from placings.web.pages import save_chart

        drawn = rated.chosen["player"]
        if not (self.choice.top or self.choice.player):
            drawn = drawn[:_LINES_IN_PLOT]
        chart = history_chart(rated.ratings, drawn.to_list())
        save_chart(chart, self.output.plot, "Rating history")

    def cut_to_screen(self, table: "pl.DataFrame") -> "pl.DataFrame":
        on_screen = self.output.is_text and not self.output.out
        if not on_screen or self.choice.top or table.height <= _SCREENFUL:
            return table
        note(f"The first {_SCREENFUL} of {table.height:,}. For more, use --top or --format csv.")
        return table[:_SCREENFUL]

    def show(self, table: "pl.DataFrame", decimals: dict[str, int] | None = None) -> None:
        from placings.cli.output import show

        show(table, self.output.style, self.output.out, decimals or rating_decimals(table))


def _rows_about(players: "pl.DataFrame", table: "pl.DataFrame") -> "pl.DataFrame":
    return table.join(players, on="player", how="semi", maintain_order="left")


def _list(request: Request) -> None:
    from placings.cli.rate_tables import note_unranked

    rated = request.rate(*request.read())
    request.plot_if_asked(rated)
    table = request.cut_to_screen(rated.chosen)
    if request.output.is_text:
        note_unranked(table, rated.ratings, request.method.context, request.choice.min_matches)
    request.show(table)


def _history(request: Request) -> None:
    rated = request.rate(*request.read())
    table = request.only_chosen(rated.ratings.history(), rated)
    request.plot_if_asked(rated)
    request.show(table)


def _before_each_match(request: Request) -> None:
    from placings.systems.registry import ONLINE_DEFAULT

    log, system = request.read(ONLINE_DEFAULT)
    # The table needs no final ratings, but a choice of players and a plot do.
    needs_final_ratings = not request.choice.is_everybody or request.output.plot
    rated = request.rate(log, system) if needs_final_ratings else None
    if request.method.as_of is not None:
        log = log.until(request.method.as_of)
    table = system.before_each_match(log, initial=request.method.initial)
    if rated:
        table = request.only_chosen(table, rated)
        request.plot_if_asked(rated)
    request.show(table)


def _peaks(request: Request) -> None:
    from placings.ratings.answers.ranking import USUAL_MATCHES

    ratings = request.fit(*request.read())
    eligible = request.eligible(ratings)
    peaks = ratings.peaks(min_matches=request.choice.min_matches or USUAL_MATCHES)
    table = _rows_about(eligible, peaks)[: request.choice.top]
    request.plot_if_asked(Rated(ratings, table))
    request.show(request.cut_to_screen(table))


def _explain(request: Request) -> None:
    from placings.cli.rate_explain import show_explanation

    assert request.views.explain is not None
    rated = request.rate(*request.read())
    show_explanation(rated.ratings, request.views.explain, request.output.style, request.output.out)
    request.plot_if_asked(rated)


def _groups(request: Request) -> None:
    rated = request.rate(*request.read())
    table = rated.ratings.groups()[: request.choice.top]
    request.plot_if_asked(rated)
    request.show(request.cut_to_screen(table))


def _annotate(request: Request) -> None:
    from placings.cli.rate_annotate import annotated_rows

    method = request.method
    table = annotated_rows(request.reader, request.logs, method.system, method.initial)
    request.show(table, {"rating_before": 1, "deviation_before": 1, "rating_after": 1})


def _published(request: Request) -> None:
    from placings.league.changes.publishing import published

    assert request.views.published is not None
    if len(request.logs) > 1 or request.reader != Reader():
        raise PlacingsError(
            "--published shows a list that one league has stored. Name just that league file, "
            "and no option for reading a log."
        )
    table = published(request.logs[0], request.views.published, request.choice.player or ())
    request.show(request.cut_to_screen(table[: request.choice.top]))


class View(NamedTuple):
    run: Callable[[Request], None]
    refuses: tuple[str, ...] = ()  # besides --context, which only the list takes


_FILTERS = ("--min-matches", "--player", "--active-days")
_CHOICES = ("--top", *_FILTERS)
_NEED_RATING = ("--system", "--as-of", "--initial", "--min-matches", "--active-days", "--plot")


@dataclass(frozen=True)
class Views:
    """What to print in place of the list. At most one may be given."""

    history: Annotated[
        bool,
        Option("--history", help="Ratings after each match.", rich_help_panel=_VIEWS),
        View(_history),
    ] = False
    before_each_match: Annotated[
        bool,
        Option(
            "--before-each-match",
            help="Ratings going into each match, with no leak; by default royale's.",
            rich_help_panel=RARE,
        ),
        View(_before_each_match),
    ] = False
    peaks: Annotated[
        bool,
        Option("--peaks", help="Peaks, against the best of their day.", rich_help_panel=_VIEWS),
        View(_peaks),
    ] = False
    explain: Annotated[
        str | None,
        Option(
            metavar="PLAYER",
            help="Why one player's rating moved, match by match.",
            rich_help_panel=_VIEWS,
        ),
        View(_explain),
    ] = None
    groups: Annotated[
        bool,
        Option(
            "--groups",
            help="The ratings of cars or clubs, for a system with group=.",
            rich_help_panel=RARE,
        ),
        View(_groups, refuses=_FILTERS),
    ] = False
    annotate: Annotated[
        bool,
        Option(
            "--annotate",
            help="Your own rows, with the ratings before and after; by default royale's.",
            rich_help_panel=_VIEWS,
        ),
        View(_annotate, refuses=("--as-of", "--plot", *_CHOICES)),
    ] = False
    published: Annotated[
        str | None,
        Option(
            metavar="DATE",
            help="A league's official list of DATE, as it was published.",
            rich_help_panel=_VIEWS,
        ),
        View(_published, refuses=_NEED_RATING),
    ] = None

    def asked_for(self) -> dict[str, View]:
        """The views that were given, by flag."""
        asked = {}
        for field in fields(self):
            _type, _option, view = get_args(field.type)
            if getattr(self, field.name) != field.default:
                asked["--" + field.name.replace("_", "-")] = view
        return asked


def _checked_view(request: Request) -> View:
    """The one view to print, if it goes with the other options."""
    asked = request.views.asked_for()
    if not asked:
        return View(_list)
    if len(asked) > 1:
        raise PlacingsError(f"Give only one of {' and '.join(asked)}.")
    [(flag, view)] = asked.items()
    given = {
        "--system": request.method.system,
        "--as-of": request.method.as_of,
        "--initial": request.method.initial,
        "--context": request.method.context,
        "--min-matches": request.choice.min_matches,
        "--top": request.choice.top,
        "--player": request.choice.player,
        "--active-days": request.choice.active_days is not None,
        "--plot": request.output.plot,
    }
    for other in ("--context", *view.refuses):
        if given[other]:
            takes_no_choice = other in _CHOICES and "--player" in view.refuses
            name = "a choice of players" if takes_no_choice else other
            raise PlacingsError(f"{flag} does not go with {name}. Leave one of them out.")
    return view


@option_groups
def command(
    logs: LogArgument, method: Method, choice: Choice, views: Views, output: Output, reader: Reader
) -> None:
    """Rate every player."""
    request = Request(logs, reader, method, choice, views, output)
    view = _checked_view(request)
    if output.plot:  # a wrong ending should not wait for the log to be rated
        from placings.web.pages import check_chart_path

        check_chart_path(output.plot)
    view.run(request)
