"""Compiles the inner loops with mypyc during `pip install`. If that fails, they run uncompiled."""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parent
ENGINE = runpy.run_path(str(ROOT / "wmspider/compiled.py"))


class CompileEngine(BuildHookInterface):
    def initialize(self, version, build_data):
        if os.environ.get(ENGINE["SWITCH"]):
            return
        folder = ENGINE["build_folder"]()
        if not folder.is_dir():
            with tempfile.TemporaryDirectory() as work:
                if subprocess.run([sys.executable, __file__], cwd=work).returncode:
                    self.app.display_warning("The engine could not be compiled, so it will run uncompiled.")
                    return
                keep(Path(work, "lib"), folder)
        build_data.update(pure_python=False, infer_tag=True)
        if version != "editable":
            build_data["force_include"][str(folder)] = folder.relative_to(ROOT).as_posix()


def keep(built, folder):
    """Make `folder` the only build. Each file is named after its module, and all appear at once."""
    shutil.rmtree(folder.parent, ignore_errors=True)
    draft = folder.with_name("draft")
    draft.mkdir(parents=True)
    for file in built.rglob(f"*{EXTENSION_SUFFIXES[0]}"):
        shutil.copy(file, draft / ".".join(file.relative_to(built).parts))
    draft.rename(folder)


def compile_here():
    from mypyc.build import mypycify
    from setuptools import setup

    # The project's dependencies are not installed yet, so their types are unknown.
    options = ["--ignore-missing-imports", "--follow-imports=silent", "--no-site-packages", "--config-file="]
    paths = [str(ENGINE["PACKAGE"] / name) for name in ENGINE["MODULES"]]
    modules = mypycify([*options, *paths], opt_level="2", debug_level="0", group_name="wmspider_engine")
    for module in modules if os.name == "posix" else ():
        # Hidden functions can be inlined. A newer compiler's warnings must not stop the build.
        module.extra_compile_args += ["-fvisibility=hidden", "-w"]
    setup(name="engine", ext_modules=modules, script_args=["--quiet", "build_ext", "--build-lib", "lib"])


if __name__ == "__main__":
    compile_here()
