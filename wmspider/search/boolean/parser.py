"""From the text of a Boolean query to its tree."""

from __future__ import annotations

import re
from functools import cache
from itertools import pairwise

from lark import Lark, Token, Tree, UnexpectedToken

from wmspider.errors import Message
from wmspider.search.boolean.mistakes import BooleanError, about_operator, about_word
from wmspider.search.boolean.tree import And, InTitle, Kind, Near, Node, Not, Or, Term, holds_for_nothing
from wmspider.text.normalize import INVISIBLE, normalize_text

MAX_LENGTH = 20_000  # characters
MAX_TERMS = 1000
MAX_DEPTH = 20  # of parentheses, NOT and title:
MAX_DISTANCE = 1000  # words

_DOUBLE = '"„“”‟«»″＂'
_ENDS = rf"(?![^\s()`{_DOUBLE}=])"
_GRAMMAR = rf"""
?either: both (OR both)*
?both: unary (AND unary | negation)*
?unary: near | negation
negation: NOT unary
?near: atom (NEAR atom)*
?atom: term | group | title
group: OPEN either CLOSE
title: TITLE atom
term: [EXACT | GRAPH] (WORD | QUOTED) | EXPRESSION

OR.3: /OR{_ENDS}/
AND.3: /AND{_ENDS}/
NOT.3: /NOT{_ENDS}/
NEAR.3: /NEAR\/[0-9]+{_ENDS}/
TITLE.3: "title:"
GRAPH.3: "graph:"
EXACT.3: "="
OPEN.3: "("
CLOSE.3: ")"
QUOTED.2: /[{_DOUBLE}][^{_DOUBLE}]*[{_DOUBLE}]/ | /['‘‚’‹›](?:[^'‘’‹›]|['’](?=\w))*['‘’‹›](?!\w)/
EXPRESSION.2: /`[^`]*`/
WORD.1: /(?:[^\s()`{_DOUBLE},;|&{INVISIBLE}]|(?<=[0-9]),(?=[0-9])|(?<=\w)[&{INVISIBLE}](?=\w))+/
STRAY: /&&|\|\||./
stray: STRAY
%ignore /[\s{INVISIBLE}]+/
"""
_STARTS_A_TERM = {"WORD", "QUOTED", "EXPRESSION", "OPEN", "TITLE", "GRAPH", "EXACT"}


@cache
def _lark() -> Lark:
    # The second start symbol keeps STRAY among the tokens, so that every character gives one.
    return Lark(_GRAMMAR, start=["either", "stray"], parser="lalr", lexer="basic")


def parse(query: str) -> Node:
    """Raises BooleanError with the place of the first mistake and its remedy."""
    if len(query) > MAX_LENGTH:
        cause = Message("a query may have {most:,} characters; split it into topics", most=MAX_LENGTH)
        raise BooleanError(cause, query, MAX_LENGTH)
    return _Reader(query).read()


