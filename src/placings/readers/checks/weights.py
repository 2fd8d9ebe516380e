"""Tell how much a match counts from a body weight or a K-factor, which have the same header."""

import numpy as np
import polars as pl

from placings.errors import quoted
from placings.readers.diagnostics import option
from placings.readers.schema.schema import Schema
from placings.readers.table import Table

# Both are judgements. Few matches count tenfold, and most count about once, while body weights in
# kilograms or pounds, and K-factors, are 10 or more nearly throughout.
_HEAVY = 10
_MOST_FOR_A_USUAL_MATCH = 5


def are_match_weights(table: Table, schema: Schema, values: pl.Series) -> bool:
    """Return whether the `values` of a column `weight` are to be rated, with a note if in doubt."""
    sizes = values.abs()  # judo writes its classes as -73 and +100
    if "weight" in schema.options.columns or not (sizes > _HEAVY).any():
        return True
    header = schema.header("weight")
    column = f"{schema.name}, column {quoted(header)}"
    of_rows = table["weight"].as_values(sizes).series().to_numpy()
    usual = np.median(of_rows[of_rows > 0])
    if schema.weighs_matches or usual <= _MOST_FOR_A_USUAL_MATCH:
        table.diagnostics.note(
            f"{column}: is used as how much each match counts, and runs past {_HEAVY}. If it is a "
            "body weight or a weight class, give --column weight= to ignore it."
        )
        return True
    table.diagnostics.note(
        f"{column}: is not used, since values around {usual:g} look like body weights or "
        f"K-factors. If they say how many matches each is worth, give {option('weight', header)}."
    )
    return False
