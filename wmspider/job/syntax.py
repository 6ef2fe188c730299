"""A job file's text, as editors save it and people type it, read as TOML."""

from __future__ import annotations

import re
import tomllib
from pathlib import Path
from typing import Any

from wmspider.codepages import legacy_encoding
from wmspider.job.errors import JobError, Problem

MAX_BYTES = 1_000_000
_PATH_FIELDS = (
    "graph|alphabet|dictionaries|morpho_dictionaries|unitex_folder|repository"
    "|folder|mailbox|alarm|(?:alarm\\.)?(?:location|templates)"
)
_PATH_VALUE = re.compile(rf'(?im)^([ \t]*(?:{_PATH_FIELDS})[ \t]*=[ \t]*)("[^"\n]*"|\[[^\]]*\])')
_ESCAPED_OR_LONE = re.compile(r"""'[^'\n]*'|\\\\|\\u[0-9a-fA-F]{4}|(\\)""")


def read_text(path: Path) -> str:
    """The file as text with LF line ends, with the slips mended that have only one reading."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise JobError(path, [Problem("", error.strerror or str(error))]) from None
    if len(data) > MAX_BYTES:
        raise JobError(path, [Problem("", "a job file may be 1 MB at most")])
    return mend(_decode(data))


def _decode(data: bytes) -> str:
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return data.decode("utf-16", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode(legacy_encoding(data, ()), "replace")


def mend(text: str) -> str:
    text = re.sub(r"\r\n?", "\n", text.lstrip("\ufeff").rstrip("\x1a"))
    # TOML would read the Windows path "graphs\tadic.grf" as holding a tab.
    text = _PATH_VALUE.sub(lambda found: found[1] + _double_backslashes(found[2]), text)
    lines = text.split("\n")
    mended: set[int | None] = set()
    while (fault := _fault("\n".join(lines))) and fault.line not in mended and len(mended) < 200:
        mended.add(fault.line)
        at = min(fault.line or len(lines), len(lines)) - 1
        lines[at] = _mend_line(lines[at])
    return "\n".join(lines)


def _double_backslashes(value: str) -> str:
    return _ESCAPED_OR_LONE.sub(lambda found: "\\\\" if found[1] else found[0], value)


def _mend_line(line: str) -> str:
    """Undo what word processors and other languages' habits do to a line that TOML refuses."""
    line = re.sub(r"[\u00a0\u2009\u202f]", " ", line).replace("\u200b", "")
    line = re.sub(r"(?i)(=\s*)(true|false)\b", lambda found: found[0].lower(), line)
    if not re.search(r'".*"', line):
        line = re.sub(r"[“”„]", '"', line) if re.search(r"[“”„]", line) else re.sub(r"[‘’]", "'", line)
    return line


def _fault(text: str) -> Problem | None:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        return _explain(text, str(error))
    except (RecursionError, ValueError):
        return Problem("", "this is not valid TOML: a value is nested too deeply or is too long")
    return None


def _explain(text: str, message: str) -> Problem:
    cause, _, place = message.rpartition(" (at ")
    found = re.match(r"line (\d+)", place)
    line = int(found[1]) if found else text.rstrip().count("\n") + 1
    key = re.match(r"\s*([\w.-]+)\s*=", text.split("\n")[line - 1])
    if "'\\'" in cause or "hex value" in cause:
        cause = "a backslash needs single quotes around the text, as in '\\d+'"
    elif "overwrite" in cause or "twice" in cause:
        cause = "is given twice"
    elif key and cause.startswith(("Invalid value", "Expected newline")):
        cause = f'the value is not valid TOML; text goes in quotes, as in {key[1]} = "…"'
    else:
        cause = f"this is not valid TOML: {cause[:1].lower()}{cause[1:]}"
    return Problem(key[1].lower() if key else "", cause, line)


def parse(text: str, path: Path) -> dict[str, Any]:
    if fault := _fault(text):
        raise JobError(path, [fault])
    return tomllib.loads(text)


def field_name(key: str) -> str:
    """The field that a key spells: case, hyphens and underscores do not matter."""
    return re.sub(r"[-_ ]", "", key).lower()


def line_of(text: str, field: str) -> int | None:
    """The last line that sets a dotted field, or else the line that sets or opens the table holding it."""
    wanted, table, exact, holder = field_name(field), "", None, None
    for number, line in enumerate(text.split("\n"), 1):
        if header := re.match(r"\s*\[+\s*([\w. -]+)\]", line):
            key = field_name(header[1])
            table = f"{key}."
        elif setting := re.match(r"""\s*([\w."' -]+)=""", line):
            key = table + field_name(re.sub("[\"']", "", setting[1]))
        else:
            continue
        if key == wanted:
            exact = number
        elif wanted.startswith(f"{key}."):
            holder = number
    return exact or holder
