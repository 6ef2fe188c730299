"""An IMAP folder, over verified TLS. It is opened read-only and messages are only peeked at."""

from __future__ import annotations

import hashlib
import logging
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from wmspider.errors import WmspiderError
from wmspider.sources.files import TooLarge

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


class Imap:
    def __init__(self, account: Account, password: str, timeout: float, limit: int) -> None:
        self._account, self._limit = account, limit
        self._uids: list[int] = []
        self._sizes: dict[int, dict[bytes, int]] = {}
        logging.getLogger("imapclient").setLevel(logging.WARNING)  # below that it logs the whole dialogue
        with self._translated():
            context = ssl.create_default_context()
            self._client = IMAPClient(account.host, account.port, ssl_context=context, timeout=timeout)
        try:
            with self._translated():
                plain = self._client.has_capability("AUTH=PLAIN")
                (self._client.plain_login if plain else self._client.login)(account.user, password)
                status = self._examine()
        except BaseException:
            self.close()
            raise
        self._count = status[b"EXISTS"]
        validity = b"%d" % status[b"UIDVALIDITY"] if b"UIDVALIDITY" in status else None
        self._generation = hashlib.sha256(repr((tuple(account), validity)).encode()).hexdigest()[:12]

    def keys(self, at_once: int = 50_000) -> Sequence[str]:
        """Listed in parts, since imaplib refuses an answer of over a million characters."""
        starts = range(1, self._count + 1, at_once)
        spans = (f"{at}:{'*' if at == starts[-1] else at + at_once - 1}" for at in starts)
        with self._translated():
            self._uids = sorted(uid for span in spans for uid in self._client.search(span))
        return [f"{self._generation}/{uid}" for uid in self._uids]

    def read(self, key: str) -> bytes | None:
        uid = int(key.partition("/")[2])
        if (size := self._size(uid)) > self._limit:
            raise TooLarge(size, self._limit)
        message: bytes | None = self._fetch([uid], "BODY.PEEK[]").get(uid, {}).get(b"BODY[]")
        return message

    def url(self, key: str) -> str:
        user, host, port, folder = self._account
        return f"imaps://{quote(user)}@{host}:{port}/{quote(folder)}/;UID={key.partition('/')[2]}"

    def close(self) -> None:
        with suppress(OSError, IMAPClientError):
            # A server that has stopped answering is not waited for a second time.
            self._client.socket().settimeout(2)
            self._client.logout()
        with suppress(OSError):
            self._client.shutdown()

    def _examine(self) -> Any:
        try:
            return self._client.select_folder(self._account.folder, readonly=True)
        except IMAPClientError:
            names = ", ".join(sorted(name for *_, name in self._client.list_folders())[:30])
            raise OSError(f"cannot open the folder {self._account.folder!r}; there are: {names}") from None

    def _size(self, uid: int) -> int:
        """Messages are read from the newest down, so one question also serves the next few hundred."""
        if uid not in self._sizes:
            end = self._uids.index(uid) + 1
            with suppress(OSError):
                self._sizes = self._fetch(self._uids[:end][-_SIZED_AT_ONCE:], "RFC822.SIZE")
        return self._sizes.get(uid, {}).get(b"RFC822.SIZE", 0)

    def _fetch(self, uids: list[int], part: str) -> Any:
        """Raises OSError if the server says no, and WmspiderError if the connection is lost."""
        with self._translated():
            try:
                return self._client.fetch(uids, [part])
            except IMAPClientAbortError:
                raise
            except IMAPClientError as error:
                refusal = f"the server answered: {error}"
        raise OSError(refusal)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        place = f"IMAP server {self._account.host}:{self._account.port}"
        try:
            yield
        except ssl.SSLCertVerificationError as error:
            cause = f"its certificate is not trusted ({error.verify_message})"
            raise WmspiderError(
                f"{place}: {cause}; SSL_CERT_FILE can name an authority of your own"
            ) from None
        except LoginError as error:
            raise WmspiderError(f"{place}: the login of {self._account.user} was refused ({error})") from None
        except (OSError, UnicodeError, IMAPClientError) as error:
            raise WmspiderError(f"{place}: {getattr(error, 'strerror', None) or error}") from None
