"""DELA entries from CoNLL-U, or from a table of form, lemma and tag."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from wmspider.errors import Message
from wmspider.fst.dela.lines import Entry, parse_codes
from wmspider.fst.errors import DictionaryError, Malformed
from wmspider.fst.files import Files

_UNIVERSAL = {
    "NOUN": "N", "PROPN": "N+NProp", "ADJ": "A", "VERB": "V", "AUX": "V+Aux", "ADV": "ADV", "ADP": "PREP",
    "CCONJ": "CONJ", "SCONJ": "CONJ", "PRON": "PRO", "DET": "DET", "NUM": "NUM", "PART": "PAR", "INTJ": "INT",
    "X": "X", "PUNCT": "", "SYM": "",
}  # fmt: skip
_MULTEXT = {
    "N": "N", "A": "A", "V": "V", "R": "ADV", "S": "PREP", "C": "CONJ", "P": "PRO", "M": "NUM", "Q": "PAR",
    "I": "INT", "Y": "ABB", "X": "X", "Z": "",
}  # fmt: skip
# The letters of the Serbian DELA. An inflection holds them in this order.
_FEATURES = {
    "Form": {
        "Inf": "W", "Pres": "P", "Fut": "F", "Past": "A", "Imp": "I", "Order": "Y", "Active": "G",
        "ConvPres": "S", "ConvPast": "X",
    },
    "Degree": {"Pos": "a", "Cmp": "b", "Sup": "c"},
    "Person": {"1": "x", "2": "y", "3": "z"},
    "Gender": {"Masc": "m", "Fem": "f", "Neut": "n"},
    "Number": {"Sing": "s", "Plur": "p"},
    "Case": {"Nom": "1", "Gen": "2", "Dat": "3", "Acc": "4", "Voc": "5", "Ins": "6", "Loc": "7"},
}  # fmt: skip
_HEADINGS = {
    "form": ("form", "word", "wordform", "token", "oblik", "reč", "облик", "реч"),
    "lemma": ("lemma", "lema", "лема"),
    "tag": ("tag", "pos", "upos", "msd", "code", "codes", "oznaka", "vrsta", "ознака", "врста"),
}
_CONLLU_ROW = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){9}")
_LOOKED_AT = 50


def read_entries(path: Path) -> Iterator[Entry]:
    """Punctuation and words without a lemma are left out. Raises DictionaryError."""
    lines = [unicodedata.normalize("NFC", line) for line in Files().read_lines(path, DictionaryError)]
    treebank = path.suffix.lower() == ".conllu" or any(map(_CONLLU_ROW.fullmatch, lines[:_LOOKED_AT]))
    found = False
    for number, cells in _treebank_rows(lines) if treebank else _table_rows(lines):
        try:
            entry = _entry(cells, treebank)
        except Malformed as error:
            raise DictionaryError(str(error), path=path, line=number) from None
        if entry:
            found = True
            yield entry
    if not found:
        raise DictionaryError(Message("there is no word with a lemma and a tag in this file"), path=path)


def _treebank_rows(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines, 1):
        cells = [cell.strip() for cell in line.split("\t")]
        if not line.strip() or cells[0].startswith("#") or re.fullmatch(r"\d+[-.]\d+", cells[0]):
            continue
        yield number, cells[1:6] if len(cells) >= 10 else []


def _table_rows(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each row as form, lemma, tag and any further cells. Above a heading row, anything may stand."""
    sample = [line for line in lines[:_LOOKED_AT] if line.strip()]
    separator = max("\t;,| ", key=lambda mark: sum(line.count(mark) >= 2 for line in sample))
    start, order = 0, [0, 1, 2]
    for number, line in enumerate(lines[:_LOOKED_AT], 1):
        if columns := _columns(_cells(line, separator)):
            start, order = number, columns
            break
    for number, line in enumerate(lines[start:], start + 1):
        cells = _cells(line, separator)
        if not any(cells) or re.match(r"sep=.$|# ", line) or _columns(cells):
            continue
        rest = [cell for at, cell in enumerate(cells) if at not in order]
        yield number, [*(cells[at] for at in order), *rest] if len(cells) > max(order) else []


def _cells(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        cells = line.split(separator)
    # A corpus table writes the quotation mark itself bare, which would swallow a separator.
    if any("\t" in cell for cell in cells):
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def _columns(cells: list[str]) -> list[int] | None:
    names = [cell.casefold() for cell in cells]
    found = [[at for at, name in enumerate(names) if name in known] for known in _HEADINGS.values()]
    return [places[0] for places in found] if all(found) else None


def _entry(cells: list[str], treebank: bool) -> Entry | None:
    if not cells or not all(cells[:3]):
        raise Malformed(
            Message("expected CoNLL-U's 10 columns")
            if treebank
            else Message("expected a form, a lemma and a tag")
        )
    form, lemma, *tags = cells
    codes, inflections = _codes(tags)
    if lemma == "_" or not codes[0] or codes[0] == "_":
        return None
    if "" in codes or "" in inflections:
        raise Malformed(Message("the tag {tag!r} has an empty part", tag=tags[0]))
    # A capital that only starts a sentence would keep the form from matching in lower case.
    if lemma.islower():
        form = form.lower()
    return Entry(form, lemma, codes, inflections)


def _codes(tags: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if universal := next((tag for tag in tags if tag in _UNIVERSAL), None):
        pairs = (pair for tag in tags[tags.index(universal) :] for pair in tag.split("|"))
        features = dict(pair.partition("=")[::2] for pair in reversed(list(pairs)))
        return tuple(_UNIVERSAL[universal].split("+")), _inflections(features)
    tag = tags[0]
    if re.fullmatch("[A-Z][a-z][a-z0-9-]*|Z", tag) and tag[0] in _MULTEXT:
        return (_MULTEXT[tag[0]], *(["NProp"] if tag.startswith("Np") else []), tag), ()
    return parse_codes(tag)


def _inflections(features: dict[str, str]) -> tuple[str, ...]:
    features = features | {"Form": _verb_form(features)}
    choices = [
        [letters[value] for value in features.get(name, "").split(",") if value in letters] or [""]
        for name, letters in _FEATURES.items()
    ]
    return tuple(filter(None, map("".join, product(*choices))))


def _verb_form(features: dict[str, str]) -> str:
    form, tense = features.get("VerbForm"), features.get("Tense", "")
    if features.get("Mood") == "Imp":
        return "Order"
    if form == "Part":
        return "Active" if features.get("Voice") == "Act" else ""
    return {"Inf": "Inf", "Conv": f"Conv{tense}"}.get(form or "", tense)
