"""Telling people about mentions: by e-mail, as saved pages, and through Apprise."""

from wmspider.alerts.channels import check_alarm, routes
from wmspider.alerts.delivery import Delivered, deliver, report_health

__all__ = ["Delivered", "check_alarm", "deliver", "report_health", "routes"]
