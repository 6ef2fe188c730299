"""Lexical masks, such as <be.V:P3s>."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from wmspider.errors import Message
from wmspider.fst.dela.lines import Entry, split_unescaped
from wmspider.fst.errors import Malformed
from wmspider.fst.notation.boxes import unescape

_CODE = re.compile(r"([+~]?)((?>(?:\\.|[^+~\\])*))", re.DOTALL)
_NAME = re.compile(r"(?>(?:\\.|[^.,+~:\\])+)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Mask:
    """`bare` marks <X>, where X is a code if the dictionaries know such a code, and otherwise a lemma."""

    lemma: str | None = None
    form: str | None = None
    required: frozenset[str] = frozenset()
    forbidden: frozenset[str] = frozenset()
    inflections: tuple[frozenset[str], ...] = ()
    bare: bool = False

    @property
    def needs_codes(self) -> bool:
        return bool(self.required or self.forbidden or self.inflections)

    def fits(self, entry: Entry, fold: Callable[[str], str]) -> bool:
        """Whether `entry` fits, taking a bare name for a lemma."""
        return (
            (self.lemma is None or fold(entry.lemma) == self.lemma)
            and (self.form is None or fold(entry.form) == self.form)
            and self.fits_codes(entry.codes, entry.inflections)
        )

    def fits_codes(self, codes: tuple[str, ...], inflections: tuple[str, ...]) -> bool:
        if not codes:
            return not self.needs_codes
        if not (self.required.issubset(codes) and self.forbidden.isdisjoint(codes)):
            return False
        for wanted in self.inflections:
            if any(map(wanted.issubset, inflections)):
                return True
        return not self.inflections


def parse_mask(text: str, fold: Callable[[str], str]) -> Mask:
    """Read what stands between `<` or `<!` and `>`."""
    if _NAME.fullmatch(text):
        return Mask(fold(unescape(text)), bare=True)
    words, *rest = split_unescaped(text, ".")
    if not rest and len(split_unescaped(text, ",")) == 1:
        words, rest = "", [text]
    *form, lemma = (fold(unescape(word)) for word in split_unescaped(words, ","))
    written, *inflections = split_unescaped(".".join(rest), ":")
    found = [(sign, unescape(code)) for sign, code in _CODE.findall(written) if sign or code]
    if len(form) > 1 or "" in form or (form and not lemma):
        raise Malformed(
            Message("<{text}> is not a mask; expected <lemma>, <lemma.CODE> or <form,lemma.CODE>", text=text)
        )
    if not (lemma or found) or "" in inflections or any(not code for _, code in found):
        raise Malformed(
            Message(
                "<{text}> lacks a lemma, a code or an inflection; a full mask is <be.V+Aux:P3s>", text=text
            )
        )
    return Mask(
        lemma or None,
        form[0] if form else None,
        frozenset(code for sign, code in found if sign != "~"),
        frozenset(code for sign, code in found if sign == "~"),
        tuple(frozenset(unescape(inflection)) for inflection in inflections),
    )
