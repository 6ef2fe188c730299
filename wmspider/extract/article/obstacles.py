"""Pages that stand in another's place, and articles of which only the beginning is shown."""

from __future__ import annotations

from collections.abc import Sequence

from wmspider.extract.article import marks, phrases
from wmspider.extract.article.body import Body
from wmspider.extract.article.layout import Layout
from wmspider.extract.article.model import Obstacle

# A notice is no longer than this, in characters; one that asks for consent goes into more detail.
_NOTICES = (
    (Obstacle.SCRIPT_CHECK, phrases.SCRIPT_CHECK, 600),
    (Obstacle.MAINTENANCE, phrases.MAINTENANCE, 400),
    (Obstacle.CONSENT, phrases.CONSENT, 400),
)
_MAX_CONSENT = 3000
_MAX_SHELL = 40
_MAX_TEASER, _MAX_PAID_TEASER = 1500, 900


def find_obstacle(title: str, text: Sequence[str], *, is_signed: bool, is_scripted: bool) -> Obstacle | None:
    """What a page is if its `text` is only a notice. News of an outage is told by its byline or date."""
    size = sum(map(len, text))
    if size > _MAX_CONSENT or (is_signed and size):
        return None
    said = " ".join([title, *text])
    for obstacle, phrase, longest in _NOTICES:
        if size <= longest and phrase.search(said):
            return obstacle
    if size and 2 * sum(len(block) for block in text if phrases.CONSENT.search(block)) > size:
        return Obstacle.CONSENT
    return Obstacle.SHELL if is_scripted and size < _MAX_SHELL else None


def is_partial(layout: Layout, body: Body | None, text: Sequence[int], *, is_paid: bool) -> bool:
    """Whether the blocks `text` are only the beginning. A paid article may well be sent whole."""
    size = sum(layout.sizes[at] for at in text)
    if size > _MAX_TEASER:
        return False
    if is_paid and size < _MAX_PAID_TEASER:
        return True
    if not body or not text:
        return False
    for at in range(text[-1], min(text[-1] + 5, len(layout.blocks))):
        inside = set(layout.lineage(layout.owners[at])) - body.trusted
        found = 0
        for element in inside:
            found |= layout.marks(element)
        if at != text[-1] and found & marks.PAYWALL:
            return True
        is_footer = any(layout.tags[element] in ("footer", "nav") for element in inside)
        if not is_footer and layout.sizes[at] < 300 and phrases.PAYWALL.search(layout.blocks[at].text):
            return True
    return is_paid and layout.blocks[text[-1]].text.endswith(("…", "...", "…]"))
