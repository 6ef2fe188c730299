"""The content of a box: its alternatives, as sequences of labels. Expressions use the same rules."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from wmspider.errors import Message
from wmspider.fst.alphabet import Alphabet
from wmspider.fst.errors import Malformed
from wmspider.fst.notation.grammar import Label, Origin

MAX_REPEATS = 1000
# Groups are made atomic with (?>...), since `re` before Python 3.11.5 mishandles possessive ones.
FILTER = r"<<(?>(?:\\.|(?!>>).)*)>>(?:_[a-zA-Z]{1,2}_)?"
ANGLED = re.compile(rf"{FILTER}|<(?!<)(?>(?:\\.|[^>\\])*)>(?:{FILTER})?", re.DOTALL)
BRACED = re.compile(r"\{(?>(?:\\.|[^}\\])*)\}", re.DOTALL)
_MARK = re.compile(r"\$(?:\|?\w+[()]|!?\[|[]*<>])", re.ASCII)
_RANGE = re.compile(r"\$\[([0-9]{0,9})(,?)([0-9]{0,9})\]\$")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
# In a .grf file a quotation mark is written \" and a literal one \\\".
_QUOTE, _LITERAL_QUOTE = r"\"", r"\\\""
_QUOTED = re.compile(r'\\"((?>(?:\\\\\\"|\\[^"]|[^\\])*))\\"', re.DOTALL)
_INPUT = re.compile(rf'(?>(?:\\\\\\"|{_QUOTED.pattern}|\\.|[^/])*)', re.DOTALL)
_CALL = re.compile(r":((?>(?:\\.|[^+])*))", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Box:
    sequences: list[list[Label]]
    calls: list[str]
    least: int = 1
    most: int | None = 1  # None repeats without limit


def unescape(text: str) -> str:
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text


def read_box(content: str, alphabet: Alphabet, origin: Origin) -> Box:
    """Read `content` as it is spelt in a .grf file."""
    if _MARK.fullmatch(content):
        return Box([[Label(content, origin=origin)]], [])
    if not content:
        raise Malformed(Message("a linked box is empty; write <E> for a box that matches nothing"))
    written = _INPUT.match(content)
    assert written
    least, most, output = _read_range(unescape(content[written.end() + 1 :]))
    sequences, calls = _Input(written[0], alphabet, origin).read()
    if calls and output:
        raise Malformed(
            Message("a call to a subgraph cannot have an output; put it in an <E> box before the call")
        )
    if output:
        sequences = [[replace(first, output=output), *rest] for first, *rest in sequences]
    return Box(sequences, calls, least, most)


def _read_range(output: str) -> tuple[int, int | None, str]:
    found = _RANGE.match(output)
    if not found:
        return 1, 1, output
    least = int(found[1] or 1)
    most = int(found[3]) if found[3] else None if found[2] else least
    if not (found[1] or found[3]) or (most is not None and most < max(least, 1)):
        raise Malformed(
            Message("{found} is not a range; write the smaller number first, as in $[1,3]$", found=found[0])
        )
    if max(least, most or 0) > MAX_REPEATS:
        raise Malformed(Message("a box can repeat at most {most} times", most=MAX_REPEATS))
    return least, most, output[found.end() :]


class _Input:
    def __init__(self, text: str, alphabet: Alphabet, origin: Origin) -> None:
        self._text = text
        self._alphabet = alphabet
        self._origin = origin
        self._at = 0

    def read(self) -> tuple[list[list[Label]], list[str]]:
        sequences, calls = [], []
        while self._at < len(self._text) or not self._at:
            if call := _CALL.match(self._text, self._at):
                if not call[1].strip(": "):
                    raise Malformed(
                        Message("':' must be followed by a subgraph's name; write \\: for a colon")
                    )
                calls.append(unescape(call[1]))
                self._at = call.end()
            else:
                sequences.append(self._sequence())
            self._at += 1
        return sequences, calls

    def _sequence(self) -> list[Label]:
        began, labels = self._at, []
        while self._at < len(self._text) and self._text[self._at] != "+":
            labels += self._labels()
        if self._at == began:
            raise Malformed(Message("an alternative is empty; write <E> for nothing, or \\+ for a plus sign"))
        return labels or [self._label("<E>")]

    def _labels(self) -> list[Label]:
        char = self._text[self._at]
        if char == "\\":
            return self._escaped()
        if char == ":":
            raise Malformed(Message("a call must be a whole alternative; write \\: for a colon"))
        if char in "<{":
            found = (ANGLED if char == "<" else BRACED).match(self._text, self._at)
            if not found:
                raise Malformed(
                    Message(
                        "this {character} is never closed; write \\{character} for the character itself",
                        character=char,
                    )
                )
            text = found[0]
        else:
            word = self._alphabet.word.match(self._text, self._at)
            text = word[0] if word else char
        self._at += len(text)
        return [] if text.isspace() else [self._label(text)]

    def _escaped(self) -> list[Label]:
        if self._text.startswith(_LITERAL_QUOTE, self._at):
            self._at += len(_LITERAL_QUOTE)
            return [self._label('"')]
        if self._text.startswith(_QUOTE, self._at):
            return self._quoted()
        char = self._text[self._at + 1 : self._at + 2]
        if not char:
            raise Malformed(Message("a backslash must be followed by a character"))
        self._at += 2
        return [self._label(char, exact=char == "#")]

    def _quoted(self) -> list[Label]:
        found = _QUOTED.match(self._text, self._at)
        if not found:
            raise Malformed(Message("a quotation is never closed"))
        self._at = found.end()
        inside, at, labels = unescape(found[1].replace(_LITERAL_QUOTE, '"')), 0, []
        while at < len(inside):
            word = self._alphabet.word.match(inside, at)
            text = word[0] if word else inside[at]
            if text != " " or inside[at - 1 : at] != " ":
                labels.append(self._label(text, exact=True))
            at += len(text)
        return labels

    def _label(self, text: str, exact: bool = False) -> Label:
        return Label(text, "", exact, self._origin)
