"""What a job reads, within which limits, and with which credentials."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from wmspider.job import types as t
from wmspider.job.errors import FieldError
from wmspider.job.fields import Model, Section, setting

_PATTERNS = "Regular expressions, one on each line."
_SELECTORS = "CSS selectors, one on each line."
_GLOBS = "For a folder: patterns such as *.pdf."
_PAIRS = "One on each line, as name: value."


# fmt: off
class Source(Model):
    section = Section.PAGES

    url: Annotated[tuple[t.WebUrl, ...], t.Several] = setting(
        (), "Site address", "The page to start from. For several, write one on each line.",
        example="https://www.example.rs", main=True)
    folder: t.JobPath | None = setting(
        None, "Folder", "A folder inside the home. Its text, HTML, PDF, DOCX, ODT and .eml files are read.",
        example="documents", main=True)
    mailbox: t.Mailbox | None = setting(
        None, "Mailbox",
        "An IMAP address, or an mbox or a Maildir inside the home. Nothing in it is ever changed.",
        example="imaps://desk@mail.example.rs/INBOX", main=True)
    password: t.Hidden | None = setting(
        None, "Mailbox password",
        "For IMAP only. Left empty, it is read from an environment variable named after the mailbox.",
        main=True)
    levels: t.Count = setting(
        2, "Depth", "1 is the first page alone; 2 adds the pages that it links to.",
        limits={"ge": 1, "le": 1000}, main=True)
    scope: Annotated[Literal["site", "any"], t.Lowercase] = setting(
        "site", "Follow links", choices={"site": "Within the site", "any": "To any site"})
    revisit: t.Revisit = setting("auto", "Check known pages again", "auto, never, or a time such as 6h.")
    watch: t.Duration = setting(
        "30d", "Keep checking found articles for", "Counted from when nothing links to them any more.")
    allow: t.Patterns = setting((), "Only these addresses", _PATTERNS)
    deny: t.Patterns = setting((), "Never these addresses", _PATTERNS)
    select: t.Selectors = setting((), "Only these parts of a page", _SELECTORS, revision=3)
    remove: t.Selectors = setting((), "Never these parts of a page", _SELECTORS, revision=4)
    include: t.Texts = setting((), "Only these files", _GLOBS)
    exclude: t.Texts = setting((), "Never these files", _GLOBS)
    encoding: t.Encoding | None = setting(
        None, "Encoding", "Only if the letters come out wrong.", example="windows-1250", revision=11)
    render: bool = setting(
        False, "Run the pages' JavaScript", "Slower, and needs the render extra.", revision=5)


    @model_validator(mode="after")
    def _imap_needs_a_password(self) -> Self:
        if isinstance(self.mailbox, str) and not self.password:
            code = 'is required for IMAP, such as password = "{secret}"'
            raise FieldError("password", code, secret="${MAIL_PASSWORD}")
        return self


class Limits(Model):
    section = Section.LIMITS

    delay: t.Seconds = setting(0.5, "Seconds between requests", limits={"ge": 0, "le": 3600})
    max_pages: t.Count = setting(1000, "Most pages in a run", limits={"ge": 1, "le": 10_000_000})
    max_time: t.Period = setting("20m", "Longest run")
    max_size: t.Size = setting("20 MB", "Largest page", limits={"ge": 1000, "le": 10**9}, revision=6)
    timeout: t.Seconds = setting("60s", "Longest wait for a page", limits={"gt": 0, "le": 3600})
    retries: t.Count = setting(3, "Retries for a page", limits={"ge": 0, "le": 100})


class Auth(Model):
    section = Section.ACCESS

    user: t.Hidden = setting(..., "HTTP user name")
    password: t.Hidden = setting(..., "HTTP password")


class Login(Model):
    section = Section.ACCESS

    url: t.WebUrl = setting(..., "Address of the login form")
    fields: dict[str, t.Hidden] = setting(..., "Fields of the login form", _PAIRS)


class Access(Model):
    section = Section.ACCESS

    auth: Auth | None = setting(None, revision=7)
    login: Login | None = setting(None, revision=8)
    headers: dict[t.HeaderName, t.Hidden] = setting({}, "Request headers", _PAIRS, revision=10)
    cookies: dict[t.HeaderName, t.Hidden] = setting({}, "Cookies", _PAIRS, revision=9)
    proxy: t.Hidden | None = setting(None, "Proxy", example="http://proxy.example.rs:3128")
    verify_tls: bool = setting(True, "Verify the site's certificate")
