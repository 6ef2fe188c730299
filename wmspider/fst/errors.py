"""What can be wrong with a query, a dictionary or an option."""

from __future__ import annotations

from wmspider.errors import Message, WmspiderError

_SHOWN = 60  # characters of an expression on each side of the caret


class GraphError(WmspiderError):
    """A graph cannot be read or cannot run."""


class ExpressionError(GraphError):
    """A mistake in an expression. `column` counts code points from 0; `str()` draws a caret there."""

    def __init__(self, cause: str, expression: str = "", column: int = 0) -> None:
        super().__init__(cause)
        self.expression = expression
        self.column = column

    def __str__(self) -> str:
        first = max(0, self.column - _SHOWN)
        shown = "".join(c if c.isprintable() else " " for c in self.expression[first : self.column + _SHOWN])
        place = f"\n  {shown}\n  {' ' * (self.column - first)}^"
        return Message("{cause}{place}", cause=super().__str__(), place=place)


class DictionaryError(WmspiderError):
    """A dictionary or an alphabet cannot be read, or the query needs a dictionary that it was not given."""


class OptionError(WmspiderError):
    """An unknown language, policy or output mode, or an unusable list of phrases."""


class BudgetWarning(RuntimeWarning):
    """The search of a text was cut short by the step budget, so some matches may be missing."""


class Malformed(Exception):
    """A syntax error whose place is not known yet: the reader that catches it adds the file and line."""


class Exhausted(Exception):
    """The search from one token took too many steps, or a filter took too long."""
