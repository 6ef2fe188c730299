"""The language of a query that names none."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from itertools import islice

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import load_job
from wmspider.job.topic import load_topic


def usual_language(home: Home) -> str:
    """That of most of the first topics and jobs, or else Serbian."""
    counts: Counter[str | None] = Counter()
    for load, names in ((load_topic, home.topic_files()), (load_job, home.job_files())):
        for name in islice(names, 10):
            with suppress(WmspiderError):
                counts[load(home, name).language] += 1
    return next((language for language, _ in counts.most_common() if language), "sr")
