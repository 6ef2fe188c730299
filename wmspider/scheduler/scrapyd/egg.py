"""The settings module of a deployed egg, where it is named `wmspider_egg`.

Scrapyd imports straight from the zip, after every installed package. Unpacked and put first, the deployed
version is the one that runs, Alembic can read its migrations, and Python can keep its bytecode.
"""

import importlib
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path


def _unpacked(egg: Path) -> Path:
    def folder_of(version: Path) -> Path:
        return version.with_name(f".unpacked-{version.stem}-{version.stat().st_mtime_ns}")

    folder = folder_of(egg)
    if not folder.is_dir():
        for stale in set(egg.parent.glob(".unpacked-*")) - set(map(folder_of, egg.parent.glob("*.egg"))):
            shutil.rmtree(stale, ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=egg.parent) as scratch, zipfile.ZipFile(egg) as archive:
            archive.extractall(Path(scratch, "tree"))
            try:
                Path(scratch, "tree").rename(folder)
            except OSError:
                if not folder.is_dir():  # otherwise another run was quicker
                    raise
    return folder


if __name__ == "wmspider_egg":
    sys.path.insert(0, str(_unpacked(Path(__file__).resolve().parent)))
    _settings = vars(importlib.import_module("wmspider.settings"))
    globals().update({name: value for name, value in _settings.items() if name.isupper()})
