"""Cells of a CSV file."""

from __future__ import annotations


def as_text(value: object) -> str:
    """The value as text that no spreadsheet takes for a formula. None is empty."""
    text = "" if value is None else str(value)
    risky = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{text}" if risky else text
