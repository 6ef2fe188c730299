"""The transitions that consume text: where each can end, by tokens or in the morphological mode."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from wmspider.fst.alphabet import Alphabet
from wmspider.fst.dela.lines import Entry
from wmspider.fst.engine.entries import TextEntries
from wmspider.fst.engine.program import Arc, GraphState, Kind
from wmspider.fst.engine.text import tag_entry
from wmspider.fst.errors import Exhausted

MAX_DIGITS = 1000  # every digit is a start, so a longer number would take quadratic time
_DIGITS = re.compile(f"[0-9]{{1,{MAX_DIGITS + 1}}}")

Move = tuple[Arc, int, Entry | None]  # the position after it; in the morphological mode, the entry read


def token_moves(node: GraphState, start: int, entries: TextEntries) -> Iterator[Move]:
    """The arcs of `node` that can read on from the token at `start`."""
    text = entries.text
    token = text.token(start)
    if not token or token == "{STOP}":
        return
    tag = tag_entry(token) if token[0] == "{" else None
    if node.words:
        for spelling in (token, tag.form) if tag else (token,):
            for arc in word_arcs(node, spelling, text.alphabet):
                yield arc, start + len(token), None
    arcs = node.tests
    if node.named:
        arcs = arcs + named_arcs(node, [entry for _, entry in entries.at(start, token)], text.alphabet)
    for arc in arcs:
        for end in _ENDS[arc.kind](arc, start, token, entries):
            if arc.filter is None or arc.filter.accepts(tag.form if tag else text.chars[start:end]):
                yield arc, end, None


def word_arcs(node: GraphState, token: str, alphabet: Alphabet) -> list[Arc]:
    arcs = node.words.get(alphabet.key(token))
    return [arc for arc in arcs if alphabet.accepts(arc.name, token, arc.exact)] if arcs else []


def named_arcs(node: GraphState, entries: list[Entry] | tuple[Entry, ...], alphabet: Alphabet) -> list[Arc]:
    """The masks of `node` that name a lemma or a code of one of the entries."""
    named, seen = node.named, set()
    found: list[Arc] = []
    for entry in entries:
        for name in (alphabet.fold(entry.lemma), *entry.codes):
            if name in named and name not in seen:
                seen.add(name)
                found += named[name]
    return found


def in_class(arc: Arc, token: str, alphabet: Alphabet) -> bool:
    """Whether `token` satisfies a meta-symbol such as <WORD> or <!UPPER>."""
    if arc.name in ("TOKEN", "LETTER"):
        return arc.name == "TOKEN"
    tag = tag_entry(token) if token[0] == "{" else None
    if not (tag or alphabet.is_word(token)):
        return arc.negated and arc.name == "WORD" and token != "{S}"
    word = tag.form if tag else token
    if arc.name in ("LOWER", "UPPER"):
        letters = word if word.isalpha() and not tag else "".join(filter(alphabet.has_case, word))
        if arc.name == "LOWER":
            return arc.negated != alphabet.is_lower(letters)
        return arc.negated != (alphabet.is_upper(word[0]) and alphabet.is_upper(letters))
    return arc.negated != (arc.name == "WORD" or alphabet.is_upper(word[0]))


def _class_ends(arc: Arc, start: int, token: str, entries: TextEntries) -> set[int]:
    return {start + len(token)} if in_class(arc, token, entries.text.alphabet) else set()


def _number_ends(arc: Arc, start: int, token: str, entries: TextEntries) -> set[int]:
    digits = _DIGITS.match(entries.text.chars, start)
    if digits and digits.end() - start > MAX_DIGITS:
        raise Exhausted
    return {digits.end()} if digits else set()


def _dictionary_ends(arc: Arc, start: int, token: str, entries: TextEntries) -> set[int]:
    after = start + len(token)
    if arc.name == "DIC" and arc.negated:
        return {after} if entries.is_unknown(start, token) else set()
    found = [(end, entry) for end, entry in entries.at(start, token) if entry.codes]
    is_tag = token[0] == "{"
    if arc.name == "TDIC":
        return {after} if found and is_tag else set()
    compounds = [end for end, entry in found if not entries.text.alphabet.is_word(entry.form)]
    ends = {max(compounds)} if compounds and arc.name != "SDIC" else set()
    if arc.name != "CDIC" and any(end == after for end, _ in found) and not (is_tag and compounds):
        ends.add(after)
    return ends


def _mask_ends(arc: Arc, start: int, token: str, entries: TextEntries) -> set[int]:
    assert arc.mask
    after = start + len(token)
    ends = {end for end, entry in entries.at(start, token) if entries.fits(arc.mask, entry)}
    if arc.negated:
        is_word = entries.text.alphabet.is_word(token) or tag_entry(token)
        return {after} if is_word and after not in ends else set()
    return ends & {after, max(ends)} if len(ends) > 1 else ends


_ENDS: dict[Kind, Callable[[Arc, int, str, TextEntries], set[int]]] = {
    Kind.CLASS: _class_ends,
    Kind.NUMBER: _number_ends,
    Kind.DICTIONARY: _dictionary_ends,
    Kind.MASK: _mask_ends,
}


def character_moves(node: GraphState, start: int, entries: TextEntries) -> Iterator[Move]:
    """The arcs of `node` that can read on from the character at `start`."""
    chars = entries.text.chars
    if start == len(chars) or chars.startswith("{STOP}", start):
        return
    arcs = node.tests + node.initials.get(entries.text.alphabet.key(chars[start])[0], [])
    if node.named:
        arcs += named_arcs(node, [entry for _, entry in entries.inside(start)], entries.text.alphabet)
    for arc in arcs:
        for end, entry in _PIECES[arc.kind](arc, start, entries):
            if arc.filter is None or arc.filter.accepts(chars[start:end]):
                yield arc, end, entry


def _word_pieces(arc: Arc, start: int, entries: TextEntries) -> Iterator[tuple[int, Entry | None]]:
    chars, alphabet = entries.text.chars, entries.text.alphabet
    if " " in arc.name:
        entries.used_whole_text = True
    for length in alphabet.lengths(arc.name):
        if start + length <= len(chars) and alphabet.accepts(
            arc.name, chars[start : start + length], arc.exact
        ):
            yield start + length, None


def _class_pieces(arc: Arc, start: int, entries: TextEntries) -> Iterator[tuple[int, Entry | None]]:
    alphabet = entries.text.alphabet
    test = {"LOWER": alphabet.is_lower, "UPPER": alphabet.is_upper}.get(arc.name, alphabet.is_word)
    if arc.name == "TOKEN" or test(entries.text.chars[start]) != arc.negated:
        yield start + 1, None


def _entry_pieces(arc: Arc, start: int, entries: TextEntries) -> Iterator[tuple[int, Entry | None]]:
    for end, entry in entries.inside(start):
        if arc.mask is None or entries.fits(arc.mask, entry) != arc.negated:
            yield end, entry


_PIECES: dict[Kind, Callable[[Arc, int, TextEntries], Iterator[tuple[int, Entry | None]]]] = {
    Kind.WORD: _word_pieces,
    Kind.CLASS: _class_pieces,
    Kind.DICTIONARY: _entry_pieces,
    Kind.MASK: _entry_pieces,
}
