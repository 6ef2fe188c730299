"""A job's fields, grouped as the form needs them."""

from wmspider.job import Job
from wmspider.job.fields import Section, settings

FIELDS = settings(Job)
SECTIONS = {section: [each for each in FIELDS.values() if each.section is section] for section in Section}
UPLOADS = {name: each.endings for name, each in FIELDS.items() if each.endings}
PATHS = tuple(name for name, each in FIELDS.items() if each.is_path)
SOURCES = Job.one_of[0]
QUERIES = ("phrases", "query", "graph")  # in the order of the form's tabs
TITLES = {
    Section.MATCHING: "Matching",
    Section.ALERTS: "Alerts and repeats",
    Section.SCHEDULE: "Schedule and history",
    Section.PAGES: "Which pages and files",
    Section.LIMITS: "Limits",
    Section.ACCESS: "Signing in to the site",
}
