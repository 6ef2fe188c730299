import textwrap
from contextlib import closing

import pytest

from tests.support.site import Site


@pytest.fixture
def other_site():
    with closing(Site()) as site:
        yield site


@pytest.fixture
def patch_crawl(workspace):
    """Run this code in every later crawl, before it starts. With no code, crawls are plain again."""

    def patch(code=""):
        text = f"from wmspider.settings import *\n{textwrap.dedent(code)}"
        (workspace.path / "patched.py").write_text(text, encoding="utf-8")
        workspace.env |= {
            "SCRAPY_SETTINGS_MODULE": "patched",
            "PYTHONPATH": str(workspace.path),
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    return patch
