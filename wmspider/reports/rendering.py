"""The Jinja2 settings of every report and alert."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from wmspider.reports.language import translations

OPTIONS: dict[str, Any] = {
    "autoescape": select_autoescape(["html"]),
    "undefined": StrictUndefined,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
    "finalize": lambda value: "" if value is None else value,
}


@cache
def built_in(package: str, language: str = "en") -> Environment:
    """The templates in a package's `templates` folder. Their words are marked for gettext."""
    environment = Environment(
        loader=PackageLoader(package), extensions=["jinja2.ext.i18n"], auto_reload=False, **OPTIONS
    )
    environment.install_gettext_translations(translations(language), newstyle=True)  # type: ignore[attr-defined]
    return environment
