"""A build of the engine is used only with the source that it was made from."""

import os
import shutil
import subprocess
import sys
from importlib.machinery import EXTENSION_SUFFIXES

from wmspider import compiled
from wmspider.extract.formats import walker
from wmspider.fst.engine import scanner


def test_the_engine_in_use_is_the_one_that_is_reported():
    assert {each.__file__.endswith(EXTENSION_SUFFIXES[0]) for each in (scanner, walker)} == {
        compiled.IS_COMPILED
    }


def test_an_edit_or_the_switch_puts_a_build_out_of_use(tmp_path):
    copy = shutil.copytree(compiled.PACKAGE, tmp_path / "package", ignore=shutil.ignore_patterns("_*", "web"))

    def ask(expression, switch=""):
        script = f"import runpy; print(eval({expression!r}, runpy.run_path('compiled.py')))"
        environment = os.environ | {compiled.SWITCH: switch}
        command = [sys.executable, "-I", "-c", script]
        return subprocess.check_output(command, cwd=copy, env=environment, text=True).strip()

    assert ask("IS_COMPILED") == "False"
    (copy / ask("build_folder()")).mkdir(parents=True)
    assert ask("IS_COMPILED") == "True"
    assert ask("IS_COMPILED", switch="1") == "False"
    with (copy / "fst/engine/scanner.py").open("a") as source:
        source.write("# edited\n")
    assert ask("IS_COMPILED") == "False"
