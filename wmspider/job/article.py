"""How a job's articles are named and shared, and selectors that correct how they are understood."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from wmspider.job import types as t
from wmspider.job.errors import Invalid
from wmspider.job.fields import Model, Section, setting

_HELP = "A CSS selector, only if the workbench shows that this is misread."


class ArticleParts(Model):
    section = Section.PAGES

    title: t.Selectors = setting((), "An article's title", _HELP)
    lead: t.Selectors = setting((), "An article's lead", _HELP)
    body: t.Selectors = setting((), "An article's text", _HELP)
    published: t.Selectors = setting((), "An article's date", _HELP)
    authors: t.Selectors = setting((), "An article's authors", _HELP)
    comments: t.Selectors = setting((), "Readers' comments", _HELP)
    furniture: t.Selectors = setting((), "Never part of an article", _HELP)


def _privacy(value: object) -> object:
    if (word := str(value).strip().lower()) not in ("auto", "true", "false"):
        raise Invalid("must be true or false")
    return word


# fmt: off
class Articles(Model):
    section = Section.PAGES

    outlet: t.Text | None = setting(
        None, "Outlet", "The name shown with its articles. By default, the site's host.", example="Glasnik")
    private: Annotated[Literal["auto", "true", "false"], BeforeValidator(_privacy)] = setting(
        "auto", "Private", "Only topics that name a private job see its articles.",
        choices={"auto": "If it is a folder or a mailbox, or has credentials", "true": "Yes", "false": "No"})
    article: ArticleParts = setting({})
