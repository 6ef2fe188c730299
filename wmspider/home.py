"""The home: the folder that holds `jobs/` and `var/`, and the settings that all its jobs share."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

DEFAULT_MAIL_FROM = "wmspider <wmspider@localhost>"


class _Settings(Protocol):
    def get(self, name: str, /) -> Any: ...


@dataclass(frozen=True, slots=True)
class Home:
    path: Path
    database_url: str | None = field(default=None, repr=False)
    smtp_url: str | None = field(default=None, repr=False)
    mail_from: str = DEFAULT_MAIL_FROM
    password: str | None = field(default=None, repr=False)
    smtp_helo: str | None = None

    @classmethod
    def find(cls, settings: _Settings | None = None) -> Home:
        """Read each `WMSPIDER_…` name from Scrapy's settings if given, else from the environment."""

        def setting(name: str) -> str | None:
            name = f"WMSPIDER_{name}"
            value = (settings.get(name) if settings is not None else None) or os.environ.get(name)
            return str(value) if value else None

        named = setting("HOME")
        return cls(
            path=Path(named).expanduser().resolve() if named else _nearest_project(Path.cwd()),
            database_url=setting("DATABASE_URL"),
            smtp_url=setting("SMTP_URL"),
            mail_from=setting("MAIL_FROM") or DEFAULT_MAIL_FROM,
            password=setting("PASSWORD"),
            smtp_helo=setting("SMTP_HELO"),
        )

    @property
    def jobs(self) -> Path:
        return self.path / "jobs"

    @property
    def topics(self) -> Path:
        return self.jobs / "topics"

    @property
    def var(self) -> Path:
        return self.path / "var"

    def job_files(self) -> dict[str, Path]:
        """Every job's file by the job's name, sorted. Hidden files and editors' lock files are no jobs."""
        return _toml_files(self.jobs)

    def job_file(self, name: str) -> Path:
        """Where the job's file is, or would be."""
        return self.job_files().get(name, self.jobs / f"{name}.toml")

    def topic_files(self) -> dict[str, Path]:
        return _toml_files(self.topics)

    def topic_file(self, name: str) -> Path:
        return self.topic_files().get(name, self.topics / f"{name}.toml")


def _toml_files(folder: Path) -> dict[str, Path]:
    try:
        with os.scandir(folder) as entries:
            names = [each.name for each in entries if each.name[-5:].lower() == ".toml" and each.is_file()]
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return {}
    return {name[:-5]: folder / name for name in sorted(names) if name[0] not in ".~#"}


def _nearest_project(start: Path) -> Path:
    return next((folder for folder in (start, *start.parents) if (folder / "scrapy.cfg").is_file()), start)
