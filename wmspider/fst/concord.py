"""The result files of Unitex's Locate, which count in tokens."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence

from wmspider.fst.alphabet import Alphabet
from wmspider.fst.engine.text import Text
from wmspider.fst.matcher import Match

_HEADINGS = {"ignore": "#I", "merge": "#M", "replace": "#R"}


class _Tokens:
    """The tokens of a text, numbered from 0 with the spaces counted."""

    def __init__(self, source: str, alphabet: Alphabet) -> None:
        text = Text(source, alphabet)
        spans = [token.span() for token in alphabet.token.finditer(text.chars)]
        self.lengths = [end - start for start, end in spans]
        self._starts = [text.source_start(start) for start, _ in spans]

    def span(self, match: Match) -> tuple[int, int]:
        """The first and the last token of a match."""
        return bisect_right(self._starts, match.start) - 1, bisect_right(self._starts, match.end - 1) - 1


def concord_ind(text: str, matches: Sequence[Match], alphabet: Alphabet, outputs: str) -> str:
    tokens, lines = _Tokens(text, alphabet), [_HEADINGS[outputs]]
    for match in matches:
        first, last = tokens.span(match)
        output = "" if match.output is None else f" {match.output}"
        lines.append(f"{first}.0.0 {last}.{tokens.lengths[last] - 1}.0{output}")
    return "\n".join(lines) + "\n"


def concord_n(text: str, matches: Sequence[Match], alphabet: Alphabet) -> str:
    tokens = _Tokens(text, alphabet)
    spans = sorted({tokens.span(match) for match in matches})
    covered = reach = 0
    for first, last in spans:
        covered += max(last + 1 - max(first, reach), 0)
        reach = max(reach, last + 1)
    lines = [f"{len(spans)} match{'es' * (len(spans) > 1)}"]
    if len(matches) != len(spans):
        lines.append(f"({len(matches)} output{'s' * (len(matches) > 1)})")
    lines.append(f"{covered} recognized units")
    if tokens.lengths:
        lines.append(f"({100 * covered / len(tokens.lengths):.3f}% of the text is covered)")
    return "\n".join(lines) + "\n"
