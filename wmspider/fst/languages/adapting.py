"""How a language changes the labels of a grammar, and when its built-in grammar decides a match."""

from __future__ import annotations

from collections.abc import Iterable

from wmspider.fst.dela.lexicon import Lexicon
from wmspider.fst.dela.masks import Mask
from wmspider.fst.languages.built_in import BuiltIn
from wmspider.fst.languages.hbs.codes import with_unlikely
from wmspider.fst.languages.hbs.lexicon import VERSION, HbsLexicon
from wmspider.fst.notation.grammar import Grammar, Label
from wmspider.fst.notation.relabelling import relabel, spelt

_APOSTROPHES = ("'", "’", "‘")


def for_language(grammar: Grammar, built_in: BuiltIn) -> Grammar:
    grammar = relabel(grammar, _any_apostrophe)
    return relabel(grammar, with_unlikely) if built_in.codes else grammar


def _any_apostrophe(label: Label) -> list[list[Label]] | None:
    return spelt(label, *_APOSTROPHES) if label.text in _APOSTROPHES else None


def grammar_version(built_in: BuiltIn | None, masks: Iterable[Mask], dela: list[Lexicon]) -> list[str]:
    """A part of a matcher's revision: nothing unless a reading of the built-in grammar can fit a mask."""
    if not isinstance(built_in, HbsLexicon):
        return []
    for mask in masks:
        is_code = mask.bare and any(mask.lemma in (lexicon.codes or ()) for lexicon in dela)
        if built_in.codes or (mask.lemma and not (mask.needs_codes or is_code)):
            return [f"{built_in.name} {VERSION}"]
    return []
