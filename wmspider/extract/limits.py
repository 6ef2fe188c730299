"""What one document may cost. docs/reading.md states the same figures."""

MEGABYTE = 1024 * 1024

MAX_BODY = 100 * MEGABYTE
MAX_TEXT = 20 * MEGABYTE
# The sitemap protocol allows files of this size.
MAX_UNPACKED = 50 * MEGABYTE
MAX_BLOCKS = 200_000
MARKUP_SECONDS = 5

PDF_PAGE_SECONDS = 5
PDF_SECONDS = 30
PDF_MEMORY = 768 * MEGABYTE

MAX_MAIL_PARTS = 200
MAX_NESTING = 5
MAIL_SECONDS = 60
