"""Unitex regular expressions. Unlike Unitex, spaces and line breaks are allowed around the operators."""

from __future__ import annotations

import re

from wmspider.errors import Message
from wmspider.fst.errors import ExpressionError, Malformed
from wmspider.fst.notation.boxes import ANGLED, BRACED
from wmspider.fst.notation.grammar import Grammar, GraphBuilder, Origin
from wmspider.fst.notation.grf import GraphLoader

MAX_DEPTH = 100
_QUOTED = re.compile(r'"((?>(?:\\.|[^"\\])*))"', re.DOTALL)
_CHUNK = re.compile(r'(?>(?:\\.|[^+.()*<"{\s\\])+)', re.DOTALL)
_OPERANDS = {'"': _QUOTED, "<": ANGLED, "{": BRACED}
_SPACES = re.compile(r"\s*")
_ESCAPED = re.compile(r"\\.", re.DOTALL)

_Ends = tuple[int, int]


def read_expression(expression: str, loader: GraphLoader) -> Grammar:
    loader.reserve()
    origin = Origin(expression=expression)
    parser = _Parser(expression, loader)
    try:
        parser.read()
        return loader.finish(parser.builder.build("query", origin))
    except Malformed as cause:
        raise origin.error(cause) from None


class _Parser:
    def __init__(self, expression: str, loader: GraphLoader) -> None:
        self.builder = GraphBuilder()
        self._text = expression
        self._loader = loader
        self._at = 0

    def read(self) -> None:
        if not self._peek():
            raise self._error(Message("the expression is empty"))
        self._union((self.builder.START, self.builder.END), 0)
        if self._peek():
            raise self._error(Message("this ) closes nothing; write \\) for the character itself"))

    def _peek(self) -> str:
        spaces = _SPACES.match(self._text, self._at)
        assert spaces
        self._at = spaces.end()
        return self._text[self._at : self._at + 1]

    def _take(self, char: str) -> bool:
        found = self._peek() == char
        self._at += found
        return found

    def _error(self, cause: str, column: int | None = None) -> ExpressionError:
        return ExpressionError(cause, self._text, self._at if column is None else column)

    def _union(self, ends: _Ends, depth: int) -> None:
        while True:
            state = self._starred(ends[0], depth)
            while self._take(".") or self._peek() not in ("", "+", ")"):
                state = self._starred(state, depth)
            self.builder.link(state, ends[1])
            if not self._take("+"):
                return

    def _starred(self, source: int, depth: int) -> int:
        """Read one operand and its stars, starting at the state `source`. Return the state after it."""
        first, last = self.builder.state(), self.builder.state()
        self.builder.link(source, first)
        self._operand((first, last), depth)
        if not self._take("*"):
            return last
        while self._take("*"):
            pass
        after = self.builder.state()
        self.builder.link(last, first)
        self.builder.link(first, after)
        return after

    def _operand(self, ends: _Ends, depth: int) -> None:
        char, column = self._peek(), self._at
        if self._take("("):
            if depth >= MAX_DEPTH:
                raise self._error(Message("parentheses can nest at most {most} deep", most=MAX_DEPTH), column)
            self._union(ends, depth + 1)
            if not self._take(")"):
                raise self._error(Message("this {character} is never closed", character="("), column)
            return
        if char in ("", "+", ".", "*", ")"):
            cause = (
                Message(
                    "expected a word, a <mask> or ( before this {character}; "
                    "write \\{character} for the character itself",
                    character=char,
                )
                if char
                else Message("expected a word, a <mask> or ( at the end")
            )
            raise self._error(cause)
        found = _OPERANDS.get(char, _CHUNK).match(self._text, column)
        if not found:
            closable = char in _OPERANDS
            raise self._error(
                Message("this {character} is never closed", character=char)
                if closable
                else Message("nothing follows this backslash")
            )
        self._at = found.end()
        origin = Origin(expression=self._text, column=column)
        self._loader.add_box(self.builder, ends, _as_box(found[0]), origin, None)


def _as_box(operand: str) -> str:
    """Respell an operand as the content of a box."""
    if operand[0] in "<{":
        return re.sub(r"\\.|/", lambda found: r"\/" if found[0] == "/" else found[0], operand)
    operand = _ESCAPED.sub(lambda found: r"\\\"" if found[0] == r"\"" else found[0], operand)
    return r"\"" + re.sub(r"\s", " ", operand[1:-1]) + r"\"" if operand[0] == '"' else operand
