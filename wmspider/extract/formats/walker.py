"""Parser events to blocks and links: the hot loop of a crawl.

A parser target builds no tree, so it keeps text after `</html>` and at any depth. Text goes straight
into a list, without a Python call; only tags cost one.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from wmspider.extract.document import LINE_BREAK, Block

# libxml2 ignores `</template>` while a cell or a `div` is open inside it; this tag is put before it.
TEMPLATE_END = "wmspider-template-end"

_INLINE, _BLOCK, _LINK, _LABEL, _TIME, _BREAK, _HIDDEN, _POINTER, _TEMPLATE = range(9)
_TAGS = {
    _BLOCK: """address article aside blockquote body button caption center dd details dialog dir div dl dt
        fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li listing main
        marquee menu nav ol optgroup option p plaintext pre search section select summary table tbody td text
        textarea tfoot th thead tr ul xmp""",
    _LINK: "a",
    _LABEL: "span small em i b strong sup label font cite",
    _TIME: "time relative-time time-ago",
    _BREAK: "br",
    _HIDDEN: "script style title desc metadata iframe noframes noembed datalist rt rp annotation",
    _POINTER: "base meta frame area embed object svg",
    _TEMPLATE: f"template {TEMPLATE_END}",
}
_ROLES = {tag: role for role, tags in _TAGS.items() for tag in tags.split()}
_REFRESH = re.compile(r"""\s*[\d.]*\s*[;, ]\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))""", re.I | re.S)
_NAME = re.compile(r"[^\W\d]+:?")
_DIGIT = re.compile(r"\d").search
_MAX_LABEL, _MAX_TIME = 32, 80
_MAX_PIECES, _HEADLINE_WORDS = 8, 3

_new_block = tuple.__new__


class Walker:
    """A target for lxml's HTML parser. Once closed, it holds the page's blocks, links and title."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.hrefs: list[str] = []
        self.embedded: list[str] = []
        self.title: str | None = None
        self.base: str | None = None

        # The open block. Each `_at` is an index into its pieces, or -1.
        self._pieces: list[str] = []
        self.data = self._pieces.append
        self._links: list[tuple[str, str]] = []
        self._times: list[str] = []
        self._labels: list[str] = []
        self._seams: list[tuple[int, bool]] = []
        self._href = ""
        self._open_labels: list[int] = []
        self._link_at = self._time_at = self._label_at = self._break_at = self._closed_at = -1
        self._closed_role = _INLINE

        self._hidden_at = self._hidden_depth = 0
        self._templates: list[bool] = []
        self._past_head = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        role = _ROLES.get(tag)
        if role is None:
            return
        if role >= _HIDDEN:
            self._start_special(tag, role, attributes)
        elif self._hidden_depth:
            return
        elif role == _BLOCK:
            if self._pieces:
                self.flush()
        elif role == _BREAK:
            self._line_break()
        else:
            at = len(self._pieces)
            href = attributes["href"].strip() if role == _LINK and "href" in attributes else None
            if at == self._closed_at:
                other_link = self._closed_role == _LINK and href is not None and href != self._href
                self._seams.append((at, other_link or _TIME in (role, self._closed_role)))
            elif at and self._pieces[-1][-1:].isalpha():
                self._seams.append((at, False))
            if href is not None:
                self.hrefs.append(href)
                self._href, self._link_at = href, at
            elif role == _LABEL:
                self._open_labels.append(at)
            elif role == _TIME:
                self._time_at = at

    def end(self, tag: str) -> None:
        role = _ROLES.get(tag)
        if role is None:
            return
        if role >= _HIDDEN:
            if role != _POINTER:
                self._end_special(tag, role)
        elif self._hidden_depth:
            return
        elif role == _BLOCK:
            if self._pieces:
                self.flush()
        elif role != _BREAK:
            pieces = self._pieces
            if role == _LINK:
                if self._link_at >= 0 and (text := "".join(pieces[self._link_at :]).strip()):
                    self._links.append((self._href, text))
                self._link_at = -1
            elif role == _TIME:
                self._end_time()
            elif self._open_labels and 0 < len(pieces) - (at := self._open_labels.pop()) <= _MAX_PIECES:
                self._end_label(tag, "".join(pieces[at:]).strip(), at)
            if 0 < (at := self._closed_at) < len(pieces) and pieces[at][:1].isupper():
                self._seams.append((at, False))
            self._closed_at, self._closed_role = len(pieces) or -1, role

    def close(self) -> None:
        if self._hidden_depth:
            self._hidden_depth = 0
            del self._pieces[self._hidden_at :]
        self.flush()

    def flush(self) -> None:
        """End the open block. A link that is still open goes on in the next one."""
        if self._hidden_depth:
            return
        pieces = self._pieces
        if 0 < (at := self._closed_at) < len(pieces) and pieces[at][:1].isupper():
            self._seams.append((at, False))
        if self._seams:
            self._open_seams()
        if text := "".join(pieces).strip():
            links, times, labels = self._links, self._times, self._labels
            if self._link_at >= 0 and (linked := "".join(pieces[self._link_at :]).strip()):
                links.append((self._href, linked))
            if links or times or labels:
                parts = (text, tuple(links), tuple(times), tuple(labels), None, ())
                links.clear()
                times.clear()
                labels.clear()
            else:
                parts = (text, (), (), (), None, ())
            self.blocks.append(_new_block(Block, parts))
        pieces.clear()
        if self._open_labels:
            self._open_labels.clear()
        if self._link_at > 0:
            self._link_at = 0
        self._time_at = self._label_at = self._break_at = self._closed_at = -1

    def _end_time(self) -> None:
        if self._time_at >= 0 and 0 < len(text := self._text_from(self._time_at)) <= _MAX_TIME:
            self._times.append(text)
        self._time_at = -1

    def _end_label(self, tag: str, text: str, at: int) -> None:
        """Labels never overlap. Of nested ones the inner stays, unless the outer adds just its name."""
        if tag == "cite" and text.endswith(":"):
            self.flush()  # The author of a post that a forum quotes.
        elif len(text) > _MAX_LABEL or not _DIGIT(text):
            return
        elif at > self._label_at:
            self._labels.append(text)
            self._label_at = at
        elif " " in text and _NAME.fullmatch(text.replace(self._labels[-1], "", 1).strip()):
            self._labels[-1] = text

    def _text_from(self, at: int) -> str:
        return "".join(self._pieces[at:]).strip()

    def _line_break(self) -> None:
        """One `<br>` is a space, since a name may be broken across lines. Two end a paragraph."""
        if (self._break_at >= 0 and not self._text_from(self._break_at)) or self._is_headline():
            self.flush()
        else:
            self._break_at = len(self._pieces)
            self._pieces.append(LINE_BREAK)

    def _is_headline(self) -> bool:
        """Whether the block so far is one link, of several words that are not just a name."""
        if len(self._links) != 1 or len(self._pieces) > _MAX_LABEL:
            return False
        text = self._links[0][1]
        return len(text.split()) >= _HEADLINE_WORDS and not text.istitle() and text == self._text_from(0)

    def _open_seams(self) -> None:
        """Put a space where an inline element touches its neighbour, and they plainly share no word."""
        pieces = self._pieces
        for at, apart in self._seams:
            if at < len(pieces) and _are_two_words(pieces[at - 1], pieces[at], apart):
                pieces[at - 1] += " "
        self._seams.clear()

    def _start_special(self, tag: str, role: int, attributes: Mapping[str, str]) -> None:
        if tag == TEMPLATE_END:
            if self._templates and self._templates[-1]:
                self._templates[-1] = False
                self._show()
            return
        if not self._hidden_depth and (role == _POINTER or tag == "iframe"):
            self._note_pointer(tag, attributes)
        hides = role == _HIDDEN or (role == _TEMPLATE and "shadowrootmode" not in attributes)
        if role == _TEMPLATE:
            self._templates.append(hides)
        if hides:
            if not self._hidden_depth:
                self._hidden_at = len(self._pieces)
            self._hidden_depth += 1

    def _end_special(self, tag: str, role: int) -> None:
        if tag == "title" and self.title is None and self._hidden_depth == 1 and not self._past_head:
            self.title = self._text_from(self._hidden_at)
        if role == _HIDDEN or (tag == "template" and self._templates and self._templates.pop()):
            self._show()

    def _show(self) -> None:
        self._hidden_depth -= 1
        if not self._hidden_depth:
            del self._pieces[self._hidden_at :]

    def _note_pointer(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "meta":
            if "http-equiv" in attributes and attributes["http-equiv"].strip().lower() == "refresh":
                target = _REFRESH.match(attributes.get("content", ""))
                self.embedded.append("".join(target.groups("")).strip() if target else "")
        elif tag == "svg":
            # A title from here on is a drawing's.
            self._past_head = True
        elif tag == "base":
            if self.base is None:
                self.base = attributes.get("href")
        elif tag == "area":
            self.hrefs.append(attributes.get("href", "").strip())
        elif tag in ("frame", "iframe") or "pdf" in attributes.get("type", ""):
            self.embedded.append((attributes.get("src") or attributes.get("data", "")).strip())


def _are_two_words(before: str, after: str, apart: bool) -> bool:
    """Style sheets part "Politika" from "Tadić" and "Tadić" from "pre 5 minuta"; the markup does not."""
    if not (before[-1:].isalnum() and after[:1].isalnum()):
        return False
    if apart or (len(before) > 3 and before[-3:].islower() and after[0].isupper()):
        return True
    if before[-3:].isupper() and len(before) > 3 and after[0].isupper() and after[1:3].islower():
        return True
    return len(after) <= _MAX_LABEL and after.startswith(("pre ", "пре ")) and bool(_DIGIT(after))