class _Reader:
    def __init__(self, query: str) -> None:
        self._query = query
        self._terms = 0

    def _error(self, cause: str, token: Token | None, offset: int = 0) -> BooleanError:
        column = len(self._query.rstrip()) if token is None else (token.start_pos or 0) + offset
        return BooleanError(cause, self._query, column)

    def read(self) -> Node:
        tokens = list(_lark().lex(self._query))
        self._check_tokens(tokens)
        try:
            tree = _lark().parse(self._query, start="either")
        except UnexpectedToken as error:
            is_end = error.token.type == "$END"
            at = len(tokens) if is_end else [token.start_pos for token in tokens].index(error.token.start_pos)
            raise self._unexpected(tokens, at) from None
        node = self._node(tree, 0)
        if holds_for_nothing(node):
            cause = Message("this holds for an empty article; say what must be there, as in a AND NOT b")
            raise self._error(cause, next(token for token in tokens if token.type == "NOT"))
        return node

    def _check_tokens(self, tokens: list[Token]) -> None:
        for before, token in pairwise([Token("OPEN", ""), *tokens]):
            if token.type == "STRAY" or (token.type == "WORD" and token[0] in "'‘‚‹"):
                raise self._error(about_operator(token) or _about_quote(token), token)
            if token.type == "WORD" and before.type != "GRAPH":
                if token == "*" and before.type == "QUOTED":
                    raise self._error(_prefix_in_phrase(), token)
                if mistake := about_word(token):
                    raise self._error(mistake[0], token, mistake[1])

    def _unexpected(self, tokens: list[Token], at: int) -> BooleanError:
        token, before = (tokens[at] if at < len(tokens) else None), (tokens[at - 1] if at else None)
        opened: list[Token] = []
        for each in tokens[:at]:
            opened = (
                [*opened, each] if each.type == "OPEN" else opened[:-1] if each.type == "CLOSE" else opened
            )
        if token is not None and token.type == "CLOSE" and not opened:
            return self._error(Message("this ) closes nothing; remove it, or add a ("), token)
        if before is None:
            return self._error(Message("a query starts with a word, a phrase in quotes or a ("), token)
        if before.type not in ("WORD", "QUOTED", "EXPRESSION", "CLOSE"):
            if token is not None and token.type == "NOT":
                return self._error(Message("NOT cannot follow {before}; put it first", before=before), token)
            return self._error(Message("a word or a phrase must follow {before}", before=str(before)), token)
        if token is None:
            return self._error(Message("this ( is never closed; add a )"), opened[-1])
        for each in (token, before):
            if each.type == "WORD" and (cause := about_operator(each)):
                return self._error(cause, each)
        # TOML and the shell take off the outer quotes, which the user may have meant for the phrase.
        cause = Message(
            "put AND or OR between terms, or quotes around a phrase; in a file or shell: '\"a b\"'"
        )
        return self._error(cause, token)

    def _node(self, tree: Tree[Token], depth: int) -> Node:
        trees = [child for child in tree.children if isinstance(child, Tree)]
        tokens = [child for child in tree.children if isinstance(child, Token)]
        if tree.data == "term":
            return self._term(tokens[-1], tokens[0].type)
        if tree.data in ("group", "negation", "title") and (depth := depth + 1) > MAX_DEPTH:
            cause = Message("a query may nest {most} levels deep; remove some parentheses", most=MAX_DEPTH)
            raise self._error(cause, tokens[0])
        parts = tuple(self._node(each, depth) for each in trees)
        match tree.data:
            case "either":
                return Or(parts)
            case "both":
                return And(parts)
            case "negation":
                return Not(parts[0])
            case "title":
                return InTitle(parts[0])
            case "near":
                return self._near(parts, tokens)
        return parts[0]

    def _near(self, sides: tuple[Node, ...], operators: list[Token]) -> Near:
        if len(operators) > 1:
            cause = Message("NEAR has two sides; write a NEAR/5 b AND b NEAR/5 c")
            raise self._error(cause, operators[1])
        digits = operators[0].removeprefix("NEAR/")
        if len(digits) > 9 or int(digits) > MAX_DISTANCE:
            cause = Message("NEAR reaches {most:,} words at most; write AND", most=MAX_DISTANCE)
            raise self._error(cause, operators[0])
        return Near(self._side(sides[0], operators[0]), self._side(sides[1], operators[0]), int(digits))

    def _side(self, node: Node, operator: Token) -> tuple[Term, ...]:
        if isinstance(node, Term):
            return (node,)
        if isinstance(node, Or):
            return tuple(term for part in node.parts for term in self._side(part, operator))
        if isinstance(node, InTitle):
            raise self._error(Message("put title: before both sides: title:(a NEAR/5 b)"), operator)
        raise self._error(
            Message("each side of NEAR is a term or an OR of terms; join others by AND"), operator
        )

    def _term(self, token: Token, mark: str) -> Term:
        self._terms += 1
        if self._terms > MAX_TERMS:
            cause = Message("a query may have {most:,} terms; split it into topics", most=MAX_TERMS)
            raise self._error(cause, token)
        is_word = token.type == "WORD"
        written, column = str(token) if is_word else token[1:-1], (token.start_pos or 0) + (not is_word)
        if mark in ("EXPRESSION", "GRAPH") and written.strip():
            return Term(Kind.GRAPH if mark == "GRAPH" else Kind.EXPRESSION, written, column)
        text = normalize_text(written)
        if not any(map(str.isalnum, text)):
            raise self._error(Message("this term has no word; remove it"), token)
        if re.fullmatch(r"[^\s*]*\w\*", text):
            return Term(Kind.PREFIX, text[:-1], column)
        if "*" in text:
            raise self._error(_prefix_in_phrase(), token, token.index("*"))
        return Term(Kind.EXACT if mark == "EXACT" else Kind.PHRASES, text, column)


def _about_quote(token: Token) -> str:
    if token == "`":
        return Message("this backtick is never closed; add one after the expression")
    return Message("this quotation mark is never closed; add one after the phrase")


def _prefix_in_phrase() -> str:
    return Message("a * ends a single word; for a phrase, write Banka NEAR/0 Morav*")
