"""Bundles: a job or all topics, with the files that they name, carried to nodes and cached by hash."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath

from sqlalchemy import Connection, delete, insert, select

from wmspider.errors import WmspiderError
from wmspider.home import Home
from wmspider.job import Job, parse_job, syntax
from wmspider.job.topic import Topic, TopicFiles, parse_topic
from wmspider.store.database import Store
from wmspider.store.tables.scheduling import bundle_files, bundle_parts, bundles

MAX_BYTES = 2_000_000_000
_PART_BYTES = 4 << 20
_UNUSED_FOR = 30 * 86400
_TOPICS = "topics/"  # stands for the job of their bundle


class BundleError(WmspiderError):
    """A bundle cannot be made or unpacked."""


@dataclass(frozen=True, slots=True)
class _Manifest:
    """Paths are those of the scheduler's machine. `files` maps each to its hash, or to "" for a folder.

    In the bundle of all topics, `job` is their folder and `topics` has their files' names.
    """

    home: str
    job: str
    zone: str | None
    files: dict[str, str]
    topics: Sequence[str] = ()


def publish(store: Store, home: Home, job: Job, paths: Iterable[Path]) -> str:
    """Store the job's file and `paths` in place of the job's older bundle, and return the digest."""
    manifest = _Manifest(home.path.as_posix(), job.path.as_posix(), getattr(job.zone, "key", None), {})
    return _publish(store, job.name, manifest, {job.path, *paths})


def publish_topics(store: Store, home: Home, files: Collection[Path], paths: Iterable[Path]) -> None:
    """Store the topics' `files`, and the `paths` that they name, for the runs of every job.

    What cannot be read is left out, so that only its own topic is broken on a node.
    """
    manifest = _Manifest(
        home.path.as_posix(), home.topics.as_posix(), None, {}, [path.name for path in files]
    )
    _publish(store, _TOPICS, manifest, {path for path in (*files, *paths) if os.access(path, os.R_OK)})


def _publish(store: Store, name: str, manifest: _Manifest, paths: Collection[Path]) -> str:
    try:
        if sum(path.stat().st_size for path in paths) > MAX_BYTES:
            raise BundleError("a job's files may be 2 GB at most to go to another node", path=manifest.job)
        files = {path.as_posix(): "" if path.is_dir() else _hash(path) for path in paths}
        text = json.dumps(asdict(replace(manifest, files=files)), sort_keys=True).encode()
        digest = hashlib.sha256(text).hexdigest()
        with store.write() as connection:
            _put(connection, name, digest, text, files)
    except OSError as error:
        raise BundleError(error.strerror or str(error), path=error.filename) from None
    return digest


def _hash(path: Path) -> str:
    status = path.stat()
    return _hash_of_version(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=16384)
def _hash_of_version(path: Path, _version: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _put(connection: Connection, job: str, digest: str, manifest: bytes, files: Mapping[str, str]) -> None:
    known = select(bundles.c.digest).where(bundles.c.digest == digest)
    if connection.scalar(known):
        return
    _lock(connection)
    connection.execute(delete(bundles).where(bundles.c.job == job))
    connection.execute(insert(bundles).values(digest=digest, job=job, manifest=manifest))
    stored = set(connection.scalars(select(bundle_parts.c.digest).distinct()))
    for content, path in {content: path for path, content in files.items() if content}.items():
        connection.execute(insert(bundle_files).values(bundle=digest, digest=content))
        if content not in stored:
            _put_file(connection, content, Path(path))
    _drop_unused_parts(connection)


def _lock(connection: Connection) -> None:
    """Jobs share files, so one must not drop a file that another is about to count on."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("LOCK TABLE bundles IN EXCLUSIVE MODE")


def _put_file(connection: Connection, content: str, path: Path) -> None:
    seen = hashlib.sha256()
    with path.open("rb") as file:
        while data := file.read(_PART_BYTES):
            seen.update(data)
            connection.execute(insert(bundle_parts).values(digest=content, position=file.tell(), data=data))
    if seen.hexdigest() != content:
        raise BundleError("the file changed while it was being sent to a node", path=path)


def _drop_unused_parts(connection: Connection) -> None:
    connection.execute(
        delete(bundle_parts).where(bundle_parts.c.digest.not_in(select(bundle_files.c.digest)))
    )


