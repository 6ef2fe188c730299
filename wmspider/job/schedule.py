"""When a job runs, and how long its history is kept."""

from datetime import tzinfo

from wmspider.job import types as t
from wmspider.job.fields import Model, Section, setting


# fmt: off
class Schedule(Model):
    section = Section.SCHEDULE

    interval: t.Period = setting(
        "30m", "Interval", "Between the starts of two runs, such as 10m, 2h or 1d.", main=True)
    active_hours: t.Hours | None = setting(
        None, "Active hours", "Runs start only within these hours.", example="06:00-22:00")
    timezone: t.TimeZone | None = setting(
        None, "Time zone", "By default the server's.", example="Europe/Belgrade")
    retention: t.Retention = setting(
        "forever", "Keep mentions and articles for", "Counted from when each was last seen, such as 90d.")
    keep_runs: t.Count = setting(100, "Runs to keep", limits={"ge": 1, "le": 1_000_000})
    paused: bool = setting(False, "Paused")

    @property
    def zone(self) -> tzinfo:
        """The time zone of active hours, digests and times in alerts; by default the machine's."""
        return zone_named(self.timezone)


def zone_named(name: str | None) -> tzinfo:
    from zoneinfo import ZoneInfo

    if name:
        return ZoneInfo(name)
    from tzlocal import get_localzone

    return get_localzone()
