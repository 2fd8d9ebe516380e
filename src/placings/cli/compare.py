"""`placings compare`."""

import re
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from placings.addresses import address_of
from placings.cli.help import RARE
from placings.cli.options import (
    ClusterOption,
    FormatOption,
    OutOption,
    SeedOption,
    Style,
    ThreadsOption,
    option_groups,
)
from placings.cli.rating import AsOfOption, read_for
from placings.cli.reading import LogArgument, Reader

if TYPE_CHECKING:
    import polars as pl

_LABELLED = re.compile(r"(?:([^:=]+)=)?(.*)", re.DOTALL)


@option_groups
def command(
    logs: LogArgument,
    reader: Reader,
    system: Annotated[
        list[str] | None,
        Option(
            metavar="SYSTEM",
            help="Once for each system; LABEL=SYSTEM names it. By default, all that suit the log.",
        ),
    ] = None,
    start: Annotated[
        float | None, Option(help="Score from this share of the log on: 0, or 0.5 with --tune.")
    ] = None,
    tune: Annotated[bool, Option("--tune", help="Tune on the matches before --start.")] = False,
    per_match: Annotated[
        bool, Option("--per-match", help="Give each match's scores.", rich_help_panel=RARE)
    ] = False,
    ndcg: Annotated[
        str, Option(help="NDCG's weights: log, linear, or such as top10.", rich_help_panel=RARE)
    ] = "log",
    report: Annotated[Path | None, Option(metavar="FILE", help="Write an offline page.")] = None,
    charts: Annotated[
        Path | None,
        Option(
            metavar="FOLDER", help="Save the report's charts as SVG and PNG.", rich_help_panel=RARE
        ),
    ] = None,
    cohort: Annotated[
        Literal["all", "best", "frequent"],
        Option(help="Whose matches to score.", rich_help_panel=RARE),
    ] = "all",
    best_players: Annotated[
        int, Option(help="How many players are the best.", rich_help_panel=RARE)
    ] = 1000,
    best_matches: Annotated[
        int, Option(help="The best have more matches than this.", rich_help_panel=RARE)
    ] = 10,
    frequent_matches: Annotated[
        int, Option(help="The frequent have more matches than this.", rich_help_panel=RARE)
    ] = 100,
    as_of: AsOfOption = None,
    seed: SeedOption = 0,
    threads: ThreadsOption = None,
    cluster: ClusterOption = None,
    style: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Backtest rating systems, and say which predicts best."""
    from placings.cli.output import show, style_of
    from placings.evaluation.cohorts import Cohorts
    from placings.evaluation.comparison import compare, short_labels

    cohorts = Cohorts(best_players, best_matches, frequent_matches)
    if charts:
        from placings.files import check_writable
        from placings.web.report import make_folder

        make_folder(charts)
        check_writable(charts / "metrics.svg")
    labelled = [_LABELLED.fullmatch(text) for text in system or []]
    systems = [(found[1], found[2]) for found in labelled if found]
    log = read_for(reader, logs, [text for _, text in systems])
    comparison = compare(
        log if as_of is None else log.until(as_of),
        [(label.strip(), text) if label else text for label, text in systems],
        start=start,
        tune=tune,
        cohort=cohort,
        cohorts=cohorts,
        ndcg=ndcg,
        seed=seed,
        threads=threads,
        cluster=cluster,
    )
    table = comparison.per_match() if per_match else comparison.table()
    if style_of(style, out) == Style.table and not per_match:
        table = _brief(table.with_columns(table["system"].replace(short_labels(comparison))))
    words = textwrap.fill(comparison.verdict(), 100, break_on_hyphens=False)
    if tune:
        words += "\n  ".join(["\n\nTuned:", *map(str, comparison.systems.values())])
    show(table, style, out, {"pairwise": 4, "gap": 4, "log_loss": 4, "mae": 2}, words)
    if report or charts:
        from placings.web.report import save_charts, write_report

        if report:
            write_report(comparison, report, _name(logs))
        if charts:
            save_charts(comparison, charts)


def _name(logs: list[str]) -> str:
    names = ["standard input" if log == "-" else address_of(log).name or log for log in logs]
    return names[0] + f" and {len(names) - 1} more" * (len(names) > 1)


def _brief(table: "pl.DataFrame") -> "pl.DataFrame":
    """The columns that fit on a screen; CSV and JSON have every interval.

    The verdict stands beside the figures that it rests on. The scores' own intervals are left out,
    since they often overlap where a gap is real.
    """
    judged = ("pairwise", "gap", "p_value", "verdict")
    others = ("log_loss", "accuracy", "mae", "tau", "mrr", "ap", "ndcg")
    return table.select("system", "matches", *judged, *others)
