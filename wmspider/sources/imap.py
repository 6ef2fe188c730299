"""An IMAP folder, over verified TLS. It is opened read-only and messages are only peeked at."""

from __future__ import annotations

import hashlib
import imaplib
import re
import ssl
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from wmspider.errors import WmspiderError
from wmspider.sources.files import TooLarge

# imaplib refuses an answer of over a million characters.
_LISTED_AT_ONCE = 50_000
_SIZED_AT_ONCE = 500


class Account(NamedTuple):
    user: str
    host: str
    port: int
    folder: str

    @classmethod
    def parse(cls, url: str) -> Account:
        parts = urlsplit(url, allow_fragments=False)
        user = unquote(parts.username or "")
        if not user.isprintable():
            raise WmspiderError("the user's name holds a control character")
        folder = unquote(parts.path + (f"?{parts.query}" if parts.query else "")).strip("/")
        return cls(user, parts.hostname or "", parts.port or 993, folder or "INBOX")


class _Declined(OSError):
    """The server said no, and the connection is still good."""


class Imap:
    def __init__(self, account: Account, password: str, timeout: float, limit: int) -> None:
        self._account, self._limit = account, limit
        self._sizes: dict[int, int] = {}
        with self._translated():
            context = ssl.create_default_context()
            self._session = imaplib.IMAP4_SSL(
                account.host, account.port, ssl_context=context, timeout=timeout
            )
        try:
            with self._translated():
                self._log_in(password)
                self._count = self._examine()
        except BaseException:
            self.close()
            raise
        validity = self._session.response("UIDVALIDITY")[1][0]
        self._generation = hashlib.sha256(repr((tuple(account), validity)).encode()).hexdigest()[:12]

    def keys(self) -> Sequence[str]:
        uids: list[int] = []
        with self._translated():
            for first in range(1, self._count + 1, _LISTED_AT_ONCE):
                last = first + _LISTED_AT_ONCE - 1
                answer = self._ask("SEARCH", f"{first}:{last if last < self._count else '*'}")
                uids += (int(uid) for line in answer if line for uid in line.split())
        return [f"{self._generation}/{uid}" for uid in sorted(uids)]

    def read(self, key: str) -> bytes | None:
        uid = int(key.partition("/")[2])
        with self._translated(but=_Declined):
            if (size := self._size(uid)) > self._limit:
                raise TooLarge(size, self._limit)
            answer = self._ask("FETCH", str(uid), "(BODY.PEEK[])")
        return next((part[1] for part in answer if isinstance(part, tuple)), None)

    def url(self, key: str) -> str:
        user, host, port, folder = self._account
        return f"imaps://{quote(user)}@{host}:{port}/{quote(folder)}/;UID={key.partition('/')[2]}"

    def close(self) -> None:
        with suppress(OSError, imaplib.IMAP4.error):
            # A server that has stopped answering is not waited for a second time.
            self._session.sock.settimeout(2)
            self._session.logout()
        with suppress(OSError):
            self._session.shutdown()

    def _log_in(self, password: str) -> None:
        user = self._account.user
        try:
            if "AUTH=PLAIN" in self._session.capabilities:
                self._session.authenticate("PLAIN", lambda _: f"\0{user}\0{password}".encode())
            else:
                self._session.login(_quoted(user), password)
        except imaplib.IMAP4.abort:
            raise
        except (imaplib.IMAP4.error, UnicodeError) as error:
            raise OSError(f"the login of {user} was refused ({_words(error.args[0])})") from None

    def _examine(self) -> int:
        status, answer = self._session.select(_quoted(encode_name(self._account.folder)), readonly=True)
        if status == "OK":
            return int(answer[-1] or 0)
        lines = (line for line in self._session.list()[1] if isinstance(line, bytes))
        listed = (re.search(r'"([^"]*)"$|(\S+)$', _words(line)) for line in lines)
        names = sorted(decode_name(found[1] or found[2] or "") for found in listed if found)
        raise OSError(f"cannot open the folder {self._account.folder!r}; there are: {', '.join(names[:30])}")

    def _size(self, uid: int) -> int:
        """Messages are read from the newest down, so one question also serves the next few hundred."""
        if uid not in self._sizes:
            span = f"{max(1, uid - _SIZED_AT_ONCE)}:{uid}"
            self._sizes = {}
            with suppress(_Declined):
                for line in map(_words, self._ask("FETCH", span, "(RFC822.SIZE)")):
                    if (which := re.search(r"UID (\d+)", line)) and (size := re.search(r"SIZE (\d+)", line)):
                        self._sizes[int(which[1])] = int(size[1])
        return self._sizes.get(uid, 0)

    def _ask(self, command: str, *arguments: str) -> list[Any]:
        # What a declined command left behind must not be taken for this one's answer.
        self._session.response(command)
        status, answer = self._session.uid(command, *arguments)
        if status != "OK":
            raise _Declined(f"the server answered: {_words(answer[-1])}")
        return answer

    @contextmanager
    def _translated(self, but: type[Exception] | tuple[()] = ()) -> Iterator[None]:
        place = f"IMAP server {self._account.host}:{self._account.port}"
        try:
            yield
        except but:
            raise
        except ssl.SSLCertVerificationError as error:
            remedy = "SSL_CERT_FILE can name an authority of your own"
            raise WmspiderError(
                f"{place}: its certificate is not trusted ({error.verify_message}); {remedy}"
            ) from None
        except (OSError, UnicodeError, imaplib.IMAP4.error) as error:
            raise WmspiderError(f"{place}: {getattr(error, 'strerror', None) or error}") from None


def _words(answer: object) -> str:
    return answer.decode(errors="replace") if isinstance(answer, bytes) else str(answer)


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def encode_name(name: str) -> str:
    """A folder's name in IMAP's modified UTF-7 (RFC 3501, 5.1.3)."""

    def shifted(run: re.Match[str]) -> str:
        return "&" + b64encode(run[0].encode("utf-16-be"), b"+,").decode().rstrip("=") + "-"

    return re.sub(r"[^ -~]+", shifted, name.replace("&", "&-"))


def decode_name(name: str) -> str:
    def unshifted(run: re.Match[str]) -> str:
        with suppress(ValueError):
            return b64decode(run[1] + "==", b"+,").decode("utf-16-be") or "&"
        return run[0]

    return re.sub(r"&([A-Za-z0-9+,]*)-", unshifted, name)
