"""PDF through Typst, which brings a font with both scripts: Libertinus Serif, under the Open Font License."""

from __future__ import annotations

import tempfile
import threading
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from wmspider.errors import WmspiderError

_ONE_AT_A_TIME = threading.Lock()  # a long document takes much memory


def typeset(source: bytes, files: Mapping[str, bytes]) -> bytes:
    """The source can read these files and no other. Raises WmspiderError."""
    import typst

    with _ONE_AT_A_TIME, tempfile.TemporaryDirectory() as folder:
        for name, body in {"main.typ": source, **files}.items():
            Path(folder, name).write_bytes(body)
        try:
            return typst.compile(str(Path(folder, "main.typ")), root=folder)
        except typst.TypstError as error:
            raise WmspiderError(f"the PDF cannot be made: {error.message}") from None


@lru_cache(maxsize=1)
def can_show(picture: bytes) -> bool:
    try:
        return bool(typeset(b'#image(read("picture", encoding: none))', {"picture": picture}))
    except WmspiderError:
        return False
