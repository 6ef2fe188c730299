"""The fields of jobs and topics, grouped as their forms need them."""

from wmspider.job import Job
from wmspider.job.fields import File, Section, Setting, settings
from wmspider.job.topic import Topic

# A name that both have is a path, a secret or an upload in both.
FIELDS = settings(Topic) | settings(Job)
UPLOADS = {name: each.endings for name, each in FIELDS.items() if each.endings}
SOURCES = Job.one_of[0]
QUERIES = ("boolean", "phrases", "query", "graph")  # in the order of the form's tabs
RECIPIENTS = ("alarm.email", "alarm.notify", "alarm.location")
TITLES = {
    Section.MATCHING: "Matching",
    Section.ALERTS: "Alerts and repeats",
    Section.SCHEDULE: "Schedule and history",
    Section.PAGES: "Which pages and files",
    Section.LIMITS: "Limits",
    Section.ACCESS: "Signing in to the site",
}


def paths(model: type[File]) -> list[str]:
    return [name for name, each in settings(model).items() if each.is_path]


def sections(model: type[File]) -> dict[Section, list[Setting]]:
    """The fields that are folded away. The form's template places the others."""
    folded = [each for each in settings(model).values() if each.name not in RECIPIENTS]
    found = {section: [each for each in folded if each.section is section] for section in Section}
    return {section: fields for section, fields in found.items() if fields}
