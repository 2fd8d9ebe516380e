"""Tell how much a match counts from a body weight or a K-factor, which have the same header."""

import numpy as np

from placings.errors import quoted
from placings.readers.diagnostics import option
from placings.readers.schema.schema import Schema
from placings.readers.table import Table

# Both are judgements. Few matches count tenfold, and most count about once, while body weights in
# kilograms or pounds, and K-factors, are 10 or more nearly throughout.
_HEAVY = 10
_MOST_FOR_A_USUAL_MATCH = 5


def check_weights(table: Table, schema: Schema) -> None:
    """Leave out a column `weight` whose values are too large to be what the header suggests."""
    if "weight" not in table or "weight" in schema.options.columns:
        return
    sizes = table["weight"].values.abs()  # judo writes its classes as -73 and +100
    if not (sizes > _HEAVY).any():
        return
    header = schema.header("weight")
    column = f"{schema.name}, column {quoted(header)}"
    of_rows = table["weight"].as_values(sizes).series().to_numpy()
    usual = np.median(of_rows[of_rows > 0])
    if schema.weighs_matches or usual <= _MOST_FOR_A_USUAL_MATCH:
        table.diagnostics.note(
            f"{column}: is used as how much each match counts, and runs past {_HEAVY}. If it is a "
            "body weight or a weight class, give --column weight= to ignore it."
        )
        return
    del table.columns["weight"]
    table.diagnostics.note(
        f"{column}: is not used, since values around {usual:g} look like body weights or "
        f"K-factors. If they say how many matches each is worth, give {option('weight', header)}."
    )
