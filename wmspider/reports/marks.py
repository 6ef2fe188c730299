"""What marks wmspider's own mails and saved pages, so that a mailbox or folder job does not read them."""

import re

OUR_HEADER = "X-Wmspider-Job"
OUR_DOMAIN = "wmspider.invalid"  # ends each Message-ID
CONCORDANCE = ".concordance.txt"
SAVED_NAME = re.compile(r"\d{4}-\d\d-\d\d_\d{4}_[a-z0-9-]+_[0-9a-f]{10}(-\d+)?\.[a-z0-9.]+")
