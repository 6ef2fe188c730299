"""Whether a query has the dictionaries that it needs."""

from __future__ import annotations

import re
from typing import NamedTuple

from wmspider.errors import Message
from wmspider.fst.alphabet import Alphabet
from wmspider.fst.dela.lexicon import Lexicon
from wmspider.fst.engine.dictionaries import Dictionaries
from wmspider.fst.engine.program import METAS, Arc, GraphState, Kind, Program
from wmspider.fst.engine.validation import arcs_by_mode
from wmspider.fst.errors import DictionaryError
from wmspider.fst.languages.hbs.codes import CODES

# With no DELA to ask, <N> is taken for a part of speech and <NATO> for a lemma.
_PARTS_OF_SPEECH = {
    "N",
    "V",
    "A",
    "ADV",
    "ADJ",
    "PREP",
    "CONJ",
    "CONJC",
    "CONJS",
    "DET",
    "PRO",
    "PRON",
    "NUM",
}
_PARTS_OF_SPEECH |= {"PAR", "PART", "INT", "INTJ", "NOUN", "VERB", "PROPN", "ADP", "AUX", "NProp", "Hum"}
_NEVER_NEGATED = ("NB", "TOKEN", "SDIC", "CDIC", "TDIC")
_PREPROCESSING = ("PNC", "^")


class Given(NamedTuple):
    """What a text will have: entries, the codes of a cascade's tags, and perhaps sentence marks."""

    dictionaries: Dictionaries
    tag_codes: frozenset[str]
    sentences: bool


def check_needs(program: Program, given: Given) -> list[str]:
    """Return warnings. Raise when every path needs a dictionary that is missing."""
    dictionaries = given.dictionaries
    warnings: list[str] = []
    lacking: dict[Arc, str] = {}
    for arc, inside in arcs_by_mode(program):
        if arc.negated and arc.mask is None and arc.name in _NEVER_NEGATED:
            warnings.append(
                Message(
                    "the ! of {mask} has no effect: it matches what <{name}> does",
                    mask=arc.spelling,
                    name=arc.name,
                )
            )
        if arc.name in _PREPROCESSING and arc.mask:
            warnings.append(
                Message("{mask} matches nothing: only Unitex's preprocessing knows it", mask=arc.spelling)
            )
        elif arc.spelling == "{S}" and not given.sentences:
            warnings.append(
                Message("{{S}} matches only where a text has that mark; set sentences = true to add marks")
            )
        elif arc.mask and arc.mask.required & given.tag_codes and not inside:
            continue
        elif arc.looks_up and arc.name != "TDIC":
            if cause := _lack(arc, inside, dictionaries, program.alphabet):
                lacking[arc] = cause
            else:
                warnings += _doubts(arc, inside, dictionaries)
        elif arc.kind is Kind.CLASS and arc.name == "LETTER" and not inside:
            warnings.append(Message("<LETTER> matches nothing outside $< and $>; use <WORD>"))
        elif arc.callee and not arc.callee.arcs and not arc.callee.final:
            warnings.append(
                Message(
                    "the subgraph {name} matches nothing: it is empty or was missing",
                    name=arc.callee.graph.name,
                )
            )
    warnings += _unopened(program)
    blocked = {arc for arc in lacking if not (arc.negated and arc.mask)}
    if blocked and not _can_match(program, blocked):
        arc = next(arc for arc in lacking if arc in blocked)
        raise DictionaryError(lacking[arc], path=arc.origin.path, line=arc.origin.line)
    return list(dict.fromkeys([*lacking.values(), *warnings]))


def _unopened(program: Program) -> list[str]:
    kinds = {arc.kind for arc in program.arcs}
    pairs = [
        (Kind.CONTEXT, Kind.CONTEXT_END, "$[", "$]"),
        (Kind.ENTER_MORPHOLOGY, Kind.LEAVE_MORPHOLOGY, "$<", "$>"),
    ]
    return [
        Message(
            "no path gets past {closing}, because no {opening} box comes before it",
            closing=closing,
            opening=opening,
        )
        for first, last, opening, closing in pairs
        if last in kinds and first not in kinds
    ]


