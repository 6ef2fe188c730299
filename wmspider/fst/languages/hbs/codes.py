"""The codes of the built-in grammar, and how sure a reading is.

An unlikely reading is of a lemma that probably does not exist, such as "knjig" for "knjiga". Its codes
end in a question mark, so that <N> does not see it. Whoever names the lemma knows better, and so a mask
with a lemma is given both kinds of code.
"""

from __future__ import annotations

import re

from wmspider.fst.dela.lines import Entry
from wmspider.fst.notation.grammar import Label
from wmspider.fst.notation.relabelling import spelt

GUESS = "Guess"  # the lemma is in no list
_LIKELY = f"N NProp A Pos PP V Aux ADV PREP p2 p3 p4 p6 p7 CONJ PRO NUM PAR INT {GUESS}".split()
CODES = frozenset(_LIKELY + [code + "?" for code in _LIKELY])
_WITH_LEMMA = re.compile(r"<[^<>!.]+\.([\w+~]+)[:>]")


def guess(entry: Entry) -> Entry:
    return Entry(entry.form, entry.lemma, (*entry.codes, GUESS), entry.inflections)


def unlikely(entry: Entry) -> Entry:
    if not is_likely(entry):
        return entry
    return Entry(entry.form, entry.lemma, tuple(code + "?" for code in entry.codes), entry.inflections)


def is_likely(entry: Entry) -> bool:
    return bool(entry.codes) and entry.codes[0][-1] != "?"


def is_known(entry: Entry) -> bool:
    return is_likely(entry) and GUESS not in entry.codes


def is_compared(entry: Entry) -> bool:
    return any(inflection[0] in "bc" for inflection in entry.inflections)


def with_unlikely(label: Label) -> list[list[Label]] | None:
    """<grip.N:2> is also <grip.N?:2>."""
    found = _WITH_LEMMA.match(label.text)
    if not found or not CODES.issuperset(re.findall(r"\w+", found[1])):
        return None
    codes = re.sub(r"\w+", r"\g<0>?", found[1])
    return spelt(label, label.text, label.text[: found.start(1)] + codes + label.text[found.end(1) :])
