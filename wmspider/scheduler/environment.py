"""What a run's process inherits."""

from __future__ import annotations

import os

from wmspider.home import Home

SETTINGS = "wmspider.settings"
_NOT_FOR_RUNS = (
    "WMSPIDER_PASSWORD",
    "WMSPIDER_NODES",
    "WMSPIDER_CHANNELS",
    "SCRAPYD_USERNAME",
    "SCRAPYD_PASSWORD",
)


def run_environment(home: Home) -> dict[str, str]:
    """The environment of a run's process: this one's, with `home` in place of whatever that says."""
    changes = dict.fromkeys(_NOT_FOR_RUNS) | {
        "SCRAPY_SETTINGS_MODULE": SETTINGS,
        "WMSPIDER_HOME": str(home.path),
        "WMSPIDER_DATABASE_URL": home.database_url,
        "WMSPIDER_SMTP_URL": home.smtp_url,
        "WMSPIDER_SMTP_HELO": home.smtp_helo,
        "WMSPIDER_MAIL_FROM": home.mail_from,
    }
    return {name: value for name, value in {**os.environ, **changes}.items() if value is not None}
