"""Selectors that correct how one outlet's articles are understood."""

from wmspider.job import types as t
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


class Articles(Model):
    section = Section.PAGES

    article: ArticleParts = setting({})
