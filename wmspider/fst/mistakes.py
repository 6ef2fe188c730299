"""Queries that are legal but surely not what was meant."""

from __future__ import annotations

import re
from collections.abc import Iterator

from wmspider.errors import Message
from wmspider.fst.engine.program import Program
from wmspider.fst.languages.hbs.codes import is_known, is_likely
from wmspider.fst.languages.hbs.lexicon import HbsLexicon
from wmspider.fst.languages.hbs.word_list import word_list
from wmspider.fst.notation.boxes import ANGLED, BRACED
from wmspider.fst.notation.grammar import NOWHERE
from wmspider.fst.resources import Resources

_LITERAL = re.compile(rf'\\.|"(?>(?:\\.|[^"\\])*)"|{ANGLED.pattern}|{BRACED.pattern}', re.DOTALL)
_SHORTEST_LEMMA = 3  # a shorter name is more likely a code


def mistakes(program: Program, resources: Resources) -> list[str]:
    """Warnings for a program's expression and masks."""
    expression = program.start.graph.origin.expression
    found = [*mistaken_operators(expression or ""), *_mistaken_repeats(expression or "")]
    masks = {arc.spelling: arc.mask for arc in program.arcs if arc.mask and arc.origin != NOWHERE}
    named = {None, *(mask.lemma for mask in masks.values())}
    for spelling, mask in masks.items():
        if mask.lemma and "?" not in spelling and (lemma := _lemma_meant(mask.lemma, resources)) not in named:
            cause = "{mask} names a form, so it may miss the word's other forms; its lemma is {lemma}"
            found.append(Message(cause, mask=spelling, lemma=lemma))
    return found


def mistaken_operators(text: str) -> Iterator[str]:
    """`text` is an expression, or what is typed in a box."""
    bare = _LITERAL.sub("_", text)
    if re.search(r"[\w)]\s*\|+\s*[\w(]", bare):
        yield Message("| is searched for as a character; write + between alternatives, or \\| if it is meant")
    if re.search(r"[\w)]\s+OR\s+[\w(]", bare):
        yield Message("OR is searched for as a word; write + between alternatives")
    if found := re.search(r"[\w)]\s+(AND|NOT)\s+[\w(]", bare):
        yield Message(
            "{word} is searched for as a word; it is an operator only in a Boolean query", word=found[1]
        )


def _mistaken_repeats(expression: str) -> Iterator[str]:
    bare = _LITERAL.sub("_", expression)
    if re.search(r"[_)]\?\s*[\w(]", bare):
        yield Message("? is searched for as a character; write (word + <E>) for a word that may be left out")
    for word in re.findall(r"\b([^\W\d_]{3,})\*\s*(?:$|[+)])", bare):
        if bare.count(word) == 1:
            yield Message(
                "{word}* repeats the whole word; write <<^{start}>> for words that begin so",
                word=word,
                start=word,
            )


def _lemma_meant(name: str, resources: Resources) -> str | None:
    """The lemma of `name`, if the dictionaries know it only as a form of another word."""
    if len(name) < _SHORTEST_LEMMA or name.isupper() or not resources.alphabet.is_word(name):
        return None
    dictionaries, fold = resources.dictionaries, resources.alphabet.fold
    lexicons = [*dictionaries.dela, *dictionaries.built_in, *dictionaries.morphological]
    # Every run checks its query, and the word list loads far sooner than the grammar.
    has_list = isinstance(resources.lemmas, HbsLexicon) and not dictionaries.dela
    if has_list and word_list().get(fold(name)) in (None, fold(name)):
        return None
    entries = [entry for lexicon in lexicons for entry in lexicon.read(name)[0] if is_likely(entry)]
    if dictionaries.graphs or any(fold(entry.lemma).lower() == name.lower() for entry in entries):
        return None
    lemmas = [
        entry.lemma for entry in entries if is_known(entry) and entry.lemma[0].isupper() == name[0].isupper()
    ]
    is_code = lemmas and any(lexicon.codes is None or name in lexicon.codes for lexicon in lexicons)
    return fold(lemmas[0]) if lemmas and not is_code else None
