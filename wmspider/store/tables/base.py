"""Column types that behave alike on SQLite and PostgreSQL. Times are seconds since the epoch."""

from __future__ import annotations

import re

from isal import isal_zlib
from sqlalchemy import BigInteger, Dialect, Integer, LargeBinary, MetaData, Text, TypeDecorator

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
    }
)

# SQLite numbers rows by itself only in a column declared INTEGER, which holds 64 bits there.
Id = BigInteger().with_variant(Integer(), "sqlite")
MAX_SHORT_TEXT = 500
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class AnyText(TypeDecorator[str]):
    """Text from outside. PostgreSQL refuses NUL, and neither database takes a lone surrogate."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and _UNSTORABLE.sub("\ufffd", value)


class ShortText(AnyText):
    """A title, a name or a reason from outside, which many rows may repeat."""

    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return super().process_bind_param(value and shortened(value), dialect)


def shortened(text: str) -> str:
    return text if len(text) <= MAX_SHORT_TEXT else text[: MAX_SHORT_TEXT - 1] + "…"


class Names(TypeDecorator[tuple[str, ...]]):
    """People's names, one on each line."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: tuple[str, ...] | None, dialect: Dialect) -> str:
        return _UNSTORABLE.sub("\ufffd", "\n".join(value or ())[:MAX_SHORT_TEXT])

    def process_result_value(self, value: str | None, dialect: Dialect) -> tuple[str, ...]:
        return tuple(value.split("\n")) if value else ()


class Packed(TypeDecorator[bytes]):
    """Bytes, kept in zlib's format. ISA-L writes it several times faster than zlib does."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        return None if value is None else isal_zlib.compress(value, 1)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        return None if value is None else isal_zlib.decompress(value)
