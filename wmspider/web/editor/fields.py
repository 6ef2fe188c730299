"""Every field of a job, as the form shows it. Labels and help are keys into the translations."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Kind = Literal["line", "code", "lines", "number", "switch", "choice", "secret", "secrets", "pairs"]


@dataclass(frozen=True, slots=True)
class Field:
    """An empty input shows its `default` or its `example`. A choice of "" stands for the default."""

    name: str
    kind: Kind
    label: str
    help: str = ""
    default: str = ""
    example: str = ""
    choices: tuple[tuple[str, str], ...] = ()

    @property
    def is_secret(self) -> bool:
        return self.kind in ("secret", "secrets", "pairs")


SOURCES = ("url", "folder", "mailbox")
QUERIES = ("phrases", "query", "graph")
ON_BY_DEFAULT = ("unaccented", "verify_tls")
UPLOADS = {
    "graph": (".grf", ".fst2"),
    "dictionaries": (".dic", ".bin", ".bin2", ".fst2"),
    "morpho_dictionaries": (".dic", ".bin", ".bin2", ".fst2"),
    "alphabet": (".txt",),
}
PATHS = (*UPLOADS, "unitex_folder", "repository", "folder", "mailbox", "alarm.location", "alarm.templates")

# fmt: off
_BASIC = (
    Field("url", "lines", "Site address", "The page to start from. For several, write one on each line.",
          example="https://www.example.rs"),
    Field("folder", "line", "Folder",
          "A folder inside the home. Its text, HTML, PDF, DOCX, ODT and .eml files are read.",
          example="documents"),
    Field("mailbox", "line", "Mailbox",
          "An IMAP address, or an mbox or a Maildir inside the home. Nothing in it is ever changed.",
          example="imaps://desk@mail.example.rs/INBOX"),
    Field("password", "secret", "Mailbox password",
          "For IMAP only. Left empty, it is read from an environment variable named after the mailbox."),
    Field("phrases", "lines", "Phrases",
          "One on each line. Each is found in any inflected form: Boris Tadić also finds Borisu Tadiću.",
          example="Boris Tadić"),
    Field("query", "code", "Expression",
          "A Unitex expression: <word> is any form of a word, + means or, and * repeats.",
          example="<predsednik> (Srbije + <<^Tadić>>)"),
    Field("graph", "line", "Graph", "Upload a .grf or .fst2 file from Unitex, or name one in the home."),
    Field("language", "choice", "Language", "Decides which word forms count as the same word."),
    Field("alarm.email", "line", "E-mail", "One address, or several with commas between them.",
          example="desk@example.rs"),
    Field("alarm.location", "line", "Also save matching pages to", "A folder inside the home.",
          example="saved"),
    Field("interval", "line", "Interval", "Between the starts of two runs, such as 10m, 2h or 1d.", "30m"),
    Field("levels", "number", "Depth", "1 is the first page alone; 2 adds the pages that it links to.", "2"),
)

SECTIONS: dict[str, tuple[Field, ...]] = {
    "Matching": (
        Field("unless", "code", "Except",
              "An expression. A match that overlaps one of its matches is dropped."),
        Field("unaccented", "switch", "Also match text typed without diacritics", "Tadić finds Tadic."),
        Field("policy", "choice", "When matches overlap",
              choices=(("", "Keep the longest"), ("shortest", "Keep the shortest"), ("all", "Keep all"))),
        Field("outputs", "choice", "The graph's outputs",
              choices=(("", "Ignore"), ("merge", "Merge with the match"), ("replace", "Replace the match"))),
        Field("dictionaries", "lines", "Dictionaries",
              "DELA files, one on each line. Upload a .bin together with its .inf."),
        Field("morpho_dictionaries", "lines", "Dictionaries for morphological mode"),
        Field("alphabet", "line", "Alphabet", "A Unitex Alphabet.txt."),
        Field("unitex_folder", "line", "Unitex language folder", "Supplies the alphabet and dictionaries."),
        Field("repository", "line", "Graph repository", "The folder of subgraphs called with two colons."),
    ),
    "Alerts and repeats": (
        Field("alarm.digest", "line", "Digest",
              "Gathers alerts into one message: run, hourly, or daily 08:00.", "off"),
        Field("alarm.after_failures", "number", "Warn after this many failed runs", "0 never warns.", "3"),
        Field("alarm.notify", "secrets", "Chat and other services", "Apprise URLs, one on each line."),
        Field("alarm.templates", "line", "Folder of mail templates"),
        Field("once_per", "choice", "The same paragraph on several pages",
              choices=(("", "One alert"), ("page", "An alert for each page"))),
        Field("ignore", "lines", "Changing text to overlook",
              "Regular expressions for counters and the like, so that they do not make a mention new."),
        Field("baseline", "switch", "Send no alerts for what the first run finds"),
    ),
    "Schedule and history": (
        Field("active_hours", "line", "Active hours", "Runs start only within these hours.",
              example="06:00-22:00"),
        Field("timezone", "line", "Time zone", "By default the server's.", example="Europe/Belgrade"),
        Field("retention", "line", "Keep mentions for", "Counted from when each was last seen, such as 90d.",
              "forever"),
        Field("keep_runs", "number", "Runs to keep", default="100"),
        Field("paused", "switch", "Paused"),
    ),
    "Which pages and files": (
        Field("scope", "choice", "Follow links", choices=(("", "Within the site"), ("any", "To any site"))),
        Field("revisit", "line", "Check known pages again", "auto, never, or a time such as 6h.", "auto"),
        Field("allow", "lines", "Only these addresses", "Regular expressions, one on each line."),
        Field("deny", "lines", "Never these addresses", "Regular expressions, one on each line."),
        Field("select", "lines", "Only these parts of a page", "CSS selectors, one on each line."),
        Field("remove", "lines", "Never these parts of a page", "CSS selectors, one on each line."),
        Field("include", "lines", "Only these files", "For a folder: patterns such as *.pdf."),
        Field("exclude", "lines", "Never these files", "For a folder: patterns such as *.pdf."),
        Field("render", "switch", "Run the pages' JavaScript", "Slower, and needs the render extra."),
    ),
    "Limits": (
        Field("delay", "number", "Seconds between requests", default="0.5"),
        Field("max_pages", "number", "Most pages in a run", default="1000"),
        Field("max_time", "line", "Longest run", default="20m"),
        Field("max_size", "line", "Largest page", default="20 MB"),
        Field("timeout", "line", "Longest wait for a page", default="60s"),
        Field("retries", "number", "Retries for a page", default="3"),
    ),
    "Signing in to the site": (
        Field("auth.user", "secret", "HTTP user name"),
        Field("auth.password", "secret", "HTTP password"),
        Field("login.url", "line", "Address of the login form"),
        Field("login.fields", "pairs", "Fields of the login form", "One on each line, as name: value."),
        Field("headers", "pairs", "Request headers", "One on each line, as name: value."),
        Field("cookies", "pairs", "Cookies", "One on each line, as name: value."),
        Field("proxy", "secret", "Proxy", example="http://proxy.example.rs:3128"),
        Field("verify_tls", "switch", "Verify the site's certificate"),
    ),
}
# fmt: on

FIELDS = {field.name: field for group in (_BASIC, *SECTIONS.values()) for field in group}
