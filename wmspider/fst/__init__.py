"""Unitex graphs and expressions, matched in memory. This package needs neither Scrapy nor the store."""

from wmspider import compiled as compiled  # first, since it chooses the code of the other modules
from wmspider.fst.errors import (
    BudgetWarning,
    DictionaryError,
    ExpressionError,
    GraphError,
    OptionError,
)
from wmspider.fst.matcher import Match, Matcher

__all__ = [
    "BudgetWarning",
    "DictionaryError",
    "ExpressionError",
    "GraphError",
    "Match",
    "Matcher",
    "OptionError",
]
