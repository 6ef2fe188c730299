"""What a job may not be made to do through the web, although a file written by hand may.

The rules compare the file as it was with the file as it would be: what was there already may stay.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import wmspider
from wmspider.home import Home
from wmspider.job import Job, Problem, Secret
from wmspider.job.fields import File, listed
from wmspider.web.editor.fields import UPLOADS, paths
from wmspider.web.editor.source import MASK, SECRET_FIELDS
from wmspider.web.i18n import _

Written = Mapping[str, Any]
# They write to the server's disk, run there, or make it call any address and read files for the message.
ADMINS_FIELDS = ("alarm.location", "alarm.templates", "alarm.notify")
_DOCUMENT_FIELDS = ("folder", "mailbox", "alarm.location")


def new_paths(file: File, before: Written, after: Written) -> Iterator[tuple[str, Path]]:
    for field in paths(type(file)):
        resolved = listed(file.value(field))
        for typed, path in zip(listed(after.get(field)), resolved, strict=True):
            if isinstance(path, Path) and typed not in listed(before.get(field)):
                yield field, path


def path_fault(field: str, path: Path, home: Home, database: Path | None) -> str | None:
    """Why the path may not be given for this field, if so. Symbolic links count as their targets."""
    try:
        root, real = home.path.resolve(), path.resolve()
        guarded = [home.var, *home.job_files().values(), *home.topic_files().values(), *listed(database)]
        if field in _DOCUMENT_FIELDS:
            guarded.append(home.jobs)
        elif field == "alarm.templates":
            guarded.append(home.jobs / "uploads")  # a template is a program
        # The home can be a checkout, or hold the environment that wmspider is installed in.
        program = (Path(wmspider.__file__).parent.resolve(), Path(sys.prefix).resolve())
        guarded = [each.resolve() for each in guarded] + [each for each in program if root in each.parents]
    except (OSError, RuntimeError, ValueError):
        return _("This is not a usable path.")
    if not real.is_relative_to(root):
        return _("A path given here must stay inside the home, {home}.", home=home.path)
    hidden = any(part.startswith(".") for part in real.relative_to(root).parts)
    if hidden or any(real.is_relative_to(each) or each.is_relative_to(real) for each in guarded):
        return _(
            "This path would reach wmspider's own files or hidden ones. Choose another folder in the home."
        )
    # A reader's error quotes the line at fault, so it must not be set on just any file.
    if field in UPLOADS and real.suffix.lower() not in UPLOADS[field]:
        return _("The file's name must end in one of: {endings}.", endings=", ".join(UPLOADS[field]))
    return None


def analyst_faults(
    before: Written, after: Written, named: Iterable[tuple[str, Path]], home: Home
) -> Iterator[Problem]:
    """What only an admin may do. `named` are the new paths, which `path_fault` has passed."""
    for name in (name for name in ADMINS_FIELDS if listed(before.get(name)) != listed(after.get(name))):
        yield Problem(name, _("Only an admin may change this."))
    for name, path in ((name, path.resolve()) for name, path in named if name == "alphabet"):
        # Any text file has this ending, and an error would quote from it.
        if not (
            path.name.lower().startswith("alphabet") or path.is_relative_to(home.jobs.resolve() / "uploads")
        ):
            yield Problem(name, _("Upload the alphabet, or name a file such as Alphabet.txt."))


def mailbox_variable(mailbox: object) -> str | None:
    """The one environment variable that the web may name: its name says whose password it is.

    No two hosts give the same name, so the password can go to no other.
    """
    try:
        parts = urlsplit(mailbox if isinstance(mailbox, str) else "")
    except ValueError:
        return None
    host, label = parts.hostname or "", "[a-z0-9]+(?:-+[a-z0-9]+)*"
    if parts.scheme != "imaps" or not re.fullmatch(rf"{label}(?:\.{label})*", host):
        return None
    user = re.sub("[^A-Za-z0-9]", "", unquote(parts.username or ""))
    return f"IMAP_{user}_AT_{host.replace('-', '__').replace('.', '_')}".upper()


def _origin(url: object) -> tuple[str, str]:
    try:
        parts = urlsplit(str(url).strip())
    except ValueError:
        return "", ""
    return parts.scheme, parts.netloc.lower()


def _redirects_secrets(job: Job, before: Written, after: Written) -> bool:
    """Whether what the job sends could now reach someone that it did not reach before."""
    known = [_origin(url) for field in ("url", "mailbox") for url in listed(before.get(field))]
    wanted = [_origin(url) for url in job.url or listed(job.mailbox) if isinstance(url, str)]
    # Credentials go to the first seed, so a new order is a new destination.
    if wanted and (wanted[:1] != known[:1] or not set(wanted) <= set(known)):
        return True
    loosened = {
        "login.url": job.login,
        "proxy": job.proxy,
        "verify_tls": not job.verify_tls,
        "scope": job.scope == "any",
        "render": job.render,
    }
    return any(now and after.get(field) != before.get(field) for field, now in loosened.items())


def secret_faults(file: File, before: Written, after: Written, typed: Written) -> Iterator[Problem]:
    """`typed` is `after` with a mask in place of each secret that was kept rather than typed."""
    redirected = isinstance(file, Job) and _redirects_secrets(file, before, after)
    variable = isinstance(file, Job) and file.verify_tls and mailbox_variable(file.mailbox)
    own = f"${{{variable}}}" if variable else None
    for name in (name for name in SECRET_FIELDS if name in after):
        values = [str(value) for value in listed(typed.get(name, MASK))]
        if name == "password" and after[name] == own:
            continue
        if any(Secret(value).variables for value in values):
            cause = _("Environment variables can be named only in the job's file, on the server.")
            if name == "password" and own:
                cause += " " + _("For this mailbox you may write {variable}.", variable=own)
            yield Problem(name, cause)
        # These two hold their own destinations.
        elif redirected and name not in ("alarm.notify", "proxy") and any(MASK in value for value in values):
            yield Problem(
                name, _("The job now connects elsewhere or differently. Type this again, or remove it.")
            )


def holds_plain_secrets(file: File) -> bool:
    return any(not secret.variables for _field, secret in file.secrets())
