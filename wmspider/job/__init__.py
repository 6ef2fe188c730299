"""Job files: read once, validated once."""

from wmspider.job.checks import build_matcher, require_secrets
from wmspider.job.errors import JobError, Problem
from wmspider.job.loading import blame, load_job, parse_job
from wmspider.job.model import Job
from wmspider.job.query import matcher_options
from wmspider.job.secrets import Secret

__all__ = [
    "Job",
    "JobError",
    "Problem",
    "Secret",
    "blame",
    "build_matcher",
    "load_job",
    "matcher_options",
    "parse_job",
    "require_secrets",
]
