"""Builds the egg that `scrapyd-deploy` uploads. Everything else is built from pyproject.toml."""

import argparse
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def build_egg(folder: Path) -> None:
    """The egg holds the wheel's source, and takes its name and version from the same place."""
    config = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    name, version = config["project"]["name"], config["project"]["version"]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{version}.egg"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as egg:
        for package in config["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
            for file in sorted((ROOT / package).rglob("*")):
                if file.is_file() and {"__pycache__", "_builds"}.isdisjoint(file.relative_to(ROOT).parts):
                    egg.write(file, file.relative_to(ROOT))
        egg.write(ROOT / "wmspider/scheduler/scrapyd/egg.py", "wmspider_egg.py")
        egg.writestr("EGG-INFO/PKG-INFO", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        egg.writestr("EGG-INFO/entry_points.txt", "[scrapy]\nsettings = wmspider_egg\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["clean", "bdist_egg"])
    parser.add_argument("-a", action="store_true", help="has no effect: a build leaves nothing to clean")
    parser.add_argument("-d", type=Path, default=ROOT / "dist", help="the folder for the egg")
    arguments = parser.parse_args()
    if arguments.command == "bdist_egg":
        build_egg(arguments.d)
