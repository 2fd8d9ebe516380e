"""A comparison's tables as people read them, each figure beside its standard error."""

from typing import Any

import polars as pl

from placings.tournament.comparison import FormatComparison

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
    if name in _SHARES:
        text, margin = f"{value:{'+z' * (name == 'gain')}.1%}", f"{100 * (error or 0):.1f}"
    else:
        decimals = _DECIMALS[name]
        whole = name != "spearman" and (isinstance(value, int) or error == 0)
        text, margin = f"{value:.{0 if whole else decimals}f}", f"{error or 0:.{decimals}f}"
    return f"{text} ± {margin}" if error else text


def overview(result: FormatComparison) -> pl.DataFrame:
    """The main table, without the columns that say nothing here."""
    table = with_errors(result.table())
    spread = pl.format("{}–{}", "games_p10", "games_p90").alias("games_p10–p90")
    columns: list[Any] = ["format", *[result._swept] * bool(result._swept), "teams", "games"]
    columns += [spread] * bool((table["games_min"] < table["games_max"]).any())
    columns += ["best_wins", *["gain"] * (len(table) > 1), "spearman", "top", "top_qualify"]
    columns += ["all_qualify", *["games_needed"] * ("games_needed" in table)]
    return _plain_sweep(table.select(columns), result._swept)


def titles_side_by_side(result: FormatComparison) -> pl.DataFrame:
    """A row for each team, favourites first, and a column for each format."""
    titles = result.titles()
    team = "team" if "team" in titles else "true_rank"
    if team == "team":
        titles = titles.sort(
            pl.col("title").first().over(team), descending=True, maintain_order=True
        )
    heading = (
        pl.when(label(result) == team).then(pl.lit(f"{team} (format)")).otherwise(label(result))
    )
    return (
        with_errors(titles).with_columns(format=heading).pivot("format", index=team, values="title")
    )


def label(result: FormatComparison) -> pl.Expr:
    """A row's format, with the value of the rule that is swept."""
    if not result._swept:
        return pl.col("format")
    return pl.format("{}, {}={}", "format", pl.lit(result._swept), _short(result._swept))


def _short(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.String).str.strip_suffix(".0")


def _plain_sweep(table: pl.DataFrame, swept: str | None) -> pl.DataFrame:
    return table.with_columns(_short(swept)) if swept else table


def verdict(result: FormatComparison) -> str:
    """The finding in a sentence or two."""
    rows = result.table().with_columns(label=label(result)).sort("best_wins", descending=True)
    best, worst = rows.row(0, named=True), rows.row(-1, named=True)

    def clause(row: dict[str, Any]) -> str:
        games = f"{row['games']:.1f}".removesuffix(".0")
        size = f"{row['teams']} teams, {games} game{'s' * (games != '1')}"
        return f"{row['best_wins']:.1%} of the time under {row['label']} ({size})"

    if len(rows) == 1:
        luck = 1 / best["teams"]
        return f"The best team wins {clause(best)}. By luck alone it would be {luck:.1%}."
    text = f"The best team wins {clause(best)}, where it does best, and {clause(worst)}."
    if rows["teams"].n_unique() > 1:
        text += " The formats differ in size, and it is harder to win against more teams."
    return text
