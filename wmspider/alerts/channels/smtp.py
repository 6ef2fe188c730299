"""Handing a mail to the SMTP server. Certificates are verified, and a password is always encrypted."""

from __future__ import annotations

import smtplib
import socket
import ssl
from base64 import b64encode
from contextlib import closing, suppress
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from wmspider.alerts.message import ChannelDown, Refused
from wmspider.errors import Message, WmspiderError

TIMEOUT = 30.0
NO_SERVER = "e-mail needs a mail server: set WMSPIDER_SMTP_URL to {plain} or {secure}"
_PLAIN, _SECURE = "smtp://[USER:PASSWORD@]HOST:PORT", "smtps://…"
_FORM = f"{_PLAIN} or {_SECURE}"
_NO_STARTTLS = "starttls=no"
# Replies that ask for a login or for encryption: the fault is in the settings, not in the mail.
_SETTINGS_AT_FAULT = (421, 530, 534, 535, 538)


@dataclass(frozen=True, slots=True)
class Server:
    host: str
    port: int
    implicit_tls: bool
    starttls: bool
    user: str | None = field(repr=False)
    password: str = field(repr=False)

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
                self._secure(session)
                _transfer(session, sender, recipient, message)
                # The mail has been accepted, whatever becomes of QUIT.
                with suppress(OSError):
                    session.quit()
        except OSError as error:
            raise ChannelDown(f"mail server {self.host}:{self.port}: {_cause(error)}") from None

    def _connect(self) -> smtplib.SMTP:
        # Left to itself smtplib looks the machine's name up in the DNS, which can take seconds.
        name = socket.gethostname()
        name = name if "." in name and name.isascii() else "[127.0.0.1]"
        if self.implicit_tls:
            context = ssl.create_default_context()
            return smtplib.SMTP_SSL(self.host, self.port, name, timeout=TIMEOUT, context=context)
        return smtplib.SMTP(self.host, self.port, name, timeout=TIMEOUT)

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


def _login_in_utf8(session: smtplib.SMTP, user: str, password: str) -> None:
    """smtplib's own login takes only ASCII."""
    code, reply = session.docmd("AUTH", "PLAIN " + b64encode(f"\0{user}\0{password}".encode()).decode())
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, reply)


def _transfer(session: smtplib.SMTP, sender: str, recipient: str, message: bytes) -> None:
    international = not (sender + recipient).isascii()
    if international and not session.has_extn("smtputf8"):
        raise Refused("the mail server takes only addresses in ASCII", permanent=True)
    try:
        session.sendmail(sender, [recipient], message, ["SMTPUTF8"] if international else [])
    except smtplib.SMTPRecipientsRefused as error:
        raise _refusal(*error.recipients[recipient]) from None
    except smtplib.SMTPDataError as error:
        raise _refusal(error.smtp_code, error.smtp_error) from None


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
