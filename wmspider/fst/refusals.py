"""Why one label did not let a path go on, and what would."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from wmspider.errors import Message
from wmspider.fst.dela.lexicon import Lexicon
from wmspider.fst.dela.lines import Entry, format_codes, format_line
from wmspider.fst.engine.entries import TextEntries
from wmspider.fst.engine.program import Arc, Kind, Program
from wmspider.fst.engine.transitions import token_moves
from wmspider.fst.languages.hbs.codes import GUESS, is_known, is_likely
from wmspider.text.folding import fold

STEM = 3  # letters that two forms of a word are taken to share at least


class Reason(NamedTuple):
    """`nearness` is higher the less was missing. `entry` is the DELA line that would let the word pass."""

    nearness: int = 0
    cause: str = ""
    remedy: str = ""
    entry: str = ""


_CONTROLS = {
    Kind.SPACE: Message("there is no space here"),
    Kind.NO_SPACE: Message("# forbids the space here"),
    Kind.TEXT_START: Message("the text does not start here"),
    Kind.TEXT_END: Message("the text does not end here"),
    Kind.CONTEXT: Message("what follows does not fit the right context"),
    Kind.CONTEXT_END: Message("no $[ box comes before this one"),
    Kind.LEAVE_MORPHOLOGY: Message("the word goes on after $>"),
    Kind.CALL: Message("no path through the subgraph fits here"),
    Kind.OPEN_INPUT: Message("the text ends here"),
}
_FAILED_TEST = Message("a test in its output fails")


def wanted_word(arc: Arc) -> str:
    """The word or lemma that a label names, if any."""
    return arc.name if arc.kind is Kind.WORD else (not arc.negated and arc.mask and arc.mask.lemma) or ""


def resembles(word: str, other: str) -> bool:
    """Whether they may be forms or spellings of one word."""
    word, other = fold(word), fold(other)
    return word == other or (len(other) >= STEM and word.startswith(other[: max(STEM, len(other) - 2)]))


def readings(entries: TextEntries, start: int, token: str) -> list[Entry]:
    """The entries of the words and compounds at `start`, without the unlikely ones if there are others."""
    found = list(dict.fromkeys(entry for _, entry in entries.at(start, token)))
    return list(filter(is_likely, found)) or found


def described(entry: Entry) -> str:
    return f"{entry.lemma}.{format_codes(entry)}" if entry.codes else entry.lemma


def why_refused(
    arc: Arc, at: int, inside: bool, entries: TextEntries, program: Program, lexicons: list[Lexicon]
) -> Reason:
    """`at` is where the arc would have read. `inside` is true in the morphological mode."""
    if arc.kind is Kind.CONTEXT and arc.negated:
        return Reason(3, Message("what follows is ruled out by the negative context"))
    if arc.kind > Kind.MASK:
        return Reason(2, _CONTROLS.get(arc.kind, _FAILED_TEST))
    token = entries.text.token(at)
    if token in ("", "{S}", "{STOP}"):
        return Reason(0, Message("the sentence ends here") if token else Message("the text ends here"))
    if inside:
        return Reason()
    if any(token_moves(program.merge([arc]), at, entries)):
        return Reason(5, _FAILED_TEST)
    if arc.filter and any(token_moves(program.merge([replace(arc, filter=None)]), at, entries)):
        return Reason(1, Message("the filter refuses {word}", word=token))
    if not entries.text.alphabet.is_word(token):
        return Reason()
    if arc.kind is Kind.WORD:
        return _of_word(arc, token, readings(entries, at, token))
    return _of_mask(arc, token, at, entries, lexicons) if arc.looks_up else Reason()


def _of_word(arc: Arc, token: str, own: list[Entry]) -> Reason:
    if arc.name.lower() == token.lower():
        cause = Message("{word} is in other letter case", word=token)
        return Reason(4, cause, Message("Write {word} in small letters, unquoted.", word=arc.name.lower()))
    if fold(arc.name) == fold(token):
        cause = Message("{word} is in another script, or has other diacritics", word=token)
        return Reason(4, cause, Message("Set the language, or add this spelling to the query."))
    if lemma := next((entry.lemma for entry in own if fold(entry.lemma) == fold(arc.name)), None):
        cause = Message("{word} is another form, and a plain word matches only itself", word=token)
        return Reason(3, cause, Message("Write <{lemma}> for all its forms.", lemma=lemma))
    if resembles(token, arc.name):
        return Reason(2, Message("{word} is not that word", word=token))
    return Reason()


def _of_mask(arc: Arc, token: str, at: int, entries: TextEntries, lexicons: list[Lexicon]) -> Reason:
    own, lemma = readings(entries, at, token), wanted_word(arc)
    read = ", ".join(list(dict.fromkeys(map(described, own)))[:4])
    cause = Message("{word} is read as {readings}", word=token, readings=read)
    if not own:
        cause = Message("no dictionary has {word}", word=token)
    add, codes = Message("Add the form to your dictionary."), arc.mask and sorted(arc.mask.required, key=len)
    if any(entries.text.alphabet.fold(entry.lemma) == lemma for _, entry in entries.at(at, token)):
        return Reason(5, cause, Message("The lemma fits and the codes do not: ask for fewer codes."))
    if lemma and resembles(token, lemma):
        if lemmas := [
            each.lemma
            for each in own
            if is_known(each) or (each.lemma.lower() != token.lower() and not each.codes)
        ]:
            cause = Message(
                "{word} is a form of {lemmas}", word=token, lemmas=", ".join(dict.fromkeys(lemmas))
            )
        else:
            cause = Message("no dictionary has {word}", word=token)
        its = [entry for lexicon in lexicons for entry in lexicon.read(lemma)[0] if is_likely(entry)]
        shared = {entry.lemma for entry in its} & {entry.lemma for entry in own}
        if shared and all(entry.lemma != lemma for entry in its):
            return Reason(5, cause, Message("Write <{lemma}> for all its forms.", lemma=min(shared)))
        known = next((entry.codes for entry in its if entry.lemma == lemma), ("N",))
        kept = tuple(code for code in codes or known if code != GUESS)
        return Reason(
            3 + (lemma[0].isupper() == token[0].isupper()), cause, add, format_line(Entry(token, lemma, kept))
        )
    is_code = arc.mask and (not lemma or (arc.mask.bare and lemma.isupper()))
    if is_code and not (arc.negated or any(entry.codes for entry in own)):
        return Reason(2, cause, add, format_line(Entry(token, token, tuple(codes or [lemma or "N"]))))
    return Reason(1, cause) if is_code or arc.mask is None else Reason()
