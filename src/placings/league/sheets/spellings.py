"""Give a sheet's seasons, divisions and events the case in which the league has them."""

import polars as pl

from placings.league.ledger import Ledger
from placings.league.sheets.sheet import Sheet
from placings.log.identity import SECTIONS, match_keys

_LABELS = (*SECTIONS, "event")


def as_the_league_spells(sheet: Sheet, ledger: Ledger) -> tuple[Sheet, list[str]]:
    """Also returns the notes. Where the sheet itself tells two spellings apart, both stay."""
    written = sheet.results
    if not any(_differ_in_case(written[name], ledger.latest[name]) for name in _LABELS):
        return sheet, []

    # A stored match is known again under its own spelling, of which a league may have several.
    folded = [pl.col(name).str.to_lowercase().alias(f"folded {name}") for name in _LABELS]
    same_match = ["match", "time", *(f"folded {name}" for name in _LABELS)]
    stored = ledger.latest.select("match", "time", *folded, *_LABELS).unique(
        same_match, keep="last"
    )
    results = written.with_columns(folded).join(
        stored, same_match, "left", suffix=" stored", nulls_equal=True, maintain_order="left"
    )
    notes = []
    for name in _LABELS:
        label, lower = pl.col(name), pl.col(f"folded {name}")
        spellings = [pl.col(f"{name} stored")]
        if name in SECTIONS:  # events may be codes in which case matters, such as aB3 and Ab3
            used = ledger.latest[name].drop_nulls().value_counts(name="uses").sort("uses", name)
            usual = {spelling.lower(): spelling for spelling in used[name]}
            spellings.append(lower.replace_strict(usual, default=None, return_dtype=pl.String))
        may_change = label.n_unique().over(lower) == 1
        may_change &= ~pl.col("key").is_in(ledger.latest["key"].implode())
        results = results.with_columns(
            pl.when(may_change).then(pl.coalesce(*spellings, label)).otherwise(label).alias(name)
        )
        if len(changed := (results[name] != written[name]).arg_true()):
            was, now = written[name][changed[0]], results[name][changed[0]]
            notes.append(f"The {name} {was!r} was taken for the league's {now!r}.")
    results = results.select(written.columns)
    return sheet._replace(results=results.with_columns(match_keys(results, ledger.timezone))), notes


def _differ_in_case(labels: pl.Series, others: pl.Series) -> bool:
    spellings = pl.concat([labels.unique(), others.unique()]).unique()
    return spellings.str.to_lowercase().n_unique() < len(spellings)
