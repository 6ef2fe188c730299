"""Bytes to blocks of text and links. Nothing here touches the network, the disk or the store."""

from wmspider import compiled as compiled  # first, since it chooses the code of the other modules
from wmspider.extract.block import Block, normalized
from wmspider.extract.dispatch import extract, may_take_long
from wmspider.extract.document import Document, Metadata, Unreadable
from wmspider.extract.formats.selectors import check_selector
from wmspider.extract.sniff import is_unreadable_type
from wmspider.text.decoding import decode_text

__all__ = [
    "Block",
    "Document",
    "Metadata",
    "Unreadable",
    "check_selector",
    "decode_text",
    "extract",
    "is_unreadable_type",
    "may_take_long",
    "normalized",
]