def keep_only(store: Store, jobs: Iterable[str]) -> None:
    """Forget the bundles of every other job."""
    with store.read() as connection:
        gone = set(connection.scalars(select(bundles.c.job))) - {*jobs, _TOPICS}
    if gone:
        with store.write() as connection:
            _lock(connection)
            connection.execute(delete(bundles).where(bundles.c.job.in_(gone)))
            _drop_unused_parts(connection)


def load(store: Store, home: Home, digest: str, overrides: Mapping[str, str] | None = None) -> Job:
    """The bundle's job, with its files unpacked under `var/bundles/`.

    `alarm.location` stays a path of the scheduler's machine, which alone saves pages.
    """
    with store.read() as connection:
        text = connection.scalar(select(bundles.c.manifest).where(bundles.c.digest == digest))
    if text is None:
        raise BundleError(
            "this node's database does not hold the job; give it the scheduler's WMSPIDER_DATABASE_URL"
        )
    manifest, root = _unpacked(store, home, digest, text)
    source = syntax.read_text(_inside(root, manifest.job))
    job = parse_job(source, Path(manifest.job), replace(home, path=Path(manifest.home)), overrides)
    moved = job.with_bundled_paths(lambda path: _inside(root, path))
    return moved.model_copy(
        update={"path": _inside(root, job.path), "timezone": job.timezone or manifest.zone}
    )


def load_topics(store: Store, home: Home) -> TopicFiles:
    """The topics that the scheduler has last published, with their files unpacked."""
    with store.read() as connection:
        row = connection.execute(
            select(bundles.c.digest, bundles.c.manifest).where(bundles.c.job == _TOPICS)
        ).first()
    if row is None:
        return TopicFiles.of(home)._replace(paths={})
    manifest, root = _unpacked(store, home, *row)
    folder, its_home = _inside(root, manifest.job), replace(home, path=Path(manifest.home))

    def parse(text: str, path: Path) -> Topic:
        topic = parse_topic(text, Path(manifest.job, path.name), its_home)
        return topic.with_bundled_paths(lambda named: _inside(root, named)).model_copy(update={"path": path})

    return TopicFiles(folder, {Path(name).stem: folder / name for name in manifest.topics}, parse)


def _unpacked(store: Store, home: Home, digest: str, text: bytes) -> tuple[_Manifest, Path]:
    manifest, root = _Manifest(**json.loads(text)), home.var / "bundles" / digest
    try:
        if not root.is_dir():
            _unpack(store, manifest, root)
        os.utime(root)
    except OSError as error:
        if not root.is_dir():  # or else another run has unpacked it meanwhile
            raise BundleError(f"cannot unpack the job: {error.strerror}", path=root) from None
    return manifest, root


def _inside(root: Path, path: str | Path) -> Path:
    """The whole path is mirrored under `root`, so that references between files still hold."""
    parts = PurePosixPath(Path(path).as_posix()).parts
    return root.joinpath(*(part.replace(":", "") for part in parts if part.strip("/") not in ("", "..")))


def _unpack(store: Store, manifest: _Manifest, root: Path) -> None:
    # A job file may hold a password.
    root.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    cache = root.parent / "files"
    cache.mkdir(exist_ok=True)
    _forget_unused(root.parent, cache)
    with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
        Path(scratch, "tree").mkdir()
        for path, content in manifest.files.items():
            target = _inside(Path(scratch, "tree"), path)
            (target.parent if content else target).mkdir(parents=True, exist_ok=True)
            if content:
                _place(store, content, cache, target)
        Path(scratch, "tree").rename(root)


def _place(store: Store, content: str, cache: Path, target: Path) -> None:
    cached = cache / Path(content).name
    with suppress(OSError):
        target.hardlink_to(cached)
        return
    _download(store, content, target)
    with suppress(OSError):
        cached.hardlink_to(target)


def _download(store: Store, content: str, target: Path) -> None:
    parts = (
        select(bundle_parts.c.data).where(bundle_parts.c.digest == content).order_by(bundle_parts.c.position)
    )
    seen = hashlib.sha256()
    with store.read() as connection, target.open("wb") as file:
        for data in connection.scalars(parts.execution_options(yield_per=1)):
            seen.update(data)
            file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if seen.hexdigest() != content:
        raise BundleError(f"the database's copy of {target.name} is incomplete")


def _forget_unused(folder: Path, cache: Path) -> None:
    with suppress(OSError):
        for tree in folder.iterdir():
            if tree != cache and tree.stat().st_mtime < time.time() - _UNUSED_FOR:
                shutil.rmtree(tree, ignore_errors=True)
        for file in cache.iterdir():
            if file.stat().st_nlink == 1:
                file.unlink()
