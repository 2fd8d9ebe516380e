"""Infer a table's schema, which says what each of its columns holds."""
