"""Teaching a job or a topic a word."""

from __future__ import annotations

import os
from pathlib import Path

from flask import abort

from wmspider.errors import WmspiderError
from wmspider.fst import DictionaryError
from wmspider.fst.dela.lines import parse_line
from wmspider.fst.errors import Malformed
from wmspider.fst.files import Files
from wmspider.job import editing, syntax
from wmspider.job.fields import listed
from wmspider.web.context import centre
from wmspider.web.editor import rules
from wmspider.web.i18n import _
from wmspider.web.why import queries


def add_entry(key: str, typed: str) -> str:
    """Add a DELA line to the dictionary of the query that `key` names, which is made if need be."""
    home, line = centre().home, " ".join(typed.replace("\0", " ").split())
    try:
        parse_line(line)
    except Malformed as cause:
        raise WmspiderError(str(cause)) from None
    if not queries.may_change(key):
        abort(403)
    query = queries.load(home, key)
    # A name that ends in + or - would give the dictionary a priority.
    path = home.jobs / "dictionaries" / f"{key.partition(':')[0]}-{query.name}-words.dic"
    if fault := rules.path_fault("dictionaries", path, home, None):
        raise WmspiderError(fault)
    digest = editing.digest(path)
    lines = Files().read_lines(path, DictionaryError) if digest != editing.ABSENT else []
    editing.write_text(path, "".join(f"{each}\n" for each in dict.fromkeys([*lines, line])), digest)
    if path.resolve() not in [each.resolve() for each in query.dictionaries]:
        written = listed(syntax.parse(syntax.read_text(query.path), query.path).get("dictionaries"))
        named = Path(os.path.relpath(path, query.path.parent)).as_posix()
        changes: dict[str, object] = {"dictionaries": [*written, named]}
        if not (query.dictionaries or query.morpho_dictionaries or query.unitex_folder):
            changes["guess"] = True  # or the first dictionary would turn the built-in grammar off
        editing.update_fields(query.path, changes)
    return _("Added to {path}, for {name}.", path=queries.readable(str(path)), name=queries.label(key))
