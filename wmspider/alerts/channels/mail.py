"""The e-mail channel."""

from __future__ import annotations

from datetime import datetime
from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime, parseaddr
from urllib.parse import quote

from wmspider.alerts import wording
from wmspider.alerts.channels.smtp import Server
from wmspider.alerts.message import Message
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job, values
from wmspider.reports.marks import OUR_DOMAIN, OUR_HEADER


def send(job: Job, home: Home, recipient: str, message: Message) -> None:
    origin, target = sender(home), _address("", recipient)
    mail = compose(job, origin, target, message)
    Server.parse(home.smtp_url).send(origin.addr_spec, target.addr_spec, mail.as_bytes())


def sender(home: Home) -> Address:
    written = wording.one_line(home.mail_from)
    name, _, rest = written.rpartition("<")
    try:
        address = values.mail_address(rest.removesuffix(">").strip())
        return _address(parseaddr(written)[0] if name.startswith('"') else name.strip(), address)
    except ValueError:
        raise WmspiderError("WMSPIDER_MAIL_FROM must be an address, or Name <address>") from None


def compose(job: Job, origin: Address, target: Address, message: Message) -> EmailMessage:
    international = not (origin.addr_spec + target.addr_spec).isascii()
    mail = EmailMessage(policy.SMTP.clone(cte_type="7bit", utf8=international))
    texts = wording.mail(job, message)
    mail["From"] = origin
    mail["To"] = target
    # The header's parser would decode a page's "=?…?=" into anything, line breaks included.
    mail["Subject"] = texts.subject.replace("=?", "= ?")
    mail["Date"] = format_datetime(datetime.fromtimestamp(message.created_at, job.zone))
    mail["Message-ID"] = f"<{message.token}@{OUR_DOMAIN}>"
    mail["Auto-Submitted"] = "auto-generated"
    mail["X-Auto-Response-Suppress"] = "All"
    mail[OUR_HEADER] = quote(job.name)
    mail.set_content(texts.plain, cte="quoted-printable")
    if texts.html is not None:
        mail.add_alternative(texts.html, subtype="html", cte="quoted-printable")
        mail.set_boundary(f"=_{message.token}")
    return mail


def _address(name: str, address: str) -> Address:
    user, _, domain = address.rpartition("@")
    try:
        return Address(name, user, domain.encode("idna").decode())
    except UnicodeError:
        return Address(name, user, domain)
