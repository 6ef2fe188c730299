"""Handing a mail to the SMTP server. Certificates are verified, and a password is always encrypted."""

from __future__ import annotations

import re
import smtplib
import socket
import ssl
from base64 import b64encode
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from wmspider.alerts.message import ChannelDown, Refused
from wmspider.errors import Message, WmspiderError
from wmspider.home import Home

NO_SERVER = "e-mail needs a mail server: set WMSPIDER_SMTP_URL to {plain} or {secure}"
_PLAIN, _SECURE = "smtp://[USER:PASSWORD@]HOST:PORT", "smtps://…"
_FORM = f"{_PLAIN} or {_SECURE}"
_NO_STARTTLS = "starttls=no"
# Replies that ask for a login or for encryption: the fault is in the settings, not in the mail.
_SETTINGS_AT_FAULT = (421, 530, 534, 535, 538)
_TOO_LARGE = (b"5.2.3", b"5.3.4")
_HOST_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9.-]{0,252}|\[[A-Za-z0-9.:]{2,50}\]")


@dataclass(frozen=True, slots=True)
class Waits:
    """The seconds that a server may take over each answer."""

    greeting: float = 30.0
    command: float = 120.0
    # RFC 5321, 4.5.3.2.6. The server has the mail by then, so giving up early makes a copy on every try.
    final_dot: float = 600.0
    quit: float = 5.0


@dataclass(frozen=True, slots=True)
class Server:
    host: str
    port: int
    implicit_tls: bool
    starttls: bool
    user: str | None = field(repr=False)
    password: str = field(repr=False)
    client_name: str = "localhost"
    waits: Waits = field(default_factory=Waits)

    @classmethod
    def of(cls, home: Home) -> Server:
        return replace(cls.parse(home.smtp_url), client_name=client_name(home, socket.gethostname()))

    @classmethod
    def parse(cls, url: str | None) -> Server:
        if not url:
            raise WmspiderError(Message(NO_SERVER, plain=_PLAIN, secure=_SECURE))
        try:
            parts = urlsplit(url.strip())
            port = parts.port
            rest = parts.path.strip("/") or parts.query.removeprefix(_NO_STARTTLS) or parts.fragment
            if parts.scheme not in ("smtp", "smtps") or not parts.hostname or port == 0 or rest:
                raise ValueError
        except ValueError:
            raise WmspiderError(
                f"WMSPIDER_SMTP_URL must be {_FORM}; in a password, write / ? # % as %2F %3F %23 %25"
            ) from None
        secure, user = parts.scheme == "smtps", unquote(parts.username) if parts.username else None
        if parts.query and (user or secure):
            raise WmspiderError(f"WMSPIDER_SMTP_URL: {_NO_STARTTLS} goes only with smtp:// and no password")
        usual = 465 if secure else 587 if user else 25
        return cls(
            parts.hostname,
            port or usual,
            secure,
            not (secure or parts.query),
            user,
            unquote(parts.password or ""),
        )

    def send(self, sender: str, recipient: str, message: bytes) -> None:
        """Raises ChannelDown or Refused."""
        try:
            with closing(self._connect()) as session:
                _allow(session, self.waits.command)
                self._secure(session)
                _transfer(session, sender, recipient, message, self.waits.final_dot)
                # The mail has been accepted, whatever becomes of QUIT.
                with suppress(OSError):
                    _allow(session, self.waits.quit)
                    session.quit()
        except OSError as error:
            raise ChannelDown(f"mail server {self.host}:{self.port}: {_cause(error)}") from None

    def _connect(self) -> smtplib.SMTP:
        server = (self.host, self.port, self.client_name)
        if self.implicit_tls:
            return smtplib.SMTP_SSL(
                *server, timeout=self.waits.greeting, context=ssl.create_default_context()
            )
        return smtplib.SMTP(*server, timeout=self.waits.greeting)

    def _secure(self, session: smtplib.SMTP) -> None:
        session.ehlo_or_helo_if_needed()
        if self.starttls:
            if session.has_extn("starttls"):
                session.starttls(context=ssl.create_default_context())
                session.ehlo_or_helo_if_needed()
            elif self.user:
                raise smtplib.SMTPException("it offers no encryption, so the password was not sent")
        if self.user and (self.user + self.password).isascii():
            session.login(self.user, self.password)
        elif self.user:
            _login_in_utf8(session, self.user, self.password)


def client_name(home: Home, host: str) -> str:
    """The name to greet a server with. Many refuse one that is no domain, and the DNS can take seconds."""
    if home.smtp_helo:
        if not _HOST_NAME.fullmatch(name := ascii_domain(home.smtp_helo.strip())):
            raise WmspiderError("WMSPIDER_SMTP_HELO must be a host name, such as monitor.example.org")
        return name
    sender_domain = ascii_domain(home.mail_from.rpartition("@")[2].strip("> \t"))
    names = [name for name in (host, sender_domain) if _HOST_NAME.fullmatch(name)]
    domains = [name for name in names if "." in name and not name.endswith((".local", ".localdomain"))]
    return next(iter(domains + names), "localhost")


def ascii_domain(domain: str) -> str:
    """By IDNA 2008: Python's own codec makes "straße" into "strasse", which is somebody else's domain."""
    if domain.isascii():
        return domain
    import idna

    try:
        return idna.encode(domain, uts46=True).decode()
    except UnicodeError:
        return domain


def _login_in_utf8(session: smtplib.SMTP, user: str, password: str) -> None:
    """smtplib's own login takes only ASCII."""
    code, reply = session.docmd("AUTH", "PLAIN " + b64encode(f"\0{user}\0{password}".encode()).decode())
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, reply)


def _transfer(session: smtplib.SMTP, sender: str, recipient: str, message: bytes, seconds: float) -> None:
    """`seconds` are allowed for the mail itself."""
    international = not (sender + recipient).isascii()
    if international and not session.has_extn("smtputf8"):
        raise Refused("the mail server takes only addresses in ASCII", permanent=True)
    extensions = {
        "smtputf8": "SMTPUTF8" * international,
        "8bitmime": "BODY=8BITMIME",
        "size": f"SIZE={len(message)}",
    }
    options = [option for name, option in extensions.items() if option and session.has_extn(name)]
    code, reply = session.mail(sender, options)
    # Any other refusal of the sender is of every mail, and ends when the settings are put right.
    if code == 552 or (code >= 500 and reply.startswith(_TOO_LARGE)):
        raise _refusal(code, reply)
    if code != 250:
        raise smtplib.SMTPSenderRefused(code, reply, sender)
    code, reply = session.rcpt(recipient)
    if code in (250, 251):
        _allow(session, seconds)
        try:
            code, reply = session.data(message)
        except smtplib.SMTPDataError as error:
            raise _refusal(error.smtp_code, error.smtp_error) from None
    if code not in (250, 251):
        raise _refusal(code, reply)


def _allow(session: smtplib.SMTP, seconds: float) -> None:
    """Set how long the server may take over each answer."""
    if session.sock:
        session.sock.settimeout(seconds)


def _refusal(code: int, reply: bytes | str) -> WmspiderError:
    cause = f"the mail server answered {_reply(code, reply)}"
    return ChannelDown(cause) if code in _SETTINGS_AT_FAULT else Refused(cause, permanent=500 <= code < 600)


def _reply(code: int, reply: bytes | str) -> str:
    return f"{code} {reply.decode(errors='replace') if isinstance(reply, bytes) else reply}"


def _cause(error: OSError) -> str:
    if isinstance(error, smtplib.SMTPResponseException):
        return _reply(error.smtp_code, error.smtp_error)
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message})"
    return error.strerror or str(error)
