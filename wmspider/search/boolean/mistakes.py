"""What people type in a Boolean query out of other habits, and what to write instead."""

from __future__ import annotations

import re
from collections.abc import Sequence

from wmspider.errors import Message
from wmspider.fst import ExpressionError

_OPERATORS = {
    "AND": "and i и & && +",
    "OR": "or ili или | || , ; /",
    "NOT": "not ne не bez без andnot ! -",
    "NEAR/5": "near blizu близу around ~",
}
_MEANT = {written: operator for operator, spellings in _OPERATORS.items() for written in spellings.split()}
_LOOKS_BOOLEAN = re.compile(r"\S\s+(AND|OR|NOT|NEAR/\d+)\s+\S|(?:^|[\s(])(title:)\S|\s(&&|\|\|)\s")


class BooleanError(ExpressionError):
    """A mistake in a Boolean query. Its cause says what to write instead."""


def operator_meant(word: str) -> str | None:
    """The operator that someone means who puts `word` between two terms."""
    near = re.fullmatch(r"(?i)(?:near|blizu|around|[nw])/?(\d{1,4})", word)
    return f"NEAR/{near[1]}" if near else _MEANT.get(word.lower())


def about_operator(written: str) -> str | None:
    if not (operator := operator_meant(written)):
        return None
    if written.upper() == operator:
        return Message("operators are in capitals: write {operator}", operator=operator)
    return Message("{written} is no operator; write {operator}", written=written, operator=operator)


def about_word(word: str) -> tuple[str, int] | None:
    """What is wrong with a term that has no quotes, and where in it."""
    if word[0] in "-–—!" and len(word) > 1:
        return Message("to leave a word out, write NOT {word}", word=word.lstrip("-–—!")), 0
    if word[0] == "+" and len(word) > 1:
        return Message("to require a word, write AND {word}", word=word.lstrip("+")), 0
    if word.startswith("NEAR/") or word == "NEAR":
        return Message("NEAR needs a number of words, with no space: NEAR/5"), 0
    if found := re.match(r"[^\W\d]+:", word):
        cause = Message("the only fields are title: and graph:, in small letters; other text goes in quotes")
        return cause, found.start()
    if found := re.search(r"[<>]", word):
        return Message("a Unitex expression goes between backticks: `<banka> <A>`"), found.start()
    if found := re.search(r"[\[\]{}]", word):
        return Message("only round parentheses group; other brackets go in quotes"), found.start()
    if found := re.search(r"[~^]", word):
        return Message("~ and ^ mean nothing here; for words that are close, write a NEAR/5 b"), found.start()
    if found := re.search(r"\*(?!$)|\?|^\*", word):
        return Message("the only wildcard is a * that ends a word, as in kredit*"), found.start()
    if not any(map(str.isalnum, word)):
        return about_operator(word) or Message("this term has no word; remove it"), 0
    return None


def about_boolean_in(query: str | None, phrases: Sequence[str], *, is_topic: bool) -> list[str]:
    """A warning if an expression or a phrase looks like a Boolean query, and so would find nothing."""
    for field, text in [("query", query or ""), *(("phrases", phrase) for phrase in phrases)]:
        if found := _LOOKS_BOOLEAN.search(text):
            values = {"field": field, "operator": found[found.lastindex or 0]}
            if is_topic:
                return [Message("{field}: {operator} is read as a word here; write boolean = '…'", **values)]
            cause = "{field}: {operator} is read as a word here; a Boolean query goes in a topic's `boolean`"
            return [Message(cause, **values)]
    return []