def _lack(arc: Arc, inside: bool, dictionaries: Dictionaries, alphabet: Alphabet) -> str | None:
    if inside:
        if dictionaries.morphological or any(graph.feeds for graph in dictionaries.graphs):
            return None
        return Message(
            "{mask} between $< and $> needs a DELA dictionary in morpho_dictionaries", mask=arc.spelling
        )
    if dictionaries.ranked:
        return None
    mask = arc.mask
    if mask is None:
        return Message("{mask} needs a DELA dictionary (.dic or .bin) in dictionaries", mask=arc.spelling)
    has_grammar = any(lexicon.codes for lexicon in dictionaries.built_in)
    if not has_grammar and (mask.needs_codes or (mask.bare and mask.lemma in _PARTS_OF_SPEECH)):
        return Message(
            "{mask} needs parts of speech: add a DELA dictionary (.dic or .bin) to dictionaries; "
            "only Serbian, Croatian and Bosnian have them built in",
            mask=arc.spelling,
        )
    if not dictionaries.built_in:
        return Message(
            '{mask} needs a dictionary: set a language, such as "sr", or add a DELA to dictionaries',
            mask=arc.spelling,
        )
    if mask.lemma and not (alphabet.is_word(mask.lemma) or (mask.bare and mask.lemma in CODES)):
        return Message(
            "{mask} needs a DELA dictionary: built-in lemmas are single words, as in <hot> <dog>",
            mask=arc.spelling,
        )
    return None


def _doubts(arc: Arc, inside: bool, dictionaries: Dictionaries) -> list[str]:
    mask = arc.mask
    if mask is None:
        return []
    lexicons: list[Lexicon] = (
        dictionaries.morphological if inside else dictionaries.dela + dictionaries.built_in
    )
    if any(lexicon.codes is None for lexicon in lexicons):
        return []
    known = {code for lexicon in lexicons for code in lexicon.codes or ()}
    for graph in dictionaries.graphs:
        pieces = (piece for out in graph.program.arcs for piece in out.output if isinstance(piece, str))
        known.update(code for piece in pieces for code in re.split("[.+:]", piece))
    doubts: list[str] = [
        Message("no dictionary has the code {code} of {mask}", code=code, mask=arc.spelling)
        for code in sorted((mask.required | mask.forbidden) - known)
    ]
    name = mask.lemma or ""
    if mask.bare and name not in known and not dictionaries.graphs:
        if dictionaries.built_in and not inside:
            if name in _PARTS_OF_SPEECH:
                doubts.append(
                    Message("no dictionary has the code {code} of {mask}", code=name, mask=arc.spelling)
                )
        elif not any(lexicon.read(name)[0] for lexicon in lexicons):
            cause = Message(
                "no dictionary has {name} of {mask} as a code or a word", name=name, mask=arc.spelling
            )
            is_misspelt = (code := name.upper()) in {*METAS, *known}
            doubts.append(
                Message("{cause}; did you mean <{code}>?", cause=cause, code=code) if is_misspelt else cause
            )
    return doubts


def _can_match(program: Program, blocked: set[Arc]) -> bool:
    matching: set[GraphState] = set()
    while True:
        before = len(matching)
        for start, *_ in reversed(program.graphs):
            order, seen = [start], {start}
            for node in order:
                for arc in node.arcs:
                    if arc not in blocked and (arc.callee is None or arc.callee in matching):
                        targets = arc.exits if arc.kind is Kind.CONTEXT and arc.negated else (arc.target,)
                        order += set(targets) - seen
                        seen.update(targets)
            if any(node.final for node in order):
                matching.add(start)
        if len(matching) == before:
            return program.start in matching
