"""A comparison's tables as people read them, each figure beside its standard error."""

import math
from contextlib import suppress
from typing import Any

import polars as pl

from placings.arena.estimates import mean_error
from placings.errors import PlacingsError, without_notes
from placings.tournament.comparison import (
    FormatComparison,
    Trial,
    compare_formats,
    field_error,
    period_gaps,
    swept_rule,
    trials_of,
)
from placings.tournament.fields.field import is_fitted, latest_field

_SHARES = ("best_wins", "top_qualify", "all_qualify", "gain", "title", "share")
_DECIMALS = {"games": 2, "spearman": 3, "games_needed": 1}


def with_errors(table: pl.DataFrame) -> pl.DataFrame:
    """Each column that has a standard error as text, such as `23.1% ± 0.4`."""
    names = [name for name in table.columns if f"{name}_se" in table]
    cells = [
        pl.Series(name, [_cell(name, *pair) for pair in table.select(name, f"{name}_se").rows()])
        for name in names
    ]
    return table.with_columns(cells).drop(f"{name}_se" for name in names)


def _cell(name: str, value: Any, error: float | None) -> str:
    if value is None:
        return "not reached"
    if name in _SHARES or name.startswith("reach_"):
        text, margin = f"{value:{'+z' * (name == 'gain')}.1%}", f"{100 * (error or 0):.1f}"
    else:
        decimals = _DECIMALS[name]
        whole = name != "spearman" and (isinstance(value, int) or error == 0)
        text, margin = f"{value:.{0 if whole else decimals}f}", f"{error or 0:.{decimals}f}"
    return f"{text} ± {margin}" if error else text


def overview(result: FormatComparison) -> pl.DataFrame:
    """The main table, without the columns that say nothing here."""
    table, swept = with_errors(result.table()), swept_rule(result)
    spread = pl.format("{}–{}", "games_p10", "games_p90").alias("games_p10–p90")
    columns: list[Any] = ["format", *([_short(swept)] if swept else []), "teams", "games"]
    columns += [spread] * bool((table["games_min"] < table["games_max"]).any())
    columns += ["best_wins", *["gain"] * (len(table) > 1)]
    if "gain_field_se" in table:
        first, *others = trials_of(result)
        columns.append(pl.Series("gain_by_period", ["", *(_span(each, first) for each in others)]))
    columns += ["spearman", "top", "top_qualify", "all_qualify"]
    columns += [*["games_needed"] * ("games_needed" in table)]
    return table.select(columns)


def latest_titles(result: FormatComparison) -> pl.DataFrame | None:
    """For a field of a log's line-ups: `titles` again, for its latest lobby's teams by name."""
    tables = []
    for trial in trials_of(result):
        # The log may have too few teams for a format, or too many for one with exact places.
        with without_notes(), suppress(PlacingsError):
            if field := latest_field(result.field, trial.format):
                again = compare_formats(trial.format, field, runs=result.runs, seed=result.seed)
                tables.append(pl.DataFrame(trial.label | again.titles().drop("format").to_dict()))
    return pl.concat(tables) if tables else None


def titles_side_by_side(
    result: FormatComparison, titles: pl.DataFrame | None = None
) -> pl.DataFrame:
    """A row for each team, favourites first, and a column for each format."""
    titles = result.titles() if titles is None else titles
    team = "team" if "team" in titles else "true_rank"
    if team == "team":
        leading = pl.col("title").filter(pl.col("format") == titles["format"][0])
        keys = [title.first().over(team) for title in (leading, pl.col("title"))]
        titles = titles.sort(keys, descending=True, nulls_last=True, maintain_order=True)
    titles = with_errors(titles).with_columns(format=heading(result, team))
    return titles.pivot("format", index=team, values="title")


def heading(result: FormatComparison, taken: str) -> pl.Expr:
    """`label`, as the name of a column beside the column `taken`."""
    return label(result).replace(taken, f"{taken} (format)")


def label(result: FormatComparison, joint: str = ", ") -> pl.Expr:
    """A row's format, with the value of the rule that is swept."""
    if not (swept := swept_rule(result)):
        return pl.col("format")
    return pl.format("{}{}={}", "format", pl.lit(joint + rule_of(swept)), _short(swept))


def rule_of(column: str) -> str:
    """The rule whose values a sweep's column holds, as the user wrote it."""
    return "games" if column == "games_set" else column


def _short(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.String).str.strip_suffix(".0")


def _span(one: Trial, other: Trial) -> str:
    means = [100 * gaps.mean() for gaps in period_gaps(one, other)]
    return f"{min(means):+z.1f} to {max(means):+z.1f}"


def _beats(one: Trial, other: Trial) -> bool:
    """By over twice the noise, that among a log's periods included, and with no period against."""
    gaps = 1.0 * one.best_wins - other.best_wins
    noise = math.hypot(mean_error(gaps), field_error(one, other) if one.periods else 0)
    against = any(each.mean() < -2 * mean_error(each) for each in period_gaps(one, other))
    return bool(gaps.mean() > 2 * noise) and not against


def verdict(result: FormatComparison) -> str:
    """The finding in a few sentences. A difference within the noise is not called."""
    table = result.table()
    named = label(result, " with ")
    if (swept := swept_rule(result)) and table["format"].n_unique() == 1:
        named = pl.format("{}={}", pl.lit(rule_of(swept)), _short(swept))
    rows = table.with_columns(label=named).to_dicts()
    trials = sorted(zip(trials_of(result), rows, strict=True), key=lambda t: -t[1]["best_wins"])
    (first, best), (last, worst) = trials[0], trials[-1]
    if len(rows) == 1:
        luck = 1 / best["teams"]
        return f"The best team wins {_clause(best)}. By luck alone it would be {luck:.1%}."
    close = [row["label"] for trial, row in trials[1:] if not _beats(first, trial)]
    text = f"The best team wins {_clause(best)}, and {_clause(worst)}."
    if is_fitted(result.field) and not first.periods:
        text = f"Too close to call: the log is too short to show how noisy its field is. {text}"
    elif len(close) == len(rows) - 1:
        whose = ", that of the fitted field included" * bool(first.periods)
        text = f"Too close to call: the differences are within the noise{whose}. {text}"
    elif close:
        text += f" Between {best['label']} and {' or '.join(close)} it is too close to call."
    else:
        text += f" It does best under {best['label']}."
    if first.periods:
        text += (
            f" With the field fitted to each of the log's {len(first.periods)} periods alone, the "
            f"lead of {best['label']} over {worst['label']} is {_span(first, last)} points."
        )
        period = list(first.periods)[-1]
        rival, row = max(trials, key=lambda each: each[0].periods[period].mean())
        if (gaps := period_gaps(rival, first)[-1]).mean() > 2 * mean_error(gaps):
            text += f" In the latest, {period}, {row['label']} is ahead."
    if len({row["teams"] for row in rows}) > 1:
        text += " The formats differ in size, and it is harder to win against more teams."
    return text


def _clause(row: dict[str, Any]) -> str:
    games = f"{row['games']:.1f}".removesuffix(".0")
    size = f"{row['teams']} teams, {games} game{'s' * (games != '1')}"
    return f"{row['best_wins']:.1%} of the time under {row['label']} ({size})"
