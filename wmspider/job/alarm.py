"""Who hears of a mention, and which mentions count as new."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from wmspider.job import types as t
from wmspider.job.fields import Model, Section, setting


def _mail_language(value: object) -> object:
    code = str(value).strip().lower().replace("_", "-")
    return {"sr-latn": "sr", "sr-cyrl": "sr-Cyrl"}.get(code, code)


# fmt: off
class Alarm(Model):
    section = Section.ALERTS

    email: t.Addresses = setting(
        (), "E-mail", "One address, or several with commas between them.",
        example="desk@example.rs", kind="line", main=True)
    location: t.HomePath | None = setting(
        None, "Also save matching pages to", "A folder inside the home.", example="saved", main=True)
    digest: t.Digest = setting(
        "off", "Digest", "Gathers alerts into one message: run, hourly, or daily 08:00.")
    after_failures: t.Count = setting(
        3, "Warn after this many failed runs", "0 never warns.", limits={"ge": 0, "le": 10_000})
    notify: Annotated[tuple[t.Hidden, ...], t.Several] = setting(
        (), "Chat and other services", "Apprise URLs, one on each line.")
    templates: t.JobPath | None = setting(None, "Folder of mail templates", bundled=True)
    language: Annotated[Literal["en", "sr", "sr-Cyrl"], BeforeValidator(_mail_language)] = setting(
        "en", "Language of mails and reports",
        choices={"en": "English", "sr": "Serbian, in Latin", "sr-Cyrl": "Serbian, in Cyrillic"})


class Reporting(Model):
    section = Section.ALERTS

    alarm: Alarm = setting({})
    once_per: Annotated[Literal["job", "page"], t.Lowercase] = setting(
        "job", "The same paragraph on several pages",
        choices={"job": "One alert", "page": "An alert for each page"}, revision=2)
    ignore: t.Patterns = setting(
        (), "Changing text to overlook",
        "Regular expressions for counters and the like, so that they do not make a mention new.", revision=1)
    baseline: bool = setting(False, "Send no alerts for what the first run finds")
