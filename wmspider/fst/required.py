"""The words that a text must have for a grammar to match in it. Indexes rule texts out by them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain

from wmspider.fst.dela.lexicon import Lexicon
from wmspider.fst.dela.masks import Mask
from wmspider.fst.engine.program import Arc, GraphState, Kind, Program
from wmspider.fst.languages.hbs.lexicon import HbsLexicon
from wmspider.fst.notation.grammar import Grammar
from wmspider.fst.resources import Resources
from wmspider.text.keys import PREFIX, text_keys, word_key

# The text has at least one key of each set. With no set, any text may match.
Required = tuple[frozenset[str], ...]
_MOST_SETS = 4
_DEEPEST = 150  # states on one path that are looked at


def all_of(parts: Iterable[Required]) -> Required:
    """What a text has if it has every part. The sets that are likely to be rare come first."""
    return tuple(sorted(set(chain.from_iterable(parts)), key=_commonness)[:_MOST_SETS])


def any_of(parts: Iterable[Required]) -> Required:
    """What a text has whichever part it has."""
    distinct = list(dict.fromkeys(parts))
    if not distinct or not all(distinct):
        return ()
    shared = set(distinct[0]).intersection(*distinct)
    own = [[keys for keys in part if keys not in shared] for part in distinct]
    ranks = range(max(map(len, own)) if all(own) else 0)
    joined = (frozenset[str]().union(*(sets[min(rank, len(sets) - 1)] for sets in own)) for rank in ranks)
    return all_of([(*shared, *joined)])


def _commonness(keys: frozenset[str]) -> tuple[int, int, str]:
    return -min(len(key.rstrip(PREFIX)) for key in keys), len(keys), min(keys)


def one_of(keys: Iterable[str]) -> Required:
    found = frozenset(keys)
    return (found,) if found and "" not in found else ()


class WordKeys:
    """How texts and grammars get their keys, with one alphabet and set of dictionaries.

    The built-in grammar lists the forms of a lemma. Where a dictionary cannot, a text's keys include those
    of its words' lemmas. With `spelt` they never do, as in the archive's index, and such a lemma rules no
    text out.
    """

    def __init__(self, resources: Resources, *, spelt: bool = False) -> None:
        self._resources, self._spelt = resources, spelt
        self._alphabet = alphabet = resources.alphabet
        self._has_usual_words = alphabet.tolerant and alphabet.pairs is None
        built_in = resources.lemmas
        self._grammar = built_in if self._has_usual_words and isinstance(built_in, HbsLexicon) else None
        self._lexicons: list[Lexicon] = [*resources.dictionaries.dela]  # those that list no forms
        if built_in and not self._grammar:
            self._lexicons.append(built_in)
        self.is_plain = spelt or (self._has_usual_words and not self._lexicons)

    def of_text(self, text: str) -> set[str]:
        """`text` is normalized, and has no braces."""
        if self.is_plain:
            return text_keys(text)
        tokens = self._alphabet.token.findall(text)
        keys = set(map(self.of_word, set(tokens))) if not self._has_usual_words else text_keys(text)
        for lexicon in self._lexicons:
            keys.update(map(word_key, _lemmas(lexicon, tokens)))
        return keys

    def of_word(self, word: str) -> str:
        """Empty if the word rules no text out."""
        if self._has_usual_words:
            return word_key(word)
        return "" if self._spelt else word_key(self._alphabet.key(word))

    def required(self, grammar: Grammar) -> Required:
        program = Program(grammar, self._alphabet, outputs=False)
        return self._after(program.start, {}, 0)

    def _after(self, state: GraphState, known: dict[GraphState, Required], depth: int) -> Required:
        """What every path from `state` to the end of its graph reads."""
        if state in known or state.final or depth > _DEEPEST:
            return known.get(state, ())
        known[state] = ()  # which is all that a loop learns of it
        steps: dict[GraphState, list[Required]] = {}
        for arc in state.arcs:
            if arc.kind is Kind.ENTER_MORPHOLOGY:  # what follows reads parts of words
                return ()
            for target in arc.exits or (arc.target,):
                if target is not state:
                    read = self._after(arc.callee, known, depth + 1) if arc.callee else self._of_arc(arc)
                    steps.setdefault(target, []).append(read)
        ways = [all_of([any_of(reads), self._after(to, known, depth + 1)]) for to, reads in steps.items()]
        known[state] = any_of(ways)
        return known[state]

    def _of_arc(self, arc: Arc) -> Required:
        if arc.kind is Kind.WORD and self._alphabet.is_word(arc.name):
            return one_of([self.of_word(arc.name)])
        if arc.kind is Kind.MASK and arc.mask and not arc.negated:
            return self._of_mask(arc.mask)
        return ()

    def _of_mask(self, mask: Mask) -> Required:
        lemma = mask.lemma
        if lemma is None or self._resources.dictionaries.graphs or (self._spelt and self._lexicons):
            return ()
        lexicons = self._resources.dictionaries.fixed.for_tokens
        if mask.bare and any(lexicon.codes is None or lemma in lexicon.codes for lexicon in lexicons):
            return ()
        return one_of(map(word_key, [lemma, *(self._grammar.forms(lemma) if self._grammar else ())]))


def _lemmas(lexicon: Lexicon, tokens: Sequence[str]) -> set[str]:
    """Of the words and compounds among the tokens."""
    found: set[str] = set()
    for start, token in enumerate(tokens):
        entries, cursors = lexicon.read(token) if token != " " else ((), ())
        found.update(entry.lemma for entry in entries)
        at = start + 1
        while cursors and at < len(tokens):
            entries, cursors = lexicon.read_on(cursors, tokens[at])
            found.update(entry.lemma for entry in entries)
            at += 1
    return found
