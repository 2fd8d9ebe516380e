"""Find people by what a reader types, as site.js does in a browser."""

import polars as pl

# Letters that Unicode does not write as a plain one with an accent.
PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "ŧ": "t", "ə": "e"}
PLAIN |= {"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th"}


def folded(text: pl.Expr) -> pl.Expr:
    """Without case, accents or apostrophes, so that "soren" finds Søren."""
    bare = text.str.replace_all("['‘’ʼʻ`´]", "").str.normalize("NFKD").str.to_lowercase()
    plain = bare.str.replace_all(r"\p{M}", "").str.replace_many(PLAIN)
    return plain.str.replace_all(r"[\s_,.\p{Pd}]+", " ").str.strip_chars()


def people_called(people: pl.DataFrame, query: str) -> pl.DataFrame:
    """Those whose `label` or `alias` holds every word of `query`."""
    words = pl.select(folded(pl.lit(query))).item().split() or [query.strip()]
    names = people.select(folded(pl.concat_str("label", "alias", separator=" "))).to_series()
    return people.filter(*(names.str.contains(word, literal=True) for word in words))
