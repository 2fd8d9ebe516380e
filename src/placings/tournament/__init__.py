"""Scoring rules, formats and fields."""
