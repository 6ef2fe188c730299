"""Telling people about mentions: by e-mail, as saved pages, and through Apprise."""

from wmspider.alerts.audience import Audience
from wmspider.alerts.channels import check_alarm, notice_routes, routes
from wmspider.alerts.delivery import Delivered, deliver, report_health

__all__ = ["Audience", "Delivered", "check_alarm", "deliver", "notice_routes", "report_health", "routes"]
