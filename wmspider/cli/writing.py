"""Files that commands write."""

from __future__ import annotations

from pathlib import Path

from wmspider.errors import WmspiderError


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding, "replace"))
    except OSError as error:
        raise WmspiderError(f"cannot be written: {error.strerror}", path=path) from None
