"""The e-mail channel."""

from __future__ import annotations

from datetime import datetime
from email import policy
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime, parseaddr
from urllib.parse import quote

from wmspider.alerts import wording
from wmspider.alerts.audience import Audience
from wmspider.alerts.channels.smtp import Server, ascii_domain
from wmspider.alerts.message import Outgoing
from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import values
from wmspider.reports.marks import OUR_DOMAIN, OUR_HEADER


def send(audience: Audience, home: Home, recipient: str, message: Outgoing) -> None:
    origin, target = sender(home), _address("", recipient)
    mail = compose(audience, origin, target, message)
    Server.of(home).send(origin.addr_spec, target.addr_spec, mail.as_bytes())


def sender(home: Home) -> Address:
    written = wording.one_line(home.mail_from)
    name, _, rest = written.rpartition("<")
    try:
        address = values.mail_address(rest.removesuffix(">").strip())
        return _address(parseaddr(written)[0] if name.startswith('"') else name.strip(), address)
    except ValueError:
        raise WmspiderError("WMSPIDER_MAIL_FROM must be an address, or Name <address>") from None


def compose(audience: Audience, origin: Address, target: Address, message: Outgoing) -> EmailMessage:
    international = not (origin.addr_spec + target.addr_spec).isascii()
    mail = EmailMessage(policy.SMTP.clone(cte_type="7bit", utf8=international, refold_source="none"))
    texts = wording.mail(audience, message)
    if origin.display_name.isascii():
        mail["From"] = origin
    else:
        mail.set_raw("From", f"{_folded('From', origin.display_name)}\n <{origin.addr_spec}>")
    mail["To"] = target
    mail.set_raw("Subject", _folded("Subject", texts.subject))
    mail["Date"] = format_datetime(datetime.fromtimestamp(message.created_at, audience.zone))
    mail["Message-ID"] = f"<{message.token}@{OUR_DOMAIN}>"
    mail["Auto-Submitted"] = "auto-generated"
    mail["X-Auto-Response-Suppress"] = "All"
    mail[OUR_HEADER] = quote(audience.name)
    mail.set_content(texts.plain, cte="quoted-printable")
    if texts.html is not None:
        mail.add_alternative(texts.html, subtype="html", cte="quoted-printable")
    for name, media_type, body in message.attachments:
        main, _, sub = media_type.partition(";")[0].partition("/")
        mail.add_attachment(body, main, sub, filename=name)
    if mail.is_multipart():
        mail.set_boundary(f"=_{message.token}")
    return mail


def _folded(name: str, text: str) -> str:
    """A header's value, folded. EmailMessage's own folding drops or adds spaces between encoded words."""
    # Unless it is encoded, a reader would decode a page's "=?…?=" into anything.
    plain = text.isascii() and "=?" not in text and all(len(word) < 60 for word in text.split())
    return Header(text, "us-ascii" if plain else "utf-8", maxlinelen=76, header_name=name).encode()


def _address(name: str, address: str) -> Address:
    user, _, domain = address.rpartition("@")
    return Address(name, user, ascii_domain(domain))
